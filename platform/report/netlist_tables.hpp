// The instances and source lines of a user's Verilog, as tables.
#pragma once

#include <string>

#include "platform/report/json.hpp"
#include "platform/report/report.hpp"

namespace slicebank {

/// Those that spend the most or have collisions. Empty for a report of something else.
std::string netlist_text(const Report& report);

/// For netlist.html.
Json netlist_view(const Report& report);

}  // namespace slicebank
