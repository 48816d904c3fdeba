#pragma once

#include <cstddef>

#include "platform/report/json.hpp"
#include "platform/report/quotes.hpp"

namespace slicebank {

/// What listing.html shows: a kernel's source, with the costs of at most that many lines.
Json listing_view(const Diagnosis& diagnosis, const Quotes& quotes, std::size_t most_lines);

/// A stretch of a bar of warp cycles, which takes `fraction` of the width.
Json part_view(const Counter& kind, double fraction);

}  // namespace slicebank
