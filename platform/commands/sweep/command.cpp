#include "platform/commands/sweep/command.hpp"

#include <unordered_set>

#include <fmt/core.h>

#include "platform/commands/sweep/folder.hpp"
#include "platform/commands/sweep/slurm.hpp"
#include "platform/commands/sweep/table.hpp"
#include "platform/io/file_checks.hpp"
#include "platform/io/terminal.hpp"
#include "platform/report/layout.hpp"

namespace slicebank::sweep {
namespace {

/// Takes in the entries of earlier sweeps, and says what they are good for.
void resume(Journal& journal, const WorkOrder& order, std::span<const Job> jobs, bool retry) {
    std::unordered_set<Digest> keys;
    for (const Job& job : jobs) keys.insert(job.key);
    Digests digests;
    bool has_others = false;
    journal.read([&](const Journal::Entry& entry) {
        const bool holds = keys.contains(entry.key) && still_holds(entry, order, digests);
        has_others = has_others || (!holds && entry.record.termination != Record::Termination::killed);
        return holds && (!retry || entry.record.termination == Record::Termination::ok);
    });
    if (has_others && journal.size() < jobs.size())
        tell("note: the folder has results of other settings, files or versions, which are not used.");
    if (journal.size() > 0) {
        tell(fmt::format("{} of {} points are done already.", with_separators(journal.size()),
                         with_separators(jobs.size())));
    }
}

std::vector<const Job*> unfinished(std::span<const Job> jobs, const Journal& journal) {
    std::vector<const Job*> left;
    for (const Job& job : jobs) {
        if (!journal.termination(job.key)) left.push_back(&job);
    }
    return left;
}

}  // namespace

std::string run_study(const Request& request) {
    if (!request.slurm && !request.sbatch_options.empty())
        throw Error(
            fmt::format("{} was not expected: a sweep takes one study, and after -- the options of "
                        "sbatch, with --slurm.",
                        in_quotes(request.sbatch_options.front())));
    const std::filesystem::path out = std::filesystem::absolute(request.out);
    const std::filesystem::path study_file = std::filesystem::absolute(request.study);
    Study study = read_study(request.study);
    std::filesystem::current_path(study_file.parent_path());
    const Plan plan = make_plan(std::move(study));
    const std::vector<Goal> goals = goals_of(plan);
    const WorkOrder order = order_of(plan);
    const std::vector<Job> jobs = jobs_of(plan, order);
    for (const std::string& name : Folder::file_names) {
        refuse_overwriting(study_file, out / name);
        for (const auto& [source, digest] : order.sources) refuse_overwriting(source, out / name);
    }
    std::optional<Cluster> cluster;
    if (request.slurm) {
        std::vector<std::string> options = plan.study.sbatch;
        options.insert(options.end(), request.sbatch_options.begin(), request.sbatch_options.end());
        cluster.emplace(std::move(options), request.jobs);
    }

    const Folder folder(out);
    Journal journal(folder.state(), "");
    resume(journal, order, jobs, request.retry);
    const std::size_t done_before = journal.size();
    Progress progress("sweeping", jobs.size() - done_before, "points");
    const auto show = [&] { progress.show(journal.size() - done_before); };
    const std::size_t at_once = request.jobs.value_or(usable_cores());
    if (cluster) {
        cluster->execute(order, unfinished(jobs, journal), folder.state(), journal, show);
    } else {
        execute(order, unfinished(jobs, journal), at_once, journal, show);
    }

    const SweepTable table = tabulate(plan, goals, jobs, journal);
    folder.write(to_csv(table), sweep_page(table));
    return fmt::format("{}results.csv and report.html are in {}\n", to_text(table), request.out.string());
}

}  // namespace slicebank::sweep
