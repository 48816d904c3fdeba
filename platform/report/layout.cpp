#include "platform/report/layout.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>
#include <utility>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

namespace slicebank {
namespace {

/// Of UTF-8.
bool is_inside_letter(char byte) {
    return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80;
}

}  // namespace

std::string with_separators(std::uint64_t number) {
    return fmt::format("{}", fmt::group_digits(number));
}

std::string with_separators(std::int64_t number) {
    const auto magnitude = static_cast<std::uint64_t>(number);
    return fmt::format("{}{}", number < 0 ? "-" : "", with_separators(number < 0 ? -magnitude : magnitude));
}

Quantity with_prefix(double value, std::string_view unit) {
    if (unit.empty()) return {fmt::format("{:#.5g}", value), ""};
    constexpr std::array<std::string_view, 10> prefixes{"p", "n", "u", "m", "", "k", "M", "G", "T", "P"};
    constexpr int unprefixed = 4;
    const int thousands =
        value > 0 ? std::clamp(static_cast<int>(std::floor(std::log10(value) / 3)), -unprefixed, 5) : 0;
    const int index = thousands + unprefixed;
    return {fmt::format("{:#.5g}", value / std::pow(1000, thousands)),
            fmt::format("{}{}", prefixes.at(static_cast<std::size_t>(index)), unit)};
}

std::string shortened(const std::string& text, std::size_t columns) {
    if (text.size() <= columns) return text;
    std::size_t end = columns - 3;
    while (end > 0 && is_inside_letter(text[end])) --end;
    return text.substr(0, end).append("...");
}

std::string shortened_in_front(const std::string& text, std::size_t columns) {
    if (text.size() <= columns) return text;
    std::size_t start = text.size() - (columns - 3);
    while (is_inside_letter(text[start])) ++start;
    return "..." + text.substr(start);
}

Lines align(const std::vector<Row>& rows, std::string_view alignment, std::string_view gap) {
    std::vector<std::size_t> widths(alignment.size());
    for (const Row& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
    }
    Lines lines;
    for (const Row& row : rows) {
        std::string line;
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (alignment[i] != 'w') {
                line += fmt::format(fmt::runtime(alignment[i] == 'r' ? "{:>{}}{}" : "{:<{}}{}"), row[i],
                                    widths[i], gap);
                continue;
            }
            const std::size_t indent = line.size();
            Lines parts = wrap(row[i], screen_columns - 2 - std::min(indent, screen_columns / 2));
            for (std::size_t part = 0; part + 1 < parts.size(); ++part) {
                lines.push_back(std::exchange(line, std::string(indent, ' ')) + parts[part]);
            }
            line += parts.back();
        }
        lines.push_back(boost::trim_right_copy(line));
    }
    return lines;
}

Lines wrap(std::string_view text, std::size_t columns) {
    Lines lines(1);
    std::istringstream words{std::string(text)};
    for (std::string word; words >> word;) {
        if (!lines.back().empty() && lines.back().size() + 1 + word.size() > columns) lines.emplace_back();
        lines.back() += (lines.back().empty() ? "" : " ") + word;
    }
    return lines;
}

std::string join(const Lines& lines, std::string_view indent) {
    std::string text;
    for (const std::string& line : lines) text += fmt::format("{}{}\n", line.empty() ? "" : indent, line);
    return text;
}

}  // namespace slicebank
