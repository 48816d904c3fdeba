// What word lengths have to achieve.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "platform/dataflow/analysis/samples.hpp"
#include "platform/dataflow/hardware/netlist.hpp"

namespace slicebank::dataflow {

struct Goal {
    struct Sample {
        std::span<const double> inputs;
        /// The watched nodes' values, from the Reference and in fixed point.
        std::span<const double> exact;
        std::span<const double> fixed;
    };

    /// Should often visit the places where errors are worst.
    Source samples;
    std::vector<NodeId> watched;
    /// A sample's error, as a share of what is allowed.
    std::function<double(const Sample&)> error;
    /// For the Reference.
    std::vector<double> tie_bands = {};
    /// The node that has most of a sample's error, if the goal can tell.
    std::function<NodeId(const Sample&)> worst_node = {};
    /// Takes the place of the samples, if it is set: the most that any sample's error can be. The widest
    /// words have to meet it.
    std::function<double(const Netlist&)> bound = {};
};

/// Every output within `error` of the Reference, and every comparison right unless it is a tie.
/// It is tried on `hard_samples`, with the graph's `corner_cases`.
Goal absolute_error(const Graph& graph, double error);

}  // namespace slicebank::dataflow
