#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "models/gpu/gpu.hpp"
#include "models/gpu/ptx/module.hpp"
#include "models/gpu/untimed/untimed_gpu.hpp"
#include "platform/devices/device.hpp"
#include "platform/run/gpu/launch_progress.hpp"
#include "platform/run/gpu/repeats.hpp"
#include "platform/run/gpu/steady_launches.hpp"
#include "platform/run/simulation.hpp"
#include "sw/gpu/gpu.hpp"

namespace slicebank {

/// The GPU model behind the interface that host code uses, clocked by SystemC. One per process.
class SimulatedGpu final : public sw::Gpu {
public:
    struct Options {
        /// The top of the signals' names.
        std::string scope = "gpu";
        Stepping stepping;
        std::optional<WaveformRequest> waveform;
        /// Told of each call of `launch` when it has ended, also by a Fault.
        std::function<void(const gpu::ptx::Launch&, const LaunchOutcome&)> on_launch;
        /// If set, the waveform shows only this timed launch, counted from 1, and its window counts from its
        /// start.
        std::optional<std::uint64_t> traced_launch;
        /// Asked now and then whether to stop the launch under way.
        std::function<bool()> should_stop;
        GpuTiming timing = GpuTiming::full;
        bool reuses = false;
        unsigned threads = 1;
        LaunchProgress::Options progress;
    };

    explicit SimulatedGpu(const Device& device) : SimulatedGpu(device, Options{"gpu"}) {}
    /// Throws an Error if a waveform is asked of less than full timing.
    SimulatedGpu(const Device& device, Options options);

    Limits limits() const override;
    void load(const std::string& ptx, const std::string& file_name) override;
    sw::DeviceAddress variable(const std::string& name) override;
    sw::DeviceAddress allocate(std::size_t bytes) override;
    void release(sw::DeviceAddress address) override;
    void copy_in(sw::DeviceAddress to, std::span<const std::byte> from) override;
    void copy_out(std::span<std::byte> to, sw::DeviceAddress from) override;
    double launch(const sw::Launch& launch) override;

    gpu::Occupancy occupancy(const sw::Launch& launch) {
        return gpu::occupancy_of(decoded(launch), model_.config());
    }

    /// Runs a kernel that lies in `contents()`. After a fault, too, the GPU is idle. `label` names it in the
    /// progress bar. One that is not chosen runs untimed, whatever the options say.
    LaunchOutcome run(const gpu::ptx::Launch& launch, const std::string& label, bool is_chosen = true);

    /// When a kernel that has run is about to go.
    void forget_kernels();
    /// The next launches run, even if they equal earlier ones.
    void forget_outcomes() { repeats_.forget(); }

    /// Whether the host may write exposed memory while the next kernels run.
    void set_host_concurrent(bool is_concurrent) { repeats_.host_is_concurrent = is_concurrent; }

    /// Completes the waveform.
    void finish() { simulation_.finish_recording(); }

    const gpu::Gpu& model() const { return model_; }
    gpu::ptx::GlobalMemory& contents() { return model_.contents(); }
    /// Its counters leave out the launches that were untimed or reused.
    const Design& design() const { return design_; }
    GpuTiming timing() const { return options_.timing; }

    /// Each counter of a chosen launch, at 0.
    Counts no_counts() const;

    std::uint64_t reused_launches() const { return repeats_.reused(); }

    /// Spent on decoding and running kernels.
    double cpu_seconds() const { return timer_.seconds(); }

private:
    const gpu::ptx::Kernel& kernel(const std::string& name);
    gpu::ptx::Launch decoded(const sw::Launch& launch);
    LaunchOutcome reuse_or_simulate(const gpu::ptx::Launch& launch, GpuTiming timing);
    LaunchOutcome run_timed(gpu::ptx::Launch launch, GpuTiming timing);
    LaunchOutcome run_untimed(gpu::ptx::Launch launch);
    bool should_stop(const gpu::Grid& grid, std::uint64_t cycles);
    void start_waveform();

    Options options_;
    gpu::Gpu model_;
    Design design_;
    Simulation simulation_;
    gpu::UntimedGpu untimed_;
    Design untimed_design_{false};
    Repeats repeats_;
    SteadyLaunches steady_;
    LaunchProgress progress_;
    std::deque<gpu::ptx::Module> modules_;
    std::uint64_t timed_launches_ = 0;
    std::uint64_t untimed_launches_ = 0;
    /// Of all launches, whether or not the model clocked them.
    std::uint64_t cycles_ = 0;
    std::uint64_t launched_at_ = 0;
    CpuTimer timer_;
};

}  // namespace slicebank
