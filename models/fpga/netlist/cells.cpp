#include "models/fpga/netlist/cells.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "models/fpga/netlist/blocks.hpp"
#include "models/fpga/netlist/cell_reader.hpp"

namespace slicebank::fpga::netlist {
namespace {

/// Of a MUXCY, by CI, S and DI.
constexpr std::uint64_t carry_contents = 0b1011'1000;

void add_buffer(CellReader& cell) {
    cell.pass_over_parameters();  // those of the pad
    cell.drive(cell.output("O"), truth::buffer, {cell.input("I")});
}

void add_gated_buffer(CellReader& cell) {
    cell.pass_over_parameters();
    cell.drive(cell.output("O"), truth::both, {cell.input("I"), cell.invertible("CE")});
}

void add_constant(CellReader& cell, std::string_view pin, Literal level) {
    if (const Net out = cell.output(pin); out != low) cell.gates().carriers[out] = level;
}

void add_dual_lut(CellReader& cell) {
    Literals address = cell.inputs("I", lut_inputs);
    cell.drive(cell.output("O6"), cell.bits("INIT"), address);
    address.pop_back();
    cell.drive(cell.output("O5"), cell.bits("INIT"), address);
}

void add_multiplexer(CellReader& cell) {
    cell.drive(cell.output("O"), truth::choice, {cell.input("I0"), cell.input("I1"), cell.input("S")});
}

void add_carry4(CellReader& cell) {
    const Literals select = cell.inputs("S", 4);
    const Literals data = cell.inputs("DI", 4);
    const Bus sums = cell.outputs("O", 4);
    const Bus carries = cell.outputs("CO", 4);
    Literal carry = cell.gate(truth::either, {cell.input("CI"), cell.input("CYINIT")});
    for (std::size_t i = 0; i < 4; ++i) {
        const Net next = carries[i] == low ? cell.new_net() : carries[i];
        cell.drive(sums[i], truth::differ, {carry, select[i]}, Lut::Role::sum);
        cell.drive(next, carry_contents, {carry, select[i], data[i]}, Lut::Role::carry);
        carry = Literal(next);
    }
}

void add_flip_flop(CellReader& cell, std::string_view reset, bool reset_level, bool asynchronous) {
    const FlipFlop flip_flop{.clock = cell.clock("C"),
                             .enable = cell.enable("CE", "C"),
                             .data = cell.invertible("D"),
                             .reset = cell.invertible(reset),
                             .reset_level = reset_level,
                             .asynchronous = asynchronous,
                             .init = bit(cell.bits("INIT", 0, reset_level ? 1 : 0), 0),
                             .out = cell.output("Q")};
    if (flip_flop.out != low) cell.gates().flip_flops.push_back(flip_flop);
}

/// Each read port has its own copy of what is stored.
void add_read_port(CellReader& cell, Lut stored, const Literals& address, Net out) {
    if (out == low) return;
    std::copy_n(address.begin(), std::min<std::size_t>(address.size(), lut_inputs), stored.address.begin());
    stored.out = out;
    cell.gates().luts.push_back(stored);
}

/// A write reaches one in `banks` of the cell's LUTs.
void count_writes(CellReader& cell, Literal clock, Literal enable, unsigned banks) {
    std::vector<Writer>& writers = cell.gates().writers;
    if (writers.empty() || writers.back().cell != cell.index())
        writers.push_back({cell.index(), clock, enable, footprint_of(cell.cell().type).luts / banks});
}

Lut shifter(CellReader& cell, unsigned depth_bits, Literal enable, std::string_view data) {
    count_writes(cell, cell.clock("CLK"), enable, 1);
    return {.contents = cell.bits("INIT"),
            .role = Lut::Role::shift,
            .depth_bits = depth_bits,
            .clock = cell.clock("CLK"),
            .enable = enable,
            .data = cell.input(data)};
}

void add_shift_register(CellReader& cell, unsigned depth_bits, bool has_enable) {
    const Lut stored = shifter(cell, depth_bits, has_enable ? cell.enable("CE", "CLK") : always, "D");
    add_read_port(cell, stored, cell.inputs("A", depth_bits), cell.output("Q"));
    add_read_port(cell, stored, Literals(depth_bits, always), cell.output(depth_bits == 4 ? "Q15" : "Q31"));
}

void add_configurable_lut(CellReader& cell) {
    const Lut stored = shifter(cell, 5, cell.enable("CE", "CLK"), "CDI");
    Literals address = cell.inputs("I", 5);
    add_read_port(cell, stored, address, cell.output("O6"));
    address.pop_back();
    add_read_port(cell, stored, address, cell.output("O5"));
    add_read_port(cell, stored, Literals(5, always), cell.output("CDO"));
}

Lut ram_column(CellReader& cell, const Literals& address, Literal data) {
    Lut column{.role = Lut::Role::ram,
               .depth_bits = std::min(static_cast<unsigned>(address.size()), lut_inputs),
               .clock = cell.clock("WCLK"),
               .enable = cell.enable("WE", "WCLK"),
               .data = data};
    std::copy_n(address.begin(), column.depth_bits, column.write_address.begin());
    count_writes(cell, column.clock, column.enable, 1U << (address.size() - column.depth_bits));
    return column;
}

/// One bit of a ROM or RAM of up to 256 words. Past 64 it is several LUTs, under MUXF7s and a MUXF8.
void add_deep_port(CellReader& cell, const Lut& column, std::string_view init, const Literals& write_address,
                   const Literals& address, Net out) {
    const std::size_t upper_bits = std::max<std::size_t>(address.size(), lut_inputs) - lut_inputs;
    Literals parts;
    for (unsigned part = 0; part < 1U << upper_bits; ++part) {
        Lut stored = column;
        stored.contents = cell.bits(init, 64 * part);
        for (unsigned i = lut_inputs; i < write_address.size(); ++i) {
            const Literal selected = write_address[i] ^ !bit(part, i - lut_inputs);
            stored.enable = cell.gate(truth::both, {stored.enable, selected});
        }
        parts.emplace_back(cell.new_net());
        add_read_port(cell, stored, address, parts.back().net());
    }
    for (std::size_t i = lut_inputs; i < address.size(); ++i) {
        for (std::size_t pair = 0; pair < parts.size() / 2; ++pair)
            parts[pair] = cell.gate(truth::choice, {parts[2 * pair], parts[2 * pair + 1], address[i]});
        parts.resize(parts.size() / 2);
    }
    cell.drive(out, truth::buffer, parts);
}

void add_single_port_ram(CellReader& cell, unsigned depth_bits, unsigned width) {
    const Literals address = cell.inputs("A", depth_bits);
    const Literals data = cell.inputs("D", width);
    const Bus out = cell.outputs("O", width);
    for (unsigned i = 0; i < width; ++i) {
        add_deep_port(cell, ram_column(cell, address, data[i]),
                      width == 1 ? "INIT" : fmt::format("INIT_0{}", i), address, address, out[i]);
    }
}

void add_dual_port_ram(CellReader& cell, unsigned depth_bits) {
    const Literals address = cell.inputs("A", depth_bits);
    const Lut column = ram_column(cell, address, cell.input("D"));
    add_deep_port(cell, column, "INIT", address, address, cell.output("SPO"));
    add_deep_port(cell, column, "INIT", address, cell.inputs("DPRA", depth_bits), cell.output("DPO"));
}

/// A RAM32M or RAM64M: four LUTs, all written at the fourth one's address.
void add_quad_port_ram(CellReader& cell, unsigned depth_bits) {
    const unsigned width = 64U >> depth_bits;
    const Literals write_address = cell.inputs("ADDRD", depth_bits);
    for (const char port : {'A', 'B', 'C', 'D'}) {
        const std::uint64_t init = cell.bits(std::string("INIT_") + port);
        const Literals address = cell.inputs(std::string("ADDR") + port, depth_bits);
        const Literals data = cell.inputs(std::string("DI") + port, width);
        const Bus out = cell.outputs(std::string("DO") + port, width);
        for (unsigned i = 0; i < width; ++i) {
            Lut column = ram_column(cell, write_address, data[i]);
            for (unsigned word = 0; word < 1U << depth_bits; ++word)
                column.contents |= (init >> (word * width + i) & 1U) << word;
            add_read_port(cell, column, address, out[i]);
        }
    }
}

struct CellType {
    Footprint footprint;
    std::function<void(CellReader&)> add;
};

using Library = std::map<std::string, CellType, std::less<>>;

template <class Add, class... Arguments>
CellType cell_type(Footprint footprint, Add add, Arguments... arguments) {
    return {footprint, [=](CellReader& cell) { add(cell, arguments...); }};
}

void add_lut(CellReader& cell, unsigned inputs) {
    cell.drive(cell.output("O"), cell.bits("INIT"), cell.inputs("I", inputs));
}

void add_inverter(CellReader& cell) {
    cell.drive(cell.output("O"), truth::buffer, {cell.input("I") ^ true});
}

void add_muxcy(CellReader& cell) {
    cell.drive(cell.output("O"), carry_contents, {cell.input("CI"), cell.input("S"), cell.input("DI")},
               Lut::Role::carry);
}

void add_xorcy(CellReader& cell) {
    cell.drive(cell.output("O"), truth::differ, {cell.input("CI"), cell.input("LI")}, Lut::Role::sum);
}

void add_rom(CellReader& cell, unsigned depth_bits) {
    add_deep_port(cell, {}, "INIT", {}, cell.inputs("A", depth_bits), cell.output("O"));
}

void list_logic(Library& types) {
    for (const char* name : {"BUF", "BUFG", "BUFH", "IBUF", "IBUFG", "OBUF"}) types[name] = {{}, add_buffer};
    for (const char* name : {"BUFGCE", "BUFHCE"}) types[name] = {{}, add_gated_buffer};
    for (const char* name : {"MUXF5", "MUXF6", "MUXF7", "MUXF8"}) types[name] = {{}, add_multiplexer};
    for (unsigned inputs = 1; inputs <= lut_inputs; ++inputs)
        types[fmt::format("LUT{}", inputs)] = cell_type({.luts = 1}, add_lut, inputs);
    types["LUT6_2"] = {{.luts = 1}, add_dual_lut};
    types["INV"] = {{.luts = 1}, add_inverter};
    types["GND"] = cell_type({}, add_constant, "G", never);
    types["VCC"] = cell_type({}, add_constant, "P", always);
    types["CARRY4"] = {{}, add_carry4};
    types["MUXCY"] = {{}, add_muxcy};
    types["XORCY"] = {{}, add_xorcy};
}

/// How many LUTs each takes is from UG474, "Distributed RAM Configuration".
void list_memories(Library& types) {
    for (unsigned depth_bits = 4; depth_bits <= 8; ++depth_bits) {
        const unsigned depth = 1U << depth_bits;
        const unsigned luts = std::max(1U, depth / 64);
        types[fmt::format("ROM{}X1", depth)] = cell_type({luts}, add_rom, depth_bits);
        if (depth < 256)
            types[fmt::format("RAM{}X1D", depth)] = cell_type({2 * luts}, add_dual_port_ram, depth_bits);
        for (unsigned width = 1; width <= (depth <= 32 ? 8 : std::max(1U, 128 / depth)); width *= 2) {
            types[fmt::format("RAM{}X{}S", depth, width)] = cell_type(
                {depth <= 32 ? (width + 1) / 2 : luts * width}, add_single_port_ram, depth_bits, width);
        }
    }
    types["RAM32M"] = cell_type({4}, add_quad_port_ram, 5U);
    types["RAM64M"] = cell_type({4}, add_quad_port_ram, 6U);
    types["SRL16"] = types["SRLC16"] = cell_type({1}, add_shift_register, 4U, false);
    types["SRL16E"] = types["SRLC16E"] = cell_type({1}, add_shift_register, 4U, true);
    types["SRLC32E"] = cell_type({1}, add_shift_register, 5U, true);
    types["CFGLUT5"] = {{1}, add_configurable_lut};
}

Library list_types() {
    Library types;
    list_logic(types);
    list_memories(types);
    types["FDRE"] = cell_type({.flip_flops = 1}, add_flip_flop, "R", false, false);
    types["FDSE"] = cell_type({.flip_flops = 1}, add_flip_flop, "S", true, false);
    types["FDCE"] = cell_type({.flip_flops = 1}, add_flip_flop, "CLR", false, true);
    types["FDPE"] = cell_type({.flip_flops = 1}, add_flip_flop, "PRE", true, true);
    types["DSP48E1"] = {{.slices = 1}, add_slice};
    types["RAMB18E1"] = cell_type({.ramb18 = 1}, add_block_ram, RamPrimitive::ramb18e1);
    types["RAMB36E1"] = cell_type({.ramb18 = 2}, add_block_ram, RamPrimitive::ramb36e1);
    return types;
}

const CellType* find_type(std::string_view name) {
    static const Library types = list_types();
    const bool may_fall =
        name.starts_with("FD") || name.starts_with("SRL") || name.find("X1") != std::string::npos;
    if (may_fall && name.ends_with("_1")) name.remove_suffix(2);
    const auto found = types.find(name);
    return found == types.end() ? nullptr : &found->second;
}

std::string why_unknown(const std::string& type) {
    if (type == "LDCE" || type == "LDPE" || type == "LDCPE" || type.find("LATCH") != std::string::npos ||
        type.find("latch") != std::string::npos) {
        return "a latch is not supported; assign the signal on every path, or clock it.";
    }
    if (type.starts_with("FDCPE"))
        return "a flip-flop of the 7 series cannot have both a clear and a preset.";
    if (type == "OBUFT" || type == "IOBUF" || type == "$_TBUF_" || type == "$tribuf")
        return "a three-state driver is not supported; give the data and its enable ports of their own.";
    return fmt::format("there is no model of the cell {}.", in_quotes(type));
}

std::size_t count_nets(const Netlist& netlist) {
    Net greatest = high;
    const auto include = [&](const Bus& bus) {
        for (const Net net : bus) greatest = std::max(greatest, net);
    };
    for (const Port& port : netlist.inputs) include(port.nets);
    for (const Port& port : netlist.outputs) include(port.nets);
    for (const Cell& cell : netlist.cells) {
        for (const auto& pin : cell.pins) include(pin.second);
    }
    constexpr Net most = 1U << 24U;
    if (greatest > most)
        throw NetlistError("the netlist", fmt::format("nets are numbered up to {}.", most), {});
    return greatest + std::size_t{1};
}

void add_ports(const Netlist& netlist, Gates& gates) {
    for (const Port& port : netlist.inputs) {
        for (std::size_t i = 0; i < port.nets.size(); ++i) {
            const Net net = port.nets[i] == high ? low : port.nets[i];
            if (gates.carriers[net] != never)
                throw NetlistError("port " + in_quotes(port.name), "a net has several drivers.", {});
            gates.carriers[net] = Literal(net);
            if (i % 64 == 0) gates.inputs.emplace_back();
            gates.inputs.back().push_back(net);
        }
    }
    for (const Port& port : netlist.outputs) {
        for (std::size_t i = 0; i < port.nets.size(); ++i) {
            if (i % 64 == 0) gates.outputs.emplace_back();
            gates.outputs.back().emplace_back(port.nets[i]);
        }
    }
}

void add_tallies(const Netlist& netlist, Gates& gates) {
    std::map<std::pair<Literal, Literal>, Net> tallies;
    for (Writer& writer : gates.writers) {
        Net& tally = tallies[{writer.clock, writer.enable}];
        if (tally == low) {
            tally = CellReader(netlist, writer.cell, gates).new_net();
            gates.flip_flops.push_back({.clock = writer.clock,
                                        .enable = writer.enable,
                                        .data = Literal(tally) ^ true,
                                        .out = tally});
        }
        writer.tally = tally;
    }
}

}  // namespace

Footprint footprint_of(std::string_view type) {
    const CellType* known = find_type(type);
    return known == nullptr ? Footprint{} : known->footprint;
}

Gates gates_of(const Netlist& netlist) {
    Gates gates;
    gates.outer_nets = count_nets(netlist);
    gates.carriers.assign(gates.outer_nets, never);
    gates.carriers[high] = always;
    gates.drivers.assign(gates.carriers.size(), Gates::no_cell);
    add_ports(netlist, gates);
    for (std::size_t index = 0; index < netlist.cells.size(); ++index) {
        CellReader cell(netlist, index, gates);
        const CellType* type = find_type(cell.cell().type);
        if (type == nullptr) cell.refuse(why_unknown(cell.cell().type));
        type->add(cell);
        cell.finish();
    }
    add_tallies(netlist, gates);
    return gates;
}

}  // namespace slicebank::fpga::netlist
