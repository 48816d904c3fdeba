#pragma once

#include "slicebank/sw/image.hpp"
#include "slicebank/workloads/workload.hpp"

namespace slicebank {

/// The job's image, or else the drawn scene. Names it in the report, with a picture if files are wanted.
sw::ColourImage input_image(const Job& job, Report& report);

}  // namespace slicebank
