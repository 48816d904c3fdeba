// The DSP48E1 slice of Virtex-6 and 7 series FPGAs (Xilinx UG369, UG479): a pre-adder, a 25 x 18
// multiplier, a 48-bit adder and logic unit, and a pattern detector. See docs/primitives.md.
#pragma once

#include <cstdint>

#include "models/core/declare/design.hpp"
#include "models/core/declare/finding.hpp"
#include "models/fpga/dsp48e1/dsp48e1_alu.hpp"
#include "models/fpga/dsp48e1/dsp48e1_control.hpp"
#include "models/fpga/dsp48e1/dsp48e1_pins.hpp"
#include "slicebank/fpga/dsp48e1_attributes.hpp"

namespace slicebank::fpga {

constexpr Resource dsp_slices{"dsp48e1", "DSP48E1 slices"};
constexpr Counter dsp_operations{"dsp.operations", "ops",
                                 "edges on which a slice takes a new product or result"};
constexpr Counter dsp_toggles{"dsp.toggles", "bits",
                              "changes of the slices' A, B, C, D, AD, M and P registers"};
constexpr Counter dsp_illegal_controls{"dsp.illegal_controls", "cycles",
                                       "cycles that a slice spends with an illegal control word"};

/// Set `inputs`, then `tick` for each clock edge. To chain slices, set all inputs before any ticks.
class Dsp48e1 {
public:
    /// Throws an Error for attributes that the vendor does not allow.
    explicit Dsp48e1(const DspAttributes& attributes = {});

    DspInputs inputs;

    /// One active clock edge.
    void tick();

    /// Follows the present inputs wherever no register is in the way.
    DspOutputs outputs() const;

    /// Stores `outputs()` for the probes, and returns it.
    const DspOutputs& settle() { return settled_ = outputs(); }
    const DspOutputs& settled() const { return settled_; }

    const DspAttributes& attributes() const { return attributes_; }
    const Finding& illegal_controls() const { return illegal_controls_; }

    void declare(const Scope& scope) const;
    void declare_without_pins(const Scope& scope) const;

    template <class Visit>
    void for_each_input(Visit visit) {
        for_each_dsp_input(inputs, visit);
    }

    /// Visits the outputs as of the last `settle`.
    template <class Visit>
    void for_each_output(Visit visit) const {
        for_each_dsp_output(settled_, visit);
    }

private:
    // Faster forms, which work on these same registers.
    friend class ConstantMultiplier;
    friend class MultiplyAdd;
    friend class SpecialisedSlice;

    /// What the P register holds.
    struct Result {
        AluResult alu;
        Logic multsignout;
        PatternFlags flags;
    };

    struct Registers {
        std::uint64_t a1 = 0;
        std::uint64_t a2 = 0;
        std::uint64_t b1 = 0;
        std::uint64_t b2 = 0;
        std::uint64_t c = 0;
        std::uint64_t d = 0;
        std::uint64_t ad = 0;
        std::uint64_t m = 0;
        Logic rounding_carry = Logic::unknown(1);
        DspControl control;
        std::uint8_t inmode = 0;
        bool carryin = false;
        Result p;
        PatternFlags past_flags;
    };

    struct Wires;

    Wires first_stage() const;
    DspControl control_pins() const;
    DspControl control() const;
    Result second_stage(const Wires& wires) const;
    Logic carry(DspControl control, const Wires& wires) const;
    bool auto_reset() const;
    void load(const Wires& wires, const Result& result);
    void count_activity(const Registers& before);
    void check(DspControl control);

    DspAttributes attributes_;
    Registers registers_;
    DspOutputs settled_;
    std::uint64_t cycle_ = 0;
    std::uint64_t operations_ = 0;
    std::uint64_t toggles_ = 0;
    Finding illegal_controls_{"illegal control word"};
};

}  // namespace slicebank::fpga
