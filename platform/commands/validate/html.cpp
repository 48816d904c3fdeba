#include <algorithm>

#include <fmt/core.h>

#include "platform/commands/validate/cells.hpp"
#include "platform/commands/validate/table.hpp"
#include "platform/report/html/page.hpp"

namespace slicebank::validate {
namespace {

Json label_view(Label label) {
    std::string tone(name_of(label));
    std::ranges::replace(tone, ' ', '-');
    return {{"name", name_of(label)}, {"tone", tone}};
}

Json verdict_view(const Verdict& verdict, std::size_t index) {
    constexpr std::size_t least_to_plot = 4;
    const Claim& claim = verdict.claim;
    const bool is_tally = claim.statistic == Statistic::tally;
    const std::string count = number_cell(verdict.count);
    return {{"index", index},
            {"model", claim.model},
            {"error", fmt::format("{:.1f} %", verdict.error_percent)},
            {"over", is_tally             ? fmt::format("of {} cases", count)
                     : verdict.count == 1 ? "one figure"
                                          : fmt::format("{} of {}", name_of(claim.statistic), count)},
            {"label", label_view(verdict.label)},
            {"against", claim.against},
            {"caveat", claim.caveat},
            {"is_plotted", !is_tally && verdict.figures.size() >= least_to_plot}};
}

Json plot_data(const Verdict& verdict) {
    Json points = Json::array();
    for (const Comparison& figure : verdict.figures) {
        points.push_back({{"name", figure.quantity},
                          {"unit", figure.unit},
                          {"outside", figure.outside.value()},
                          {"ours", figure.ours.value()},
                          {"label", name_of(figure.label)}});
    }
    return {{"model", verdict.claim.model}, {"points", points}};
}

Json section_view(const Section& section) {
    Json view{{"topic", section.topic}, {"title", section.title}, {"rows", Json::array()}};
    Footnotes footnotes;
    for (const Comparison& row : section.rows) {
        view["rows"].push_back({{"quantity", quantity_cell(row)},
                                {"outside", number_cell(row.outside)},
                                {"ours", number_cell(row.ours)},
                                {"error", error_cell(row)},
                                {"naive", number_cell(row.naive)},
                                {"label", label_view(row.label)},
                                {"mark", footnotes.mark(row)}});
    }
    view["footnotes"] = footnotes.texts();
    return view;
}

}  // namespace

std::string to_html(const Table& table) {
    Json view{{"summary", Json::array()}};
    Json plots = Json::array();
    for (const Verdict& verdict : summary_of(table)) {
        view["summary"].push_back(verdict_view(verdict, plots.size()));
        plots.push_back(plot_data(verdict));
    }
    view["has_summary"] = !plots.empty();
    for (const Section& section : table) view["sections"].push_back(section_view(section));
    for (const auto& [label, meaning] : label_meanings)
        view["labels"].push_back({{"label", label_view(label)}, {"meaning", meaning}});
    Page page{"slicebank validate", "validate.html", view};
    if (!plots.empty()) {
        page.scripts = {"validate.js"};
        page.data = script_json(plots);
    }
    return render(page);
}

}  // namespace slicebank::validate
