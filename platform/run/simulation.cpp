#include "platform/run/simulation.hpp"

#include <utility>

#include "models/core/clock/clock_domain.hpp"

namespace slicebank {

Simulation::Simulation(ClockedModule& clock, const Design& design) : clock_(clock), design_(design) {}

Simulation::Simulation(Pipeline& pipeline, double megahertz, Stepping stepping, const Design& design)
    : own_clock_(std::make_unique<ClockDomain>("clock", megahertz, pipeline, stepping)),
      clock_(*own_clock_),
      design_(design) {}

Simulation::~Simulation() = default;

void Simulation::set_up(const Job& job, Setup setup) {
    setup_ = std::move(setup);
    show_progress("simulating", setup_.rough_cycles, "cycles");

    power_.emplace(design_, std::bind_front(setup_.energy, std::cref(job.device), std::cref(design_)),
                   setup_.rough_cycles, setup_.power_windows);
    wants_windows_ = job.wants_files || !setup_.power_windows.empty();
    clock_.end_batch_at(power_->planned_end());

    if (!job.waveform) return;
    const WaveformRequest request = locate_trigger(job, design_, [&](const Observer& for_trigger) {
        on_batch = [&](std::uint64_t cycles) {
            if (setup_.update_counts()) for_trigger(cycles);
        };
        run();
    });
    record(request, setup_.waveform_cycles.value_or(setup_.rough_cycles));
}

void Simulation::show_progress(std::string label, std::uint64_t total, std::string unit) {
    progress_.emplace(std::move(label), total, std::move(unit));
}

void Simulation::record(const WaveformRequest& request, std::uint64_t rough_cycles) {
    clock_.record(waveform_.emplace(request, design_, clock_.period_ps(), rough_cycles, tell));
}

void Simulation::finish_recording() {
    if (waveform_) waveform_->finish();
    clock_.stop_recording();
    waveform_.reset();
}

std::uint64_t Simulation::run() {
    const std::uint64_t first_cycle = clock_.cycles();
    clock_.on_progress = [this](std::uint64_t cycles) { after_batch(cycles); };
    clock_.wake();
    timer_.resume();
    sc_core::sc_start();
    timer_.pause();
    clock_.rethrow_failure();
    return clock_.cycles() - first_cycle;
}

void Simulation::after_batch(std::uint64_t cycles) {
    if (progress_) progress_->show(cycles, cycles);
    if (wants_windows_) trace_power(cycles);
    if (on_batch) on_batch(cycles);
}

void Simulation::trace_power(std::uint64_t cycles) {
    if (!power_->is_due(cycles) || !setup_.update_counts()) return;
    const Report::PowerWindow& window = power_->end_window(cycles);
    if (setup_.on_power_window) setup_.on_power_window(window, power_->counts());
    clock_.end_batch_at(power_->planned_end());
}

void Simulation::finish() {
    finish_recording();
    for (const std::string& message : design_.finding_messages()) tell(message);
}

void Simulation::finish(Report& report) {
    finish();
    report.simulation_cpu_seconds += timer_.seconds();
    report.power_windows = power_.value().finish(clock_.cycles());
}

}  // namespace slicebank
