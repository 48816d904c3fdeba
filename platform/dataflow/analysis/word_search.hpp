// The search for the narrowest words that meet a goal. See docs/dataflow.md.
#pragma once

#include "models/core/error.hpp"
#include "platform/dataflow/analysis/goal.hpp"
#include "platform/dataflow/hardware/netlist.hpp"

namespace slicebank::dataflow {

/// Even the widest words miss the goal.
class Unreachable : public Error {
public:
    Unreachable(double factor, NodeId worst_node)
        : Error("the error target cannot be met."), factor_(factor), worst_node_(worst_node) {}

    /// How much more error would have to be allowed.
    double factor() const { return factor_; }

    /// As the goal names it for the worst sample.
    NodeId worst_node() const { return worst_node_; }

private:
    double factor_;
    NodeId worst_node_;
};

struct SearchOptions {
    Style style = Style::as_written;
    /// Each trial takes the whole graph, so the time grows with its size times this. If it has more words,
    /// those that are alike get one length.
    std::size_t most_groups = 1000;
};

/// No word, or group of words, can lose a bit without missing the goal on the search's samples, and all
/// together have met it on fresh ones. Throws Unreachable, or an Error that names a node that overflows
/// whatever its length.
WordLengths choose_words(const Graph& graph, const Goal& goal, SearchOptions options = {});

}  // namespace slicebank::dataflow
