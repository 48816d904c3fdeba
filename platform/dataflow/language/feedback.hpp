#pragma once

#include "platform/dataflow/language/syntax.hpp"

namespace slicebank::dataflow {

/// Cuts each cycle of definitions at its delays. What such a delay takes becomes a definition of its own, of
/// the kind `fed_back`, and the call a `feedback` term that names it. A cycle without a delay stays.
void open_loops(Program& program);

}  // namespace slicebank::dataflow
