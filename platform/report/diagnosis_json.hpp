#pragma once

#include "platform/report/json.hpp"
#include "platform/report/quotes.hpp"

namespace slicebank {

Json json_of(const Diagnosis::Verdict& verdict);

/// The keys that it adds to its kernel's.
Json json_of(const Diagnosis& diagnosis, const Quotes& quotes);

}  // namespace slicebank
