#include "models/gpu/ptx/syntax/source.hpp"

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <optional>
#include <span>

#include <fmt/core.h>

#include "models/core/error.hpp"

namespace slicebank::gpu::ptx {
namespace {

constexpr std::uint64_t max_variable_bytes = std::uint64_t{1} << 36U;
constexpr std::uint64_t max_alignment = 1U << 16U;
constexpr std::uint64_t max_bound = 1U << 16U;

/// `name`, `generic(name)`, or either plus a number.
void parse_pointer(Lexer& lexer, Variable& variable, unsigned bytes, unsigned shift) {
    std::string_view name = lexer.expect(Token::Kind::word, "a name");
    if (name == "generic" && lexer.accept('(')) {
        name = lexer.expect(Token::Kind::word, "a name");
        lexer.expect(')');
    }
    const std::uint64_t addend = lexer.accept('+') ? lexer.number().bits : 0;
    variable.pointers.push_back({variable.initial.size(), bytes, name, addend, shift});
}

void parse_element(Lexer& lexer, Variable& variable, Type type) {
    std::uint64_t bits = 0;
    if (lexer.peek().kind == Token::Kind::word) {
        parse_pointer(lexer, variable, type.bytes(), 0);
    } else if (const Number number = lexer.number(); lexer.accept('(')) {
        // 0xFF00(name) is one byte of an address.
        parse_pointer(lexer, variable, 1, static_cast<unsigned>(std::countr_zero(number.bits)) % 64);
        lexer.expect(')');
    } else {
        bits = number.encoded(type.bytes(), type == f32 || type == f64);
    }
    const auto bytes = std::as_bytes(std::span(&bits, 1)).first(type.bytes());
    variable.initial.insert(variable.initial.end(), bytes.begin(), bytes.end());
}

void parse_initial_value(Lexer& lexer, Variable& variable, Type type) {
    const bool list = lexer.accept('{');
    do {
        parse_element(lexer, variable, type);
    } while (list && lexer.accept(','));
    if (list) lexer.expect('}');
    if (variable.bytes == 0) variable.bytes = variable.initial.size();
    if (variable.initial.size() > variable.bytes)
        lexer.fail(fmt::format("{} has more initial values than elements", in_quotes(variable.name)));
}

/// The directives between a variable's state space and its name. Returns the type of its elements.
Type parse_qualifiers(Lexer& lexer, Variable& variable) {
    std::optional<Type> type;
    std::uint64_t elements = 1;
    bool pointer = false;
    while (lexer.peek().kind == Token::Kind::directive) {
        const std::string_view word = lexer.take().text;
        if (word == "align") {
            const std::uint64_t alignment = lexer.count(max_alignment);
            if (!std::has_single_bit(alignment)) lexer.fail("an alignment must be a power of two");
            // After .ptr it describes what is pointed at.
            if (!pointer) variable.alignment = alignment;
        } else if (word == "attribute") {
            lexer.expect('(');
            variable.managed = lexer.accept_directive("managed");
            lexer.expect(')');
        } else if (word == "v2" || word == "v4") {
            elements = word == "v2" ? 2 : 4;
        } else if (word == "ptr" || (pointer && space_named(word))) {
            pointer = true;
        } else if (type = type_named(word); !type || type == pred) {
            lexer.fail(fmt::format("a variable of type {} is not supported", in_quotes(word)));
        }
    }
    if (!type) lexer.fail_expecting("a type");
    variable.bytes = type->bytes() * elements;
    variable.alignment = std::max(variable.alignment, variable.bytes);
    return *type;
}

std::vector<Variable> parse_parameters(Lexer& lexer) {
    std::vector<Variable> parameters;
    if (!lexer.accept('(') || lexer.accept(')')) return parameters;
    do {
        if (!lexer.accept_directive("param")) lexer.fail_expecting("'.param'");
        parameters.push_back(parse_variable(lexer, Space::param));
    } while (lexer.accept(','));
    lexer.expect(')');
    return parameters;
}

/// The directives between a function's parameters and its body.
void parse_tuning(Lexer& lexer, Function& function) {
    while (lexer.peek().kind == Token::Kind::directive) {
        const std::string_view word = lexer.take().text;
        if (word == "pragma") {
            lexer.skip_statement();
            continue;
        }
        std::uint64_t product = 1;
        for (bool more = lexer.peek().kind == Token::Kind::number; more; more = lexer.accept(','))
            product = std::min(product * lexer.count(max_bound), max_bound);
        const auto bound = static_cast<unsigned>(product);
        if (word == "maxntid" || word == "reqntid") function.max_threads = bound;
        if (word == "minnctapersm") function.min_blocks = bound;
        if (word == "reqnctapercluster") function.cluster_blocks = bound;
        if (word == "maxnreg") function.max_registers = bound;
    }
}

/// Returns its name.
std::string_view parse_function(Lexer& lexer, Source& source, bool is_kernel) {
    Function function{.is_kernel = is_kernel, .results = parse_parameters(lexer)};
    function.name = lexer.expect(Token::Kind::word, "the function's name");
    function.parameters = parse_parameters(lexer);
    parse_tuning(lexer, function);
    function.body_line = lexer.peek().line;
    if (!lexer.accept(';')) function.body = lexer.skip_braces();
    Function& known = source.functions[function.name];
    if (known.body.empty()) known = std::move(function);
    return known.name;
}

void parse_target(Lexer& lexer, Source& source) {
    do {
        const std::string_view name = lexer.expect(Token::Kind::word, "a target");
        if (name.starts_with("sm_"))
            std::from_chars(name.data() + 3, name.data() + name.size(), source.target);
    } while (lexer.accept(','));
}

/// nvcc writes each byte outside ASCII as a backslash and three octal digits. A control character becomes
/// '?', since paths go into messages and reports.
std::string unescaped(std::string_view text) {
    std::string plain;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] != '\\') {
            plain += text[i];
            continue;
        }
        const std::string_view digits = text.substr(++i, 3);
        auto byte = static_cast<unsigned char>(text[i]);
        if (digits.size() == 3 && digits.find_first_not_of("01234567") == std::string_view::npos) {
            std::from_chars(digits.begin(), digits.end(), byte, 8);
            i += 2;
        }
        plain += static_cast<char>(byte);
    }
    std::ranges::replace_if(
        plain, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, '?');
    return plain;
}

Binding parse_binding(Lexer& lexer) {
    if (lexer.accept_directive("extern")) return Binding::external;
    if (lexer.accept_directive("weak") || lexer.accept_directive("common")) return Binding::weak;
    return lexer.accept_directive("visible") ? Binding::visible : Binding::own;
}

void parse_directive(Lexer& lexer, Source& source) {
    const Binding binding = parse_binding(lexer);
    const auto bind = [&](std::string_view name) {
        if (binding != Binding::own) source.bindings[name] = std::max(source.bindings[name], binding);
    };
    const unsigned line = lexer.peek().line;
    const std::string_view word = lexer.expect(Token::Kind::directive, "a directive");
    if (word == "entry" || word == "func") {
        bind(parse_function(lexer, source, word == "entry"));
    } else if (word == "global" || word == "const" || word == "shared") {
        Variable variable = parse_variable(lexer, *space_named(word));
        lexer.expect(';');
        bind(variable.name);
        if (binding != Binding::external || !source.variables.contains(variable.name))
            source.variables[variable.name] = std::move(variable);
    } else if (word == "file") {
        const std::uint64_t index = lexer.number().bits;
        source.files[index] = unescaped(lexer.expect(Token::Kind::string, "a path in quotes"));
        lexer.skip_line(line);
    } else if (word == "target") {
        parse_target(lexer, source);
    } else if (word == "address_size") {
        if (lexer.number().bits != 64) fail_at(source.file_name, line, "only 64-bit addresses are supported");
    } else if (word == "section") {
        lexer.take();
        lexer.skip_braces();
    } else if (word == "pragma") {
        lexer.skip_statement();
    } else {
        fail_at(source.file_name, line,
                fmt::format("the directive {} is not supported", in_quotes(fmt::format(".{}", word))));
    }
}

}  // namespace

Variable parse_variable(Lexer& lexer, Space space) {
    Variable variable{.space = space, .line = lexer.peek().line};
    const Type type = parse_qualifiers(lexer, variable);
    variable.name = lexer.expect(Token::Kind::word, "the variable's name");
    while (lexer.accept('[')) {
        variable.bytes *= lexer.at(']') ? 0 : lexer.count(max_variable_bytes / std::max(variable.bytes, 1UL));
        lexer.expect(']');
    }
    if (lexer.accept('=')) parse_initial_value(lexer, variable, type);
    return variable;
}

Source parse_source(std::string_view text, std::string_view file_name) {
    Source source{file_name};
    Lexer lexer(text, file_name, 1);
    if (!lexer.accept_directive("version")) lexer.fail_expecting("'.version', with which PTX starts");
    lexer.number();
    while (lexer.peek().kind != Token::Kind::end) parse_directive(lexer, source);
    for (const auto& [name, variable] : source.variables) {
        if (source.functions.contains(name))
            fail_at(file_name, variable.line,
                    fmt::format("{} names both a variable and a function", in_quotes(name)));
    }
    return source;
}

}  // namespace slicebank::gpu::ptx
