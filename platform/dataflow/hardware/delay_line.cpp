#include "platform/dataflow/hardware/delay_line.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "models/core/rounding.hpp"
#include "models/fpga/fabric/luts.hpp"

namespace slicebank::dataflow {
namespace {

constexpr unsigned column_bits = fpga::ReadFirstRam::word_bits;
/// Those of an SRLC32E, and the fewest for which Yosys takes one.
constexpr unsigned stages_in_lut = 32;
constexpr unsigned fewest_in_lut = 3;

/// A stretch in RAM is folded into equal lines that a block's addresses reach.
unsigned folds_of(unsigned length) {
    return divide_up(length, unsigned{fpga::ReadFirstRam::block_words});
}

void extend(std::vector<Stretch>& plan, Stretch::Kind kind, unsigned length) {
    if (kind == Stretch::Kind::flip_flops && !plan.empty() && plan.back().kind == kind) {
        plan.back().length += length;
    } else if (length > 0) {
        plan.push_back({kind, plan.empty() ? 0 : plan.back().last() + 1, length});
    }
}

/// Adds the stages up to the next tap.
void reach(std::vector<Stretch>& plan, unsigned length, unsigned bits) {
    if (length > 4 * stages_in_lut && length * bits >= 64 * stages_in_lut) {
        const unsigned ahead = plan.empty() ? 1 : 0;
        unsigned in_ram = length - ahead - 1;
        while (in_ram % folds_of(in_ram) != 0) --in_ram;
        extend(plan, Stretch::Kind::flip_flops, ahead);
        extend(plan, Stretch::Kind::ram, in_ram);
        length -= ahead + in_ram;
    }
    extend(plan, length < fewest_in_lut ? Stretch::Kind::flip_flops : Stretch::Kind::shift_luts, length);
}

}  // namespace

std::uint64_t Stretch::memory_luts(unsigned bits) const {
    return kind == Kind::shift_luts ? std::uint64_t{bits} * divide_up(length, stages_in_lut) : 0;
}

std::uint64_t Stretch::ram_blocks(unsigned bits) const {
    std::uint64_t blocks = 0;
    for (unsigned low = 0; kind == Kind::ram && low < bits; low += column_bits)
        blocks += divide_up(folds_of(length), column_bits / std::min(column_bits, bits - low));
    return blocks;
}

std::uint64_t Stretch::address_bits(unsigned bits) const {
    if (kind != Kind::ram) return 0;
    return std::uint64_t{divide_up(bits, column_bits)} *
           static_cast<unsigned>(std::bit_width(length / folds_of(length) - 1));
}

std::vector<std::vector<Stretch>> plan_lines(const Netlist& netlist) {
    std::vector<std::vector<unsigned>> taps(netlist.cells.size());
    for (const Wire& wire : netlist.outputs) taps[wire.cell].push_back(wire.tap);
    for (const Cell& cell : netlist.cells) {
        for (const Wire& wire : cell.operands) {
            taps[wire.cell].push_back(wire.tap);
            // What feeds a slice is marked to be kept, which keeps the stage behind it out of a LUT too.
            if (cell.op == Op::multiply && wire.tap + 1 < netlist.cells[wire.cell].register_stages)
                taps[wire.cell].push_back(wire.tap + 1);
        }
    }
    std::vector<std::vector<Stretch>> plans(taps.size());
    for (std::size_t i = 0; i < taps.size(); ++i) {
        const Cell& cell = netlist.cells[i];
        if (cell.op == Op::constant) continue;
        // Every stage of the valid bit is read.
        if (netlist.style == Style::as_written || i == 0 || taps[i].empty()) {
            extend(plans[i], Stretch::Kind::flip_flops, cell.register_stages);
            continue;
        }
        // Only a flip-flop has a reset.
        if (cell.is_gated) taps[i].push_back(0);
        std::ranges::sort(taps[i]);
        unsigned built = 0;
        for (const unsigned tap : taps[i])
            reach(plans[i], tap + 1 - std::exchange(built, tap + 1), cell.format.bits());
    }
    return plans;
}

DelayLine::DelayLine(Format format, const std::vector<Stretch>& plan) : format_(format) {
    const unsigned bits = format.bits();
    for (const Stretch& stretch : plan) {
        Part& part = parts_.emplace_back(Part{stretch});
        memory_luts_ += stretch.memory_luts(bits);
        if (stretch.kind != Stretch::Kind::ram) part.stages.emplace(bits, stretch.length);
        const unsigned folds = folds_of(stretch.length);
        for (unsigned low = 0; !part.stages && low < bits; low += column_bits)
            part.columns.emplace_back(std::min(column_bits, bits - low), stretch.length / folds, folds);
    }
}

const DelayLine::Part& DelayLine::part_with(unsigned index) const {
    return *std::ranges::lower_bound(parts_, index, {}, [](const Part& part) { return part.stretch.last(); });
}

Word DelayLine::extended(std::uint32_t bits) const {
    const unsigned spare = format_.is_signed ? 32 - format_.bits() : 0;
    return static_cast<Word>(bits << spare) >> spare;
}

Word DelayLine::settle_ram(Part& part) const {
    std::uint32_t leaving = 0;
    for (unsigned low = 0; fpga::LineBuffer & column : part.columns) {
        column.settle(part.loading >> low);
        leaving |= static_cast<std::uint32_t>(column.line(folds_of(part.stretch.length))) << low;
        low += column_bits;
    }
    return extended(leaving);
}

void DelayLine::settle(Word next) {
    for (Part& part : parts_) {
        part.loading = next;
        next = part.stages ? part.stages->last() : settle_ram(part);
    }
}

void DelayLine::tick() {
    for (Part& part : parts_) {
        if (part.stages) part.stages->tick(part.loading);
        for (fpga::LineBuffer& column : part.columns) column.tick();
    }
    lut_writes_ += memory_luts_;
}

std::span<const Word> DelayLine::run_ram(Part& part, std::span<const Word> words) {
    const std::span<Word> leaving = part.wave.start({}, words.size());
    std::ranges::fill(leaving, 0);
    column_.resize(words.size());
    for (unsigned low = 0; fpga::LineBuffer & column : part.columns) {
        std::ranges::transform(words, column_.begin(), [low](Word word) { return word >> low; });
        column.run(column_);
        std::ranges::transform(leaving, column.wave(folds_of(part.stretch.length)), leaving.begin(),
                               [low](Word below, Word bits) { return below | bits << low; });
        low += column_bits;
    }
    for (Word& word : leaving) word = extended(static_cast<std::uint32_t>(word));
    return leaving;
}

void DelayLine::run_behind_head(std::span<const Word> words) {
    for (Part& part : std::span(parts_).subspan(1)) {
        words = part.stages ? part.stages->run(part.wave, words.size(),
                                               [words](std::size_t edge) { return words[edge]; })
                            : run_ram(part, words);
    }
    lut_writes_ += memory_luts_ * words.size();
}

void DelayLine::declare(const Scope& scope) const {
    if (memory_luts_ > 0) scope.count(fpga::lut_writes, lut_writes_);
    for (const Part& part : parts_) {
        if (part.stretch.kind == Stretch::Kind::flip_flops) part.stages->declare(scope);
        for (std::size_t i = 0; i < part.columns.size(); ++i)
            part.columns[i].declare(scope.child(fmt::format("ram{}_{}", part.stretch.first, i)));
    }
}

}  // namespace slicebank::dataflow
