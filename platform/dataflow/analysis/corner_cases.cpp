#include "platform/dataflow/analysis/corner_cases.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "platform/dataflow/language/reference.hpp"

namespace slicebank::dataflow {
namespace {

bool is_steep_near_zero(const Node& node) {
    return node.op == Op::divide || node.op == Op::root ||
           (node.op == Op::table && node.function->name == "log");
}

/// The size of one node, or the gap between two, as a function of inputs that stand still.
class Descent {
public:
    Descent(const Graph& graph, const std::vector<NodeId>& sides)
        : graph_(graph), sides_(sides), values_(graph.nodes().size()), steps_(graph.needed_for(sides)) {
        for (std::size_t i = 0; i < graph.inputs().size(); ++i) {
            if (std::erase(steps_, graph.inputs()[i].node) != 0) columns_.push_back(i);
        }
    }

    /// Moves one input at a time, by ever shorter strides, until about `most_work` nodes are worked out.
    void descend(std::vector<double>& inputs, std::size_t most_work) {
        work_ = 0;
        double least = height(inputs);
        for (double stride = 0.25; stride > 0x1p-24 && work_ < most_work;) {
            const double before = least;
            for (const std::size_t column : columns_) {
                const Range range = range_at(column);
                for (const double way : {-stride, stride}) {
                    const double kept = inputs[column];
                    inputs[column] =
                        std::clamp(kept + way * (range.most - range.least), range.least, range.most);
                    const double found = height(inputs);
                    if (!(found < least)) inputs[column] = kept;
                    least = std::fmin(least, found);
                }
            }
            if (!(least < before)) stride /= 2;
        }
    }

    bool beats_nearest_special_value(std::vector<double> inputs) {
        const double own = height(inputs);
        for (const std::size_t column : columns_) {
            const auto [least, most] = range_at(column);
            const std::array marks{std::clamp(0.0, least, most), least, most};
            inputs[column] =
                std::ranges::min(marks, {}, [&](double mark) { return std::abs(mark - inputs[column]); });
        }
        return own < 0.99 * height(inputs);
    }

private:
    Range range_at(std::size_t column) const { return graph_[graph_.inputs()[column].node].range; }

    double height(const std::vector<double>& inputs) {
        for (const std::size_t column : columns_) values_[graph_.inputs()[column].node] = inputs[column];
        for (const NodeId id : steps_) {
            const Node& node = graph_[id];
            std::array<double, 3> operands{};
            for (std::size_t i = 0; i < node.operands.size(); ++i) operands.at(i) = values_[node.operands[i]];
            values_[id] =
                node.op == Op::delay || node.op == Op::accumulate ? operands[0] : value_of(node, operands);
        }
        work_ += 1 + steps_.size();
        return std::abs(values_[sides_.front()] - (sides_.size() > 1 ? values_[sides_.back()] : 0));
    }

    const Graph& graph_;
    std::vector<NodeId> sides_;
    std::vector<double> values_;
    std::vector<NodeId> steps_;
    /// The inputs that matter.
    std::vector<std::size_t> columns_;
    std::size_t work_ = 0;
};

}  // namespace

std::vector<bool> sensitive_nodes(const Graph& graph) {
    std::vector<bool> sensitive(graph.nodes().size());
    for (NodeId id = sensitive.size(); id-- > 0;) {
        if (is_steep_near_zero(graph[id])) sensitive[graph[id].operands.back()] = true;
        if (!sensitive[id]) continue;
        for (const NodeId operand : graph[id].operands) sensitive[operand] = true;
    }
    return sensitive;
}

std::vector<std::vector<double>> corner_cases(const Graph& graph, const Source& starts) {
    constexpr std::size_t descents = 8;
    constexpr std::size_t all_work = 8'000'000;
    std::set<std::vector<NodeId>> sensitive;
    for (const NodeId id : graph.live()) {
        const Node& node = graph[id];
        if (node.compares() || node.op == Op::minimum || node.op == Op::maximum)
            sensitive.insert(node.operands);
        if (is_steep_near_zero(node) || node.op == Op::table)
            sensitive.insert(std::vector{node.operands.back()});
    }
    std::vector<std::vector<double>> corners;
    std::vector<double> inputs(graph.inputs().size());
    // One stride of one descent may take the whole graph, so a large one has only some of its places tried.
    constexpr std::size_t large = 1000;
    const std::size_t skip = graph.nodes().size() > large ? 1 + sensitive.size() / 64 : 1;
    for (std::size_t number = 0; const std::vector<NodeId>& sides : sensitive) {
        if (number++ % skip != 0) continue;
        Descent descent(graph, sides);
        for (std::size_t i = 0; i < descents; ++i) {
            starts(inputs);
            descent.descend(inputs, all_work / descents * skip / sensitive.size());
            if (descent.beats_nearest_special_value(inputs)) corners.push_back(inputs);
        }
    }
    return corners;
}

}  // namespace slicebank::dataflow
