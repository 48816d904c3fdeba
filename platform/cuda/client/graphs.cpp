#include "platform/cuda/client/graphs.hpp"

#include <algorithm>
#include <utility>

namespace slicebank::cudart {

// NOLINTBEGIN(misc-no-recursion): graphs nest as deep as the program has built them

GraphHandle Graphs::clone(GraphHandle original, bool is_owned) {
    const Graph& model = graph(original);
    const GraphHandle handle = graphs_.add({.is_owned = is_owned});
    Graph& copy = graph(handle);
    for (const NodeHandle each : model.nodes) {
        const NodeHandle added = nodes_.add({handle, owned(node(each).work), node(each).dependencies});
        copy.nodes.insert(copy.clones[each] = added);
        if (const auto* child = std::get_if<ChildGraph>(&node(added).work))
            copy.clones.insert(graph(child->graph).clones.begin(), graph(child->graph).clones.end());
    }
    for (const NodeHandle each : copy.nodes) {
        for (NodeHandle& dependency : node(each).dependencies) dependency = copy.clones[dependency];
    }
    return handle;
}

void Graphs::destroy(GraphHandle handle) {
    for (const NodeHandle each : graph(handle).nodes) {
        disown(node(each).work);
        nodes_.remove(each);
    }
    graphs_.remove(handle);
}

Work Graphs::owned(Work work) {
    if (auto* child = std::get_if<ChildGraph>(&work)) child->graph = clone(child->graph, true);
    return work;
}

void Graphs::disown(const Work& work) {
    if (const auto* child = std::get_if<ChildGraph>(&work)) destroy(child->graph);
}

void Graphs::require_no_cycle(GraphHandle handle) {
    for (const NodeHandle each : in_order(handle)) {
        if (const auto* child = std::get_if<ChildGraph>(&node(each).work)) require_no_cycle(child->graph);
    }
}

/// Nodes pair up in the order in which they were added.
UpdateResult Graphs::pair_up(GraphHandle own, GraphHandle model, std::map<NodeHandle, NodeHandle>& pairs) {
    using Kind = UpdateResult::Kind;
    if (graph(own).nodes.size() != graph(model).nodes.size()) return {Kind::topology_changed};
    auto next = graph(own).nodes.begin();
    for (const NodeHandle each : graph(model).nodes) pairs[each] = *next++;
    for (const NodeHandle each : graph(model).nodes) {
        const Node& wanted = node(each);
        const Node& held = node(pairs[each]);
        if (wanted.dependencies.size() != held.dependencies.size()) return {Kind::topology_changed, each};
        for (std::size_t i = 0; i < held.dependencies.size(); ++i) {
            if (pairs[wanted.dependencies[i]] != held.dependencies[i])
                return {Kind::topology_changed, each, wanted.dependencies[i]};
        }
        if (wanted.work.index() != held.work.index()) return {Kind::type_changed, each};
        const auto* child = std::get_if<ChildGraph>(&wanted.work);
        const UpdateResult inner = child == nullptr
                                       ? UpdateResult{}
                                       : pair_up(std::get<ChildGraph>(held.work).graph, child->graph, pairs);
        if (inner.kind != Kind::success) return inner;
    }
    return {};
}

// NOLINTEND(misc-no-recursion)

void Graphs::destroy_unowned(GraphHandle handle) {
    require(!graph(handle).is_owned);
    destroy(handle);
}

Node& Graphs::clone_of(NodeHandle original, GraphHandle clone) {
    const auto found = graph(clone).clones.find(original);
    require(found != graph(clone).clones.end());
    return node(found->second);
}

NodeHandle Graphs::add_node(GraphHandle handle, std::span<const NodeHandle> dependencies, Work work) {
    Graph& whole = graph(handle);
    require(std::set(dependencies.begin(), dependencies.end()).size() == dependencies.size());
    for (const NodeHandle each : dependencies) require(whole.nodes.contains(each));
    const NodeHandle added =
        nodes_.add({handle, owned(std::move(work)), {dependencies.begin(), dependencies.end()}});
    whole.nodes.insert(added);
    return added;
}

void Graphs::destroy_node(NodeHandle handle) {
    for (const NodeHandle each : dependents_of(handle)) std::erase(node(each).dependencies, handle);
    graph(node(handle).graph).nodes.erase(handle);
    disown(node(handle).work);
    nodes_.remove(handle);
}

void Graphs::set_work(Node& node, Work work) {
    require(node.work.index() == work.index());
    disown(std::exchange(node.work, owned(std::move(work))));
}

void Graphs::add_edge(GraphHandle handle, NodeHandle from, NodeHandle to) {
    Nodes& dependencies = node(to).dependencies;
    require(node(from).graph == handle && node(to).graph == handle && from != to &&
            std::ranges::count(dependencies, from) == 0);
    dependencies.push_back(from);
}

void Graphs::remove_edge(GraphHandle handle, NodeHandle from, NodeHandle to) {
    require(node(to).graph == handle && std::erase(node(to).dependencies, from) != 0);
}

Nodes Graphs::dependents_of(NodeHandle handle) {
    Nodes dependents;
    for (const NodeHandle each : graph(node(handle).graph).nodes) {
        if (std::ranges::count(node(each).dependencies, handle) != 0) dependents.push_back(each);
    }
    return dependents;
}

Nodes Graphs::in_order(GraphHandle handle) {
    std::map<NodeHandle, Nodes> dependents;
    std::map<NodeHandle, std::size_t> met;
    std::set<NodeHandle> ready;
    for (const NodeHandle each : graph(handle).nodes) {
        for (const NodeHandle before : node(each).dependencies) dependents[before].push_back(each);
        if (node(each).dependencies.empty()) ready.insert(each);
    }
    Nodes order;
    while (!ready.empty()) {
        order.push_back(*ready.begin());
        ready.erase(ready.begin());
        for (const NodeHandle after : dependents[order.back()]) {
            if (++met[after] == node(after).dependencies.size()) ready.insert(after);
        }
    }
    require(order.size() == graph(handle).nodes.size());
    return order;
}

ExecutableHandle Graphs::instantiate(GraphHandle handle, std::uint64_t flags) {
    require(flags < 16);
    require_no_cycle(handle);
    return executables.add({clone(handle, true), flags});
}

void Graphs::destroy(ExecutableHandle handle) {
    destroy(executables[handle].graph);
    executables.remove(handle);
}

UpdateResult Graphs::update(ExecutableHandle handle, GraphHandle model) {
    std::map<NodeHandle, NodeHandle> pairs;
    const UpdateResult result = pair_up(executables[handle].graph, model, pairs);
    if (result.kind != UpdateResult::Kind::success) return result;
    for (const auto& [wanted, held] : pairs) {
        if (!std::holds_alternative<ChildGraph>(node(held).work)) node(held).work = node(wanted).work;
    }
    return result;
}

}  // namespace slicebank::cudart
