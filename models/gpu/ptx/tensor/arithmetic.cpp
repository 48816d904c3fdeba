#include "models/gpu/ptx/tensor/arithmetic.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>

#include "models/core/instruction_set.hpp"
#include "models/gpu/ptx/floats.hpp"

namespace slicebank::gpu::ptx {
namespace {

using Word = std::uint32_t;

constexpr std::size_t product_rows = 16;
constexpr std::size_t product_columns = 8;
constexpr std::size_t panel_words = product_rows * row_words;
constexpr std::size_t sum_count = product_rows * product_columns;
/// A plane has one element of each word of a tile. A block has at most two tiles of bytes.
constexpr std::size_t most_planes = 8;

constexpr Word sign_bit = 1U << 31U;
constexpr Word infinity_bits = 0x7f80'0000;
constexpr Word least_normal_half = 113U << 23U;

/// The exponents that stand for 0, and for infinity or NaN. The second outweighs the first.
constexpr int of_zero = -1000;
constexpr int of_special = 10'000;

/// Two tiles turned, so that the 16 rows of a word lie side by side for vector instructions.
template <class T>
struct alignas(64) Panel : std::array<T, panel_words> {};

/// Two panels: the even columns, then the odd ones.
template <class T>
struct alignas(64) Sums : std::array<T, sum_count> {};

constexpr std::size_t column_at(std::size_t place) {
    return place % row_words * 2 + place / row_words;
}

float as_float(Word bits) {
    return std::bit_cast<float>(bits);
}

Word as_word(float value) {
    return std::bit_cast<Word>(value);
}

float two_to(int exponent) {
    return as_float(static_cast<Word>(exponent + 127) << 23U);
}

void turn(const Tile& upper, const Tile& lower, Word* __restrict panel) {
    Panel<Word> both;
    std::copy(upper.begin(), upper.end(), both.begin());
    std::copy(lower.begin(), lower.end(), both.begin() + warp_size);
#pragma GCC unroll 1
    for (std::size_t row = 0; row < product_rows; ++row) {
        for (std::size_t word = 0; word < row_words; ++word)
            panel[word * product_rows + row] = both[row * row_words + word];
    }
}

void turn_back(const Word* __restrict panel, Tile& upper, Tile& lower) {
    Panel<Word> both;
#pragma GCC unroll 1
    for (std::size_t row = 0; row < product_rows; ++row) {
        for (std::size_t word = 0; word < row_words; ++word)
            both[row * row_words + word] = panel[word * product_rows + row];
    }
    std::copy_n(both.begin(), warp_size, upper.begin());
    std::copy_n(both.begin() + warp_size, warp_size, lower.begin());
}

Word widened(Word half) {
    const Word magnitude = half & 0x7fffU;
    const Word scaled = as_word(as_float(magnitude << 13U) * 0x1p112F);
    return (half & 0x8000U) << 16U | scaled | either(magnitude >= 0x7c00, infinity_bits, 0);
}

/// To the nearest, as the sum with a larger number drops the bits beyond a half's.
Word rounded_as_half(Word magnitude) {
    const float larger = as_float(std::max(magnitude & infinity_bits, least_normal_half) + (13U << 23U));
    return as_word(as_float(magnitude) + larger - larger);
}

Word narrowed(Word single) {
    constexpr Word too_large = 143U << 23U;
    const Word magnitude = single & ~sign_bit;
    const Word half = as_word(as_float(rounded_as_half(std::min(magnitude, too_large))) * 0x1p-112F) >> 13U;
    return either(magnitude > infinity_bits, 0x7fff, (single & sign_bit) >> 16U | half);
}

/// Halves become singles.
void take_sums(Element element, const std::array<const Tile*, 4>& tiles, Sums<Word>& sums) {
    if (element != Element::f16) {
        turn(*tiles[0], *tiles[2], sums.data());
        return turn(*tiles[1], *tiles[3], &sums[panel_words]);
    }
    Panel<Word> pairs;
    turn(*tiles[0], *tiles[1], pairs.data());
#pragma GCC unroll 1
    for (std::size_t i = 0; i < panel_words; ++i) {
        sums[i] = widened(pairs[i]);
        sums[panel_words + i] = widened(pairs[i] >> 16U);
    }
}

void give_sums(Element element, const Sums<Word>& sums, std::span<Tile> tiles) {
    if (element != Element::f16) {
        turn_back(sums.data(), tiles[0], tiles[2]);
        return turn_back(&sums[panel_words], tiles[1], tiles[3]);
    }
    Panel<Word> pairs;
#pragma GCC unroll 1
    for (std::size_t i = 0; i < panel_words; ++i)
        pairs[i] = narrowed(sums[i]) | narrowed(sums[panel_words + i]) << 16U;
    turn_back(pairs.data(), tiles[0], tiles[1]);
}

/// A floating type, with its sign at the top of a word.
struct FloatFormat {
    unsigned exponent_bits;
    Word magnitude_mask;
    Word least_special;

    int bias() const { return (1 << (exponent_bits - 1)) - 1; }
};

FloatFormat float_format(Element element) {
    switch (element) {
        case Element::f16: return {5, 0x7fff'0000, 0x7c00'0000};
        case Element::bf16: return {8, 0x7fff'0000, infinity_bits};
        case Element::e4m3: return {4, 0x7f00'0000, 0x7f00'0000};
        case Element::e5m2: return {5, 0x7f00'0000, 0x7c00'0000};
        default: return {8, 0x7fff'e000, infinity_bits};
    }
}

/// Each element of a plane, exactly. A subnormal has the least exponent of its type.
template <std::size_t count>
struct alignas(64) Plane {
    std::array<float, count> values;
    std::array<int, count> exponents;

    void take(const Word* __restrict words, unsigned shift, FloatFormat format, Word flipped) {
        const int bias = format.bias();
        const float scale = two_to(127 - bias);
#pragma GCC unroll 1
        for (std::size_t i = 0; i < count; ++i) {
            const Word magnitude = words[i] << shift & format.magnitude_mask;
            const Word sign = (words[i] << shift ^ flipped) & sign_bit;
            values[i] = as_float(sign | magnitude >> (8 - format.exponent_bits)) * scale;
            const int exponent =
                std::max(static_cast<int>(magnitude >> (31 - format.exponent_bits)), 1) - bias;
            exponents[i] = magnitude == 0                      ? of_zero
                           : magnitude >= format.least_special ? of_special
                                                               : exponent;
        }
    }

    /// Only this gives an infinity or a NaN as what it is.
    double value(std::size_t i) const {
        if (exponents[i] != of_special) return values[i];
        const bool is_nan = (as_word(values[i]) & low_bits(23)) != 0;
        return is_nan ? std::numeric_limits<double>::quiet_NaN() : std::copysign(HUGE_VAL, values[i]);
    }
};

/// One block: products that are added to the sums at once.
class FusedSum {
public:
    FusedSum(const Arithmetic& how, const ProductSources& sources, std::size_t first_tile)
        : how_(how), in_halves_(how.c == Element::f16 && how.d == Element::f16) {
        const unsigned bits = bits_of(how.a);
        for (std::size_t tile = first_tile; tile < first_tile + how.block_depth; ++tile) {
            Panel<Word> words;
            turn(*sources.a[2 * tile], *sources.a[2 * tile + 1], words.data());
            for (unsigned shift = 0; shift < 32; shift += bits, ++planes_) {
                a_[planes_].take(words.data(), shift, float_format(how.a), how.negates ? sign_bit : 0);
                b_[planes_].take(sources.b[tile]->data(), shift, float_format(how.b), 0);
            }
        }
    }

    void add_to(Sums<Word>& sums) {
        find_greatest_exponents(sums);
        if (fits_singles()) return add_in_singles(sums);
        for (std::size_t i = 0; i < sum_count; ++i) sums[i] = exact_sum(i, as_float(sums[i]));
    }

private:
    void find_greatest_exponents(const Sums<Word>& sums) {
        const int least = in_halves_ ? -14 : -126;
#pragma GCC unroll 1
        for (std::size_t i = 0; i < sum_count; ++i) {
            const Word magnitude = sums[i] & ~sign_bit;
            const int exponent = std::max(static_cast<int>(magnitude >> 23U) - 127, least);
            greatest_[i] = magnitude == 0 ? of_zero : exponent;
        }
        for (std::size_t plane = 0; plane < planes_; ++plane) {
            for (std::size_t place = 0; place < product_columns; ++place) {
                const int* const a = a_[plane].exponents.data();
                const int* const b = &b_[plane].exponents[column_at(place) * row_words];
                int* __restrict const greatest = &greatest_[place * product_rows];
#pragma GCC unroll 1
                for (std::size_t row = 0; row < product_rows; ++row) {
                    const auto of = [&](std::size_t word) { return a[word * product_rows + row] + b[word]; };
                    greatest[row] =
                        std::max(std::max(greatest[row], std::max(of(0), of(1))), std::max(of(2), of(3)));
                }
            }
        }
    }

    /// Whether nothing overflows, and nothing underflows that would not be cut off anyway.
    bool fits_singles() const {
        constexpr int range = 100;
        Word outside = 0;
#pragma GCC unroll 1
        for (std::size_t i = 0; i < sum_count; ++i) {
            outside |= static_cast<Word>(std::abs(greatest_[i]) > range) &
                       static_cast<Word>(greatest_[i] > of_zero / 2);
        }
        return outside == 0;
    }

    /// The terms become integers by conversion, which truncates. Their sum may need 33 bits, so it has two
    /// parts.
    void add_in_singles(Sums<Word>& sums) {
        const auto fraction_bits = static_cast<int>(how_.fraction_bits);
        Sums<float> scales;
        Sums<int> first;
        Sums<int> second;
#pragma GCC unroll 1
        for (std::size_t i = 0; i < sum_count; ++i) {
            greatest_[i] = std::max(greatest_[i], -100) - fraction_bits;
            scales[i] = two_to(-greatest_[i]);
            first[i] = static_cast<int>(as_float(sums[i]) * scales[i]);
            second[i] = 0;
        }
        for (std::size_t plane = 0; plane < planes_; ++plane) {
            for (std::size_t place = 0; place < product_columns; ++place) {
                const float* const a = a_[plane].values.data();
                const float* const b = &b_[plane].values[column_at(place) * row_words];
#pragma GCC unroll 1
                for (std::size_t row = 0; row < product_rows; ++row) {
                    const std::size_t i = place * product_rows + row;
                    const auto term = [&](std::size_t word) {
                        return static_cast<int>(a[word * product_rows + row] * b[word] * scales[i]);
                    };
                    first[i] += term(0) + term(1);
                    second[i] += term(2) + term(3);
                }
            }
        }
        in_halves_ ? finish<true>(first, second, sums) : finish<false>(first, second, sums);
    }

    template <bool in_halves>
    void finish(const Sums<int>& first, const Sums<int>& second, Sums<Word>& sums) const {
        const Word kept = ~Word{0} << (23 - how_.sum_bits);
#pragma GCC unroll 1
        for (std::size_t i = 0; i < sum_count; ++i) {
            const int mean = (first[i] & second[i]) + ((first[i] ^ second[i]) >> 1);
            const auto negative = static_cast<Word>(mean >> 31);
            const Word total =
                ((static_cast<Word>(first[i]) + static_cast<Word>(second[i])) ^ negative) - negative;
            if constexpr (in_halves) {
                // The last byte of a long sum only breaks a tie.
                const Word sticky =
                    either(total >> 24U != 0, (total | ((total & 255U) + 255)) & ~255U, total);
                const Word half = rounded_as_half(as_word(static_cast<float>(sticky) * two_to(greatest_[i])));
                sums[i] = either(half > as_word(65504), infinity_bits, half) |
                          either(half != 0, negative & sign_bit, 0);
            } else {
                // Without the first bit that it drops, a conversion truncates.
                const auto truncated = static_cast<float>(total & ~(total >> 24U));
                sums[i] = (as_word(truncated * two_to(greatest_[i])) & kept) | (negative & sign_bit);
            }
        }
    }

    /// The reference form, for any values.
    Word exact_sum(std::size_t i, double sum) const {
        constexpr int finite = 256;
        const double scale =
            std::ldexp(1.0, static_cast<int>(how_.fraction_bits) - std::clamp(greatest_[i], -finite, finite));
        sum = std::trunc(sum * scale);
        for (std::size_t plane = 0; plane < planes_; ++plane) {
            for (std::size_t word = 0; word < row_words; ++word) {
                sum += std::trunc(a_[plane].value(word * product_rows + i % product_rows) *
                                  b_[plane].value(column_at(i / product_rows) * row_words + word) * scale);
            }
        }
        sum /= scale;
        if (std::isnan(sum)) return float32_nan;
        if (in_halves_)
            return as_word(static_cast<float>(to_double(from_double(sum, float16), float16) + 0.0));
        if (std::abs(sum) >= 0x1p128) sum *= HUGE_VAL;
        return static_cast<Word>(from_double(sum + 0.0, f32, Rounding::zero) & ~low_bits(23 - how_.sum_bits));
    }

    const Arithmetic& how_;
    bool in_halves_;
    std::size_t planes_ = 0;
    std::array<Plane<panel_words>, most_planes> a_;
    std::array<Plane<warp_size>, most_planes> b_;
    Sums<int> greatest_;
};

int integer_at(Word word, unsigned shift, unsigned bits, bool is_signed) {
    const Word sign = is_signed ? 1U << (bits - 1) : 0;
    return static_cast<int>(((word >> shift & ((1U << bits) - 1)) ^ sign) - sign);
}

template <class Combine>
void add_combined(const Panel<Word>& a, const Tile& b, Sums<int>& totals, Combine combine) {
    for (std::size_t place = 0; place < product_columns; ++place) {
#pragma GCC unroll 1
        for (std::size_t row = 0; row < product_rows; ++row) {
            for (std::size_t word = 0; word < row_words; ++word)
                totals[place * product_rows + row] +=
                    combine(a[word * product_rows + row], b[column_at(place) * row_words + word]);
        }
    }
}

void add_integer_products(const Arithmetic& how, const ProductSources& sources, Sums<Word>& sums) {
    const unsigned bits = bits_of(how.a);
    const bool a_is_signed = how.a == Element::s8 || how.a == Element::s4;
    const bool b_is_signed = how.b == Element::s8 || how.b == Element::s4;
    Sums<int> totals{};
    for (std::size_t tile = 0; tile < how.depth; ++tile) {
        Panel<Word> words;
        turn(*sources.a[2 * tile], *sources.a[2 * tile + 1], words.data());
        if (how.a == Element::b1) {
            add_combined(words, *sources.b[tile], totals,
                         [&](Word a, Word b) { return std::popcount(how.xors ? a ^ b : a & b); });
            continue;
        }
        for (unsigned shift = 0; shift < 32; shift += bits) {
            add_combined(words, *sources.b[tile], totals, [=](Word a, Word b) {
                return integer_at(a, shift, bits, a_is_signed) * integer_at(b, shift, bits, b_is_signed);
            });
        }
    }
    const std::int64_t limit =
        how.saturates ? std::numeric_limits<int>::max() : std::numeric_limits<std::int64_t>::max();
    for (std::size_t i = 0; i < sum_count; ++i)
        sums[i] = static_cast<Word>(
            std::clamp(std::int64_t{static_cast<int>(sums[i])} + totals[i], -limit - 1, limit));
}

}  // namespace

void Arithmetic::round_as(unsigned capability, bool by_warpgroup) {
    const bool from_hopper = capability >= 90;
    fraction_bits = from_hopper ? 25 : capability >= 75 ? 24 : 23;
    block_depth = from_hopper ? depth : 1;
    if (!is_float8(a)) return;
    if (by_warpgroup || !from_hopper) {
        fraction_bits = sum_bits = 13;
    } else if (capability == 90) {
        // Hopper's mma takes them as halves, 16 at a time.
        block_depth = 1;
    }
}

TensorWork Arithmetic::work(unsigned sums) const {
    using Kind = TensorWork::Kind;
    const unsigned bits = std::max(bits_of(a), 8U);
    const Kind of_halves = c == Element::f16 && d == Element::f16 ? Kind::half : Kind::half_to_single;
    return {sums * depth * row_bytes * 8 / bits, bits == 8    ? Kind::byte
                                                 : bits == 16 ? of_halves
                                                              : Kind::tf32};
}

void multiply_add(const Arithmetic& how, const ProductSources& sources, std::span<Tile> d) {
    const auto compute = [&](auto /*vector_bytes*/) {
        Sums<Word> sums;
        take_sums(how.c, sources.c, sums);
        if (is_integer(how.a)) {
            add_integer_products(how, sources, sums);
        } else {
            for (std::size_t tile = 0; tile < how.depth; tile += how.block_depth)
                FusedSum(how, sources, tile).add_to(sums);
        }
        give_sums(how.d, sums, d);
    };
    vectorised(std::cref(compute));
}

}  // namespace slicebank::gpu::ptx
