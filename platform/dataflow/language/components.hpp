#pragma once

#include <cstddef>
#include <vector>

namespace slicebank::dataflow {

/// For each vertex of a directed graph, those that it reads.
using Reads = std::vector<std::vector<std::size_t>>;

/// Vertices that all reach each other, in rising order.
struct Component {
    std::vector<std::size_t> members;
    /// Or else it is one vertex that does not read itself.
    bool is_loop = false;
};

/// The strongly connected components. Each comes after those that it reads.
std::vector<Component> components_of(const Reads& reads);

}  // namespace slicebank::dataflow
