// The ports from a Zynq's logic into its memory, and what stands behind them. See docs/axi.md.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "models/core/declare/design.hpp"
#include "models/memory/ddr.hpp"

namespace slicebank::axi {

using memory::Direction;
using memory::PerDirection;
using memory::Picoseconds;

enum class Port : std::uint8_t { hp0, hp1, hp2, hp3, hpc0, hpc1 };

constexpr unsigned max_hp_ports = 4;
/// Narrower logic uses narrow transfers.
constexpr unsigned min_port_bytes = 4;
inline constexpr std::array<std::string_view, 6> port_names{"hp0", "hp1", "hp2", "hp3", "hpc0", "hpc1"};

constexpr unsigned index_of(Port port) {
    return static_cast<unsigned>(port);
}

constexpr std::string_view name_of(Port port) {
    return port_names.at(index_of(port));
}

constexpr bool is_coherent(Port port) {
    return index_of(port) >= max_hp_ports;
}

/// The transfers that a port holds in each direction, from splitting a burst to answering it.
constexpr unsigned port_transfers = 32;

struct Config {
    /// The HPC ports share the last.
    static constexpr unsigned controller_ports = max_hp_ports + 1;

    /// The widest that a port can be set to on the logic side.
    unsigned port_bytes = 16;
    unsigned fifo_beats = 128;
    unsigned accepted_commands = 8;
    /// Logic cycles, each way.
    unsigned crossing_cycles = 3;

    /// What a port, and a port of the controller, may have under way in each direction.
    unsigned issued = 8;
    unsigned controller_issued = 16;
    std::array<unsigned, max_hp_ports> controller_port{0, 1, 1, 2};
    double controller_megabytes_per_second = 8000;
    /// A port of the controller answers reads in the order in which they came.
    bool controller_keeps_order = false;
    /// For the controller to take a write to one burst, however few its bytes, from any port.
    double controller_write_ns = 0;
    /// To the controller and back, without queues and without the data's own time.
    PerDirection<double> trip_ns{200, 100};
    double coherent_ns = 100;
    /// The first so many bytes that the HPC ports read, and the first that they write, are in the CPU's
    /// cache.
    unsigned cpu_cached_bytes = 0;
    /// That cache gives up one line at a time. The first line of a read is back after `snoop_hit_ns`.
    PerDirection<double> snoop_ns{0, 0};
    double snoop_hit_ns = 0;

    unsigned ddr_mebibytes = 1024;
    memory::Ddr::Config ddr;

    std::uint64_t ddr_bytes() const { return std::uint64_t{ddr_mebibytes} << 20U; }

    unsigned controller_port_of(Port port) const {
        return is_coherent(port) ? controller_ports - 1 : controller_port.at(index_of(port));
    }
};

/// A port's own part of a total: "axi.hp0.read_bytes" of "axi.read_bytes".
Counter counter_of(Port port, const Counter& total);

/// Declares both.
void count_by_port(const Scope& scope, Port port, const Counter& total, const std::uint64_t& value);

}  // namespace slicebank::axi
