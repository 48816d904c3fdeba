#pragma once

#include "slicebank/workloads/workload.hpp"

namespace slicebank::dct {

Workload workload();

}  // namespace slicebank::dct
