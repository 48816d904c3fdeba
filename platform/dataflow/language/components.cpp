#include "platform/dataflow/language/components.hpp"

#include <algorithm>
#include <utility>

namespace slicebank::dataflow {
namespace {

/// Appends what a depth-first walk from `start` newly reaches, each vertex after all that it leads to.
void walk(const Reads& edges, std::size_t start, std::vector<bool>& seen,
          std::vector<std::size_t>& finished) {
    if (seen[start]) return;
    seen[start] = true;
    std::vector<std::pair<std::size_t, std::size_t>> path{{start, 0}};
    while (!path.empty()) {
        auto& [vertex, taken] = path.back();
        if (taken == edges[vertex].size()) {
            finished.push_back(vertex);
            path.pop_back();
        } else if (const std::size_t next = edges[vertex][taken++]; !seen[next]) {
            seen[next] = true;
            path.emplace_back(next, 0);
        }
    }
}

}  // namespace

// Kosaraju's two walks.
std::vector<Component> components_of(const Reads& reads) {
    Reads readers(reads.size());
    for (std::size_t vertex = 0; vertex < reads.size(); ++vertex) {
        for (const std::size_t source : reads[vertex]) readers[source].push_back(vertex);
    }
    std::vector<bool> seen(reads.size());
    std::vector<std::size_t> order;
    for (std::size_t vertex = 0; vertex < reads.size(); ++vertex) walk(readers, vertex, seen, order);
    std::ranges::reverse(order);

    seen.assign(reads.size(), false);
    std::vector<Component> components;
    for (const std::size_t vertex : order) {
        if (seen[vertex]) continue;
        Component& found = components.emplace_back();
        walk(reads, vertex, seen, found.members);
        std::ranges::sort(found.members);
        found.is_loop = found.members.size() > 1 || std::ranges::count(reads[vertex], vertex) > 0;
    }
    return components;
}

}  // namespace slicebank::dataflow
