#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "models/core/clock/wave.hpp"
#include "models/core/declare/design.hpp"
#include "models/fpga/fabric/fixed_point.hpp"

namespace slicebank::fpga {

/// Fixed-point arithmetic that takes new operands on every clock. Its result is not yet cut to a word or
/// registered, and lies outside the result's format if it has overflowed.
class Operator {
public:
    static constexpr std::size_t max_operands = 3;
    using Operands = std::array<Word, max_operands>;
    using OperandWaves = std::array<std::span<const Word>, max_operands>;

    /// Waves that all operators share, so that they stay in the cache.
    struct Scratch {
        std::array<Wave<std::int32_t>, 6> words;
        std::array<Wave<std::uint32_t>, 6> magnitudes;
        std::array<Wave<std::int64_t>, 3> products;
        std::array<Wave<std::uint64_t>, 2> radicands;
    };

    virtual ~Operator() = default;

    /// Takes this cycle's operands, and returns the result that leaves in this cycle.
    virtual Wide settle(const Operands& operands) = 0;
    virtual void tick() = 0;

    /// Block form: `settle` and `tick` for each of `results`.
    virtual void run(const OperandWaves& operands, std::span<Wide> results, Scratch& scratch) = 0;

    virtual void declare(const Scope& scope) const = 0;

    /// All but its flip-flops, for an owner that counts how many of them synthesis leaves.
    virtual void declare_activity(const Scope& scope) const = 0;

protected:
    template <class Result>
    static void fill(std::span<Wide> results, Result result) {
        vectorised([=](auto /*bytes*/) {
            for (std::size_t edge = 0; edge < results.size(); ++edge) results[edge] = result(edge);
        });
    }
};

}  // namespace slicebank::fpga
