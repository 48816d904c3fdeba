// A number type that records what is done with it, so that ordinary arithmetic builds a graph.
#pragma once

#include <optional>
#include <string>

#include "platform/dataflow/language/graph.hpp"

namespace slicebank::dataflow {

/// A node of a graph, or a plain number. What can be worked out beforehand stays a number.
class Expr {
public:
    Expr(double number = 0) : number_(number) {}
    Expr(Graph& graph, NodeId node) : graph_(&graph), node_(node) {}

    std::optional<double> number() const { return graph_ == nullptr ? std::optional(number_) : std::nullopt; }
    Graph* graph() const { return graph_; }

    /// Makes a constant of a number.
    NodeId node_in(Graph& graph) const;

private:
    Graph* graph_ = nullptr;
    NodeId node_ = 0;
    double number_ = 0;
};

Expr input(Graph& graph, std::string name, Range range);
void output(Graph& graph, std::string name, Expr value);

Expr operator+(Expr a, Expr b);
Expr operator-(Expr a, Expr b);
Expr operator-(Expr a);

/// By a power of 2 it is a shift.
Expr operator*(Expr a, Expr b);

/// By a number it is a product.
Expr operator/(Expr a, Expr b);

/// 1 or 0.
Expr operator<(Expr a, Expr b);
Expr operator<=(Expr a, Expr b);
Expr operator>(Expr a, Expr b);
Expr operator>=(Expr a, Expr b);

/// A condition that is no comparison holds when it is above 1/2.
Expr select(Expr condition, Expr if_true, Expr if_false);
Expr minimum(Expr a, Expr b);
Expr maximum(Expr a, Expr b);
Expr abs(Expr a);
Expr sqrt(Expr a);

/// The value of so many samples ago, and 0 before the first.
Expr delay(Expr a, double samples);

/// A delay of a value that is yet to be made, and that `feed` then gives it. See `bound_loops`.
Expr feedback(Graph& graph, double samples);
void feed(Expr delayed, Expr a);

/// The running sum, which starts afresh after so many samples.
Expr accumulate(Expr a, double samples);

/// The function, interpolated in a table.
Expr table(const Function& function, Expr a);

/// Promises that the value stays within a range. A word that it then leaves counts an overflow.
Expr within(Expr value, double least, double most);

Expr named(std::string name, Expr value);

}  // namespace slicebank::dataflow
