#include "models/gpu/memory/coalescer.hpp"

#include <array>

#include "models/core/instruction_set.hpp"
#include "models/core/rounding.hpp"
#include "models/gpu/banks/repeats.hpp"

namespace slicebank::gpu {

using memory::Sectors;

bool has_stride(const GlobalRequest& request, unsigned step) {
    return request.lanes == all_lanes && vectorised([&](auto /*bytes*/) {
               std::uint64_t mismatches = 0;
               for (unsigned lane = 0; lane < warp_size; ++lane)
                   mismatches |=
                       request.addresses[lane] ^ (request.addresses[0] + std::uint64_t{lane} * step);
               return mismatches == 0;
           });
}

std::span<const Sectors> coalesce(const GlobalRequest& request, Lanes<Sectors>& room) {
    std::size_t lines = 0;
    if (has_stride(request, request.bytes)) {
        for_each_line(request.addresses.front(), std::uint64_t{warp_size} * request.bytes,
                      [&](Sectors sectors) { room[lines++] = sectors; });
        return {room.data(), lines};
    }
    // A hash table of the lines' places in `room`, counted from 1.
    std::array<std::uint8_t, 128> places{};
    for_each_lane(request.lanes, [&](unsigned lane) {
        const Sectors sector = Sectors::holding(request.addresses[lane]);
        std::size_t slot = sector.line * 0x9e37'79b9'7f4a'7c15U >> 57U;
        while (places[slot] != 0 && room[places[slot] - 1U].line != sector.line)
            slot = (slot + 1) % places.size();
        if (places[slot] == 0) {
            room[lines++] = sector;
            places[slot] = static_cast<std::uint8_t>(lines);
        } else {
            room[places[slot] - 1U].mask |= sector.mask;
        }
    });
    return {room.data(), lines};
}

unsigned distinct_addresses(const GlobalRequest& request) {
    if (has_stride(request, 0)) return 1;
    // Two addresses are equal if both their halves are. The upper ones nearly always are.
    Lanes<std::uint32_t> lower;
    for (unsigned lane = 0; lane < warp_size; ++lane)
        lower[lane] = static_cast<std::uint32_t>(request.addresses[lane]);
    unsigned count = 0;
    for (LaneMask left = request.lanes; left != 0;) {
        const std::uint64_t first = request.addresses[lowest_lane(left)];
        LaneMask near = 0;
        for_each_lane(left, [&](unsigned lane) {
            near |= ((request.addresses[lane] ^ first) >> 32U == 0 ? 1U : 0U) << lane;
        });
        count += lane_count(first_of_each(lower, near));
        left &= ~near;
    }
    return count;
}

unsigned ideal_sectors(const GlobalRequest& request, unsigned touched) {
    if (touched == 1) return 1;
    const unsigned lanes = lane_count(request.lanes);
    const bool all_differ = touched == lanes || has_stride(request, request.bytes);
    return divide_up((all_differ ? lanes : distinct_addresses(request)) * request.bytes,
                     memory::sector_bytes);
}

}  // namespace slicebank::gpu
