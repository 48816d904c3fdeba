// Puts the logic between the registers in an order in which it can be evaluated once.
#pragma once

#include "models/fpga/netlist/gates.hpp"

namespace slicebank::fpga::netlist {

/// Sorts the LUTs, finds the slices' paths, and leaves every literal naming a carrier. LUTs that are
/// constants, buffers or inverters go; the others of role `logic` keep only the inputs that matter, none
/// inverted. Throws a NetlistError for a loop.
void order(Gates& gates, const Netlist& netlist);

}  // namespace slicebank::fpga::netlist
