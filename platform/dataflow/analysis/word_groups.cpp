#include "platform/dataflow/analysis/word_groups.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace slicebank::dataflow {
namespace {

/// About the steepest that a node is in one operand.
double slope_of(const Graph& graph, const Node& node, std::size_t operand) {
    const auto range = [&](std::size_t index) { return graph[node.operands[index]].range; };
    const double most = node.range.magnitude();
    const auto least_size = [](Range of) { return std::min(std::abs(of.least), std::abs(of.most)); };
    switch (node.op) {
        case Op::multiply: return range(1 - operand).magnitude();
        case Op::divide: return (operand == 0 ? 1 : most) / least_size(range(1));
        case Op::root: return 0.5 / std::max({node.range.least, most * 0x1p-10, 1e-30});
        case Op::shift: return std::exp2(node.number);
        case Op::accumulate: return node.number;
        case Op::table: return std::max(1.0, most);
        default: return 1;
    }
}

int kind_of(Op op) {
    switch (op) {
        case Op::input: return 0;
        case Op::constant: return 1;
        case Op::multiply: return 2;
        case Op::divide:
        case Op::root:
        case Op::table: return 3;
        default: return 4;
    }
}

/// For each node, the most that a watched one changes with it along one path.
std::vector<double> gains_of(const Graph& graph, const std::vector<NodeId>& watched) {
    std::vector<double> gains(graph.nodes().size());
    for (const NodeId id : watched) gains[id] = 1;
    // The second pass has what is fed back.
    for (int pass = 0; pass < 2; ++pass) {
        for (NodeId id = gains.size(); id-- > 0;) {
            const Node& node = graph[id];
            for (std::size_t i = 0; i < node.operands.size(); ++i) {
                double& gain = gains[node.operands[i]];
                gain = std::max(gain, std::min(gains[id] * slope_of(graph, node, i), 1e100));
            }
        }
    }
    return gains;
}

}  // namespace

std::vector<WordGroup> group_words(const Graph& graph, const std::vector<NodeId>& words,
                                   const std::vector<NodeId>& watched, std::size_t most) {
    std::vector<WordGroup> groups;
    if (words.size() <= most) {
        for (const NodeId id : words) groups.push_back({id});
        return groups;
    }
    const std::vector<double> gains = gains_of(graph, watched);
    for (int bits_alike = 1;; bits_alike += 1 + bits_alike / 4) {
        std::map<std::pair<int, int>, WordGroup> alike;
        for (const NodeId id : words) {
            const double reach = std::clamp(gains[id] * graph[id].range.magnitude(), 0x1p-100, 0x1p100);
            alike[{kind_of(graph[id].op), (100 + std::ilogb(reach)) / bits_alike}].push_back(id);
        }
        if (alike.size() > most) continue;
        for (auto& [key, group] : alike) groups.push_back(std::move(group));
        return groups;
    }
}

}  // namespace slicebank::dataflow
