#include "platform/run/fpga/on_dataflow.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "models/core/rounding.hpp"
#include "models/stream/data_mover.hpp"
#include "models/stream/testbench.hpp"
#include "platform/dataflow/hardware/core.hpp"
#include "platform/dataflow/hardware/drawing.hpp"
#include "platform/dataflow/hardware/size.hpp"
#include "platform/dataflow/verilog/bench.hpp"
#include "platform/dataflow/verilog/module.hpp"
#include "platform/devices/fpga.hpp"
#include "platform/report/layout.hpp"
#include "platform/run/fpga/in_form.hpp"
#include "platform/run/fpga/on_ports.hpp"
#include "platform/run/fpga/on_stream.hpp"
#include "platform/run/fpga/power_chart.hpp"
#include "platform/run/simulation.hpp"

namespace slicebank::dataflow {
namespace {

constexpr const char* graph_file = "graph.dot";
constexpr const char* power_file = "power.svg";
constexpr const char* verilog_file = "datapath.v";
constexpr const char* bench_file = "datapath_tb.v";
constexpr const char* stimulus_file = "datapath_stimulus.csv";

constexpr std::uint64_t reset_cycles = 32;
/// The last result leaves on the first of them.
constexpr std::uint64_t idle_cycles = 64;

/// The windows are short where power changes, and few however long the pipeline stays full.
std::vector<PowerTrace::PlannedWindow> plan_windows(std::uint64_t taking, std::uint64_t depth) {
    constexpr std::uint64_t short_cycles = 16;
    constexpr std::uint64_t most_in_phase = 64;
    std::vector<PowerTrace::PlannedWindow> windows;
    const auto add = [&](const std::string& phase, std::uint64_t cycles) {
        const std::uint64_t count = std::min(most_in_phase, divide_up(cycles, short_cycles));
        for (std::uint64_t i = 0; i < count; ++i)
            windows.push_back({phase, cycles * (i + 1) / count - cycles * i / count, phase != "reset"});
    };
    add("reset", reset_cycles);
    add("filling", std::min(taking, depth));
    add("full", taking - std::min(taking, depth));
    add("draining", depth - 1);
    add("idle", idle_cycles);
    return windows;
}

void declare_direct(const Scope& scope, const Core& core, const std::uint64_t& milliwatts) {
    scope.probe({"reset", 1, "the clock is stopped"}, [&core] { return Logic::of(core.in_reset()); });
    scope.probe({"power_mw", 32, "the mean power of the last window of cycles that has ended", "mW"},
                milliwatts);
    core.declare(scope);
}

void describe_design(Report& report, const Netlist& netlist) {
    const Size size = size_of(netlist);
    report.results.insert(report.results.end(), {{"depth", std::int64_t{netlist.depth}, "stages"},
                                                 {"clocks_per_sample", std::int64_t{netlist.interval}},
                                                 {"operators", static_cast<std::int64_t>(size.operators)},
                                                 {"widest_word", std::int64_t{size.widest_word}, "bits"},
                                                 {"estimated_luts", static_cast<std::int64_t>(size.luts)}});
}

void note_overflows(Report& report, const Graph& graph, const Datapath& datapath) {
    constexpr std::size_t most_named = 5;
    std::vector<std::string> names;
    for (const NodeId node : datapath.overflowed()) {
        if (names.size() < most_named) names.push_back(graph.label(node));
    }
    if (names.empty()) return;
    report.notes.push_back(fmt::format("{} words overflowed and were saturated, first in {}.",
                                       with_separators(report.counters.at(overflows)),
                                       fmt::join(names, ", ")));
}

/// Says so if the cost of the fabric's activity, and so most of the power, is fitted.
bool note_calibration(Report& report, const Device& device) {
    const Parameter toggle{"fabric_toggle_pj", "pJ", "", Parameter::Real{}};
    const Device::Origin& origin = device.origin(toggle);
    if (origin.basis != Basis::fitted) return false;
    report.notes.push_back(
        fmt::format("The power is calibrated, not predicted. {} is fitted: {}.", toggle.name, origin.source));
    return true;
}

/// Takes the pipeline from reset to idle, and holds only the samples under way.
void feed_directly(const Job& job, const std::string& scope, const Graph& graph, const Netlist& netlist,
                   const Stream& stream, Outcome& outcome) {
    constexpr std::uint64_t samples_at_once = Core::most_block_edges;
    CpuTimer building;
    building.resume();
    Core core(graph, netlist, {stream.samples, reset_cycles, idle_cycles - 1});
    Design design(job.waveform.has_value());
    std::uint64_t milliwatts = 0;
    declare_direct(design.scope(scope), core, milliwatts);
    stream::InForm built(core, scope, job.stepping);
    building.pause();

    Host host(netlist, stream);
    CpuTimer on_host;
    stream::Testbench testbench(built, host.send(samples_at_once), [&](stream::Bytes results) {
        on_host.resume();
        host.receive(results);
        const stream::Bytes samples = host.send(samples_at_once);
        on_host.pause();
        return samples;
    });
    const std::uint64_t taking = netlist.clocks_to_take(stream.samples);
    Counts at_work;
    Simulation simulation(testbench, fpga_device::clock_mhz(job.device), job.stepping, design);
    simulation.set_up(job, {.rough_cycles = reset_cycles + taking + netlist.depth - 1 + idle_cycles,
                            .energy = fpga_device::energy,
                            .power_windows = plan_windows(taking, netlist.depth),
                            .on_power_window = [&](const Report::PowerWindow& window, const Counts& counts) {
                                milliwatts = static_cast<std::uint64_t>(std::llround(1000 * window.watts));
                                if (window.phase != "idle") at_work = counts;
                            }});
    simulation.run();

    Report& report = outcome.report;
    simulation.finish(report);
    fpga_device::account(report, job.device, design, at_work, core.clocks_taken());
    report.simulation_cpu_seconds += building.seconds() - on_host.seconds();
    describe_design(report, netlist);
    for (const PhasePower& phase : by_phase(report.power_windows))
        report.results.push_back({fmt::format("power_{}", phase.name), phase.watts, "W"});
    note_overflows(report, graph, core.datapath());
    const bool is_calibrated = note_calibration(report, job.device);
    if (!job.wants_files) return;
    const std::string chart = power_chart(report.power_windows, is_calibrated);
    outcome.files.push_back({power_file, chart, chart});
}

void feed_from_ddr(Job& job, const std::string& scope, const Graph& graph, const Netlist& netlist,
                   const Stream& stream, Outcome& outcome) {
    Core core(graph, netlist, {stream.samples});
    const unsigned widest = std::max(core.sample_bytes(), core.most_result_bytes());
    if (widest > stream::DataMover::most_item_bytes) {
        throw Error(fmt::format(
            "a sample or result takes {} bytes, and feed=ddr moves at most {} at once; use feed=direct.",
            widest, stream::DataMover::most_item_bytes));
    }
    const std::uint64_t output_bytes = stream.samples * core.most_result_bytes();
    on_ports::require_room(job, stream.samples * core.sample_bytes() + output_bytes);

    Host host(netlist, stream);
    const stream::Task task{scope, host.send(stream.samples), 1, output_bytes,
                            netlist.clocks_to_take(stream.samples) + netlist.depth};
    host.receive(stream::run_on_fpga(job, core, task, outcome.report));
    describe_design(outcome.report, netlist);
    note_overflows(outcome.report, graph, core.datapath());
    if (!job.wants_files) return;
    std::vector<Report::PowerWindow> windows = outcome.report.power_windows;
    for (Report::PowerWindow& window : windows) window.phase = "streaming";
    outcome.files.push_back({power_file, power_chart(windows, false)});
}

}  // namespace

Parameter style_parameter(Style by_default) {
    return {"style", "",
            "compact puts waiting words in LUTs and RAM, and logic on flags in LUTs; as_written keeps all in "
            "flip-flops and slices, and sums in their order",
            Parameter::Choice{{"compact", "as_written"}},
            by_default == Style::compact ? "compact" : "as_written"};
}

Style style_of(const Job& job, const Parameter& parameter) {
    return job.settings.get<std::string>(parameter) == "compact" ? Style::compact : Style::as_written;
}

std::vector<std::string> with_design_files(std::vector<std::string> own) {
    own.insert(own.end(), {graph_file, power_file, verilog_file, bench_file, stimulus_file});
    return own;
}

void run_on_fpga(Job& job, const std::string& scope, const Graph& graph, const Netlist& netlist,
                 const Stream& stream, Outcome& outcome) {
    Bench bench(graph, netlist);
    const Stream recorded{stream.samples, stream.source,
                          [&](std::span<const double> inputs, std::span<const double> outputs) {
                              bench.take(inputs, outputs);
                              stream.sink(inputs, outputs);
                          }};
    if (stream::is_fed_from_ddr(job)) {
        feed_from_ddr(job, scope, graph, netlist, job.wants_files ? recorded : stream, outcome);
    } else {
        feed_directly(job, scope, graph, netlist, job.wants_files ? recorded : stream, outcome);
    }
    if (!job.wants_files) return;
    outcome.files.push_back({graph_file, to_dot(graph, netlist)});
    outcome.files.push_back({verilog_file, to_verilog(graph, netlist)});
    outcome.files.push_back({bench_file, bench.verilog()});
    outcome.files.push_back({stimulus_file, bench.stimulus()});
}

Workload::Results design_results() {
    return {{"depth", "clocks_per_sample", "operators", "widest_word", "estimated_luts", "power_reset",
             "power_filling", "power_full", "power_draining", "power_idle"},
            DeviceKind::fpga};
}

void show_pipeline(const std::string& scope, const Graph& graph,
                   const std::function<void(const Design&)>& inspect) {
    for (const Style style : {Style::as_written, Style::compact}) {
        const Netlist netlist = lower(graph, uniform_words(graph), style);
        const Core core(graph, netlist, {});
        const std::uint64_t milliwatts = 0;
        Design design;
        declare_direct(design.scope(scope), core, milliwatts);
        inspect(design);
    }
    stream::show_port(scope, inspect);
}

void limit_rows(const Job& job, std::uint64_t points, std::size_t columns) {
    constexpr std::uint64_t most_cells = 70'000'000;
    if (!job.wants_files || points * columns <= most_cells) return;
    throw Error(fmt::format("--out takes at most {} points here, not {}; ask for fewer, or leave out --out.",
                            with_separators(most_cells / columns), with_separators(points)));
}

}  // namespace slicebank::dataflow
