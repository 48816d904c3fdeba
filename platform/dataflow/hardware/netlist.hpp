// A graph as hardware: cells with fixed-point formats, each at its stage of the pipeline.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "models/fpga/fabric/fixed_point.hpp"
#include "platform/dataflow/language/graph.hpp"

namespace slicebank::dataflow {

using fpga::Format;
using fpga::Wide;
using fpga::Word;

/// For each node, the most bits that its word may have beside the sign.
using WordLengths = std::vector<unsigned>;

WordLengths uniform_words(const Graph& graph, unsigned digits = Format::max_digits);

/// `as_written` keeps every waiting word in flip-flops and every product on a slice, and gives each delayed
/// value a gate and a line of its own. `compact` spends as little as it can.
enum class Style { compact, as_written };

/// The nearest word.
Word to_word(double value, Format format);
double to_real(Word word, Format format);

/// What a cell or an output reads.
struct Wire {
    std::size_t cell = 0;
    /// That of the cell, but for a shift.
    Format format;
    /// Samples ago.
    unsigned lag = 0;
    /// The stage of the cell's register that holds the right sample when it is read.
    unsigned tap = 0;
};

/// An operator and the register behind it, which goes on as a delay line for readers that start later.
struct Cell {
    Op op;
    Format format;
    std::vector<Wire> operands = {};
    /// A constant's word, an accumulator's samples, a table's first segment, or a comparison's fraction.
    Wide number = 0;
    /// A table's words, one for each 2^`step_bits` values of its operand.
    std::vector<Word> table = {};
    unsigned step_bits = 0;
    /// An input's.
    Range range = {};
    /// Its register loads 0 in place of what belongs to no sample, so that delays can tap it.
    bool is_gated = false;

    /// The node that it is, or is a part of.
    std::optional<NodeId> node = std::nullopt;
    /// Clocks from a sample's entry until its result is in the register.
    unsigned ready = 0;
    unsigned register_stages = 1;
};

/// Cell 0, which is also the first input and output, is a bit that marks the stages that hold a sample.
struct Netlist {
    /// Operands come before their users, but for those that are fed back.
    std::vector<Cell> cells;
    std::vector<std::size_t> inputs;
    std::vector<Wire> outputs;
    /// Where each live node's value is.
    std::vector<Wire> of_node;
    /// Clocks from a sample's entry to its outputs.
    unsigned depth = 1;
    /// Clocks from one sample to the next.
    unsigned interval = 1;
    bool has_feedback = false;
    Style style = Style::as_written;

    std::uint64_t clocks_to_take(std::uint64_t samples) const {
        return samples == 0 ? 0 : (samples - 1) * interval + 1;
    }
};

/// Gives each node a format from its range and word length, and each cell the earliest stage it can have.
Netlist lower(const Graph& graph, const WordLengths& words, Style style = Style::as_written);

/// Each live node that has names, with the first stage of a register that shows it.
std::vector<std::pair<NodeId, Wire>> named_wires(const Graph& graph, const Netlist& netlist);

}  // namespace slicebank::dataflow
