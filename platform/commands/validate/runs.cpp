#include "platform/commands/validate/runs.hpp"

#include <cstdio>
#include <memory>
#include <sstream>

#include <fmt/format.h>

#include "models/core/error.hpp"
#include "platform/commands/explore/workers.hpp"
#include "platform/io/image_file.hpp"
#include "platform/report/json.hpp"

namespace slicebank::validate {
namespace {

/// A nameless file that workers inherit, so that nothing is left behind however the program ends.
class Input {
public:
    explicit Input(const sw::GreyImage& image) {
        const std::string png = png_file("", image).bytes;
        if (!file_ || std::fwrite(png.data(), png.size(), 1, file_.get()) != 1 ||
            std::fflush(file_.get()) != 0) {
            throw Error("cannot write a temporary file for a run's input.");
        }
    }

    std::string path() const { return fmt::format("/proc/self/fd/{}", fileno(file_.get())); }

private:
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{std::tmpfile(), std::fclose};
};

Numbers numbers_of(const Run& run, const WorkerResult& result) {
    const Json report = try_parse_json(result.output);
    if (result.status > 1 || !report.is_object())
        throw Error(fmt::format("{} on {}: {}", run.workload, run.device, cause_of_failure(result)));
    std::map<std::string, double> numbers;
    const auto collect = [&](const std::string& path, const Json& value) {
        if (value.is_number()) numbers[path] = value.get<double>();
        if (value.is_boolean()) numbers[path] = value.get<bool>() ? 1 : 0;
    };
    for_each_path(report, collect, ListKeys::names);
    return Numbers(std::move(numbers));
}

}  // namespace

double Numbers::at(const std::string& path) const {
    const auto found = by_path_.find(path);
    if (found == by_path_.end()) throw Error(fmt::format("a run's report has no {}.", in_quotes(path)));
    return found->second;
}

std::vector<Numbers> run_all(std::span<const Run> runs) {
    std::vector<Input> inputs;
    std::vector<std::vector<std::string>> commands;
    for (const Run& run : runs) {
        std::vector<std::string> command{"run", run.workload, "--on", run.device, "--json"};
        for (const std::string& setting : run.settings) command.insert(command.end(), {"--set", setting});
        if (run.input_file) command.insert(command.end(), {"--input", *run.input_file});
        if (run.input) command.insert(command.end(), {"--input", inputs.emplace_back(*run.input).path()});
        commands.push_back(std::move(command));
    }
    std::vector<Numbers> reports;
    for (const WorkerResult& result : run_workers(commands, "/"))
        reports.push_back(numbers_of(runs[reports.size()], result));
    return reports;
}

std::vector<double> simulate_all(std::size_t count, const std::function<double(std::size_t)>& simulate) {
    std::vector<double> figures;
    for (const auto& of_one :
         simulate_several(count, [&](std::size_t i) { return std::vector{simulate(i)}; }))
        figures.push_back(of_one.at(0));
    return figures;
}

std::vector<std::vector<double>> simulate_several(
    std::size_t count, const std::function<std::vector<double>(std::size_t)>& simulate) {
    std::vector<std::vector<double>> figures;
    for (const WorkerResult& result :
         run_forked(count, [&](std::size_t i) { return fmt::format("{}", fmt::join(simulate(i), " ")); })) {
        if (result.status != 0) throw Error(fmt::format("a benchmark failed: {}", cause_of_failure(result)));
        std::istringstream words(result.output);
        figures.emplace_back();
        for (std::string word; words >> word;) figures.back().push_back(std::stod(word));
    }
    return figures;
}

Comparison agreement(std::string quantity, std::span<const Numbers> reports, std::string source) {
    double agreeing = 0;
    for (const Numbers& report : reports) agreeing += report.at("matches_reference");
    return {std::move(quantity), "runs",   static_cast<double>(reports.size()),
            std::move(source),   agreeing, Label::exact};
}

}  // namespace slicebank::validate
