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
    work(gpu);
    gpu.finish();
    banks::add_fixes(report, recording, gpu.model().config(), data_folder() / "kernels");
    profile.account(report, job.device, gpu);
    if (job.wants_files)
        add_sources(report,
                    [](const std::string& file) { return read_source(data_folder() / "kernels" / file); });
}

void show_gpu_design(const std::string& workload, const std::function<void(const Design&)>& inspect) {
    const gpu::Gpu model(gpu_device::config(Device::load("gtx680")));
    Design design;
    model.declare(design.scope(workload));
    inspect(design);
}

}  // namespace slicebank
