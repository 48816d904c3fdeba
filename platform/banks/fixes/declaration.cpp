#include "platform/banks/fixes/declaration.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "models/core/error.hpp"
#include "platform/banks/expression.hpp"
#include "platform/banks/fixes/tokens.hpp"
#include "platform/io/input_file.hpp"

namespace slicebank::banks {
namespace {

/// Of a type that C++ or CUDA names with one word; else 0.
std::uint32_t bytes_of_type(std::string_view name) {
    static const std::map<std::string_view, std::uint32_t> scalars{
        {"char", 1},     {"uchar", 1}, {"bool", 1},     {"int8_t", 1},    {"uint8_t", 1},  {"fp8_e4m3", 1},
        {"fp8_e5m2", 1}, {"short", 2}, {"ushort", 2},   {"int16_t", 2},   {"uint16_t", 2}, {"half", 2},
        {"bfloat16", 2}, {"int", 4},   {"uint", 4},     {"int32_t", 4},   {"uint32_t", 4}, {"float", 4},
        {"long", 8},     {"ulong", 8}, {"longlong", 8}, {"ulonglong", 8}, {"int64_t", 8},  {"uint64_t", 8},
        {"size_t", 8},   {"double", 8}};
    for (const std::string_view prefix : {"__", "nv_"}) {
        if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
    }
    if (const auto found = scalars.find(name); found != scalars.end()) return found->second;
    if (name.empty() || name.back() < '1' || name.back() > '4') return 0;
    const auto found = scalars.find(name.substr(0, name.size() - 1));
    return found == scalars.end() ? 0 : found->second * static_cast<std::uint32_t>(name.back() - '0');
}

/// What the names mean that a declaration can see, as far as the source and its template's arguments tell.
class Meanings {
public:
    void define(std::string_view name, Tokens meaning) { meanings_[name] = meaning; }

    /// Takes a macro, a constant or a type's other name, if one is defined at that token.
    void read(Tokens tokens, std::size_t i) {
        if (i + 2 >= tokens.size()) return;
        if (tokens[i].is_in_directive) return read_macro(tokens, i);
        const auto up_to = [&](std::size_t start, std::string_view marks) {
            constexpr std::size_t longest = 200;
            const Tokens rest = tokens.subspan(start, std::min(longest, tokens.size() - start));
            return rest.first(find_outside_brackets(rest, 0, marks));
        };
        const std::string_view word = tokens[i].text;
        if (word == ";") is_constant_ = false;
        if (word == "const" || word == "constexpr" || word == "enum" || word == "using") is_constant_ = true;
        if (is_constant_ && tokens[i].is_name() && tokens[i + 1] == "=") define(word, up_to(i + 2, ",;"));
        if (word == "typedef") {
            const Tokens rest = up_to(i + 1, ";");
            if (!rest.empty()) define(rest.back().text, rest.first(rest.size() - 1));
        }
    }

    /// 0 if it cannot be worked out.
    std::uint32_t value_of(Tokens expression) {
        constexpr std::int64_t most = 1 << 24;
        steps_left_ = most_steps;
        try {
            const std::int64_t value = evaluate(expanded(expression), 0);
            return value > 0 && value <= most ? static_cast<std::uint32_t>(value) : 0;
        } catch (const Error&) {
            return 0;
        }
    }

    std::uint32_t size_of(Tokens type) {
        steps_left_ = most_steps;
        return bytes_of(type);
    }

private:
    static constexpr unsigned most_steps = 200;

    void read_macro(Tokens tokens, std::size_t i) {
        if (tokens[i] != "define" || !tokens[i + 2].follows_space) return;
        const Tokens rest = tokens.subspan(i + 2);
        define(tokens[i + 1].text, {rest.begin(), std::ranges::find(rest, "\n", &Token::text)});
    }

    const Tokens* meaning_of(const Token& token) {
        const auto found = meanings_.find(token.text);
        if (found == meanings_.end() || steps_left_ == 0) return nullptr;
        --steps_left_;
        return &found->second;
    }

    // NOLINTBEGIN(misc-no-recursion): names stand for names, at most `most_steps` times.
    std::uint32_t bytes_of(Tokens type) {
        const auto has = [&](std::string_view word) {
            return std::ranges::count(type, word, &Token::text) != 0;
        };
        if (has("*")) return sizeof(void*);
        if (has("<") || has("[") || has("{")) return 0;
        for (const Token& token : type) {
            if (const Tokens* meaning = meaning_of(token)) return bytes_of(*meaning);
            if (const std::uint32_t bytes = bytes_of_type(token.text); bytes != 0) return bytes;
        }
        return has("unsigned") ? sizeof(unsigned) : 0;
    }

    /// With what is unknown left in, for `evaluate` to refuse.
    std::string expanded(Tokens expression) {
        std::string text;
        for (std::size_t i = 0; i < expression.size(); ++i) {
            const Token& token = expression[i];
            const std::size_t close = token == "sizeof" ? find_outside_brackets(expression, i + 2, "") : i;
            if (close > i + 2 && close < expression.size()) {
                const std::uint32_t bytes = bytes_of(expression.subspan(i + 2, close - i - 2));
                text += bytes != 0 ? std::to_string(bytes) : "@";
                i = close;
            } else if (const Tokens* meaning = meaning_of(token)) {
                text.append("(").append(expanded(*meaning)).append(")");
            } else if (token.is_name()) {
                text += token == "true" ? "1" : token == "false" ? "0" : "@";
            } else {
                text += token.text.substr(0, token.text.find_last_not_of("uUlL") + 1);
            }
        }
        return text;
    }
    // NOLINTEND(misc-no-recursion)

    std::map<std::string_view, Tokens> meanings_;
    bool is_constant_ = false;
    unsigned steps_left_ = 0;
};

/// A statement that declares the variable. Places count tokens.
struct Statement {
    std::size_t first;
    std::size_t name;
    std::size_t end;
    /// The braces around it, outermost first.
    std::vector<std::size_t> scopes;
};

bool ends_statement(const Token& token) {
    return token == ";" || token == "{" || token == "}" || token.is_in_directive;
}

std::optional<Statement> statement_around(Tokens tokens, std::size_t keyword, std::string_view name) {
    std::size_t first = keyword;
    while (first > 0 && !ends_statement(tokens[first - 1])) --first;
    const std::size_t end = find_outside_brackets(tokens, keyword, ";");
    for (std::size_t i = keyword; i < end && end < tokens.size(); ++i) {
        if (tokens[i] == name && tokens[i + 1] == "[") return Statement{first, i, end + 1};
    }
    return std::nullopt;
}

/// The last in a function of which the kernel has code, or else the last outside all functions.
std::optional<Statement> find_statement(Tokens tokens, std::string_view name,
                                        const std::set<unsigned>& lines) {
    std::optional<Statement> found;
    std::vector<std::size_t> scopes;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i].is_in_directive) continue;
        if (tokens[i] == "{") scopes.push_back(i);
        if (tokens[i] == "}" && !scopes.empty()) scopes.pop_back();
        std::optional<Statement> statement =
            tokens[i] == "__shared__" ? statement_around(tokens, i, name) : std::nullopt;
        if (!statement) continue;
        const std::size_t close =
            std::min(find_outside_brackets(tokens, statement->end, ""), tokens.size() - 1);
        const auto used = lines.lower_bound(tokens[i].line);
        const bool is_seen = used != lines.end() && *used <= tokens[close].line;
        if (scopes.empty() ? found && !found->scopes.empty() : !is_seen) continue;
        statement->scopes = scopes;
        found = std::move(statement);
    }
    return found;
}

/// If the brace at `i` opens a template, its parameters get the arguments that the variable's symbol has.
void bind_template(Meanings& meanings, Tokens tokens, std::size_t i, Tokens symbol) {
    while (i > 0 && tokens[i] != "template" && tokens[i] != ";" && tokens[i] != "}") {
        if (tokens[--i] == "{") return;
    }
    if (tokens[i] != "template") return;
    const auto open = static_cast<std::size_t>(std::ranges::find(symbol, "<", &Token::text) - symbol.begin());
    const std::vector<Tokens> arguments = template_list(symbol, open);
    const std::vector<Tokens> parameters = template_list(tokens, i + 1);
    for (std::size_t n = 0; n < parameters.size(); ++n) {
        const std::size_t end = find_outside_brackets(parameters[n], 0, "=");
        if (end == 0) continue;
        meanings.define(parameters[n][end - 1].text,
                        parameters.size() == arguments.size() ? arguments[n] : Tokens());
    }
}

/// The words before the first name that a statement declares, without what stands in parentheses.
std::vector<Token> type_in(Tokens statement) {
    std::vector<Token> type;
    const std::size_t end = find_outside_brackets(statement, 0, "[,;");
    for (std::size_t i = 0; i + 1 < end; ++i) {
        if (statement[i] == "(") i = find_outside_brackets(statement, i + 1, "");
        if (i < end) type.push_back(statement[i]);
    }
    return type;
}

/// Works out from an array's size what one unknown stands for. Returns false if what is known contradicts it.
bool solve(Declaration& declaration, const std::vector<std::string>& extents, std::uint32_t bytes) {
    std::uint64_t known = std::max(declaration.element_bytes, 1U);
    std::set<std::string> unknowns;
    for (std::size_t i = 0; i < extents.size() && known <= bytes; ++i) {
        known *= std::max(declaration.extents[i], 1U);
        if (declaration.extents[i] == 0) unknowns.insert(extents[i]);
    }
    if (bytes % known != 0) return false;
    const auto rest = static_cast<std::uint32_t>(bytes / known);
    if (unknowns.empty() && declaration.element_bytes != 0) return rest == 1;
    if (unknowns.empty()) declaration.element_bytes = rest;
    if (unknowns.size() != 1 || declaration.element_bytes == 0) return true;
    const auto power = static_cast<double>(std::ranges::count(declaration.extents, 0U));
    const double root = std::round(std::pow(rest, 1 / power));
    std::ranges::replace(declaration.extents, 0U, static_cast<std::uint32_t>(root));
    return std::llround(std::pow(root, power)) == rest;
}

std::string text_or_nothing(const std::filesystem::path& path) {
    constexpr std::size_t max_megabytes = 4;
    std::error_code unknown;
    try {
        return std::filesystem::is_regular_file(path, unknown) ? read_file(path, max_megabytes) : "";
    } catch (const Error&) {
        return "";
    }
}

}  // namespace

SourceText read_with_headers(const std::filesystem::path& path) {
    constexpr std::string_view directive = "#include \"";
    constexpr unsigned most_headers = 16;
    SourceText text{text_or_nothing(path)};
    std::size_t at = text.own.find(directive);
    for (unsigned count = 0; at != std::string::npos && count < most_headers; ++count) {
        at += directive.size();
        const std::string name = text.own.substr(at, text.own.find_first_of("\"\n", at) - at);
        text.included += text_or_nothing(path.parent_path() / name) + "\n";
        at = text.own.find(directive, at);
    }
    return text;
}

std::optional<Declaration> find_declaration(const SourceText& text, const gpu::ptx::SharedVariable& variable,
                                            const std::set<unsigned>& lines) {
    if (text.own.find("__shared__") == std::string::npos) return std::nullopt;
    const std::vector<Token> all = tokens_of(text.own);
    const Tokens tokens(all);
    const std::optional<Statement> statement = find_statement(tokens, variable.name, lines);
    if (!statement) return std::nullopt;
    const std::vector<Token> symbol = tokens_of(variable.symbol);
    const std::vector<Token> included = tokens_of(text.included);
    Meanings meanings;
    for (std::size_t i = 0; i < included.size(); ++i) meanings.read(included, i);
    for (std::size_t i = 0; i < statement->first; ++i) {
        meanings.read(tokens, i);
        if (std::ranges::binary_search(statement->scopes, i)) bind_template(meanings, tokens, i, symbol);
    }
    const auto between = [&](std::size_t first, std::size_t end) {
        return tokens.subspan(first, end - first);
    };

    Declaration declaration{.line = tokens[statement->name].line};
    declaration.element_bytes = meanings.size_of(type_in(between(statement->first, statement->end)));
    std::vector<std::string> extents;
    for (std::size_t open = statement->name + 1; open < statement->end && tokens[open] == "[";) {
        const std::size_t close = find_outside_brackets(tokens, open + 1, "");
        if (close >= statement->end) return std::nullopt;
        declaration.head = spelled(between(statement->first, open + 1));
        declaration.last_extent = extents.emplace_back(spelled(between(open + 1, close)));
        declaration.tail = spelled(between(close, statement->end));
        declaration.extents.push_back(meanings.value_of(between(open + 1, close)));
        open = close + 1;
    }
    if (variable.is_dynamic() || solve(declaration, extents, variable.bytes)) return declaration;

    // The compiler's command line may have given a macro another value.
    for (std::size_t i = 0; i < extents.size(); ++i) {
        if (!literal(extents[i])) declaration.extents[i] = 0;
    }
    return solve(declaration, extents, variable.bytes) ? std::optional(declaration) : std::nullopt;
}

}  // namespace slicebank::banks
