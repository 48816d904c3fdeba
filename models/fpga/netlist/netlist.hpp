// A flat netlist of 7 series cells (Xilinx UG953), as a synthesiser leaves it. See docs/netlist.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "models/core/error.hpp"

namespace slicebank::fpga::netlist {

/// One wire. The numbers should be dense, since tables are as long as the greatest. One that nothing
/// drives is low.
using Net = std::uint32_t;
constexpr Net low = 0;
constexpr Net high = 1;

/// From the least significant bit up.
using Bus = std::vector<Net>;

struct Cell {
    std::string name;
    /// "LUT4", "FDRE", "DSP48E1" and so on.
    std::string type;
    /// "file:line", or empty.
    std::string source;
    /// A word, or binary digits from the most significant down, of which x and z count as 0.
    std::map<std::string, std::string, std::less<>> parameters;
    /// Inputs that are left out are low. Bits of an output that go nowhere may be given as `low`.
    std::map<std::string, Bus, std::less<>> pins;
};

struct Port {
    std::string name;
    Bus nets;

    /// How many 64-bit words it takes in a row of levels.
    std::size_t words() const { return (nets.size() + 63) / 64; }
};

struct Netlist {
    /// The clock is one of them.
    std::vector<Port> inputs;
    std::vector<Port> outputs;
    std::vector<Cell> cells;
};

/// What a cell takes of a device. LUT RAM and shift registers count as the LUTs that they are made of.
struct Footprint {
    unsigned luts = 0;
    unsigned flip_flops = 0;
    unsigned slices = 0;
    unsigned ramb18 = 0;
};

/// Nothing, for buffers, carry chains, wide multiplexers and unknown types.
Footprint footprint_of(std::string_view type);

/// A netlist that cannot be clocked. The message is "source: cause", or "cell 'name': cause".
class NetlistError : public Error {
public:
    NetlistError(const std::string& place, std::string why, std::vector<std::size_t> at_fault)
        : Error(place + ": " + why), cause(std::move(why)), cells(std::move(at_fault)) {}

    std::string cause;
    /// Those at fault, as indices: a whole loop, or both drivers of a net. The message names the first.
    std::vector<std::size_t> cells;
};

}  // namespace slicebank::fpga::netlist
