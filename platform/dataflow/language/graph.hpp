// A function as a graph of operations on real numbers, each with the range that it can take.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace slicebank::dataflow {

using NodeId = std::size_t;

struct Range {
    double least = 0;
    double most = 0;

    double magnitude() const { return most > -least ? most : -least; }
};

std::string to_string(Range range);

/// What a node of a graph does, or a cell of a netlist. A netlist has no cells for shifts and delays, which
/// are wiring, and only a netlist has `low_bits` and `small_product`, which takes no slice.
enum class Op {
    input,
    constant,
    add,
    subtract,
    multiply,
    divide,
    root,
    shift,
    less,
    at_most,
    select,
    minimum,
    maximum,
    absolute,
    delay,
    accumulate,
    table,
    low_bits,
    small_product
};

std::string_view name_of(Op op);

/// A smooth function that a table can hold.
struct Function {
    std::string_view name;
    double (*at)(double);
};

std::span<const Function> functions();

struct Node {
    Op op;
    std::vector<NodeId> operands = {};
    /// A constant's value, a shift's power of 2, or the samples of a delay or an accumulator.
    double number = 0;
    const Function* function = nullptr;

    Range range = {};
    /// Whether its word needs a sign. Rounding can take a difference below 0 that its range keeps above.
    bool is_signed = true;
    std::vector<std::string> names = {};
    /// Where a file has it, as "FILE:LINE:COLUMN".
    std::string place = {};
    std::optional<Range> promise = std::nullopt;
    /// It hangs on feedback, so that only `bound_loops` can tell its range.
    bool awaits_range = false;
    /// The same for all nodes of a loop, and 0 outside loops.
    std::size_t loop = 0;

    bool compares() const { return op == Op::less || op == Op::at_most; }
};

struct Port {
    std::string name;
    NodeId node;
};

/// Operands come before their users, but for those of feedback. Build one with Expr, which folds constants.
class Graph {
public:
    static constexpr std::size_t max_nodes = 10'000;
    static constexpr double max_magnitude = 1e30;
    /// Of a running sum, and of a delay.
    static constexpr std::size_t max_samples = 1024;
    static constexpr std::size_t max_delay = 32'768;
    static constexpr std::size_t max_total_delay = 4'000'000;

    Graph() = default;
    Graph(const Graph&) = delete;  // expressions point at it
    Graph& operator=(const Graph&) = delete;

    NodeId add_input(std::string name, Range range);
    void add_output(std::string name, NodeId node);

    /// Returns the node that already computes the same, if there is one. Throws an Error if the operands'
    /// ranges leave the operation undefined, or the graph is past its limits.
    NodeId add(Node node);

    /// A delay whose operand comes later, by `connect`. When all are connected, call `bound_loops`.
    NodeId add_feedback(double samples);
    void connect(NodeId delay, NodeId operand) { nodes_[delay].operands = {operand}; }
    bool feeds_back(NodeId node) const {
        return nodes_[node].op == Op::delay && nodes_[node].operands[0] >= node;
    }
    bool has_feedback() const;

    /// Throws an Error for a range past the limits.
    void set_range(NodeId node, Range range);
    void place_in_loop(NodeId node, std::size_t loop) { nodes_[node].loop = loop; }

    void name(NodeId node, std::string name);
    void locate(NodeId node, std::string place) { nodes_[node].place = std::move(place); }

    /// Takes a promise that a node stays within a range, where intervals alone cannot show it.
    /// Throws an Error if that cannot hold, or would cut into the range of an input.
    void narrow(NodeId node, Range range);

    const std::vector<Node>& nodes() const { return nodes_; }
    const Node& operator[](NodeId node) const { return nodes_[node]; }
    const std::vector<Port>& inputs() const { return inputs_; }
    const std::vector<Port>& outputs() const { return outputs_; }

    /// Those of `roots` and all that they depend on, in the order of the nodes.
    std::vector<NodeId> needed_for(std::span<const NodeId> roots) const;
    /// The inputs, and the nodes that an output depends on.
    std::vector<NodeId> live() const;

    /// The most samples that nodes of the operations `holding` keep, along any one path that does not go
    /// round a loop.
    std::size_t longest_memory(std::initializer_list<Op> holding) const;
    /// Its first name, or else one such as "multiply12".
    std::string label(NodeId node) const;

    /// Starts a message about it, with its place and name as far as it has them.
    std::string mention(NodeId node) const;

private:
    NodeId append(Node node);

    std::vector<Node> nodes_;
    std::size_t total_delay_ = 0;
    std::vector<Port> inputs_;
    std::vector<Port> outputs_;
    std::map<std::tuple<Op, std::vector<NodeId>, double, const Function*>, NodeId> known_;
};

}  // namespace slicebank::dataflow
