#pragma once

#include <cstdint>
#include <vector>

#include "models/gpu/banks/shared_banks.hpp"
#include "models/gpu/breakdown.hpp"
#include "models/gpu/patterns/pattern.hpp"
#include "models/memory/level.hpp"

namespace slicebank::gpu {

/// A pattern of a plain load or store, with all that the banks or the coalescer make of it. Another request
/// of the pattern lies whole rows or lines further on, and costs the same.
struct KnownAccess {
    patterns::Pattern pattern;
    /// Where the first lane was in the request that the rest describes.
    std::uint64_t origin = 0;
    /// See `Record::weight`.
    std::uint32_t weight = 0;

    // In global memory.
    unsigned data_passes = 0;
    GlobalUse use;
    std::vector<memory::Sectors> lines;

    // In shared memory.
    SharedBanks::Counted in_banks;

    bool is_shared() const { return pattern.purpose.space == ptx::Space::shared; }
};

/// One request of a known access, by the address of its first lane.
struct KnownRequest {
    const KnownAccess* access = nullptr;
    std::uint64_t address = 0;
};

}  // namespace slicebank::gpu
