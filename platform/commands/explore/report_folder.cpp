#include "platform/commands/explore/report_folder.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/core.h>

#include "platform/io/file_checks.hpp"
#include "platform/io/terminal.hpp"

namespace slicebank {
namespace {

const std::string page_file = "report.html";
const std::string json_file = "report.json";

}  // namespace

ReportFolder::ReportFolder(Plan plan) : plan_(std::move(plan)) {
    if (plan_.waveform) {
        for (const std::filesystem::path& input : plan_.inputs) refuse_overwriting(input, *plan_.waveform);
    }
    if (!plan_.out) return;
    plan_.file_names.insert(plan_.file_names.end(), {json_file, page_file});
    for (const std::string& name : plan_.file_names) require_free(name);
    folder_.emplace(*plan_.out, plan_.file_names);
}

void ReportFolder::write(const Report& report, std::vector<File> files) const {
    if (!folder_) return;
    // Some files are named only by the run.
    for (const File& file : files) require_free(file.name);
    std::string html = to_html(report, files);
    files.push_back({page_file, std::move(html)});
    files.push_back({json_file, to_json(report)});
    folder_->write(files);
    note_leftovers(files);
}

void ReportFolder::write(std::string html, std::string json) const {
    if (folder_)
        folder_->write(std::array{File{page_file, std::move(html)}, File{json_file, std::move(json)}});
}

void ReportFolder::require_free(const std::string& name) const {
    const std::filesystem::path output = *plan_.out / name;
    if (plan_.waveform) refuse_overwriting(output, *plan_.waveform);
    for (const std::filesystem::path& input : plan_.inputs) refuse_overwriting(input, output);
}

// They are never removed: one may be the very file that the user ran for last time.
void ReportFolder::note_leftovers(std::span<const File> written) const {
    std::set<std::string> leftovers;
    std::error_code unlisted;
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(*plan_.out, unlisted)) {
        const std::string name = file.filename();
        // As output.png also stands for output_dark.png.
        const auto is_like = [&](const std::filesystem::path& ours) {
            return name == ours || (name.starts_with(ours.stem().string().append("_")) &&
                                    file.extension() == ours.extension());
        };
        if (std::ranges::any_of(plan_.file_names, is_like) &&
            std::ranges::count(written, name, &File::name) == 0)
            leftovers.insert(file);
    }
    for (const std::string& file : leftovers) tell(fmt::format("note: {} is not from this run.", file));
}

}  // namespace slicebank
