#include "models/fpga/dsp48e1/dsp48e1.hpp"

#include <array>

#include <fmt/core.h>

#include "models/core/clock/toggles.hpp"
#include "models/core/error.hpp"

namespace slicebank::fpga {
namespace {

using X = DspControl::X;
using Y = DspControl::Y;
using Z = DspControl::Z;
using Carry = DspControl::Carry;

void check_stages(char port, unsigned stages, unsigned cascade_stages) {
    if (stages > 2) throw Error(fmt::format("{}REG must be 0, 1 or 2, not {}.", port, stages));
    if (cascade_stages != stages && !(stages == 2 && cascade_stages == 1)) {
        throw Error(
            fmt::format("{0}CASCREG={1} does not go with {0}REG={2}: it must be equal, or 1 with {0}REG=2.",
                        port, cascade_stages, stages));
    }
}

/// Resets are synchronous, and beat the clock enable.
template <class T>
void clock(T& stored, bool reset, bool enable, const T& next) {
    if (reset) {
        stored = {};
    } else if (enable) {
        stored = next;
    }
}

/// With one stage, the second register is the main one, and the first loads the input beside it.
void clock_pair(unsigned stages, std::uint64_t& first, std::uint64_t& second, bool reset, bool enable_first,
                bool enable_second, std::uint64_t input) {
    if (stages == 0) return;
    clock(second, reset, enable_second, stages == 2 ? first : input);
    clock(first, reset, enable_first, input);
}

/// Sign-extends `bits` to the adder's 48, after a shift to the right.
Logic widen(Logic value, unsigned bits, unsigned shift = 0) {
    const auto widened = [&](std::uint64_t word) { return to_bits(sign_extend(word, bits) >> shift, 48); };
    return {widened(value.value), widened(value.undefined)};
}

Logic inverted(Logic level) {
    return level.defined() ? Logic{level.value ^ 1U} : level;
}

Logic both(Logic left, Logic right) {
    if (left == Logic{0} || right == Logic{0}) return {0};
    return left.defined() && right.defined() ? Logic{1} : Logic::unknown(1);
}

}  // namespace

/// The values ahead of the adder. Those named `_in` feed a register; the others are taken behind it.
struct Dsp48e1::Wires {
    std::uint64_t a_in, b_in, c_in, d_in, ad_in, m_in;
    std::uint64_t a, b, c, m;
    std::uint8_t inmode_in;
    bool carryin_in;
    Logic rounding_carry_in;
};

Dsp48e1::Dsp48e1(const DspAttributes& attributes) : attributes_(attributes) {
    check_stages('A', attributes.areg, attributes.acascreg);
    check_stages('B', attributes.breg, attributes.bcascreg);
}

Dsp48e1::Wires Dsp48e1::first_stage() const {
    const DspAttributes& with = attributes_;
    const Registers& held = registers_;
    Wires wires{};
    wires.a_in = (with.a_input == DspAttributes::Input::cascade ? inputs.acin : inputs.a) & low_bits(30);
    wires.b_in = (with.b_input == DspAttributes::Input::cascade ? inputs.bcin : inputs.b) & low_bits(18);
    wires.c_in = inputs.c & low_bits(48);
    wires.d_in = inputs.d & low_bits(25);
    wires.inmode_in = inputs.inmode ^ with.is_inmode_inverted;
    wires.carryin_in = inputs.carryin != with.is_carryin_inverted;
    wires.a = with.areg > 0 ? held.a2 : wires.a_in;
    wires.b = with.breg > 0 ? held.b2 : wires.b_in;
    wires.c = with.creg ? held.c : wires.c_in;

    const std::uint8_t inmode = with.inmodereg ? held.inmode : wires.inmode_in;
    const std::uint64_t a_stage = bit(inmode, 0) ? held.a1 : wires.a;
    const std::uint64_t a_term = bit(inmode, 1) ? 0 : a_stage;
    const std::uint64_t d_stage = with.dreg ? held.d : wires.d_in;
    const std::uint64_t d_term = bit(inmode, 2) ? d_stage : 0;
    wires.ad_in = (bit(inmode, 3) ? d_term - a_term : d_term + a_term) & low_bits(25);

    const std::uint64_t ad = with.adreg ? held.ad : wires.ad_in;
    const std::int64_t left = sign_extend(with.use_dport ? ad : a_term, 25);
    const std::int64_t right = sign_extend(bit(inmode, 4) ? held.b1 : wires.b, 18);
    wires.rounding_carry_in = Logic::of((left < 0) == (right < 0));
    if (with.has_multiplier()) wires.m_in = to_bits(left * right, 43);
    wires.m = with.mreg ? held.m : wires.m_in;
    return wires;
}

DspControl Dsp48e1::control_pins() const {
    return {static_cast<std::uint8_t>((inputs.opmode ^ attributes_.is_opmode_inverted) & 0x7f),
            static_cast<std::uint8_t>((inputs.alumode ^ attributes_.is_alumode_inverted) & 0xf),
            static_cast<std::uint8_t>(inputs.carryinsel & 7)};
}

DspControl Dsp48e1::control() const {
    const DspControl pins = control_pins();
    const DspControl& held = registers_.control;
    return {attributes_.opmodereg ? held.opmode : pins.opmode,
            attributes_.alumodereg ? held.alumode : pins.alumode,
            attributes_.carryinselreg ? held.carryinsel : pins.carryinsel};
}

Logic Dsp48e1::carry(DspControl control, const Wires& wires) const {
    const AluResult& last = registers_.p.alu;
    switch (control.carry()) {
        case Carry::not_pcin_sign: return Logic::of(!bit(inputs.pcin, 47));
        case Carry::carrycascin: return Logic::of(inputs.carrycascin);
        case Carry::pcin_sign: return Logic::of(bit(inputs.pcin, 47));
        case Carry::carrycascout: return last.carrycascout;
        case Carry::not_p_sign: return inverted(last.p.slice(47, 1));
        case Carry::rounding: return attributes_.mreg ? registers_.rounding_carry : wires.rounding_carry_in;
        case Carry::p_sign: return last.p.slice(47, 1);
        case Carry::carryin: break;
    }
    return Logic::of(attributes_.carryinreg ? registers_.carryin : wires.carryin_in);
}

Dsp48e1::Result Dsp48e1::second_stage(const Wires& wires) const {
    const DspControl word = control();
    const bool extends = word.z() == Z::macc_extend;
    const Logic p = registers_.p.alu.p;
    const Logic pcin{inputs.pcin & low_bits(48)};
    const Logic c{wires.c};
    const Logic ones{extends && !inputs.multsignin ? 0 : low_bits(48)};

    // In the order of OPMODE's fields. The product enters whole on X, so Y adds nothing to it.
    const std::array<Logic, 4> x{Logic{}, widen({wires.m}, 43), p, Logic{wires.a << 18 | wires.b}};
    const std::array<Logic, 4> y{Logic{}, Logic{}, ones, c};
    const std::array<Logic, 8> z{Logic{}, pcin, p, c, p, widen(pcin, 48, 17), widen(p, 48, 17)};

    const AluResult sum = why_undefined(word, attributes_)
                              ? AluResult::unknown()
                              : alu(word, attributes_.use_simd, x[static_cast<std::size_t>(word.x())],
                                    y[static_cast<std::size_t>(word.y())],
                                    z[static_cast<std::size_t>(word.z())], carry(word, wires));
    return {sum, Logic::of(extends ? inputs.multsignin : bit(wires.m, 42)),
            detect_pattern(attributes_, sum.p, wires.c)};
}

DspOutputs Dsp48e1::outputs() const {
    const DspAttributes& with = attributes_;
    const Wires wires = first_stage();
    const Result result = with.preg ? registers_.p : second_stage(wires);

    const std::uint64_t no_lane = low_bits(4) & ~carryout_bits(with.use_simd);
    // Overflow and underflow come from the clocked flags even without a P register.
    const PatternFlags& flags = registers_.p.flags;
    const Logic neither = both(inverted(flags.match), inverted(flags.complement_match));
    const auto left_pattern = [&](Logic matched) {
        return with.preg || with.use_pattern_detect ? both(matched, neither) : Logic::unknown(1);
    };
    return {
        .p = result.alu.p,
        .pcout = result.alu.p,
        .acout = {with.acascreg < with.areg ? registers_.a1 : wires.a},
        .bcout = {with.bcascreg < with.breg ? registers_.b1 : wires.b},
        .carryout = {result.alu.carryout.value, result.alu.carryout.undefined | no_lane},
        .carrycascout = result.alu.carrycascout,
        .multsignout = result.multsignout,
        .patterndetect = result.flags.match,
        .patternbdetect = result.flags.complement_match,
        .overflow = left_pattern(registers_.past_flags.match),
        .underflow = left_pattern(registers_.past_flags.complement_match),
    };
}

void Dsp48e1::tick() {
    const Registers before = registers_;
    const DspControl used = control();
    const Wires wires = first_stage();
    load(wires, second_stage(wires));
    count_activity(before);

    // A word that is registered whole is blamed on the cycle that supplies it.
    const DspAttributes& with = attributes_;
    check(with.opmodereg && with.alumodereg && with.carryinselreg ? registers_.control : used);
    ++cycle_;
}

bool Dsp48e1::auto_reset() const {
    const Logic match = registers_.p.flags.match;
    switch (attributes_.autoreset_patdet) {
        case DspAttributes::AutoReset::reset_match: return match == Logic{1};
        case DspAttributes::AutoReset::reset_not_match:
            return match == Logic{0} && registers_.past_flags.match == Logic{1};
        case DspAttributes::AutoReset::no_reset: break;
    }
    return false;
}

void Dsp48e1::load(const Wires& wires, const Result& result) {
    const DspAttributes& with = attributes_;
    const DspInputs& in = inputs;
    const DspControl pins = control_pins();
    const bool reset_p = in.rstp || auto_reset();
    Registers& held = registers_;

    clock_pair(with.areg, held.a1, held.a2, in.rsta, in.cea1, in.cea2, wires.a_in);
    clock_pair(with.breg, held.b1, held.b2, in.rstb, in.ceb1, in.ceb2, wires.b_in);
    if (with.creg) clock(held.c, in.rstc, in.cec, wires.c_in);
    if (with.dreg && with.use_dport) clock(held.d, in.rstd, in.ced, wires.d_in);
    if (with.adreg && with.use_dport) clock(held.ad, in.rstd, in.cead, wires.ad_in);
    if (with.mreg) clock(held.m, in.rstm, in.cem, wires.m_in);
    clock(held.rounding_carry, in.rstallcarryin, in.cem, wires.rounding_carry_in);
    clock(held.carryin, in.rstallcarryin, in.cecarryin, wires.carryin_in);
    clock(held.inmode, in.rstinmode, in.ceinmode, wires.inmode_in);
    clock(held.control.opmode, in.rstctrl, in.cectrl, pins.opmode);
    clock(held.control.carryinsel, in.rstctrl, in.cectrl, pins.carryinsel);
    clock(held.control.alumode, in.rstalumode, in.cealumode, pins.alumode);
    clock(held.past_flags, reset_p, in.cep, held.p.flags);
    clock(held.p, reset_p, in.cep, result);
}

void Dsp48e1::count_activity(const Registers& before) {
    const DspAttributes& with = attributes_;
    const Registers& now = registers_;
    for (const auto member : {&Registers::a1, &Registers::a2, &Registers::b1, &Registers::b2, &Registers::c,
                              &Registers::d, &Registers::ad, &Registers::m}) {
        if (before.*member != now.*member) toggles_ += toggles(before.*member, now.*member, 48);
    }
    if (with.preg) toggles_ += toggles(before.p.alu.p.value, now.p.alu.p.value, 48);

    // With neither an M nor a P register, nothing tells a used result from an unused one.
    const bool has_m = with.mreg && with.has_multiplier();
    if ((has_m && inputs.cem) || (with.preg && inputs.cep) || (!has_m && !with.preg)) ++operations_;
}

void Dsp48e1::check(DspControl control) {
    if (const auto cause = why_illegal(control, attributes_)) {
        illegal_controls_.record(cycle_, [&] { return fmt::format("{}: {}", to_string(control), *cause); });
    }
}

void Dsp48e1::declare_without_pins(const Scope& scope) const {
    scope.use(dsp_slices, 1);
    scope.count(dsp_operations, operations_);
    scope.count(dsp_toggles, toggles_);
    scope.count(dsp_illegal_controls, illegal_controls_.count());
    scope.watch(illegal_controls_);
}

void Dsp48e1::declare(const Scope& scope) const {
    declare_without_pins(scope);
    const auto probe = [&](const Signal& signal, const auto& pin) { scope.probe(signal, pin); };
    for_each_dsp_input(inputs, probe);
    for_each_output(probe);
}

}  // namespace slicebank::fpga
