#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "platform/report/report.hpp"

namespace slicebank {

/// The text at `path`, or else a caveat that says why there is none.
Report::Source read_source(const std::filesystem::path& path);

/// Gives the report the source of each file that its kernels' lines name. `find` is given a place in each.
void add_sources(Report& report, const std::function<Report::Source(const Diagnosis::Place&)>& find);

}  // namespace slicebank
