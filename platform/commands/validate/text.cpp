#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "platform/commands/validate/cells.hpp"
#include "platform/commands/validate/table.hpp"
#include "platform/report/layout.hpp"

namespace slicebank::validate {
namespace {

constexpr std::ptrdiff_t naive_column = 5;
constexpr std::size_t mark_columns = 5;

std::string footnotes_text(const Footnotes& footnotes) {
    std::string text;
    std::size_t number = 0;
    for (const std::string& footnote : footnotes.texts()) {
        const std::string lines =
            join(wrap(footnote, screen_columns - mark_columns), std::string(mark_columns, ' '));
        text +=
            fmt::format("{:<{}}{}", fmt::format("[{}]", ++number), mark_columns, lines.substr(mark_columns));
    }
    return text;
}

Row cells_of(const Comparison& row, Footnotes& footnotes) {
    return {quantity_cell(row),
            number_cell(row.outside),
            footnotes.mark(row),
            number_cell(row.ours),
            error_cell(row),
            row.naive ? number_cell(row.naive) : "",
            std::string(name_of(row.label))};
}

/// What the other columns leave of the screen for the quantities, less their indent.
std::size_t room_for_quantities(std::vector<Row> rows, std::string_view alignment) {
    for (Row& row : rows) row.front().clear();
    std::size_t taken = 0;
    for (const std::string& line : align(rows, alignment)) taken = std::max(taken, line.size());
    return screen_columns - std::min(taken, screen_columns * 4 / 5) - 4;
}

/// One screen for all topics, and then its caveats.
std::string summary_text(const Table& table) {
    std::vector<Row> rows{{"model", "error", "", "of", "label", "compared with"}};
    std::string caveats;
    for (const auto& [claim, figures, count, percent, label] : summary_of(table)) {
        if (table.size() > 1 && !claim.is_headline) continue;
        rows.push_back({std::string(claim.model), fmt::format("{:.1f} %", percent),
                        claim.statistic == Statistic::median ? "*" : "", number_cell(count),
                        std::string(name_of(label)), std::string(claim.against)});
        if (!claim.caveat.empty())
            caveats += join(wrap(fmt::format("{}: {}", claim.model, claim.caveat), screen_columns));
    }
    if (rows.size() == 1) return "";
    return fmt::format(
        "{}An error is the mean size over that many figures, or the median if marked *.\n"
        "Only a predicted figure is evidence: a calibrated one went into the model.\n\n{}",
        join(align(rows, "lrlrlw", " ")), caveats.empty() ? "" : caveats + "\n");
}

bool has_naive(const Section& section) {
    return std::ranges::any_of(section.rows, [](const Comparison& row) { return row.naive.has_value(); });
}

/// For quantities that find no room beside their figures.
std::string with_quantities_above(std::vector<Row> rows, std::string_view alignment) {
    Lines quantities;
    for (Row& row : rows) quantities.push_back(std::exchange(row.front(), ""));
    rows.front().front() = fmt::format("  {}", quantities.front());
    const Lines figures = align(rows, alignment);
    std::string text = join({figures.front()});
    for (std::size_t i = 1; i < figures.size(); ++i)
        text += join(wrap(quantities[i], screen_columns - 2), "  ") + join({figures[i]});
    return text;
}

/// Each has columns of its own, as those of all would not fit the screen.
std::string section_text(const Section& section, Footnotes& footnotes) {
    std::vector<Row> rows{{"quantity", "outside", "", "ours", "error", "naive", "label"}};
    for (const Comparison& row : section.rows) rows.push_back(cells_of(row, footnotes));
    const std::string_view alignment = has_naive(section) ? "lrlrrrl" : "lrlrrl";
    if (!has_naive(section)) {
        for (Row& row : rows) row.erase(row.begin() + naive_column);
    }
    const std::size_t room = room_for_quantities(rows, alignment);
    std::vector<Row> cells;
    for (const Row& row : rows) {
        const Lines lines = wrap(row.front(), room);
        cells.emplace_back(row).front() = fmt::format("  {}", lines.front());
        for (std::size_t i = 1; i < lines.size(); ++i) cells.push_back({fmt::format("    {}", lines[i])});
    }
    const Lines beside = align(cells, alignment);
    const bool fits =
        std::ranges::all_of(beside, [](const std::string& line) { return line.size() <= screen_columns; });
    return fmt::format("{}\n{}\n", section.title,
                       fits ? join(beside) : with_quantities_above(rows, alignment));
}

}  // namespace

std::string to_text(const Table& table) {
    std::string text = summary_text(table);
    Footnotes footnotes;
    for (const Section& section : table) text += section_text(section, footnotes);
    std::vector<Row> legend;
    legend.reserve(label_meanings.size() + 1);
    for (const auto& [label, meaning] : label_meanings)
        legend.push_back({std::string(name_of(label)), meaning});
    if (std::ranges::any_of(table, has_naive))
        legend.push_back({"naive", "what a rule of thumb gives in place of ours; see the note"});
    return fmt::format("{}{}\n{}", text, join(align(legend, "ll")), footnotes_text(footnotes));
}

}  // namespace slicebank::validate
