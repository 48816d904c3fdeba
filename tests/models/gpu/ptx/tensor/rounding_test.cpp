// How a tensor core rounds: against cards, and against the rule written out in whole numbers.
#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include <gmock/gmock.h>

#include "models/core/instruction_set.hpp"
#include "models/gpu/ptx/tensor/arithmetic.hpp"
#include "tests/models/gpu/ptx/tensor/matrices.hpp"
#include "tests/support/files.hpp"

namespace slicebank::gpu::ptx::test {
namespace {

Words hexadecimals(const std::string& text) {
    std::istringstream stream(text);
    Words words;
    for (std::uint32_t word = 0; stream >> std::hex >> word;) words.push_back(word);
    return words;
}

/// The first sum of an `mma` on that card, whose other factors are 0.
std::uint32_t dot_on_card(unsigned capability, const std::string& type, const Words& a, const Words& b,
                          std::uint32_t c) {
    const unsigned bits = type == "tf32" ? 32 : 16;
    std::string body = fmt::format("mov.b32 x6, {};", c);
    for (unsigned reg = 0; reg < 6; ++reg) {
        const Words& factors = reg < 4 ? a : b;
        const unsigned step = reg < 4 ? reg / 2 : reg - 4;
        body += fmt::format("mov.b32 x{}, 0;", reg);
        for (unsigned lane = 0; lane < 4; ++lane) {
            const auto element = [&](unsigned i) -> std::uint64_t {
                const unsigned k = (step * 4 + lane) * 32 / bits + i;
                if (k >= factors.size()) return 0;
                return type == "fp16" ? from_double(to_double(factors[k], f32), {Type::Kind::floating, 16})
                                      : factors[k] >> (32 - bits);
            };
            body += fmt::format("setp.eq.u32 p, t, {}; @p mov.b32 x{}, {};", lane, reg,
                                element(0) | (bits == 16 ? element(1) << 16U : 0));
        }
    }
    body += fmt::format(
        "mma.sync.aligned.m16n8k{0}.row.col.f32.{1}.{1}.f32 {{r, r1, r2, r3}}, {{x0, x1, x2, x3}}, "
        "{{x4, x5}}, {{x6, x6, x6, x6}};",
        256 / bits, type == "fp16" ? "f16" : type);
    return TensorRig(capability, false).run(body).front();
}

TEST(TensorRounding, IsThatOfFourCardsBitForBit) {
    const auto folder = slicebank::test::reference_data();
    if (!folder) GTEST_SKIP() << slicebank::test::no_reference_data;
    const std::map<std::string, unsigned> capabilities{{"A100", 80}, {"A2", 86}, {"Ada", 89}, {"H100", 90}};
    std::istringstream file(slicebank::test::contents(*folder / "gpu/measured/tensor_dot_products.csv"));
    std::string line;
    std::getline(file, line);
    unsigned rows = 0;
    for (; std::getline(file, line); ++rows) {
        std::istringstream cells(line);
        std::array<std::string, 6> cell;
        for (std::string& each : cell) std::getline(cells, each, ',');
        ASSERT_EQ(dot_on_card(capabilities.at(cell[0]), cell[1], hexadecimals(cell[2]), hexadecimals(cell[3]),
                              hexadecimals(cell[4]).at(0)),
                  hexadecimals(cell[5]).at(0))
            << line;
    }
    EXPECT_EQ(rows, 1200U);
}

/// `significand` times two to the `exponent - point`, unless `special` is an infinity or a NaN.
struct Exact {
    std::int64_t significand = 0;
    int exponent = 0;
    int point = 0;
    double special = 0;

    double value() const {
        return special != 0 ? special : std::ldexp(static_cast<double>(significand), exponent - point);
    }
};

Exact exact(std::uint64_t bits, Element element) {
    const std::map<Element, std::pair<unsigned, unsigned>> formats{
        {Element::f16, {5, 10}}, {Element::bf16, {8, 7}}, {Element::tf32, {8, 10}},
        {Element::e4m3, {4, 3}}, {Element::e5m2, {5, 2}}, {Element::float32, {8, 23}}};
    const auto [exponent_bits, point] = formats.at(element);
    if (element == Element::tf32) bits >>= 13U;
    const std::uint64_t fraction = bits & low_bits(point);
    const std::uint64_t field = bits >> point & low_bits(exponent_bits);
    const int sign = bit(bits, exponent_bits + point) ? -1 : 1;
    if (field == low_bits(exponent_bits) && (element != Element::e4m3 || fraction == 7))
        return {.special = fraction == 0 ? sign * HUGE_VAL : std::nan("")};
    return {sign * static_cast<std::int64_t>(fraction | (field != 0 ? 1U << point : 0)),
            std::max(static_cast<int>(field), 1) - static_cast<int>(low_bits(exponent_bits - 1)),
            static_cast<int>(point)};
}

std::uint64_t sum_by_the_rule(std::vector<Exact> terms, const Arithmetic& how) {
    const Type type{Type::Kind::floating, static_cast<std::uint8_t>(bits_of(how.d))};
    double special = 0;
    for (const Exact& term : terms) special += term.special;
    if (special != 0) return from_double(special, type);
    std::erase_if(terms, [](const Exact& term) { return term.significand == 0; });
    if (terms.empty()) return 0;
    const int unit =
        std::ranges::max(terms, {}, &Exact::exponent).exponent - static_cast<int>(how.fraction_bits);
    std::int64_t total = 0;
    for (const Exact& term : terms) {
        const int shift = term.exponent - term.point - unit;
        total +=
            shift >= 0 ? term.significand * (1L << shift) : term.significand / (1L << std::min(-shift, 62));
    }
    const double sum = std::ldexp(static_cast<double>(total), unit);
    if (how.d == Element::f16) return from_double(sum, type) == 0x8000 ? 0 : from_double(sum, type);
    return from_double(sum, f32, std::abs(sum) >= 0x1p128 ? Rounding::nearest : Rounding::zero) &
           ~low_bits(23 - how.sum_bits);
}

struct RandomProduct {
    std::array<Tile, 4> a;
    std::array<Tile, 2> b;
    std::array<Tile, 4> c;

    static std::uint64_t element_of(const Tile& tile, unsigned row, unsigned place, unsigned bits) {
        return tile[row * row_words + place * bits / 32] >> place * bits % 32 & low_bits(bits);
    }

    static std::uint64_t sum_of(const std::array<Tile, 4>& tiles, Element element, unsigned row,
                                unsigned column) {
        if (element == Element::f16) return element_of(tiles[row / 8], row % 8, column, 16);
        return element_of(tiles[row / 8 * 2 + column % 2], row % 8, column / 2, 32);
    }

    std::uint64_t expected(const Arithmetic& how, unsigned row, unsigned column) const {
        const unsigned bits = bits_of(how.a);
        std::uint64_t sum = sum_of(c, how.c, row, column);
        std::vector<Exact> terms;
        for (unsigned step = 0; step < how.depth; ++step) {
            for (unsigned k = 0; k < 128 / bits; ++k) {
                const Exact x = exact(element_of(a[2 * step + row / 8], row % 8, k, bits), how.a);
                const Exact y = exact(element_of(b[step], column, k, bits), how.b);
                terms.push_back({x.significand * y.significand, x.exponent + y.exponent, x.point + y.point,
                                 x.special != 0 || y.special != 0 ? x.value() * y.value() : 0});
            }
            if ((step + 1) % how.block_depth != 0) continue;
            terms.push_back(exact(sum, how.d));
            sum = sum_by_the_rule(std::exchange(terms, {}), how);
        }
        return sum;
    }
};

/// Any bits; values near 1, some of them 0; the largest significands; and tiny values.
void draw(std::span<Tile> tiles, Element element, unsigned kind, std::mt19937& random) {
    const unsigned bits = bits_of(element);
    const auto one = static_cast<std::uint32_t>(encoded(1, element));
    const auto doubling = static_cast<std::uint32_t>(encoded(2, element)) - one;
    for (Tile& tile : tiles) {
        tile = {};
        for (unsigned place = 0; place < 1024; place += bits) {
            const auto any = static_cast<std::uint32_t>(random() & low_bits(bits));
            const std::uint32_t sign = any & 1U << (bits - 1);
            const std::array values{
                any, random() % 8 == 0 ? 0 : sign | (one - 4 * doubling + any % (8 * doubling)),
                one + doubling - 1, sign | any % (3 * doubling)};
            tile[place / 32] |= values.at(kind) << place % 32;
        }
    }
}

void expect_the_rule(const Arithmetic& how, const RandomProduct& product) {
    const auto& [a, b, c] = product;
    std::array<Tile, 4> first{};
    for (const InstructionSet set : supported_instruction_sets()) {
        select_instruction_set(name_of(set));
        std::array<Tile, 4> d{};
        multiply_add(
            how, {{a.data(), &a[1], &a[2], &a[3]}, {b.data(), &b[1]}, {c.data(), &c[1], &c[2], &c[3]}}, d);
        if (set == InstructionSet::baseline) first = d;
        ASSERT_TRUE(d == first) << name_of(set);
    }
    for (unsigned i = 0; i < 128; ++i)
        ASSERT_EQ(RandomProduct::sum_of(first, how.d, i / 8, i % 8), product.expected(how, i / 8, i % 8))
            << "sum " << i;
}

TEST(TensorRounding, FollowsTheRuleForAnyValuesWithEachInstructionSet) {
    using enum Element;
    constexpr Element single = Element::float32;
    std::mt19937 random(1);
    for (Arithmetic how : {Arithmetic{f16, f16, single, single},
                           {f16, f16, f16, f16},
                           {bf16, bf16, single, single},
                           {tf32, tf32, single, single},
                           {e4m3, e5m2, single, single},
                           {e4m3, e4m3, f16, f16}}) {
        for (const unsigned capability : {89U, 90U, 120U}) {
            how = {how.a, how.b, how.c, how.d, 2};
            how.round_as(capability, false);
            for (unsigned kinds = 0; kinds < 16; ++kinds) {
                SCOPED_TRACE(
                    fmt::format("type {} on {}, values {}", static_cast<int>(how.a), capability, kinds));
                RandomProduct product;
                draw(product.a, how.a, kinds % 4, random);
                draw(product.b, how.b, kinds < 8 ? kinds % 4 : 1, random);
                draw(product.c, how.c, kinds / 4, random);
                ASSERT_NO_FATAL_FAILURE(expect_the_rule(how, product));
            }
        }
    }
}

TEST(TensorRounding, AlignsToTheLeastExponentOfAHalfForASubnormalSum) {
    Arithmetic how{Element::f16, Element::f16, Element::f16, Element::f16, 2};
    how.round_as(90, false);
    // 2^-23 + 2^-12 * 2^-13 is a tie, which 2^-24 * 2^-20 would break if it were not cut off.
    RandomProduct product{};
    product.a[0][0] = 0x0001'0c00;
    product.b[0][0] = 0x0010'0800;
    product.c[0][0] = 2;
    EXPECT_EQ(product.expected(how, 0, 0), 2);
    expect_the_rule(how, product);
}

TEST(TensorRounding, ConvertsEachFloatOf8BitsToAHalfAndBack) {
    for (const auto& [name, element] : {std::pair{"e4m3x2", Element::e4m3}, {"e5m2x2", Element::e5m2}}) {
        const std::string widen = fmt::format("cvt.u16.u32 h, t; cvt.rn.f16x2.{} r, h;", name);
        EXPECT_EQ(TensorRig().run(widen, 128),
                  per_thread([&, from = element](
                                 unsigned t) { return from_double(exact(t, from).value(), float16); },
                             128));
        EXPECT_EQ(TensorRig().run(
                      widen + fmt::format("cvt.rn.satfinite.{}.f16x2 h, r; cvt.u32.u16 r, h;", name), 124),
                  per_thread([](unsigned t) { return t; }, 124));
    }
    const auto narrowed = [](const char* values) {
        return TensorRig()
            .run(fmt::format("cvt.rn.satfinite.e4m3x2.f32 h, {}; cvt.u32.u16 r, h;", values))
            .front();
    };
    EXPECT_EQ(narrowed("1.0625, -1.1875"), 0x38baU);
    EXPECT_EQ(narrowed("0f7f800000, 0f7fc00000"), 0x7e7fU);
}

TEST(TensorRounding, SaturatesIntegersOnlyIfAsked) {
    const auto sum = [](const char* modifier) {
        return TensorRig().run(
            fmt::format("mma.sync.aligned.m8n8k16.row.col{}.s32.s8.s8.s32 {{r, r1}}, {{0x01010101}}, "
                        "{{0x01010101}}, {{0x7ffffff8, 0}};",
                        modifier));
    };
    EXPECT_EQ(sum(".satfinite"), in_all(0x7fff'ffff));
    EXPECT_EQ(sum(""), in_all(0x8000'0008));
}

TEST(TensorRounding, RoundsDoublesAsTheOpcodeSays) {
    const auto last_bits = [](const char* rounding) {
        return TensorRig().run(
            fmt::format("mma.sync.aligned.m8n8k4.row.col{}.f64.f64.f64.f64 {{d1, d2}}, {{1e-20}}, {{1.0}}, "
                        "{{1.0, 1.0}}; cvt.u32.u64 r, d1;",
                        rounding));
    };
    EXPECT_EQ(last_bits(""), in_all(0));
    EXPECT_EQ(last_bits(".rp"), in_all(4));
}

}  // namespace
}  // namespace slicebank::gpu::ptx::test
