#include "platform/commands/sweep/table.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <set>

#include <fmt/format.h>

namespace slicebank::sweep {
namespace {

using Role = SweepTable::Column::Role;

/// Columns come in the order of these beginnings, and by name within each.
constexpr std::array<std::string_view, 11> column_groups{"cycles",    "seconds",   "power.joules", "fits",
                                                         "misfits",   "power.",    "resources.",   "results.",
                                                         "counters.", "sampling.", "notes"};

bool stands_before(const std::string& first, const std::string& second) {
    const auto group = [](const std::string& name) {
        return std::ranges::find_if(column_groups,
                                    [&](std::string_view start) { return name.starts_with(start); });
    };
    return std::pair(group(first), first) < std::pair(group(second), second);
}

std::vector<SweepTable::Column> columns_of(const Plan& plan, std::span<const Job> jobs,
                                           const Journal& journal) {
    std::map<std::string, Role> roles{
        {"cycles", Role::figure}, {"seconds", Role::figure}, {"power.joules", Role::figure}};
    for (const Job& job : jobs) {
        for (const auto& [name, value] : journal.record(job.key).figures) {
            Role& role = roles.try_emplace(name, Role::figure).first->second;
            if (!number_in(value)) role = Role::other;
        }
    }
    std::vector<SweepTable::Column> figures;
    figures.reserve(roles.size());
    for (const auto& [name, role] : roles) figures.push_back({name, role});
    std::ranges::sort(figures, stands_before, &SweepTable::Column::name);

    std::vector<SweepTable::Column> columns{{"device", Role::setting}};
    for (const std::string& name : plan.swept) columns.push_back({name, Role::setting});
    columns.push_back({"status", Role::other});
    columns.insert(columns.end(), figures.begin(), figures.end());
    columns.push_back({"pareto", Role::other});
    return columns;
}

/// A swept setting may have the name of a later column, and is then the one that a goal means.
std::size_t column_named(const SweepTable& table, const std::string& name) {
    return static_cast<std::size_t>(std::ranges::find(table.columns, name, &SweepTable::Column::name) -
                                    table.columns.begin());
}

void add_points(SweepTable& table, const Plan& plan, std::span<const Job> jobs, const Journal& journal) {
    std::map<std::string, std::size_t> column_of;
    for (std::size_t at = 0; at < table.columns.size(); ++at) column_of[table.columns[at].name] = at;
    for (std::size_t at = 0; at < jobs.size(); ++at) {
        const Plan::Point& point = plan.points[at];
        Record record = journal.record(jobs[at].key);
        std::vector<std::string> cells(table.columns.size());
        cells.front() = plan.targets[point.target].name;
        *std::ranges::copy(point.values, cells.begin() + 1).out = record.status;
        for (auto& [name, value] : record.figures) cells[column_of.at(name)] = std::move(value);
        cells.back() = "false";
        const bool fits = !column_of.contains("fits") || cells[column_of["fits"]] != "false";
        table.points.push_back({std::move(cells), record.termination == Record::Termination::ok, fits, false,
                                plan.command(point)});
    }
}

/// Drops the defaults that no point has.
void settle_goals(std::vector<Goal>& goals, const SweepTable& table, const Plan& plan) {
    if (std::ranges::none_of(table.points, &SweepTable::Point::ran)) return;
    std::vector<std::string> figures;
    for (std::size_t at = 0; at < table.columns.size(); ++at) {
        const auto has_it = [&](const SweepTable::Point& point) {
            return number_in(point.cells[at]).has_value();
        };
        if (std::ranges::any_of(table.points, has_it)) figures.push_back(table.columns[at].name);
    }
    std::erase_if(goals, [&](const Goal& goal) {
        return !goal.is_named && std::ranges::count(figures, goal.figure) == 0;
    });
    // Only untimed points have no seconds.
    if (goals.empty()) goals.push_back({"counters.shared.excessive", false, false});
    for (const Goal& goal : goals) require_figure(plan, goal, figures);
}

void mark_front(SweepTable& table, std::span<const Goal> goals) {
    std::vector<SweepTable::Point*> candidates;
    std::vector<std::vector<long double>> costs;
    std::map<std::string, std::set<std::string>> devices_without;
    for (SweepTable::Point& point : table.points) {
        if (!point.ran || !point.fits) continue;
        std::vector<long double> cost;
        for (const Goal& goal : goals) {
            const auto number = number_in(point.cells[column_named(table, goal.figure)]);
            if (number) cost.push_back(goal.is_maximized ? -*number : *number);
            if (!number) devices_without[goal.figure].insert(point.cells.front());
        }
        if (cost.size() < goals.size()) continue;
        candidates.push_back(&point);
        costs.push_back(std::move(cost));
    }
    const std::vector<bool> marks = pareto_front(costs);
    for (std::size_t at = 0; at < marks.size(); ++at) {
        candidates[at]->on_front = marks[at];
        if (marks[at]) candidates[at]->cells.back() = "true";
    }
    for (const auto& [figure, devices] : devices_without) {
        table.notes.push_back(fmt::format("Points on {} have no {}, and so cannot be on the front.",
                                          fmt::join(devices, ", "), figure));
    }
}

}  // namespace

SweepTable tabulate(const Plan& plan, std::vector<Goal> goals, std::span<const Job> jobs,
                    const Journal& journal) {
    const Study& study = plan.study;
    SweepTable table{
        .study = study.file.filename(),
        .subject = plan.program_file ? fmt::format("{}", fmt::join(study.program, " ")) : study.workload,
        .columns = columns_of(plan, jobs, journal),
        .notes = plan.notes};
    add_points(table, plan, jobs, journal);
    settle_goals(goals, table, plan);
    for (const Goal& goal : goals)
        (goal.is_maximized ? table.maximized : table.minimized).push_back(goal.figure);
    mark_front(table, goals);
    const std::size_t basis = column_named(table, "power.basis");
    const auto is_assumed = [&](const SweepTable::Point& point) {
        return point.cells[basis] == name_of(Basis::assumed);
    };
    if (basis < table.columns.size() && std::ranges::any_of(table.points, is_assumed))
        table.notes.emplace_back(
            "Power and energy rest on assumed coefficients, and can be off by a factor of 3 or more.");
    for (const Plan::Target& target : plan.targets) {
        if (target.is_native)
            table.notes.push_back(fmt::format(
                "The times on {} are measured, and differ from one new sweep to the next.", target.name));
    }
    return table;
}

std::optional<long double> number_in(const std::string& cell) {
    if (cell.empty() || cell.find_first_not_of("0123456789-+.eE") != std::string::npos) return std::nullopt;
    char* end = nullptr;
    const long double number = std::strtold(cell.c_str(), &end);
    return *end == '\0' && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

}  // namespace slicebank::sweep
