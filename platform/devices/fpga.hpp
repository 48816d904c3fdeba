// What an FPGA's device file holds, and what follows from it for any design: its fit and its energy.
#pragma once

#include <cstdint>
#include <vector>

#include "models/core/declare/design.hpp"
#include "models/fpga/costs.hpp"
#include "platform/devices/device.hpp"
#include "platform/report/report.hpp"

namespace slicebank::fpga_device {

std::vector<const Parameter*> constants();

double clock_mhz(const Device& device);

fpga::Costs costs(const Device& device);

/// The energy of `cycles` in which the design counted `counts`.
Energy energy(const Device& device, const Design& design, const Counts& counts, std::uint64_t cycles);

/// That of a piece of a netlist, without static power. The pieces add up to the whole.
Energy energy_of_part(const Device& device, const fpga::Resources& resources, const Counts& counts,
                      std::uint64_t cycles);

/// Fills in cycles, time, counters, resources, fit and power, and notes what stands in for what.
void account(Report& report, const Device& device, const Design& design, const Counts& counts,
             std::uint64_t cycles);

}  // namespace slicebank::fpga_device
