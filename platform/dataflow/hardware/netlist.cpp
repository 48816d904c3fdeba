#include "platform/dataflow/hardware/netlist.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <stdexcept>

#include "platform/dataflow/hardware/schedule.hpp"
#include "platform/dataflow/hardware/segments.hpp"

namespace slicebank::dataflow {
namespace {

constexpr int any_fraction = std::numeric_limits<int>::max();

/// Holds values up to `size`, and a little more for rounding. Bits finer than `finest` would all be 0.
Format format_for(double size, bool is_signed, unsigned digits, int finest) {
    const int whole = size > 0 ? std::ilogb(size * (1 + 0x1p-10)) + 1 : 0;
    const int fraction = std::min(static_cast<int>(digits) - whole, finest);
    return {static_cast<unsigned>(std::max(1, whole + fraction)), fraction, is_signed};
}

class Lowering {
public:
    Lowering(const Graph& graph, const WordLengths& words, Style style)
        : graph_(graph), words_(words), fed_back_(graph.nodes().size()), of_flags_(fed_back_.size()) {
        netlist_.style = style;
        netlist_.of_node.resize(graph.nodes().size());
        netlist_.cells.reserve(graph.nodes().size() + 1);
        valid_ = place({.op = Op::input, .range = {0, 1}});
        for (const NodeId id : graph.live()) {
            current_ = id;
            of_flags_[id] = is_of_flags(graph[id]);
            netlist_.of_node[id] = graph.feeds_back(id) ? fed_back(id) : wire_for(graph[id]);
        }
    }

    Netlist finish() && {
        if (netlist_.has_feedback) close_loops();
        netlist_.inputs = {valid_.cell};
        netlist_.outputs = {valid_};
        for (const Port& port : graph_.inputs()) netlist_.inputs.push_back(netlist_.of_node[port.node].cell);
        for (const Port& port : graph_.outputs()) netlist_.outputs.push_back(netlist_.of_node[port.node]);
        schedule(netlist_);
        return std::move(netlist_);
    }

private:
    /// Until the loops are closed, a wire from a node that has no cell yet comes from this plus the node.
    static constexpr std::size_t unplaced = std::size_t{1} << 32U;

    Wire place(Cell cell) {
        cell.node = current_;
        netlist_.cells.push_back(std::move(cell));
        return {netlist_.cells.size() - 1, netlist_.cells.back().format};
    }

    /// That of a node which is fed back is needed before its operands have theirs.
    Format format_of(NodeId id, int finest = any_fraction) const {
        const Node& node = graph_[id];
        if (node.compares()) return {};
        return format_for(node.range.magnitude(), node.is_signed, words_[id],
                          fed_back_[id] ? any_fraction : finest);
    }

    Format own_format(int finest = any_fraction) const { return format_of(*current_, finest); }

    /// Follows the wiring of shifts and delays to the node that has a cell, or will have.
    Wire fed_back(NodeId delay) {
        unsigned lag = 0;
        int shift = 0;
        NodeId id = delay;
        for (; graph_[id].op == Op::delay || graph_[id].op == Op::shift; id = graph_[id].operands[0]) {
            if (graph_[id].op == Op::delay) lag += static_cast<unsigned>(graph_[id].number);
            if (graph_[id].op == Op::shift) shift += static_cast<int>(graph_[id].number);
        }
        netlist_.has_feedback = true;
        if (id > delay) fed_back_[id] = true;
        Format format = id > delay ? format_of(id) : netlist_.of_node[id].format;
        format.fraction -= shift;
        return {unplaced + id, format, lag};
    }

    void close_loops() {
        const auto close = [&](Wire& wire) {
            if (wire.cell < unplaced) return;
            wire.cell = netlist_.of_node[wire.cell - unplaced].cell;
            netlist_.cells[wire.cell].is_gated = true;
        };
        for (Cell& cell : netlist_.cells) std::ranges::for_each(cell.operands, close);
        std::ranges::for_each(netlist_.of_node, close);
    }

    bool is_of_flags(const Node& node) const {
        if (node.compares()) return true;
        const std::span<const NodeId> values =
            std::span(node.operands).subspan(node.op == Op::select ? 1 : 0);
        return !values.empty() && std::ranges::all_of(values, [&](NodeId id) {
            return of_flags_[id] || graph_[id].op == Op::constant;
        });
    }

    /// With a few bits that come of comparisons, a product is a few gates. That operand comes first.
    Wire product(const Node& node, std::vector<Wire> in) {
        constexpr unsigned most_bits = 8;
        const Format format = own_format(in[0].format.fraction + in[1].format.fraction);
        const auto bits = [&](std::size_t i) {
            return of_flags_[node.operands[i]] ? in[i].format.bits() : 32;
        };
        if (netlist_.style == Style::as_written) return place({Op::multiply, format, std::move(in)});
        const bool is_small = std::min(bits(0), bits(1)) <= most_bits;
        // Where either could be split over two slices, the first is not. A constant's high part is often
        // just 1.
        if (is_small ? bits(1) < bits(0) : graph_[node.operands[1]].op == Op::constant)
            std::swap(in[0], in[1]);
        return place({is_small ? Op::small_product : Op::multiply, format, std::move(in)});
    }

    bool is_zero(const Wire& wire) const {
        return wire.cell < unplaced && netlist_.cells[wire.cell].op == Op::constant &&
               netlist_.cells[wire.cell].number == 0;
    }

    /// The finest fraction worth having in a sum or a choice, if no operand is to move by more than a word.
    int common_fraction(std::span<const Wire> operands) const {
        std::optional<int> finest;
        int coarsest = any_fraction;
        for (const Wire& operand : operands) {
            if (is_zero(operand)) continue;
            finest = std::max(finest.value_or(operand.format.fraction), operand.format.fraction);
            coarsest = std::min(coarsest, operand.format.fraction);
        }
        return finest ? std::min(*finest, coarsest + static_cast<int>(Format::max_digits) - 1) : 0;
    }

    Wire constant(double value, Format format) {
        Wide word = to_word(value, format);
        for (; word % 2 == 0 && format.digits > 1; word /= 2) {
            --format.digits;
            --format.fraction;
        }
        return place({.op = Op::constant, .format = format, .number = word});
    }

    Wire aligned(Op op, std::vector<Wire> operands) {
        const Format format =
            own_format(common_fraction(std::span(operands).subspan(op == Op::select ? 1 : 0)));
        return place({op, format, std::move(operands)});
    }

    /// What passes ahead of the first sample is not 0 in general, so a gate keeps it out. All delays of a
    /// value tap that gate's register. In a compact netlist the gate is the reset of the value's own
    /// register.
    Wire delayed(NodeId operand, unsigned samples) {
        const Wire& value = netlist_.of_node[operand];
        if (netlist_.style == Style::compact || graph_[operand].awaits_range) {
            if (value.cell < unplaced) netlist_.cells[value.cell].is_gated = true;
            return {value.cell, value.format, value.lag + samples};
        }
        if (!gates_.contains(operand))
            gates_[operand] = place({Op::select, value.format, {valid_, value, constant(0, {})}});
        return {gates_[operand].cell, value.format, samples};
    }

    Wire lookup(Wire operand, const Segments& segments, const std::vector<double>& values, int finest) {
        const auto [least, most] = std::ranges::minmax(values);
        Cell cell{.op = Op::table,
                  .format = format_for(std::max(most, -least), least < 0, Format::max_digits, finest),
                  .operands = {operand},
                  .number = segments.first,
                  .step_bits = segments.step_bits};
        for (const double value : values) cell.table.push_back(to_word(value, cell.format));
        return place(std::move(cell));
    }

    /// The operand's high bits choose a segment, and its low bits the place along it.
    Wire interpolated(const Node& node, Wire operand) {
        const Format format = own_format();
        const Segments segments = segments_of(*node.function, graph_[node.operands[0]].range, operand.format,
                                              std::exp2(-format.fraction));
        const Wire start = lookup(operand, segments, segments.starts, format.fraction);
        const Wire rise = lookup(operand, segments, segments.rises, format.fraction);
        const Wire along = place(
            {Op::low_bits, {segments.step_bits, static_cast<int>(segments.step_bits), false}, {operand}});
        return aligned(Op::add, {start, place({Op::multiply, rise.format, {rise, along}})});
    }

    Wire wire_for(const Node& node) {
        std::vector<Wire> in;
        for (const NodeId operand : node.operands) in.push_back(netlist_.of_node[operand]);
        const auto count = static_cast<int>(node.op == Op::constant ? 0 : node.number);
        switch (node.op) {
            case Op::input: return place({.op = Op::input, .format = own_format(), .range = node.range});
            case Op::constant: return constant(node.number, own_format());
            case Op::add:
            case Op::subtract:
            case Op::select:
            case Op::minimum:
            case Op::maximum:
            case Op::absolute: return aligned(node.op, in);
            case Op::multiply: return product(node, in);
            case Op::divide:
            case Op::root: return place({node.op, own_format(), in});
            case Op::less:
            case Op::at_most: return place({node.op, Format{}, in, common_fraction(in)});
            case Op::accumulate:
                return place({Op::accumulate, own_format(in[0].format.fraction), {in[0], valid_}, count});
            case Op::delay: return delayed(node.operands[0], static_cast<unsigned>(count));
            case Op::table: return interpolated(node, in[0]);
            case Op::shift: in[0].format.fraction -= count; return in[0];
            case Op::low_bits:
            case Op::small_product: break;
        }
        throw std::logic_error("only a netlist has this operation");
    }

    const Graph& graph_;
    const WordLengths& words_;
    std::vector<bool> fed_back_;
    /// Made of comparisons and constants alone.
    std::vector<bool> of_flags_;
    Netlist netlist_;
    Wire valid_;
    std::map<NodeId, Wire> gates_;
    std::optional<NodeId> current_;
};

}  // namespace

WordLengths uniform_words(const Graph& graph, unsigned digits) {
    WordLengths words(graph.nodes().size(), digits);
    return words;
}

Word to_word(double value, Format format) {
    const double steps = std::floor(std::ldexp(value, format.fraction) + 0.5);
    return static_cast<Word>(
        std::clamp(steps, static_cast<double>(format.least()), static_cast<double>(format.most())));
}

double to_real(Word word, Format format) {
    return std::ldexp(word, -format.fraction);
}

Netlist lower(const Graph& graph, const WordLengths& words, Style style) {
    return Lowering(graph, words, style).finish();
}

std::vector<std::pair<NodeId, Wire>> named_wires(const Graph& graph, const Netlist& netlist) {
    // Only what is read of a compact line is sure to be outside its RAMs.
    std::map<std::pair<std::size_t, unsigned>, unsigned> first_taps;
    const auto note = [&](const Wire& wire) {
        unsigned& tap = first_taps.try_emplace({wire.cell, wire.lag}, wire.tap).first->second;
        tap = std::min(tap, wire.tap);
    };
    for (const Cell& cell : netlist.cells) std::ranges::for_each(cell.operands, note);
    std::ranges::for_each(netlist.outputs, note);

    std::vector<std::pair<NodeId, Wire>> named;
    for (const NodeId id : graph.live()) {
        Wire wire = netlist.of_node[id];
        wire.tap = wire.lag;
        if (wire.lag > 0 && (netlist.style == Style::compact || netlist.has_feedback)) {
            const auto read = first_taps.find({wire.cell, wire.lag});
            if (read == first_taps.end()) continue;
            wire.tap = read->second;
        }
        if (!graph[id].names.empty()) named.emplace_back(id, wire);
    }
    return named;
}

}  // namespace slicebank::dataflow
