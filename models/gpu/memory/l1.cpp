#include "models/gpu/memory/l1.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "models/gpu/memory/coalescer.hpp"

namespace slicebank::gpu {
namespace {

/// The carve-outs that the driver chooses from, in KiB, as cuda_occupancy.h lists them from 8.0 on.
constexpr std::array<std::uint64_t, 9> carve_outs{0, 8, 16, 32, 64, 100, 132, 164, 196};

/// A line's bank is the exclusive or of all digits of its number, which is what strided loads suggest.
unsigned tag_passes(std::span<const memory::Sectors> lines, unsigned banks) {
    const auto digit_bits = static_cast<unsigned>(std::countr_zero(banks));
    std::array<std::uint8_t, warp_size> queued{};
    std::uint8_t most = 0;
    for (const memory::Sectors& sectors : lines) {
        std::uint64_t folded = sectors.line;
        for (unsigned shift = digit_bits; shift < 64; shift *= 2) folded ^= folded >> shift;
        most = std::max(most, ++queued[folded & (banks - 1)]);
    }
    return most;
}

/// Of the lanes that are served together. A bank is a place within a line, and gives one line's in a pass.
unsigned data_passes(const GlobalRequest& request, LaneMask group, bool may_share_words) {
    const auto bank_bits = static_cast<unsigned>(std::countr_zero(std::max(request.bytes, word_bytes)));
    Lanes<LaneMask> served;
    Lanes<std::uint8_t> queued{};
    std::uint8_t most = 0;
    for_each_lane(group, [&](unsigned lane) {
        const std::uint64_t word = request.addresses[lane] >> bank_bits;
        const std::uint64_t bank = request.addresses[lane] % memory::line_bytes >> bank_bits;
        if (queued[bank] == 0) served[bank] = 0;
        for (LaneMask earlier = served[bank]; earlier != 0; earlier &= earlier - 1) {
            if (request.addresses[lowest_lane(earlier)] >> bank_bits == word) return;
        }
        if (may_share_words) served[bank] |= LaneMask{1} << lane;
        most = std::max(most, ++queued[bank]);
    });
    return most;
}

}  // namespace

std::uint64_t l1_bytes_beside(std::uint64_t shared_taken, const Config& config) {
    const std::uint64_t whole = std::uint64_t{config.memory.l1_kib} * 1024;
    if (!config.memory.l1_unified) return whole;
    std::uint64_t carved = config.limits.shared_bytes;
    for (const std::uint64_t step : carve_outs) {
        if (step * 1024 >= shared_taken) carved = std::min(carved, step * 1024);
    }
    return whole - std::min(whole, carved);
}

unsigned l1_data_passes(const GlobalRequest& request, std::size_t lines, unsigned tag_banks) {
    if (tag_banks == 1) return static_cast<unsigned>(lines);
    // A pass returns 128 bytes to registers, so wide accesses go by half or quarter warps.
    const unsigned group_lanes = std::min(warp_size, memory::line_bytes / request.bytes);
    const bool conflict_free = lines == 1 || has_stride(request, request.bytes);
    const bool shares_lines = lines < lane_count(request.lanes);
    unsigned passes = 0;
    for (unsigned first = 0; first < warp_size; first += group_lanes) {
        const LaneMask group = request.lanes & (all_lanes >> (warp_size - group_lanes) << first);
        if (group != 0) passes += conflict_free ? 1 : data_passes(request, group, shares_lines);
    }
    return passes;
}

unsigned l1_passes(unsigned for_data, std::span<const memory::Sectors> lines, unsigned tag_banks) {
    return for_data >= lines.size() ? for_data : std::max(for_data, tag_passes(lines, tag_banks));
}

}  // namespace slicebank::gpu
