#pragma once

#include <string>
#include <vector>

#include "slicebank/sw/image.hpp"
#include "slicebank/workloads/hough/frame.hpp"
#include "slicebank/workloads/workload.hpp"

namespace slicebank::hough {

std::vector<std::string> file_names();

/// Puts the counts of points and lines first among the results, and makes the files if the job wants them.
void add_lines(Outcome& outcome, const Job& job, sw::ColourImage photograph, const sw::GreyImage& edge_map,
               const Frame& frame, const Transform& transform);

}  // namespace slicebank::hough
