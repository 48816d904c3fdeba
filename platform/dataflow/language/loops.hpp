// The ranges of a graph with feedback. See docs/filters.md.
#pragma once

#include "platform/dataflow/language/graph.hpp"

namespace slicebank::dataflow {

/// Gives their ranges to all nodes that await one, once each feedback is connected. Throws an Error, with its
/// place, for a loop that is unstable or has no bound, and for an operation that is undefined on its
/// operands.
void bound_loops(Graph& graph);

}  // namespace slicebank::dataflow
