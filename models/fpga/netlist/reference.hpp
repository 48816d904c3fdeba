// The reference form of a netlist: one gate at a time, on the general models of the slice and the RAM.
#pragma once

#include <memory>

#include "models/fpga/netlist/engine.hpp"
#include "models/fpga/netlist/gates.hpp"

namespace slicebank::fpga::netlist {

std::unique_ptr<Engine> reference_form(const Gates& gates);

}  // namespace slicebank::fpga::netlist
