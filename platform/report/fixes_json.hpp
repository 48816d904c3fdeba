#pragma once

#include "platform/report/json.hpp"
#include "platform/report/report.hpp"

namespace slicebank {

/// To a report's JSON that has its `source_lines`: the `conflicted_arrays`, and each line's `fixes`.
void add_fixes_json(Json& json, const Report& report);

/// For fixes.html.
Json fixes_view(const Report& report);

}  // namespace slicebank
