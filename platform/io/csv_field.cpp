#include "platform/io/csv_field.hpp"

#include <charconv>
#include <cmath>

namespace slicebank {
namespace {

bool is_formula(std::string_view text) {
    const std::size_t start = text.find_first_not_of(" \t\r\n");
    if (start == std::string_view::npos || text.find_first_of("=+-@") != start) return false;
    double number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error != std::errc{} || end != text.end() || !std::isfinite(number);
}

}  // namespace

std::string csv_field(std::string_view text) {
    const bool is_quoted = text.find_first_of(",;\"\t\r\n") != std::string_view::npos;
    std::string field = is_quoted ? "\"" : "";
    if (is_formula(text)) field += '\'';
    for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
    if (is_quoted) field += '"';
    return field;
}

}  // namespace slicebank
