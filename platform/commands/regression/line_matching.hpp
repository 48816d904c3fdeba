#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "platform/commands/regression/source_lines.hpp"

namespace slicebank::regression {

/// For each line of a file after an edit, which line of `before` it was. Both are in the file's order.
std::vector<std::optional<std::size_t>> origins_of(const std::vector<SourceLine>& after,
                                                   const std::vector<SourceLine>& before);

}  // namespace slicebank::regression
