#pragma once

#include "platform/dataflow/language/graph.hpp"

namespace slicebank::dataflow {

/// Builds in the empty graph `to` the same function, with each sum in the order that finishes soonest: early
/// terms first, and a loop's own terms last. A sum that cannot be bettered stays as it was written.
void rebalance(const Graph& from, Graph& to);

}  // namespace slicebank::dataflow
