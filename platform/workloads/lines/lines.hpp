#pragma once

#include "slicebank/workloads/workload.hpp"

namespace slicebank::lines {

Workload workload();

}  // namespace slicebank::lines
