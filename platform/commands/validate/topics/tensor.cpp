// Published counts of ldmatrix, rates of whole products, and times of single instructions.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "models/core/rounding.hpp"
#include "platform/commands/validate/gpu/slice.hpp"
#include "platform/commands/validate/label.hpp"
#include "platform/commands/validate/published.hpp"
#include "platform/commands/validate/runs.hpp"
#include "platform/commands/validate/topics/topics.hpp"
#include "platform/devices/gpu.hpp"

namespace slicebank::validate {
namespace {

using sw::benchmarks::Prepared;
using sw::benchmarks::Suite;

Prepared prepare_member(const Suite& suite, const std::string& name, Slice& slice) {
    return std::ranges::find(suite.benchmarks, name, &sw::benchmarks::Benchmark::name)->prepare(slice.gpu());
}

Comparisons fragment_rows(const Published& published) {
    constexpr std::array members{"fragments of one warp", "fragments of eight warps",
                                 "fragments of one warp, swizzled", "fragments of eight warps, swizzled"};
    const std::vector<double> ours = simulate_all(members.size(), [&](std::size_t i) {
        const Suite suite = sw::benchmarks::tensor_products();
        Slice slice(Device::load("l40"), {4}, suite.ptx_file);
        slice.run(prepare_member(suite, members.at(i), slice).launch);
        return static_cast<double>(slice.gpu().design().counts().at(gpu::shared_excessive));
    });
    const auto row = [&](const char* name, double excessive) {
        return published.at("cc 8.9", name, "excessive")
            .beside(fmt::format("ldmatrix, {}, excessive", name), excessive, Label::exact,
                    "Our own kernel has the warps, steps and addresses of a product of 1024 x 1024.");
    };
    return {row(members[0], ours[0]), row(members[1], ours[1]), row("swizzled fragments", ours[2] + ours[3])};
}

constexpr double product_side = 4096;

/// All multiprocessors run one wave, since it matters which blocks share their data in L2. Two short runs
/// from cold caches give what each step along k adds.
double product_tflops(const Device& device, const std::string& kind) {
    const unsigned multiprocessors = gpu_device::config(device).multiprocessors;
    const Suite suite = sw::benchmarks::tensor_products();
    Slice slice(device, {multiprocessors}, suite.ptx_file);
    double waves = 0;
    const auto seconds_of_wave = [&](unsigned steps) {
        const Prepared prepared = prepare_member(suite, kind + " at 4096", slice);
        sw::Launch launch = prepared.launch;
        const unsigned resident = slice.gpu().occupancy(launch).blocks;
        waves = static_cast<double>(divide_up(launch.grid.x * launch.grid.y, multiprocessors)) / resident;
        // The widest corner of the grid that a wave fills exactly.
        while (resident * multiprocessors % launch.grid.x != 0) --launch.grid.x;
        launch.grid.y = resident * multiprocessors / launch.grid.x;
        launch.arguments.back() = sw::arguments(steps).front();
        return std::pair(slice.run(launch).seconds, prepared);
    };
    constexpr unsigned few = 128;
    constexpr unsigned more = 512;
    // The first run keeps its memory, so that the second has other addresses.
    const auto [of_few, kept] = seconds_of_wave(few);
    const double a_step = (seconds_of_wave(more).first - of_few) / (more - few);
    return 2e-12 * product_side * product_side * product_side /
           (waves * (of_few + a_step * (product_side - few)));
}

Comparisons product_rows(const Published& published) {
    constexpr std::array kinds{"loaded", "copied", "padded", "swizzled", "pipelined"};
    const Device device = Device::load("a100");
    const std::vector<double> ours =
        simulate_all(kinds.size(), [&](std::size_t i) { return product_tflops(device, kinds.at(i)); });
    const gpu::Config config = gpu_device::config(device);
    const double peak = 2e-6 * config.tensor.half_to_single * config.multiprocessors * config.clock_mhz;
    const Label label = label_for(device, "tensor/products");
    Comparisons rows;
    for (std::size_t i = 0; i < kinds.size(); ++i) {
        rows.push_back(
            published.at("A100", kinds.at(i), "rate")
                .beside(fmt::format("A100, product of 4096, {}", kinds.at(i)), ours[i], label,
                        "Our own kernels, with the tiles and stages of the source's v1 to v4 and v6. One "
                        "wave is simulated, for 128 and for 512 steps along k. Naive is the peak rate. "
                        "A miss led us to give the kernels the source's address arithmetic. Their blind "
                        "errors were -5, -7, -19, -29 and -3 %.",
                        peak));
    }
    rows.push_back({"A100, gain from padding", "", rows[2].outside.value() / rows[1].outside.value(),
                    rows[2].source, ours[2] / ours[1], label,
                    "Of the padded product over the copied one. Naive is none.", 1});
    return rows;
}

struct TimedStep {
    const char* device;
    Suite (*suite)();
    const char* member;
    /// Of all its warps. If that is 0, the figure is its cycles.
    double flop = 0;
};

Comparisons step_rows(const Published& published) {
    using sw::benchmarks::tensor_pipes;
    using sw::benchmarks::warpgroups;
    std::vector<TimedStep> steps;
    for (const char* device : {"a100", "rtx3090", "h100-sxm"}) {
        steps.insert(steps.end(), {{device, tensor_pipes, "mma bf16 latency"},
                                   {device, tensor_pipes, "mma bf16 by 16 warps", 16 * 4096},
                                   {device, tensor_pipes, "mma tf32 by 16 warps", 16 * 2048},
                                   {device, tensor_pipes, "cp.async latency"},
                                   {device, tensor_pipes, "mbarrier phase"}});
    }
    steps.insert(steps.end(),
                 {{"h100-sxm", warpgroups, "wgmma latency"},
                  {"h100-sxm", warpgroups, "wgmma by 8 warps with 128-byte swizzle", 2 * 262'144},
                  {"h100-sxm", warpgroups, "bulk copy of 16 bytes"},
                  {"h100-sxm", warpgroups, "bulk copy of 16384 bytes"}});
    const std::vector<double> cycles = simulate_all(steps.size(), [&](std::size_t i) {
        const Device device = Device::load(steps[i].device);
        const Suite suite = steps[i].suite();
        Slice slice(device, {gpu_device::config(device).multiprocessors}, suite.ptx_file);
        return slice.cycles_of(prepare_member(suite, steps[i].member, slice));
    });
    Comparisons rows;
    for (std::size_t i = 0; i < steps.size(); ++i) {
        const TimedStep& step = steps[i];
        rows.push_back(published.at(step.device, step.member, "figure")
                           .beside(fmt::format("{}, {}", step.device, step.member),
                                   step.flop == 0 ? cycles[i] : step.flop / cycles[i],
                                   label_for("tensor/steps"),
                                   "One block of our own probe. Copies come from L2."));
    }
    return rows;
}

}  // namespace

Comparisons tensor_rows() {
    const Published published("tensor");
    Comparisons rows = fragment_rows(published);
    append(rows, product_rows(published));
    append(rows, step_rows(published));
    return rows;
}

Claims tensor_claims() {
    return {{.model = "GPU tensor cores, A100",
             .against = "matrix products on a card",
             .rows = "A100, product of *",
             .caveat = "They were in view when our kernels took the source's address arithmetic."}};
}

}  // namespace slicebank::validate
