#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "platform/io/output_folder.hpp"
#include "platform/report/report.hpp"

namespace slicebank {

/// Where `--out` puts report.html, report.json and a run's other files.
class ReportFolder {
public:
    struct Plan {
        /// Without it, nothing is written.
        std::optional<std::filesystem::path> out;
        /// Beside the two reports.
        std::vector<std::string> file_names;
        std::vector<std::filesystem::path> inputs;
        std::optional<std::filesystem::path> waveform = std::nullopt;
    };

    /// Throws an Error if a file cannot be written, or would land on an input or on another output.
    explicit ReportFolder(Plan plan);

    /// Also names the files in the folder that could pass for this run's, and are not.
    void write(const Report& report, std::vector<File> files) const;
    void write(std::string html, std::string json) const;

private:
    void require_free(const std::string& name) const;
    void note_leftovers(std::span<const File> written) const;

    Plan plan_;
    std::optional<OutputFolder> folder_;
};

}  // namespace slicebank
