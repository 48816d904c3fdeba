// Taking apart what users and tools write.
#pragma once

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace slicebank::verilog {

constexpr std::string_view blanks = " \t\r\n";
constexpr std::string_view decimal_digits = "0123456789";

inline bool has(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

/// False for an empty text.
inline bool is_made_of(std::string_view text, std::string_view letters) {
    return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

inline std::string_view trimmed(std::string_view text, std::string_view padding = blanks) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(padding)));
    return text.substr(0, text.find_last_not_of(padding) + 1);
}

/// Removes all up to the first `separator`, and that too, and returns what stood before it.
inline std::string_view take_until(std::string_view& text, char separator) {
    const std::string_view taken = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(text.size(), taken.size() + 1));
    return taken;
}

/// Empty at the end of the text.
inline std::string_view take_word(std::string_view& text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
    const std::string_view word = text.substr(0, text.find_first_of(blanks));
    text.remove_prefix(word.size());
    return word;
}

/// What follows the first `opening`, up to the next `closing`. Empty without the first.
inline std::string_view between(std::string_view text, std::string_view opening, std::string_view closing) {
    if (!has(text, opening)) return {};
    text.remove_prefix(text.find(opening) + opening.size());
    return text.substr(0, text.find(closing));
}

/// Without empty ones.
inline std::vector<std::string> items_of(std::string_view list, char separator = ',') {
    std::vector<std::string> items;
    while (!list.empty()) {
        if (const std::string_view item = trimmed(take_until(list, separator)); !item.empty())
            items.emplace_back(item);
    }
    return items;
}

/// 0 if it starts with no digit.
inline std::uint64_t leading_number(std::string_view text) {
    std::uint64_t number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

inline std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return lower;
}

/// In any case. The endings are like ".v .sv ", each with a space after it.
inline bool has_ending(const std::filesystem::path& path, std::string_view endings) {
    return path.has_extension() && has(endings, lower_case(path.extension().string()) + " ");
}

}  // namespace slicebank::verilog
