#pragma once

#include <string>
#include <string_view>

namespace slicebank {

/// A text as one field of a CSV file, which a spreadsheet neither splits nor runs as a formula.
std::string csv_field(std::string_view text);

}  // namespace slicebank
