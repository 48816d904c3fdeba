#include "models/gpu/sanitizer/log.hpp"

#include <bit>
#include <functional>

#include "models/core/instruction_set.hpp"

namespace slicebank::gpu::sanitizer {
namespace {

constexpr std::uint64_t golden = 0x9e37'79b9'7f4a'7c15;

/// Both halves of a wide product.
std::uint64_t folded(std::uint64_t a, std::uint64_t b) {
    __extension__ const auto product = static_cast<unsigned __int128>(a) * b;
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
}

}  // namespace

// Each event and each offset is scrambled with its place, and they are added up. No step waits for the one
// before.
Log::Digest Log::digest(std::uint64_t seed) const {
    const auto take_all = [&](auto /*bytes*/) {
        Digest digest{seed, shared_bytes};
        std::uint64_t place = 0;
        for (const Event& event : events) {
            const auto words = std::bit_cast<std::array<std::uint64_t, 4>>(event);
            place += golden;
            digest[0] += folded(folded(words[0] ^ place, words[1] ^ ~golden) ^ words[2], words[3] ^ place);
        }
        Words sums{};
        for (const Words& row : bases) {
            place += golden;
            const auto key = static_cast<std::uint32_t>(place >> 32U);
#pragma GCC unroll 16  // only once it is vectorised
            for (unsigned lane = 0; lane < warp_size; ++lane) {
                const std::uint32_t mixed = (row[lane] ^ key) * 0x85eb'ca6bU;
                sums[lane] += (mixed ^ mixed >> 15U) * (key | 1U);
            }
        }
        for (const std::uint32_t sum : sums) digest[1] += folded(sum ^ golden, place += golden);
        return digest;
    };
    return vectorised(std::cref(take_all));
}

}  // namespace slicebank::gpu::sanitizer
