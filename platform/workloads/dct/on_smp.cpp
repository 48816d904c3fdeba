#include "slicebank/workloads/dct/on_smp.hpp"

#include "slicebank/io/terminal.hpp"
#include "slicebank/workloads/cpu_timer.hpp"
#include "slicebank/workloads/dct/parallel_program.hpp"
#include "slicebank/workloads/power_trace.hpp"

namespace slicebank::dct {
namespace {

OperationTimes times_of(const smp::Config& config, smp_device::Costs costs) {
    const double hertz = config.clock_mhz * 1e6;
    return {config.start_cycles / hertz, config.fork_cycles / hertz, costs.iteration / hertz,
            costs.copy / hertz};
}

void add_analysis(Report& report, const Division& division, const OperationTimes& times, unsigned installed) {
    report.results = {
        {"analytical_seconds", analytical_seconds(division, times), "s"},
        {"paper_seconds", analytical_seconds(division, printed_times), "s"},
        {"best_processors", std::int64_t{best_processors_by_search(division, times, installed)}},
        {"best_processors_formula", std::int64_t{best_processors_by_formula(division, times)}}};
    report.notes.emplace_back(
        "analytical_seconds is Di Serio's formula with this device's constants, and paper_seconds with the "
        "printed ones. best_processors is a search over that formula; the paper takes a root instead.");
}

}  // namespace

sw::Coefficients run_on_smp(const Job& job, const Division& division, const sw::GreyImage& image,
                            Report& report) {
    const smp::Config config = smp_device::config(job.device, division.processors);
    const smp_device::Costs costs = smp_device::costs(job.device);
    const OperationTimes times = times_of(config, costs);
    const auto rough_cycles =
        static_cast<std::uint64_t>(analytical_seconds(division, times) * config.clock_mhz * 1e6);

    Progress progress("simulating", rough_cycles, "cycles");
    std::optional<PowerTrace> power;
    Stepping stepping = job.stepping;
    stepping.on_progress = [&](std::uint64_t cycles) {
        progress.show(cycles);
        if (job.wants_files && power->is_due(cycles)) power->end_window(cycles);
    };
    smp::Machine machine("machine", config, stepping);
    Design design(job.waveform.has_value());
    machine.declare(design.scope("dct"));
    power.emplace(design, std::bind_front(smp_device::energy, std::cref(job.device), division.processors),
                  rough_cycles);
    std::optional<Waveform> waveform;
    if (job.waveform) {
        // A whole run has a hundred cycles and more for each change, which would fill a disk with its clock.
        const bool every_cycle = job.waveform->to != never || job.waveform->trigger;
        waveform.emplace(*job.waveform, design, machine.period_ps(), every_cycle ? rough_cycles : 0, tell);
        machine.record(*waveform, every_cycle);
    }
    const ParallelProgram program(machine, division, costs, image);

    CpuTimer timer;
    timer.resume();
    const std::uint64_t cycles = machine.run(std::bind_front(&ParallelProgram::parent, &program));
    timer.pause();
    if (waveform) waveform->finish();

    smp_device::account(report, job.device, design, cycles, machine.bytes_allocated());
    report.simulation_cpu_seconds = timer.seconds();
    report.power_windows = power->finish(cycles);
    add_analysis(report, division, times, smp_device::installed_processors(job.device));
    return program.result();
}

void show_smp_design(const std::function<void(const Design&)>& inspect) {
    const smp::Machine machine("machine", {});
    Design design;
    machine.declare(design.scope("dct"));
    inspect(design);
}

}  // namespace slicebank::dct
