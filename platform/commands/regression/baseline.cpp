#include "platform/commands/regression/baseline.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <sstream>

#include <fmt/core.h>

#include "models/core/output_file.hpp"
#include "platform/commands/regression/expectation.hpp"

namespace slicebank::regression {
namespace {

namespace fs = std::filesystem;

constexpr int baseline_format = 1;
constexpr std::size_t max_file_megabytes = 16;

Baseline::Run read_run(const JsonFile& file, std::size_t index) {
    const Json& run = file.top()["runs"][index];
    const auto require = [&](bool holds, const std::string& key, std::string_view cause) {
        if (!holds) throw file.error({"runs", std::to_string(index), key}, cause);
    };
    require(run.is_object(), "", R"(a run must be an object with "name", "args" and "expect".)");
    // Other keys are the user's own, but a misspelt "expect" would leave the run unchecked.
    for (const auto& item : run.items()) {
        const std::string& key = item.key();
        const bool misspelt = key != "expect" && likely_meant(key, std::array{std::string("expect")});
        require(!misspelt, key, fmt::format("a run has no {}; did you mean 'expect'?", in_quotes(key)));
        require(!key.starts_with("counters.") && !names_a_kernel(key), key,
                fmt::format(R"({} is checked only inside "expect".)", in_quotes(key)));
    }
    require(run.value("name", Json()).is_string(), "name", R"(a run needs a "name" in quotes.)");
    const Json args = run.value("args", Json());
    require(args.is_array() && std::all_of(args.begin(), args.end(), std::mem_fn(&Json::is_string)), "args",
            R"("args" must be a list of words in quotes, such as ["run", "hough"].)");
    require(!args.empty() && (args.front() == "run" || args.front() == "cuda" || args.front() == "systemc"),
            "args", R"("args" must start with "run", "cuda" or "systemc".)");
    const Json expect = run.value("expect", Json::object());
    require(expect.is_object(), "expect", R"("expect" must be an object, such as {"cycles": 97}.)");
    for (const auto& item : expect.items()) {
        if (const auto flaw = flaw_in(item.value()))
            throw file.error({"runs", std::to_string(index), "expect", item.key()}, *flaw);
    }
    return {run["name"], args.get<std::vector<std::string>>(), expect, member(run, "source_lines")};
}

/// Puts each of a run's source lines on one line of the file, where a review shows it whole.
std::string with_lines_folded(const std::string& text) {
    constexpr std::size_t depth_of_entry = 8;
    std::istringstream lines(text);
    std::string folded;
    bool in_list = false;
    for (std::string line; std::getline(lines, line);) {
        const std::size_t depth = line.find_first_not_of(' ');
        if (depth < depth_of_entry) in_list = line == R"(      "source_lines": [)";
        if (in_list && (depth > depth_of_entry || line[depth] == '}')) {
            folded.pop_back();
            line.replace(0, depth, folded.ends_with(',') ? " " : "");
        }
        folded.append(line).append("\n");
    }
    return folded;
}

}  // namespace

Baseline::Baseline(fs::path path) : file_(std::move(path), max_file_megabytes) {
    const Json& top = file_.top();
    if (!top.is_object() || top.value("format", Json()) != baseline_format) {
        throw file_.error({"format"}, R"(this version reads baselines with "format": 1.)");
    }
    if (!top.contains("runs") || !top["runs"].is_array() || top["runs"].empty()) {
        throw file_.error({"runs"}, R"("runs" must be a list of at least one run.)");
    }
    std::map<std::string, int> namesakes;
    for (std::size_t index = 0; index < top["runs"].size(); ++index) {
        Run& run = runs.emplace_back(read_run(file_, index));
        if (const int count = ++namesakes[run.name]; count > 1) run.name += fmt::format(" ({})", count);
    }
}

Error Baseline::error(std::size_t run, std::string_view cause) const {
    return file_.error({"runs", std::to_string(run)},
                       fmt::format("run {}: {}", in_quotes(runs[run].name), cause));
}

void Baseline::save() const {
    Json document = file_.top();
    for (std::size_t index = 0; index < runs.size(); ++index) {
        Json& run = document["runs"][index];
        run["expect"] = runs[index].expect;
        if (!runs[index].source_lines.is_null()) run["source_lines"] = runs[index].source_lines;
    }
    const std::string text = with_lines_folded(dump(document));
    const auto is_crowded = [](const Run& run) { return run.expect.size() > JsonFile::usual_keys; };
    if (text.size() > max_file_megabytes * 1'000'000 || std::ranges::any_of(runs, is_crowded)) {
        throw Error(fmt::format("{} would pass the limit of {} MB, or of {} values a run; split it.",
                                file_.path().string(), max_file_megabytes, JsonFile::usual_keys));
    }
    OutputFile file(file_.path());
    file.append(text);
    file.publish();
}

}  // namespace slicebank::regression
