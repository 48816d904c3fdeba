// How far a run's figures can be trusted: by its kind of device, by the basis of that device's constants, and
// by traces/trust.json, which says what `validate` has outside figures for.
#pragma once

#include <string>
#include <vector>

#include "platform/devices/device.hpp"
#include "platform/report/compare_table.hpp"
#include "platform/report/json.hpp"

namespace slicebank {

std::vector<std::string> devices_with_outside_figures(const std::string& workload);

void add_trust(CompareTable::Run& run, const std::string& workload, const Device& device, const Json& report);

}  // namespace slicebank
