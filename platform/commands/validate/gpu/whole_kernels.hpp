// The products, convolutions and dedispersions of sw/benchmarks. Each is timed by a sample of its launch.
#pragma once

#include "platform/commands/validate/gpu/curves.hpp"

namespace slicebank::validate {

/// One for each suite. They give milliseconds, for the member that a point's variant names.
std::span<const Curve> whole_kernel_curves();

struct SampledProduct {
    double milliseconds;
    /// Of the board.
    double watts;
};

SampledProduct sample_product(const Device& device, const Point& point);

/// Those of traces/reference/gpu-kernels.csv.
std::vector<Point> whole_kernel_points();

Comparisons whole_kernel_rows();

}  // namespace slicebank::validate
