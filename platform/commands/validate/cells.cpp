#include "platform/commands/validate/cells.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "platform/commands/validate/summary.hpp"
#include "platform/report/layout.hpp"

namespace slicebank::validate {

std::string number_cell(std::optional<double> value) {
    if (!value) return "-";
    const double size = std::abs(*value);
    const bool whole = (*value == std::round(*value) || size >= 10'000) && size < 1e15;
    return whole ? with_separators(std::int64_t{std::llround(*value)}) : fmt::format("{:.5g}", *value);
}

std::string error_cell(const Comparison& row) {
    if (!row.outside || !row.ours) return "-";
    if (row.ours == row.outside) return "0";
    const auto percent = error_percent(row);
    if (!percent) return number_cell(row.ours);
    return std::abs(*percent) < 0.05 ? "0.0 %" : fmt::format("{:+.1f} %", *percent);
}

std::string quantity_cell(const Comparison& row) {
    return row.unit.empty() ? row.quantity : fmt::format("{} ({})", row.quantity, row.unit);
}

std::string Footnotes::mark(const Comparison& row) {
    const bool both = !row.source.empty() && !row.note.empty();
    const std::string text = fmt::format("{}{}{}", row.source, both ? ". " : "", row.note);
    if (text.empty()) return "";
    auto known = std::ranges::find(texts_, text);
    if (known == texts_.end()) known = texts_.insert(known, text);
    return fmt::format("[{}]", known - texts_.begin() + 1);
}

}  // namespace slicebank::validate
