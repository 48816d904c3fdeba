#pragma once

#include <optional>
#include <span>
#include <vector>

#include "platform/dataflow/hardware/netlist.hpp"

namespace slicebank::dataflow {

/// Computes a netlist's words with no clock, as the search for word lengths needs them. It uses the CPU's
/// products, quotients and roots, and the tests hold the simulated pipeline to the same bits.
class Evaluator {
public:
    /// Takes a stream from its start, with a row of `inputs` for each sample.
    /// Returns the first cell that overflowed, if one did.
    std::optional<std::size_t> run(const Netlist& netlist, std::span<const double> inputs);

    /// For each sample of the last run.
    std::span<const Word> words(const Wire& wire) const {
        return std::span(words_).subspan(starts_[wire.cell] - wire.lag, samples_);
    }

private:
    void lay_out(const Netlist& netlist);

    /// A row for each cell, led by zeros for the delays to read.
    std::vector<Word> words_;
    /// Where each row has its first sample.
    std::vector<std::size_t> starts_;
    std::size_t samples_ = 0;
};

}  // namespace slicebank::dataflow
