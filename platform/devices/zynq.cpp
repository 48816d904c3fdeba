#include "slicebank/devices/zynq.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <variant>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/tokenizer.hpp>
#include <fmt/format.h>

#include "slicebank/axi/hp_port.hpp"
#include "slicebank/axi/monitor.hpp"
#include "slicebank/core/error.hpp"
#include "slicebank/devices/fpga.hpp"

namespace slicebank::zynq_device {
namespace {

constexpr Parameter::Real cost{0, 1e6};

const Parameter hp_ports{"hp_ports", "", "HP ports, from hp0 on", Parameter::Integer{1, axi::max_hp_ports}};
const Parameter hpc_ports{"hpc_ports", "", "coherent ports, from hpc0 on",
                          Parameter::Integer{0, axi::port_names.size() - axi::max_hp_ports}};
const Parameter processor_watts{"processor_watts", "W", "the processing system, whatever the logic does",
                                cost};
const Parameter port_byte_pj{"port_byte_pj", "pJ", "one byte through a port and the interconnect", cost};
const Parameter ddr_burst_pj{"ddr_burst_pj", "pJ", "one burst of the DDR, with its pins", cost};
const Parameter ddr_activate_pj{"ddr_activate_pj", "pJ", "opening and closing one row", cost};
const Parameter ddr_refresh_pj{"ddr_refresh_pj", "pJ", "one refresh of all banks", cost};

/// A constant, and the member of a Config that it fills.
struct Field {
    const char* name;
    std::variant<unsigned*, double*> member;
    const char* unit;
    const char* description;
    double least = 0;
    double most = 1000;
};

std::vector<Field> fields_of(axi::Config& config) {
    auto& [hp0, hp1, hp2, hp3] = config.controller_port;
    memory::Ddr::Config& ddr = config.ddr;
    constexpr double last_port = axi::max_hp_ports - 1;
    return {
        {"port_bytes", &config.port_bytes, "bytes", "the widest that a port can be", axi::min_port_bytes,
         axi::max_bus_bytes},
        {"fifo_beats", &config.fifo_beats, "beats", "in a port's read FIFO, and in its write FIFO",
         axi::Transfer::max_beats, 4096},
        {"accepted_commands", &config.accepted_commands, "", "in a port's command FIFO, per direction", 1,
         256},
        {"issued_commands", &config.issued, "", "that a port has under way, per direction", 1,
         axi::port_transfers},
        {"crossing_cycles", &config.crossing_cycles, "cycles", "of the logic clock, to cross each way", 1},
        {"hp0_controller_port", &hp0, "", "the controller's port behind hp0; equal numbers share", 0,
         last_port},
        {"hp1_controller_port", &hp1, "", "likewise for hp1", 0, last_port},
        {"hp2_controller_port", &hp2, "", "likewise for hp2", 0, last_port},
        {"hp3_controller_port", &hp3, "", "likewise for hp3", 0, last_port},
        {"controller_commands", &config.controller_issued, "",
         "under way at a controller's port, per direction", 1},
        {"controller_port_rate", &config.controller_megabytes_per_second, "MB/s",
         "through a controller's port, per direction", 10, 1e6},
        {"read_trip_ns", &config.trip_ns.read, "ns", "a read's way to the DDR and back, without queues", 1,
         1e4},
        {"write_trip_ns", &config.trip_ns.write, "ns", "a write's way to the controller and back", 1, 1e4},
        {"coherent_ns", &config.coherent_ns, "ns", "what an HPC port adds to either", 0, 1e4},

        {"ddr_mebibytes", &config.ddr_mebibytes, "MiB", "of memory, from address 0", 64, 1 << 20},
        {"ddr_banks", &ddr.banks, "", "which take rows in turn", 1, 256},
        {"ddr_row_bytes", &ddr.row_bytes, "bytes", "in a row of one bank", 256, 1 << 20},
        {"ddr_burst_bytes", &ddr.burst_bytes, "bytes", "the least that the DDR moves", 8, 256},
        {"ddr_burst_ns", &ddr.burst_ns, "ns", "from one burst to the next", 0.1},
        {"ddr_activate_ns", &ddr.activate_ns, "ns", "to open a row (tRCD)"},
        {"ddr_precharge_ns", &ddr.precharge_ns, "ns", "to close a row (tRP)"},
        {"ddr_row_cycle_ns", &ddr.row_cycle_ns, "ns", "between openings in one bank (tRC)"},
        {"ddr_write_recovery_ns", &ddr.write_recovery_ns, "ns", "from a write to closing its row (tWR)"},
        {"ddr_read_to_write_ns", &ddr.turnaround_ns.read, "ns", "the gap when the data bus turns to writing"},
        {"ddr_write_to_read_ns", &ddr.turnaround_ns.write, "ns", "the gap when it turns to reading"},
        {"ddr_refresh_ns", &ddr.refresh_ns, "ns", "that a refresh takes (tRFC)"},
        {"ddr_refresh_interval_ns", &ddr.refresh_interval_ns, "ns", "between refreshes (tREFI)", 100, 1e9},
        {"ddr_queue_bursts", &ddr.queue_bursts, "bursts", "among which the controller chooses, per direction",
         1, 256},
        {"ddr_read_run", &ddr.run_bursts.read, "bursts", "read before waiting writes get a turn", 1, 1024},
        {"ddr_write_run", &ddr.run_bursts.write, "bursts", "written before waiting reads get a turn", 1,
         1024},
    };
}

const std::vector<Parameter>& field_parameters() {
    static const std::vector<Parameter> all = [] {
        axi::Config unused;
        std::vector<Parameter> parameters;
        for (const auto& [name, member, unit, description, least, most] : fields_of(unused)) {
            Parameter& parameter =
                parameters.emplace_back(Parameter{name, unit, description, Parameter::Real{least, most}});
            if (std::holds_alternative<unsigned*>(member))
                parameter.domain = Parameter::Integer{std::llround(least), std::llround(most)};
        }
        return parameters;
    }();
    return all;
}

void require_ports(const Device& device) {
    if (device.kind() == DeviceKind::zynq) return;
    throw Error(
        fmt::format("{} has no AXI ports to memory; try --on ultra96, zcu102 or zynq7020.", device.name()));
}

std::vector<axi::Port> ports_present(const Device& device) {
    std::vector<axi::Port> present;
    for (std::int64_t i = 0; i < device.constants().get<std::int64_t>(hp_ports); ++i)
        present.push_back(static_cast<axi::Port>(i));
    for (std::int64_t i = 0; i < device.constants().get<std::int64_t>(hpc_ports); ++i)
        present.push_back(static_cast<axi::Port>(axi::max_hp_ports + i));
    return present;
}

}  // namespace

const std::vector<const Parameter*>& constants() {
    static const std::vector all = [] {
        std::vector<const Parameter*> list = fpga_device::constants();
        list.insert(list.end(), {&hp_ports, &hpc_ports});
        for (const Parameter& parameter : field_parameters()) list.push_back(&parameter);
        list.insert(list.end(),
                    {&processor_watts, &port_byte_pj, &ddr_burst_pj, &ddr_activate_pj, &ddr_refresh_pj});
        return list;
    }();
    return all;
}

axi::Config config(const Device& device) {
    require_ports(device);
    axi::Config filled;
    const Parameter* parameter = field_parameters().data();
    for (const Field& field : fields_of(filled)) {
        if (auto* const* whole = std::get_if<unsigned*>(&field.member)) {
            **whole = static_cast<unsigned>(device.constants().get<std::int64_t>(*parameter++));
        } else {
            *std::get<double*>(field.member) = device.constants().get<double>(*parameter++);
        }
    }
    if (!std::has_single_bit(filled.port_bytes))
        throw Error(fmt::format("port_bytes must be 4, 8 or 16, not {}.", filled.port_bytes));
    return filled;
}

std::vector<axi::Port> ports(const Device& device, std::string_view list) {
    require_ports(device);
    const std::vector<axi::Port> present = ports_present(device);
    std::vector<std::string_view> names;
    names.reserve(present.size());
    for (const axi::Port port : present) names.push_back(name_of(port));

    using Separator = boost::char_separator<char>;
    const std::string text(list);
    std::vector<axi::Port> chosen;
    for (const std::string& word : boost::tokenizer<Separator>(text, Separator(",+; \t[]\"'"))) {
        const auto found = std::ranges::find(names, boost::to_lower_copy(word));
        if (found == names.end()) {
            throw Error(fmt::format("{} has no port {}; its ports are {}.", device.name(), in_quotes(word),
                                    fmt::join(names, ", ")));
        }
        const axi::Port port = present[static_cast<std::size_t>(found - names.begin())];
        if (std::ranges::count(chosen, port) > 0)
            throw Error(fmt::format("ports names {} twice; a port takes one master.", *found));
        chosen.push_back(port);
    }
    if (chosen.empty()) throw Error(fmt::format("ports is empty; name some of {}.", fmt::join(names, ", ")));
    std::ranges::sort(chosen);
    return chosen;
}

Energy energy(const Device& device, const Design& design, const Counts& counts, std::uint64_t cycles) {
    Energy spent = fpga_device::energy(device, design, counts, cycles);
    const auto charge = [&](std::string_view part, const Counter& counter, const Parameter& each) {
        spent.add_events(part, static_cast<double>(counts.at(counter)), device.coefficient(each));
    };
    spent.add_steady("processor", device.coefficient(processor_watts));
    charge("axi", axi::read_bytes, port_byte_pj);
    charge("axi", axi::write_bytes, port_byte_pj);
    charge("ddr", memory::ddr_bursts, ddr_burst_pj);
    charge("ddr", memory::ddr_activates, ddr_activate_pj);
    charge("ddr", memory::ddr_refreshes, ddr_refresh_pj);
    return spent;
}

void account(Report& report, const Device& device, const Design& design, std::uint64_t cycles,
             double launch_us) {
    const Counts counts = design.counts();
    const auto launch_cycles =
        static_cast<std::uint64_t>(std::llround(launch_us * fpga_device::clock_mhz(device)));
    fpga_device::account(report, device, design, counts, cycles + launch_cycles);
    report.cycles = cycles;
    report.energy = energy(device, design, counts, cycles + launch_cycles);
}

}  // namespace slicebank::zynq_device
