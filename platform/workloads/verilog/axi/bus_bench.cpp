#include "platform/workloads/verilog/axi/bus_bench.hpp"

#include <fmt/core.h>

#include "platform/report/layout.hpp"

namespace slicebank::verilog {
namespace {

constexpr std::uint64_t usual_quiet_cycles = 1000;
/// Where as much came out as went in.
constexpr std::uint64_t short_quiet_cycles = 32;
constexpr std::uint64_t most_stalled_cycles = 100'000;
/// For a design that never falls quiet.
constexpr std::uint64_t most_unfed_cycles = 1'000'000;

}  // namespace

BusBench::BusBench(Circuit& circuit, Driver& driver, std::deque<StreamLink>& streams,
                   std::deque<MasterLink>& masters, Limits limits, Trace& trace)
    : circuit_(circuit), driver_(driver), streams_(streams), limits_(limits), trace_(trace) {
    for (StreamLink& link : streams) ports_.emplace_back(*this, link);
    for (MasterLink& link : masters) ports_.emplace_back(*this, link);
}

std::vector<axi::Master*> BusBench::ports() {
    std::vector<axi::Master*> all;
    for (Port& port : ports_) all.push_back(&port);
    return all;
}

void BusBench::Port::drive(axi::Bus& wires) const {
    bus = &wires;
    if (this == &bench.ports_.back()) bench.settle();
}

void BusBench::Port::tick(const axi::Bus& /*wires*/) {
    if (this == &bench.ports_.back()) bench.tick();
}

void BusBench::settle() {
    const Levels inputs = circuit_.simulator.inputs();
    driver_.drive(cycle_, inputs);
    const bool is_in_reset =
        std::ranges::any_of(circuit_.resets, [&](const Reset& reset) { return reset.is_active(inputs); });
    for (const Port& port : ports_) port.link.to_design(*port.bus, !is_in_reset && !is_closed_);
    circuit_.simulator.settle();
    for (const Port& port : ports_) port.link.to_port(*port.bus);
}

void BusBench::tick() {
    std::ranges::copy(circuit_.simulator.inputs(), trace_.inputs.add().begin());
    std::ranges::copy(circuit_.simulator.outputs(), trace_.outputs.add().begin());
    ++cycle_;
    const auto holds_up = [](const Port& port) { return port.link.holds_up(*port.bus); };
    if (!is_closed_ && std::ranges::any_of(ports_, holds_up)) ++waiting_cycles_;
    for (const Port& port : ports_) {
        // An output's last, short burst goes out only after the quiet wait.
        if (port.link.tick(*port.bus) && !is_closed_) busy_cycles_ = cycle_;
    }
    circuit_.simulator.tick();
    circuit_.follow_edge();

    if (!is_closed_ && is_over()) {
        is_closed_ = true;
        for (const Port& port : ports_) port.link.close();
    }
    is_done_ =
        is_closed_ && std::ranges::all_of(ports_, [](const Port& port) { return port.link.is_done(); });
}

bool BusBench::is_over() {
    const auto waiting = std::ranges::find_if(streams_, &StreamLink::is_busy);
    if (waiting != streams_.end() || cycle_ <= driver_.own_cycles()) fed_cycles_ = cycle_;
    quiet_cycles_ = cycle_ - std::min(cycle_, std::max(busy_cycles_, driver_.own_cycles()));
    if (limits_.cycles) {
        was_cut_short_ = waiting != streams_.end() || busy_cycles_ == cycle_;
        return cycle_ >= *limits_.cycles;
    }
    if (waiting != streams_.end() &&
        quiet_cycles_ >= std::max(most_stalled_cycles, limits_.quiet_cycles.value_or(0))) {
        throw Error(
            fmt::format("{} has taken {} bytes, and then nothing for {} cycles. If the design waits for "
                        "another input, give that with --set hold.NAME=VALUE or a stimulus.",
                        waiting->input.data.pin()->name, with_separators(waiting->bytes_in),
                        with_separators(quiet_cycles_)));
    }
    was_cut_short_ = cycle_ - fed_cycles_ >= most_unfed_cycles + limits_.quiet_cycles.value_or(0);
    if (was_cut_short_) return true;
    if (std::ranges::any_of(ports_, [](const Port& port) { return port.link.is_busy(); })) return false;
    const bool is_even =
        streams_.size() == ports_.size() && std::ranges::all_of(streams_, &StreamLink::is_even);
    return quiet_cycles_ >= limits_.quiet_cycles.value_or(is_even ? short_quiet_cycles : usual_quiet_cycles);
}

}  // namespace slicebank::verilog
