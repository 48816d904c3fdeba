#include "platform/commands/regression/diff/diff.hpp"

#include <fmt/core.h>

#include "platform/commands/explore/report_folder.hpp"
#include "platform/commands/regression/diff/difference.hpp"
#include "platform/commands/regression/figures.hpp"
#include "platform/report/json_file.hpp"

namespace slicebank::regression {
namespace {

std::filesystem::path report_in(const std::filesystem::path& given) {
    std::error_code unknown;
    if (given.extension() == ".html")
        throw Error(
            fmt::format("{} is a page; name the report.json beside it, or its folder.", given.string()));
    return std::filesystem::is_directory(given, unknown) ? given / "report.json" : given;
}

JsonFile read_report(const std::filesystem::path& path) {
    constexpr std::size_t most_megabytes = 200;
    constexpr std::size_t most_instances = 50'000;
    JsonFile file(path, most_megabytes, most_instances);
    const Json& report = file.top();
    if (report.is_array())
        throw file.error({}, "this is a list, as 'compare' writes; name the folder of one of its devices.");
    if (!member(report, "workload").is_string() || !member(report, "counters").is_object())
        throw file.error({}, "this is no report of a run. 'run', 'cuda' and 'systemc' write one with --out.");
    if (member(report, "format") != 1)
        throw file.error({"format"}, R"(this version reads reports with "format": 1.)");
    return file;
}

}  // namespace

std::string diff_reports(const DiffRequest& request) {
    const JsonFile before = read_report(report_in(request.before));
    const JsonFile after = read_report(report_in(request.after));
    const ReportFolder folder({request.out, {}, {before.path(), after.path()}});

    Difference difference = difference_of(before.top(), after.top());
    difference.before.path = request.before;
    difference.after.path = request.after;
    if (std::error_code unknown; std::filesystem::equivalent(before.path(), after.path(), unknown))
        difference.notes.emplace_back("Both are the same file.");

    if (request.out) folder.write(to_html(difference), to_json(difference));
    if (request.json) return to_json(difference);
    return to_text(difference) +
           (request.out ? fmt::format("report.html and report.json are in {}\n", request.out->string()) : "");
}

}  // namespace slicebank::regression
