#include "platform/commands/regression/diff/difference.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "platform/commands/regression/caveats.hpp"
#include "platform/commands/regression/figures.hpp"
#include "platform/commands/regression/kernel_names.hpp"
#include "platform/report/layout.hpp"

namespace slicebank::regression {
namespace {

using Change = Difference::Change;
using Group = Difference::Group;
using Named = std::vector<std::pair<std::string, const Json*>>;

/// The plain values of an object and of the objects in it. Lists have no names to compare by.
// NOLINTNEXTLINE(misc-no-recursion): a report nests a few levels.
void add_values(Named& values, const Json& object, const std::string& prefix = "") {
    if (!object.is_object()) return;
    for (const auto& item : object.items()) {
        if (item.value().is_primitive()) values.emplace_back(prefix + item.key(), &item.value());
        add_values(values, item.value(), prefix + item.key() + ".");
    }
}

std::vector<Change> side_by_side(const Json& before, const Json& after) {
    std::vector<Change> changes;
    std::map<std::string, std::size_t> places;
    for (const auto& [object, side] : {std::pair{&after, &Change::after}, {&before, &Change::before}}) {
        Named values;
        add_values(values, *object);
        for (const auto& [name, value] : values) {
            const auto [place, is_new] = places.emplace(name, changes.size());
            if (is_new) changes.push_back({name});
            changes[place->second].*side = *value;
        }
    }
    return changes;
}

Json totals_of(const Json& report) {
    Json totals = Json::object();
    for (const char* key : {"cycles", "seconds", "fits", "matches_reference"}) {
        if (report.contains(key)) totals[key] = report[key];
    }
    for (const char* key : {"joules", "watts"}) {
        if (member(report, "power").contains(key)) totals[key] = report["power"][key];
    }
    return totals;
}

std::vector<Group> parts_of(const Json& before, const Json& after) {
    std::vector<Group> parts{{"totals", "totals", side_by_side(totals_of(before), totals_of(after))}};
    for (const char* key : {"settings", "results", "resources", "counters"})
        parts.push_back({key, key, side_by_side(member(before, key), member(after, key))});
    parts.push_back(
        {"watts", "watts",
         side_by_side(member(member(before, "power"), "parts"), member(member(after, "power"), "parts"))});
    return parts;
}

/// Kernels stand in a list with their names, and instances in an object under theirs.
Named entries_of(const Json& collection) {
    Named entries;
    if (collection.is_primitive()) return entries;
    for (const auto& item : collection.items())
        entries.emplace_back(collection.is_array() ? text_in(item.value(), "name") : item.key(),
                             &item.value());
    return entries;
}

Group group_of(const Named::value_type& before, const Named::value_type& after) {
    Group group{before.first, after.first, side_by_side(*before.second, *after.second)};
    std::erase_if(group.figures, [](const Change& change) {
        return change.name == "name" ||
               (change.name.starts_with("verdict.") && change.name != "verdict.limit");
    });
    return group;
}

/// Moves to `groups` the entries whose `key` stands once on each side.
void pair_by(Named& before, Named& after, std::vector<Group>& groups,
             std::string (*key)(const std::string&)) {
    std::map<std::string, std::pair<Named, Named>> by_key;
    for (const auto& entry : before) by_key[key(entry.first)].first.push_back(entry);
    for (const auto& entry : after) by_key[key(entry.first)].second.push_back(entry);
    const auto is_paired = [&](const Named::value_type& entry) {
        const auto& sides = by_key.at(key(entry.first));
        return sides.first.size() == 1 && sides.second.size() == 1;
    };
    for (const auto& entry : after) {
        if (is_paired(entry)) groups.push_back(group_of(by_key.at(key(entry.first)).first.front(), entry));
    }
    std::erase_if(before, is_paired);
    std::erase_if(after, is_paired);
}

/// How far the first of the figures that say most has moved.
long double weight_of(const Group& group) {
    const auto amount = [](const Json& value) { return value.is_number() ? number_of(value) : 0; };
    for (const char* name : {"cycles", "seconds", "power.joules", "wavefronts"}) {
        const auto change = std::ranges::find(group.figures, name, &Change::name);
        if (change != group.figures.end()) return std::abs(amount(change->after) - amount(change->before));
    }
    return 0;
}

std::vector<Group> groups_of(const Json& before, const Json& after, bool may_be_renamed) {
    Named old_entries = entries_of(before);
    Named new_entries = entries_of(after);
    std::vector<Group> groups;
    pair_by(old_entries, new_entries, groups, [](const std::string& name) { return name; });
    if (may_be_renamed) {
        pair_by(old_entries, new_entries, groups, without_template_arguments);
        pair_by(old_entries, new_entries, groups, [](const std::string& /*name*/) { return std::string(); });
    }
    const Json nothing;
    for (const auto& entry : new_entries) groups.push_back(group_of({"", &nothing}, entry));
    for (const auto& entry : old_entries) groups.push_back(group_of(entry, {"", &nothing}));
    std::ranges::stable_sort(groups, std::greater{}, weight_of);
    return groups;
}

/// Older reports have only the lines that access shared memory.
bool lacks_other_lines(const Json& report) {
    const Json& kernels = member(report, "kernels");
    return std::any_of(kernels.begin(), kernels.end(),
                       [](const Json& kernel) { return !kernel.contains("lines"); });
}

std::vector<LinePair> lines_side_by_side(const Json& before, const Json& after) {
    const auto comparable_lines = [&](const Json& report) {
        std::vector<SourceLine> lines = lacks_other_lines(before) || lacks_other_lines(after)
                                            ? lines_in(member(report, "source_lines"))
                                            : lines_of(report);
        if (before.contains("cycles") && after.contains("cycles")) return lines;
        for (SourceLine& line : lines) {
            std::erase_if(line.counts, [](const auto& count) {
                return count.first.ends_with("cycles") || count.first.starts_with("stalls.");
            });
        }
        return lines;
    };
    std::vector<LinePair> pairs = pair_lines(comparable_lines(before), comparable_lines(after));
    sort_by_change(pairs);
    return pairs;
}

/// A message names lines and addresses, which move, so findings are counted by their kind and kernel.
void add_findings(std::vector<Difference::Finding>& findings, const Json& report, const Json& other,
                  bool is_new) {
    const auto key_of = [](const Json& finding) {
        return std::pair(text_in(finding, "kind"), text_in(finding, "kernel"));
    };
    std::map<std::pair<std::string, std::string>, std::int64_t> surplus;
    std::set<std::string> known;
    for (const Json& finding : member(other, "findings")) {
        --surplus[key_of(finding)];
        known.insert(text_in(finding, "message"));
    }
    for (const Json& finding : member(report, "findings")) ++surplus[key_of(finding)];
    for (const Json& finding : member(report, "findings")) {
        if (surplus[key_of(finding)] > 0 && !known.contains(text_in(finding, "message")))
            findings.push_back({is_new, text_in(finding, "kind"), text_in(finding, "message")});
    }
}

Difference::Side side_of(const Json& report) {
    Difference::Side side{"", text_in(report, "workload"), text_in(report, "device")};
    for (const Json& word : member(report, "program"))
        side.command.append(side.command.empty() ? "" : " ").append(value_text(word));
    return side;
}

void add_notes(std::vector<std::string>& notes, const Json& report, std::string_view side) {
    if (report.contains("mismatch"))
        notes.push_back(fmt::format("{}: It failed: {}", side, text_in(report, "mismatch")));
    if (member(member(report, "counters"), "gpu.launches") == 0)
        notes.push_back(fmt::format("{}: No kernel ran.", side));
    if (!report.contains("cycles")) {
        notes.push_back(fmt::format("{}: {}", side,
                                    report.contains("seconds")
                                        ? "Its seconds were measured, and vary from run to run."
                                        : "It ran with timing=off, so it has no cycles or energy."));
    }
    for (const std::string& caveat : caveats_of(report)) notes.push_back(fmt::format("{}: {}", side, caveat));
}

bool was_paired_blindly(const LinePair& pair) {
    if (!pair.before || !pair.after) return false;
    return pair.before->number != pair.after->number &&
           (pair.before->text.empty() || pair.after->text.empty());
}

}  // namespace

std::string Difference::Side::title() const {
    return fmt::format("{} on {}", command.empty() ? workload : command, device);
}

bool Group::differs() const {
    return name_before != name_after || std::ranges::any_of(figures, &Change::differs);
}

std::string Group::title() const {
    constexpr std::size_t longest_name = 200;
    const std::string was = shortened(name_before, longest_name);
    std::string is = shortened(name_after, longest_name);
    if (name_before == name_after) return is;
    if (is.empty()) return was + " (gone)";
    return was.empty() ? is + " (new)" : fmt::format("{} (was {})", is, was);
}

bool Difference::differs() const {
    const auto any_of = [](const std::vector<Group>& groups) {
        return std::ranges::any_of(groups, &Group::differs);
    };
    return any_of(parts) || any_of(kernels) || any_of(instances) || std::ranges::any_of(lines, has_changed) ||
           !findings.empty();
}

Difference difference_of(const Json& before, const Json& after) {
    Difference difference{side_of(before), side_of(after)};
    difference.parts = parts_of(before, after);
    difference.kernels = groups_of(member(before, "kernels"), member(after, "kernels"), true);
    difference.instances = groups_of(member(before, "instances"), member(after, "instances"), false);
    difference.lines = lines_side_by_side(before, after);
    add_findings(difference.findings, after, before, true);
    add_findings(difference.findings, before, after, false);

    std::vector<std::string>& notes = difference.notes;
    if (difference.before.workload != difference.after.workload)
        notes.emplace_back("The runs are of different workloads.");
    if (difference.before.device != difference.after.device)
        notes.emplace_back("The devices differ, and their clocks may: compare seconds rather than cycles.");
    add_notes(notes, before, "Before");
    add_notes(notes, after, "After");
    if (std::ranges::any_of(difference.lines, was_paired_blindly))
        notes.emplace_back(
            "A report lacks the text of its lines, so those that moved are paired by their order and "
            "counts.");
    return difference;
}

std::vector<Change> changes_of(const LinePair& pair) {
    std::vector<Change> changes;
    for (const std::string& name : pair.names())
        changes.push_back({name, pair.count_before(name), pair.count_after(name)});
    return changes;
}

bool has_changed(const LinePair& pair) {
    return !pair.before || !pair.after || pair.before->counts != pair.after->counts;
}

std::string value_text(const Json& value) {
    if (value.is_null()) return "-";
    if (value.is_string()) return value.get<std::string>();
    if (value.is_number_unsigned()) return with_separators(value.get<std::uint64_t>());
    if (value.is_number_integer()) return with_separators(value.get<std::int64_t>());
    return value.is_number() ? fmt::format("{:.5g}", value.get<double>()) : dump_line(value);
}

}  // namespace slicebank::regression
