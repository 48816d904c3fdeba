// The look-up tables of the fabric, as a design declares them. docs/power.md says what each costs.
#pragma once

#include "models/core/declare/design.hpp"

namespace slicebank::fpga {

constexpr Resource luts{"luts", "LUTs"};
/// They count among `luts` too.
constexpr Resource memory_luts{"memory_luts", "LUTs that are shift registers or RAM"};

constexpr Counter lut_toggles{"fabric.lut_toggles", "bits",
                              "changes at the outputs of LUTs, shift registers and LUT RAM included"};
constexpr Counter carry_toggles{"fabric.carry_toggles", "bits",
                                "changes at the outputs of carry chains and wide multiplexers"};
constexpr Counter lut_writes{"fabric.lut_writes", "writes", "edges on which a LUT shifts or is written"};

}  // namespace slicebank::fpga
