// The cells that have models of their own: the DSP48E1, RAMB18E1 and RAMB36E1.
#pragma once

#include "models/fpga/netlist/cell_reader.hpp"

namespace slicebank::fpga::netlist {

void add_slice(CellReader& cell);
void add_block_ram(CellReader& cell, RamPrimitive primitive);

}  // namespace slicebank::fpga::netlist
