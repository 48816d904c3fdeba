// The linear parts of a graph, whose impulse responses bound ranges and errors alike.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "platform/dataflow/language/graph.hpp"

namespace slicebank::dataflow {

/// Node `to` has, among its terms, `gain` times what `from` was `lag` samples ago.
struct Link {
    NodeId from;
    NodeId to;
    double gain;
    std::size_t lag = 0;
};

/// The terms of a sum, a shift, a delay or a product with a constant. Any other node has none.
std::vector<Link> terms_of(const Graph& graph, NodeId id);

class LinearSystem {
public:
    /// The sums of the positive and of the negative values of a node's impulse response.
    struct Response {
        NodeId node;
        double positive = 0;
        double negative = 0;

        /// The most that a source of size 1 can make of the node.
        double gain() const { return positive - negative; }
    };

    /// Upstream, a response tells what each node does to the source.
    enum class Direction { downstream, upstream };

    LinearSystem(const std::vector<Link>& links, Direction direction);

    /// Of the source and all that it reaches. Empty if one does not die away, or the system has had the
    /// work of about a second.
    std::optional<std::vector<Response>> responses_to(NodeId source);

    bool is_exhausted() const { return work_left_ <= 0; }

private:
    std::vector<NodeId> reached_from(NodeId source) const;

    Direction direction_;
    std::map<NodeId, std::vector<Link>> leaving_;
    std::int64_t work_left_ = 300'000'000;
};

}  // namespace slicebank::dataflow
