#include "platform/dataflow/hardware/datapath.hpp"

#include <array>

#include <fmt/core.h>

#include "platform/dataflow/hardware/operators.hpp"
#include "platform/dataflow/hardware/synthesis.hpp"

namespace slicebank::dataflow {
namespace {

/// The valid bit of the sample whose result is about to enter a cell's register.
Wire valid_bit_at(const Cell& cell) {
    return {.tap = cell.ready - 2};
}

std::uint64_t count_overflows(std::span<const Wide> results, std::span<const Word> valid, Format format) {
    return vectorised([=](auto /*bytes*/) {
        Wide count = 0;
        for (std::size_t edge = 0; edge < results.size(); ++edge)
            count += valid[edge] & (format.saturate(results[edge]) != results[edge] ? 1 : 0);
        return static_cast<std::uint64_t>(count);
    });
}

}  // namespace

Datapath::Datapath(const Graph& graph, const Netlist& netlist)
    : graph_(graph), netlist_(netlist), units_(netlist.cells.size()) {
    const std::vector<std::vector<Stretch>> plans = plan_lines(netlist);
    for (std::size_t i = 0; i < units_.size(); ++i) {
        const Cell& cell = netlist.cells[i];
        if (cell.op == Op::constant) continue;
        units_[i].op = operator_for(cell);
        units_[i].line.emplace(cell.format, plans[i]);
    }
}

Word Datapath::read(const Wire& wire) const {
    const auto& line = units_[wire.cell].line;
    return line ? line->stage(wire.tap) : static_cast<Word>(netlist_.cells[wire.cell].number);
}

std::span<const Word> Datapath::wave(const Wire& wire) const {
    const Unit& unit = units_[wire.cell];
    return unit.line ? unit.line->wave(wire.tap) : unit.wave.before();
}

void Datapath::settle(std::span<const Word> inputs) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        units_[netlist_.inputs[i]].result = inputs[i];
        units_[netlist_.inputs[i]].holds_sample = inputs[0] != 0;
    }
    for (std::size_t i = 0; i < units_.size(); ++i) {
        const Cell& cell = netlist_.cells[i];
        Unit& unit = units_[i];
        if (!cell.operands.empty()) {
            fpga::Operator::Operands operands{};
            std::ranges::transform(cell.operands, operands.begin(),
                                   [&](const Wire& wire) { return read(wire); });
            unit.result = unit.op->settle(operands);
            unit.holds_sample = read(valid_bit_at(cell)) != 0;
        }
        if (unit.line)
            unit.line->settle(cell.is_gated && !unit.holds_sample ? 0 : cell.format.saturate(unit.result));
    }
}

void Datapath::tick() {
    for (std::size_t i = 0; i < units_.size(); ++i) {
        Unit& unit = units_[i];
        if (!unit.line) continue;
        const Word word = netlist_.cells[i].format.saturate(unit.result);
        if (unit.holds_sample && word != unit.result && !netlist_.cells[i].operands.empty()) ++unit.overflows;
        unit.op->tick();
        unit.line->tick();
    }
}

void Datapath::run(std::span<const std::span<const Word>> inputs) {
    const std::size_t cycles = inputs.front().size();
    results_.resize(cycles);
    for (std::size_t i = 0; i < inputs.size(); ++i)
        run_cell(netlist_.inputs[i], {inputs[i], inputs[i], inputs[i]}, inputs[0]);
    for (std::size_t i = 0; i < units_.size(); ++i) {
        const Cell& cell = netlist_.cells[i];
        if (cell.op == Op::constant) {
            const std::array word{static_cast<Word>(cell.number)};
            std::ranges::fill(units_[i].wave.start(word, cycles), word[0]);
        }
        if (cell.operands.empty()) continue;
        fpga::Operator::OperandWaves operands;
        for (std::size_t k = 0; k < operands.size(); ++k)
            operands[k] = wave(cell.operands[k % cell.operands.size()]);
        run_cell(i, operands, wave(valid_bit_at(cell)));
        units_[i].overflows += count_overflows(results_, wave(valid_bit_at(cell)), cell.format);
    }
}

void Datapath::run_cell(std::size_t index, fpga::Operator::OperandWaves operands,
                        std::span<const Word> valid) {
    Unit& unit = units_[index];
    unit.op->run(operands, results_, scratch_);
    if (netlist_.cells[index].is_gated) {
        for (std::size_t edge = 0; edge < results_.size(); ++edge) results_[edge] *= valid[edge];
    }
    unit.line->run(results_.size(), [results = results_.data(), format = netlist_.cells[index].format](
                                        std::size_t edge) { return format.saturate(results[edge]); });
}

std::vector<NodeId> Datapath::overflowed() const {
    std::vector<NodeId> nodes;
    for (std::size_t i = 0; i < units_.size(); ++i) {
        if (units_[i].overflows > 0) nodes.push_back(netlist_.cells[i].node.value());
    }
    return nodes;
}

void Datapath::declare(const Scope& scope) const {
    const auto show = [this](const Scope& where, std::string_view name, const Wire& wire,
                             std::string_view description) {
        const unsigned bits = wire.format.bits();
        where.probe({name, bits, description},
                    [this, wire, bits] { return Logic{to_bits(read(wire), bits)}; });
    };
    const Scope outputs = scope.child("outputs");
    show(scope, "valid", netlist_.outputs[0], "the outputs hold a sample's results");
    for (std::size_t i = 0; i < graph_.outputs().size(); ++i)
        show(outputs, graph_.outputs()[i].name, netlist_.outputs[i + 1], "an output, at the last stage");

    const Scope nodes = scope.child("nodes");
    for (const auto& [id, wire] : named_wires(graph_, netlist_)) {
        for (const std::string& name : graph_[id].names)
            show(nodes, name, wire, "a named node, at its own stage");
    }
    const bool is_compact = netlist_.style == Style::compact;
    if (is_compact) scope.use(fpga::flip_flops, footprint_of(netlist_).operator_flip_flops);
    const Scope cells = scope.child("cells");
    for (std::size_t i = 0; i < units_.size(); ++i) {
        const Cell& cell = netlist_.cells[i];
        if (!units_[i].line) continue;
        const Scope own =
            cells.child(fmt::format("{}{}", cell.node ? name_of(graph_[*cell.node].op) : "valid", i));
        show(own, "q", {i, cell.format}, "a cell's register");
        own.count(overflows, units_[i].overflows);
        is_compact ? units_[i].op->declare_activity(own) : units_[i].op->declare(own);
        units_[i].line->declare(own);
    }
}

}  // namespace slicebank::dataflow
