// Numbers and tables for people to read.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace slicebank {

constexpr std::size_t screen_columns = 80;

/// "33,329".
std::string with_separators(std::int64_t number);
std::string with_separators(std::uint64_t number);

struct Quantity {
    std::string number;
    std::string unit;
};

/// Five digits, with the SI prefix that suits: 0.00013575 s gives "135.75" and "us". No unit, no prefix.
Quantity with_prefix(double value, std::string_view unit);

/// With "..." for its end, if it is longer than `columns`.
std::string shortened(const std::string& text, std::size_t columns);
/// Likewise for its start.
std::string shortened_in_front(const std::string& text, std::size_t columns);

using Row = std::vector<std::string>;
using Lines = std::vector<std::string>;

/// Lines up cells in columns, with an 'l' or 'r' in `alignment` for each. A last column marked 'w'
/// is wrapped to the screen.
Lines align(const std::vector<Row>& rows, std::string_view alignment, std::string_view gap = "  ");

/// Breaks text between words.
Lines wrap(std::string_view text, std::size_t columns);

/// Each line after `indent`, and ended.
std::string join(const Lines& lines, std::string_view indent = "");

}  // namespace slicebank
