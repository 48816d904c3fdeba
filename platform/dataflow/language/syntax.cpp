#include "platform/dataflow/language/syntax.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <initializer_list>
#include <optional>
#include <utility>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/core.h>

namespace slicebank::dataflow {
namespace {

constexpr std::size_t max_nesting = 100;
constexpr std::size_t max_name_length = 64;
constexpr std::size_t max_definitions = 10'000;
/// Each name of an `input` line gets a copy of the range, so the file's size is no bound on these.
constexpr std::size_t max_terms = 100'000;

struct Token {
    enum class Kind { number, name, symbol, end_of_line, end_of_file };

    Kind kind = Kind::end_of_line;
    Place place;
    std::string text;
    double number = 0;
};

bool is_in_name(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

class Lexer {
public:
    Lexer(std::string_view text, std::string_view file) : rest_(text), file_(file) {}

    Token next() {
        skip(rest_.find_first_not_of(" \t"));
        if (rest_.starts_with('#') || rest_.starts_with("//")) skip(rest_.find('\n'));
        if (rest_.empty()) return {Token::Kind::end_of_file, place_};
        const char first = rest_.front();
        if (first == '\n' || first == ';') {
            Token token = take(Token::Kind::end_of_line, 1);
            if (first == '\n') place_ = {place_.line + 1, 1};
            return token;
        }
        if (std::isdigit(static_cast<unsigned char>(first)) != 0 || first == '.') return number();
        if (is_in_name(first)) return name();
        for (const std::string_view pair : {"<=", ">=", "**"}) {
            if (rest_.starts_with(pair)) return take(Token::Kind::symbol, 2);
        }
        if (std::string_view("+-*/^<>?:=,()[]").find(first) != std::string_view::npos)
            return take(Token::Kind::symbol, 1);
        const bool plain = std::isprint(static_cast<unsigned char>(first)) != 0;
        throw error_at(file_, place_,
                       plain
                           ? fmt::format("{} has no meaning here; a comment starts with #.",
                                         in_quotes(rest_.substr(0, 1)))
                           : "this character is not plain ASCII; retype it, or put it in a comment after #.");
    }

private:
    void skip(std::size_t count) {
        count = std::min(count, rest_.size());
        rest_.remove_prefix(count);
        place_.column += count;
    }

    Token take(Token::Kind kind, std::size_t length) {
        Token token{kind, place_, std::string(rest_.substr(0, length))};
        skip(length);
        return token;
    }

    Token number() {
        double value = 0;
        const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
        if (error != std::errc{})
            throw error_at(file_, place_, "this is not a number that a double holds, such as 1.5e-3.");
        Token token = take(Token::Kind::number, static_cast<std::size_t>(end - rest_.begin()));
        token.number = value;
        return token;
    }

    Token name() {
        const auto length =
            static_cast<std::size_t>(std::ranges::find_if_not(rest_, is_in_name) - rest_.begin());
        if (length > max_name_length)
            throw error_at(file_, place_,
                           fmt::format("a name may have {} letters at most.", max_name_length));
        return take(Token::Kind::name, length);
    }

    std::string_view rest_;
    std::string_view file_;
    Place place_;
};

// NOLINTBEGIN(misc-no-recursion): formulas nest, up to max_nesting.
class Parser {
public:
    Parser(std::string_view text, std::string_view file)
        : lexer_(text, file), file_(file), next_(lexer_.next()) {}

    Program program() && {
        while (next_.kind != Token::Kind::end_of_file) {
            if (next_.kind != Token::Kind::end_of_line) statement();
            if (next_.kind != Token::Kind::end_of_line && next_.kind != Token::Kind::end_of_file)
                throw expected("an operator such as '*', or the end of the line");
            take();
        }
        return std::move(program_);
    }

private:
    using Symbols = std::initializer_list<std::string_view>;

    Token take() { return std::exchange(next_, lexer_.next()); }

    Error expected(std::string_view wanted) const {
        const bool ended = next_.text.empty() || next_.text == "\n";
        return error_at(
            file_, next_.place,
            fmt::format("expected {}, but {}.", wanted,
                        ended ? "the line ends" : fmt::format("found {}", in_quotes(next_.text))));
    }

    std::optional<Token> accept(Symbols words) {
        if (std::ranges::find(words, boost::to_lower_copy(next_.text)) == words.end()) return std::nullopt;
        return take();
    }

    void expect(std::string_view word, std::string_view wanted = {}) {
        if (!accept({word})) throw expected(wanted.empty() ? in_quotes(word) : std::string(wanted));
    }

    std::vector<Term> names() {
        std::vector<Term> found;
        do {
            if (next_.kind != Token::Kind::name) throw expected("a name");
            const Token token = take();
            found.push_back({Term::Kind::name, token.place, token.text});
        } while (accept({","}));
        return found;
    }

    void define(Definition definition) {
        if (program_.definitions.size() == max_definitions) {
            throw error_at(file_, definition.name.place,
                           fmt::format("there are more than the limit of {} definitions; split the file.",
                                       max_definitions));
        }
        term_count_ += definition.formula.size();
        if (term_count_ > max_terms) {
            throw error_at(
                file_, definition.name.place,
                fmt::format("the formulas have more than the limit of {} terms; name what they repeat.",
                            max_terms));
        }
        program_.definitions.push_back(std::move(definition));
    }

    void inputs() {
        const std::vector<Term> declared = names();
        expect("in", "the range, as in 'input x in [-1, 1]'");
        expect("[");
        choice();
        expect(",");
        const Formula ends = formula();
        expect("]");
        for (const Term& name : declared) define({Definition::Kind::input, name, ends});
    }

    void statement() {
        if (accept({"input", "inputs"})) return inputs();
        const bool is_output = accept({"output", "outputs"}).has_value();
        const bool is_constant = !is_output && accept({"const", "constant"});
        const std::vector<Term> declared = names();
        if (is_output) program_.outputs.insert(program_.outputs.end(), declared.begin(), declared.end());
        if (is_output && next_.text != "=") return;
        if (declared.size() > 1)
            throw error_at(file_, declared[1].place, "an equation defines one name; give each a line.");
        expect("=", "'=' (a line is an equation, or starts with input, const, output or #)");
        define(
            {is_constant ? Definition::Kind::constant : Definition::Kind::equation, declared[0], formula()});
    }

    Formula formula() {
        choice();
        return std::exchange(terms_, {});
    }

    void call(const Token& token, std::string name, std::size_t arguments) {
        terms_.push_back({Term::Kind::call, token.place, std::move(name), 0, arguments});
    }

    void nested(void (Parser::*rule)()) {
        if (++nesting_ > max_nesting)
            throw error_at(
                file_, next_.place,
                fmt::format("this nests deeper than the limit of {}; name a part of it.", max_nesting));
        (this->*rule)();
        --nesting_;
    }

    /// A formula goes on in the next line after an operator.
    void chain(Symbols symbols, void (Parser::*operand)()) {
        (this->*operand)();
        while (const auto symbol = accept(symbols)) {
            if (next_.text == "\n") continue_line();
            (this->*operand)();
            call(*symbol, symbol->text, 2);
        }
    }

    /// Only an indented line does, so that a forgotten operand is reported on its own line.
    void continue_line() {
        Lexer ahead = lexer_;
        const Token first = ahead.next();
        if (first.place.column > 1 && first.kind != Token::Kind::end_of_file && ahead.next().text != "=")
            take();
    }

    void choice() {
        sum();
        if (const auto symbol = accept({"<", "<=", ">", ">="})) {
            sum();
            call(*symbol, symbol->text, 2);
        }
        if (const auto question = accept({"?"})) {
            nested(&Parser::choice);
            expect(":");
            nested(&Parser::choice);
            call(*question, "select", 3);
        }
    }

    void sum() { chain({"+", "-"}, &Parser::product); }
    void product() { chain({"*", "/"}, &Parser::factor); }

    void factor() {
        if (const auto sign = accept({"-", "+"})) {
            terms_.push_back({Term::Kind::number, sign->place});
            nested(&Parser::factor);
            return call(*sign, sign->text, 2);
        }
        primary();
        if (const auto symbol = accept({"^", "**"})) {
            nested(&Parser::factor);
            call(*symbol, "^", 2);
        }
    }

    void primary() {
        if (accept({"("})) {
            nested(&Parser::choice);
            return expect(")");
        }
        if (next_.kind != Token::Kind::number && next_.kind != Token::Kind::name)
            throw expected("a number, a name or '('");
        const Token token = take();
        if (token.kind == Token::Kind::number)
            return terms_.push_back({Term::Kind::number, token.place, token.text, token.number});
        if (!accept({"("})) return terms_.push_back({Term::Kind::name, token.place, token.text});
        std::size_t arguments = 0;
        do {
            nested(&Parser::choice);
            ++arguments;
        } while (accept({","}));
        expect(")");
        call(token, boost::to_lower_copy(token.text), arguments);
    }

    Lexer lexer_;
    std::string_view file_;
    Token next_;
    Program program_;
    Formula terms_;
    std::size_t nesting_ = 0;
    std::size_t term_count_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

Error error_at(std::string_view file, Place place, std::string_view cause) {
    return Error{fmt::format("{}:{}:{}: {}", file, place.line, place.column, cause)};
}

Program parse(std::string_view text, std::string_view file) {
    return Parser(text, file).program();
}

}  // namespace slicebank::dataflow
