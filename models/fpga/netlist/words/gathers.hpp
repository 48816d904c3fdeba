// The wiring of the word form: it collects bits from anywhere in the state into words, one for each pin of
// 64 gates.
#pragma once

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "models/fpga/netlist/gates.hpp"
#include "models/fpga/netlist/words/vectors.hpp"

namespace slicebank::fpga::netlist {

/// The index of a gathered word.
using Pin = std::uint32_t;

/// The state's first word: its bit 0 is low, and its bit 1 high.
constexpr Word constants_word = 0b10;

/// Gathers that run together. Each is done the cheaper of two ways: as a few terms, if its bits lie in runs
/// or repeat, and otherwise by shuffling each window of the state in which it has any.
class Gathers {
public:
    /// `places` are literals that name bits of the state in place of nets, and not all are constant.
    void add(Pin pin, std::span<const Literal> places, std::size_t vector_bytes);

    /// `vector_bytes` must be what they were added for.
    template <std::size_t vector_bytes>
    void run(const Word* state, Word* pins) const {
        Word sum = 0;
        for (const Term& term : terms_) {
            sum = (sum & static_cast<Word>(std::int64_t{term.keep})) ^
                  (std::rotr(state[term.word], term.turn) & term.mask) * term.spread;
            pins[term.pin] = sum;
        }
#if defined(__x86_64__)
        if constexpr (vector_bytes == 64) shuffle_by_halfwords(state, pins);
        if constexpr (vector_bytes == 32) shuffle_by_bytes(state, pins);
#endif
    }

private:
    /// Bits of one word that all move equally far, or one bit that a multiplication spreads over lanes.
    struct Term {
        Word mask;
        Word spread;
        std::uint32_t word;
        std::int32_t turn;
        Pin pin;
        /// 0 for a pin's first term, and -1 for those that add to it.
        std::int32_t keep;
    };

    struct Shuffle {
        Word inverted;
        Pin pin;
        std::uint32_t windows;
    };

    struct Window {
        /// The lanes that it supplies: the lower 32, and the upper.
        std::array<std::uint32_t, 2> lanes;
        std::uint32_t word;
    };

    static std::vector<Term> terms_for(Pin pin, std::span<const Literal> places);
    void add_halfword_selectors(std::span<const Literal> places);
    void add_byte_selectors(std::span<const Literal> places, std::span<const Window> windows);

#if defined(__x86_64__)
    /// A window is 512 bits. Each lane fetches the 16 around its bit, and shifts that to the top.
    [[gnu::target("avx512f,avx512bw")]] void shuffle_by_halfwords(const Word* state, Word* pins) const {
        const std::uint8_t* selectors = selectors_.data();
        const Window* window = windows_.data();
        for (const Shuffle& shuffle : shuffles_) {
            const __m512i lower_selectors = _mm512_load_si512(selectors);
            const __m512i upper_selectors = _mm512_load_si512(selectors + 64);
            selectors += 128;
            __m512i lower = _mm512_setzero_si512();
            __m512i upper = lower;
            for (const Window* end = window + shuffle.windows; window != end; ++window) {
                const __m512i bits = _mm512_load_si512(state + window->word);
                lower = _mm512_mask_permutexvar_epi16(lower, window->lanes[0], lower_selectors, bits);
                upper = _mm512_mask_permutexvar_epi16(upper, window->lanes[1], upper_selectors, bits);
            }
            lower = _mm512_sllv_epi16(lower, _mm512_srli_epi16(lower_selectors, 8));
            upper = _mm512_sllv_epi16(upper, _mm512_srli_epi16(upper_selectors, 8));
            pins[shuffle.pin] =
                _mm512_kunpackd(_mm512_movepi16_mask(upper), _mm512_movepi16_mask(lower)) ^ shuffle.inverted;
        }
    }

    /// A window is 128 bits. Each lane fetches the byte around its bit, and tests that.
    [[gnu::target("avx2")]] void shuffle_by_bytes(const Word* state, Word* pins) const {
        const auto* selectors = reinterpret_cast<const __m256i*>(selectors_.data());
        const Window* window = windows_.data();
        for (const Shuffle& shuffle : shuffles_) {
            __m256i lower = _mm256_setzero_si256();
            __m256i upper = lower;
            for (const Window* end = window + shuffle.windows; window != end; ++window, selectors += 2) {
                const __m256i bits =
                    _mm256_broadcastsi128_si256(*reinterpret_cast<const __m128i*>(state + window->word));
                lower |= _mm256_shuffle_epi8(bits, selectors[0]);
                upper |= _mm256_shuffle_epi8(bits, selectors[1]);
            }
            const int lower_bits =
                _mm256_movemask_epi8(_mm256_cmpeq_epi8(lower & selectors[0], selectors[0]));
            const int upper_bits =
                _mm256_movemask_epi8(_mm256_cmpeq_epi8(upper & selectors[1], selectors[1]));
            selectors += 2;
            pins[shuffle.pin] =
                (static_cast<std::uint32_t>(lower_bits) | static_cast<Word>(upper_bits) << 32U) ^
                shuffle.inverted;
        }
    }
#endif

    std::vector<Term> terms_;
    std::vector<Shuffle> shuffles_;
    std::vector<Window> windows_;
    Aligned<std::uint8_t> selectors_;
};

}  // namespace slicebank::fpga::netlist
