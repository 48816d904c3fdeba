// Reads one cell's pins and parameters by name, and adds the gates that it stands for.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "models/fpga/netlist/gates.hpp"

namespace slicebank::fpga::netlist {

/// Names the first of `cells` that has a source, or else the first.
NetlistError fault(const Netlist& netlist, std::vector<std::size_t> cells, std::string cause);

/// A cell's source, or else its name.
std::string place_of(const Cell& cell);

/// Contents of LUTs, with the first input as the lowest bit of the address.
namespace truth {
constexpr std::uint64_t buffer = 0b10;
constexpr std::uint64_t both = 0b1000;
constexpr std::uint64_t either = 0b1110;
constexpr std::uint64_t differ = 0b0110;
/// The third input chooses the first or the second.
constexpr std::uint64_t choice = 0b1100'1010;
}  // namespace truth

class CellReader {
public:
    CellReader(const Netlist& netlist, std::size_t index, Gates& gates)
        : netlist_(netlist), index_(index), gates_(gates) {}

    const Cell& cell() const { return netlist_.cells[index_]; }
    std::size_t index() const { return index_; }
    Gates& gates() { return gates_; }

    /// A bus is one pin, or a pin for each bit: A, or A0, A1 and so on.
    Literals inputs(std::string_view name, unsigned bits);
    Literal input(std::string_view name) { return inputs(name, 1)[0]; }

    /// With its IS_name_INVERTED.
    Literal invertible(std::string_view name);

    /// Likewise, and inverted in a type that ends in _1.
    Literal clock(std::string_view name) { return invertible(name) ^ cell().type.ends_with("_1"); }

    /// A clock enable or write enable, which a cell with a clock must have.
    Literal enable(std::string_view name, std::string_view clock_pin);

    /// Makes the cell their driver. Bits that go nowhere are `low`.
    Bus outputs(std::string_view name, unsigned bits);
    Net output(std::string_view name) { return outputs(name, 1)[0]; }

    /// 64 bits of a parameter, from `lowest` up.
    std::uint64_t bits(std::string_view name, unsigned lowest = 0, std::uint64_t otherwise = 0);

    /// For parameters that have no bearing on levels, or that are checked elsewhere.
    void pass_over_parameters() { all_parameters_known_ = true; }

    /// A net inside the cell.
    Net new_net();

    void drive(Net out, std::uint64_t contents, const Literals& address, Lut::Role role = Lut::Role::logic);

    /// The same, onto a new net.
    Literal gate(std::uint64_t contents, const Literals& address);

    /// Refuses any pin or parameter that was not asked for.
    void finish() const;

    [[noreturn]] void refuse(std::string cause) const;

private:
    Bus nets(std::string_view name, unsigned bits);

    const Netlist& netlist_;
    std::size_t index_;
    Gates& gates_;
    std::vector<const void*> known_;
    bool all_parameters_known_ = false;
};

/// Whether a parameter's value is a number, and no word.
bool is_binary(std::string_view value);

}  // namespace slicebank::fpga::netlist
