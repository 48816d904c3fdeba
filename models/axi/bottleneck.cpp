#include "models/axi/bottleneck.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "models/axi/memory/interconnect.hpp"
#include "models/axi/port/monitor.hpp"

namespace slicebank::axi {
namespace {

/// A stage this busy is saturated. Refresh and turnarounds keep the DDR's data bus lower.
constexpr double saturated = 0.9;
constexpr double saturated_data_bus = 0.7;

std::string percent(double share) {
    return fmt::format("{:.0f} %", 100 * std::min(share, 1.0));
}

}  // namespace

Bottleneck find_bottleneck(const System& system, const Config& config,
                           std::span<const Attachment> attachments, const Counts& counts,
                           const DesignTimes& design) {
    const auto cycles_of = [&](const Attachment& attachment) { return system.cycles_of(attachment.port); };
    const Attachment& slowest = *std::ranges::max_element(attachments, {}, cycles_of);
    const std::string_view port = name_of(slowest.port);
    const auto cycles =
        std::max(static_cast<double>(cycles_of(slowest)) - static_cast<double>(design.quiet), 1.0);
    const double time = cycles * static_cast<double>(system.period_ps());
    const auto both = [&](const Counter& of_reads, const Counter& of_writes) {
        return std::array{static_cast<double>(counts.at(counter_of(slowest.port, of_reads))),
                          static_cast<double>(counts.at(counter_of(slowest.port, of_writes)))};
    };

    const double beats = std::ranges::max(both(read_beats, write_beats));
    const auto bus = [&]() -> Bottleneck {
        const double bytes_a_beat = std::ranges::max(both(read_bytes, write_bytes)) / beats;
        if (bytes_a_beat <= config.port_bytes / 2.0) {
            return {"datapath",
                    fmt::format("The datapath limits it: a beat moves on {} of the cycles of {}, with "
                                "{:.0f} of the {} bytes that it could carry.",
                                percent(beats / cycles), port, bytes_a_beat, config.port_bytes)};
        }
        return {"port", fmt::format("The port limits it: {} moves a full beat on {} of its cycles.", port,
                                    percent(beats / cycles))};
    };
    if (beats / cycles >= saturated) return bus();

    const double waiting = design.waiting ? static_cast<double>(*design.waiting) / cycles : 1;
    if (1 - waiting >= saturated) {
        return {"logic", fmt::format("The logic limits it: it waits for a port on only {} of the cycles.",
                                     percent(waiting))};
    }

    const double data = static_cast<double>(counts.at(memory::ddr_data_time)) / time;
    const double busy = static_cast<double>(counts.at(memory::ddr_busy_time)) / time;
    Bottleneck ddr{"DDR", fmt::format("The DDR limits it: it is busy {} of the time, and its data bus {}.",
                                      percent(busy), percent(data))};
    if (busy >= saturated && data >= saturated_data_bus) return ddr;

    const double load = static_cast<double>(system.controller_port_load(slowest.port)) / time;
    for (const Attachment& other : attachments) {
        if (load < saturated || other.port == slowest.port ||
            config.controller_port_of(other.port) != config.controller_port_of(slowest.port)) {
            continue;
        }
        const auto [first, second] = std::minmax(slowest.port, other.port);
        return {"shared controller port",
                fmt::format("A shared controller port limits it: that of {} and {} is {} used.",
                            name_of(first), name_of(second), percent(load))};
    }
    if (load >= saturated) {
        return {"port", fmt::format("The port limits it: the controller's port behind {} is {} used.", port,
                                    percent(load))};
    }

    // Row misses and turnarounds can saturate the DDR too, and then transfers queue in it.
    const double queued = static_cast<double>(counts.at(ddr_waits)) / time;
    if (busy >= saturated && queued >= config.issued / 2.0) return ddr;

    const double issuing = static_cast<double>(system.issue_load(slowest.port)) / time;
    if (issuing >= saturated) {
        return {"port",
                fmt::format("The port limits it: the issue limit of {}, {} transfers, is {} used on average.",
                            port, config.issued, percent(issuing))};
    }
    const double backlog = static_cast<double>(system.backlog_cycles(slowest.port)) / cycles;
    if (backlog >= saturated) {
        return {
            "port",
            fmt::format("The port limits it: bursts wait for room in the FIFOs of {} on {} of its cycles.",
                        port, percent(backlog))};
    }
    // A design may go on working once it has read all, and more in flight would not shorten that.
    const auto [reads, writes] = both(read_beats, write_beats);
    const auto [waits, stalls] = both(read_waits, r_stalls);
    const double reading = reads + waits + stalls;
    if (reads > writes && reading < cycles / 2) {
        return {"logic",
                fmt::format("The logic limits it: a read is under way on only {} of the cycles of {}.",
                            percent(reading / cycles), port)};
    }
    if (reads > writes && reads / reading >= saturated) return bus();
    return {"latency",
            fmt::format("Latency limits it: too little is in flight to cover the round trip, and {} "
                        "moves a beat on only {} of its cycles.",
                        port, percent(beats / cycles))};
}

}  // namespace slicebank::axi
