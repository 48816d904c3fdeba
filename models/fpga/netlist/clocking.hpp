// Finds the one clock of a netlist.
#pragma once

#include <optional>

#include "models/fpga/netlist/gates.hpp"
#include "models/fpga/netlist/simulator.hpp"

namespace slicebank::fpga::netlist {

/// For ordered gates. Those whose clock is tied get their enables tied too, so that every edge can be given
/// to all. Throws a NetlistError for a second clock, one that is no input, or the use of both edges.
std::optional<Clock> find_clock(Gates& gates, const Netlist& netlist);

}  // namespace slicebank::fpga::netlist
