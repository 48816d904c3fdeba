// The floating types of PTX, as bits. A double holds each of their values exactly.
#pragma once

#include <cstdint>

#include "models/gpu/ptx/type.hpp"

namespace slicebank::gpu::ptx {

/// `nearest` breaks ties to even, and `away` away from zero.
enum class Rounding : std::uint8_t { nearest, zero, down, up, away };

/// Every NaN that arithmetic makes, so that no result depends on the host's choice of payload.
constexpr std::uint32_t float32_nan = 0x7fff'ffff;
constexpr std::uint64_t float64_nan = 0xfff8'0000'0000'0000;

/// Of one element of `type`.
double to_double(std::uint64_t bits, Type type);
std::uint64_t from_double(double value, Type type, Rounding rounding = Rounding::nearest);

double round_to_integer(double value, Rounding rounding);

/// A subnormal becomes a zero of its sign.
std::uint64_t flushed(std::uint64_t bits, Type type);

/// Without a branch, into which the compiler would move floating arithmetic, and then not vectorise it.
constexpr std::uint32_t either(bool condition, std::uint32_t if_true, std::uint32_t if_false) {
    return if_false ^ ((if_true ^ if_false) & -static_cast<std::uint32_t>(condition));
}

/// Clamped to 0 to 1; NaN gives 0.
template <class Real>
Real saturated(Real value) {
    const Real positive = value > 0 ? value : 0;
    return positive < 1 ? positive : 1;
}

/// The sum, with its last bit set if it is inexact. Rounding that to a narrower type rounds only once.
double sticky_sum(double a, double b);

}  // namespace slicebank::gpu::ptx
