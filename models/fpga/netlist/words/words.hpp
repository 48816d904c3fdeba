// The default form of a netlist: 64 gates of a kind at a time, as operations on words. See docs/netlist.md.
#pragma once

#include <memory>

#include "models/fpga/netlist/engine.hpp"
#include "models/fpga/netlist/gates.hpp"

namespace slicebank::fpga::netlist {

/// It is laid out for the selected instruction set, which must stay selected.
std::unique_ptr<Engine> word_form(const Gates& gates);

}  // namespace slicebank::fpga::netlist
