// Attributes as a vector file spells them: NAME=VALUE, in capitals. Those left out keep the vendor's
// defaults. An unknown name, a bad value or a feature that is not modelled throws an Error.
#pragma once

#include <span>
#include <string>

#include "slicebank/fpga/block_ram_attributes.hpp"
#include "slicebank/fpga/dsp48e1_attributes.hpp"

namespace slicebank::fpga {

DspAttributes dsp_attributes(std::span<const std::string> words);
RamAttributes ram_attributes(RamPrimitive primitive, std::span<const std::string> words);

}  // namespace slicebank::fpga
