#include "models/fpga/arithmetic/multiplier.hpp"

#include <fmt/core.h>

namespace slicebank::fpga {
namespace {

constexpr unsigned low_part_bits = MultiplyAdd::cascade_shift;

/// A slice multiplies signed numbers, so an unsigned operand takes a bit more than it has.
bool fits_port(Format operand, unsigned port_bits) {
    return operand.digits < port_bits;
}

unsigned slices_in_order(Format a, Format b) {
    if (!fits_port(a, MultiplyAdd::a_bits)) return 4;
    return fits_port(b, MultiplyAdd::b_bits) ? 1 : 2;
}

}  // namespace

Multiplier::Part::Part(Format format, Bits bits, unsigned delay)
    : shift(bits == Bits::high ? Word{low_part_bits} : 0),
      mask(bits == Bits::low ? static_cast<Word>(low_bits(low_part_bits)) : -1) {
    if (delay > 0)
        line.emplace(bits == Bits::low ? low_part_bits : format.bits() - static_cast<unsigned>(shift), delay);
}

Word Multiplier::Part::settle(Word operand) {
    loading = (operand >> shift) & mask;
    return line ? line->last() : loading;
}

void Multiplier::Part::tick() {
    if (line) line->tick(loading);
}

std::span<const Word> Multiplier::Part::run(std::span<const Word> operands, Wave<Word>& wave) {
    const auto part = [operands, by = shift, kept = mask](std::size_t edge) {
        return (operands[edge] >> by) & kept;
    };
    if (line) return line->run(wave, operands.size(), part);
    const std::span<Word> wires = wave.start({}, operands.size());
    vectorised([=](auto /*bytes*/) {
        for (std::size_t edge = 0; edge < wires.size(); ++edge) wires[edge] = part(edge);
    });
    return wires;
}

unsigned Multiplier::slices(Format a, Format b) {
    return std::min(slices_in_order(a, b), slices_in_order(b, a));
}

bool Multiplier::swaps(Format a, Format b) {
    return slices_in_order(b, a) < slices_in_order(a, b);
}

Multiplier::Multiplier(Format a, Format b, Format result)
    : swapped_(swaps(a, b)), to_result_(result.fraction - a.fraction - b.fraction) {
    using Bits = Part::Bits;
    using Z = DspControl::Z;
    if (swapped_) std::swap(a, b);
    const unsigned count = slices(a, b);
    const int dropped = a.fraction + b.fraction - result.fraction;
    const auto add = [&](Bits of_a, Bits of_b, Z addend) {
        const auto index = static_cast<unsigned>(stages_.size());
        unsigned weight = index == 0 ? 0 : stages_.back().weight;
        if (addend == Z::pcin_shifted) {
            weight += low_part_bits;
            if (dropped < static_cast<int>(weight))
                stages_.back().finished.emplace(Format{}, Bits::low, count - index);
        }
        stages_.push_back({MultiplyAdd(addend), {a, of_a, index}, {b, of_b, index}, weight});
    };
    if (count == 1) {
        add(Bits::all, Bits::all, Z::zero);
    } else if (count == 2) {
        add(Bits::all, Bits::low, Z::zero);
        add(Bits::all, Bits::high, Z::pcin_shifted);
    } else {
        add(Bits::low, Bits::low, Z::zero);
        add(Bits::high, Bits::low, Z::pcin_shifted);
        add(Bits::low, Bits::high, Z::pcin);
        add(Bits::high, Bits::high, Z::pcin_shifted);
    }
}

Wide Multiplier::settle(const Operands& operands) {
    Wide p = 0;
    Wide low = 0;
    for (Stage& stage : stages_) {
        p = stage.slice.settle(stage.a.settle(operands[swapped_ ? 1 : 0]),
                               stage.b.settle(operands[swapped_ ? 0 : 1]), p);
        if (stage.finished) low |= Wide{stage.finished->settle(static_cast<Word>(p))} << stage.weight;
    }
    return to_result_(p << stages_.back().weight | low);
}

void Multiplier::tick() {
    for (Stage& stage : stages_) {
        stage.slice.tick();
        stage.a.tick();
        stage.b.tick();
        if (stage.finished) stage.finished->tick();
    }
}

void Multiplier::run(const OperandWaves& operands, std::span<Wide> results, Scratch& scratch) {
    auto& [a_part, b_part, a_register, b_register, p_low, p_delayed] = scratch.words;
    std::span<const Wide> p;
    std::ranges::fill(results, 0);
    for (std::size_t i = 0; i < stages_.size(); ++i) {
        Stage& stage = stages_[i];
        p = stage.slice.run(stage.a.run(operands[swapped_ ? 1 : 0], a_part),
                            stage.b.run(operands[swapped_ ? 0 : 1], b_part), p,
                            {a_register, b_register, scratch.products[2], scratch.products[i % 2]});
        if (!stage.finished) continue;
        const std::span<Word> words = p_low.start({}, p.size());
        std::ranges::transform(p, words.begin(), [](Wide value) { return static_cast<Word>(value); });
        fill(results, [results, low = stage.finished->run(words, p_delayed), weight = Wide{stage.weight}](
                          std::size_t edge) { return results[edge] | Wide{low[edge]} << weight; });
    }
    fill(results, [results, p, cut = to_result_, weight = Wide{stages_.back().weight}](std::size_t edge) {
        return cut(p[edge] << weight | results[edge]);
    });
}

void Multiplier::declare(const Scope& scope) const {
    for (std::size_t i = 0; i < stages_.size(); ++i) {
        const Stage& stage = stages_[i];
        stage.slice.declare(scope.child(fmt::format("dsp{}", i)));
        if (stage.a.line) stage.a.line->declare(scope);
        if (stage.b.line) stage.b.line->declare(scope);
        if (stage.finished) stage.finished->line->declare(scope);
    }
}

void Multiplier::declare_activity(const Scope& scope) const {
    for (std::size_t i = 0; i < stages_.size(); ++i) {
        const Stage& stage = stages_[i];
        stage.slice.declare(scope.child(fmt::format("dsp{}", i)));
        if (stage.a.line) stage.a.line->count_toggles(scope);
        if (stage.b.line) stage.b.line->count_toggles(scope);
        if (stage.finished) stage.finished->line->count_toggles(scope);
    }
}

}  // namespace slicebank::fpga
