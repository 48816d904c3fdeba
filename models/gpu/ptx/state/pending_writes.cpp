#include "models/gpu/ptx/state/pending_writes.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>

#include "models/core/instruction_set.hpp"
#include "models/gpu/ptx/semantics/atomics.hpp"

namespace slicebank::gpu::ptx {
namespace {

constexpr std::uintptr_t hashed_bytes = 128;

std::byte* host_bytes(std::uintptr_t place) {
    return std::bit_cast<std::byte*>(place);
}

std::uintptr_t host_place(const std::byte* bytes) {
    return std::bit_cast<std::uintptr_t>(bytes);
}

}  // namespace

void PendingWrites::divert(const Execution& execution, LaneMask lanes, Row<std::uintptr_t>& pointers) {
    const Reference& reference = execution.instruction.reference;
    if (reference.access == Access::load) {
        if (!writes_.empty()) forward(reference.bytes, lanes, pointers);
        return;
    }
    make_room();
    if (reference.access == Access::store) {
        note_stores(reference.bytes, lanes, pointers);
    } else {
        note_atomics(execution, lanes, pointers);
    }
}

std::byte* PendingWrites::divert(std::byte* place, unsigned bytes) {
    make_room();
    std::byte* const room = &data_[data_end_];
    add({host_place(place), bytes, data_end_, nullptr});
    return room;
}

bool PendingWrites::may_reach(const std::byte* place, std::size_t bytes) {
    const std::uintptr_t first = host_place(place);
    if (first >= highest_ || first + bytes <= lowest_) return false;
    if (bytes > warp_size * most_bytes) return true;
    link_writes();
    for (std::uintptr_t line = first / hashed_bytes; line <= (first + bytes - 1) / hashed_bytes; ++line) {
        if (buckets_[line % bucket_count] != 0) return true;
    }
    return false;
}

// The host provides pages only as they are used, so it is cheaper to reserve much than to grow.
void PendingWrites::make_room() {
    constexpr std::size_t usual_bytes = full_bytes + full_bytes / 8;
    if (data_.size() >= data_end_ + warp_size * most_bytes) return;
    data_.reserve(usual_bytes);
    writes_.reserve(usual_bytes / sizeof(Write));
    data_.resize(data_end_ + 2 * most_bytes * warp_size);
}

void PendingWrites::note_stores(unsigned bytes, LaneMask lanes, Row<std::uintptr_t>& pointers) {
    const std::uintptr_t first = pointers[0];
    const std::uintptr_t room = host_place(&data_[data_end_]);
    const auto divert_in_one_piece = [&](auto /*bytes*/) {
        std::uintptr_t mismatches = 0;
        for (unsigned lane = 0; lane < warp_size; ++lane)
            mismatches |= pointers[lane] ^ (first + std::uintptr_t{lane} * bytes);
        if (mismatches != 0) return false;
        for (std::uintptr_t& pointer : pointers) pointer += room - first;
        return true;
    };
    if (lanes == all_lanes && vectorised(std::cref(divert_in_one_piece)))
        return add({first, warp_size * bytes, data_end_, nullptr});

    for (LaneMask left = lanes; left != 0;) {
        Write write{pointers[lowest_lane(left)], 0, data_end_, nullptr};
        for (; left != 0 && pointers[lowest_lane(left)] == write.place + write.bytes; left &= left - 1) {
            pointers[lowest_lane(left)] = host_place(&data_[write.data + write.bytes]);
            write.bytes += bytes;
        }
        add(write);
    }
}

void PendingWrites::note_atomics(const Execution& execution, LaneMask lanes, Row<std::uintptr_t>& pointers) {
    const Instruction& atomic = execution.instruction;
    const Row<std::uint64_t> operands = execution.warp.registers.get(execution.operand(2));
    for_each_lane(lanes, [&](unsigned lane) {
        // What lies beyond its width is overwritten by the next.
        std::memcpy(&data_[data_end_], &operands[lane], sizeof operands[lane]);
        add({pointers[lane], atomic.reference.bytes, data_end_, &atomic});
        pointers[lane] = host_place(scratch_[lane].data());
    });
}

[[gnu::always_inline]] inline void PendingWrites::add(const Write& write) {
    writes_.emplace_back() = write;
    data_end_ += write.bytes;
    lowest_ = std::min(lowest_, write.place);
    highest_ = std::max(highest_, write.place + write.bytes);
}

void PendingWrites::forward(unsigned bytes, LaneMask lanes, Row<std::uintptr_t>& pointers) {
    const std::uintptr_t from = lowest_ - bytes + 1;
    lanes &= vectorised([&](auto /*bytes*/) {
        return lanes_where<std::uint64_t>(
            [&](unsigned lane) { return pointers[lane] - from < highest_ - from; });
    });
    if (lanes == 0) return;
    link_writes();
    for_each_lane(lanes, [&](unsigned lane) {
        if (buckets_[pointers[lane] / hashed_bytes % bucket_count] != 0)
            pointers[lane] = forward(lane, pointers[lane], bytes);
    });
}

/// Returns where the lane finds what memory will hold at `place`. Accesses are aligned to their size, so none
/// leaves its line, and the widest atomic on a load's bytes covers the others.
std::uintptr_t PendingWrites::forward(unsigned lane, std::uintptr_t place, unsigned bytes) {
    const std::uintptr_t near = place & -most_bytes;
    std::uintptr_t width = bytes;
    found_.clear();
    for (std::uint32_t at = buckets_[place / hashed_bytes % bucket_count]; at != 0;
         at = links_[at - 1].earlier) {
        const Write& write = writes_[links_[at - 1].write];
        if (write.place >= near + most_bytes || write.place + write.bytes <= near) continue;
        found_.push_back(links_[at - 1].write);
        if (write.atomic != nullptr && (write.place ^ place) < write.bytes)
            width = std::max<std::uintptr_t>(width, write.bytes);
    }
    if (found_.empty()) return place;

    const std::uintptr_t start = place & -width;
    std::byte* const copy = scratch_[lane].data();
    std::memcpy(copy, host_bytes(start), width);
    // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot compile std::views
    for (auto index = found_.rbegin(); index != found_.rend(); ++index) {
        const Write& write = writes_[*index];
        const std::uintptr_t from = std::max(start, write.place);
        const std::uintptr_t to = std::min(start + width, write.place + write.bytes);
        if (from >= to) continue;
        const auto skipped = static_cast<std::uint32_t>(from - write.place);
        apply({from, static_cast<std::uint32_t>(to - from), write.data + skipped, write.atomic},
              copy + (from - start));
    }
    return host_place(copy + (place - start));
}

void PendingWrites::link_writes() {
    buckets_.resize(bucket_count);
    for (; linked_ < writes_.size(); ++linked_) {
        const Write& write = writes_[linked_];
        const std::uintptr_t last = (write.place + write.bytes - 1) / hashed_bytes;
        for (std::uintptr_t line = write.place / hashed_bytes; line <= last; ++line) {
            std::uint32_t& latest = buckets_[line % bucket_count];
            links_.push_back({linked_, latest});
            latest = static_cast<std::uint32_t>(links_.size());
        }
    }
}

void PendingWrites::apply(const Write& write, std::byte* to) const {
    const std::byte* const data = &data_[write.data];
    if (write.atomic == nullptr) {
        // Scattered words are too short for a call.
        write.bytes == sizeof(float) ? std::memcpy(to, data, sizeof(float))
                                     : std::memcpy(to, data, write.bytes);
        return;
    }
    const auto update = [&](auto operand) {
        std::memcpy(&operand, data, sizeof operand);
        update_at<decltype(operand)>(to, true, *write.atomic, operand, 0);
    };
    switch (write.bytes) {
        case 2: update(std::uint16_t{}); break;
        case 4: update(std::uint32_t{}); break;
        default: update(std::uint64_t{});
    }
}

void PendingWrites::commit() {
    constexpr std::size_t lead = 8;
    for (std::size_t i = 0; i < writes_.size(); ++i) {
        if (i + lead < writes_.size()) __builtin_prefetch(host_bytes(writes_[i + lead].place), 1);
        apply(writes_[i], host_bytes(writes_[i].place));
    }
    writes_.clear();
    buckets_.clear();
    links_.clear();
    data_end_ = linked_ = 0;
    lowest_ = ~std::uintptr_t{0};
    highest_ = 0;
}

}  // namespace slicebank::gpu::ptx
