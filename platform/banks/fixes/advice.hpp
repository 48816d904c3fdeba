#pragma once

#include <filesystem>

#include "models/gpu/config.hpp"
#include "platform/banks/fixes/recording.hpp"
#include "platform/report/report.hpp"

namespace slicebank::banks {

/// Gives a report the arrays with conflicts, and their fixes. Sources are read from `folder`, or if that is
/// empty, from where the compiler found them.
void add_fixes(Report& report, Recording& recording, const gpu::Config& config,
               const std::filesystem::path& folder = {});

}  // namespace slicebank::banks
