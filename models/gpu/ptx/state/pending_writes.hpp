#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "models/gpu/ptx/state/warp.hpp"

namespace slicebank::gpu::ptx {

/// Stores to global memory, and atomics whose results nobody reads, that only their own multiprocessor sees
/// yet. While all multiprocessors keep theirs so, memory stands still, and they can run side by side.
class PendingWrites {
public:
    /// Takes the host's addresses of those lanes of an access. Where the instruction is not to use them, it
    /// gets others.
    void divert(const Execution& execution, LaneMask lanes, Row<std::uintptr_t>& pointers);

    /// For a store of a warp's consecutive bytes. Returns where it is to put them instead.
    std::byte* divert(std::byte* place, unsigned bytes);

    /// If not, none of them goes to those bytes, of which there is at least one.
    bool may_reach(const std::byte* place, std::size_t bytes);

    /// They take so much of the host's memory that no more should be run ahead.
    bool is_full() const { return writes_.size() * sizeof(Write) + data_end_ > full_bytes; }

    /// Makes them, in the order in which they came.
    void commit();

private:
    struct Write {
        std::uintptr_t place;
        std::uint32_t bytes;
        /// Where its bytes, or an atomic's operand, lie in `data_`.
        std::uint32_t data;
        /// Null for a store.
        const Instruction* atomic;
    };

    /// A write to a line, and the link before it in its bucket. Links count from 1.
    struct Link {
        std::uint32_t write;
        std::uint32_t earlier;
    };

    static constexpr std::size_t full_bytes = std::size_t{128} * 1024;
    static constexpr std::size_t most_bytes = 16;
    static constexpr std::size_t bucket_count = 1024;

    void make_room();
    void note_stores(unsigned bytes, LaneMask lanes, Row<std::uintptr_t>& pointers);
    void note_atomics(const Execution& execution, LaneMask lanes, Row<std::uintptr_t>& pointers);
    void forward(unsigned bytes, LaneMask lanes, Row<std::uintptr_t>& pointers);
    std::uintptr_t forward(unsigned lane, std::uintptr_t place, unsigned bytes);
    void add(const Write& write);
    void link_writes();
    void apply(const Write& write, std::byte* to) const;

    std::vector<Write> writes_;
    std::vector<std::byte> data_;
    std::uint32_t data_end_ = 0;
    std::uintptr_t lowest_ = ~std::uintptr_t{0};
    std::uintptr_t highest_ = 0;
    // Writes are hashed by their lines only when a load comes near them.
    std::vector<std::uint32_t> buckets_;
    std::vector<Link> links_;
    std::uint32_t linked_ = 0;
    std::vector<std::uint32_t> found_;
    /// What each lane reads or updates in place of memory.
    alignas(most_bytes) Lanes<std::array<std::byte, most_bytes>> scratch_{};
};

}  // namespace slicebank::gpu::ptx
