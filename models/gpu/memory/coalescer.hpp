#pragma once

#include <span>

#include "models/gpu/lanes.hpp"
#include "models/memory/level.hpp"

namespace slicebank::gpu {

/// Whether all lanes take part, each `step` bytes after the one before.
bool has_stride(const GlobalRequest& request, unsigned step);

/// The lines that a request touches, each once, in the order of their first lanes. They are put in `room`.
std::span<const memory::Sectors> coalesce(const GlobalRequest& request, Lanes<memory::Sectors>& room);

inline unsigned sectors_in(std::span<const memory::Sectors> lines) {
    unsigned count = 0;
    for (const memory::Sectors sectors : lines) count += sectors.count();
    return count;
}

unsigned distinct_addresses(const GlobalRequest& request);

/// The sectors that the bytes of a request would fill, which touches that many.
unsigned ideal_sectors(const GlobalRequest& request, unsigned touched);

/// Calls `visit` with the sectors that some consecutive bytes, at least one, touch of each line.
template <class Visit>
void for_each_line(std::uint64_t address, std::uint64_t bytes, Visit visit) {
    constexpr unsigned all = memory::Sectors::all;
    const memory::Sectors first = memory::Sectors::holding(address);
    const memory::Sectors last = memory::Sectors::holding(address + bytes - 1);
    for (std::uint64_t line = first.line; line <= last.line; ++line) {
        const unsigned mask =
            (line == first.line ? 0U - first.mask : all) & (line == last.line ? 2U * last.mask - 1 : all);
        visit(memory::Sectors{line, static_cast<std::uint8_t>(mask)});
    }
}

}  // namespace slicebank::gpu
