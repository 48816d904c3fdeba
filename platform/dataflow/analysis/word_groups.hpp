#pragma once

#include <vector>

#include "platform/dataflow/language/graph.hpp"

namespace slicebank::dataflow {

/// Words that are given one length.
using WordGroup = std::vector<NodeId>;

/// Each of `words` alone, if they are at most `most`. Else they are grouped by their kind, and by how far the
/// loss of their top bit could move one of `watched`, until there are no more groups than that.
std::vector<WordGroup> group_words(const Graph& graph, const std::vector<NodeId>& words,
                                   const std::vector<NodeId>& watched, std::size_t most);

}  // namespace slicebank::dataflow
