#include "platform/dataflow/hardware/schedule.hpp"

#include <algorithm>
#include <cstdint>

#include <fmt/core.h>

#include "models/core/error.hpp"
#include "models/fpga/arithmetic/divider.hpp"
#include "models/fpga/arithmetic/multiplier.hpp"
#include "models/fpga/arithmetic/square_root.hpp"
#include "platform/dataflow/language/components.hpp"

namespace slicebank::dataflow {
namespace {

constexpr std::uint64_t most_register_stages = 1U << 20U;

/// The first stage at which all wires are ready. Inside `loop`, an older sample is ready that much sooner.
unsigned first_stage(const Netlist& netlist, const std::vector<Wire>& wires,
                     const std::vector<std::size_t>& loop = {}) {
    std::int64_t stage = 1;
    for (const Wire& wire : wires) {
        const std::int64_t lag = std::ranges::binary_search(loop, wire.cell) ? wire.lag : 0;
        stage = std::max(stage, netlist.cells[wire.cell].ready - lag * netlist.interval);
    }
    return static_cast<unsigned>(stage);
}

/// Returns whether that made it later.
bool start_early(Netlist& netlist, std::size_t index, const std::vector<std::size_t>& loop = {}) {
    Cell& cell = netlist.cells[index];
    const unsigned before = cell.ready;
    if (cell.op == Op::input) cell.ready = 1;
    if (!cell.operands.empty()) cell.ready = first_stage(netlist, cell.operands, loop) + latency_of(cell) + 1;
    return cell.ready != before;
}

/// Bellman and Ford's longest paths. Returns whether the loop closes within the netlist's interval.
bool start_loop(Netlist& netlist, const std::vector<std::size_t>& loop) {
    std::vector<std::size_t> fed_back;
    for (const std::size_t index : loop) {
        netlist.cells[index].ready = 0;
        for (const Wire& wire : netlist.cells[index].operands) {
            if (wire.cell >= index && std::ranges::count(fed_back, wire.cell) == 0)
                fed_back.push_back(wire.cell);
        }
    }
    for (std::size_t pass = 0; pass < fed_back.size() + 2; ++pass) {
        bool moved = false;
        for (const std::size_t index : loop) moved = start_early(netlist, index, loop) || moved;
        if (!moved) return true;
    }
    return false;
}

void lengthen_interval(Netlist& netlist, const std::vector<std::size_t>& loop) {
    if (start_loop(netlist, loop)) return;
    unsigned failing = netlist.interval;
    unsigned passing = 0;
    for (const std::size_t index : loop) passing += latency_of(netlist.cells[index]) + 1;
    while (passing - failing > 1) {
        netlist.interval = (failing + passing) / 2;
        (start_loop(netlist, loop) ? passing : failing) = netlist.interval;
    }
    netlist.interval = passing;
}

void start_with_feedback(Netlist& netlist) {
    Reads reads;
    for (const Cell& cell : netlist.cells) {
        reads.emplace_back();
        for (const Wire& wire : cell.operands) reads.back().push_back(wire.cell);
    }
    const std::vector<Component> components = components_of(reads);
    for (const Component& component : components) {
        if (component.is_loop) lengthen_interval(netlist, component.members);
    }
    for (const Component& component : components)
        component.is_loop ? start_loop(netlist, component.members)
                          : start_early(netlist, component.members[0]);
}

void tap(Netlist& netlist, std::vector<Wire>& wires, unsigned stage) {
    for (Wire& wire : wires) {
        Cell& source = netlist.cells[wire.cell];
        if (source.op == Op::constant) continue;
        const std::uint64_t clocks = stage + std::uint64_t{wire.lag} * netlist.interval - source.ready;
        if (clocks >= most_register_stages) {
            throw Error(
                fmt::format("a value would wait {} clocks, at {} a sample, and the limit is {}; shorten "
                            "its delays.",
                            clocks, netlist.interval, most_register_stages));
        }
        wire.tap = static_cast<unsigned>(clocks);
        source.register_stages = std::max(source.register_stages, wire.tap + 1);
    }
}

}  // namespace

unsigned latency_of(const Cell& cell) {
    switch (cell.op) {
        case Op::multiply: return fpga::Multiplier::latency(cell.operands[0].format, cell.operands[1].format);
        case Op::divide: return fpga::Divider::latency(cell.format);
        case Op::root: return fpga::SquareRoot::latency(cell.format);
        default: return 0;
    }
}

void schedule(Netlist& netlist) {
    if (netlist.has_feedback) {
        start_with_feedback(netlist);
    } else {
        for (std::size_t index = 0; index < netlist.cells.size(); ++index) start_early(netlist, index);
    }
    for (Cell& cell : netlist.cells) tap(netlist, cell.operands, cell.ready - latency_of(cell) - 1);
    netlist.depth = first_stage(netlist, netlist.outputs);
    tap(netlist, netlist.outputs, netlist.depth);
}

}  // namespace slicebank::dataflow
