#pragma once

#include "platform/report/diagnosis.hpp"
#include "platform/report/json.hpp"

namespace slicebank {

/// What roofline.html draws.
Json roofline_view(const Diagnosis::Roofline& roofline);

}  // namespace slicebank
