// A netlist with its many types of cell reduced to four: LUTs, flip-flops, slices and block RAMs.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "models/core/logic.hpp"
#include "models/fpga/netlist/netlist.hpp"
#include "slicebank/fpga/block_ram_attributes.hpp"
#include "slicebank/fpga/dsp48e1_attributes.hpp"

namespace slicebank::fpga::netlist {

constexpr std::uint64_t bit_at(bool level, std::size_t position) {
    return static_cast<std::uint64_t>(level) << position;
}

/// A net or its complement. Buffers, inverters and inverted pins all vanish into these.
class Literal {
public:
    constexpr Literal() = default;
    constexpr explicit Literal(Net net) : code_(net == high ? 1 : 2 * net) {}

    constexpr Net net() const { return code_ / 2; }
    constexpr bool inverted() const { return code_ % 2 != 0; }
    constexpr bool is_constant() const { return net() == low; }

    constexpr Literal operator^(bool invert) const {
        Literal other = *this;
        other.code_ ^= invert ? 1U : 0U;
        return other;
    }
    constexpr bool operator==(const Literal&) const = default;
    constexpr bool operator<(Literal other) const { return code_ < other.code_; }

private:
    std::uint32_t code_ = 0;
};

constexpr Literal never{low};
constexpr Literal always{high};

using Literals = std::vector<Literal>;

constexpr unsigned lut_inputs = 6;

/// 64 bits and a multiplexer. As on the chip, it may also be one read port of a RAM, or a shift register.
struct Lut {
    /// A `carry` is a MUXCY, with the address CI, S, DI; a `sum` is an XORCY, with CI and S.
    enum class Role : std::uint8_t { logic, carry, sum, ram, shift };
    using Address = std::array<Literal, lut_inputs>;

    std::uint64_t contents = 0;
    Address address{};
    Net out = low;
    Role role = Role::logic;

    // For a RAM or a shift register, which has 2^depth_bits bits.
    unsigned depth_bits = 0;
    Literal clock;
    Literal enable;
    Literal data;
    Address write_address{};

    bool stores() const { return role == Role::ram || role == Role::shift; }
};

struct FlipFlop {
    Literal clock;
    Literal enable;
    Literal data;
    /// Beats the enable, and loads `reset_level`.
    Literal reset;
    bool reset_level = false;
    bool asynchronous = false;
    bool init = false;
    Net out = low;
};

/// A slice or block RAM. Its pins are in the order in which its model visits them.
template <class Attributes, std::size_t clock_pins>
struct Block {
    struct Input {
        std::string_view name;
        Literals bits;

        bool is_constant() const { return std::ranges::all_of(bits, &Literal::is_constant); }

        /// With every net low.
        std::uint64_t constant() const {
            std::uint64_t levels = 0;
            for (std::size_t i = 0; i < bits.size(); ++i) levels |= bit_at(bits[i].inverted(), i);
            return levels;
        }
    };

    struct Output {
        std::string_view name;
        Bus nets;

        bool is_connected() const {
            return std::ranges::any_of(nets, [](Net net) { return net != low; });
        }
    };

    std::size_t cell = 0;
    Attributes attributes;
    std::array<Literal, clock_pins> clocks{};
    std::vector<Input> inputs;
    std::vector<Output> outputs;

    Literals& input(std::string_view name) { return std::ranges::find(inputs, name, &Input::name)->bits; }
    Bus& output(std::string_view name) { return std::ranges::find(outputs, name, &Output::name)->nets; }
};

using Slice = Block<DspAttributes, 1>;
using Ram = Block<RamAttributes, 2>;

/// One output of a slice, and the inputs that it follows without an edge.
struct Path {
    std::size_t slice;
    std::size_t output;
    /// Whether it shows a register as it is.
    bool registered;
    std::vector<std::size_t> inputs;
    /// How many of the ordered LUTs come before it.
    std::size_t after_luts = 0;
};

/// A cell of LUT RAM or a shift register, whose writes are counted.
struct Writer {
    std::size_t cell;
    Literal clock;
    Literal enable;
    /// How many LUTs one write reaches.
    unsigned luts;
    /// A flip-flop that the device does not have, and that each write toggles.
    Net tally = low;
};

struct Gates {
    static constexpr std::uint32_t no_cell = ~0U;

    /// The nets from this one up lie inside cells.
    std::size_t outer_nets = 0;
    /// For each net, the one that carries its level: itself, unless it is constant or a buffer's output.
    Literals carriers;
    /// For each net, the cell that drives it.
    std::vector<std::uint32_t> drivers;

    /// Once ordered, each of these comes after all that it reads.
    std::vector<Lut> luts;
    std::vector<Path> paths;

    std::vector<FlipFlop> flip_flops;
    std::vector<Slice> slices;
    std::vector<Ram> rams;
    std::vector<Writer> writers;

    /// One for each word of a row.
    std::vector<Bus> inputs;
    std::vector<Literals> outputs;

    Literal carrier_of(Literal literal) const { return carriers[literal.net()] ^ literal.inverted(); }
};

/// Tells a specialised slice or RAM which of its inputs change, and sets the others.
template <class Model, class Part>
void tie_constants(Model& model, const Part& part) {
    auto input = part.inputs.begin();
    model.for_each_input([&]<class Pin>(const auto& /*signal*/, Pin& pin) {
        pin = static_cast<Pin>(input->constant());
        if (!input->is_constant()) model.vary(input->name);
        ++input;
    });
}

}  // namespace slicebank::fpga::netlist
