#pragma once

#include <cstddef>

#include "platform/report/json.hpp"
#include "platform/report/report.hpp"

namespace slicebank {

/// So many of the `ranked_kernels` have a profile in the page.
constexpr std::size_t most_profiles = 24;

/// What profile.html shows, for each of those.
Json profile_views(const Report& report);

/// What verdict.html shows. Null unless a simulated GPU ran a kernel.
Json verdict_view(const Report& report);

}  // namespace slicebank
