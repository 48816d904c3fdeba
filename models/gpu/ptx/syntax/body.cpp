#include "models/gpu/ptx/syntax/body.hpp"

#include <charconv>
#include <unordered_map>
#include <utility>

#include <fmt/core.h>

#include "models/core/error.hpp"
#include "models/gpu/lanes.hpp"

namespace slicebank::gpu::ptx {
namespace {

constexpr std::size_t max_depth = 64;
constexpr std::size_t max_statements = 2'000'000;
/// Each branch gets a copy of its table, so a short text could ask for a great many.
constexpr std::size_t max_branch_targets = 1'000'000;

/// What one pair of braces declares.
struct Scope {
    /// `%r<20>` declares %r0 to %r19.
    struct Series {
        Width width;
        std::uint64_t count;
    };

    std::size_t first_statement = 0;
    std::unordered_map<std::string_view, Width> registers;
    std::unordered_map<std::string_view, Series> series;
    /// Variables, and the registers that have been used.
    std::unordered_map<std::string_view, Term> terms;
    /// A label has one term; a table of branch targets has their names.
    std::unordered_map<std::string_view, Argument> labels;

    std::optional<Width> width_of(std::string_view name) const {
        if (const auto found = registers.find(name); found != registers.end()) return found->second;
        const std::size_t digits = name.find_last_not_of("0123456789") + 1;
        const auto found = series.find(name.substr(0, digits));
        std::uint64_t number = ~std::uint64_t{0};
        std::from_chars(name.data() + digits, name.data() + name.size(), number);
        if (found == series.end() || number >= found->second.count) return std::nullopt;
        return found->second.width;
    }

    void resolve_labels(Argument& argument) const {
        for (Term& term : argument.terms) {
            const auto found = term.kind == Term::Kind::name ? labels.find(term.name) : labels.end();
            if (found != labels.end() && found->second.shape == Argument::Shape::single)
                term = found->second.terms[0];
        }
    }
};

class BodyParser {
public:
    BodyParser(const Source& source, const Function& function)
        : file_name_(source.file_name),
          lexer_(function.body, source.file_name, function.body_line),
          locations_(source) {
        lexer_.expect('{');
        scopes_.emplace_back();
        for (const Variable& result : function.results) declare(result);
        for (const Variable& parameter : function.parameters) declare(parameter);
    }

    Body parse() && {
        while (!scopes_.empty()) {
            if (lexer_.accept('{')) {
                if (scopes_.size() == max_depth)
                    lexer_.fail(fmt::format("braces nest over {} deep", max_depth));
                scopes_.push_back({body_.statements.size()});
            } else if (lexer_.at('}')) {
                close_scope();
            } else if (lexer_.peek().kind == Token::Kind::directive) {
                directive();
            } else if (!lexer_.accept(';')) {
                statement();
            }
        }
        return std::move(body_);
    }

private:
    void declare(Variable variable) {
        scopes_.back().terms[variable.name] = {
            Term::Kind::variable, static_cast<std::uint32_t>(body_.variables.size()), variable.name};
        body_.variables.push_back(std::move(variable));
    }

    /// A label can be used before it stands, so labels are looked up when their scope ends.
    void close_scope() {
        const Scope& scope = scopes_.back();
        const std::size_t end = scope.labels.empty() ? 0 : body_.statements.size();
        for (std::size_t i = scope.first_statement; i < end; ++i) {
            for (Argument& argument : body_.statements[i].arguments) {
                if (argument.terms.size() == 1 && argument.terms[0].kind == Term::Kind::name) {
                    const auto found = scope.labels.find(argument.terms[0].name);
                    if (found != scope.labels.end())
                        argument = counted(found->second, body_.statements[i].line);
                }
                scope.resolve_labels(argument);
            }
        }
        const unsigned line = lexer_.take().line;
        scopes_.pop_back();
        if (scopes_.empty()) body_.statements.push_back({"ret", {}, {}, line, locations_.of(line)});
    }

    const Argument& counted(const Argument& targets, unsigned line) {
        branch_targets_ += targets.terms.size();
        if (branch_targets_ > max_branch_targets)
            fail_at(
                file_name_, line,
                fmt::format("a function's branches may have at most {} targets in all", max_branch_targets));
        return targets;
    }

    void directive() {
        const std::string_view word = lexer_.take().text;
        if (word == "loc") return locations_.read(lexer_);
        if (word == "pragma") {
            forbids_unrolling_ |= lexer_.peek().text.find("nounroll") != std::string_view::npos;
            return lexer_.skip_statement();
        }
        if (word == "reg") {
            registers();
        } else if (word == "shared" || word == "local" || word == "param") {
            declare(parse_variable(lexer_, *space_named(word)));
        } else {
            lexer_.fail(fmt::format("the directive {} is not supported inside a function",
                                    in_quotes(fmt::format(".{}", word))));
        }
        lexer_.expect(';');
    }

    void registers() {
        const std::string_view type_name = lexer_.expect(Token::Kind::directive, "a type");
        const std::optional<Type> type = type_named(type_name);
        if (!type) lexer_.fail(fmt::format("a register of type {} is not supported", in_quotes(type_name)));
        do {
            const std::string_view name = lexer_.expect(Token::Kind::word, "a name");
            if (lexer_.accept('<')) {
                scopes_.back().series[name] = {type->width(), lexer_.number().bits};
                lexer_.expect('>');
            } else {
                scopes_.back().registers[name] = type->width();
            }
        } while (lexer_.accept(','));
    }

    void statement() {
        const unsigned line = lexer_.peek().line;
        Statement statement{.line = line, .location = locations_.of(line)};
        if (lexer_.accept('@')) statement.guard = term();
        statement.opcode = lexer_.expect(Token::Kind::word, "an instruction");
        if (!statement.guard && lexer_.accept(':')) return label(statement.opcode);
        for (bool more = !lexer_.at(';'); more; more = lexer_.accept(','))
            statement.arguments.push_back(argument());
        lexer_.expect(';');
        if (body_.statements.size() == max_statements)
            lexer_.fail(fmt::format("a function may have at most {} instructions", max_statements));
        statement.forbids_unrolling = std::exchange(forbids_unrolling_, false);
        body_.statements.push_back(std::move(statement));
    }

    void label(std::string_view name) {
        if (lexer_.accept_directive("callprototype") || lexer_.accept_directive("calltargets"))
            return lexer_.skip_statement();
        Argument& meaning = scopes_.back().labels[name];
        if (!meaning.terms.empty()) lexer_.fail(fmt::format("the label {} stands twice", in_quotes(name)));
        if (lexer_.accept_directive("branchtargets")) {
            meaning = {Argument::Shape::list, terms_until(';')};
        } else {
            meaning.terms = {{Term::Kind::label, static_cast<std::uint32_t>(body_.statements.size()), name}};
        }
    }

    Argument argument() {
        if (lexer_.accept('{')) return {Argument::Shape::vector, terms_until('}')};
        if (lexer_.accept('(')) return {Argument::Shape::list, terms_until(')')};
        if (lexer_.accept('[')) {
            Argument address{Argument::Shape::address, {term()}};
            // Textures and tensor copies have more.
            while (lexer_.accept(',')) {
                for (const Term& more : lexer_.accept('{') ? terms_until('}') : std::vector{term()})
                    address.terms.push_back(more);
            }
            lexer_.expect(']');
            return address;
        }
        Argument single{Argument::Shape::single, {term()}};
        if (single.terms[0].kind == Term::Kind::reg && single.terms[0].number.bits != 0)
            lexer_.fail("a register can have an offset only in an address");
        if (lexer_.accept('|')) return {Argument::Shape::pair, {single.terms[0], term()}};
        return single;
    }

    std::vector<Term> terms_until(char close) {
        std::vector<Term> terms;
        for (bool more = !lexer_.at(close); more; more = lexer_.accept(',')) terms.push_back(term());
        lexer_.expect(close);
        return terms;
    }

    Term term() {
        const bool negated = lexer_.accept('!');
        Term term = lexer_.peek().kind == Token::Kind::word ? look_up(lexer_.take().text)
                                                            : Term{.number = lexer_.number()};
        term.negated = negated;
        while (lexer_.accept('+') || lexer_.at('-')) term.number.bits += lexer_.number().bits;
        return term;
    }

    Term look_up(std::string_view name) {
        if (name == "_") return {Term::Kind::sink};
        if (name == "WARP_SZ") return {.number = {.bits = warp_size}};
        for (std::size_t depth = scopes_.size(); depth-- > 0;) {
            Scope& scope = scopes_[depth];
            if (const auto found = scope.terms.find(name); found != scope.terms.end()) return found->second;
            if (const std::optional<Width> width = scope.width_of(name))
                return scope.terms[name] = body_.new_register(*width, name);
        }
        return {Term::Kind::name, 0, name};
    }

    std::string_view file_name_;
    Lexer lexer_;
    Locations locations_;
    std::vector<Scope> scopes_;
    Body body_;
    std::size_t branch_targets_ = 0;
    bool forbids_unrolling_ = false;
};

}  // namespace

Body parse_body(const Source& source, const Function& function) {
    return BodyParser(source, function).parse();
}

}  // namespace slicebank::gpu::ptx
