// Which words of a block's shared memory are written, kept up a pattern at a time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "models/gpu/patterns/pattern.hpp"
#include "models/gpu/ptx/semantics/addresses.hpp"
#include "models/gpu/ptx/state/block.hpp"

namespace slicebank::gpu::patterns {

/// Marks the words of a store as written. Returns false for another access that meets one that is not.
[[gnu::noinline]] inline bool track_words(ptx::Block& block, const Pattern& pattern, std::uint64_t offset) {
    const std::span<std::uint8_t> unwritten = block.unwritten;
    const bool stores = pattern.purpose.access == Access::store;
    if (!stores && !block.in_flight) {
        std::size_t& word = block.written_words;
        while (word + 8 <= unwritten.size() &&
               ptx::element_at<std::uint64_t>(std::as_bytes(unwritten).data() + word) == 0)
            word += 8;
        while (word < unwritten.size() && unwritten[word] == 0) ++word;
        if (moved(offset, pattern.end) <= 4 * word) return true;
    }
    std::uint8_t found = 0;
    if (pattern.purpose.bytes <= 4 && pattern.shape == Pattern::Shape::scattered) {
        const auto flag = [&](unsigned lane) -> std::uint8_t& {
            return unwritten[moved(offset, pattern.offsets[lane]) / 4];
        };
        if (stores) {
            ptx::for_lanes(pattern.lanes, [&](unsigned lane) { flag(lane) = 0; });
        } else {
            ptx::for_lanes(all_lanes, [&](unsigned lane) { found |= flag(lane); });
        }
        return found == 0;
    }
    pattern.for_each_piece([&](std::int32_t from, unsigned bytes) {
        const std::uint64_t start = moved(offset, from);
        const std::span flags = unwritten.subspan(start / 4, (start + bytes - 1) / 4 + 1 - start / 4);
        if (stores) std::ranges::fill(flags, 0);
        if (!stores) std::ranges::for_each(flags, [&](std::uint8_t flag) { found |= flag; });
    });
    return found == 0;
}

/// Whether an access to shared memory neither faults nor warns.
inline bool admit_shared(ptx::Block& block, const Pattern& pattern, std::uint64_t offset) {
    return pattern.lies_within(offset, block.shared.size()) &&
           (moved(offset, pattern.end) <= 4 * block.written_words || block.unwritten.empty() ||
            track_words(block, pattern, offset));
}

}  // namespace slicebank::gpu::patterns
