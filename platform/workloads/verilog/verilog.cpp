#include "platform/workloads/verilog/verilog.hpp"

#include <fmt/format.h>

#include "models/core/declare/family.hpp"
#include "models/fpga/block_ram/block_ram.hpp"
#include "models/fpga/dsp48e1/dsp48e1.hpp"
#include "models/fpga/fabric/luts.hpp"
#include "models/fpga/fabric/register.hpp"
#include "platform/devices/fpga.hpp"
#include "platform/run/fpga/on_stream.hpp"
#include "platform/run/simulation.hpp"
#include "platform/workloads/verilog/axi/on_zynq.hpp"
#include "platform/workloads/verilog/check/verilator.hpp"
#include "platform/workloads/verilog/settings.hpp"
#include "platform/workloads/verilog/synthesis/text.hpp"

namespace slicebank::verilog {
namespace {

constexpr const char* name = "verilog";
constexpr const char* outputs_file = "outputs.csv";
constexpr std::int64_t noise_cycles = 10'000;

/// Clocks a circuit through the inputs of a trace, and fills in its outputs.
class PinBench final : public Pipeline {
public:
    PinBench(Circuit& circuit, Trace& trace)
        : circuit_(circuit), simulator_(circuit.simulator), trace_(trace) {}

    std::uint64_t cycles_ahead() const override { return trace_.inputs.size() - cycle_; }

    void settle() override {
        std::ranges::copy(trace_.inputs.at(cycle_), simulator_.inputs().begin());
        simulator_.settle();
    }

    void tick() override {
        std::ranges::copy(simulator_.outputs(), trace_.outputs.at(cycle_++).begin());
        simulator_.tick();
        circuit_.follow_edge();
    }

    void run(std::uint64_t cycles) override {
        simulator_.run(cycles, trace_.inputs.at(cycle_, cycles), trace_.outputs.at(cycle_, cycles));
        cycle_ += cycles;
        circuit_.follow_edge();
    }

private:
    Circuit& circuit_;
    netlist::Simulator& simulator_;
    Trace& trace_;
    std::uint64_t cycle_ = 0;
};

void run_on_pins(Job& job, Circuit& circuit, Driver& driver, Trace& trace, Report& report) {
    if (const auto files = data_files(job); !files.empty()) {
        throw Error(
            fmt::format("{} is data for the DDR, which needs a Zynq with feed=ddr, and a design with an AXI "
                        "master or ports such as s_axis_tdata and s_axis_tvalid.",
                        files.front().string()));
    }
    driver.require_all_inputs();
    if (stream::is_fed_from_ddr(job)) job.settings.set("feed", "direct");
    const std::int64_t usual =
        stimulus_file(job) ? static_cast<std::int64_t>(driver.own_cycles()) : noise_cycles;
    const auto cycles =
        static_cast<std::uint64_t>(job.settings.find<std::int64_t>(setting::cycles).value_or(usual));
    trace.inputs.resize(cycles);
    trace.outputs.resize(cycles);
    for (std::uint64_t cycle = 0; cycle < cycles; ++cycle) driver.drive(cycle, trace.inputs.at(cycle));

    Design design(job.waveform.has_value());
    circuit.declare(design.scope(circuit.gates.top));
    PinBench bench(circuit, trace);
    Simulation simulation(bench, fpga_device::clock_mhz(job.device), job.stepping, design);
    simulation.set_up(job, {cycles, fpga_device::energy, [&] {
                                circuit.update_counts();
                                return true;
                            }});
    simulation.run();
    circuit.update_counts();
    simulation.finish(report);
    fpga_device::account(report, job.device, design, design.counts(), cycles);
}

std::uint64_t tool_seconds(const Job& job) {
    return static_cast<std::uint64_t>(job.settings.get<std::int64_t>(setting::tool_seconds));
}

Synthesis synthesis_of(const Job& job) {
    const SynthesisOptions options{job.settings.get<std::string>(setting::undefined) == "zero",
                                   tool_seconds(job)};
    if (!is_netlist(design_file(job))) return synthesise(sources_of(job), options);
    if (!members_of(job.settings, setting::param).empty() ||
        !members_of(job.settings, setting::define).empty() || !paths_of(job, setting::sources).empty()) {
        throw Error(fmt::format("{} is a netlist, which takes no parameters, macros or more sources.",
                                design_file(job).string()));
    }
    return read_netlist(design_file(job), job.settings.find<std::string>(setting::top), options);
}

void describe(Report& report, const Job& job, const Circuit& circuit) {
    report.input = fmt::format("{} of {}", circuit.gates.top, design_file(job).filename().string());
    report.results.insert(report.results.begin(), {"cells", std::ssize(circuit.gates.netlist.cells)});
    report.headline_counters.resize(std::min<std::size_t>(report.headline_counters.size(), 2));
    for (const Counter& counter : {fpga::fabric_toggles, fpga::lut_toggles, fpga::dsp_operations,
                                   fpga::bram_reads, fpga::bram_writes, fpga::bram_collisions}) {
        if (report.counters.contains(counter)) report.headline_counters.push_back(counter);
    }
    if (!circuit.clocks.empty() && circuit.clocks.front().falling)
        report.notes.emplace_back(
            "The design takes the falling edge of its clock, and so a cycle ends with that.");
    constexpr std::size_t most_warnings = 3;
    const std::vector<std::string>& warnings = circuit.gates.warnings;
    for (std::size_t at = 0; at < std::min(warnings.size(), most_warnings); ++at)
        report.notes.push_back("Yosys warns: " + warnings[at]);
    if (warnings.size() > most_warnings)
        report.notes.back() += fmt::format(" It has {} more warnings.", warnings.size() - most_warnings);
}

void quote_lines(Report& report, const Sources& sources) {
    for (const auto& [path, text] : sources.files) {
        std::vector<std::string_view> lines{""};
        for (std::string_view rest = text; !rest.empty();) lines.push_back(trimmed(take_until(rest, '\n')));
        for (Report::DesignLine& line : report.design_lines) {
            if (line.line < lines.size() && line.file == path.native()) line.text = lines[line.line];
        }
    }
}

Outcome run(Job& job) {
    if (job.stepping.modules) throw Error("a netlist has the forms blocks and reference, and no modules.");
    if (job.waveform) job.waveform->is_listed = false;
    Synthesis synthesis = synthesis_of(job);
    Circuit circuit(std::move(synthesis.gates), job);
    Driver driver(job, circuit);
    Trace trace{Rows(circuit.inputs.words), Rows(circuit.outputs.words)};

    Outcome outcome;
    Report& report = outcome.report;
    if (!stream::is_fed_from_ddr(job) || !run_on_zynq(job, circuit, driver, trace, outcome))
        run_on_pins(job, circuit, driver, trace, report);
    driver.account(report);
    circuit.account(report, job.device);
    describe(report, job, circuit);

    report.reference = "the RTL under Verilator";
    if (!synthesis.rtl) {
        report.unchecked = "a netlist comes with no RTL";
    } else if (!job.settings.get<bool>(setting::self_check)) {
        report.unchecked = "self_check is false";
    } else {
        check_against_rtl(*synthesis.rtl, circuit, trace, tool_seconds(job), report);
    }
    if (synthesis.rtl) quote_lines(report, synthesis.rtl->sources);
    if (job.wants_files) outcome.files.push_back({outputs_file, to_csv(circuit.outputs, trace.outputs)});
    return outcome;
}

std::vector<std::filesystem::path> other_inputs(const Job& job) {
    std::vector<std::filesystem::path> files = data_files(job);
    if (const auto stimulus = stimulus_file(job)) files.push_back(*stimulus);
    // A pipe can be read only once.
    if (std::error_code ignored;
        is_netlist(design_file(job)) || !std::filesystem::is_regular_file(design_file(job), ignored))
        return files;
    const Sources sources = sources_of(job);
    for (const Sources::File& file : sources.files) files.push_back(file.path);
    std::ranges::copy(sources.lists, std::back_inserter(files));
    std::ranges::copy(sources.quoted_files(), std::back_inserter(files));
    return files;
}

void show_design(const std::function<void(const Design&)>& inspect) {
    Design design;
    show_circuit(design.scope(name));
    inspect(design);
    stream::show_port(name, inspect);
}

}  // namespace

Workload workload() {
    std::vector<std::string> file_names = bus_file_names();
    file_names.insert(file_names.begin(), outputs_file);
    return {.name = name,
            .description = "synthesises your Verilog with Yosys, and simulates the netlist",
            .default_device = "zynq7020",
            .mappings = {DeviceKind::fpga},
            .settings = all_settings(),
            .file_names = std::move(file_names),
            .run = run,
            .show_design = show_design,
            .check_input =
                [](const std::filesystem::path& file) {
                    if (!is_netlist(file)) Sources().add(file);
                },
            .results = {{.names = {"cells"}},
                        {{"busy_cycles", "stream_bytes_in", "stream_bytes_out"}, DeviceKind::zynq}},
            .other_inputs = other_inputs};
}

}  // namespace slicebank::verilog
