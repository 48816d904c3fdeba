#pragma once

#include <string>

#include "models/gpu/config.hpp"

namespace slicebank::gpu_device {

/// How far off `slicebank validate` finds our times for cards of this compute capability.
std::string accuracy_note(const gpu::Config& config);

/// That error as a share of the time, or the largest of any family if this one has none.
double time_error(const gpu::Config& config);

}  // namespace slicebank::gpu_device
