#include "platform/report/compare_table.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "platform/report/html/page.hpp"
#include "platform/report/layout.hpp"

namespace slicebank {
namespace {

using Run = CompareTable::Run;

/// With all that it leaves out by a known amount, but for the host's work that `rival` leaves out too.
double whole_seconds(const Run& run, const Run& rival) {
    double whole = run.seconds;
    for (const auto& [work, seconds, is_on_host] : run.left_out) {
        if (!is_on_host || std::ranges::count(rival.left_out, work, &CompareTable::Omission::work) == 0)
            whole += seconds.value_or(0);
    }
    return whole;
}

/// Whether the most that the whole job may take on `one` is below the least that it may take on `other`.
bool beats(const Run& one, const Run& other, bool by_energy) {
    const double margin = one.time_margin * other.time_margin;
    const double most = whole_seconds(one, other) * margin;
    if (by_energy)
        return one.watts.value() * most * one.power_margin * other.power_margin < other.joules.value();
    // What `one` leaves out by an unknown amount may be the like of all that `other` leaves out.
    const bool is_whole =
        std::ranges::all_of(one.left_out, [](const auto& omission) { return omission.seconds.has_value(); });
    return most < (is_whole ? whole_seconds(other, one) : other.seconds);
}

/// The sound runs that no other beats, the least figure first. Only a run that is alone here has won.
std::vector<const Run*> contenders(const std::vector<Run>& runs, bool by_energy) {
    if (runs.size() < 2) return {};
    std::vector<const Run*> entrants;
    for (const Run& run : runs) {
        if (run.is_sound() && (!by_energy || run.joules)) entrants.push_back(&run);
    }
    std::ranges::stable_sort(entrants, std::less{},
                             [&](const Run* run) { return by_energy ? run->joules.value() : run->seconds; });
    std::vector<const Run*> unbeaten;
    for (const Run* run : entrants) {
        const auto beats_it = [&](const Run* other) { return beats(*other, *run, by_energy); };
        if (std::ranges::none_of(entrants, beats_it)) unbeaten.push_back(run);
    }
    return unbeaten;
}

std::string devices_of(const std::vector<const Run*>& runs) {
    std::string devices;
    for (const Run* run : runs) devices += (devices.empty() ? "" : ", ") + run->device;
    return devices;
}

/// ", without WORK" for all that it leaves out by an unknown amount.
std::string proviso_of(const Run& run) {
    std::string proviso;
    for (const CompareTable::Omission& omission : run.left_out) {
        if (!omission.seconds) proviso += (proviso.empty() ? ", without " : " or ") + omission.work;
    }
    return proviso;
}

/// For a winner whose own time is not the least.
std::string_view reversal_of(const Run& winner, const std::vector<Run>& runs) {
    const auto is_sooner = [&](const Run& run) { return run.is_sound() && run.seconds < winner.seconds; };
    return std::ranges::any_of(runs, is_sooner) ? ", once what is left out is added" : "";
}

std::string ranking_text(const CompareTable& table, bool by_energy) {
    const std::vector<const Run*> best = contenders(table.runs, by_energy);
    const std::string_view figure = by_energy ? "simulated energy" : "time";
    if (best.empty()) return "";
    return join(wrap(
        best.size() == 1
            ? fmt::format("Least {}: {}{}{}.", figure, best.front()->device,
                          by_energy ? "" : reversal_of(*best.front(), table.runs), proviso_of(*best.front()))
            : fmt::format("Too close to call in {}, given the errors and what is left out: {}.", figure,
                          devices_of(best)),
        screen_columns));
}

/// Adds each sentence once, after the devices of the runs that have it.
void add_by_devices(Lines& all, const std::vector<Run>& runs,
                    const std::function<Lines(const Run&)>& sentences_of) {
    for (const Run& run : runs) {
        for (const std::string& sentence : sentences_of(run)) {
            Lines devices;
            for (const Run& other : runs) {
                if (std::ranges::count(sentences_of(other), sentence) > 0) devices.push_back(other.device);
            }
            std::string line = fmt::format("{}: {}", fmt::join(devices, ", "), sentence);
            if (!sentence.empty() && std::ranges::count(all, line) == 0) all.push_back(std::move(line));
        }
    }
}

std::string list_text(const Lines& sentences) {
    std::vector<Row> rows;
    for (const std::string& sentence : sentences) rows.push_back({"-", sentence});
    return rows.empty() ? "" : fmt::format("\n{}", join(align(rows, "lw", " ")));
}

/// A terminal need not know "µ".
std::string plain_figure(std::optional<double> value, std::string_view unit) {
    return value ? boost::replace_all_copy(figure_text(*value, unit), "µ", "u") : "-";
}

std::string or_dash(const std::string& text) {
    return text.empty() ? "-" : text;
}

std::string use_text(const CompareTable::Use& use) {
    return use.available ? fmt::format("{} of {}", with_separators(use.used), with_separators(*use.available))
                         : with_separators(use.used);
}

std::string omissions_text(const Run& run) {
    Lines parts;
    for (const auto& [work, seconds, is_on_host] : run.left_out)
        parts.push_back(fmt::format("{} ({})", work, seconds ? plain_figure(seconds, "s") : "unknown"));
    return parts.empty() ? "" : fmt::format("left out: {}", fmt::join(parts, ", "));
}

/// A row's last cell may take several lines, of which only the first starts at the margin.
std::string with_omissions(const Lines& table, const std::vector<Run>& runs) {
    std::string text;
    std::size_t rows = 0;
    for (std::size_t line = 0; line < table.size(); ++line) {
        text += table[line] + "\n";
        if (line + 1 < table.size() && table[line + 1].starts_with(' ')) continue;
        if (rows > 0 && rows <= runs.size() && !runs[rows - 1].left_out.empty())
            text += join(wrap(omissions_text(runs[rows - 1]), screen_columns - 2), "  ");
        ++rows;
    }
    return text;
}

std::string figures_text(const CompareTable& table) {
    std::vector<Row> rows{{"Device", "time", "throughput", "power", "energy", "limit"}};
    for (const Run& run : table.runs)
        rows.push_back({run.device, plain_figure(run.seconds, "s"),
                        run.throughput ? plain_figure(run.throughput->rate, run.throughput->unit) : "-",
                        plain_figure(run.watts, "W"), plain_figure(run.joules, "J"), or_dash(run.limit)});
    for (const CompareTable::Failure& failure : table.failures) rows.push_back({failure.device, "failed"});
    return with_omissions(align(rows, "lrrrrw"), table.runs);
}

std::string resources_text(const CompareTable& table) {
    std::vector<Row> rows;
    for (const Run& run : table.runs) {
        Lines uses;
        for (const CompareTable::Use& use : run.resources)
            uses.push_back(fmt::format("{} {}", use_text(use), use.name));
        if (!uses.empty()) rows.push_back({run.device, fmt::format("{}", fmt::join(uses, ", "))});
    }
    return rows.empty() ? "" : fmt::format("\nResources\n{}", join(align(rows, "lw"), "  "));
}

std::string trust_text(const CompareTable& table) {
    std::vector<Row> rows{{"Trust", "cycles", "time, throughput", "power, energy", "resources"}};
    for (const Run& run : table.runs)
        rows.push_back({fmt::format("  {}", run.device), or_dash(run.cycles_trust.label),
                        run.time_trust.label, run.power_trust.label, or_dash(run.resources_trust.label)});
    return fmt::format("\n{}{}", join(align(rows, "lllll")), list_text(table.reasons()));
}

Json trust_view(const CompareTable::Trust& trust) {
    std::string tone = trust.label;
    std::ranges::replace(tone, ' ', '-');
    return {{"label", trust.label}, {"tone", tone}, {"hint", trust.reason}};
}

/// A bar for each run that has the figure, with how many times the least it is.
template <class Figure>
Json figure_bars(const CompareTable& table, std::string_view title, std::string_view unit, Figure figure) {
    std::vector<std::pair<double, std::string>> values;
    for (const Run& run : table.runs) {
        if (const std::optional<double> value = run.*figure; value > 0)
            values.emplace_back(*value, run.device);
    }
    if (values.empty()) return Json::object();
    const double least = std::ranges::min(values).first;
    const double span = std::ranges::max(values).first / least;
    // On a linear scale, all bars but one would vanish.
    const bool is_logarithmic = span > 100;
    const auto length = [&](double times) { return is_logarithmic ? std::log(3 * times) : times; };
    Json view{{"title", title}, {"is_logarithmic", is_logarithmic}};
    for (const auto& [value, device] : values) {
        const double times = value / least;
        const std::string ratio =
            times < 10 ? fmt::format("{:.1f}", times) : with_separators(std::lround(times));
        view["bars"].push_back(bar_view(device, fmt::format("{} · {} ×", figure_text(value, unit), ratio),
                                        length(times) / length(span)));
    }
    return view;
}

Json run_view(const Run& run) {
    const auto shown = [](std::optional<double> value, std::string_view unit) {
        return value ? figure_text(*value, unit) : "";
    };
    Json view{
        {"device", run.device}, {"description", run.description},      {"folder", run.folder},
        {"limit", run.limit},   {"differs", run.mismatch.has_value()}, {"is_unfit", !run.misfits.empty()}};
    const auto add = [&](const std::string& text, const CompareTable::Trust& trust) {
        view["figures"].emplace_back(trust_view(trust))["text"] = text;
    };
    add(shown(run.seconds, "s"), run.time_trust);
    for (const auto& [work, seconds, is_on_host] : run.left_out)
        view["figures"][0]["left_out"].push_back({{"work", work}, {"time", shown(seconds, "s")}});
    add(run.cycles ? with_separators(*run.cycles) : "", run.cycles_trust);
    add(run.throughput ? shown(run.throughput->rate, run.throughput->unit) : "",
        run.throughput ? run.time_trust : CompareTable::Trust{});
    add(shown(run.watts, "W"), run.power_trust);
    add(shown(run.joules, "J"), run.power_trust);
    view["resources"] = trust_view(run.resources_trust);
    for (const CompareTable::Use& use : run.resources)
        view["resources"]["uses"].push_back({{"name", use.name}, {"text", use_text(use)}});
    return view;
}

std::string_view reference_of(const std::string& workload) {
    return workload == "verilog" ? "the RTL under Verilator" : "the CPU reference";
}

}  // namespace

bool CompareTable::differs() const {
    return std::ranges::any_of(runs, [](const Run& run) { return run.mismatch.has_value(); });
}

std::vector<std::string> CompareTable::reasons() const {
    Lines all;
    for (const Trust Run::*figure :
         {&Run::time_trust, &Run::cycles_trust, &Run::power_trust, &Run::resources_trust})
        add_by_devices(all, runs, [&](const Run& run) { return Lines{(run.*figure).reason}; });
    return all;
}

std::vector<std::string> CompareTable::notes() const {
    Lines all;
    add_by_devices(all, runs, [](const Run& run) { return run.notes; });
    add_by_devices(all, runs, [](const Run& run) {
        return run.unchecked ? Lines{fmt::format("The result is NOT CHECKED: {}.", *run.unchecked)} : Lines{};
    });
    return all;
}

std::vector<std::string> CompareTable::problems() const {
    Lines sentences;
    for (const Run& run : runs) {
        if (run.mismatch)
            sentences.push_back(
                fmt::format("{} differs from {}: {}", run.device, reference_of(workload), *run.mismatch));
    }
    for (const auto& [device, cause] : failures)
        sentences.push_back(fmt::format("{} failed: {}", device, cause));
    return sentences;
}

std::vector<std::string> CompareTable::misfits() const {
    Lines sentences;
    for (const Run& run : runs) {
        for (const std::string& misfit : run.misfits)
            sentences.push_back(fmt::format("The design does not fit {}: {}.", run.device, misfit));
    }
    return sentences;
}

std::string to_text(const CompareTable& table) {
    const std::string title =
        fmt::format("{}: {} {}", table.workload, table.input, fmt::join(table.assignments, " "));
    std::string text = fmt::format("{}\n{}{}{}{}\n", join(wrap(title, screen_columns)), figures_text(table),
                                   resources_text(table), list_text(table.notes()), trust_text(table));
    text += ranking_text(table, false) + ranking_text(table, true);
    for (const std::string& misfit : table.misfits()) text += join(wrap(misfit, screen_columns));
    for (const Run& run : table.runs) {
        if (run.mismatch)
            text +=
                fmt::format("The result on {} DIFFERS from {}.\n", run.device, reference_of(table.workload));
    }
    if (!table.differs() &&
        std::ranges::none_of(table.runs, [](const Run& run) { return run.unchecked.has_value(); }))
        text += fmt::format("Each result agrees with {}.\n", reference_of(table.workload));
    return text;
}

std::string to_html(const CompareTable& table) {
    Json view{{"workload", table.workload},       {"input", table.input},
              {"assignments", table.assignments}, {"troubles", table.problems()},
              {"misfits", table.misfits()},       {"notes", table.notes()},
              {"reasons", table.reasons()}};
    const auto add_best = [&](std::string_view name, bool by_energy) {
        const std::vector<const Run*> best = contenders(table.runs, by_energy);
        if (best.empty()) return;
        const Run& run = *best.front();
        const std::string figure =
            by_energy ? figure_text(run.joules.value(), "J") : figure_text(run.seconds, "s");
        const std::string& label = (by_energy ? run.power_trust : run.time_trust).label;
        view["tiles"].push_back(
            {{"name", name},
             {"text", best.size() == 1 ? run.device : "Too close to call"},
             {"hint", best.size() == 1
                          ? fmt::format("{}, {}{}{}", figure, label,
                                        by_energy ? "" : reversal_of(run, table.runs), proviso_of(run))
                          : devices_of(best) + ", given the errors and what is left out"}});
    };
    add_best("Least time", false);
    add_best("Least simulated energy", true);
    for (const Json& chart :
         {figure_bars(table, "Time", "s", &Run::seconds), figure_bars(table, "Power", "W", &Run::watts),
          figure_bars(table, "Energy", "J", &Run::joules)}) {
        if (chart.contains("bars")) view["charts"].push_back(chart);
    }
    for (const Run& run : table.runs) view["runs"].push_back(run_view(run));
    return render({fmt::format("{}, compared", table.workload), "compare.html", std::move(view)});
}

}  // namespace slicebank
