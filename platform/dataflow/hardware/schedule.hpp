#pragma once

#include "platform/dataflow/hardware/netlist.hpp"

namespace slicebank::dataflow {

/// Clocks inside a cell's operator, ahead of its register.
unsigned latency_of(const Cell& cell);

/// Finds the fewest clocks a sample that the loops allow, gives each cell its earliest stage, and taps each
/// wire where its sample then is.
void schedule(Netlist& netlist);

}  // namespace slicebank::dataflow
