// The reference form of all instructions that compute: a formula for one lane, for every type and modifier.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "models/gpu/ptx/semantics/decoding.hpp"
#include "models/gpu/ptx/state/warp.hpp"

namespace slicebank::gpu::ptx {

/// For an instruction whose results come before its sources.
void apply_formula(Execution& execution);

/// The machine instructions that an opcode stands for, as in Instruction. All are assumed.
struct Cost {
    Unit unit = Unit::integer;
    std::uint8_t steps = 1;
    std::uint8_t helper_steps = 0;
};

void charge(Instruction& instruction, Cost cost);

struct Rule {
    /// As `Decoding::is` and `Decoding::take_operands` take them.
    std::string_view pattern;
    std::string_view signature;
    Formula formula;
    /// For 32 bits.
    Cost cost = {};
};

/// The first whose pattern fits, or null.
const Rule* find_rule(Decoding& decoding, std::span<const Rule> rules);

/// Decodes an opcode on integers, bits or predicates by the first rule that fits, if one does.
bool decode_integral(Decoding& decoding, std::span<const Rule> rules);

constexpr std::int64_t as_signed(std::uint64_t value) {
    return static_cast<std::int64_t>(value);
}

constexpr bool less_than(std::uint64_t a, std::uint64_t b, Type type) {
    return type.is_signed() ? as_signed(a) < as_signed(b) : a < b;
}

// What plain opcodes, atomics and a warp's reductions all do with two integers.
constexpr std::uint64_t integer_sum(const Inputs& in) {
    return in.a + in.b;
}

constexpr std::uint64_t integer_min(const Inputs& in) {
    return less_than(in.a, in.b, in.how.type) ? in.a : in.b;
}

constexpr std::uint64_t integer_max(const Inputs& in) {
    return less_than(in.a, in.b, in.how.type) ? in.b : in.a;
}

/// These two count round, from 0 to `b`.
constexpr std::uint64_t wrapping_increment(const Inputs& in) {
    return in.a >= in.b ? 0 : in.a + 1;
}

constexpr std::uint64_t wrapping_decrement(const Inputs& in) {
    return in.a == 0 || in.a > in.b ? in.b : in.a - 1;
}

constexpr std::uint64_t bitwise_and(const Inputs& in) {
    return in.a & in.b;
}

constexpr std::uint64_t bitwise_or(const Inputs& in) {
    return in.a | in.b;
}

constexpr std::uint64_t bitwise_xor(const Inputs& in) {
    return in.a ^ in.b;
}

/// One element of a floating source, flushed if the instruction says so.
double real_of(std::uint64_t bits, Type type, const Modifiers& how);

/// One element of a floating result: clamped, rounded and flushed as the instruction says.
std::uint64_t finished(double value, Type type, const Modifiers& how);

/// Whether rounding to a double on the way could change a result. Two roundings in one direction cannot.
constexpr bool rounds_twice(const Modifiers& how) {
    return how.rounding == Rounding::nearest && how.type != f64;
}

/// The formula of a floating `add`.
std::uint64_t floating_sum(const Inputs& in);

}  // namespace slicebank::gpu::ptx
