#include <algorithm>

#include "platform/commands/validate/captures/rows.hpp"
#include "platform/commands/validate/gpu/slice.hpp"
#include "platform/commands/validate/gpu/whole_kernels.hpp"
#include "platform/commands/validate/runs.hpp"
#include "platform/run/gpu/pinned.hpp"
#include "sw/benchmarks/benchmark.hpp"
#include "sw/capture/ptx_hash.hpp"

namespace slicebank::validate {
namespace {

template <class Value>
const Value* of_member(const Part<std::map<std::string, Part<Value>>>& part, const std::string& name) {
    const Part<Value>* member = of_kernel(part, name);
    return member != nullptr && member->content ? &*member->content : nullptr;
}

Comparisons pipe_rows(const Capture::Suite& measured, sw::benchmarks::Suite suite, const char* note,
                      const CapturedCard& card) {
    if (!measured.run.content) return {absent(card, suite.name, measured.run.not_measured)};

    const std::string ptx = pinned_ptx(suite.ptx_file);
    std::erase_if(suite.benchmarks, [&](const sw::benchmarks::Benchmark& pipe) {
        const Capture::Kernel* kernel = of_member(measured.run, pipe.name);
        return pipe.for_energy || kernel == nullptr ||
               kernel->ptx_hash != sw::capture::ptx_hash(ptx, kernel->name);
    });
    const std::vector<double> ours = simulate_all(suite.benchmarks.size(), [&](std::size_t i) {
        Slice slice(card.as_captured(), {1}, suite.ptx_file);
        return slice.cycles_of(suite.benchmarks[i].prepare(slice.gpu()));
    });
    Comparisons rows;
    for (std::size_t i = 0; i < ours.size(); ++i) {
        const std::string& name = suite.benchmarks[i].name;
        rows.push_back(card.row(name, "cycles", of_member(measured.run, name)->cycles, ours[i],
                                card.label_of(suite.name), note));
    }
    return rows;
}

Comparison power_row(const Point& product, double outside, double ours, const CapturedCard& card) {
    return card.row(
        fmt::format("products {}, power", product.variant), "W", outside, ours, card.label_of("products"),
        "The matrices are random. A mean miss of 24 % led us to fit the costs of L1 and the banks to a "
        "microbenchmark. Naive is the board's power limit.",
        card.constant("power_limit_watts"));
}

/// Only the members that have published times too are large enough for a sample to stand for them.
Comparisons time_rows(const Capture::Suite& suite, const CapturedCard& card) {
    const auto curve = std::ranges::find(whole_kernel_curves(), suite.name, &Curve::benchmark);
    if (curve == whole_kernel_curves().end()) return {};
    if (!suite.run.content) return {absent(card, suite.name, suite.run.not_measured)};

    const std::string ptx = pinned_ptx(suite.name + ".ptx");
    const std::vector<Point> published = whole_kernel_points();
    std::vector<Point> points;
    Comparisons rows;
    for (const auto& [member, run] : *suite.run.content) {
        const auto point = std::ranges::find(published, std::tie(suite.name, member), [](const Point& each) {
            return std::tie(each.benchmark, each.variant);
        });
        if (point == published.end()) continue;
        if (!run.content) {
            rows.push_back(absent(card, fmt::format("{} {}", suite.name, member), run.not_measured));
            continue;
        }
        const Capture::Kernel& kernel = *run.content;
        if (kernel.ptx_hash != sw::capture::ptx_hash(ptx, kernel.name))
            return {absent(card, suite.name, has_changed(kernel))};
        points.emplace_back(*point).value = 1e3 * kernel.seconds;
    }
    const Device& device = card.as_captured();
    // The time, and for a product the power.
    const auto ours = simulate_several(points.size(), [&](std::size_t i) -> std::vector<double> {
        if (suite.name != "products") return {curve->simulate(device, points[i])};
        const SampledProduct sample = sample_product(device, points[i]);
        return {sample.milliseconds, sample.watts};
    });
    Comparisons powers;
    for (std::size_t i = 0; i < points.size(); ++i) {
        rows.push_back(
            card.row(fmt::format("{} {}", suite.name, points[i].variant), "ms", points[i].value,
                     ours[i].front(), card.label_of(suite.name),
                     "A sample is simulated, as in gpu-timing. Naive is the peak rate of arithmetic.",
                     curve->naive(device, points[i])));
        if (const double* watts = of_member(suite.watts, points[i].variant);
            watts != nullptr && ours[i].size() > 1)
            powers.push_back(power_row(points[i], *watts, ours[i].back(), card));
    }
    append(rows, powers);
    return rows;
}

}  // namespace

Comparisons benchmark_rows(const Capture::Suite& suite, const CapturedCard& card) {
    if (suite.name == "pipes") {
        return pipe_rows(suite, sw::benchmarks::pipes(),
                         "For a warp's instruction: in one chain, or among 16 warps with four chains each.",
                         card);
    }
    for (const sw::benchmarks::Suite& known :
         {sw::benchmarks::tensor_pipes(), sw::benchmarks::warpgroups()}) {
        if (suite.name == known.name) return pipe_rows(suite, known, "For one step of all its warps.", card);
    }
    return time_rows(suite, card);
}

}  // namespace slicebank::validate
