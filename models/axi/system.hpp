// Masters in the logic, each on a port, with the memory behind them. See docs/axi.md.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "models/axi/port/ports.hpp"
#include "models/axi/protocol/channels.hpp"
#include "models/core/clock/stepping.hpp"
#include "models/core/declare/design.hpp"
#include "models/memory/sparse_memory.hpp"

namespace slicebank {
class ClockedModule;
}

namespace slicebank::axi {

struct Attachment {
    Port port;
    /// Outlives the system.
    Master* master;
    unsigned bus_bytes;
};

/// Builds SystemC modules, so a process runs one. Only the ports in use are built, and a port whose master is
/// done is no longer clocked. In a cycle, each port drives its wires before its master does, and all masters
/// drive before any ticks, so that one design can be the master of several.
class System {
public:
    struct Options {
        double megahertz = 100;
        bool check_protocol = true;
        Stepping stepping = {};
    };

    System(const Config& config, std::span<const Attachment> attachments, const Options& options,
           const Scope& scope);
    ~System();

    memory::SparseMemory& contents();
    std::uint64_t period_ps() const;

    /// Clocks the masters until all are done. Its failure is what they or a checker threw.
    ClockedModule& clock();

    /// Brings the memory's counters in the design up to date, during a run.
    void show_memory_counts();
    /// The same after every edge from now on, for a waveform's trigger.
    void show_memory_counts_always();

    /// Completes the counters, after the run.
    void finish();

    /// The cycles until that port's master was done.
    std::uint64_t cycles_of(Port port) const;

    /// See Interconnect.
    Picoseconds controller_port_load(Port port) const;
    Picoseconds issue_load(Port port) const;

    /// See HpPort.
    std::uint64_t backlog_cycles(Port port) const;

private:
    class Parts;  // keeps SystemC's headers from the users of this one
    std::unique_ptr<Parts> parts_;
};

}  // namespace slicebank::axi
