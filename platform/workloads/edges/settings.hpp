#pragma once

#include <vector>

#include "slicebank/sw/edges_gpu.hpp"
#include "slicebank/workloads/workload.hpp"

namespace slicebank::edges {

/// Those of the method, and of its layout on a GPU.
std::vector<Workload::Setting> settings();

sw::EdgeOptions options_of(const Settings& settings);
sw::GpuEdgeLayout layout_of(const Settings& settings);

}  // namespace slicebank::edges
