#include "platform/dataflow/analysis/error_bound.hpp"

#include <algorithm>
#include <cmath>

#include "platform/dataflow/hardware/bounds.hpp"

namespace slicebank::dataflow {
namespace {

/// The most by which a cell's word differs from the exact operation on its operands' words.
double rounding_in(const Graph& graph, const Netlist& netlist, const Cell& cell,
                   const std::vector<Bounds>& bounds) {
    const Node& node = graph[cell.node.value()];
    const Format format = cell.format;
    const double step = to_real(1, format);
    const auto off = [&](const Cell& constant) {
        return std::abs(to_real(static_cast<Word>(constant.number), constant.format) -
                        graph[constant.node.value()].number);
    };
    if (cell.op == Op::constant) return off(cell);
    if (cell.op == Op::input)
        return std::max(step / 2, node.range.most - static_cast<double>(format.most()) * step);
    // The gate of a delay.
    if (cell.op == Op::select) return 0;

    const Format a = cell.operands[0].format;
    const Format b = cell.operands[1].format;
    const auto cut = [&](int fraction) { return std::max(0.0, step - std::ldexp(1, -fraction)); };
    if (cell.op != Op::multiply) return cut(a.fraction) + cut(b.fraction);
    const std::size_t factor = netlist.cells[cell.operands[0].cell].op == Op::constant ? 0 : 1;
    const Cell& constant = netlist.cells[cell.operands[factor].cell];
    const Wire& value = cell.operands[1 - factor];
    const auto [least, most] = bounds_on(value, bounds);
    return cut(a.fraction + b.fraction) +
           off(constant) * static_cast<double>(std::max(most, -least)) * to_real(1, value.format);
}

}  // namespace

std::optional<ErrorBound> ErrorBound::of(const Graph& graph) {
    const std::vector<NodeId> live = graph.live();
    if (std::ranges::none_of(live, [&](NodeId id) { return graph[id].op == Op::delay; })) return std::nullopt;
    std::vector<Link> links;
    std::vector<bool> is_output(graph.nodes().size());
    for (const Port& port : graph.outputs()) is_output[port.node] = true;
    for (const NodeId id : live) {
        const std::vector<Link> terms = terms_of(graph, id);
        if (graph[id].promise || (terms.empty() && !graph[id].operands.empty())) return std::nullopt;
        links.insert(links.end(), terms.begin(), terms.end());
    }
    LinearSystem system(links, LinearSystem::Direction::upstream);
    ErrorBound bound(graph);
    for (const NodeId id : live) {
        const Node& node = graph[id];
        const bool is_wiring = node.op == Op::delay || node.op == Op::shift;
        if (!is_output[id] && (!node.awaits_range || is_wiring)) continue;
        auto causes = system.responses_to(id);
        if (!causes) return std::nullopt;
        bound.watched_.push_back({id, is_output[id], std::move(*causes)});
    }
    return bound;
}

double ErrorBound::worst(const Netlist& netlist) const {
    const Graph& graph = *graph_;
    const std::vector<Bounds> bounds = bounds_of(netlist);
    std::vector<double> roundings(graph.nodes().size());
    for (std::size_t i = 1; i < netlist.cells.size(); ++i) {
        const Cell& cell = netlist.cells[i];
        const Node& node = graph[cell.node.value()];
        if (node.op == Op::delay) continue;
        if (!node.awaits_range && !bounds[i].fit(cell.format)) return HUGE_VAL;
        roundings[*cell.node] = rounding_in(graph, netlist, cell, bounds);
    }
    double worst = 0;
    for (const auto& [id, is_output, causes] : watched_) {
        double error = 0;
        for (const LinearSystem::Response& cause : causes) error += cause.gain() * roundings[cause.node];
        const Format format = netlist.of_node[id].format;
        const double room =
            static_cast<double>(format.most()) * to_real(1, format) - graph[id].range.magnitude();
        if (graph[id].awaits_range && error > room) return HUGE_VAL;
        if (is_output) worst = std::max(worst, error);
    }
    return worst;
}

}  // namespace slicebank::dataflow
