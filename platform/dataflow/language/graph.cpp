#include "platform/dataflow/language/graph.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "models/core/error.hpp"
#include "platform/dataflow/language/ranges.hpp"

namespace slicebank::dataflow {
namespace {

void require_size(Range range) {
    const double size = range.magnitude();
    if (size <= Graph::max_magnitude && (size == 0 || size >= 1 / Graph::max_magnitude)) return;
    throw Error(
        fmt::format("a value has the range {}, outside the sizes of {:g} to {:g}; scale the equations.",
                    to_string(range), 1 / Graph::max_magnitude, Graph::max_magnitude));
}

}  // namespace

std::string to_string(Range range) {
    return fmt::format("[{:.6g}, {:.6g}]", range.least + 0.0, range.most + 0.0);
}

std::string_view name_of(Op op) {
    constexpr std::array names{"input",      "constant", "add",      "subtract",     "multiply",
                               "divide",     "root",     "shift",    "less",         "at_most",
                               "select",     "minimum",  "maximum",  "absolute",     "delay",
                               "accumulate", "table",    "low_bits", "small_product"};
    return names.at(static_cast<std::size_t>(op));
}

std::span<const Function> functions() {
    static constexpr std::array all{Function{"sin", [](double x) { return std::sin(x); }},
                                    Function{"cos", [](double x) { return std::cos(x); }},
                                    Function{"atan", [](double x) { return std::atan(x); }},
                                    Function{"tanh", [](double x) { return std::tanh(x); }},
                                    Function{"exp", [](double x) { return std::exp(x); }},
                                    Function{"log", [](double x) { return std::log(x); }}};
    return all;
}

NodeId Graph::add_input(std::string name, Range range) {
    if (range.least >= range.most)
        throw Error(fmt::format("the range {} of {} must go from low to high.", to_string(range), name));
    const NodeId node =
        append({.op = Op::input, .range = range, .is_signed = range.least < 0, .names = {name}});
    inputs_.push_back({std::move(name), node});
    return node;
}

void Graph::add_output(std::string name, NodeId node) {
    this->name(node, name);
    outputs_.push_back({std::move(name), node});
}

NodeId Graph::add(Node node) {
    if (node.op == Op::add || node.op == Op::multiply || node.op == Op::minimum || node.op == Op::maximum)
        std::ranges::sort(node.operands);
    const auto key = std::tuple(node.op, node.operands, node.number, node.function);
    if (const auto found = known_.find(key); found != known_.end()) return found->second;
    node.awaits_range =
        std::ranges::any_of(node.operands, [&](NodeId id) { return nodes_[id].awaits_range; });
    if (!node.awaits_range) node.range = range_of(*this, node);
    node.is_signed = needs_sign(*this, node);
    const NodeId added = append(std::move(node));
    return known_[key] = added;
}

NodeId Graph::add_feedback(double samples) {
    return append({.op = Op::delay, .operands = {nodes_.size()}, .number = samples, .awaits_range = true});
}

bool Graph::has_feedback() const {
    for (NodeId node = 0; node < nodes_.size(); ++node) {
        if (feeds_back(node)) return true;
    }
    return false;
}

void Graph::set_range(NodeId node, Range range) {
    require_size(range);
    nodes_[node].range = range;
}

NodeId Graph::append(Node node) {
    if (nodes_.size() == max_nodes) {
        throw Error(
            fmt::format("the equations have more than the limit of {} operations; split them.", max_nodes));
    }
    require_size(node.range);
    if (node.op == Op::delay) total_delay_ += static_cast<std::size_t>(node.number);
    if (total_delay_ > max_total_delay) {
        throw Error(
            fmt::format("the delays add up to more than the limit of {} samples; take each from the one "
                        "before, as in delay(delay(x, n), n).",
                        max_total_delay));
    }
    nodes_.push_back(std::move(node));
    return nodes_.size() - 1;
}

void Graph::name(NodeId node, std::string name) {
    std::vector<std::string>& names = nodes_[node].names;
    if (std::ranges::find(names, name) == names.end()) names.push_back(std::move(name));
}

void Graph::narrow(NodeId node, Range range) {
    if (range.least <= range.most) {
        const Range before = nodes_[node].promise.value_or(range);
        nodes_[node].promise = {std::max(before.least, range.least), std::min(before.most, range.most)};
        if (nodes_[node].awaits_range && nodes_[node].promise->least <= nodes_[node].promise->most) return;
    }
    Range& known = nodes_[node].range;
    const Range both{std::max(known.least, range.least), std::min(known.most, range.most)};
    if (both.least > both.most || nodes_[node].awaits_range) {
        throw Error(fmt::format("a value in {} cannot lie within {}; correct the promise.", to_string(known),
                                to_string(range)));
    }
    if (nodes_[node].op == Op::input && (both.least > known.least || both.most < known.most)) {
        throw Error(
            fmt::format("the input {} takes all of {}, so it cannot be promised to stay within {}; narrow "
                        "its 'input' line, or write clamp() for within().",
                        in_quotes(label(node)), to_string(known), to_string(range)));
    }
    known = both;
}

std::vector<NodeId> Graph::live() const {
    std::vector<NodeId> ports;
    for (const Port& port : inputs_) ports.push_back(port.node);
    for (const Port& port : outputs_) ports.push_back(port.node);
    return needed_for(ports);
}

std::vector<NodeId> Graph::needed_for(std::span<const NodeId> roots) const {
    std::vector<bool> needed(nodes_.size());
    for (std::vector<NodeId> open(roots.begin(), roots.end()); !open.empty();) {
        const NodeId node = open.back();
        open.pop_back();
        if (needed[node]) continue;
        needed[node] = true;
        open.insert(open.end(), nodes_[node].operands.begin(), nodes_[node].operands.end());
    }
    std::vector<NodeId> found;
    for (NodeId node = 0; node < needed.size(); ++node) {
        if (needed[node]) found.push_back(node);
    }
    return found;
}

std::size_t Graph::longest_memory(std::initializer_list<Op> holding) const {
    std::vector<std::size_t> memory;
    for (const Node& node : nodes_) {
        std::size_t samples = 0;
        for (const NodeId operand : node.operands) {
            if (operand < memory.size()) samples = std::max(samples, memory[operand]);
        }
        if (std::ranges::count(holding, node.op) != 0) samples += static_cast<std::size_t>(node.number);
        memory.push_back(samples);
    }
    return std::ranges::max(memory);
}

std::string Graph::mention(NodeId node) const {
    const Node& meant = nodes_[node];
    std::string text = meant.place.empty() ? "" : fmt::format("{}: ", meant.place);
    if (meant.names.empty() && !meant.place.empty())
        return text += meant.compares() ? "this comparison" : "this term";
    return fmt::format("{}{}{}", text, meant.compares() ? "the comparison " : "", in_quotes(label(node)));
}

std::string Graph::label(NodeId node) const {
    const Node& labelled = nodes_[node];
    return labelled.names.empty() ? fmt::format("{}{}", name_of(labelled.op), node) : labelled.names.front();
}

}  // namespace slicebank::dataflow
