// Takes a statement apart, modifier by modifier and argument by argument, to build its instruction.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "models/gpu/ptx/kernel.hpp"
#include "models/gpu/ptx/syntax/body.hpp"

namespace slicebank::gpu::ptx {

/// Where a variable lies. A local address counts from its function's frame.
struct Place {
    Space space;
    std::uint64_t address;
};

/// One function of a kernel, while it is linked.
struct Part {
    const Source* source;
    const Function* function;
    Body body;
    /// One for each of the body's variables.
    std::vector<Place> places;
    /// The variables and functions outside it that it uses.
    std::map<std::string_view, Place> symbols;
    /// The predicate register that stands for the carry flag, once that is used.
    std::optional<Term> carry;
};

/// A kernel, while it is linked.
struct Linkage {
    Kernel kernel;
    /// Their indices among the kernel's constants.
    std::map<std::pair<Width, std::uint64_t>, std::uint32_t> constants;
    /// Of the card, such as 86; 0 if there is none.
    unsigned capability = 0;
};

Operand constant_operand(Linkage& linkage, std::uint64_t value, Type type);

/// Every failure is an Error with file, line, opcode and kernel.
class Decoding {
public:
    Decoding(const Statement& statement, Part& part, Linkage& linkage);

    /// Whether the opcode has the mnemonic and the modifiers of `pattern`, such as "mul.hi".
    /// If so, it takes them.
    bool is(std::string_view pattern);
    bool take(std::string_view modifier);
    /// The position in `modifiers` of the one that it took.
    std::optional<std::uint8_t> take_one_of(std::initializer_list<std::string_view> modifiers);
    void take_all_that_start(std::string_view prefix);
    /// Generic if the opcode names none.
    Space take_space();
    Type take_type();
    /// Takes .rn, .rz, .rm or .rp into `instruction.how`, and returns whether there was one.
    bool take_rounding();
    bool names_floating_type() const;
    /// Takes the first modifier for which `test` holds, and leaves its repeats. Empty if there is none.
    std::string_view take_first(bool (*test)(std::string_view));

    bool has_argument() const { return next_argument_ < statement_.arguments.size(); }
    bool next_is(Argument::Shape shape) const;
    const std::vector<Term>& take_argument(Argument::Shape shape);
    /// An argument of that shape, or else a single term.
    const std::vector<Term>& take_single_or(Argument::Shape shape) {
        return take_argument(next_is(shape) ? shape : Argument::Shape::single);
    }
    const Term& take_term() { return take_argument(Argument::Shape::single).front(); }

    /// The address of an access, as a further operand. Returns whether it is that of a variable.
    bool read_address(const Term& base, Reference& reference);
    /// Likewise, from the next argument.
    bool take_address(Reference& reference);

    /// Each adds an operand. A register must have its type's width, unless `allows_wider_registers`.
    void write(const Term& term, Type type);
    void read(const Term& term, Type type);
    void read_constant(std::uint64_t value, Type type);

    /// Takes an argument for each letter of a signature such as "t=tu": `t` has the instruction's type, `s`
    /// its source type, `w` twice its width, `u` is a u32 and `p` a predicate.
    void take_operands(std::string_view signature);

    const Term& carry();
    /// Of the variable or function that the term names, with the term's offset.
    std::optional<Place> place_of(const Term& term) const;
    /// The bytes of the frame that a call passes.
    Slice passed(const Term& term) const;
    Width width_of(const Term& term) const { return part_.body.registers[term.index]; }
    Jump jump_to(const Term& label) const;
    bool in_kernel() const { return part_.function->is_kernel; }

    /// That of the card, or else of the file's `.target`.
    unsigned capability() const;
    /// Fails on a card that is older.
    void require_capability(unsigned least) const;

    [[noreturn]] void refuse() const { fail("is not supported"); }
    /// `reason` follows the opcode.
    [[noreturn]] void fail(std::string_view reason) const;

    /// Refuses an opcode with a modifier that nobody took.
    void require_all_taken() const;

    Instruction instruction;
    /// What picks a fast form. The opcode, unless it does just what another does.
    std::string spelling;
    bool allows_wider_registers = false;

private:
    Operand register_operand(const Term& term, Type type) const;
    Type type_for(char letter) const;
    void add(const Operand& operand);

    const Statement& statement_;
    Part& part_;
    Linkage& linkage_;
    std::vector<std::string_view> modifiers_;
    std::size_t next_argument_ = 0;
};

}  // namespace slicebank::gpu::ptx
