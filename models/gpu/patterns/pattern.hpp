// Warps ask for the same few patterns of addresses again and again, so each is worked out once.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "models/gpu/banks/rules.hpp"
#include "models/gpu/ptx/state/registers.hpp"

namespace slicebank::gpu::patterns {

/// All but its lanes and addresses that decides how a request is counted.
struct Purpose {
    std::uint32_t source = 0;
    /// Generic for an access that is not counted, being part of another.
    ptx::Space space = ptx::Space::generic;
    Access access = Access::load;
    Route route = Route::lanes;
    ptx::AtomicForm atomic_form = ptx::AtomicForm::native;
    /// Of each lane, in the program and in machine code.
    std::uint8_t bytes = 0;
    std::uint8_t machine_bytes = 0;

    /// The same in one word.
    std::uint64_t code() const {
        const auto at = [](auto field, unsigned shift) { return static_cast<std::uint64_t>(field) << shift; };
        return at(source, 32) | at(space, 28) | at(access, 24) | at(route, 20) | at(atomic_form, 16) |
               at(bytes, 8) | machine_bytes;
    }
};

inline std::uint64_t moved(std::uint64_t address, std::int32_t by) {
    return address + static_cast<std::uint64_t>(by);
}

/// A request whose pattern is looked for. Only the differences of its `addresses` count.
template <class Address>
struct Sought {
    const Lanes<Address>& addresses;
    LaneMask lanes;
    std::uint32_t phase;
    const Purpose& purpose;
    std::uint64_t code = purpose.code();
    Address first = addresses[lowest_lane(lanes)];

    /// Its upper bits are the best. It looks at three of the lanes.
    std::uint64_t hash() const {
        const unsigned last = warp_size - 1 - static_cast<unsigned>(std::countl_zero(lanes));
        const unsigned second = lowest_lane((lanes & (lanes - 1)) | 1U << last);
        const std::uint64_t spread =
            std::uint64_t{addresses[second] - first} << 32U ^ (addresses[last] - first);
        return code * 0x9e37'79b9'7f4a'7c15 + spread * 0xd6e8'feb8'6659'fd93 +
               (std::uint64_t{phase} << 32U | lanes) * 0xc2b2'ae3d'27d4'eb4f;
    }
};

/// Where a request's lanes lie, counted in bytes from the first of them.
struct Pattern {
    /// Of each half of a whole warp.
    enum class Shape : std::uint8_t { scattered, uniform, consecutive };

    /// 0 for the lanes that take no part.
    ptx::Row<std::int32_t> offsets{};
    Purpose purpose;
    LaneMask lanes = 0;
    /// That of its purpose.
    std::uint64_t code = 0;
    /// Requests cost the same if their first addresses agree in this remainder.
    std::uint32_t phase = 0;
    /// The bytes from `lowest` up to `end` hold all that it touches.
    std::int32_t lowest = 0;
    std::int32_t end = 0;
    Shape shape = Shape::scattered;
    /// It touches every one of those bytes.
    bool is_dense = false;
    /// Its lanes lie at multiples of their size from each other, and near enough for `offsets`.
    bool is_regular = false;

    template <class Address>
    bool fits(const Lanes<Address>& addresses, Address first) const {
        Address differences = 0;
#pragma GCC unroll 16  // only once it is vectorised
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            differences |= ((addresses[lane] - first) ^ static_cast<Address>(offsets[lane])) &
                           ptx::spread<Address>(lanes, lane);
        }
        return differences == 0;
    }

    /// An irregular pattern has lost the upper bits of its offsets, so it is no request's.
    template <class Address>
    bool is_of(const Sought<Address>& request) const {
        return is_regular && phase == request.phase && lanes == request.lanes && code == request.code &&
               fits(request.addresses, request.first);
    }

    /// Whether it lies within that many bytes, aligned, if its first lane is at `offset`.
    bool lies_within(std::uint64_t offset, std::uint64_t bytes) const {
        return is_regular && (offset & (purpose.bytes - 1U)) == 0 && offset < bytes &&
               static_cast<std::int64_t>(offset) + lowest >= 0 && moved(offset, end) <= bytes;
    }

    template <class Address>
    void learn(const Sought<Address>& request) {
        purpose = request.purpose;
        lanes = request.lanes;
        code = request.code;
        phase = request.phase;
        constexpr Address reach = 1U << 30U;
        const Address forbidden = -(2 * reach) | (purpose.bytes - 1U);
        Address irregular = 0;
        ptx::Row<std::int32_t> found;
#pragma GCC unroll 16
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            const Address offset =
                (request.addresses[lane] - request.first) & ptx::spread<Address>(lanes, lane);
            irregular |= (offset + reach) & forbidden;
            found[lane] = static_cast<std::int32_t>(offset);
        }
        offsets = found;
        is_regular = irregular == 0;
        if (is_regular) measure();
    }

    /// Calls `visit(offset, bytes)` for pieces that together are just what it touches.
    template <class Visit>
    void for_each_piece(Visit visit) const {
        if (is_dense) return visit(lowest, static_cast<unsigned>(end - lowest));
        const unsigned bytes = purpose.bytes * (shape == Shape::consecutive ? half : 1);
        for_each_lane(shape == Shape::scattered ? lanes : 1U << half | 1U,
                      [&](unsigned lane) { visit(offsets[lane], bytes); });
    }

    static constexpr unsigned half = warp_size / 2;

private:
    void measure() {
        const auto bytes = static_cast<std::int32_t>(purpose.bytes);
        const auto first = static_cast<std::int32_t>(lowest_lane(lanes));
        std::int32_t least = 0;
        std::int32_t most = 0;
        std::int32_t skips = 0;
#pragma GCC unroll 16
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            least = std::min(least, offsets[lane]);
            most = std::max(most, offsets[lane]);
            skips |= (offsets[lane] - (static_cast<std::int32_t>(lane) - first) * bytes) &
                     static_cast<std::int32_t>(ptx::spread<std::uint32_t>(lanes, lane));
        }
        lowest = least;
        end = most + bytes;
        is_dense =
            least == most || (skips == 0 && end == static_cast<std::int32_t>(lane_count(lanes)) * bytes);
        shape = halves_have_stride(0)       ? Shape::uniform
                : halves_have_stride(bytes) ? Shape::consecutive
                                            : Shape::scattered;
    }

    bool halves_have_stride(std::int32_t stride) const {
        if (lanes != all_lanes || offsets[1] != stride) return false;
        std::int32_t differences = 0;
        for (unsigned lane = 0; lane < half; ++lane) {
            const std::int32_t expected = static_cast<std::int32_t>(lane) * stride;
            differences |= (offsets[lane] ^ expected) | ((offsets[half + lane] - offsets[half]) ^ expected);
        }
        return differences == 0;
    }
};

}  // namespace slicebank::gpu::patterns
