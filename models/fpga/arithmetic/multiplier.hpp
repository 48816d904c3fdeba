#pragma once

#include <optional>
#include <vector>

#include "models/fpga/arithmetic/operator.hpp"
#include "models/fpga/dsp48e1/multiply_add.hpp"
#include "models/fpga/fabric/shift_register.hpp"

namespace slicebank::fpga {

/// A product of two words on a cascade of DSP slices: one up to 25 x 18 bits, two up to 25 x 35, else four.
/// A wide operand is split into its low 17 bits and the rest. Each slice works a clock after the one below,
/// and adds that one's P.
class Multiplier final : public Operator {
public:
    static unsigned slices(Format a, Format b);
    /// Whether `b` takes the slices' wide port.
    static bool swaps(Format a, Format b);
    static unsigned latency(Format a, Format b) { return MultiplyAdd::latency + slices(a, b) - 1; }

    /// The result has at most the fraction bits of both operands together.
    Multiplier(Format a, Format b, Format result);

    Wide settle(const Operands& operands) override;
    void tick() override;
    void run(const OperandWaves& operands, std::span<Wide> results, Scratch& scratch) override;
    void declare(const Scope& scope) const override;
    void declare_activity(const Scope& scope) const override;

private:
    /// Some bits of an operand, delayed in the fabric until their slice is due.
    struct Part {
        enum class Bits { all, low, high };

        Part(Format format, Bits bits, unsigned delay);

        Word settle(Word operand);
        void tick();
        std::span<const Word> run(std::span<const Word> operands, Wave<Word>& wave);

        Word shift;
        Word mask;
        std::optional<ShiftRegister<Word>> line;
        Word loading = 0;
    };

    struct Stage {
        MultiplyAdd slice;
        Part a;
        Part b;
        /// The place of P's lowest bit in the product.
        unsigned weight;
        /// The bits of P that the next slice shifts out, if the result has any of them.
        std::optional<Part> finished;
    };

    bool swapped_;
    Shift to_result_;
    std::vector<Stage> stages_;
};

}  // namespace slicebank::fpga
