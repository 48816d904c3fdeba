// The settings of voting, wherever the points come from.
#pragma once

#include <vector>

#include "platform/run/workload.hpp"
#include "platform/workloads/hough/frame.hpp"
#include "platform/workloads/hough/hardware/array.hpp"
#include "sw/common/image.hpp"
#include "sw/hough/hough_gpu.hpp"

namespace slicebank::hough {

std::vector<Workload::Setting> voting_settings();

/// The points of an edge map, with their reference votes. Sets the threshold from those, if it is not set.
Frame make_frame(const sw::GreyImage& edge_map, Settings& settings, Report& report);

/// Once the threshold is set.
Array::Options array_options(const Settings& settings);

bool reads_back(const Settings& settings);

sw::GpuHoughOptions gpu_options(const Settings& settings);

}  // namespace slicebank::hough
