// The library of cells (Xilinx UG953), each as the gates that it stands for.
#pragma once

#include "models/fpga/netlist/gates.hpp"

namespace slicebank::fpga::netlist {

/// The gates are not yet ordered. Throws a NetlistError for an unknown cell, pin or parameter, a latch, or
/// a net with several drivers.
Gates gates_of(const Netlist& netlist);

}  // namespace slicebank::fpga::netlist
