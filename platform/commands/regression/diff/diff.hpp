// `slicebank diff`. See docs/diff.md.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace slicebank::regression {

struct DiffRequest {
    /// Each a report.json, or its folder.
    std::filesystem::path before;
    std::filesystem::path after;
    std::optional<std::filesystem::path> out;
    bool json;
};

/// Writes the files, and returns what to print.
std::string diff_reports(const DiffRequest& request);

}  // namespace slicebank::regression
