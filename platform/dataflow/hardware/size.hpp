#pragma once

#include <cstdint>

#include "platform/dataflow/hardware/netlist.hpp"

namespace slicebank::dataflow {

/// What a netlist takes, known without building it.
struct Size {
    /// Estimates of six-input LUTs for logic, and of those that are shift registers. See docs/verilog-out.md.
    std::uint64_t luts = 0;
    std::uint64_t memory_luts = 0;
    std::uint64_t ram_blocks = 0;
    std::uint64_t dsp_slices = 0;
    /// Flip-flops. As written, those inside operators are left out.
    std::uint64_t register_bits = 0;
    std::uint64_t operators = 0;
    unsigned widest_word = 0;
};

Size size_of(const Netlist& netlist);

}  // namespace slicebank::dataflow
