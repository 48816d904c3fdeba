#pragma once

#include <string>
#include <vector>

#include "platform/run/workload.hpp"
#include "platform/workloads/hough/frame.hpp"
#include "sw/common/image.hpp"
#include "sw/hough/hough_gpu.hpp"

namespace slicebank::hough {

std::vector<std::string> file_names();

/// Picks the lines on the host, and checks them and the votes. The picking is part of the host's own time,
/// and is left out of a GPU's.
Transform with_picked_lines(sw::Votes votes, const Frame& frame, const Job& job, Report& report);

/// Puts the shape of the kernel that cast the votes first among the results.
void describe_kernel(Report& report, const sw::GpuVotes& cast);

/// Puts the counts of points and lines first among the results, and makes the files if the job wants them.
void add_lines(Outcome& outcome, const Job& job, sw::ColourImage photograph, const sw::GreyImage& edge_map,
               const Frame& frame, const Transform& transform);

}  // namespace slicebank::hough
