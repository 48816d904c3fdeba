#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "platform/commands/sweep/table.hpp"
#include "platform/io/csv_field.hpp"
#include "platform/report/layout.hpp"

namespace slicebank::sweep {
namespace {

constexpr std::size_t most_front_rows = 20;
constexpr std::size_t most_reasons = 5;

std::string points_text(std::size_t count) {
    return fmt::format("{} {}", with_separators(count), count == 1 ? "point" : "points");
}

std::string shown(const SweepTable::Column& column, const std::string& cell) {
    if (cell.empty()) return "-";
    if (column.role != SweepTable::Column::Role::figure) return cell;
    return cell.find_first_of(".e") == std::string::npos
               ? cell
               : fmt::format("{:.5g}", static_cast<double>(*number_in(cell)));
}

std::string front_text(const SweepTable& table) {
    std::vector<const SweepTable::Point*> front;
    for (const SweepTable::Point& point : table.points) {
        if (point.on_front) front.push_back(&point);
    }
    if (front.empty()) return "No point is on the front.\n";

    std::vector<std::size_t> columns;
    while (table.columns[columns.size()].role == SweepTable::Column::Role::setting)
        columns.push_back(columns.size());
    std::vector<std::size_t> goals;
    std::vector<std::string> aims;
    for (const auto& [names, aim] :
         {std::pair(table.minimized, "least"), std::pair(table.maximized, "most")}) {
        for (const std::string& name : names) {
            const auto column = std::ranges::find(table.columns, name, &SweepTable::Column::name);
            goals.push_back(static_cast<std::size_t>(column - table.columns.begin()));
            if (column->role != SweepTable::Column::Role::setting) columns.push_back(goals.back());
            aims.push_back(fmt::format("{} {}", aim, name));
        }
    }
    std::ranges::stable_sort(front, {}, [&](const SweepTable::Point* point) {
        return *number_in(point->cells[goals.front()]) * (table.minimized.empty() ? -1 : 1);
    });

    std::vector<Row> rows(1 + std::min(front.size(), most_front_rows));
    for (const std::size_t column : columns) {
        rows[0].push_back(table.columns[column].name);
        for (std::size_t at = 1; at < rows.size(); ++at)
            rows[at].push_back(shown(table.columns[column], front[at - 1]->cells[column]));
    }
    std::string alignment(columns.size(), 'r');
    alignment.front() = 'l';
    Lines lines = align(rows, alignment);
    if (front.size() > most_front_rows)
        lines.push_back(fmt::format("and {} more", front.size() - most_front_rows));
    return join(wrap(fmt::format("The Pareto front for {} has {}:", fmt::join(aims, ", "),
                                 points_text(front.size())),
                     screen_columns)) +
           join(lines, "  ");
}

std::string failures_text(const SweepTable& table) {
    const auto status = static_cast<std::size_t>(
        std::ranges::count(table.columns, SweepTable::Column::Role::setting, &SweepTable::Column::role));
    std::map<std::string, std::size_t> counts;
    for (const SweepTable::Point& point : table.points) {
        if (!point.ran) ++counts[point.cells[status]];
    }
    std::vector<std::pair<std::string, std::size_t>> reasons(counts.begin(), counts.end());
    std::ranges::stable_sort(reasons, std::greater{}, [](const auto& reason) { return reason.second; });
    std::vector<Row> rows;
    for (std::size_t at = 0; at < std::min(reasons.size(), most_reasons); ++at)
        rows.push_back({points_text(reasons[at].second), reasons[at].first});
    if (reasons.size() > most_reasons)
        rows.push_back({"", fmt::format("and {} other reasons", reasons.size() - most_reasons)});
    return rows.empty() ? "" : join(align(rows, "rw"), "  ");
}

}  // namespace

std::string to_csv(const SweepTable& table) {
    std::string csv;
    for (const SweepTable::Column& column : table.columns) csv.append(csv_field(column.name)) += ',';
    csv.back() = '\n';
    for (const SweepTable::Point& point : table.points) {
        for (const std::string& cell : point.cells) csv.append(csv_field(cell)) += ',';
        csv.back() = '\n';
    }
    return csv;
}

std::string to_text(const SweepTable& table) {
    const auto ran = static_cast<std::size_t>(std::ranges::count_if(table.points, &SweepTable::Point::ran));
    const auto misfits =
        std::ranges::count_if(table.points, [](const auto& point) { return point.ran && !point.fits; });
    std::string text = fmt::format("{}: {} of {} ran", table.subject, with_separators(ran),
                                   points_text(table.points.size()));
    if (misfits > 0)
        text += fmt::format(", and {} of those {} not fit", with_separators(misfits),
                            misfits == 1 ? "does" : "do");
    text += fmt::format(".\n{}\n{}\n", failures_text(table), front_text(table));
    for (const std::string& note : table.notes) text += join(wrap(note, screen_columns));
    return text;
}

}  // namespace slicebank::sweep
