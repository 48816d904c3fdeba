// The worst that rounding can do to a linear filter, on any sequence of inputs. See docs/filters.md.
#pragma once

#include <optional>
#include <vector>

#include "platform/dataflow/hardware/netlist.hpp"
#include "platform/dataflow/language/linear.hpp"

namespace slicebank::dataflow {

/// Each rounding is an input of bounded size to the exact filter, and does at most that size times the sum of
/// the absolute values of its impulse response.
class ErrorBound {
public:
    /// Empty unless the graph is linear, has a delay and makes no promise, and the responses can be had in
    /// about a second. The graph must outlive it.
    static std::optional<ErrorBound> of(const Graph& graph);

    /// Over all outputs. Infinite if a word might saturate.
    double worst(const Netlist& netlist) const;

private:
    /// An output, or a node whose range leaves out the errors of a loop.
    struct Watched {
        NodeId node;
        bool is_output;
        std::vector<LinearSystem::Response> causes;
    };

    explicit ErrorBound(const Graph& graph) : graph_(&graph) {}

    const Graph* graph_;
    std::vector<Watched> watched_;
};

}  // namespace slicebank::dataflow
