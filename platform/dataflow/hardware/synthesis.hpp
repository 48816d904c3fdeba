// What synthesis for the 7 series makes of a netlist's Verilog. docs/verilog-out.md compares it with Yosys.
#pragma once

#include <cstdint>

#include "platform/dataflow/hardware/netlist.hpp"

namespace slicebank::dataflow {

struct Footprint {
    std::uint64_t logic_luts = 0;
    /// Those that are shift registers.
    std::uint64_t memory_luts = 0;
    std::uint64_t line_flip_flops = 0;
    std::uint64_t operator_flip_flops = 0;
    std::uint64_t ram_blocks = 0;
};

/// For a compact netlist. Inside its operators, constant bits go, equal registers are shared, and bits that
/// only wait go into LUTs.
Footprint footprint_of(const Netlist& netlist);

}  // namespace slicebank::dataflow
