#pragma once

#include <cstdint>

#include "models/gpu/ptx/instruction.hpp"

namespace slicebank::gpu::sanitizer {

/// Something wrong that a thread does, in whichever block.
struct Hazard {
    enum class Kind : std::uint8_t {
        race,
        overtaking,  ///< a race with a copy that is still on its way
        overrun,     ///< from one shared variable into another
        unwritten,   ///< a read of global memory that nothing has written
    };

    struct Party {
        const ptx::Instruction* instruction = nullptr;
        /// In its block, x first.
        unsigned thread = 0;
        Access access = Access::load;
    };

    Kind kind;
    Party own;
    /// In a race.
    Party other;
    /// Into shared memory, or into the allocation that starts at `start` and has that many `bytes`.
    std::uint64_t offset = 0;
    std::uint64_t start = 0;
    std::uint64_t bytes = 0;
};

}  // namespace slicebank::gpu::sanitizer
