#include "platform/dataflow/language/components.hpp"

#include <algorithm>

#include "models/core/digraph.hpp"

namespace slicebank::dataflow {

// Kosaraju's two walks.
std::vector<Component> components_of(const Reads& reads) {
    const Reads readers = with_edges_reversed(reads);
    std::vector<bool> seen(reads.size());
    std::vector<std::size_t> order;
    for (std::size_t vertex = 0; vertex < reads.size(); ++vertex)
        append_postorder(readers, vertex, seen, order);
    std::ranges::reverse(order);

    seen.assign(reads.size(), false);
    std::vector<Component> components;
    for (const std::size_t vertex : order) {
        if (seen[vertex]) continue;
        Component& found = components.emplace_back();
        append_postorder(reads, vertex, seen, found.members);
        std::ranges::sort(found.members);
        found.is_loop = found.members.size() > 1 || std::ranges::count(reads[vertex], vertex) > 0;
    }
    return components;
}

}  // namespace slicebank::dataflow
