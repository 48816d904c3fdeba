#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "models/gpu/ptx/semantics/exponential.hpp"
#include "models/gpu/ptx/semantics/forms.hpp"

namespace slicebank::gpu::ptx::forms {
namespace {

template <class T>
void add_floating(Forms& forms, Types types) {
    add_order<T>(forms, types);
    add_equality<T>(forms, types);
    forms.add("setp.ltu", types, [](T a, T b) { return !(a >= b); });
    forms.add("setp.leu", types, [](T a, T b) { return !(a > b); });
    forms.add("setp.gtu", types, [](T a, T b) { return !(a <= b); });
    forms.add("setp.geu", types, [](T a, T b) { return !(a < b); });
    forms.add("add", types, [](T a, T b) { return a + b; });
    forms.add("sub", types, [](T a, T b) { return a - b; });
    forms.add("mul", types, [](T a, T b) { return a * b; });
    forms.add("fma", types, [](T a, T b, T c) { return std::fma(a, b, c); });
    forms.add("div", types, [](T a, T b) { return a / b; });
    forms.add("rcp", types, [](T a) { return 1 / a; });
    forms.add("sqrt", types, [](T a) { return std::sqrt(a); });
    forms.add("neg", types, [](T a) { return -a; });
}

float flush(float value) {
    const auto bits = std::bit_cast<U32>(value);
    return std::bit_cast<float>((bits & 0x7f80'0000U) == 0 ? bits & 0x8000'0000U : bits);
}

/// Orders floats as integers, with -0 below 0 and NaN as `nan`.
S32 sort_key(float value, S32 nan) {
    const auto bits = std::bit_cast<S32>(value);
    return (bits & 0x7fff'ffff) > 0x7f80'0000 ? nan : bits ^ (bits >> 31 & 0x7fff'ffff);
}

float lesser(float a, float b) {
    constexpr S32 last = std::numeric_limits<S32>::max();
    return sort_key(a, last) < sort_key(b, last) ? a : b;
}

float greater(float a, float b) {
    constexpr S32 first = std::numeric_limits<S32>::min();
    return sort_key(a, first) > sort_key(b, first) ? a : b;
}

void add_single_precision(Forms& forms) {
    const Types types{"f32"};
    forms.add("min", types, [](float a, float b) { return lesser(a, b); });
    forms.add("max", types, [](float a, float b) { return greater(a, b); });
    forms.add("abs", types, [](float a) { return std::abs(a); });
    forms.add("add.ftz", types, [](float a, float b) { return flush(flush(a) + flush(b)); });
    forms.add("sub.ftz", types, [](float a, float b) { return flush(flush(a) - flush(b)); });
    forms.add("mul.ftz", types, [](float a, float b) { return flush(flush(a) * flush(b)); });
    forms.add("fma.ftz", types,
              [](float a, float b, float c) { return flush(std::fma(flush(a), flush(b), flush(c))); });
    forms.add("min.ftz", types, [](float a, float b) { return flush(lesser(a, b)); });
    forms.add("max.ftz", types, [](float a, float b) { return flush(greater(a, b)); });
    forms.add("setp.lt.ftz", types, [](float a, float b) { return flush(a) < flush(b); });
    forms.add("setp.gt.ftz", types, [](float a, float b) { return flush(a) > flush(b); });
    forms.add("copysign", types, [](U32 a, U32 b) { return (a & 0x8000'0000U) | (b & 0x7fff'ffffU); });
}

/// Adds a function of the special unit, with and without `.ftz`.
template <class Function>
void add_approximate(Forms& forms, const std::string& mnemonic, Function /*function*/) {
    forms.add(mnemonic + ".approx", {"f32"}, [](float a) { return static_cast<float>(Function{}(a)); });
    forms.add(mnemonic + ".approx.ftz", {"f32"},
              [](float a) { return flush(static_cast<float>(Function{}(flush(a)))); });
}

/// It multiplies by a reciprocal that is flushed.
float rough_quotient(float a, float b) {
    const float huge = std::abs(b) > 0x1p126F ? std::numeric_limits<float>::infinity() : std::abs(b);
    return a / std::copysign(huge, b);
}

void add_special_functions(Forms& forms) {
    add_approximate(forms, "ex2", [](double a) { return two_to_the(a); });
    add_approximate(forms, "lg2", [](double a) { return std::log2(a); });
    add_approximate(forms, "rcp", [](float a) { return 1 / a; });
    add_approximate(forms, "sqrt", [](float a) { return std::sqrt(a); });
    add_approximate(forms, "rsqrt", [](double a) { return 1 / std::sqrt(a); });
    forms.add("div.full", {"f32"}, [](float a, float b) { return a / b; });
    forms.add("div.approx", {"f32"}, [](float a, float b) { return rough_quotient(a, b); });
    forms.add("div.approx.ftz", {"f32"},
              [](float a, float b) { return flush(rough_quotient(flush(a), flush(b))); });
}

/// Of the lower 16 bits.
float from_half(U32 half) {
    const U32 magnitude = half & 0x7fffU;
    const U32 normal = (magnitude << 13U) + ((magnitude >= 0x7c00 ? 224U : 112U) << 23U);
    const auto subnormal = std::bit_cast<U32>(static_cast<float>(static_cast<S32>(magnitude)) * 0x1p-24F);
    return std::bit_cast<float>(either(magnitude < 0x400, subnormal, normal) | (half & 0x8000U) << 16U);
}

U32 to_half(float value) {
    const U32 magnitude = std::bit_cast<U32>(value) & 0x7fff'ffffU;
    const U32 normal = (magnitude - (112U << 23U) + 0xfff + (magnitude >> 13U & 1U)) >> 13U;
    // Beside 0.5, a float's last place is that of a subnormal half.
    const U32 subnormal = std::bit_cast<U32>(std::abs(value) + 0.5F) - std::bit_cast<U32>(0.5F);
    const U32 rounded = either(magnitude < 113U << 23U, subnormal, std::min(normal, 0x7c00U));
    return either(magnitude > 0x7f80'0000U, 0x7fff, rounded | (std::bit_cast<U32>(value) >> 16U & 0x8000U));
}

U32 to_bfloat(float value) {
    const auto bits = std::bit_cast<U32>(value);
    return (bits & 0x7fff'ffffU) > 0x7f80'0000U ? 0x7fff : (bits + 0x7fff + (bits >> 16U & 1U)) >> 16U;
}

// A float is wide enough that a sum or a product of halves may be rounded through it.
U32 half_sum(U32 a, U32 b) {
    return to_half(from_half(a) + from_half(b));
}

U32 half_product(U32 a, U32 b) {
    return to_half(from_half(a) * from_half(b));
}

/// The product is exact, and the sum gets its last bit set if it is not, as in `sticky_sum`.
U32 half_fused(U32 a, U32 b, U32 c) {
    const float product = from_half(a) * from_half(b);
    const float sum = product + from_half(c);
    const float taken = sum - product;
    const auto error = std::bit_cast<U32>((product - (sum - taken)) + (from_half(c) - taken));
    const auto bits = std::bit_cast<U32>(sum);
    const bool is_inexact = (error & 0x7fff'ffffU) - 1 < 0x7f7f'ffffU;
    return to_half(std::bit_cast<float>(either(is_inexact, (bits - ((bits ^ error) >> 31U)) | 1U, bits)));
}

void add_half_precision(Forms& forms) {
    forms.add("cvt", {"f32.f16"}, [](U32 a) { return from_half(a); });
    forms.add("cvt", {"f32.bf16"}, [](U32 a) { return std::bit_cast<float>(a << 16U); });
    forms.add("cvt", {"rn.f16.f32"}, [](float a) { return to_half(a); });
    forms.add("cvt", {"rn.bf16.f32"}, [](float a) { return to_bfloat(a); });
    forms.add("cvt", {"rn.f16x2.f32"}, [](float a, float b) { return to_half(a) << 16U | to_half(b); });
    forms.add("cvt", {"rn.bf16x2.f32"}, [](float a, float b) { return to_bfloat(a) << 16U | to_bfloat(b); });
    forms.add("add", {"f16"}, [](U32 a, U32 b) { return half_sum(a, b); });
    forms.add("mul", {"f16"}, [](U32 a, U32 b) { return half_product(a, b); });
    forms.add("fma", {"f16"}, [](U32 a, U32 b, U32 c) { return half_fused(a, b, c); });
    forms.add("add", {"f16x2"},
              [](U32 a, U32 b) { return half_sum(a, b) | half_sum(a >> 16U, b >> 16U) << 16U; });
    forms.add("mul", {"f16x2"},
              [](U32 a, U32 b) { return half_product(a, b) | half_product(a >> 16U, b >> 16U) << 16U; });
    forms.add("fma", {"f16x2"}, [](U32 a, U32 b, U32 c) {
        return half_fused(a, b, c) | half_fused(a >> 16U, b >> 16U, c >> 16U) << 16U;
    });
}

/// Towards zero. What does not fit gives the nearest that does, and NaN gives 0.
U32 to_signed(float value) {
    const auto bits = std::bit_cast<U32>(value);
    const U32 magnitude = bits & 0x7fff'ffffU;
    const bool fits = magnitude < std::bit_cast<U32>(0x1p31F);
    const auto truncated = static_cast<U32>(static_cast<S32>(std::bit_cast<float>(either(fits, bits, 0))));
    return either(fits || magnitude > 0x7f80'0000U, truncated, 0x7fff'ffffU + (bits >> 31U));
}

U32 to_unsigned(float value) {
    const auto bits = std::bit_cast<U32>(value);
    const bool fits = bits < std::bit_cast<U32>(0x1p32F);
    const auto truncated = static_cast<U32>(std::bit_cast<float>(either(fits, bits, 0)));
    return either(fits || bits > 0x7f80'0000U, truncated, ~0U);
}

void add_conversions(Forms& forms) {
    forms.add("cvt", {"rn.f32.s32"}, [](S32 a) { return static_cast<float>(a); });
    forms.add("cvt", {"rn.f32.u32"}, [](U32 a) { return static_cast<float>(a); });
    forms.add("cvt", {"rn.f32.u16"}, [](U16 a) { return static_cast<float>(a); });
    forms.add("cvt", {"rn.f64.s32"}, [](S32 a) { return static_cast<double>(a); });
    forms.add("cvt", {"f64.f32"}, [](float a) { return double{a}; });
    forms.add("cvt", {"rn.f32.f64"}, [](double a) { return static_cast<float>(a); });
    forms.add("cvt", {"sat.f32.f32"}, [](float a) { return saturated(a); });
    forms.add("cvt", {"rn.f64.u32"}, [](U32 a) { return static_cast<double>(a); });
    forms.add("cvt", {"rzi.s32.f32"}, [](float a) { return to_signed(a); });
    forms.add("cvt", {"rzi.u32.f32"}, [](float a) { return to_unsigned(a); });
    forms.add("cvt", {"rni.s32.f32"}, [](float a) { return to_signed(std::rint(a)); });
    forms.add("cvt", {"rni.f32.f32"}, [](float a) { return std::rint(a); });
    forms.add("cvt", {"rzi.f32.f32"}, [](float a) { return std::trunc(a); });
    forms.add("cvt", {"rmi.f32.f32"}, [](float a) { return std::floor(a); });
}

}  // namespace

void add_floating_forms(Forms& forms) {
    add_floating<float>(forms, {"f32"});
    add_floating<double>(forms, {"f64"});
    forms.add("abs", {"f64"}, [](U64 a) { return std::isnan(std::bit_cast<double>(a)) ? a : a << 1U >> 1U; });
    add_single_precision(forms);
    add_special_functions(forms);
    add_half_precision(forms);
    add_conversions(forms);
}

}  // namespace slicebank::gpu::ptx::forms
