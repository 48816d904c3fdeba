#include "platform/commands/validate/gpu/whole_kernels.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <boost/math/statistics/bivariate_statistics.hpp>
#include <fmt/core.h>

#include "models/core/rounding.hpp"
#include "platform/commands/validate/gpu/slice.hpp"
#include "platform/devices/gpu.hpp"
#include "sw/benchmarks/benchmark.hpp"
#include "sw/benchmarks/convolution_tunings.hpp"
#include "sw/benchmarks/dedispersion_sizes.hpp"

namespace slicebank::validate {
namespace {

namespace benchmarks = sw::benchmarks;

/// A benchmark, ready to run on some of a device's multiprocessors.
class Sample {
public:
    Sample(const benchmarks::Suite& suite, const Point& point, const Device& device, Slice::Shape shape)
        : slice_(device, shape, suite.ptx_file),
          prepared_(member_of(suite, point.variant).prepare(slice_.gpu())),
          multiprocessors_(shape.multiprocessors),
          blocks_each_(divide_up(prepared_.launch.grid.x * prepared_.launch.grid.y,
                                 gpu_device::config(device).multiprocessors)) {}

    /// From their whole share of the blocks.
    double milliseconds() { return milliseconds_of(blocks_each_, prepared_.launch); }

    /// From one wave, with its main loop cut to `steps`. A launch without any gives the part that does not
    /// grow with them, first with cold caches and then with warm ones.
    double milliseconds_from(unsigned steps) {
        const unsigned resident = slice_.gpu().occupancy(prepared_.launch).blocks;
        const auto cut_to = [&](unsigned its_steps) {
            sw::Launch cut = prepared_.launch;
            cut.arguments.back() = sw::arguments(its_steps).front();
            return milliseconds_of(resident, cut);
        };
        const double cold = cut_to(0);
        const double warm = cut_to(0);
        const double wave = cold + (cut_to(steps) - warm) * prepared_.steps / steps;
        return wave * prepared_.busy_share * blocks_each_ / resident;
    }

    /// In the last launch.
    double watts() const { return watts_; }

private:
    static const benchmarks::Benchmark& member_of(const benchmarks::Suite& suite, const std::string& name) {
        const auto member = std::ranges::find(suite.benchmarks, name, &benchmarks::Benchmark::name);
        if (member != suite.benchmarks.end()) return *member;
        throw Error(fmt::format("the {} have no kernel {}.", suite.name, in_quotes(name)));
    }

    /// Runs a corner of the grid, which has nearly that many blocks for each multiprocessor.
    double milliseconds_of(unsigned blocks_each, sw::Launch launch) {
        const unsigned blocks = blocks_each * multiprocessors_;
        const unsigned rows = std::min(divide_up(blocks, launch.grid.x), launch.grid.y);
        launch.grid = {std::min(blocks / rows, launch.grid.x), rows};
        const Slice::Outcome outcome = slice_.run(launch);
        watts_ = outcome.watts;
        return 1e3 * outcome.seconds * blocks / (launch.grid.x * rows);
    }

    Slice slice_;
    benchmarks::Prepared prepared_;
    unsigned multiprocessors_;
    unsigned blocks_each_;
    double watts_ = 0;
};

double product_time(const Device& device, const Point& point) {
    return sample_product(device, point).milliseconds;
}

double convolution_time(const Device& device, const Point& point) {
    return Sample(benchmarks::convolutions(), point, device, {2}).milliseconds();
}

// All blocks read nearly the same bytes, so one multiprocessor has the use of all L2, and finds it warm.
double dedispersion_time(const Device& device, const Point& point) {
    const unsigned l2_kib = gpu_device::config(device).memory.l2_kib;
    Sample sample(benchmarks::dedispersions(), point, device, {1, l2_kib});
    sample.milliseconds_from(1);
    return sample.milliseconds_from(1);
}

template <std::uint64_t Operations>
double at_peak_rate(const Device& device, const Point& /*point*/) {
    const gpu::Config config = gpu_device::config(device);
    return 1e3 * config.seconds_of(Operations / config.multiprocessors / config.rates.float32);
}

constexpr std::uint64_t weighings = std::uint64_t{benchmarks::picture_side} * benchmarks::picture_side *
                                    benchmarks::filter_side * benchmarks::filter_side;
constexpr std::uint64_t terms =
    std::uint64_t{benchmarks::samples} * benchmarks::trials * benchmarks::channels;

constexpr std::array kernel_curves{
    Curve{"products", "products", "ms", "{}", product_time, at_peak_rate<4096UL * 4096 * 4096>,
          "Our own kernels, written from the source's description. 512 steps of one wave are simulated on 12 "
          "multiprocessors. Misses led us to lengthen that sample, and to give kernels 1 and 2 signed "
          "indices; before that, the A100's mean was 10 % off. The times that are listed for an RTX 3090 are "
          "those of a card with 80 multiprocessors, and so are also set beside a V100's data sheet, which a "
          "miss led us to try. Naive is the peak rate of arithmetic."},
    Curve{"convolutions", "convolutions", "ms", "{}", convolution_time, at_peak_rate<weighings>,
          "Our own kernels, at the 765 MHz at which the card seems to have run. Two multiprocessors run "
          "their share of the blocks. At first they ran five waves, for a mean error of 6 %; a miss of the "
          "pick led us to lengthen that. Naive is the peak rate of arithmetic."},
    Curve{"dedispersions", "dedispersions", "ms", "{}", dedispersion_time, at_peak_rate<2 * terms>,
          "Our own kernel. One trial of each thread of a wave is simulated on one multiprocessor. A miss on "
          "an H100, whose counters show that nearly all loads hit L2, led us to warm that first. Naive is "
          "the peak rate of arithmetic."},
};

/// Equal values share the mean of their ranks.
std::vector<double> ranks_of(const Comparisons& points, std::optional<double> Comparison::*value) {
    std::vector<double> ranks;
    for (const Comparison& point : points) {
        double& rank = ranks.emplace_back();
        for (const Comparison& other : points)
            rank += other.*value < point.*value ? 1 : other.*value == point.*value ? 0.5 : 0;
    }
    return ranks;
}

/// How well we order the tunings whose mean error is `mean`.
Comparisons ranking_rows(const Comparison& mean) {
    const Comparisons& points = mean.points;
    const std::string title = mean.quantity.substr(0, mean.quantity.rfind(','));
    const double correlation = boost::math::statistics::correlation_coefficient(
        ranks_of(points, &Comparison::ours), ranks_of(points, &Comparison::outside));
    const double best = std::ranges::min(points, {}, &Comparison::outside).outside.value();
    const double picked = std::ranges::min(points, {}, &Comparison::ours).outside.value();
    double sum = 0;
    for (const Comparison& point : points) sum += point.outside.value();
    return {
        {title + ", rank correlation", "", 1, mean.source, std::round(100 * correlation) / 100, mean.label,
         "Spearman's, between our times and the card's. Naive is a random order.", 0},
        {title + ", our pick", "ms", best, mean.source, picked, mean.label,
         "The card's time for the tuning that we find fastest, beside its best. Naive is the mean of all.",
         sum / static_cast<double>(points.size())}};
}

}  // namespace

std::span<const Curve> whole_kernel_curves() {
    return kernel_curves;
}

SampledProduct sample_product(const Device& device, const Point& point) {
    constexpr unsigned multiprocessors = 12;
    constexpr unsigned steps = 512;
    Sample sample(benchmarks::products(), point, device, {multiprocessors});
    const double milliseconds = sample.milliseconds_from(steps);
    return {milliseconds, sample.watts()};
}

std::vector<Point> whole_kernel_points() {
    return measured_points("gpu-kernels.csv");
}

Comparisons whole_kernel_rows() {
    constexpr std::size_t least_to_rank = 10;
    Comparisons rows;
    for (const Comparison& row : rows_of_curves(kernel_curves, whole_kernel_points())) {
        rows.push_back(row);
        if (row.points.size() >= least_to_rank) append(rows, ranking_rows(row));
    }
    return rows;
}

}  // namespace slicebank::validate
