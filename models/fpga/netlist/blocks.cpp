#include "models/fpga/netlist/blocks.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "models/fpga/block_ram/block_ram.hpp"
#include "models/fpga/dsp48e1/dsp48e1.hpp"
#include "models/fpga/netlist/attributes.hpp"

namespace slicebank::fpga::netlist {
namespace {

using Spellings = std::map<std::string, std::string>;

bool takes_a_word(std::string_view name) {
    constexpr std::array<std::string_view, 10> starts{
        "USE_", "SEL_", "AUTORESET", "WRITE_MODE", "RAM_", "SIM_", "RSTREG", "RDADDR", "EN_ECC", "INIT_FILE"};
    return name.ends_with("_INPUT") ||
           std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

/// Binary digits in groups of `size`, the most significant first.
std::string digit_groups(std::string_view digits, std::size_t size) {
    std::string groups((digits.size() + size - 1) / size, '\0');
    for (std::size_t i = 0; i < digits.size(); ++i) {
        char& group = groups[groups.size() - 1 - i / size];
        if (digits[digits.size() - 1 - i] == '1') group = static_cast<char>(group | 1 << i % size);
    }
    groups.erase(0, groups.find_first_not_of('\0'));
    return groups;
}

/// As a vector file has it. In Verilog a word is a number too, so it may arrive as one.
std::string spelling_of(std::string_view name, const std::string& value) {
    if (is_binary(value) && !takes_a_word(name)) {
        std::string hex = "0X0";
        for (const char digit : digit_groups(value, 4))
            hex += "0123456789ABCDEF"[static_cast<unsigned char>(digit)];
        return hex;
    }
    std::string word = is_binary(value) ? digit_groups(value, 8) : value;
    for (char& letter : word) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    return word;
}

Spellings spellings_of(CellReader& cell) {
    cell.pass_over_parameters();
    Spellings spellings;
    for (const auto& [name, value] : cell.cell().parameters) spellings[name] = spelling_of(name, value);
    return spellings;
}

/// `read` makes a model of NAME=VALUE words.
template <class Read>
auto model_of(const CellReader& cell, const Spellings& spellings, Read read) {
    std::vector<std::string> words;
    for (const auto& [name, value] : spellings) words.push_back(fmt::format("{}={}", name, value));
    try {
        return read(words);
    } catch (const Error& error) {
        cell.refuse(fmt::format("in a {}, {}", cell.cell().type, error.what()));
    }
}

template <class Part, class Model>
Part wired(CellReader& cell, Model& model) {
    Part part{.cell = cell.index(), .attributes = model.attributes()};
    model.for_each_input([&](const Signal& pin, const auto& /*level*/) {
        part.inputs.push_back({pin.name, cell.inputs(pin.name, pin.bits)});
    });
    model.for_each_output([&](const Signal& pin, const auto& /*level*/) {
        part.outputs.push_back({pin.name, cell.outputs(pin.name, pin.bits)});
    });
    return part;
}

struct PortPins {
    std::string_view enable, address, register_enable, out, cascade_in, cascade_out;
};

constexpr std::array<PortPins, 2> port_pins{{
    {"ENARDEN", "ADDRARDADDR", "REGCEAREGCE", "DOADO", "CASCADEINA", "CASCADEOUTA"},
    {"ENBWREN", "ADDRBWRADDR", "REGCEB", "DOBDO", "CASCADEINB", "CASCADEOUTB"},
}};

Literal delayed(CellReader& cell, Literal clock, Literal enable, Literal data) {
    const Net out = cell.new_net();
    cell.gates().flip_flops.push_back({.clock = clock, .enable = enable, .data = data, .out = out});
    return Literal(out);
}

/// Two RAMB36E1s make 64K x 1 (UG473, "Cascadable Block RAM"). Address bit 15 picks the one that acts, and
/// the upper one shows the lower one's output after an access to that.
void add_cascade(CellReader& cell, Ram& ram, std::size_t port, const std::string& extension) {
    const PortPins& pins = port_pins.at(port);
    const RamAttributes::Port& with = port == 0 ? ram.attributes.a : ram.attributes.b;
    const Literal from_below = cell.input(pins.cascade_in);
    const Net to_above = cell.output(pins.cascade_out);
    if (extension.empty() || extension == "NONE") return cell.drive(to_above, 0, {});
    if (extension != "LOWER" && extension != "UPPER")
        cell.refuse(fmt::format("RAM_EXTENSION must be NONE, LOWER or UPPER, not {}.", in_quotes(extension)));
    if (with.read_width > 1 || with.write_width > 1) cell.refuse("a cascaded RAMB36E1 must be 1 bit wide.");

    Literal& enable_pin = ram.input(pins.enable)[0];
    const Literal enable = enable_pin ^ with.is_en_inverted;
    const Literal is_lower = ram.input(pins.address)[15] ^ true;
    enable_pin = cell.gate(truth::both, {enable, is_lower ^ (extension == "UPPER")}) ^ with.is_en_inverted;

    const Literal own(cell.new_net());
    const Net out = std::exchange(ram.output(pins.out)[0], own.net());
    Literal shows_lower = never;
    if (extension == "UPPER") {
        const Literal clock = ram.clocks.at(port);
        shows_lower = delayed(cell, clock, enable, is_lower);
        if (with.do_reg) shows_lower = delayed(cell, clock, ram.input(pins.register_enable)[0], shows_lower);
    }
    cell.drive(out, truth::choice, {own, from_below, shows_lower});
    cell.drive(to_above, truth::buffer, {own});
}

/// With error correction off, which is all that is modelled, its pins do nothing.
void add_idle_error_correction(CellReader& cell) {
    cell.input("INJECTSBITERR");
    cell.input("INJECTDBITERR");
    for (const char* pin : {"SBITERR", "DBITERR", "ECCPARITY", "RDADDRECC"}) {
        for (const Net net : cell.outputs(pin, 9)) cell.drive(net, 0, {});
    }
}

}  // namespace

void add_slice(CellReader& cell) {
    Dsp48e1 model =
        model_of(cell, spellings_of(cell), [](const auto& words) { return Dsp48e1(dsp_attributes(words)); });
    auto slice = wired<Slice>(cell, model);
    slice.clocks = {cell.invertible("CLK")};
    cell.gates().slices.push_back(std::move(slice));
}

void add_block_ram(CellReader& cell, RamPrimitive primitive) {
    Spellings spellings = spellings_of(cell);
    spellings.erase("SIM_COLLISION_CHECK");  // collisions are always counted
    std::array<std::string, 2> extensions;
    if (primitive == RamPrimitive::ramb36e1) {
        extensions = {std::exchange(spellings["RAM_EXTENSION_A"], "NONE"),
                      std::exchange(spellings["RAM_EXTENSION_B"], "NONE")};
    }
    BlockRam model = model_of(cell, spellings,
                              [=](const auto& words) { return BlockRam(ram_attributes(primitive, words)); });
    auto ram = wired<Ram>(cell, model);
    ram.clocks = {cell.invertible("CLKARDCLK"), cell.invertible("CLKBWRCLK")};
    if (primitive == RamPrimitive::ramb36e1) {
        for (std::size_t port = 0; port < 2; ++port) add_cascade(cell, ram, port, extensions.at(port));
        add_idle_error_correction(cell);
    }
    cell.gates().rams.push_back(std::move(ram));
}

}  // namespace slicebank::fpga::netlist
