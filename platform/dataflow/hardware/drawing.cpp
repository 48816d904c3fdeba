#include "platform/dataflow/hardware/drawing.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "models/fpga/arithmetic/multiplier.hpp"
#include "platform/dataflow/hardware/schedule.hpp"

namespace slicebank::dataflow {
namespace {

std::string operation_of(const Node& node, const Cell& cell) {
    switch (node.op) {
        case Op::table: return fmt::format("{} table", node.function->name);
        case Op::shift:
        case Op::delay:
        case Op::accumulate: return fmt::format("{} {}", name_of(node.op), node.number);
        case Op::multiply:
            if (cell.op == Op::small_product) return "multiply, in LUTs";
            return fmt::format("multiply, {} DSP",
                               fpga::Multiplier::slices(cell.operands[0].format, cell.operands[1].format));
        default: return std::string(name_of(node.op));
    }
}

std::string_view colour_of(Op op) {
    if (op == Op::multiply || op == Op::table) return "#cfe3ff";
    if (op == Op::divide || op == Op::root) return "#ffe0b8";
    return op == Op::input ? "#d5f0d0" : "#f2f2f2";
}

std::string box_for(const Graph& graph, const Netlist& netlist, NodeId id) {
    const Node& node = graph[id];
    const Wire& wire = netlist.of_node[id];
    const Cell& cell = netlist.cells[wire.cell];
    if (node.op == Op::constant) {
        return fmt::format("  n{} [shape=plain, style=\"\", label=\"{:.9g}\\n{}\"];\n", id,
                           to_real(static_cast<Word>(cell.number), wire.format), to_string(wire.format));
    }
    return fmt::format("  n{} [fillcolor=\"{}\", label=\"{}{}{} (cell {})\\n{} {}\\nstage {}\"];\n", id,
                       colour_of(node.op), fmt::join(node.names, ", "), node.names.empty() ? "" : "\\n",
                       operation_of(node, cell), wire.cell, to_string(wire.format), to_string(node.range),
                       cell.ready);
}

}  // namespace

std::string to_string(Format format) {
    return fmt::format("{}{}.{}", format.is_signed ? 's' : 'u',
                       static_cast<int>(format.bits()) - format.fraction, format.fraction);
}

std::string to_dot(const Graph& graph, const Netlist& netlist) {
    const auto ready = [&](NodeId id) { return netlist.cells[netlist.of_node[id].cell].ready; };
    const auto edge = [&](NodeId from, const std::string& to, unsigned stage) {
        const unsigned delay = graph[from].op == Op::constant ? 0 : stage - std::min(stage, ready(from));
        return fmt::format("  n{} -> {}{};\n", from, to,
                           delay > 0 ? fmt::format(" [label=\" +{}\"]", delay) : "");
    };
    std::string text =
        "digraph datapath {\n  node [shape=box, style=filled, fontname=Helvetica];\n  edge "
        "[fontname=Helvetica];\n";
    for (const NodeId id : graph.live()) {
        text += box_for(graph, netlist, id);
        const Cell& cell = netlist.cells[netlist.of_node[id].cell];
        unsigned start = 0;
        for (const NodeId operand : graph[id].operands) start = std::max(start, ready(operand));
        if (graph[id].loop != 0 && cell.node == id)
            start = std::min(start, cell.ready - latency_of(cell) - 1);
        for (const NodeId operand : graph[id].operands) text += edge(operand, fmt::format("n{}", id), start);
    }
    for (std::size_t i = 0; const auto& [name, node] : graph.outputs()) {
        const std::string box = fmt::format("output{}", i++);
        text += fmt::format("  {} [shape=oval, fillcolor=\"{}\", label=\"{}\\nstage {}\"];\n", box,
                            colour_of(Op::input), name, netlist.depth);
        text += edge(node, box, netlist.depth);
    }
    return text + "}\n";
}

}  // namespace slicebank::dataflow
