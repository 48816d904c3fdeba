// Directed graphs, as a list for each vertex of those that it leads to.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace slicebank {

template <class Vertex>
using Digraph = std::vector<std::vector<Vertex>>;

template <class Vertex>
Digraph<Vertex> with_edges_reversed(const Digraph<Vertex>& graph) {
    Digraph<Vertex> turned(graph.size());
    for (Vertex from = 0; from < graph.size(); ++from) {
        for (const Vertex to : graph[from]) turned[to].push_back(from);
    }
    return turned;
}

/// Calls `enter` and `leave` for `root` and each vertex that it reaches, short of those that are `seen`.
template <class Vertex, class Enter, class Leave>
void walk_in_depth(const Digraph<Vertex>& graph, Vertex root, std::vector<bool>& seen, Enter enter,
                   Leave leave) {
    std::vector<std::pair<Vertex, std::size_t>> trail;
    const auto reach = [&](Vertex vertex) {
        if (seen[vertex]) return;
        seen[vertex] = true;
        enter(vertex);
        trail.emplace_back(vertex, 0);
    };
    for (reach(root); !trail.empty();) {
        auto& [vertex, taken] = trail.back();
        if (taken < graph[vertex].size()) {
            reach(graph[vertex][taken++]);
        } else {
            leave(vertex);
            trail.pop_back();
        }
    }
}

/// Appends the vertices of such a walk, each after all that it leads to.
template <class Vertex>
void append_postorder(const Digraph<Vertex>& graph, Vertex root, std::vector<bool>& seen,
                      std::vector<Vertex>& order) {
    walk_in_depth(
        graph, root, seen, [](Vertex /*entered*/) {}, [&](Vertex left) { order.push_back(left); });
}

}  // namespace slicebank
