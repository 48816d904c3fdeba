#include "platform/commands/regression/check.hpp"

#include <algorithm>
#include <chrono>

#include <fmt/core.h>

#include "models/core/output_file.hpp"
#include "platform/commands/regression/junit.hpp"
#include "platform/io/file_checks.hpp"
#include "platform/io/terminal.hpp"

namespace slicebank::regression {
namespace {

void write_junit(const CheckRequest& request, std::span<const Verdict> verdicts) {
    if (!request.junit) return;
    OutputFile file(*request.junit);
    file.append(to_junit(request.baseline.filename(), verdicts));
    file.publish();
}

void write_junit_error(const CheckRequest& request, const std::string& cause) {
    const Verdict verdict{.run = "check", .error = cause};
    write_junit(request, {&verdict, 1});
}

void prepare_junit(const CheckRequest& request) {
    const std::filesystem::path& path = *request.junit;
    if (path.extension() == ".json")
        throw Error(
            fmt::format("--junit takes the XML file to write, and {} looks like a baseline.", path.string()));
    refuse_overwriting(request.baseline, path);
    OutputFile::check_writable(path);
    // Should this check be killed, an earlier one's pass must not stand for it.
    if (std::filesystem::is_regular_file(path)) write_junit_error(request, "the check did not finish.");
}

Baseline read_baseline(const CheckRequest& request) {
    try {
        return Baseline(request.baseline);
    } catch (const Error& error) {
        write_junit_error(request, error.what());
        throw;
    }
}

std::vector<Verdict> judge_all(const Baseline& baseline, const CheckRequest& request) {
    using Clock = std::chrono::steady_clock;
    const std::size_t count = baseline.runs.size();
    std::vector<Verdict> verdicts(count);
    std::vector<Clock::time_point> starts(count);
    Progress progress("running", count, "runs");
    std::size_t done = 0;
    run_workers(
        {.folder = std::filesystem::absolute(request.baseline).parent_path(),
         .time_limit = request.time_limit},
        count,
        [&](std::size_t index) {
            starts[index] = Clock::now();
            // At the end it would be an argument of a user's program.
            std::vector<std::string> command = baseline.runs[index].args;
            command.insert(command.begin() + 1, "--json");
            return command;
        },
        [&](std::size_t index, const WorkerResult& result) {
            verdicts[index] = judge(baseline.runs[index], result, request.update);
            verdicts[index].wall_seconds =
                std::chrono::duration<double>(Clock::now() - starts[index]).count();
            progress.show(++done);
        });
    return verdicts;
}

std::string runs_in_words(std::size_t count) {
    return fmt::format("{} {}", count, count == 1 ? "run" : "runs");
}

bool conclude(const std::vector<Verdict>& verdicts, const std::string& file) {
    std::size_t values = 0;
    std::size_t misses = 0;
    for (const Verdict& verdict : verdicts) {
        values += verdict.values;
        misses += verdict.misses.size();
    }
    const std::string all = fmt::format("{} values of {}", values, runs_in_words(verdicts.size()));
    print(misses == 0 ? fmt::format("All {} match {}.\n", all, file)
                      : fmt::format("{} of {} differ from {}.\n", misses, all, file));
    return misses == 0;
}

bool record(Baseline& baseline, const std::vector<Verdict>& verdicts, const std::string& file) {
    for (std::size_t index = 0; index < verdicts.size(); ++index) {
        if (verdicts[index].unsound) {
            print(fmt::format("{} was not updated, because {}.\n", file, *verdicts[index].unsound));
            return false;
        }
        baseline.runs[index].expect = verdicts[index].expect;
        baseline.runs[index].source_lines = verdicts[index].source_lines;
    }
    baseline.save();
    print(fmt::format(
        "Recorded {} in {}{}.\n", runs_in_words(verdicts.size()), file,
        std::ranges::any_of(verdicts, &Verdict::drops_values) ? ", without the missing values" : ""));
    return true;
}

}  // namespace

bool check_baseline(const CheckRequest& request) {
    if (request.junit) prepare_junit(request);
    Baseline baseline = read_baseline(request);
    if (request.update) OutputFile::check_writable(request.baseline);
    const std::vector<Verdict> verdicts = judge_all(baseline, request);
    write_junit(request, verdicts);
    for (std::size_t index = 0; index < verdicts.size(); ++index) {
        if (verdicts[index].error) throw baseline.error(index, *verdicts[index].error);
    }

    std::string text = table_of(verdicts);
    for (const Verdict& verdict : verdicts) text += verdict.explanation;
    for (const Verdict& verdict : verdicts) {
        for (const std::string& caveat : verdict.caveats)
            text += fmt::format("Note on {}: {}\n", in_quotes(verdict.run), caveat);
    }
    print(text);
    return request.update ? record(baseline, verdicts, request.baseline)
                          : conclude(verdicts, request.baseline);
}

}  // namespace slicebank::regression
