#include "platform/report/netlist_tables.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "platform/report/html/page.hpp"
#include "platform/report/layout.hpp"

namespace slicebank {
namespace {

struct NetlistRow {
    std::string name;
    const Report::Instance* cells;
    std::string code = {};

    std::uint64_t count(std::string_view ending) const {
        std::uint64_t sum = 0;
        for (const auto& [counter, value] : cells->counters)
            sum += counter.name.ends_with(ending) ? value : 0;
        return sum;
    }

    /// Under `netlist_headings`.
    Row figures() const {
        Row row;
        for (const std::string_view resource : {"luts", "flip_flops", "dsp48e1", "ramb18"}) {
            const auto found = cells->resources.find({resource, ""});
            row.push_back(with_separators(found == cells->resources.end() ? 0 : found->second));
        }
        const std::uint64_t toggles = count("toggles");
        row.push_back(toggles < 100'000'000 ? with_separators(toggles)
                                            : fmt::format("{:.3e}", static_cast<double>(toggles)));
        row.push_back(with_separators(count("collisions")));
        row.push_back(fmt::format("{:.3f}", 1e3 * cells->energy.watts(cells->energy.joules())));
        return row;
    }
};

const Row netlist_headings{"LUTs", "FFs", "DSP", "RAMB18", "toggles", "collisions", "mW"};

std::vector<NetlistRow> instance_rows(const Report& report) {
    std::vector<NetlistRow> rows;
    for (const Report::Instance& instance : report.instances) rows.push_back({instance.name, &instance});
    return rows;
}

std::vector<NetlistRow> line_rows(const Report& report) {
    std::vector<NetlistRow> rows;
    for (const auto& [file, line, cells, text] : report.design_lines) {
        const std::string name = std::filesystem::path(file).filename();
        rows.push_back({line == 0 ? "(no line)" : fmt::format("{}:{}", name, line), &cells, text});
    }
    return rows;
}

/// They stay in their order.
void keep_weightiest(std::vector<NetlistRow>& rows, std::size_t most) {
    std::ranges::stable_sort(rows, std::greater{}, [](const NetlistRow& row) {
        return std::pair(row.count("collisions") > 0, row.cells->energy.joules());
    });
    rows.resize(std::min(rows.size(), most));
    std::ranges::sort(rows, {}, &NetlistRow::cells);
}

std::string title_of(std::string_view subject, std::size_t shown, std::size_t all) {
    return shown < all ? fmt::format("{} ({} of {})", subject, shown, with_separators(all))
                       : std::string(subject);
}

void add_text_rows(std::vector<Row>& table, std::string_view subject, std::vector<NetlistRow> rows) {
    constexpr std::size_t most_rows = 6;
    constexpr std::size_t longest_name = 20;
    const std::size_t all = rows.size();
    keep_weightiest(rows, most_rows);
    const auto add = [&](const std::string& name, Row cells) {
        cells.insert(cells.begin(), name);
        table.push_back(std::move(cells));
    };
    add(title_of(subject, rows.size(), all), netlist_headings);
    for (const NetlistRow& row : rows) add("  " + shortened_in_front(row.name, longest_name), row.figures());
}

Json table_view(std::string_view subject, std::string_view caption, std::vector<NetlistRow> rows,
                double joules, bool is_tree) {
    constexpr std::size_t most_rows = 500;
    constexpr std::size_t longest_code = 90;
    const std::size_t all = rows.size();
    keep_weightiest(rows, most_rows);
    Json view{{"id", is_tree ? "instances" : "lines"},
              {"title", title_of(subject, rows.size(), all)},
              {"caption", caption},
              {"headings", netlist_headings}};
    for (const NetlistRow& row : rows) {
        view["rows"].push_back(
            {{"name", row.name},
             {"depth", std::to_string(is_tree ? std::ranges::count(row.name, '.') : 0)},
             {"code", shortened(row.code, longest_code)},
             {"figures", row.figures()},
             {"collides", row.count("collisions") > 0},
             {"share", percent_text(joules > 0 ? row.cells->energy.joules() / joules : 0)}});
    }
    return view;
}

}  // namespace

std::string netlist_text(const Report& report) {
    if (report.design_lines.empty()) return "";
    std::vector<Row> table;
    if (report.instances.size() > 1) add_text_rows(table, "Instances", instance_rows(report));
    add_text_rows(table, "Source lines", line_rows(report));
    return join(align(table, "lrrrrrrr", " ")) + "\n";
}

Json netlist_view(const Report& report) {
    if (report.design_lines.empty()) return {};
    const double joules = report.instances.at(0).energy.joules();
    return Json::array(
        {table_view("Instances",
                    "Each has all that is in it. Shares are of the logic's power, without the static part.",
                    instance_rows(report), joules, true),
         table_view("Source lines",
                    "Over all instances. A LUT counts for the wire that it drives or the nearest cell that "
                    "it feeds.",
                    line_rows(report), joules, false)});
}

}  // namespace slicebank
