#pragma once

#include "platform/commands/validate/comparison.hpp"
#include "platform/commands/validate/summary.hpp"

namespace slicebank::validate {

/// The rate of a kernel from no arithmetic to much.
Comparisons intensity_rows();

/// Its power, and that of arithmetic alone against the clock.
Comparisons power_curve_rows();
Claims power_curve_claims();

}  // namespace slicebank::validate
