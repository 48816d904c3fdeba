// What the forms of a netlist have in common.
#pragma once

#include <cstdint>

#include "models/fpga/block_ram/block_ram.hpp"
#include "models/fpga/dsp48e1/dsp48e1.hpp"
#include "models/fpga/netlist/netlist.hpp"

namespace slicebank::fpga::netlist {

/// Clocks ordered gates. It knows only the nets that are carriers.
class Engine {
public:
    virtual ~Engine() = default;

    /// Takes a row of inputs, and fills one of outputs.
    virtual void settle(const std::uint64_t* inputs, std::uint64_t* outputs) = 0;

    /// Counts the toggles since the last edge, and takes this one. It must follow a `settle`.
    virtual void tick() = 0;

    virtual bool level(Net net) const = 0;
    virtual std::uint64_t toggles(Net net) const = 0;

    virtual const Dsp48e1& slice(std::size_t index) const = 0;
    virtual const BlockRam& ram(std::size_t index) const = 0;
};

}  // namespace slicebank::fpga::netlist
