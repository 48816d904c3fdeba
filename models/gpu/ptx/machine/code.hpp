// A routine while the back end works on it: basic blocks of instructions, on registers that are not yet
// packed.
#pragma once

#include <cstdint>
#include <deque>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "models/gpu/ptx/flow.hpp"
#include "models/gpu/ptx/semantics/decoding.hpp"

namespace slicebank::gpu::ptx::machine {

using Index = std::uint32_t;
using Label = std::uint32_t;

// NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector allocates nothing
struct Operation : Instruction {
    const Statement* statement = nullptr;
    /// One for each of its jumps.
    std::vector<Label> targets = {};

    std::string_view mnemonic() const { return statement->mnemonic(); }
    bool has(std::string_view modifier) const {
        return statement->opcode.find(modifier) != std::string_view::npos;
    }

    /// An exact division or root does, for the rare operands that need more than a refinement.
    bool calls_subroutine() const;
    /// It only gives its results, which depend on nothing that changes but its operands.
    bool is_pure() const;
    /// An unguarded one of 32 or 64 bits, which wraps round and has one result.
    bool is_integer(std::string_view name) const;
    /// A `mov` of a whole register or a constant.
    bool is_copy() const;
    /// A `mov` of a variable's address.
    bool takes_address() const;
    /// A `mov` of a thread's place in its block or warp.
    bool reads_lane() const;
    /// Sums and products count, as in Nsight Compute's roofline.
    std::uint8_t counted_flop() const;
    bool is_conditional_branch() const { return mnemonic() == "bra" && guard != always; }

    /// Calls `visit` with each register that it reads or waits for.
    template <class Visit>
    void for_each_read(Visit visit) const {
        if (!guard.constant) visit(guard);
        for (const Operand& operand : awaited) visit(operand);
        for (const Operand& operand : used()) {
            if (!operand.constant && !operand.written) visit(operand);
        }
    }

    template <class Visit>
    void for_each_write(Visit visit) const {
        for (const Operand& operand : used()) {
            if (operand.written) visit(operand);
        }
    }
};

/// Lanes enter it only at its start, and leave only at its end.
struct Block {
    Label label = 0;
    std::vector<Operation> operations = {};
    /// The loops around it in the text.
    unsigned depth = 0;
    /// It is a loop that ptxas is known to unroll no further.
    bool is_settled = false;

    bool falls_through() const { return operations.empty() || operations.back().falls_through; }
    bool has_exit() const;
    std::span<const Label> targets() const {
        return operations.empty() ? std::span<const Label>() : operations.back().targets;
    }
};

constexpr Operand as_read(Operand operand) {
    operand.written = false;
    return operand;
}

constexpr Operand inverse(Operand predicate) {
    predicate.negated = !predicate.negated;
    return predicate;
}

class Code {
public:
    /// `instructions` are the part's statements, decoded. The references outlive it.
    Code(std::vector<Instruction> instructions, Part& part, Linkage& linkage);

    std::vector<Instruction> assemble() &&;

    std::size_t registers() const { return part_.body.registers.size(); }
    /// The machine registers that it fills, if it is kept in any.
    unsigned words_of(Index reg) const { return static_cast<unsigned>(part_.body.registers[reg]); }
    Operand new_register(Type type);
    Operand new_register_like(Operand operand);
    Label new_label() { return labels_++; }

    Operand constant(std::uint64_t value, Type type) { return constant_operand(linkage_, value, type); }
    std::uint64_t value_of(const Operand& constant) const;

    /// An instruction that the PTX does not have, on the line of `origin`. The opcode is a literal. An
    /// access has its address first.
    Operation make(std::string_view opcode, std::initializer_list<Operand> operands, const Operation& origin);
    static Operation make_branch(const Operand& guard, Label target, const Operation& origin);
    /// What remains of one that machine code has no need of: it is still counted, and does nothing.
    Operation make_nothing(const Operation& origin);

    /// By each block's place.
    Graph successors() const;
    /// By label, how many jumps lead there.
    std::vector<unsigned> jumps_to() const;

    /// In the order of the text.
    std::vector<Block> blocks;

private:
    std::vector<Index> places_by_label() const;

    Part& part_;
    Linkage& linkage_;
    std::deque<Statement> added_;
    Label labels_ = 0;
};

}  // namespace slicebank::gpu::ptx::machine
