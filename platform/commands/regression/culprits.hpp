// What to look at when a run of a baseline fails.
#pragma once

#include <string>
#include <vector>

#include "platform/commands/regression/baseline.hpp"
#include "platform/report/layout.hpp"

namespace slicebank::regression {

/// What a baseline keeps of a report's source lines. Null for a run that can have none.
Json lines_to_record(const Json& report);

/// How the program failed, and the lines that got worse since `run` was recorded. If it has no record, and a
/// miss is one of conflicts, the lines that have any.
std::string culprits_of(const Baseline::Run& run, const Json& report, const std::vector<Row>& misses);

}  // namespace slicebank::regression
