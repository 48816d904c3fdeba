// A cell's register, and the stages behind it in which its results wait for their readers.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/fpga/block_ram/line_buffer.hpp"
#include "platform/dataflow/hardware/netlist.hpp"

namespace slicebank::dataflow {

/// Stages in a row that are built alike.
struct Stretch {
    enum class Kind { flip_flops, shift_luts, ram };

    Kind kind;
    unsigned first;
    unsigned length;

    unsigned last() const { return first + length - 1; }
    /// For words of so many bits.
    std::uint64_t memory_luts(unsigned bits) const;
    std::uint64_t ram_blocks(unsigned bits) const;
    /// The flip-flops of a RAM's addresses.
    std::uint64_t address_bits(unsigned bits) const;
};

/// For each cell, how its line is built. In a compact netlist, what lies between two taps goes into LUTs or
/// block RAM if it is long enough. No tap is in a RAM.
std::vector<std::vector<Stretch>> plan_lines(const Netlist& netlist);

class DelayLine {
public:
    DelayLine(Format format, const std::vector<Stretch>& plan);

    /// A stage that is in no RAM.
    Word stage(unsigned index) const {
        const Part& part = part_with(index);
        return part.stages->stage(index - part.stretch.first);
    }

    void settle(Word next);
    void tick();

    /// Block form: loads `next(edge)` on each edge.
    template <class Next>
    void run(std::size_t cycles, Next next) {
        Part& head = parts_.front();
        run_behind_head(head.stages->run(head.wave, cycles, next));
    }

    /// A stage before each edge of the last block.
    std::span<const Word> wave(unsigned index) const {
        const Part& part = part_with(index);
        return part.wave.before(index - part.stretch.first);
    }

    void declare(const Scope& scope) const;

private:
    /// A stretch in RAM has a buffer for each 18 bits of its words. Any other has stages.
    struct Part {
        Stretch stretch;
        std::optional<fpga::ShiftRegister<Word>> stages = std::nullopt;
        std::vector<fpga::LineBuffer> columns = {};
        Word loading = 0;
        Wave<Word> wave = {};
    };

    const Part& part_with(unsigned index) const;
    Word extended(std::uint32_t bits) const;
    Word settle_ram(Part& part) const;
    std::span<const Word> run_ram(Part& part, std::span<const Word> words);
    void run_behind_head(std::span<const Word> words);

    Format format_;
    std::vector<Part> parts_;
    std::uint64_t memory_luts_ = 0;
    std::uint64_t lut_writes_ = 0;
    /// Scratch for a RAM's input.
    std::vector<Word> column_;
};

}  // namespace slicebank::dataflow
