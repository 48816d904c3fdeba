#pragma once

#include <concepts>
#include <type_traits>

namespace slicebank {

/// How many units it takes to hold `amount`.
template <std::unsigned_integral T>
constexpr T divide_up(T amount, std::type_identity_t<T> unit) {
    return (amount + unit - 1) / unit;
}

/// The first multiple of `unit` from `amount` on.
template <std::unsigned_integral T>
constexpr T round_up(T amount, std::type_identity_t<T> unit) {
    return divide_up(amount, unit) * unit;
}

}  // namespace slicebank
