// A value in a baseline's `expect`: a plain one, which must be met exactly, or a limit such as {"max": 992}.
#pragma once

#include <optional>
#include <string>

#include "platform/commands/regression/figures.hpp"

namespace slicebank::regression {

inline bool is_limit(const Json& expected) {
    return expected.is_object();
}

/// Why it cannot stand in a baseline, if it cannot.
std::optional<std::string> flaw_in(const Json& expected);

/// "97", "at most 992" or "1 to 992".
std::string expectation_text(const Json& expected);

/// How the figure misses, which may be said in no words. Nothing if it is as expected.
std::optional<std::string> miss_of(const Json& expected, const Figures::Figure& figure);

}  // namespace slicebank::regression
