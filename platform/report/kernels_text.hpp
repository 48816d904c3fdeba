#pragma once

#include <string>

#include "platform/report/report.hpp"

namespace slicebank {

/// What limits the longest kernel. Empty unless a simulated GPU ran one.
std::string verdict_text(const Report& report);

/// The part of the text that only GPU runs have: kernels, stalls and source lines. Else empty.
std::string kernels_text(const Report& report);

/// What is wrong with a user's kernels, a line each, which editors and grep can follow.
std::string findings_text(const Report& report);

}  // namespace slicebank
