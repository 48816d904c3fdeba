#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "platform/commands/regression/diff/difference.hpp"
#include "platform/commands/regression/figures.hpp"
#include "platform/report/html/page.hpp"

namespace slicebank::regression {
namespace {

constexpr std::size_t most_on_page = 200;

/// "good" or "bad", for the figures of which less is plainly better.
std::string tone_of(const Difference::Change& change) {
    const std::string& name = change.name;
    if (change.after.is_boolean() && (name == "fits" || name == "matches_reference"))
        return change.after == true ? "good" : "bad";
    constexpr auto endings = std::to_array<std::string_view>(
        {"cycles", "seconds", "joules", "excessive", "wavefronts", "misses", "collisions", "instructions"});
    const bool is_cost =
        std::ranges::any_of(endings, [&](std::string_view end) { return name.ends_with(end); }) ||
        name.starts_with("stall") || cost_of(name) == Cost::traffic_or_area;
    if (!is_cost || !change.before.is_number() || !change.after.is_number()) return "";
    return number_of(change.after) < number_of(change.before) ? "good" : "bad";
}

std::string page_text(const std::string& name, const Json& value) {
    if (!value.is_number_float()) return value.is_null() ? "–" : value_text(value);
    const std::map<std::string, std::string> units{{"seconds", "s"}, {"joules", "J"}, {"watts", "W"}};
    const auto unit = units.find(name.substr(name.find_last_of("._") + 1));
    return unit == units.end() ? value_text(value) : figure_text(value.get<double>(), unit->second);
}

std::string relative_text(const Difference::Change& change) {
    if (!change.differs() || !change.before.is_number() || !change.after.is_number()) return "";
    const auto before = change.before.get<double>();
    const auto after = change.after.get<double>();
    if (before == 0) return "from 0";
    constexpr double many_times = 10;
    if (after / before >= many_times) return fmt::format("× {:.0f}", after / before);
    const double percent = 100 * (after - before) / std::abs(before);
    return fmt::format("{:+.{}f} %", percent, std::abs(percent) < 1 ? 2 : 1);
}

Json row_view(const Difference::Change& change) {
    const auto size_of = [](const Json& value) {
        return value.is_number() ? std::abs(value.get<double>()) : 0;
    };
    const double most = std::max(size_of(change.before), size_of(change.after));
    const auto width_of = [&](const Json& value) {
        return fmt::format("{:.1f}", most > 0 ? 100 * size_of(value) / most : 0);
    };
    return {{"name", change.name},
            {"before", page_text(change.name, change.before)},
            {"after", page_text(change.name, change.after)},
            {"change", relative_text(change)},
            {"tone", change.differs() ? tone_of(change) : ""},
            {"width_before", width_of(change.before)},
            {"width_after", width_of(change.after)}};
}

/// Of the figures that changed it shows some, and it folds all others away.
Json table_view(const std::string& title, const std::vector<Difference::Change>& figures,
                const std::function<bool(const Difference::Change&)>& is_shown) {
    Json shown = Json::array();
    Json folded = Json::array();
    for (const Difference::Change& change : figures)
        (change.differs() && is_shown(change) ? shown : folded).push_back(row_view(change));
    const auto changed =
        static_cast<std::size_t>(std::ranges::count_if(figures, &Difference::Change::differs));
    const std::string summary = changed == shown.size() ? fmt::format("{} unchanged", folded.size())
                                                        : fmt::format("{} more, of which {} changed",
                                                                      folded.size(), changed - shown.size());
    return {{"title", title},
            {"shown", {{"rows", shown}}},
            {"folded", {{"rows", folded}}},
            {"summary", folded.empty() ? "" : summary}};
}

std::string left_out(std::size_t changed, std::size_t all) {
    return fmt::format("{} of {} changed.{}", changed, all,
                       changed > most_on_page
                           ? fmt::format(" The first {} are here, and all in report.json.", most_on_page)
                           : "");
}

Json groups_view(const std::string& heading, const std::vector<Difference::Group>& groups) {
    // A kernel's breakdowns have dotted names, and so has all of an instance.
    const auto is_shown = [&](const Difference::Change& change) {
        return heading == "Kernels"
                   ? change.name.find('.') == std::string::npos || change.name == "verdict.limit"
                   : !change.name.starts_with("power.parts.");
    };
    Json tables = Json::array();
    std::size_t changed = 0;
    for (const Difference::Group& group : groups) {
        if (group.differs() && ++changed <= most_on_page)
            tables.push_back(table_view(group.title(), group.figures, is_shown));
    }
    return {{"heading", heading}, {"caption", left_out(changed, groups.size())}, {"tables", tables}};
}

Json lines_view(const std::vector<LinePair>& lines) {
    const auto is_shown = [](const Difference::Change& change) {
        return cost_of(change.name) != Cost::none || change.name == "warp_cycles";
    };
    Json tables = Json::array();
    std::size_t changed = 0;
    for (const LinePair& pair : lines) {
        if (!has_changed(pair) || ++changed > most_on_page) continue;
        Json table = table_view(pair.place(), changes_of(pair), is_shown);
        const std::string was = pair.before ? pair.before->text : "";
        const std::string is = pair.after ? pair.after->text : "";
        const bool was_edited = was != is && (!pair.before || !pair.after || (!was.empty() && !is.empty()));
        table.update(was_edited ? Json{{"removed", was}, {"added", is}}
                                : Json{{"kept", is.empty() ? was : is}});
        tables.push_back(std::move(table));
    }
    return {{"heading", "Source lines"}, {"caption", left_out(changed, lines.size())}, {"tables", tables}};
}

Json tiles_view(const Difference& difference) {
    const std::map<std::string, std::string> headlines{{"cycles", "cycles"},
                                                       {"seconds", "time"},
                                                       {"joules", "energy"},
                                                       {"shared.excessive", "excessive wavefronts"}};
    Json tiles = Json::array();
    for (const Difference::Group& part : difference.parts) {
        if (part.name_after != "totals" && part.name_after != "counters") continue;
        for (const Difference::Change& change : part.figures) {
            if (!headlines.contains(change.name)) continue;
            tiles.push_back(row_view(change));
            tiles.back()["name"] = headlines.at(change.name);
        }
    }
    return tiles;
}

}  // namespace

std::string to_html(const Difference& difference) {
    Json view{{"before_path", difference.before.path}, {"before_title", difference.before.title()},
              {"after_path", difference.after.path},   {"after_title", difference.after.title()},
              {"differs", difference.differs()},       {"notes", difference.notes},
              {"tiles", tiles_view(difference)}};
    for (const auto& [is_new, kind, message] : difference.findings)
        view["findings"].push_back({{"is_new", is_new}, {"message", message}});
    if (!difference.kernels.empty()) view["sections"].push_back(groups_view("Kernels", difference.kernels));
    if (!difference.instances.empty())
        view["sections"].push_back(groups_view("Instances", difference.instances));
    if (!difference.lines.empty()) view["sections"].push_back(lines_view(difference.lines));
    for (const Difference::Group& part : difference.parts) {
        if (!part.figures.empty())
            view["parts"].push_back(
                table_view(part.name_after, part.figures, [](const auto& /*change*/) { return true; }));
    }
    return render(
        {fmt::format("{} against {}", difference.after.path, difference.before.path), "diff.html", view});
}

}  // namespace slicebank::regression
