#pragma once

#include <span>
#include <vector>

#include "models/gpu/ptx/flow.hpp"

namespace slicebank::gpu::ptx {

/// Lanes that leave a loop wait at its end for the others, unless those may be waiting for them. This finds
/// the loops that cannot be: no branch in them depends on a word that is polled. The instructions are ranked,
/// and their `registers` are not yet packed.
void find_spinning_loops(std::span<Instruction> code, std::size_t registers);

/// The polls in those loops.
std::vector<const Instruction*> awaiting_polls(std::span<const Instruction> code);

/// Sets each instruction's `signals_until`. A signal is what may end the wait of such a loop. The blocks are
/// in the order of their ranks.
void find_signals(std::span<Instruction> code, std::span<const BasicBlock> blocks, bool is_function);

}  // namespace slicebank::gpu::ptx
