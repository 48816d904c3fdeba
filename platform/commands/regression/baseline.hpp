#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "models/core/error.hpp"
#include "platform/report/json_file.hpp"

namespace slicebank::regression {

/// Runs and what each should report. docs/regression.md gives the format.
class Baseline {
public:
    struct Run {
        /// With a number after it, if an earlier run has the same.
        std::string name;
        std::vector<std::string> args;
        /// Values and limits, by dotted path into the report.
        Json expect;
        /// What each line cost when the run was recorded, or null. It explains a failure, and causes none.
        Json source_lines;
    };

    /// Throws an Error with the file and line.
    explicit Baseline(std::filesystem::path path);

    std::vector<Run> runs;

    Error error(std::size_t run, std::string_view cause) const;

    /// Replaces the file, with each run's `expect` and lines as they are now, and all else as it was.
    void save() const;

private:
    JsonFile file_;
};

}  // namespace slicebank::regression
