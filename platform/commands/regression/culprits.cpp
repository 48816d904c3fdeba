#include "platform/commands/regression/culprits.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "platform/commands/regression/figures.hpp"
#include "platform/commands/regression/source_lines.hpp"

namespace slicebank::regression {
namespace {

/// Under a heading, and cut short. Empty if there are none.
std::string list_of(const std::string& heading, const Lines& entries) {
    constexpr std::size_t most_listed = 20;
    if (entries.empty()) return "";
    Lines listed = entries;
    if (entries.size() > most_listed) {
        listed.resize(most_listed);
        listed.push_back(fmt::format("and {} more", entries.size() - most_listed));
    }
    return fmt::format("{}:\n{}\n", heading, join(listed, "  "));
}

Lines faults_of(const Json& report) {
    Lines faults;
    if (report.contains("mismatch")) faults.push_back(text_in(report, "mismatch"));
    const bool all_count = member(member(report, "settings"), "sanitize") == true;
    for (const Json& finding : member(report, "findings")) {
        if (all_count || member(finding, "severity") == "fault")
            faults.push_back(text_in(finding, "message"));
    }
    return faults;
}

std::string entry_of(const std::string& place, const std::string& figures, const SourceLine& line) {
    return fmt::format("{}: {}{}{}", place, figures, line.text.empty() ? "" : "\n      ", line.text);
}

/// Any edit moves some work from line to line, so that counts only if nothing else got worse.
Lines worse_lines(const Json& recorded, const Json& report) {
    std::vector<LinePair> pairs = pair_lines(lines_in(recorded), lines_in(lines_to_record(report)));
    sort_by_change(pairs);
    Lines entries;
    for (const Cost least : {Cost::traffic_or_area, Cost::work}) {
        for (const LinePair& pair : pairs) {
            Lines grown;
            for (const std::string& name : pair.names()) {
                if (cost_of(name) > least || pair.growth(name) <= 0) continue;
                grown.push_back(fmt::format("{} {} -> {}", name, with_separators(pair.count_before(name)),
                                            with_separators(pair.count_after(name))));
            }
            if (!grown.empty())
                entries.push_back(
                    entry_of(pair.place(), fmt::format("{}", fmt::join(grown, ", ")), pair.latest()));
        }
        if (!entries.empty()) break;
    }
    return entries;
}

bool is_of_conflicts(const Row& miss) {
    return miss[2] != "missing" && (miss[0].ends_with("excessive") || miss[0].ends_with("wavefronts"));
}

/// Of the kernels that the misses name, or of all if one of them names none.
std::vector<SourceLine> suspect_lines(const Json& report, const std::vector<Row>& misses) {
    Json kernels = Json::array();
    for (const Json& kernel : member(report, "kernels")) {
        const std::string start = fmt::format("kernels.{}.", text_in(kernel, "name"));
        const auto names_it = [&](const Row& miss) {
            return is_of_conflicts(miss) && miss[0].starts_with(start);
        };
        if (std::ranges::any_of(misses, names_it)) kernels.push_back(kernel);
    }
    const auto is_general = [](const Row& miss) { return is_of_conflicts(miss) && !names_a_kernel(miss[0]); };
    std::vector<SourceLine> lines = lines_of({{"kernels", kernels}});
    return lines.empty() || std::ranges::any_of(misses, is_general) ? lines_of(report) : lines;
}

Lines conflicting_lines(const Json& report, const std::vector<Row>& misses) {
    std::vector<SourceLine> lines = suspect_lines(report, misses);
    std::ranges::stable_sort(lines, std::greater{},
                             [](const SourceLine& line) { return line.count("excessive"); });
    Lines entries;
    for (const SourceLine& line : lines) {
        if (line.count("excessive") == 0) break;
        entries.push_back(entry_of(fmt::format("{}:{}", line.file, line.number),
                                   "excessive " + with_separators(line.count("excessive")), line));
    }
    return entries;
}

}  // namespace

Json lines_to_record(const Json& report) {
    if (!report.contains("source_lines")) return nullptr;
    Json list = Json::array();
    for (const SourceLine& line : lines_of(report)) {
        Json entry{{"file", line.file}, {"line", line.number}};
        for (const auto& [name, count] : line.counts) {
            if (cost_of(name) != Cost::none) entry[name] = count;
        }
        if (!line.text.empty()) entry["text"] = line.text;
        list.push_back(std::move(entry));
    }
    return list;
}

std::string culprits_of(const Baseline::Run& run, const Json& report, const std::vector<Row>& misses) {
    const std::string name = in_quotes(run.name);
    std::string text = list_of("What went wrong in " + name, faults_of(report));
    const Lines worse = run.source_lines.is_array() ? worse_lines(run.source_lines, report) : Lines{};
    if (!worse.empty()) return text + list_of("Source lines that got worse in " + name, worse);
    if (std::ranges::none_of(misses, is_of_conflicts)) return text;
    return text + list_of("Source lines with conflicts in " + name, conflicting_lines(report, misses));
}

}  // namespace slicebank::regression
