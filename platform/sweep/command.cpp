#include "slicebank/sweep/command.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include <fmt/core.h>

#include "slicebank/explore/run.hpp"
#include "slicebank/io/terminal.hpp"
#include "slicebank/report/layout.hpp"
#include "slicebank/sweep/folder.hpp"
#include "slicebank/sweep/slurm.hpp"
#include "slicebank/sweep/table.hpp"

namespace slicebank::sweep {
namespace {

/// Takes in the entries of earlier sweeps, and says what they are good for.
void resume(Journal& journal, const Order& order, std::span<const Job> jobs, bool retry) {
    std::unordered_set<Digest> keys;
    for (const Job& job : jobs) keys.insert(job.key);
    Digests digests;
    bool has_others = false;
    journal.read([&](const Journal::Entry& entry) {
        const bool holds = keys.contains(entry.key) && still_holds(entry, order, digests);
        has_others = has_others || (!holds && entry.record.ending != Record::Ending::killed);
        return holds && (!retry || entry.record.ending == Record::Ending::ok);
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
        if (!journal.ending(job.key)) left.push_back(&job);
    }
    return left;
}

/// Only a run tells the names of a workload's results. So that a slip in one does not show after hours, each
/// device's first point goes ahead.
void try_goals(const Plan& plan, std::span<const Goal> goals, const Order& order, std::span<const Job> jobs,
               std::size_t at_once, Journal& journal) {
    if (std::ranges::all_of(goals, &Goal::is_certain)) return;
    std::vector<Job> firsts;
    for (std::size_t at = 0; at < jobs.size(); ++at) {
        if (at == 0 || plan.points[at].target != plan.points[at - 1].target) firsts.push_back(jobs[at]);
    }
    carry_out(order, unfinished(firsts, journal), at_once, journal, [] {});
    std::set<std::string> figures;
    for (const Job& job : firsts) {
        if (journal.ending(job.key) != Record::Ending::ok) return;
        for (const auto& [name, value] : journal.record(job.key).figures) {
            if (number_in(value)) figures.insert(name);
        }
    }
    const std::vector<std::string> names(figures.begin(), figures.end());
    for (const Goal& goal : goals) {
        // Some figures come only with some settings, so one that is like no other gets its chance.
        if (!goal.is_certain && likely_meant(goal.figure, names)) require_figure(plan, goal, names);
    }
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
    const Order order = order_of(plan);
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
    const std::size_t at_once = request.jobs.value_or(usable_cores());
    if (!cluster) try_goals(plan, goals, order, jobs, at_once, journal);
    const std::vector<const Job*> left = unfinished(jobs, journal);
    Progress progress("sweeping", left.size(), "points");
    if (cluster) {
        cluster->carry_out(order, left, folder.state(), journal,
                           [&](std::size_t done) { progress.show(done); });
    } else {
        carry_out(order, left, at_once, journal, [&, done = 0U]() mutable { progress.show(++done); });
    }

    const SweepTable table = tabulate(plan, goals, jobs, journal);
    folder.write(to_csv(table), sweep_page(table));
    return fmt::format("{}results.csv and report.html are in {}\n", to_text(table), request.out.string());
}

}  // namespace slicebank::sweep
