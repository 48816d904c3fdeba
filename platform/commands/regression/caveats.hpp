#pragma once

#include <string>
#include <vector>

#include "platform/report/json.hpp"

namespace slicebank::regression {

/// A sentence for each way in which a report shows less than its figures suggest.
std::vector<std::string> caveats_of(const Json& report);

}  // namespace slicebank::regression
