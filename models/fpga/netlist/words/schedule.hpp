// Divides the logic into levels. What is in a level reads only what earlier ones have driven.
#pragma once

#include <vector>

#include "models/fpga/netlist/gates.hpp"

namespace slicebank::fpga::netlist {

/// One bit of a carry chain.
struct Link {
    const Lut* carry;
    /// These go with it, and may be null: its XORCY, and the LUT that drives its S and no other logic.
    const Lut* sum = nullptr;
    const Lut* select = nullptr;
};

/// Each link takes the carry of the one before. With a lane for the first carry, it fits in a word.
using Chain = std::vector<Link>;

struct Level {
    std::vector<const Lut*> luts;
    std::vector<Chain> chains;
    std::vector<const Path*> paths;
};

/// For ordered gates. A chain waits until it can go whole, unless it waits for itself.
std::vector<Level> schedule(const Gates& gates);

}  // namespace slicebank::fpga::netlist
