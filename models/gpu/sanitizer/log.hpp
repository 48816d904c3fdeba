// What one block has done to shared memory in an interval: the time between two barriers of the whole block.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "models/gpu/ptx/state/registers.hpp"

namespace slicebank::gpu::sanitizer {

using Words = ptx::Row<std::uint32_t>;

struct Event {
    enum class Kind : std::uint8_t {
        access,
        shuffle,       ///< the lanes' loads are behind them
        warp_barrier,  ///< and their stores
        arrive,        ///< at a barrier
        pass,
        end_phase,  ///< of an mbarrier
        land,       ///< an asynchronous copy that has been waited for, at an mbarrier unless that is `none`
    };

    static constexpr std::uint32_t none = ~std::uint32_t{0};

    /// Null for what touches no memory.
    const ptx::Instruction* instruction = nullptr;
    LaneMask lanes = 0;
    /// For each lane; 0 if it touches no memory.
    std::uint32_t bytes = 0;
    std::uint32_t barrier = none;
    std::uint16_t warp = 0;
    Kind kind = Kind::access;
    Access access = Access::load;
    /// The lanes' offsets are those of this one of `Log::bases`, plus `offset`.
    std::uint32_t row = 0;
    std::uint32_t offset = 0;

    bool has_values() const { return bytes != 0 && kind == Kind::access && access == Access::store; }
};

/// A list that keeps its room, and adds to it without clearing it first.
template <class Item>
class Tape {
public:
    Item& add() {
        if (size_ == items_.size()) [[unlikely]]
            grow();
        return items_[size_++];
    }
    void clear() { size_ = 0; }

    std::size_t size() const { return size_; }
    const Item* begin() const { return items_.data(); }
    const Item* end() const { return begin() + size_; }
    Item& back() { return items_[size_ - 1]; }

private:
    [[gnu::noinline]] void grow() { items_.resize(size_ + size_ / 2 + 16); }

    std::vector<Item> items_;
    std::size_t size_ = 0;
};

struct Log {
    using Digest = std::array<std::uint64_t, 2>;

    /// Calls `visit(event, offsets, values)` in order, without the lanes that are about to fault. The rows
    /// mean nothing for an event that has none.
    template <class Visit>
    void for_each(Visit visit) const {
        const Words* next_values = values.begin();
        Words offsets{};
        for (Event event : events) {
            if (event.bytes != 0) event.lanes &= locate(event, offsets);
            visit(std::as_const(event), std::as_const(offsets), next_values);
            next_values += event.has_values() ? 1 : 0;
        }
    }

    /// Returns the lanes that lie in shared memory.
    LaneMask locate(const Event& event, Words& offsets) const {
        const std::uint32_t starts = shared_bytes + 1 - std::min(shared_bytes + 1, event.bytes);
        Words found = bases.begin()[event.row];
        for (std::uint32_t& offset : found) offset += event.offset;
        offsets = found;
        return ptx::lanes_where([&](unsigned lane) { return found[lane] < starts; });
    }

    /// Of all but the values.
    Digest digest(std::uint64_t seed) const;

    /// Slots count the lanes of all rows of values.
    std::uint32_t value(std::uint32_t slot) const {
        return values.begin()[slot / warp_size][slot % warp_size];
    }

    void clear() {
        events.clear();
        bases.clear();
        values.clear();
    }

    std::uint32_t shared_bytes = 0;
    Tape<Event> events;
    /// 0 for the lanes that take no part. Accesses at offsets from one register share a row.
    Tape<Words> bases;
    /// Equal for lanes that store the same, and very likely not for others.
    Tape<Words> values;
};

}  // namespace slicebank::gpu::sanitizer
