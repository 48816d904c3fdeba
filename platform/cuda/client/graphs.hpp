#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "platform/cuda/client/timeline.hpp"
#include "platform/cuda/client/work.hpp"

namespace slicebank::cudart {

using Nodes = std::vector<NodeHandle>;

struct Node {
    GraphHandle graph;
    /// A child graph is its own clone.
    Work work;
    Nodes dependencies;
    bool is_enabled = true;
    /// Into a launch's arguments, once the program has asked for them.
    std::vector<void*> argument_pointers;
};

struct Graph {
    /// In the order in which they were added.
    std::set<NodeHandle> nodes;
    /// If it is a clone: its nodes and its children's, by their originals.
    std::map<NodeHandle, NodeHandle> clones;
    /// It belongs to a node, an executable or a capture, so the program cannot destroy it.
    bool is_owned = false;
};

struct Executable {
    static constexpr std::uint64_t frees_on_launch = 1;

    /// Its own clone.
    GraphHandle graph;
    std::uint64_t flags;
    /// Its launches do not overlap.
    Moment done;
};

/// cudaGraphExecUpdateResultInfo.
struct UpdateResult {
    enum class Kind : std::int32_t { success, error, topology_changed, type_changed };

    Kind kind = Kind::success;
    NodeHandle node{};
    NodeHandle dependency{};
};

/// The graphs that a program has built. streams.hpp launches them.
class Graphs {
public:
    GraphHandle create() { return graphs_.add({}); }
    GraphHandle clone(GraphHandle original, bool is_owned);
    void destroy(GraphHandle handle);
    /// As the program may: fails if it is owned.
    void destroy_unowned(GraphHandle handle);

    Graph& graph(GraphHandle handle) { return graphs_[handle]; }
    Node& node(NodeHandle handle) { return nodes_[handle]; }
    Node& clone_of(NodeHandle original, GraphHandle clone);

    NodeHandle add_node(GraphHandle handle, std::span<const NodeHandle> dependencies, Work work);
    void destroy_node(NodeHandle handle);
    /// Fails if it is of another kind.
    void set_work(Node& node, Work work);

    void add_edge(GraphHandle handle, NodeHandle from, NodeHandle to);
    void remove_edge(GraphHandle handle, NodeHandle from, NodeHandle to);
    Nodes dependents_of(NodeHandle handle);

    /// Each after its dependencies, and otherwise as they were added. Fails if they form a cycle.
    Nodes in_order(GraphHandle handle);

    ExecutableHandle instantiate(GraphHandle handle, std::uint64_t flags);
    void destroy(ExecutableHandle handle);
    /// Gives an executable the work of a graph of the same shape. If it has another, nothing changes.
    UpdateResult update(ExecutableHandle handle, GraphHandle model);

    Handles<ExecutableHandle, Executable, Status::invalid_value> executables;

private:
    Work owned(Work work);
    void disown(const Work& work);
    void require_no_cycle(GraphHandle handle);
    UpdateResult pair_up(GraphHandle own, GraphHandle model, std::map<NodeHandle, NodeHandle>& pairs);

    Handles<GraphHandle, Graph, Status::invalid_value> graphs_;
    Handles<NodeHandle, Node, Status::invalid_value> nodes_;
};

}  // namespace slicebank::cudart
