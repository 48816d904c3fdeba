#include "platform/dataflow/language/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace slicebank::dataflow {

double value_of(const Node& node, const std::array<double, 3>& operands) {
    const auto [a, b, c] = operands;
    switch (node.op) {
        case Op::add: return a + b;
        case Op::subtract: return a - b;
        case Op::multiply: return a * b;
        case Op::divide: return a / b;
        case Op::root: return std::sqrt(std::max(a, 0.0));
        case Op::shift: return std::ldexp(a, static_cast<int>(node.number));
        case Op::less: return a < b ? 1 : 0;
        case Op::at_most: return a <= b ? 1 : 0;
        case Op::select: return a != 0 ? b : c;
        case Op::minimum: return std::min(a, b);
        case Op::maximum: return std::max(a, b);
        case Op::absolute: return std::abs(a);
        case Op::table: return node.function->at(a);
        default: return node.number;
    }
}

Reference::Reference(const Graph& graph, std::vector<double> tie_bands)
    : graph_(graph),
      tie_bands_(std::move(tie_bands)),
      live_(graph.live()),
      values_(graph.nodes().size()),
      histories_(values_.size()) {
    for (const NodeId id : live_) {
        if (graph[id].op == Op::delay) histories_[id].resize(static_cast<std::size_t>(graph[id].number));
        if (graph.feeds_back(id)) feedbacks_.push_back(id);
    }
}

std::span<const double> Reference::step(std::span<const double> inputs) {
    for (std::size_t i = 0; i < inputs.size(); ++i) values_[graph_.inputs()[i].node] = inputs[i];
    tie_.reset();
    for (const NodeId id : live_) values_[id] = next_value(id);
    for (const NodeId id : feedbacks_)
        histories_[id][sample_ % histories_[id].size()] = values_[graph_[id].operands[0]];
    ++sample_;
    return values_;
}

double Reference::next_value(NodeId id) {
    constexpr double undecided = std::numeric_limits<double>::quiet_NaN();
    const Node& node = graph_[id];
    std::array<double, 3> operands{};
    for (std::size_t i = 0; i < node.operands.size(); ++i) operands[i] = values_[node.operands[i]];
    const auto [a, b, c] = operands;

    if (node.op == Op::input) return values_[id];
    if (node.op == Op::delay) return std::exchange(histories_[id][sample_ % histories_[id].size()], a);
    if (node.op == Op::accumulate)
        return sample_ % static_cast<std::uint64_t>(node.number) == 0 ? a : values_[id] + a;
    if (std::isnan(node.op == Op::select ? a : a + b)) return undecided;
    if (node.compares() && !tie_bands_.empty() && std::abs(a - b) <= tie_bands_[id]) {
        if (!tie_) tie_ = id;
        return undecided;
    }
    return value_of(node, operands);
}

}  // namespace slicebank::dataflow
