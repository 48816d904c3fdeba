#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace slicebank::banks {

/// A name, a number or a single other character of C++.
struct Token {
    std::string_view text;
    unsigned line;
    bool follows_space;
    bool is_in_directive;

    bool is_name() const;
    bool operator==(std::string_view other) const { return text == other; }
};

using Tokens = std::span<const Token>;

/// Without comments and quoted text. A directive ends with a token of "\n". `text` outlives the result.
std::vector<Token> tokens_of(std::string_view text);

/// On one line.
std::string spelled(Tokens tokens);

/// The place of the first of `marks`, each one character, that no bracket from `start` on encloses. A closing
/// bracket that none of those has opened ends the search too, as does the end.
std::size_t find_outside_brackets(Tokens tokens, std::size_t start, std::string_view marks);

/// What the angle brackets that open at `start` hold, divided at its commas.
std::vector<Tokens> template_list(Tokens tokens, std::size_t start);

}  // namespace slicebank::banks
