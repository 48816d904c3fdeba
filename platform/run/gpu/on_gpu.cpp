#include "platform/run/gpu/on_gpu.hpp"

#include <algorithm>

#include "platform/banks/fixes/advice.hpp"
#include "platform/devices/gpu.hpp"
#include "platform/io/installation.hpp"
#include "platform/run/gpu/gpu_profile.hpp"
#include "platform/run/gpu/kernel_sources.hpp"
#include "platform/run/gpu/pinned.hpp"
#include "platform/run/gpu/simulated_gpu.hpp"
#include "sw/gpu/cuda_gpu.hpp"

namespace slicebank {
namespace {

/// A real card, whose launches are added to a report.
class TimedCard final : public sw::CudaGpu {
public:
    explicit TimedCard(Report& report) : report_(report) {}

    double launch(const sw::Launch& launch) override {
        const double seconds = CudaGpu::launch(launch);
        auto kernel = std::ranges::find(report_.kernels, launch.kernel, &Report::Kernel::name);
        if (kernel == report_.kernels.end()) kernel = report_.kernels.insert(kernel, {launch.kernel});
        ++kernel->launches;
        kernel->seconds += seconds;
        report_.seconds += seconds;
        return seconds;
    }

private:
    Report& report_;
};

/// Passes all on to a simulated GPU, and sums the time that the copies would take, as the CUDA runtime does.
class CopyMeter final : public sw::Gpu {
public:
    explicit CopyMeter(SimulatedGpu& gpu) : gpu_(gpu) {}

    Limits limits() const override { return gpu_.limits(); }
    void load(const std::string& ptx, const std::string& file_name) override { gpu_.load(ptx, file_name); }
    sw::DeviceAddress variable(const std::string& name) override { return gpu_.variable(name); }
    sw::DeviceAddress allocate(std::size_t bytes) override { return gpu_.allocate(bytes); }
    void release(sw::DeviceAddress address) override { gpu_.release(address); }
    double launch(const sw::Launch& launch) override { return gpu_.launch(launch); }

    void copy_in(sw::DeviceAddress to, std::span<const std::byte> from) override {
        add(from.size());
        gpu_.copy_in(to, from);
    }

    void copy_out(std::span<std::byte> to, sw::DeviceAddress from) override {
        add(to.size());
        gpu_.copy_out(to, from);
    }

    double seconds() const { return seconds_; }

private:
    void add(std::size_t bytes) {
        const gpu::Config& config = gpu_.model().config();
        seconds_ += 1e-6 * config.launch_us + 1e-9 * static_cast<double>(bytes) / config.memory.host_gb_per_s;
    }

    SimulatedGpu& gpu_;
    double seconds_ = 0;
};

void load_pinned(sw::Gpu& gpu, const std::string& workload) {
    const std::string name = workload + ".ptx";
    gpu.load(pinned_ptx(name), name);
}

}  // namespace

void run_on_gpu(const Job& job, const std::string& workload, Report& report,
                const std::function<void(sw::Gpu&)>& work) {
    if (is_native(job.device.kind())) {
        TimedCard card(report);
        report.notes.push_back("The times were measured on " + card.name() + ".");
        report.left_out.push_back({"copies"});
        load_pinned(card, workload);
        return work(card);
    }
    GpuProfile profile;
    banks::Recording recording;
    const auto record = [&](const gpu::ptx::Launch& launch, const LaunchOutcome& outcome) {
        profile.add(launch, outcome);
        recording.add(launch, outcome.shared_use, outcome.requests);
    };
    const GpuTiming timing = gpu_settings::timing_in(job.settings);
    SimulatedGpu gpu(job.device, {.scope = workload,
                                  .stepping = job.stepping,
                                  .waveform = job.waveform,
                                  .on_launch = record,
                                  .timing = timing,
                                  .reuses = job.settings.get<bool>(gpu_settings::reuse()),
                                  .threads = job.threads,
                                  .progress = {gpu_settings::faster_than(timing)}});
    load_pinned(gpu, workload);
    CopyMeter metered(gpu);
    work(metered);
    report.left_out.push_back({"copies", metered.seconds()});
    gpu.finish();
    banks::add_fixes(report, recording, gpu.model().config(), data_folder() / "kernels");
    profile.account(report, job.device, gpu);
    add_sources(report, [](const Diagnosis::Place& place) {
        return read_source(data_folder() / "kernels" / place.file);
    });
}

void show_gpu_design(const std::string& workload, const std::function<void(const Design&)>& inspect) {
    const gpu::Gpu model(gpu_device::config(Device::load("gtx680")));
    Design design;
    model.declare(design.scope(workload));
    inspect(design);
}

}  // namespace slicebank
