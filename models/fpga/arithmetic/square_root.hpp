#pragma once

#include <vector>

#include "models/fpga/arithmetic/operator.hpp"
#include "models/fpga/fabric/shift_register.hpp"

namespace slicebank::fpga {

/// A restoring square root in the fabric: one stage aligns the radicand, and each further one finds a bit
/// of the root. It rounds down, and takes a negative radicand as 0.
class SquareRoot final : public Operator {
public:
    static unsigned latency(Format result) { return result.digits + 1; }

    SquareRoot(Format radicand, Format result);

    Wide settle(const Operands& operands) override;
    void tick() override;
    void run(const OperandWaves& operands, std::span<Wide> results, Scratch& scratch) override;
    void declare(const Scope& scope) const override;
    void declare_activity(const Scope& scope) const override;

private:
    /// From stage to stage the root gains a bit, and what is left of the radicand loses one.
    struct Stage {
        Register<std::uint64_t> rest;
        Register<std::uint32_t> root;
    };

    unsigned digits_;
    Shift to_radicand_;
    std::vector<Stage> stages_;
    ShiftRegister<std::uint32_t> overflow_;
    Word operand_ = 0;
};

}  // namespace slicebank::fpga
