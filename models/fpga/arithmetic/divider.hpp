#pragma once

#include <vector>

#include "models/fpga/arithmetic/operator.hpp"
#include "models/fpga/fabric/shift_register.hpp"

namespace slicebank::fpga {

/// A restoring divider in the fabric: one stage takes the magnitudes, and each further one finds a bit of
/// the quotient. It rounds toward 0. A divisor of 0 overflows.
class Divider final : public Operator {
public:
    static unsigned latency(Format result) { return result.digits + 1; }

    Divider(Format dividend, Format divisor, Format result);

    Wide settle(const Operands& operands) override;
    void tick() override;
    void run(const OperandWaves& operands, std::span<Wide> results, Scratch& scratch) override;
    void declare(const Scope& scope) const override;
    void declare_activity(const Scope& scope) const override;

private:
    struct Stage {
        Register<std::uint32_t> remainder;
        /// The dividend's low bits leave at the top as the quotient's enter at the bottom.
        Register<std::uint32_t> digits;
    };

    unsigned digits_;
    Shift to_dividend_;
    std::vector<Stage> stages_;
    ShiftRegister<std::uint32_t> divisor_;
    ShiftRegister<std::uint32_t> flags_;
    Operands operands_{};
};

}  // namespace slicebank::fpga
