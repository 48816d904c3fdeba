#include "platform/dataflow/language/expr.hpp"

#include <array>
#include <cmath>

#include <fmt/core.h>

#include "models/core/error.hpp"
#include "platform/dataflow/language/reference.hpp"

namespace slicebank::dataflow {
namespace {

/// Adds the operation to its operands' graph, or works it out if they are all numbers.
Expr record(Node node, std::initializer_list<Expr> operands) {
    Graph* graph = nullptr;
    std::array<double, 3> numbers{};
    for (std::size_t i = 0; const Expr& operand : operands) {
        if (operand.graph() != nullptr) graph = operand.graph();
        numbers.at(i++) = operand.number().value_or(0);
    }
    if (graph == nullptr) {
        const double result = value_of(node, numbers);
        if (!std::isfinite(result)) throw Error("these constants give no finite number; correct them.");
        return result;
    }
    for (const Expr& operand : operands) node.operands.push_back(operand.node_in(*graph));
    return {*graph, graph->add(std::move(node))};
}

void require_changing(Op op, Expr a) {
    if (a.number()) throw Error(fmt::format("{} needs a value that changes, not a constant.", name_of(op)));
}

void require_samples(Op op, double samples) {
    const std::size_t most = op == Op::delay ? Graph::max_delay : Graph::max_samples;
    if (samples >= 1 && samples <= static_cast<double>(most) && samples == std::floor(samples)) return;
    throw Error(
        fmt::format("{} takes a whole number of samples from 1 to {}, not {}.", name_of(op), most, samples));
}

Expr over_samples(Op op, Expr a, double samples) {
    require_changing(op, a);
    require_samples(op, samples);
    return record({.op = op, .number = samples}, {a});
}

bool is_same(Expr a, Expr b) {
    return a.graph() != nullptr && b.graph() != nullptr && a.node_in(*a.graph()) == b.node_in(*b.graph());
}

}  // namespace

NodeId Expr::node_in(Graph& graph) const {
    return graph_ != nullptr ? node_ : graph.add({.op = Op::constant, .number = number_});
}

Expr input(Graph& graph, std::string name, Range range) {
    return {graph, graph.add_input(std::move(name), range)};
}

void output(Graph& graph, std::string name, Expr value) {
    graph.add_output(std::move(name), value.node_in(graph));
}

Expr operator+(Expr a, Expr b) {
    if (a.number() == 0) return b;
    if (b.number() == 0) return a;
    return record({Op::add}, {a, b});
}

Expr operator-(Expr a, Expr b) {
    if (b.number() == 0) return a;
    return is_same(a, b) ? Expr(0) : record({Op::subtract}, {a, b});
}

Expr operator-(Expr a) {
    return 0 - a;
}

Expr operator*(Expr a, Expr b) {
    if (a.number()) std::swap(a, b);
    if (a.number() || !b.number()) return record({Op::multiply}, {a, b});
    if (b.number() == 0) return 0;
    int exponent = 0;
    const double mantissa = std::frexp(*b.number(), &exponent);
    if (std::abs(mantissa) != 0.5) return record({Op::multiply}, {a, b});
    const Expr shifted = exponent == 1 ? a : record({.op = Op::shift, .number = exponent - 1.0}, {a});
    return mantissa < 0 ? -shifted : shifted;
}

Expr operator/(Expr a, Expr b) {
    if (b.number() == 0) throw Error("the divisor is zero; correct it.");
    if (b.number() && !a.number()) return a * (1 / *b.number());
    return record({Op::divide}, {a, b});
}

Expr operator<(Expr a, Expr b) {
    return record({Op::less}, {a, b});
}

Expr operator<=(Expr a, Expr b) {
    return record({Op::at_most}, {a, b});
}

Expr operator>(Expr a, Expr b) {
    return b < a;
}

Expr operator>=(Expr a, Expr b) {
    return b <= a;
}

Expr select(Expr condition, Expr if_true, Expr if_false) {
    Graph* const graph = condition.graph();
    if (graph == nullptr) return *condition.number() > 0.5 ? if_true : if_false;
    if (is_same(if_true, if_false)) return if_true;
    if (!(*graph)[condition.node_in(*graph)].compares()) condition = condition > 0.5;
    return record({Op::select}, {condition, if_true, if_false});
}

Expr minimum(Expr a, Expr b) {
    return record({Op::minimum}, {a, b});
}

Expr maximum(Expr a, Expr b) {
    return record({Op::maximum}, {a, b});
}

Expr abs(Expr a) {
    return record({Op::absolute}, {a});
}

Expr sqrt(Expr a) {
    if (a.number().value_or(0) < 0) throw Error("the radicand is a negative constant; correct it.");
    return record({Op::root}, {a});
}

Expr delay(Expr a, double samples) {
    return over_samples(Op::delay, a, samples);
}

Expr feedback(Graph& graph, double samples) {
    require_samples(Op::delay, samples);
    return {graph, graph.add_feedback(samples)};
}

void feed(Expr delayed, Expr a) {
    require_changing(Op::delay, a);
    a.graph()->connect(delayed.node_in(*a.graph()), a.node_in(*a.graph()));
}

Expr accumulate(Expr a, double samples) {
    return over_samples(Op::accumulate, a, samples);
}

Expr table(const Function& function, Expr a) {
    return record({.op = Op::table, .function = &function}, {a});
}

Expr within(Expr value, double least, double most) {
    if (Graph* const graph = value.graph()) graph->narrow(value.node_in(*graph), {least, most});
    return value;
}

Expr named(std::string name, Expr value) {
    if (Graph* const graph = value.graph()) graph->name(value.node_in(*graph), std::move(name));
    return value;
}

}  // namespace slicebank::dataflow
