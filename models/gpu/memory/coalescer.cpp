#include "models/gpu/memory/coalescer.hpp"

#include <algorithm>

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
    std::uint64_t highest = 0;
    const auto touch = [&](std::uint64_t address) {
        const Sectors sector = Sectors::holding(address);
        // Neighbouring lanes mostly share a line or go upwards, so the search starts at the latest.
        std::size_t after = sector.line > highest ? 0 : lines;
        highest = std::max(highest, sector.line);
        while (after > 0 && room[after - 1].line != sector.line) --after;
        if (after == 0) {
            room[lines++] = sector;
        } else {
            room[after - 1].mask |= sector.mask;
        }
    };
    if (has_stride(request, request.bytes)) {
        const std::uint64_t first = request.addresses.front() / memory::sector_bytes;
        const std::uint64_t last = request.addresses.back() / memory::sector_bytes;
        for (std::uint64_t sector = first; sector <= last; ++sector) touch(sector * memory::sector_bytes);
    } else {
        for_each_lane(request.lanes, [&](unsigned lane) { touch(request.addresses[lane]); });
    }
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
