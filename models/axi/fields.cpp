#include "models/axi/fields.hpp"

#include "models/axi/port/hp_port.hpp"

namespace slicebank::axi {

std::vector<Port> Constants::ports() const {
    std::vector<Port> present;
    for (unsigned i = 0; i < max_hp_ports + hpc_ports; ++i) {
        if (i < hp_ports || i >= max_hp_ports) present.push_back(static_cast<Port>(i));
    }
    return present;
}

std::vector<Field> fields_of(Constants& constants) {
    Config& config = constants.config;
    Costs& costs = constants.costs;
    auto& [hp0, hp1, hp2, hp3] = config.controller_port;
    memory::Ddr::Config& ddr = config.ddr;
    constexpr double last_port = max_hp_ports - 1;
    constexpr Parameter::Real gap{0, 1000};
    constexpr Parameter::Real cost{0, 1e6};
    constexpr Field::Default none{0};
    constexpr Parameter::Real run{1, 1e6};
    return {
        {"hp_ports", &constants.hp_ports, "", "HP ports, from hp0 on", {1, max_hp_ports}},
        {"hpc_ports",
         &constants.hpc_ports,
         "",
         "coherent ports, from hpc0 on",
         {0, port_names.size() - max_hp_ports}},
        {"port_bytes",
         &config.port_bytes,
         "bytes",
         "the widest that a port can be",
         {min_port_bytes, max_bus_bytes}},
        {"fifo_beats",
         &config.fifo_beats,
         "beats",
         "in a port's read FIFO, and in its write FIFO",
         {Transfer::max_beats, 4096}},
        {"accepted_commands",
         &config.accepted_commands,
         "",
         "in a port's command FIFO, per direction",
         {1, 256}},
        {"issued_commands",
         &config.issued,
         "",
         "that a port has under way, per direction",
         {1, port_transfers}},
        {"crossing_cycles",
         &config.crossing_cycles,
         "cycles",
         "of the logic clock, to cross each way",
         {1, 1000}},
        {"hp0_controller_port",
         &hp0,
         "",
         "the controller's port behind hp0; equal numbers share",
         {0, last_port}},
        {"hp1_controller_port", &hp1, "", "likewise for hp1", {0, last_port}},
        {"hp2_controller_port", &hp2, "", "likewise for hp2", {0, last_port}},
        {"hp3_controller_port", &hp3, "", "likewise for hp3", {0, last_port}},
        {"controller_commands",
         &config.controller_issued,
         "",
         "under way at a controller's port, per direction",
         {1, 1000}},
        {"controller_port_rate",
         &config.controller_megabytes_per_second,
         "MB/s",
         "through a controller's port, per direction",
         {10, 1e6}},
        {"controller_keeps_order",
         &config.controller_keeps_order,
         "",
         "a controller's port answers reads in order",
         {0, 1},
         none},
        {"controller_write_ns", &config.controller_write_ns, "ns",
         "to take a write to one burst, from any port", gap, none},
        {"read_trip_ns",
         &config.trip_ns.read,
         "ns",
         "a read's way to the DDR and back, without queues",
         {1, 1e4}},
        {"write_trip_ns", &config.trip_ns.write, "ns", "a write's way to the controller and back", {1, 1e4}},
        {"coherent_ns", &config.coherent_ns, "ns", "what an HPC port adds to either", {0, 1e4}},
        {"cpu_cached_bytes",
         &config.cpu_cached_bytes,
         "bytes",
         "that HPC ports first find in the CPU's cache",
         {0, 1e9},
         none},
        {"snoop_read_ns", &config.snoop_ns.read, "ns", "that a read keeps that cache busy, for each line",
         gap, none},
        {"snoop_write_ns", &config.snoop_ns.write, "ns", "likewise for a write", gap, none},
        {"snoop_hit_ns", &config.snoop_hit_ns, "ns", "a read's way to that cache and back", gap, none},

        {"ddr_mebibytes", &config.ddr_mebibytes, "MiB", "of memory, from address 0", {64, 1 << 20}},
        {"ddr_banks", &ddr.banks, "", "which take rows in turn", {1, 256}},
        {"ddr_bank_groups",
         &ddr.bank_groups,
         "",
         "to which the banks belong in turn",
         {1, 256},
         Field::Default{1}},
        {"ddr_row_bytes", &ddr.row_bytes, "bytes", "in a row of one bank", {256, 1 << 20}},
        {"ddr_burst_bytes", &ddr.burst_bytes, "bytes", "the least that the DDR moves", {8, 256}},
        {"ddr_burst_ns", &ddr.burst_ns, "ns", "from one burst to the next", {0.1, 1000}},
        {"ddr_group_burst_ns", &ddr.group_burst_ns, "ns", "the same within a bank group, if longer (tCCD_L)",
         gap, none},
        {"ddr_full_burst_ns", &ddr.full_burst_ns, "ns", "the same while the read queue is full, if longer",
         gap, none},
        {"ddr_activate_ns", &ddr.activate_ns, "ns", "to open a row (tRCD)", gap},
        {"ddr_precharge_ns", &ddr.precharge_ns, "ns", "to close a row (tRP)", gap},
        {"ddr_row_cycle_ns", &ddr.row_cycle_ns, "ns", "between openings in one bank (tRC)", gap},
        {"ddr_write_recovery_ns", &ddr.write_recovery_ns, "ns", "from a write to closing its row (tWR)", gap},
        {"ddr_read_to_write_ns", &ddr.turnaround_ns.read, "ns", "the gap when the data bus turns to writing",
         gap},
        {"ddr_write_to_read_ns", &ddr.turnaround_ns.write, "ns", "the gap when it turns to reading", gap},
        {"ddr_refresh_ns", &ddr.refresh_ns, "ns", "that a refresh takes (tRFC)", gap},
        {"ddr_refresh_interval_ns", &ddr.refresh_interval_ns, "ns", "between refreshes (tREFI)", {100, 1e9}},
        {"ddr_queue_bursts",
         &ddr.queue_bursts,
         "bursts",
         "among which the controller chooses, per direction",
         {1, 256}},
        {"ddr_read_run", &ddr.run_bursts.read, "bursts", "read before waiting writes get a turn", run},
        {"ddr_write_run", &ddr.run_bursts.write, "bursts", "written before waiting reads get a turn", run},

        {"processor_watts", &costs.processor_watts, "W", "the processing system, whatever the logic does",
         cost},
        {"port_byte_pj", &costs.port_byte_pj, "pJ", "one byte through a port and the interconnect", cost},
        {"ddr_burst_pj", &costs.ddr_burst_pj, "pJ", "one burst of the DDR, with its pins", cost},
        {"ddr_activate_pj", &costs.ddr_activate_pj, "pJ", "opening and closing one row", cost},
        {"ddr_refresh_pj", &costs.ddr_refresh_pj, "pJ", "one refresh of all banks", cost},
    };
}

}  // namespace slicebank::axi
