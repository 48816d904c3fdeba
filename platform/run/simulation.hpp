#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/core/clock/pipeline.hpp"
#include "platform/io/terminal.hpp"
#include "platform/run/cpu_timer.hpp"
#include "platform/run/power_trace.hpp"
#include "platform/run/trigger_search.hpp"
#include "platform/run/workload.hpp"

namespace slicebank {

class ClockedModule;

/// A model at work, with its progress bar, power over time and waveform. It alone starts SystemC's kernel.
/// One per process.
class Simulation {
public:
    /// What `set_up` cannot tell from the job.
    struct Setup {
        std::uint64_t rough_cycles;
        std::function<Energy(const Device&, const Design&, const Counts&, std::uint64_t cycles)> energy;
        /// Brings the design's counters up to date between two batches, and returns whether it could.
        std::function<bool()> update_counts = [] { return true; };
        /// With these, power is traced even if no file is wanted.
        std::vector<PowerTrace::PlannedWindow> power_windows = {};
        /// Told of each window as it ends, and of all that has been counted by then.
        std::function<void(const Report::PowerWindow&, const Counts&)> on_power_window = {};
        /// The waveform projects its size from these, if not from `rough_cycles`.
        std::optional<std::uint64_t> waveform_cycles = std::nullopt;
    };

    /// The references outlive it.
    Simulation(ClockedModule& clock, const Design& design);
    /// With a clock domain of its own.
    Simulation(Pipeline& pipeline, double megahertz, Stepping stepping, const Design& design);
    ~Simulation();

    /// Starts the progress bar, the power trace and the waveform, as the job asks. A trigger is looked for in
    /// the work that the model has now.
    void set_up(const Job& job, Setup setup);

    /// The bar follows the cycles.
    void show_progress(std::string label, std::uint64_t total, std::string unit);

    void record(const WaveformRequest& request, std::uint64_t rough_cycles);
    void finish_recording();
    const std::optional<Waveform>& waveform() const { return waveform_; }

    /// Called after each batch of cycles.
    Observer on_batch;

    /// Runs the kernel until the model is idle, and returns the cycles. Rethrows what the model threw. It may
    /// be given more work, and run again.
    std::uint64_t run();

    /// Completes the waveform, and tells of misused models.
    void finish();
    /// The same after `set_up`, and fills in the CPU time and the power over time.
    void finish(Report& report);

private:
    void after_batch(std::uint64_t cycles);
    void trace_power(std::uint64_t cycles);

    std::unique_ptr<ClockedModule> own_clock_;
    ClockedModule& clock_;
    const Design& design_;
    Setup setup_{};
    CpuTimer timer_;

    std::optional<Progress> progress_;
    std::optional<PowerTrace> power_;
    bool wants_windows_ = false;
    std::optional<Waveform> waveform_;
};

}  // namespace slicebank
