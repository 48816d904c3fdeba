#include "platform/commands/validate/gpu/roofline_curves.hpp"

#include <algorithm>
#include <array>

#include "models/core/rounding.hpp"
#include "platform/commands/validate/gpu/curves.hpp"
#include "platform/commands/validate/gpu/slice.hpp"
#include "platform/devices/gpu.hpp"
#include "platform/devices/gpu_energy.hpp"
#include "sw/benchmarks/memory.hpp"

namespace slicebank::validate {
namespace {

constexpr unsigned pair_bytes = 2 * sizeof(float);

struct RooflinePoint {
    double gb_per_s;
    double watts;
};

/// One wave of blocks, for about as long at every intensity.
RooflinePoint multiply_add(const Device& device, unsigned fmas) {
    constexpr unsigned multiprocessors = 4;
    const unsigned pairs = round_up(divide_up(4096U, fmas + 48), 2);
    const unsigned threads = gpu_device::config(device).limits.warps * gpu::warp_size;
    Slice slice(device, {multiprocessors, /*l2_kib=*/64}, sw::benchmarks::memory_ptx);
    const auto [seconds, watts] =
        slice.run(sw::benchmarks::prepare_roofline(fmas, pairs, threads / 256, slice.gpu()).launch);
    return {slice.slices() * multiprocessors * threads * pairs * pair_bytes / seconds / 1e9, watts};
}

double roofline_rate(const Device& device, const Point& point) {
    return multiply_add(device, point.argument).gb_per_s;
}

double lesser_peak(const Device& device, const Point& point) {
    const gpu::Config config = gpu_device::config(device);
    const double giga_fmas = config.multiprocessors * config.rates.float32 * config.clock_mhz / 1e3;
    return std::min(config.memory.dram_gb_per_s, giga_fmas / std::max(point.argument, 1U) * pair_bytes);
}

double roofline_watts(const Device& device, const Point& point) {
    return multiply_add(device, point.argument).watts;
}

double reread_watts(const Device& device, const Point& point) {
    Slice slice(device, {2}, sw::benchmarks::memory_ptx);
    return slice.run(sw::benchmarks::prepare_reread(1, 1, point.argument, 256, slice.gpu()).launch).watts;
}

double rated_watts(const Device& device, const Point& /*point*/) {
    return gpu_device::power_limit_watts(device);
}

double arithmetic_watts(const Device& device, const Point& /*point*/) {
    return multiply_add(device, 4096).watts;
}

double watts_in_proportion(const Device& /*device*/, const Point& point) {
    Point fastest = point;
    for (const Point& other : measured_points()) {
        if (other.benchmark == point.benchmark && other.card == point.card &&
            other.clock_mhz > fastest.clock_mhz)
            fastest = other;
    }
    return fastest.value * point.clock_mhz / fastest.clock_mhz;
}

}  // namespace

Comparisons intensity_rows() {
    return rows_of_curves(std::array{Curve{
        "intensity", "roofline", "GB/s", "{1} FMAs", roofline_rate, lesser_peak,
        "A thread reads pairs of floats, and does that many multiply-adds with each. 4 multiprocessors are "
        "simulated, with their share of DRAM. Naive is the lesser of the two peaks."}});
}

Comparisons power_curve_rows() {
    return rows_of_curves(std::array{
        Curve{"roofline", "roofline", "W", "{1} FMAs", roofline_watts, rated_watts,
              "A thread reads pairs of floats, and does that many multiply-adds with each. 4 "
              "multiprocessors are simulated, at the clock that the card held. Naive is the "
              "board's power limit."},
        Curve{"cache-power", "rereads", "W", "{1} KiB", reread_watts, rated_watts,
              "A block on each multiprocessor rereads an array in L1. Naive is the board's power limit."},
        Curve{"clock", "clock", "W", "{1} MHz", arithmetic_watts, watts_in_proportion,
              "Two chains of multiply-adds in each thread. Naive is in proportion to the clock, "
              "from the card's own power at the fastest."}});
}

Claims power_curve_claims() {
    return {{.model = "GPU power",
             .against = "microbenchmarks on real cards",
             .rows = "*, mean *",
             .only = Label::predicted,
             .caveat = "Other points of the same curves set the costs, and their data toggle little."}};
}

}  // namespace slicebank::validate
