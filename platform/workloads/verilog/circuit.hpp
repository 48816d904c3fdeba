// A user's netlist in the simulator: its pins and clock, and what it declares.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "models/fpga/netlist/simulator.hpp"
#include "platform/run/workload.hpp"
#include "platform/workloads/verilog/stimulus/resets.hpp"
#include "platform/workloads/verilog/stimulus/vcd_stimulus.hpp"
#include "platform/workloads/verilog/synthesis/gates.hpp"

namespace slicebank::verilog {

class Circuit {
public:
    /// Throws an Error, with file and line, for a netlist that cannot be clocked.
    Circuit(Gates its_gates, const Job& job);

    /// Whether the pin is a clock in all its bits.
    bool is_clock(const Pin& pin) const;
    /// Gives the clocks the level that they have before their edge.
    void park_clocks(Levels row) const;

    /// Resources, counters, findings, and a probe for each named wire if a waveform is wanted.
    void declare(const Scope& scope);
    /// The counters follow the simulator only when asked.
    void update_counts();
    /// To be called after each single edge, since a waveform's trigger looks at the counters then.
    void follow_edge() {
        if (has_trigger_) update_counts();
    }

    /// Fills in the instances and source lines, and tells of misused slices and RAMs.
    void account(Report& report, const Device& device) const;

    Gates gates;
    Pins inputs;
    Pins outputs;
    /// The first is the one that the cells take.
    std::vector<ClockPin> clocks;
    netlist::Simulator simulator;
    std::vector<Reset> resets;

private:
    enum class Kind : std::uint8_t { flip_flop, lut, memory_lut, carry, block, buffer };

    /// What cells of the fabric take and count.
    struct Tally {
        std::uint64_t flip_flops = 0;
        std::uint64_t luts = 0;
        std::uint64_t memory_luts = 0;
        std::uint64_t flip_flop_toggles = 0;
        std::uint64_t lut_toggles = 0;
        std::uint64_t carry_toggles = 0;
        std::uint64_t lut_writes = 0;

        void declare(const Scope& scope) const;
    };

    friend void show_circuit(const Scope& scope);

    void add(Tally& tally, std::size_t cell) const;
    Scope scope_of(const Scope& top, std::size_t cell) const;
    void declare_wires(const Scope& scope);
    Report::Instance part_of(std::string name, const std::vector<std::size_t>& cells,
                             const Device& device) const;

    bool wants_probes_;
    bool has_trigger_;
    std::vector<Kind> kinds_;
    std::vector<netlist::Footprint> footprints_;
    Tally total_;
    std::deque<std::string> probe_names_;
};

/// Declares what any netlist may count, for the listing.
void show_circuit(const Scope& scope);

}  // namespace slicebank::verilog
