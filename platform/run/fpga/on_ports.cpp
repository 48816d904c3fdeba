#include "platform/run/fpga/on_ports.hpp"

#include <bit>

#include <fmt/format.h>

#include "models/axi/memory/interconnect.hpp"
#include "models/axi/port/monitor.hpp"
#include "platform/devices/fpga.hpp"
#include "platform/devices/zynq.hpp"
#include "platform/run/simulation.hpp"

namespace slicebank::on_ports {
namespace {

constexpr unsigned usual_burst_beats = 16;

const Parameter ports{"ports", "", "the ports to use: any number for threshold and traffic, and else one",
                      Parameter::Text{"a list of hp0 to hp3, hpc0 and hpc1"}, "hp0"};
const Parameter burst_bytes{"burst_bytes", "bytes", "of a burst, up to 256 whole beats; 16 beats if not set",
                            Parameter::Integer{1, axi::boundary_bytes}};
const Parameter check_protocol{"check_protocol", "", "stop at the first breach of the AXI rules, or a hang",
                               Parameter::Flag{}, true};

unsigned get_or_set(Settings& settings, const Parameter& parameter, unsigned otherwise) {
    if (!settings.find<std::int64_t>(parameter)) settings.set(parameter.name, std::to_string(otherwise));
    return static_cast<unsigned>(settings.get<std::int64_t>(parameter));
}

/// Logic that hardly ever waits is the limit, whatever the ports could do.
std::optional<axi::Bottleneck> busy_logic(const Run& run, const Report& report) {
    constexpr double saturated = 0.9;
    if (!run.logic_cycles) return std::nullopt;
    const double share = static_cast<double>(report.counters.at(*run.logic_cycles)) /
                         static_cast<double>(report.cycles.value());
    if (share < saturated) return std::nullopt;
    return axi::Bottleneck{
        "logic", fmt::format("The logic limits it: it is clocked on {:.0f} % of the cycles.", 100 * share)};
}

/// Where the model is known to depart from the boards.
void note_departures(Report& report, const Layout& layout, std::string_view limit) {
    const auto [lesser, greater] =
        std::minmax(report.counters.at(axi::read_bytes), report.counters.at(axi::write_bytes));
    if (4 * lesser >= greater && limit != "logic" && limit != "datapath") {
        report.notes.emplace_back(
            "A board may share its bandwidth between reads and writes very differently, and can starve the "
            "writes; see docs/axi.md.");
    }
    if (layout.config.cpu_cached_bytes == 0 || !axi::is_coherent(layout.ports.back())) return;
    report.notes.push_back(
        fmt::format("The first {} bytes through HPC are taken to be in the CPU's cache, which is slow. "
                    "If they are not, use --set device.cpu_cached_bytes=0.",
                    layout.config.cpu_cached_bytes));
    constexpr std::uint64_t short_read_bytes = 2048;
    if (const std::uint64_t read = report.counters.at(axi::read_bytes); read > 0 && read <= short_read_bytes)
        report.notes.emplace_back(
            "A board reads up to 2 KiB from that cache up to 3.5 times as fast as the model.");
}

}  // namespace

const Parameter bus_bytes{"bus_bytes", "bytes", "of a beat, a power of two; the port's widest if not set",
                          Parameter::Integer{1, axi::max_bus_bytes}};

std::vector<Workload::Setting> settings() {
    return {{&ports, DeviceKind::zynq},
            {&bus_bytes, DeviceKind::zynq},
            {&burst_bytes, DeviceKind::zynq},
            {&check_protocol, DeviceKind::zynq}};
}

unsigned word_bytes(Job& job, unsigned widest) {
    const unsigned word = get_or_set(job.settings, bus_bytes, widest);
    if (!std::has_single_bit(word))
        throw Error(fmt::format("bus_bytes must be 1, 2, 4, 8 or 16, not {}.", word));
    return word;
}

Layout layout_of(Job& job) {
    Layout layout{zynq_device::config(job.device),
                  zynq_device::ports(job.device, job.settings.get<std::string>(ports))};
    std::vector<std::string_view> names;
    for (const axi::Port port : layout.ports) names.push_back(name_of(port));
    job.settings.set(ports.name, fmt::format("{}", fmt::join(names, ",")));

    const unsigned word = word_bytes(job, layout.config.port_bytes);
    if (word > layout.config.port_bytes) {
        throw Error(fmt::format("bus_bytes is {}, but the ports of {} are at most {} bytes wide.", word,
                                job.device.name(), layout.config.port_bytes));
    }
    const unsigned burst = get_or_set(job.settings, burst_bytes, usual_burst_beats * word);
    if (burst % word != 0 || burst / word > axi::max_burst_beats) {
        throw Error(fmt::format("burst_bytes must be 1 to {} whole beats of {} bytes, not {}.",
                                axi::max_burst_beats, word, burst));
    }
    layout.word_bytes = word;
    layout.burst_beats = burst / word;
    return layout;
}

void require_room(const Job& job, std::uint64_t bytes) {
    const axi::Config config = zynq_device::config(job.device);
    if (bytes <= config.ddr_bytes()) return;
    throw Error(fmt::format("input and output need {} MiB, and do not fit into the {} MiB of {}.",
                            (bytes >> 20U) + 1, config.ddr_mebibytes, job.device.name()));
}

void simulate(const Job& job, const Layout& layout, const Run& run, Report& report) {
    CpuTimer timer;
    timer.resume();
    std::vector<axi::Attachment> attachments;
    const unsigned usual_bytes = std::max(layout.word_bytes, axi::min_port_bytes);
    for (std::size_t i = 0; i < layout.ports.size(); ++i)
        attachments.push_back(
            {layout.ports[i], run.masters.at(i), run.bus_bytes.empty() ? usual_bytes : run.bus_bytes.at(i)});

    Design design(job.waveform.has_value());
    const Scope scope = design.scope(run.name);
    axi::System system(
        layout.config, attachments,
        {fpga_device::clock_mhz(job.device), job.settings.get<bool>(check_protocol), job.stepping}, scope);
    run.declare_logic(scope);
    timer.pause();
    run.load(system.contents());

    const auto update_counts = [&] {
        if (run.is_in_step()) system.show_memory_counts();
        return run.is_in_step();
    };
    Simulation simulation(system.clock(), design);
    simulation.set_up(job, {run.rough_cycles, zynq_device::energy, update_counts});
    if (job.waveform) {
        run.on_waveform(*simulation.waveform());
        if (job.waveform->trigger) system.show_memory_counts_always();
    }
    const std::uint64_t cycles = simulation.run();
    system.finish();
    simulation.finish(report);
    run.unload(system.contents());

    zynq_device::account(report, job.device, design, cycles, run.launch_us);
    report.simulation_cpu_seconds += timer.seconds();
    const auto [limit, reason] = busy_logic(run, report)
                                     .value_or(find_bottleneck(system, layout.config, attachments,
                                                               report.counters, run.design_times()));
    report.results.push_back({"limit", std::string(limit)});
    report.notes.push_back(reason);
    note_departures(report, layout, limit);
    report.headline_counters = {axi::read_bytes, axi::write_bytes, axi::ar_stalls, axi::w_stalls,
                                axi::read_waits, axi::row_hits,    axi::row_misses};
}

void show_design(const std::string& name, axi::Master& master,
                 const std::function<void(const Design&)>& inspect) {
    Design design;
    const std::array attachments{axi::Attachment{axi::Port::hp0, &master, axi::max_bus_bytes}};
    const axi::System system({}, attachments, {}, design.scope(name));
    inspect(design);
}

}  // namespace slicebank::on_ports
