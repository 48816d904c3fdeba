#pragma once

#include "platform/run/workload.hpp"

namespace slicebank::verilog {

Workload workload();

}  // namespace slicebank::verilog
