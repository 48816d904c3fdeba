#include "platform/commands/explore/report_folder.hpp"

#include <algorithm>
#include <array>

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
    add_file_list(html, report.workload, files);
    const std::vector<WrittenFile> earlier = files_listed_in(*plan_.out / page_file);
    files.push_back({page_file, std::move(html)});
    files.push_back({json_file, to_json(report)});

    folder_->write(files);
    clear_leftovers(earlier, report.workload, files);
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

/// Another workload's files stay, unless they would pass for this one's.
void ReportFolder::clear_leftovers(std::span<const WrittenFile> earlier, const std::string& workload,
                                   std::span<const File> files) const {
    const auto is_new = [&](const std::string& name) {
        return std::ranges::count(files, name, &File::name) > 0;
    };
    std::error_code ignored;
    for (const WrittenFile& file : earlier) {
        const std::string name = file.path.filename();
        const bool is_of_this_kind =
            file.workload == workload || std::ranges::count(plan_.file_names, name) > 0;
        const auto is_it = [&](const std::filesystem::path& input) {
            return equivalent(input, file.path, ignored);
        };
        if (is_of_this_kind && !is_new(name) && std::ranges::none_of(plan_.inputs, is_it) &&
            file.is_unchanged())
            remove(file.path, ignored);
    }
    for (const std::string& name : plan_.file_names) {
        if (!is_new(name) && exists(*plan_.out / name, ignored))
            tell(fmt::format("note: {} is not from this run.", (*plan_.out / name).string()));
    }
}

}  // namespace slicebank
