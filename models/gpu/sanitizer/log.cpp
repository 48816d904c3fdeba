#include "models/gpu/sanitizer/log.hpp"

#include <bit>
#include <cstring>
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

// Each pair of lanes adds up the products of its offsets, shifted by a key for their row. No step waits for
// the one before.
Log::Digest Log::digest(std::uint64_t seed) const {
    static_assert(sizeof(Event) == 3 * sizeof(std::uint64_t));
    constexpr std::uint64_t low_half = 0xffff'ffff;
    using Pairs = std::array<std::uint64_t, warp_size / 2>;
    const auto take_all = [&](auto /*bytes*/) {
        Digest digest{seed, seed};
        std::uint64_t place = 0;
        for (const Event& event : events) {
            const auto words = std::bit_cast<std::array<std::uint64_t, 3>>(event);
            place += golden;
            digest[0] += folded(folded(words[0] ^ place, words[1] ^ ~golden), words[2] ^ place);
        }
        Pairs sums{};
        for (const Words& row : offsets) {
            place += golden;
            const std::uint64_t key = folded(place, ~golden);
#pragma GCC unroll 8  // only once it is vectorised
            for (std::size_t i = 0; i < sums.size(); ++i) {
                std::uint64_t pair = 0;
                std::memcpy(&pair, &row[2 * i], sizeof pair);
                pair += key;
                sums[i] += (pair & low_half) * (pair >> 32U);
            }
        }
        for (const std::uint64_t sum : sums) digest[1] += folded(sum ^ golden, place += golden);
        return digest;
    };
    return vectorised(std::cref(take_all));
}

}  // namespace slicebank::gpu::sanitizer
