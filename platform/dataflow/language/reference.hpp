// A graph's values in double precision, against which its fixed-point forms are checked.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "platform/dataflow/language/graph.hpp"

namespace slicebank::dataflow {

/// Of an operation that has no memory.
double value_of(const Node& node, const std::array<double, 3>& operands);

/// Takes a stream of samples. A value that hangs on a tie is NaN.
class Reference {
public:
    /// With the bands of `ties_of`, or else no comparison ties.
    explicit Reference(const Graph& graph, std::vector<double> tie_bands = {});

    /// Returns the value of each node.
    std::span<const double> step(std::span<const double> inputs);

    /// The first comparison that tied in the last sample.
    std::optional<NodeId> tie() const { return tie_; }

private:
    double next_value(NodeId id);

    const Graph& graph_;
    std::vector<double> tie_bands_;
    std::optional<NodeId> tie_;
    std::vector<NodeId> live_;
    /// Delays that get their operand only when the sample is done.
    std::vector<NodeId> feedbacks_;
    std::vector<double> values_;
    /// A ring for each delay.
    std::vector<std::vector<double>> histories_;
    std::uint64_t sample_ = 0;
};

}  // namespace slicebank::dataflow
