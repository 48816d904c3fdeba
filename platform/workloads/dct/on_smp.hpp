#pragma once

#include <functional>
#include <string>

#include "slicebank/workloads/dct/division.hpp"
#include "slicebank/workloads/workload.hpp"

namespace slicebank::dct {

/// Fills in the report's cycles, counters and power, and sets the analytical model beside them.
sw::Coefficients run_on_smp(const Job& job, const Division& division, const sw::GreyImage& image,
                            Report& report);

void show_smp_design(const std::function<void(const Design&)>& inspect);

}  // namespace slicebank::dct
