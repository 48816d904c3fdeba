#include "platform/dataflow/analysis/ties.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>

#include <fmt/core.h>

#include "models/core/error.hpp"
#include "platform/dataflow/analysis/samples.hpp"
#include "platform/dataflow/language/reference.hpp"

namespace slicebank::dataflow {
namespace {

constexpr std::size_t gap_samples = 32'768;

/// For each comparison, the smallest 32nd of its gaps on uniform samples, the largest on top.
std::vector<std::priority_queue<double>> smallest_gaps(const Graph& graph,
                                                       const std::vector<NodeId>& comparisons) {
    const Source samples = uniform_samples(graph, 0x71e'5eed);
    Reference reference(graph);
    std::vector<double> inputs(graph.inputs().size());
    std::vector<std::priority_queue<double>> gaps(graph.nodes().size());
    const std::size_t skipped = warm_up(graph);
    for (std::size_t sample = 0; sample < skipped + gap_samples; ++sample) {
        samples(inputs);
        const std::span<const double> values = reference.step(inputs);
        if (sample < skipped) continue;
        for (const NodeId id : comparisons) {
            const double gap = std::abs(values[graph[id].operands[0]] - values[graph[id].operands[1]]);
            if (gaps[id].size() < gap_samples / 32) {
                gaps[id].push(gap);
            } else if (gap < gaps[id].top()) {
                gaps[id].pop();
                gaps[id].push(gap);
            }
        }
    }
    return gaps;
}

/// For each node, about how many samples' outputs hang on one of its values, through delays and sums.
std::vector<double> spreads_of(const Graph& graph, const std::vector<NodeId>& live) {
    std::vector<double> direct(graph.nodes().size());
    std::vector<double> spreads(direct.size());
    for (const Port& port : graph.outputs()) direct[port.node] = 1;
    for (std::size_t left = live.size(); left-- > 0;) {
        const NodeId id = live[left];
        const Node& node = graph[id];
        constexpr double most = Graph::max_samples;
        const double spread = node.loop != 0 ? most : std::min(spreads[id] + direct[id], most);
        spreads[id] = spread;
        for (const NodeId operand : node.operands) {
            if (node.op == Op::delay) {
                spreads[operand] += spread;
            } else {
                const double held = node.op == Op::accumulate ? node.number / 2 : 0;
                direct[operand] = std::max(direct[operand], spread + held);
            }
        }
    }
    return spreads;
}

}  // namespace

Ties ties_of(const Graph& graph) {
    const std::vector<NodeId> live = graph.live();
    std::vector<NodeId> comparisons = live;
    std::erase_if(comparisons, [&](NodeId id) { return !graph[id].compares(); });
    if (comparisons.empty()) return {};

    const std::vector<double> spreads = spreads_of(graph, live);
    auto gaps = smallest_gaps(graph, comparisons);
    Ties ties{std::vector<double>(gaps.size()), std::vector<double>(gaps.size())};
    for (const NodeId id : comparisons) {
        ties.close[id] = gaps[id].top();
        while (static_cast<double>(gaps[id].size()) > tie_share * gap_samples) gaps[id].pop();
        if (gaps[id].top() == 0) {
            throw Error(fmt::format(
                "{} has equal sides in more than {:g} % of the samples, where rounding would decide it; move "
                "the threshold off the value that repeats, as in '> 0.001' for '> 0'.",
                graph.mention(id), 100 * tie_share));
        }
        double widest = std::numeric_limits<double>::min();
        for (const NodeId operand : graph[id].operands) {
            const Range range = graph[operand].range;
            widest = std::max({widest, (range.most - range.least) * 0x1p-14, range.magnitude() * 0x1p-24});
        }
        // Rarer gaps than the samples show follow the power law of those that they do, as x^2 does near 0.
        const double rare = gaps[id].top();
        const double exponent = std::clamp(std::log(ties.close[id] / rare) / std::log(32), 1.0, 4.0);
        const double rarer_by = spreads[id] * static_cast<double>(comparisons.size());
        // Halved, so that a gap that repeats stays outside.
        ties.bands[id] = std::min(widest, rare / 2 / std::pow(rarer_by, exponent));
    }
    return ties;
}

std::size_t warm_up(const Graph& graph) {
    return std::min(graph.longest_memory({Op::delay}), 16 * Graph::max_samples);
}

}  // namespace slicebank::dataflow
