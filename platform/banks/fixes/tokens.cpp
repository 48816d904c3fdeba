#include "platform/banks/fixes/tokens.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

namespace slicebank::banks {
namespace {

bool is_of_word(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// The length of the comment, the quoted text or the space with which `rest` starts, if it does.
std::size_t length_to_skip(std::string_view rest) {
    if (rest.starts_with("//")) return std::min(rest.find('\n'), rest.size());
    if (rest.starts_with("/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    if (rest.starts_with("\\\n")) return 2;
    if (rest.starts_with("\\\r\n")) return 3;
    if (rest[0] != '"' && rest[0] != '\'')
        return std::isspace(static_cast<unsigned char>(rest[0])) != 0 ? 1 : 0;
    std::size_t end = 1;
    while (end < rest.size() && rest[end] != rest[0] && rest[end] != '\n') end += rest[end] == '\\' ? 2U : 1U;
    return end < rest.size() && rest[end] == rest[0] ? end + 1 : 1;
}

bool is_one_of(const Token& token, std::string_view marks) {
    return token.text.size() == 1 && marks.find(token.text[0]) != std::string_view::npos;
}

}  // namespace

bool Token::is_name() const {
    return is_of_word(text[0]) && std::isdigit(static_cast<unsigned char>(text[0])) == 0;
}

std::vector<Token> tokens_of(std::string_view text) {
    std::vector<Token> tokens;
    unsigned line = 1;
    bool follows_space = false;
    bool is_in_directive = false;
    while (!text.empty()) {
        if (text[0] == '\n' && std::exchange(is_in_directive, false))
            tokens.push_back({"\n", line, false, true});
        std::size_t length = length_to_skip(text);
        const bool is_skipped = length != 0;
        if (is_skipped) {
            line += static_cast<unsigned>(std::ranges::count(text.substr(0, length), '\n'));
        } else {
            const auto word =
                static_cast<std::size_t>(std::ranges::find_if_not(text, is_of_word) - text.begin());
            length = std::max<std::size_t>(word, 1);
            is_in_directive |= text[0] == '#';
            tokens.push_back({text.substr(0, length), line, follows_space, is_in_directive});
        }
        follows_space = is_skipped;
        text.remove_prefix(length);
    }
    return tokens;
}

std::string spelled(Tokens tokens) {
    std::string text;
    for (const Token& token : tokens)
        text.append(token.follows_space && !text.empty() ? " " : "").append(token.text);
    return text;
}

std::size_t find_outside_brackets(Tokens tokens, std::size_t start, std::string_view marks) {
    unsigned depth = 0;
    for (std::size_t i = start; i < tokens.size(); ++i) {
        if (depth == 0 && is_one_of(tokens[i], marks)) return i;
        if (is_one_of(tokens[i], "([{")) ++depth;
        if (is_one_of(tokens[i], ")]}") && depth-- == 0) return i;
    }
    return tokens.size();
}

std::vector<Tokens> template_list(Tokens tokens, std::size_t start) {
    std::vector<Tokens> items;
    std::size_t first = start + 1;
    unsigned depth = 0;
    for (std::size_t i = start; i < tokens.size(); i = find_outside_brackets(tokens, i + 1, "<,>;")) {
        if (!is_one_of(tokens[i], "<,>")) break;
        if (depth == 1 && tokens[i] != "<") {
            items.push_back(tokens.subspan(first, i - first));
            first = i + 1;
        }
        if (tokens[i] == "<") ++depth;
        if (tokens[i] == ">" && --depth == 0) return items;
    }
    return {};
}

}  // namespace slicebank::banks
