#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "models/fpga/arithmetic/operator.hpp"
#include "platform/dataflow/hardware/delay_line.hpp"

namespace slicebank::dataflow {

constexpr Counter overflows{"datapath.overflows", "words",
                            "results of samples that did not fit their word, and were saturated"};

/// A netlist built of models. Its inputs and outputs are in the netlist's order, with the valid bit first.
class Datapath {
public:
    /// Both must outlive it.
    Datapath(const Graph& graph, const Netlist& netlist);

    void settle(std::span<const Word> inputs);
    void tick();
    Word output(std::size_t index) const { return read(netlist_.outputs[index]); }

    /// Block form, with a wave for each input. A netlist with feedback has none.
    void run(std::span<const std::span<const Word>> inputs);

    /// An output before each edge of the last block.
    std::span<const Word> output_wave(std::size_t index) const { return wave(netlist_.outputs[index]); }

    /// The nodes in which a word has overflowed.
    std::vector<NodeId> overflowed() const;

    void declare(const Scope& scope) const;

private:
    /// A constant has neither operator nor register.
    struct Unit {
        std::unique_ptr<fpga::Operator> op;
        std::optional<DelayLine> line;
        /// A constant's.
        Wave<Word> wave;
        Wide result = 0;
        bool holds_sample = false;
        std::uint64_t overflows = 0;
    };

    Word read(const Wire& wire) const;
    std::span<const Word> wave(const Wire& wire) const;
    void run_cell(std::size_t index, fpga::Operator::OperandWaves operands, std::span<const Word> valid);

    const Graph& graph_;
    const Netlist& netlist_;
    std::vector<Unit> units_;
    fpga::Operator::Scratch scratch_;
    std::vector<Wide> results_;
};

}  // namespace slicebank::dataflow
