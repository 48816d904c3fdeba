#include "platform/commands/sweep/task.hpp"

#include <fstream>
#include <iomanip>
#include <sstream>

#include <fmt/core.h>

#include "platform/commands/sweep/command.hpp"
#include "platform/io/file_checks.hpp"

namespace slicebank::sweep {
namespace {

void put_words(std::ostream& stream, const std::vector<std::string>& words) {
    stream << words.size();
    for (const std::string& word : words) stream << ' ' << std::quoted(word);
    stream << '\n';
}

std::vector<std::string> take_words(std::istream& stream) {
    std::size_t count = 0;
    stream >> count;
    std::vector<std::string> words;
    for (std::string word; words.size() < count && stream >> std::quoted(word);) words.push_back(word);
    return words;
}

std::pair<WorkOrder, std::vector<Job>> read_order(const std::filesystem::path& file, std::size_t task) {
    require_plain_file(file);
    std::ifstream stream(file, std::ios::binary);
    WorkOrder order;
    double time_limit = 0;
    std::size_t tasks = 0;
    std::size_t count = 0;
    stream >> order.folder >> time_limit >> tasks >> count;
    if (time_limit > 0) order.time_limit = time_limit;
    order.named_files = take_words(stream);
    for (const std::string& source : take_words(stream)) stream >> order.sources[source];
    std::vector<Job> jobs;
    for (std::size_t at = 0; at < count && tasks > 0 && stream; ++at) {
        Job job{};
        stream >> job.key >> job.runs_alone;
        job.arguments = take_words(stream);
        if (at % tasks == task) jobs.push_back(std::move(job));
    }
    if (!stream || task >= tasks) throw Error(fmt::format("{} has no task {}.", file.string(), task));
    return {std::move(order), std::move(jobs)};
}

}  // namespace

void write_order(const std::filesystem::path& file, const WorkOrder& order, std::span<const Job* const> jobs,
                 std::size_t tasks) {
    std::ostringstream text;
    text << order.folder << fmt::format(" {} {} {}\n", order.time_limit.value_or(0), tasks, jobs.size());
    put_words(text, order.named_files);
    std::vector<std::string> sources;
    sources.reserve(order.sources.size());
    for (const auto& [source, digest] : order.sources) sources.push_back(source);
    put_words(text, sources);
    for (const auto& [source, digest] : order.sources) text << digest << '\n';
    for (const Job* job : jobs) put_words(text << job->key << ' ' << job->runs_alone << ' ', job->arguments);
    OutputFile output(file);
    output.append(text.view());
    output.publish();
}

void run_task(const std::filesystem::path& file, std::size_t task, std::size_t cores) {
    const auto [order, jobs] = read_order(file, task);
    const std::string prefix = fmt::format("{}-{}-", file.stem().string(), task);
    Journal journal(file.parent_path(), prefix);
    // Slurm starts a requeued task from its beginning.
    journal.read([](const Journal::Entry& /*entry*/) { return true; }, prefix);
    std::vector<const Job*> left;
    for (const Job& job : jobs) {
        if (!journal.is_finished(job.key)) left.push_back(&job);
    }
    // The order goes when another sweep takes the folder, should this task have outlived its own.
    execute(order, left, cores, journal, [&] { require_plain_file(file); });
}

}  // namespace slicebank::sweep
