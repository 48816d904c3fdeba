// Settings whose names the user chooses. A Parameter named "param.NAME" is a family, which stands for
// "param.TAPS" and any other name in place of NAME.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "models/core/declare/parameter.hpp"

namespace slicebank {

/// The parameter itself, or its family's member of that name, which lasts as long as the process. Else null.
const Parameter* parameter_named(const Parameter& parameter, std::string_view name);

/// The values that were set, each by what stands for NAME.
std::map<std::string, std::string> members_of(const Settings& settings, const Parameter& family);

}  // namespace slicebank
