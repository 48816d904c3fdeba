#pragma once

#include <cstdint>
#include <optional>

#include "models/gpu/ptx/state/global_memory.hpp"
#include "models/gpu/ptx/state/launch.hpp"
#include "models/gpu/sanitizer/hazard.hpp"

namespace slicebank::gpu::sanitizer {

/// A hazard in the program's own terms.
struct Finding {
    enum class Kind : std::uint8_t { race, overrun, unwritten, leak };

    struct Other {
        ptx::SourceLine line;
        ptx::Dim3 thread;
    };

    Kind kind;
    ptx::Diagnostic diagnostic;
    /// The other party to a race.
    std::optional<Other> other = std::nullopt;
};

/// Of the launch's block of that index.
Finding finding_of(const Hazard& hazard, const ptx::Launch& launch, std::uint64_t block,
                   ptx::GlobalMemory& memory);

/// Where a shared variable ends, in that launch.
std::uint32_t end_of(const ptx::SharedVariable& variable, const ptx::Launch& launch);

}  // namespace slicebank::gpu::sanitizer
