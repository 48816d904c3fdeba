// A netlist as synthesisable Verilog. See docs/verilog-out.md.
#pragma once

#include <string>

#include "platform/dataflow/hardware/netlist.hpp"

namespace slicebank::dataflow {

/// The module `datapath`, which gives a sample's bits on the same clock as a Datapath does.
std::string to_verilog(const Graph& graph, const Netlist& netlist);

}  // namespace slicebank::dataflow
