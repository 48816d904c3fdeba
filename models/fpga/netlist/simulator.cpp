#include "models/fpga/netlist/simulator.hpp"

#include <algorithm>
#include <stdexcept>
#include <unordered_map>
#include <utility>
#include <vector>

#include "models/fpga/netlist/cells.hpp"
#include "models/fpga/netlist/clocking.hpp"
#include "models/fpga/netlist/ordering.hpp"
#include "models/fpga/netlist/reference.hpp"
#include "models/fpga/netlist/words/words.hpp"

namespace slicebank::fpga::netlist {

struct Simulator::Parts {
    std::unique_ptr<Engine> engine;
    std::optional<Clock> clock;
    std::vector<std::uint64_t> inputs;
    std::vector<std::uint64_t> outputs;
    bool settled = false;
    std::uint64_t cycles = 0;

    Literals carriers;
    /// By cell.
    std::vector<Bus> driven;
    std::unordered_map<std::size_t, std::size_t> slices;
    std::unordered_map<std::size_t, std::size_t> rams;
    std::unordered_map<std::size_t, Writer> writers;

    Literal carrier_of(Net net) const { return net < carriers.size() ? carriers[net] : never; }
};

Simulator::Simulator(const Netlist& netlist, Form form) : parts_(std::make_unique<Parts>()) {
    Gates gates = gates_of(netlist);
    order(gates, netlist);
    Parts& parts = *parts_;
    parts.clock = find_clock(gates, netlist);
    parts.engine = form == Form::reference ? reference_form(gates) : word_form(gates);
    parts.inputs.resize(gates.inputs.size());
    parts.outputs.resize(gates.outputs.size());

    parts.carriers = std::move(gates.carriers);
    parts.carriers.resize(gates.outer_nets);
    parts.driven.resize(netlist.cells.size());
    for (Net net = 0; net < gates.outer_nets; ++net) {
        if (gates.drivers[net] != Gates::no_cell) parts.driven[gates.drivers[net]].push_back(net);
    }
    for (std::size_t i = 0; i < gates.slices.size(); ++i) parts.slices[gates.slices[i].cell] = i;
    for (std::size_t i = 0; i < gates.rams.size(); ++i) parts.rams[gates.rams[i].cell] = i;
    for (const Writer& writer : gates.writers) parts.writers.emplace(writer.cell, writer);
}

Simulator::~Simulator() = default;

std::optional<Clock> Simulator::clock() const {
    return parts_->clock;
}

std::span<std::uint64_t> Simulator::inputs() {
    return parts_->inputs;
}

std::span<const std::uint64_t> Simulator::outputs() const {
    return parts_->outputs;
}

void Simulator::settle() {
    parts_->engine->settle(parts_->inputs.data(), parts_->outputs.data());
    parts_->settled = true;
}

void Simulator::tick() {
    if (!parts_->settled) settle();
    parts_->engine->tick();
    parts_->settled = false;
    ++parts_->cycles;
}

void Simulator::run(std::size_t cycles, std::span<const std::uint64_t> inputs,
                    std::span<std::uint64_t> outputs) {
    Parts& parts = *parts_;
    const std::size_t input_words = parts.inputs.size();
    const std::size_t output_words = parts.outputs.size();
    if (inputs.size() < cycles * input_words || outputs.size() < cycles * output_words)
        throw std::length_error("a netlist was given fewer rows than cycles");
    if (cycles == 0) return;
    for (std::size_t cycle = 0; cycle < cycles; ++cycle) {
        parts.engine->settle(inputs.data() + cycle * input_words, outputs.data() + cycle * output_words);
        parts.engine->tick();
    }
    std::ranges::copy(inputs.subspan((cycles - 1) * input_words, input_words), parts.inputs.begin());
    parts.settled = false;
    parts.cycles += cycles;
}

std::uint64_t Simulator::cycles() const {
    return parts_->cycles;
}

std::uint64_t Simulator::level(std::span<const Net> nets) const {
    std::uint64_t levels = 0;
    for (std::size_t i = 0; i < std::min<std::size_t>(nets.size(), 64); ++i) {
        const Literal carrier = parts_->carrier_of(nets[i]);
        levels |= bit_at(parts_->engine->level(carrier.net()) != carrier.inverted(), i);
    }
    return levels;
}

std::uint64_t Simulator::toggles(Net net) const {
    return parts_->engine->toggles(parts_->carrier_of(net).net());
}

std::uint64_t Simulator::toggles_of_cell(std::size_t cell) const {
    std::uint64_t sum = 0;
    for (const Net net : parts_->driven.at(cell)) sum += toggles(net);
    return sum;
}

std::uint64_t Simulator::lut_writes_of_cell(std::size_t cell) const {
    const auto found = parts_->writers.find(cell);
    if (found == parts_->writers.end()) return 0;
    const Writer& writer = found->second;
    // A write on the last edge is not among the toggles yet, but shows in the level.
    const std::uint64_t seen = parts_->engine->toggles(writer.tally);
    return (seen + (bit(seen, 0) == parts_->engine->level(writer.tally) ? 0 : 1)) * writer.luts;
}

void Simulator::declare(std::size_t cell, const Scope& scope) const {
    if (const auto slice = parts_->slices.find(cell); slice != parts_->slices.end())
        parts_->engine->slice(slice->second).declare_without_pins(scope);
    if (const auto ram = parts_->rams.find(cell); ram != parts_->rams.end())
        parts_->engine->ram(ram->second).declare_without_pins(scope);
}

}  // namespace slicebank::fpga::netlist
