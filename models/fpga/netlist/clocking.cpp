#include "models/fpga/netlist/clocking.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "models/fpga/netlist/cell_reader.hpp"

namespace slicebank::fpga::netlist {
namespace {

class ClockFinder {
public:
    ClockFinder(const Gates& gates, const Netlist& netlist) : gates_(gates), netlist_(netlist) {}

    /// Returns whether the pin ever has an edge.
    bool clocks(Literal pin, std::size_t cell) {
        if (pin.is_constant()) return false;
        if (pin == clock_) return true;
        if (const std::uint32_t driver = gates_.drivers[pin.net()]; driver != Gates::no_cell) {
            throw fault(netlist_, {cell, driver},
                        fmt::format("a gated or derived clock is not supported: this one comes out of a {}. "
                                    "Use the one clock, with an enable.",
                                    netlist_.cells[driver].type));
        }
        if (clock_ != never) refuse_second(pin, cell);
        clock_ = pin;
        first_cell_ = cell;
        return true;
    }

    std::optional<Clock> clock() const {
        return clock_ == never ? std::nullopt : std::optional(find(clock_));
    }

private:
    Clock find(Literal pin) const {
        for (std::size_t port = 0;; ++port) {
            const Bus& nets = netlist_.inputs.at(port).nets;
            const auto found = std::ranges::find(nets, pin.net());
            if (found != nets.end())
                return {port, static_cast<std::size_t>(found - nets.begin()), pin.inverted()};
        }
    }

    std::string name_of(Literal pin) const {
        const Clock clock = find(pin);
        const Port& port = netlist_.inputs[clock.port];
        return in_quotes(port.nets.size() == 1 ? port.name : fmt::format("{}[{}]", port.name, clock.bit));
    }

    [[noreturn]] void refuse_second(Literal pin, std::size_t cell) const {
        const std::string here = place_of(netlist_.cells[cell]);
        const std::string there = place_of(netlist_.cells[first_cell_]);
        throw fault(
            netlist_, {cell, first_cell_},
            pin.net() == clock_.net()
                ? fmt::format("both edges of the clock {} are used ({} and {}); only one is supported.",
                              name_of(pin), here, there)
                : fmt::format("several clocks are not supported: {} ({}) and {} ({}).", name_of(pin), here,
                              name_of(clock_), there));
    }

    const Gates& gates_;
    const Netlist& netlist_;
    Literal clock_;
    std::size_t first_cell_ = 0;
};

void stop(Slice& slice) {
    for (Slice::Input& input : slice.inputs) {
        if (input.name.starts_with("CE") || input.name.starts_with("RST")) input.bits = {never};
    }
}

void stop(Ram& ram, bool port_a) {
    const RamAttributes::Port& with = port_a ? ram.attributes.a : ram.attributes.b;
    ram.input(port_a ? "ENARDEN" : "ENBWREN") = {never ^ with.is_en_inverted};
    ram.input(port_a ? "RSTREGARSTREG" : "RSTREGB") = {never ^ with.is_rstreg_inverted};
    ram.input(port_a ? "REGCEAREGCE" : "REGCEB") = {never};
}

}  // namespace

std::optional<Clock> find_clock(Gates& gates, const Netlist& netlist) {
    ClockFinder finder(gates, netlist);
    for (FlipFlop& flip_flop : gates.flip_flops) {
        if (finder.clocks(flip_flop.clock, gates.drivers[flip_flop.out])) continue;
        flip_flop.enable = never;
        if (!flip_flop.asynchronous) flip_flop.reset = never;
    }
    for (Lut& lut : gates.luts) {
        if (!finder.clocks(lut.clock, gates.drivers[lut.out])) lut.enable = never;
    }
    for (Slice& slice : gates.slices) {
        if (!finder.clocks(slice.clocks[0], slice.cell)) stop(slice);
    }
    for (Ram& ram : gates.rams) {
        if (!finder.clocks(ram.clocks[0], ram.cell)) stop(ram, true);
        if (!finder.clocks(ram.clocks[1], ram.cell)) stop(ram, false);
    }
    return finder.clock();
}

}  // namespace slicebank::fpga::netlist
