// `slicebank check`. See docs/regression.md.
#pragma once

#include <filesystem>
#include <optional>

namespace slicebank::regression {

struct CheckRequest {
    std::filesystem::path baseline;
    bool update = false;
    std::optional<std::filesystem::path> junit = std::nullopt;
    /// In seconds on the wall clock, for each run.
    std::optional<double> time_limit = std::nullopt;
};

/// Runs a baseline and prints what differs. With `update`, records the new values instead, unless a run is
/// unsound or breaks a limit. Returns whether all is well.
bool check_baseline(const CheckRequest& request);

}  // namespace slicebank::regression
