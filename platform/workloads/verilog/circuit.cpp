#include "platform/workloads/verilog/circuit.hpp"

#include <map>

#include <fmt/core.h>

#include "models/fpga/block_ram/block_ram.hpp"
#include "models/fpga/dsp48e1/dsp48e1.hpp"
#include "models/fpga/fabric/luts.hpp"
#include "models/fpga/fabric/register.hpp"
#include "platform/devices/fpga.hpp"
#include "platform/workloads/verilog/settings.hpp"
#include "platform/workloads/verilog/synthesis/text.hpp"

namespace slicebank::verilog {
namespace {

/// Has all that a later one of the listed inputs drives take the first instead.
std::vector<ClockPin> tie_clocks(Gates& gates, const Pins& inputs, const std::string& list) {
    std::vector<ClockPin> clocks;
    const auto net_of = [&](const Pin& pin) {
        return gates.netlist.inputs[static_cast<std::size_t>(&pin - inputs.all.data())].nets.front();
    };
    for (const std::string& name : items_of(list)) {
        const Pin& pin = inputs.input_named(name, "clock");
        if (pin.bits > 1) throw Error(fmt::format("clock names {}, which has {} bits.", pin.name, pin.bits));
        clocks.push_back({&pin, 0, false});
        for (netlist::Cell& cell : gates.netlist.cells) {
            for (auto& [ignored, nets] : cell.pins)
                std::ranges::replace(nets, net_of(pin), net_of(*clocks.front().pin));
        }
    }
    return clocks;
}

/// Whether an output, or a pin that takes no clock, has the net.
bool is_read_as_data(const netlist::Netlist& design, netlist::Net net) {
    for (const netlist::Cell& cell : design.cells) {
        for (const auto& [pin, nets] : cell.pins) {
            if (pin != "CLK" && std::ranges::count(nets, net) > 0) return true;
        }
    }
    return std::ranges::any_of(
        design.outputs, [&](const netlist::Port& port) { return std::ranges::count(port.nets, net) > 0; });
}

/// Synthesis may have left nothing to clock. The first input that is named like a clock is then taken, if any
/// is.
std::vector<ClockPin> idle_clock(const netlist::Netlist& design, const Pins& inputs) {
    for (std::size_t at = 0; at < inputs.all.size(); ++at) {
        const Pin& pin = inputs.all[at];
        if (pin.bits == 1 && names_a_clock(pin.name) &&
            !is_read_as_data(design, design.inputs[at].nets.front()))
            return {{&pin, 0, false}};
    }
    return {};
}

std::string printable(std::string name) {
    std::ranges::replace_if(
        name, [](unsigned char letter) { return letter <= ' '; }, '_');
    return name;
}

}  // namespace

Circuit::Circuit(Gates its_gates, const Job& job)
    : gates(std::move(its_gates)),
      inputs(gates.netlist.inputs),
      outputs(gates.netlist.outputs),
      clocks(tie_clocks(gates, inputs, job.settings.find<std::string>(setting::clock).value_or(""))),
      simulator(gates.netlist,
                job.stepping.block_cycles == 0 ? netlist::Form::reference : netlist::Form::words),
      resets(find_resets(gates.netlist, inputs, job.settings.find<std::string>(setting::reset))),
      wants_probes_(job.waveform.has_value()),
      has_trigger_(job.waveform && job.waveform->trigger) {
    for (std::size_t at = 0; at < outputs.all.size(); ++at) outputs.all[at].is_signed = gates.is_signed[at];

    if (const std::optional<netlist::Clock> found = simulator.clock()) {
        const Pin& pin = inputs.all[found->port];
        if (clocks.empty()) clocks.push_back({&pin, found->bit, false});
        if (clocks.front().pin != &pin)
            throw Error(fmt::format("clock names {}, but it is {} that clocks the design.",
                                    clocks.front().pin->name, pin.name));
        for (ClockPin& clock : clocks) clock.falling = found->falling;
    }
    if (clocks.empty()) clocks = idle_clock(gates.netlist, inputs);

    for (const netlist::Cell& cell : gates.netlist.cells) {
        const netlist::Footprint takes = footprints_.emplace_back(netlist::footprint_of(cell.type));
        Kind kind = has(cell.type, "BUF") ? Kind::buffer : Kind::carry;
        if (takes.slices + takes.ramb18 > 0) kind = Kind::block;
        if (takes.flip_flops > 0) kind = Kind::flip_flop;
        if (takes.luts > 0)
            kind =
                cell.type.starts_with("RAM") || cell.type.starts_with("SRL") ? Kind::memory_lut : Kind::lut;
        kinds_.push_back(kind);
    }
}

bool Circuit::is_clock(const Pin& pin) const {
    return pin.bits == 1 && std::ranges::count(clocks, &pin, &ClockPin::pin) > 0;
}

void Circuit::park_clocks(Levels row) const {
    for (const auto& [pin, position, falling] : clocks) {
        std::uint64_t& word = pin->in(row)[position / 64];
        const std::uint64_t mask = std::uint64_t{1} << position % 64;
        word = falling ? word | mask : word & ~mask;
    }
}

void Circuit::Tally::declare(const Scope& scope) const {
    scope.use(fpga::luts, luts);
    scope.use(fpga::memory_luts, memory_luts);
    scope.use(fpga::flip_flops, flip_flops);
    scope.count(fpga::fabric_toggles, flip_flop_toggles);
    scope.count(fpga::lut_toggles, lut_toggles);
    scope.count(fpga::carry_toggles, carry_toggles);
    scope.count(fpga::lut_writes, lut_writes);
}

void Circuit::add(Tally& tally, std::size_t cell) const {
    const Kind kind = kinds_[cell];
    if (kind == Kind::block || kind == Kind::buffer) return;
    tally.flip_flops += footprints_[cell].flip_flops;
    tally.luts += footprints_[cell].luts;
    std::uint64_t& logic_toggles = kind == Kind::carry ? tally.carry_toggles : tally.lut_toggles;
    (kind == Kind::flip_flop ? tally.flip_flop_toggles : logic_toggles) += simulator.toggles_of_cell(cell);
    if (kind != Kind::memory_lut) return;
    tally.memory_luts += footprints_[cell].luts;
    tally.lut_writes += simulator.lut_writes_of_cell(cell);
}

void Circuit::update_counts() {
    total_ = {};
    for (std::size_t cell = 0; cell < kinds_.size(); ++cell) add(total_, cell);
}

/// Its path names it in messages.
Scope Circuit::scope_of(const Scope& top, std::size_t cell) const {
    const netlist::Cell& its = gates.netlist.cells[cell];
    const std::string& instance = gates.origins[cell].instance;
    const std::string name =
        its.name.starts_with('$') ? (instance.empty() ? "" : instance + ".") + its.type : its.name;
    return top.child(its.source.empty() ? name : fmt::format("{} ({})", name, its.source));
}

void Circuit::declare(const Scope& scope) {
    update_counts();
    total_.declare(scope);
    for (std::size_t cell = 0; cell < kinds_.size(); ++cell) {
        if (kinds_[cell] == Kind::block) simulator.declare(cell, scope_of(scope, cell));
    }
    if (!wants_probes_) return;
    declare_wires(scope);
    if (probe_names_.empty()) throw Error(fmt::format("{} has no signal to show in a waveform.", gates.top));
}

// A probe holds 64 bits, so a wider wire is shown in pieces such as data_127_64. The waveform has a clock
// of its own, under the name clk.
void Circuit::declare_wires(const Scope& scope) {
    std::map<std::string, Scope> scopes{{"", scope}};
    const auto is_clock_net = [&](netlist::Net net) {
        return std::ranges::any_of(clocks, [&](const ClockPin& clock) {
            return gates.netlist.inputs[static_cast<std::size_t>(clock.pin - inputs.all.data())]
                       .nets[clock.bit] == net;
        });
    };
    for (const netlist::Port& wire : gates.wires) {
        if (wire.nets.size() == 1 && is_clock_net(wire.nets.front())) continue;
        const std::size_t dot = wire.name.rfind('.', wire.name.size() - 2);
        const std::string path = dot == std::string::npos ? "" : printable(wire.name.substr(0, dot));
        std::string name = printable(wire.name.substr(dot + 1));
        if (path.empty() && (name == "clk" || name == "cycle")) name += '_';
        if (!scopes.contains(path)) scopes.emplace(path, scope.child(path));
        for (std::size_t lowest = 0; lowest < wire.nets.size(); lowest += 64) {
            const auto bits = static_cast<unsigned>(std::min<std::size_t>(64, wire.nets.size() - lowest));
            const auto piece = std::span(wire.nets).subspan(lowest, bits);
            netlist::Bus nets(piece.begin(), piece.end());
            std::uint64_t gone = 0;
            for (unsigned at = 0; at < bits; ++at) gone |= nets[at] == no_net ? std::uint64_t{1} << at : 0;
            std::ranges::replace(nets, no_net, netlist::low);
            probe_names_.push_back(
                wire.nets.size() > 64 ? fmt::format("{}_{}_{}", name, lowest + bits - 1, lowest) : name);
            scopes.at(path).probe({probe_names_.back(), bits, ""}, [this, nets, gone] {
                return Logic{simulator.level(nets), gone};
            });
        }
    }
}

Report::Instance Circuit::part_of(std::string name, const std::vector<std::size_t>& cells,
                                  const Device& device) const {
    Design design(false);
    const Scope scope = design.scope(gates.top);
    Tally tally;
    for (const std::size_t cell : cells) {
        add(tally, cell);
        if (kinds_[cell] == Kind::block) simulator.declare(cell, scope);
    }
    tally.declare(scope);
    scope.use(fpga::dsp_slices, 0);
    scope.use(fpga::ram_blocks, 0);
    const Counts counts = design.counts();
    return {std::move(name), counts, design.resources(),
            fpga_device::energy_of_part(device, design.resources(), counts, simulator.cycles())};
}

void Circuit::account(Report& report, const Device& device) const {
    // By the levels of the name, so that each instance comes just before those in it.
    std::map<std::vector<std::string>, std::vector<std::size_t>> instances{{{}, {}}};
    std::map<std::pair<std::string, unsigned>, std::vector<std::size_t>> lines;
    Design findings(false);
    for (std::size_t cell = 0; cell < kinds_.size(); ++cell) {
        const Origin& origin = gates.origins[cell];
        lines[{origin.file, origin.line}].push_back(cell);
        std::vector<std::string> levels = items_of(origin.instance, '.');
        for (instances[levels].push_back(cell); !levels.empty(); instances[levels].push_back(cell))
            levels.pop_back();
        if (kinds_[cell] == Kind::block) simulator.declare(cell, scope_of(findings.scope(gates.top), cell));
    }
    for (const auto& [levels, cells] : instances) {
        std::string name = gates.top;
        for (const std::string& level : levels) name.append(".").append(level);
        report.instances.push_back(part_of(std::move(name), cells, device));
    }
    for (const auto& [place, cells] : lines)
        report.design_lines.push_back({place.first, place.second, part_of("", cells, device)});
    std::ranges::stable_sort(report.design_lines, std::greater{},
                             [](const auto& line) { return line.cells.energy.joules(); });

    // Each finding has two messages, of which the first has the details.
    constexpr std::size_t most_told = 3;
    const std::vector<std::string> messages = findings.finding_messages();
    for (std::size_t at = 0; at < std::min(messages.size(), 2 * most_told); at += 2)
        report.notes.push_back(messages[at]);
}

void show_circuit(const Scope& scope) {
    static const Circuit::Tally none;
    static const fpga::Dsp48e1 slice;
    static const fpga::BlockRam ram(fpga::RamAttributes{.primitive = fpga::RamPrimitive::ramb36e1});
    none.declare(scope);
    slice.declare_without_pins(scope);
    ram.declare_without_pins(scope);
}

}  // namespace slicebank::verilog
