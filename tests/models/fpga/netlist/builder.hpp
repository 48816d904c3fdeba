// Writes small netlists by hand.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "models/fpga/netlist/simulator.hpp"

namespace slicebank::fpga::netlist {

inline std::string binary(std::uint64_t value, unsigned bits = 32) {
    std::string digits;
    while (bits-- > 0) digits += bit(value, bits) ? '1' : '0';
    return digits;
}

inline Bus constant_bus(std::uint64_t value, unsigned bits) {
    Bus bus;
    for (unsigned i = 0; i < bits; ++i) bus.push_back(bit(value, i) ? high : low);
    return bus;
}

/// The first input is the clock, and a cell's source is "top.v:N", counting from 1.
struct Builder {
    Netlist netlist;
    Net next_net = high + 1;
    Bus clock = input("clk", 1);

    Bus wires(std::size_t bits = 1) {
        Bus bus;
        while (bus.size() < bits) bus.push_back(next_net++);
        return bus;
    }

    Bus input(std::string name, unsigned bits) {
        netlist.inputs.push_back({std::move(name), wires(bits)});
        return netlist.inputs.back().nets;
    }

    Bus output(std::string name, unsigned bits) {
        netlist.outputs.push_back({std::move(name), wires(bits)});
        return netlist.outputs.back().nets;
    }

    Cell& add(std::string type, decltype(Cell::pins) pins = {}, decltype(Cell::parameters) parameters = {}) {
        const std::string number = std::to_string(netlist.cells.size() + 1);
        netlist.cells.push_back(
            {"cell" + number, std::move(type), "top.v:" + number, std::move(parameters), std::move(pins)});
        return netlist.cells.back();
    }
};

}  // namespace slicebank::fpga::netlist
