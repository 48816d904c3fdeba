#pragma once

#include <span>
#include <string>
#include <vector>

#include "platform/dataflow/hardware/netlist.hpp"

namespace slicebank::dataflow {

/// The first samples of a run and their results, to test its Verilog with.
class Bench {
public:
    /// Both must outlive it.
    Bench(const Graph& graph, const Netlist& netlist);

    /// Keeps enough for the longest delay to show.
    void take(std::span<const double> inputs, std::span<const double> outputs);

    /// The module `datapath_tb`, which holds the samples and ends with an error if a result differs.
    std::string verilog() const;

    /// The same samples for `run verilog`, with a row for each clock until the last result is out.
    std::string stimulus() const;

private:
    const Graph& graph_;
    const Netlist& netlist_;
    /// Of the inputs and then of the outputs, as are the words of a row.
    std::vector<Format> formats_;
    std::size_t most_rows_;
    std::vector<std::vector<Word>> rows_;
};

}  // namespace slicebank::dataflow
