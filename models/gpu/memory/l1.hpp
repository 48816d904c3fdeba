// The first-level cache's size, and the passes that an access takes through it. See docs/gpu-memory.md.
#pragma once

#include <cstdint>
#include <span>

#include "models/gpu/config.hpp"
#include "models/memory/level.hpp"

namespace slicebank::gpu {

/// What is left for the cache while resident blocks can take `shared_taken` bytes of shared memory.
std::uint64_t l1_bytes_beside(std::uint64_t shared_taken, const Config& config);

/// The passes that the data of a request takes, which has that many lines. A move by whole lines changes
/// nothing. `tag_banks` is a power of two.
unsigned l1_data_passes(const GlobalRequest& request, std::size_t lines, unsigned tag_banks);

/// The tags lie in banks too, and the fuller bank of either sets the passes.
unsigned l1_passes(unsigned for_data, std::span<const memory::Sectors> lines, unsigned tag_banks);

}  // namespace slicebank::gpu
