#pragma once

#include "platform/run/workload.hpp"
#include "platform/workloads/hough/frame.hpp"
#include "platform/workloads/hough/hardware/array.hpp"

namespace slicebank::hough {

/// Clocks `frame` through the array `repeats` times, clearing after each, and checks every one.
/// Fills in `report` and returns the last transform.
Transform run_on_fpga(Job& job, const Frame& frame, Array::Options options, std::uint64_t repeats,
                      Report& report);

// For any design that holds the array.

/// The most that the lines of a frame with so many points take.
std::uint64_t most_line_bytes(const Geometry& geometry, std::size_t points, std::uint32_t threshold);

/// Keeps the first difference that is found in any of the `frames`, which count from 1.
void note_difference(Report& report, std::uint64_t frame, std::uint64_t frames,
                     const std::optional<std::string>& difference);

/// Puts the array's figures first among the results.
void describe_array(Report& report, const Array& array, const Geometry& geometry);

}  // namespace slicebank::hough
