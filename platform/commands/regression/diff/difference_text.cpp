#include <algorithm>
#include <array>
#include <span>

#include <fmt/core.h>

#include "platform/commands/regression/diff/difference.hpp"
#include "platform/commands/regression/figures.hpp"
#include "platform/report/layout.hpp"

namespace slicebank::regression {
namespace {

/// Headings between the rows of one table, so that all its figures line up.
class Sheet {
public:
    void add_text(std::string text) { texts_.emplace(rows_.size(), std::move(text)); }

    void add_heading(const std::string& name) {
        add_text("");
        rows_.push_back({name, "before", "after", "change"});
    }

    void add(const Difference::Change& change, const std::string& indent) {
        constexpr std::size_t longest_value = 24;
        rows_.push_back({indent + change.name, shortened(value_text(change.before), longest_value),
                         shortened(value_text(change.after), longest_value),
                         change.differs() ? change_text(change.before, change.after) : ""});
    }

    void add_rest(std::size_t changed, std::size_t shown, std::size_t all) {
        if (changed > shown)
            add_text(fmt::format("  {} more changed; --out and --json have them.", changed - shown));
        if (all > changed)
            add_text(fmt::format("  {} {} the same.", all - changed,
                                 all - changed == 1 ? "other is" : "others are"));
    }

    std::string text() const {
        const Lines aligned = align(rows_, "lrrl");
        Lines lines;
        auto text = texts_.begin();
        for (std::size_t row = 0; row <= aligned.size(); ++row) {
            for (; text != texts_.end() && text->first == row; ++text) lines.push_back(text->second);
            if (row < aligned.size()) lines.push_back(aligned[row]);
        }
        return join(lines);
    }

private:
    std::vector<Row> rows_;
    /// By the row that they stand before.
    std::multimap<std::size_t, std::string> texts_;
};

constexpr std::size_t most_in_text = 12;

void add_part(Sheet& sheet, const Difference::Group& part) {
    const bool is_totals = part.name_after == "totals";
    if (!is_totals && !part.differs()) return;
    sheet.add_heading(part.name_after);
    std::size_t changed = 0;
    for (const Difference::Change& change : part.figures) {
        if (!change.differs() && !is_totals) continue;
        sheet.add(change, "  ");
        ++changed;
    }
    sheet.add_rest(changed, changed, part.figures.size());
}

bool is_headline_of_kernel(const std::string& name) {
    constexpr auto headlines = std::to_array<std::string_view>(
        {"launches", "cycles", "seconds", "joules", "warp_instructions", "wavefronts", "excessive", "sectors",
         "registers_per_thread", "shared_bytes_per_block", "occupancy", "verdict.limit"});
    return std::ranges::find(headlines, name) != headlines.end();
}

bool is_headline_of_instance(const std::string& name) {
    return !name.starts_with("power.") || name == "power.joules";
}

/// The headlines that changed, or if none did, the first few others.
void add_changed(Sheet& sheet, std::vector<Difference::Change> changes,
                 bool (*is_headline)(const std::string&)) {
    constexpr std::size_t most_others = 3;
    std::erase_if(changes, [](const Difference::Change& change) { return !change.differs(); });
    const bool has_headline = std::ranges::any_of(changes, is_headline, &Difference::Change::name);
    for (std::size_t index = 0; index < changes.size(); ++index) {
        if (has_headline ? is_headline(changes[index].name) : index < most_others)
            sheet.add(changes[index], "    ");
    }
}

void add_groups(Sheet& sheet, const std::string& heading, const std::vector<Difference::Group>& groups,
                bool (*is_headline)(const std::string&)) {
    std::size_t changed = 0;
    for (const Difference::Group& group : groups) {
        if (!group.differs() || ++changed > most_in_text) continue;
        if (changed == 1) sheet.add_heading(heading);
        sheet.add_text("  " + group.title());
        add_changed(sheet, group.figures, is_headline);
    }
    if (changed > 0) sheet.add_rest(changed, most_in_text, groups.size());
}

bool is_cost(const std::string& name) {
    return cost_of(name) != Cost::none;
}

/// One line's change moves the stalls of most others, which would crowd it out.
void add_source_lines(Sheet& sheet, const std::vector<LinePair>& lines) {
    const auto costs_differ = [](const LinePair& pair) {
        return std::ranges::any_of(
            changes_of(pair), [](const auto& change) { return change.differs() && is_cost(change.name); });
    };
    const auto changed = static_cast<std::size_t>(std::ranges::count_if(lines, has_changed));
    if (changed == 0) return;
    const auto telling = static_cast<std::size_t>(std::ranges::count_if(lines, costs_differ));
    const std::size_t shown = std::min(telling > 0 ? telling : changed, most_in_text);
    sheet.add_heading("source lines");
    for (const LinePair& pair : std::span(lines).first(shown)) {
        sheet.add_text("  " + pair.place());
        const std::string& text = pair.latest().text;
        const bool was_edited =
            pair.before && !pair.before->text.empty() && !text.empty() && pair.before->text != text;
        if (was_edited) sheet.add_text(shortened("    - " + pair.before->text, screen_columns));
        if (!text.empty())
            sheet.add_text(shortened((was_edited ? "    + " : "    | ") + text, screen_columns));
        add_changed(sheet, changes_of(pair), is_cost);
    }
    sheet.add_rest(changed, shown, lines.size());
}

}  // namespace

std::string to_text(const Difference& difference) {
    Sheet sheet;
    sheet.add_text(fmt::format("before  {}: {}", difference.before.path, difference.before.title()));
    sheet.add_text(fmt::format("after   {}: {}", difference.after.path, difference.after.title()));
    for (const Difference::Group& part : difference.parts) add_part(sheet, part);
    add_groups(sheet, "kernels", difference.kernels, is_headline_of_kernel);
    add_groups(sheet, "instances", difference.instances, is_headline_of_instance);
    add_source_lines(sheet, difference.lines);

    Lines remarks;
    for (const auto& [is_new, kind, message] : difference.findings)
        remarks.push_back(fmt::format("{}: {}", is_new ? "New finding" : "No longer found", message));
    remarks.insert(remarks.end(), difference.notes.begin(), difference.notes.end());
    if (!difference.differs()) remarks.emplace_back("No figure differs.");
    std::string text = sheet.text() + (remarks.empty() ? "" : "\n");
    for (const std::string& remark : remarks) text += join(wrap(remark, screen_columns));
    return text;
}

}  // namespace slicebank::regression
