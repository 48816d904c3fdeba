#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "platform/report/kernels_text.hpp"
#include "platform/report/layout.hpp"
#include "platform/report/netlist_tables.hpp"
#include "platform/report/report.hpp"

namespace slicebank {
namespace {

/// A column of sections, whose rows are a name, a number and a unit.
class Column {
public:
    void section(std::string title) { titles_.emplace_back(rows_.size() + titles_.size(), std::move(title)); }
    void add(std::string_view name, Quantity quantity) {
        rows_.push_back({fmt::format("  {}", name), std::move(quantity.number), std::move(quantity.unit)});
    }

    Lines lines() const {
        Lines text = align(rows_, "lrl", " ");
        for (const auto& [line, title] : titles_)
            text.insert(text.begin() + static_cast<std::ptrdiff_t>(line), title);
        return text;
    }

private:
    std::vector<Row> rows_;
    std::vector<std::pair<std::size_t, std::string>> titles_;
};

/// Past a billion, all digits would push the report off the screen.
std::string within_column(std::uint64_t count) {
    return count < 1'000'000'000 ? with_separators(count) : fmt::format("{:.4e}", static_cast<double>(count));
}

Quantity to_quantity(const Report::Result& result) {
    if (const auto* whole = std::get_if<std::int64_t>(&result.value))
        return {with_separators(*whole), result.unit};
    if (const auto* real = std::get_if<double>(&result.value)) {
        if (result.unit == "MB/s") return {fmt::format("{:.1f}", *real), result.unit};
        return with_prefix(*real, result.unit);
    }
    return {to_string(result.value), result.unit};
}

void add_totals(Column& column, const Report& report) {
    if (report.is_untimed) return column.section("Untimed: no cycles or energy");
    column.section(report.cycles ? "Totals" : "Totals (measured)");
    if (report.cycles) {
        column.add("cycles", {with_separators(*report.cycles), ""});
        if (report.sampling)
            column.add("give or take", {with_separators(report.sampling->uncertain_cycles), ""});
        column.add("clock", {to_string(report.clock_mhz), "MHz"});
    }
    column.add("time", with_prefix(report.seconds, "s"));
    if (report.energy) column.add("energy", with_prefix(report.energy->joules(), "J"));
}

void add_resources(Column& column, const Report& report) {
    column.section(report.misfits.empty() ? "Resources (the design fits)"
                                          : "Resources (the design does not fit)");
    for (const auto& [resource, used, available] : report.resources) {
        column.add(resource.description, {with_separators(used), "of " + with_separators(available)});
    }
}

void add_power(Column& column, const Energy& energy) {
    const auto watts = [&](double joules) {
        return Quantity{fmt::format("{:.3f}", energy.watts(joules)), "W"};
    };
    column.section(fmt::format("Power (basis: {})", name_of(energy.basis())));
    for (const auto& [name, joules] : energy.parts()) column.add(name, watts(joules));
    column.add("total", watts(energy.joules()));
}

/// Those that spend the most. A module spends at least as much as anything in it, so it comes with them.
std::string instances_text(const Report& report) {
    constexpr std::size_t most_rows = 12;
    constexpr std::size_t longest_name = 30;
    if (report.instances.empty()) return "";
    std::vector<const Report::Instance*> shown;
    for (const Report::Instance& instance : report.instances) shown.push_back(&instance);
    std::ranges::stable_sort(shown, std::greater{}, [](const auto* each) { return each->energy.joules(); });
    shown.resize(std::min(shown.size(), most_rows));
    std::ranges::sort(shown);

    std::vector<Row> rows;
    for (const Report::Instance* instance : shown) {
        const auto [number, unit] = with_prefix(instance->energy.watts(instance->energy.joules()), "W");
        std::string counts;
        for (const Counter& counter : report.headline_counters) {
            const auto found = instance->counters.find(counter);
            if (found == instance->counters.end() || found->second == 0) continue;
            const std::string count = fmt::format("{}={} ", counter.name, within_column(found->second));
            if (counts.size() + count.size() + longest_name < screen_columns) counts += count;
        }
        rows.push_back({"  " + shortened(instance->name, longest_name), number, unit, counts});
    }
    const std::string title =
        shown.size() < report.instances.size()
            ? fmt::format("Instances ({} of {}; report.json has all, with every counter)", shown.size(),
                          report.instances.size())
            : "Instances (report.json has every counter)";
    return fmt::format("{}\n{}\n", title, join(align(rows, "lrlw", " ")));
}

std::string side_by_side(const Lines& left, const Lines& right) {
    std::vector<Row> rows(std::max(left.size(), right.size()), Row(2));
    for (std::size_t i = 0; i < left.size(); ++i) rows[i][0] = left[i];
    for (std::size_t i = 0; i < right.size(); ++i) rows[i][1] = right[i];
    return join(align(rows, "ll"));
}

/// Gives up the empty lines if only they keep it from one screen, which also has to hold the line of --out.
std::string squeezed_to_screen(std::string text) {
    constexpr std::ptrdiff_t most_lines = 23;
    std::string squeezed = boost::replace_all_copy(text, "\n\n", "\n");
    const auto fits = [](const std::string& lines) { return std::ranges::count(lines, '\n') <= most_lines; };
    return !fits(text) && fits(squeezed) ? std::move(squeezed) : std::move(text);
}

}  // namespace

std::string to_text(const Report& report) {
    const std::string title = fmt::format("{} on {}: {}", report.workload, report.device, report.input);
    std::string settings;
    for (const auto& [name, value] : report.settings)
        settings += fmt::format("{}={} ", name, to_string(value));

    Column left;
    add_totals(left, report);
    if (!report.results.empty()) left.section("Results");
    for (const Report::Result& result : report.results) {
        // Words would widen the column of numbers.
        if (const auto* words = std::get_if<std::string>(&result.value)) {
            left.section(fmt::format("  {}: {}", result.name, *words));
        } else {
            left.add(result.name, to_quantity(result));
        }
    }
    if (!report.resources.empty()) add_resources(left, report);
    Column right;
    if (report.energy) add_power(right, *report.energy);
    if (!report.counters.empty()) right.section("Counters");
    const std::vector<Counter>& headline = report.headline_counters;
    for (const auto& [counter, value] : report.counters) {
        if (headline.empty()) right.add(counter.name, {within_column(value), std::string(counter.unit)});
    }
    for (const Counter& counter : headline)
        right.add(counter.name, {within_column(report.counters.at(counter))});

    std::string text = join(wrap(title, screen_columns));
    text += join(wrap(settings, screen_columns)) + "\n" + verdict_text(report);
    text += side_by_side(left.lines(), right.lines()) + "\n";
    text += kernels_text(report) + (report.program.empty() ? netlist_text(report) : instances_text(report));
    for (const std::string& note : report.notes) text += join(wrap(note, screen_columns));
    for (const std::string& misfit : report.misfits)
        text += fmt::format("The design does not fit: {}.\n", misfit);
    if (!report.program.empty()) return text + findings_text(report);
    const std::string verdict =
        report.unchecked
            ? fmt::format("is NOT CHECKED against {}: {}", report.reference, *report.unchecked)
            : fmt::format("{} {}", report.mismatch ? "DIFFERS from" : "agrees with", report.reference);
    return squeezed_to_screen(text + join(wrap(fmt::format("The result {}.", verdict), screen_columns)));
}

}  // namespace slicebank
