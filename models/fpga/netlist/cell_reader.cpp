#include "models/fpga/netlist/cell_reader.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace slicebank::fpga::netlist {

std::string place_of(const Cell& cell) {
    return cell.source.empty() ? "cell " + in_quotes(cell.name) : cell.source;
}

NetlistError fault(const Netlist& netlist, std::vector<std::size_t> cells, std::string cause) {
    const auto located =
        std::ranges::find_if(cells, [&](std::size_t cell) { return !netlist.cells[cell].source.empty(); });
    std::rotate(cells.begin(), located, cells.end());
    const std::string place = place_of(netlist.cells[cells.front()]);
    return {place, std::move(cause), std::move(cells)};
}

bool is_binary(std::string_view value) {
    return value.find_first_not_of("01xz") == std::string_view::npos;
}

Bus CellReader::nets(std::string_view name, unsigned bits) {
    const auto pin = [this](std::string_view spelling) -> const Bus* {
        const auto found = cell().pins.find(spelling);
        if (found == cell().pins.end()) return nullptr;
        known_.push_back(&found->second);
        return &found->second;
    };
    Bus bus;
    if (const Bus* whole = pin(name)) {
        bus = *whole;
    } else if (bits <= 8) {
        for (unsigned i = 0; i < bits; ++i) {
            const Bus* single = pin(fmt::format("{}{}", name, i));
            bus.push_back(single == nullptr || single->empty() ? low : single->front());
        }
    }
    bus.resize(bits, low);
    return bus;
}

Literals CellReader::inputs(std::string_view name, unsigned bits) {
    Literals literals;
    for (const Net net : nets(name, bits)) literals.emplace_back(net);
    return literals;
}

Literal CellReader::invertible(std::string_view name) {
    return input(name) ^ bit(bits(fmt::format("IS_{}_INVERTED", name)), 0);
}

Literal CellReader::enable(std::string_view name, std::string_view clock_pin) {
    const auto pin = cell().pins.find(name);
    if ((pin == cell().pins.end() || pin->second.empty()) && !input(clock_pin).is_constant()) {
        refuse(fmt::format(
            "connect {} of this {}: left open, it is high in the vendor's model and low in Yosys's.", name,
            cell().type));
    }
    return input(name);
}

Bus CellReader::outputs(std::string_view name, unsigned bits) {
    Bus bus = nets(name, bits);
    for (Net& net : bus) {
        if (net == high) net = low;
        if (net == low) continue;
        if (const std::uint32_t other = gates_.drivers[net]; other != Gates::no_cell) {
            throw fault(
                netlist_, {index_, other},
                fmt::format("a net has several drivers: a {} ({}) and a {} ({}).", cell().type,
                            place_of(cell()), netlist_.cells[other].type, place_of(netlist_.cells[other])));
        }
        if (gates_.carriers[net] != never)
            refuse(fmt::format("a net has several drivers: a {} and an input port.", cell().type));
        gates_.drivers[net] = static_cast<std::uint32_t>(index_);
        gates_.carriers[net] = Literal(net);
    }
    return bus;
}

std::uint64_t CellReader::bits(std::string_view name, unsigned lowest, std::uint64_t otherwise) {
    const auto found = cell().parameters.find(name);
    if (found == cell().parameters.end()) return otherwise;
    const std::string& digits = found->second;
    known_.push_back(&digits);
    if (!is_binary(digits))
        refuse(fmt::format("{} of a {} must be a number, not {}.", name, cell().type, in_quotes(digits)));
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < 64 && lowest + i < digits.size(); ++i) {
        if (digits[digits.size() - 1 - lowest - i] == '1') value |= std::uint64_t{1} << i;
    }
    return value;
}

Net CellReader::new_net() {
    const auto net = static_cast<Net>(gates_.carriers.size());
    gates_.carriers.emplace_back(net);
    gates_.drivers.push_back(static_cast<std::uint32_t>(index_));
    return net;
}

void CellReader::drive(Net out, std::uint64_t contents, const Literals& address, Lut::Role role) {
    if (out == low) return;
    Lut lut{.contents = contents, .out = out, .role = role};
    std::ranges::copy(address, lut.address.begin());
    gates_.luts.push_back(lut);
}

Literal CellReader::gate(std::uint64_t contents, const Literals& address) {
    const Net out = new_net();
    drive(out, contents, address);
    return Literal(out);
}

void CellReader::finish() const {
    const auto is_known = [this](const void* entry) { return std::ranges::count(known_, entry) > 0; };
    for (const auto& [name, bus] : cell().pins) {
        if (!is_known(&bus)) refuse(fmt::format("a {} has no pin {}.", cell().type, in_quotes(name)));
    }
    for (const auto& [name, value] : cell().parameters) {
        if (!all_parameters_known_ && !is_known(&value))
            refuse(fmt::format("the parameter {} of a {} is not supported.", in_quotes(name), cell().type));
    }
}

void CellReader::refuse(std::string cause) const {
    throw fault(netlist_, {index_}, std::move(cause));
}

}  // namespace slicebank::fpga::netlist
