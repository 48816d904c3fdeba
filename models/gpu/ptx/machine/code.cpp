#include "models/gpu/ptx/machine/code.hpp"

#include <algorithm>
#include <utility>

#include "models/gpu/ptx/opcodes/opcodes.hpp"

namespace slicebank::gpu::ptx::machine {
namespace {

const Term& source_term(const Operation& move) {
    return move.statement->arguments.back().terms.front();
}

}  // namespace

bool Operation::is_pure() const {
    if (lanewise || (is_load() && reference.space == Space::param && unit == Unit::none)) return true;
    if (mnemonic() != "mov") return false;
    const std::string_view name = source_term(*this).name;
    return !name.starts_with("%clock") && !name.starts_with("%globaltimer");
}

bool Operation::is_integer(std::string_view name) const {
    return lanewise && guard == always && mnemonic() == name && how.type.is_integral() &&
           how.type.bytes() >= 4 && !operands[1].written && !has(".sat") && !has(".hi") && !has(".wide") &&
           !has("x2");
}

bool Operation::calls_subroutine() const {
    if (mnemonic() != "div" && mnemonic() != "rem" && mnemonic() != "rcp" && mnemonic() != "sqrt")
        return false;
    return how.type.is_floating() ? has(".r") : how.type.bits == 64;
}

bool Operation::is_copy() const {
    return lanewise && guard == always && mnemonic() == "mov" && operand_count == 2 && how.type.bytes() >= 4;
}

bool Operation::takes_address() const {
    if (!lanewise || mnemonic() != "mov") return false;
    const Term::Kind kind = source_term(*this).kind;
    return kind == Term::Kind::variable || kind == Term::Kind::name;
}

bool Operation::reads_lane() const {
    return mnemonic() == "mov" &&
           (source_term(*this).name.starts_with("%tid") || source_term(*this).name.starts_with("%lane"));
}

bool Block::has_exit() const {
    if (operations.empty()) return false;
    const Operation& last = operations.back();
    return !last.targets.empty() || last.mnemonic() == "ret" || last.mnemonic() == "exit" ||
           !last.falls_through;
}

Code::Code(std::vector<Instruction> instructions, Part& part, Linkage& linkage)
    : part_(part), linkage_(linkage), labels_(static_cast<Label>(instructions.size())) {
    // A block's label is the place of its first instruction.
    std::vector<bool> is_target(instructions.size());
    std::vector<Label> loop_ends(instructions.size());
    for (Index i = 0; i < instructions.size(); ++i) {
        for (const Jump& jump : instructions[i].jumps) {
            const Label target = i + static_cast<Index>(jump.distance);
            is_target[target] = true;
            if (target <= i) loop_ends[target] = i + 1;
        }
    }
    std::vector<Label> open_loops;
    for (Index i = 0; i < instructions.size(); ++i) {
        if (blocks.empty() || is_target[i] || blocks.back().has_exit()) {
            while (!open_loops.empty() && open_loops.back() <= i) open_loops.pop_back();
            if (loop_ends[i] != 0) open_loops.push_back(loop_ends[i]);
            blocks.push_back({.label = i, .depth = static_cast<unsigned>(open_loops.size())});
        }
        Operation operation{std::move(instructions[i]), &part.body.statements[i]};
        for (const Jump& jump : operation.jumps)
            operation.targets.push_back(i + static_cast<Index>(jump.distance));
        blocks.back().operations.push_back(std::move(operation));
    }
}

std::uint8_t Operation::counted_flop() const {
    if (unit == Unit::none || !how.type.is_floating()) return 0;
    const std::string_view name = mnemonic();
    if (name == "fma" || name == "mad") return static_cast<std::uint8_t>(2 * how.type.elements);
    return name == "add" || name == "sub" || name == "mul" ? how.type.elements : 0;
}

std::vector<Instruction> Code::assemble() && {
    std::vector<std::int32_t> starts(labels_);
    std::int32_t size = 0;
    for (const Block& block : blocks) {
        starts[block.label] = size;
        size += static_cast<std::int32_t>(block.operations.size());
    }
    std::vector<Instruction> instructions;
    instructions.reserve(static_cast<std::size_t>(size));
    for (Block& block : blocks) {
        for (Operation& operation : block.operations) {
            operation.flop = operation.counted_flop();
            operation.jumps.clear();
            for (const Label target : operation.targets)
                operation.jumps.push_back({starts[target] - static_cast<std::int32_t>(instructions.size())});
            instructions.push_back(std::move(static_cast<Instruction&>(operation)));
        }
    }
    return instructions;
}

Operand Code::new_register(Type type) {
    return new_register_like({.width = type.width(), .constant = false, .type = type});
}

Operand Code::new_register_like(Operand operand) {
    operand.index = part_.body.new_register(operand.width).index;
    return operand;
}

std::uint64_t Code::value_of(const Operand& constant) const {
    const Kernel& kernel = linkage_.kernel;
    if (constant.width == Width::predicate) return constant.negated ? 1 : 0;
    return constant.width == Width::word ? kernel.word_constants[constant.index][0]
                                         : kernel.wide_constants[constant.index][0];
}

Operation Code::make(std::string_view opcode, std::initializer_list<Operand> operands,
                     const Operation& origin) {
    Statement& statement = added_.emplace_back(
        Statement{.opcode = opcode, .line = origin.statement->line, .location = origin.statement->location});
    for (const Operand& operand : operands) {
        const Term term =
            operand.constant
                ? Term{.number = {.bits = value_of(operand)}}
                : Term{.kind = Term::Kind::reg, .index = operand.index, .negated = operand.negated};
        statement.arguments.push_back({Argument::Shape::single, {term}});
    }
    if (const std::string_view name = statement.mnemonic(); name == "ld" || name == "st") {
        statement.arguments.front().shape = Argument::Shape::address;
        if (name == "ld") std::swap(statement.arguments.front(), statement.arguments.back());
    }
    Operation operation{decode(statement, part_, linkage_), &statement};
    // A number in the text would be converted to a floating type, and these are bits already.
    for (std::size_t i = 0; !operation.is_access() && i < operands.size(); ++i) {
        if (operands.begin()[i].constant) operation.operands[i].index = operands.begin()[i].index;
    }
    operation.source = origin.source;
    operation.weight = 0;
    return operation;
}

Operation Code::make_branch(const Operand& guard, Label target, const Operation& origin) {
    Operation branch = origin;
    branch.guard = guard;
    branch.falls_through = guard != always;
    branch.targets = {target};
    branch.weight = 0;
    return branch;
}

Operation Code::make_nothing(const Operation& origin) {
    Operation nothing{{.behaviour = [](Execution& /*unused*/) {},
                       .guard = origin.guard,
                       .source = origin.source,
                       .weight = origin.weight,
                       .lanewise = true,
                       .predicated = origin.predicated},
                      &added_.emplace_back(Statement{.opcode = "nop", .line = origin.statement->line})};
    return nothing;
}

std::vector<Index> Code::places_by_label() const {
    std::vector<Index> places(labels_);
    for (Index i = 0; i < blocks.size(); ++i) places[blocks[i].label] = i;
    return places;
}

Graph Code::successors() const {
    const std::vector<Index> places = places_by_label();
    Graph graph(blocks.size());
    for (Index i = 0; i < blocks.size(); ++i) {
        for (const Label target : blocks[i].targets()) graph[i].push_back(places[target]);
        if (blocks[i].falls_through()) graph[i].push_back(i + 1);
    }
    return graph;
}

std::vector<unsigned> Code::jumps_to() const {
    std::vector<unsigned> counts(labels_);
    for (const Block& block : blocks) {
        for (const Label target : block.targets()) ++counts[target];
    }
    return counts;
}

}  // namespace slicebank::gpu::ptx::machine
