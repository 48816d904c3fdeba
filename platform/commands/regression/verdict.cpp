#include "platform/commands/regression/verdict.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "platform/commands/regression/caveats.hpp"
#include "platform/commands/regression/culprits.hpp"
#include "platform/commands/regression/expectation.hpp"

namespace slicebank::regression {
namespace {

/// Expected of every run, unless the baseline says otherwise.
const std::string self_check = "matches_reference";

/// For what no recording can make right.
void disqualify(Verdict& verdict, Row miss) {
    verdict.unsound = fmt::format("{} in {}", miss.back(), in_quotes(verdict.run));
    verdict.misses.push_back(std::move(miss));
    ++verdict.values;
}

/// A run that did nothing, or did not get to its end, meets "at most" and "0" with ease.
void require_whole_run(Verdict& verdict, const Json& expect, const Json& report, int status) {
    const Json& counters = member(report, "counters");
    const auto is_zero = [](const Json& count) { return count == 0; };
    if (member(counters, "gpu.launches") == 0) {
        disqualify(verdict, {"counters.gpu.launches", "at least 1", "0", "no kernel ran"});
        verdict.explanation += fmt::format(
            "No kernel ran in {}. If its program has any, run it alone under 'slicebank cuda' to see why.\n",
            in_quotes(verdict.run));
    } else if (member(report, "cycles") == 0 && std::all_of(counters.begin(), counters.end(), is_zero)) {
        disqualify(verdict, {"cycles", "at least 1", "0", "nothing was clocked"});
    }

    const Json& findings = member(report, "findings");
    const bool has_failed = member(report, self_check) == false;
    // To expect a wrong result is not to expect a crash, or a refusal.
    const bool broke_off = (status == 2 || status > 128) && member(expect, "results.exit_status") != status;
    if (member(member(report, "settings"), "sanitize") == true && !findings.empty()) {
        disqualify(verdict, {"findings", "0", std::to_string(findings.size()), "--sanitize has findings"});
    } else if (has_failed ? broke_off && member(expect, self_check) == false : status != 0) {
        disqualify(verdict, {"status", "0", std::to_string(status), "the program did not end well"});
    }
}

void judge_value(Verdict& verdict, const std::string& path, const Json& expected, const Figures& figures) {
    const std::size_t earlier = verdict.misses.size();
    const std::vector<Figures::Figure> found = figures.find(path);
    verdict.values += std::max<std::size_t>(found.size(), 1);
    if (found.empty())
        verdict.misses.push_back({path, expectation_text(expected), "missing", figures.hint(path)});
    for (const Figures::Figure& figure : found) {
        if (const auto miss = miss_of(expected, figure))
            verdict.misses.push_back(
                {figure.path, expectation_text(expected), dump_line(figure.value), *miss});
    }
    if (verdict.misses.size() == earlier || verdict.unsound) return;

    // The user wrote these, and --update would have to change or drop them.
    const std::string of_run = fmt::format("{} of {}", path, in_quotes(verdict.run));
    if (path == self_check) {
        verdict.unsound = self_check + " differs";
    } else if (found.empty() && (is_limit(expected) || names_a_kernel(path))) {
        verdict.unsound = of_run + " is missing";
    } else if (is_limit(expected)) {
        verdict.unsound = of_run + " breaks its limit";
    }
    verdict.drops_values |= found.empty();
}

/// The cycles, every counter, and whatever else the user chose to expect. Limits stay as they are.
Json refreshed(const Json& expect, const Figures& figures) {
    Json fresh = Json::object();
    for (const Figures::Figure& figure : figures.all()) {
        const std::string& path = figure.path;
        if (path == "cycles" || path.starts_with("counters.") || expect.contains(path))
            fresh[path] = figure.value;
    }
    for (const auto& item : expect.items()) {
        const std::vector<Figures::Figure> found = figures.find(item.key());
        const auto agrees = [&](const Figures::Figure& figure) {
            return figure.value == found.front().value;
        };
        if (is_limit(item.value())) {
            fresh[item.key()] = item.value();
        } else if (!found.empty() && std::ranges::all_of(found, agrees)) {
            fresh[item.key()] = found.front().value;
        } else {
            for (const Figures::Figure& figure : found) fresh.emplace(figure.path, Json(figure.value));
        }
    }
    // A native run has no counts. Verilog's reference is a program that another machine may lack.
    if (fresh.empty() || (figures.at("workload") == "verilog" && figures.at(self_check) == true))
        fresh[self_check] = figures.at(self_check);
    return fresh;
}

bool quotes_source(const Json& lines) {
    return std::any_of(lines.begin(), lines.end(), [](const Json& line) { return line.contains("text"); });
}

/// The first release had no `style`, and built every datapath as it was written.
std::string style_hint(const Baseline::Run& run, const Figures& figures) {
    const auto sets_style = [](const std::string& word) { return word.find("style=") != std::string::npos; };
    if (figures.at("workload") != "datapath" || std::ranges::any_of(run.args, sets_style)) return "";
    return fmt::format(
        "If {} was recorded before datapath had a style, add \"--set\", \"style=as_written\" to its args "
        "for the counts of then.\n",
        in_quotes(run.name));
}

}  // namespace

Verdict judge(const Baseline::Run& run, const WorkerResult& result, bool is_update) {
    Verdict verdict{run.name};
    Json report = try_parse_json(result.output);
    if (result.timed_out || !report.is_object()) {
        verdict.error = result.timed_out ? "it passed --time-limit." : cause_of_failure(result);
        return verdict;
    }
    report.erase("launches");  // there may be very many
    const Figures figures(report);

    require_whole_run(verdict, run.expect, report, result.status);
    if (!is_update && run.expect.empty()) {
        disqualify(verdict, {"expect", "a value", "none", "it expects nothing; --update records its counts"});
    }
    Json expect = run.expect;
    // A run that had no reference passes with a note, unless the baseline asks for one.
    if (!report.contains("unchecked")) expect.emplace(self_check, true);
    for (const auto& item : expect.items()) judge_value(verdict, item.key(), item.value(), figures);

    if (!verdict.misses.empty())
        verdict.explanation += culprits_of(run, report, verdict.misses) + style_hint(run, figures);
    verdict.caveats = caveats_of(report);
    verdict.expect = refreshed(run.expect, figures);
    verdict.source_lines = lines_to_record(report);
    if (quotes_source(run.source_lines) && !verdict.source_lines.empty() &&
        !quotes_source(verdict.source_lines))
        verdict.caveats.emplace_back(
            "Its source is missing, or newer than the program. Was the program rebuilt?");
    return verdict;
}

std::string table_of(std::span<const Verdict> verdicts) {
    std::vector<Row> rows{{"run", "counter", "expected", "got", "difference"}};
    for (const Verdict& verdict : verdicts) {
        for (const Row& miss : verdict.misses)
            rows.push_back({verdict.run, miss[0], miss[1], miss[2], miss[3]});
    }
    return rows.size() == 1 ? "" : join(align(rows, "llrrl")) + "\n";
}

}  // namespace slicebank::regression
