#pragma once

#include "slicebank/devices/device.hpp"
#include "slicebank/report/compare_table.hpp"
#include "slicebank/report/json.hpp"

namespace slicebank {

/// What `compare` shows of a worker's report, but for the trust.
CompareTable::Run figures_of(const Json& report, const Device& device);

}  // namespace slicebank
