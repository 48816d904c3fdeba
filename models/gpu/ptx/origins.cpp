#include "models/gpu/ptx/origins.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "models/gpu/ptx/state/global_memory.hpp"
#include "models/gpu/ptx/tensor/tensor.hpp"

namespace slicebank::gpu::ptx {
namespace {

/// A value that depends on the address of a shared variable, and yet need not point into that.
constexpr Origin tangled{Space::generic, 1};

bool involves_shared(Origin value) {
    return value.space == Space::shared || value == tangled;
}

/// An argument of 64 bits may be a mere number, so it gives way to a shared variable.
Origin origin_of_sum(Origin a, Origin b) {
    if (involves_shared(a)) return involves_shared(b) ? tangled : a;
    if (involves_shared(b) || a == Origin{}) return b;
    return b == Origin{} ? a : Origin{};
}

Origin origin_of_mix(Origin a, Origin b) {
    return involves_shared(a) || involves_shared(b) ? tangled : Origin{};
}

Origin origin_of_either(Origin a, Origin b) {
    return a == b ? a : origin_of_mix(a, b);
}

class OriginTracer {
public:
    OriginTracer(std::span<Instruction> code, const Part& part, const Kernel& kernel)
        : code_(code), part_(part), kernel_(kernel), registers_(part.body.registers.size()) {}

    /// A register's origin can change only a few times, so this takes linear time.
    void run() {
        std::vector<std::vector<std::size_t>> readers(registers_.size());
        std::vector<std::size_t> pending;
        for (std::size_t i = code_.size(); i-- > 0;) {
            pending.push_back(i);
            for (const Operand& operand : code_[i].used()) {
                if (!operand.constant && !operand.written && computes(code_[i]))
                    readers[operand.index].push_back(i);
            }
        }
        while (!pending.empty()) {
            const std::size_t i = pending.back();
            pending.pop_back();
            const std::optional<Origin> result = result_of(i);
            for (const Operand& operand : code_[i].used()) {
                if (result && operand.written && assign(registers_[operand.index], *result))
                    pending.insert(pending.end(), readers[operand.index].begin(),
                                   readers[operand.index].end());
            }
        }
        for (std::size_t i = 0; i < code_.size(); ++i) {
            if (!code_[i].is_access()) continue;
            const Origin origin = operand_of(i, 0).value_or(Origin{});
            code_[i].reference.origin = origin == tangled ? Origin{} : origin;
        }
    }

private:
    static bool computes(const Instruction& instruction) {
        return instruction.lanewise || addresses_fragment(instruction);
    }

    static bool assign(std::optional<Origin>& held, Origin value) {
        const Origin joined = origin_of_either(held.value_or(value), value);
        return std::exchange(held, joined) != joined;
    }

    Origin origin_of(const Term& term) const {
        const auto symbol =
            term.kind == Term::Kind::name ? part_.symbols.find(term.name) : part_.symbols.end();
        if (term.kind != Term::Kind::variable && symbol == part_.symbols.end()) return {};
        const Place place = term.kind == Term::Kind::variable ? part_.places[term.index] : symbol->second;
        if (place.space == Space::global)
            return {Space::global, static_cast<std::uint16_t>(~(place.address / GlobalMemory::gap))};
        const std::vector<SharedVariable>& variables = kernel_.shared_variables;
        const auto found = std::ranges::lower_bound(variables, place.address, {}, &SharedVariable::offset);
        const auto number = found - variables.begin();
        if (place.space != Space::shared || found == variables.end() || number > 0xffff) return {};
        return {Space::shared, static_cast<std::uint16_t>(number)};
    }

    /// Nothing for a register that nothing has been found to write yet.
    std::optional<Origin> operand_of(std::size_t i, std::size_t number) const {
        const Operand& operand = code_[i].operands[number];
        if (!operand.constant) return registers_[operand.index];
        const std::vector<Argument>& arguments = part_.body.statements[i].arguments;
        const auto address = std::ranges::find(arguments, Argument::Shape::address, &Argument::shape);
        if (code_[i].is_access()) number = static_cast<std::size_t>(address - arguments.begin());
        if (number >= arguments.size() || arguments[number].terms.empty()) return Origin{};
        return origin_of(arguments[number].terms.front());
    }

    std::optional<Origin> result_of(std::size_t i) const {
        const Instruction& instruction = code_[i];
        if (instruction.role == Role::reading && instruction.is_load() && instruction.reference.bytes == 8)
            return Origin{Space::global, static_cast<std::uint16_t>(instruction.reference.offset / 8)};
        if (!computes(instruction)) return Origin{};
        std::array<Origin, Instruction::usual_operands> in{};
        Origin mixed;
        for (std::size_t number = 0; number < std::min<std::size_t>(instruction.operand_count, in.size());
             ++number) {
            const Operand& operand = instruction.operands[number];
            if (operand.written || operand.width == Width::predicate) continue;
            const std::optional<Origin> origin = operand_of(i, number);
            if (!origin) return std::nullopt;
            mixed = origin_of_mix(mixed, in.at(number) = *origin);
        }
        const std::string_view name = part_.body.statements[i].mnemonic();
        if (instruction.operands[1].written) return mixed;
        if (name == "cvta" || ((name == "mov" || name == "cvt") && instruction.operand_count == 2))
            return in[1];
        if (name == "add" || name == "and" || name == "or" || name == "xor" ||
            addresses_fragment(instruction))
            return origin_of_sum(in[1], in[2]);
        if (name == "sub") return origin_of_sum(in[1], origin_of_mix(in[2], {}));
        if (name == "mad") return origin_of_sum(origin_of_mix(in[1], in[2]), in[3]);
        return name == "selp" ? origin_of_either(in[1], in[2]) : mixed;
    }

    std::span<Instruction> code_;
    const Part& part_;
    const Kernel& kernel_;
    std::vector<std::optional<Origin>> registers_;
};

}  // namespace

void trace_origins(std::span<Instruction> code, const Part& part, const Kernel& kernel) {
    OriginTracer(code, part, kernel).run();
}

}  // namespace slicebank::gpu::ptx
