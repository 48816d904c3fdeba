// What workloads on a Zynq's ports share: their settings, and the run.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "models/axi/bottleneck.hpp"
#include "models/axi/port/ports.hpp"
#include "models/axi/protocol/channels.hpp"
#include "models/axi/system.hpp"
#include "platform/run/workload.hpp"

namespace slicebank::on_ports {

/// `ports`, `bus_bytes`, `burst_bytes` and `check_protocol`.
std::vector<Workload::Setting> settings();

/// For a design that takes `bus_bytes` with no port too.
extern const Parameter bus_bytes;

/// Reads `bus_bytes`, or sets it to `widest`. Throws an Error unless it is a power of two.
unsigned word_bytes(Job& job, unsigned widest);

struct Layout {
    axi::Config config;
    std::vector<axi::Port> ports;
    unsigned word_bytes;
    unsigned burst_beats;
};

/// Reads those settings, and sets the ones that follow from the device. Throws an Error that names an
/// impossible one.
Layout layout_of(Job& job);

/// Throws an Error if the device's DDR holds fewer bytes.
void require_room(const Job& job, std::uint64_t bytes);

struct Run {
    /// Begins the signals' names.
    std::string name;
    /// One for each port.
    std::vector<axi::Master*> masters;
    std::uint64_t rough_cycles = 0;
    double launch_us = 0;
    /// Before the first cycle, and after the last.
    std::function<void(memory::SparseMemory&)> load;
    std::function<void(const memory::SparseMemory&)> unload;
    /// Of logic that is no master's own: its declaration, whether its counts are up to date, and the counter
    /// of the cycles in which it works.
    std::function<void(const Scope&)> declare_logic = [](const Scope& /*scope*/) {};
    std::function<bool()> is_in_step = [] { return true; };
    std::optional<Counter> logic_cycles = std::nullopt;
    std::function<void(const Waveform&)> on_waveform = [](const Waveform& /*waveform*/) {};
    /// Of each master, where they are not all as the layout has it.
    std::vector<unsigned> bus_bytes = {};
    /// Asked after the last cycle.
    std::function<axi::DesignTimes()> design_times = [] { return axi::DesignTimes{}; };
};

/// Simulates, and fills in all of the report that does not depend on the workload, with `results.limit`.
void simulate(const Job& job, const Layout& layout, const Run& run, Report& report);

/// Shows `master` on hp0, for the listing.
void show_design(const std::string& name, axi::Master& master,
                 const std::function<void(const Design&)>& inspect);

}  // namespace slicebank::on_ports
