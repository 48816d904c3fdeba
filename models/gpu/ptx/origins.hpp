#pragma once

#include <span>

#include "models/gpu/ptx/semantics/decoding.hpp"

namespace slicebank::gpu::ptx {

/// Sets the `origin` of each access, by following addresses through the arithmetic on them. `code` is the
/// part's statements, decoded and no more: the back end folds a variable's address into other constants.
void trace_origins(std::span<Instruction> code, const Part& part, const Kernel& kernel);

}  // namespace slicebank::gpu::ptx
