// The statements of one function, with the names that it declares looked up.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "models/gpu/ptx/syntax/locations.hpp"
#include "models/gpu/ptx/syntax/source.hpp"

namespace slicebank::gpu::ptx {

struct Term {
    /// A `name` is not the function's own: a variable or function of the file, or a special register.
    enum class Kind : std::uint8_t { number, reg, variable, label, name, sink };

    Kind kind = Kind::number;
    /// Into the body's registers, variables or statements.
    std::uint32_t index = 0;
    std::string_view name;
    /// The value of a number. For the others, what is added to them.
    Number number;
    bool negated = false;
};

struct Argument {
    /// `a`, `[a+4]`, `{a, b}`, `a|b` and `(a, b)`. A table of branch targets is a list too.
    enum class Shape : std::uint8_t { single, address, vector, pair, list };

    Shape shape = Shape::single;
    std::vector<Term> terms;
};

struct Statement {
    std::string_view opcode;
    std::optional<Term> guard;
    std::vector<Argument> arguments;
    /// In the PTX file.
    unsigned line = 0;
    Location location;
    /// It follows `.pragma "nounroll"`.
    bool forbids_unrolling = false;
    /// It is a further part of the statement before it, and so is not counted.
    bool continues = false;

    /// The opcode without its modifiers.
    std::string_view mnemonic() const { return opcode.substr(0, opcode.find('.')); }
};

struct Body {
    /// Only those in use.
    std::vector<Width> registers;
    /// The results, the parameters, and then those declared inside.
    std::vector<Variable> variables;
    /// The last is an added `ret`.
    std::vector<Statement> statements;

    Term new_register(Width width, std::string_view name = {}) {
        registers.push_back(width);
        return {Term::Kind::reg, static_cast<std::uint32_t>(registers.size() - 1), name};
    }
};

Body parse_body(const Source& source, const Function& function);

}  // namespace slicebank::gpu::ptx
