// Value numbering, in which a value is a register plus a constant, and the removal of what is then dead.
#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <utility>

#include "models/gpu/banks/rules.hpp"
#include "models/gpu/ptx/machine/liveness.hpp"
#include "models/gpu/ptx/machine/passes.hpp"

namespace slicebank::gpu::ptx::machine {
namespace {

constexpr Index no_base = ~Index{0};
constexpr Index every_block = ~Index{0};

/// What register `base` held after that many writes, plus `offset`.
struct Value {
    Index base = no_base;
    Index version = 0;
    std::uint64_t offset = 0;

    bool is_constant() const { return base == no_base; }
    auto operator<=>(const Value&) const = default;  // NOLINT(modernize-use-nullptr): a false finding
};

struct Fact {
    Value value;
    /// Where it holds.
    Index block = 0;
};

/// An opcode, how many operands it has, and its sources. A linear one leaves out their offsets, which make
/// `Form::offset`.
using Key = std::tuple<std::string_view, unsigned, std::array<Value, 4>>;
struct Form {
    Key key;
    std::uint64_t offset = 0;
};

class Simplifier {
public:
    Simplifier(Code& code, const Target& target)
        : code_(code),
          target_(target),
          liveness_(code),
          versions_(code.registers()),
          facts_(code.registers()) {}

    void run() {
        for (Block& block : code_.blocks) {
            ++block_;
            computed_.clear();
            for (Operation& operation : block.operations) follow(operation);
        }
    }

private:
    bool is_current(const Value& value) const {
        return value.is_constant() || versions_[value.base] == value.version;
    }

    Value value_of(const Operand& operand) const {
        if (operand.constant) return {.offset = code_.value_of(operand)};
        const Fact& fact = facts_[operand.index];
        if ((fact.block == block_ || fact.block == every_block) && is_current(fact.value)) return fact.value;
        return {operand.index, versions_[operand.index], operand.negated ? 1U : 0U};
    }

    /// Points an operand at the base of its value, and returns the offset that remains.
    std::uint64_t rebase(Operand& operand, const Value& value) {
        operand.constant = value.is_constant();
        operand.index = value.is_constant()
                            ? code_.constant(value.offset, operand.width == Width::wide ? u64 : u32).index
                            : value.base;
        return value.is_constant() ? 0 : value.offset;
    }

    void forward_operands(Operation& operation) {
        for (Operand& operand : operation.used()) {
            if (operand.written || operand.constant || operand.width == Width::predicate) continue;
            const Value value = value_of(operand);
            if (operation.is_access() && &operand == operation.operands.data()) {
                operation.reference.offset += rebase(operand, value);
            } else if (is_copy(operation.reference.route) && &operand == &operation.operands[1]) {
                operation.reference.source_offset += rebase(operand, value);
            } else if (value.is_constant() || value.offset == 0) {
                rebase(operand, value);
            }
        }
    }

    static Form form_of(const Operation& operation, std::array<Value, 4> in) {
        const auto take = [&](std::size_t i) { return std::exchange(in.at(i).offset, 0); };
        std::uint64_t offset = 0;
        if (operation.is_integer("add")) {
            offset = take(0) + take(1);
            if (in[1] < in[0]) std::swap(in[0], in[1]);
        } else if (operation.is_integer("sub")) {
            offset = take(0) - take(1);
        } else if (operation.is_integer("shl") && in[1].is_constant() &&
                   in[1].offset < operation.how.type.bits) {
            offset = take(0) << in[1].offset;
        } else if ((operation.is_integer("mul") || operation.is_integer("mad")) && in[1].is_constant()) {
            offset = take(0) * in[1].offset + take(2);
        } else if (operation.is_integer("mad")) {
            offset = take(2);
        }
        return {{operation.statement->opcode, operation.operand_count, in}, offset};
    }

    /// The result, if it is a constant away from a register that is there already.
    std::optional<Value> known_result(const Operation& operation) {
        std::array<Value, 4> in{};
        const std::span<const Operand> sources = operation.used().subspan(1);
        std::ranges::transform(sources, in.begin(), [&](const Operand& source) { return value_of(source); });
        if (operation.is_copy()) return in[0];
        const bool adds = operation.is_integer("add") || operation.is_integer("cvta");
        if (adds && in[0].is_constant()) std::swap(in[0], in[1]);
        if (in[1].is_constant() && (adds || operation.is_integer("sub")))
            return Value{in[0].base, in[0].version,
                         adds ? in[0].offset + in[1].offset : in[0].offset - in[1].offset};

        const auto is_integral = [](const Operand& operand) { return operand.type.is_integral(); };
        if (std::ranges::all_of(in, &Value::is_constant) &&
            std::ranges::all_of(operation.used(), is_integral)) {
            const auto bits = [&](std::size_t i) {
                return i < sources.size() ? sources[i].type.extend(in.at(i).offset) : 0;
            };
            return Value{.offset = operation.operands[0].type.extend(
                             operation.formula({operation.how, bits(0), bits(1), bits(2), bits(3)}))};
        }

        const auto [key, offset] = form_of(operation, in);
        const Index result = operation.operands[0].index;
        const auto [entry, is_new] = computed_.try_emplace(key);
        if (Value& earlier = entry->second;
            !is_new && is_current(earlier) && code_.words_of(earlier.base) == code_.words_of(result))
            return Value{earlier.base, earlier.version, offset - earlier.offset};
        entry->second = {result, versions_[result] + 1, offset};
        return std::nullopt;
    }

    bool is_numbered(const Operation& operation) const {
        // From Hopper on, a shared variable's address comes out of a register.
        return operation.formula != nullptr && operation.lanewise && operation.guard == always &&
               !operation.operands[1].written && operation.operands[0].width != Width::predicate &&
               !(operation.takes_address() && target_.generation >= hopper);
    }

    void recompute(Operation& operation, const Value& value) {
        const Operand result = operation.operands[0];
        const bool wide = result.width == Width::wide;
        Operand base = as_read(result);
        const std::uint64_t offset = rebase(base, value);
        Operation simpler =
            offset == 0 ? code_.make(wide ? "mov.b64" : "mov.b32", {result, base}, operation)
                        : code_.make(wide ? "add.s64" : "add.s32",
                                     {result, base, code_.constant(offset, wide ? u64 : u32)}, operation);
        simpler.weight = operation.weight;
        operation = std::move(simpler);
    }

    void follow(Operation& operation) {
        forward_operands(operation);
        std::optional<Value> result = is_numbered(operation) ? known_result(operation) : std::nullopt;
        if (result && operation.operands[0].width == Width::word) result->offset &= low_bits(32);
        // A conversion of an address costs nothing as it is.
        if (result && !operation.is_copy() && operation.unit != Unit::none) recompute(operation, *result);
        operation.for_each_write([&](const Operand& written) {
            ++versions_[written.index];
            facts_[written.index] = {};
        });
        if (!result) return;
        const Index written = operation.operands[0].index;
        const bool lasts =
            liveness_.is_single(written) && (result->is_constant() || liveness_.is_single(result->base));
        facts_[written] = {*result, lasts ? every_block : block_};
    }

    Code& code_;
    const Target& target_;
    Liveness liveness_;
    Index block_ = 0;
    std::vector<Index> versions_;
    std::vector<Fact> facts_;
    /// The register that holds each, and the offset of its form.
    std::map<Key, Value> computed_;
};

/// The count of a dead instruction passes to another of its block that the same lanes execute.
void remove_dead(Code& code) {
    const std::vector<bool> needed = needed_registers(code, [](const Operation& /*any*/) { return false; });
    for (Block& block : code.blocks) {
        std::vector<Operation> kept;
        std::optional<Operation> removed;
        for (Operation& operation : block.operations) {
            bool is_dead = operation.is_pure();
            operation.for_each_write([&](const Operand& written) { is_dead &= !needed[written.index]; });
            if (!is_dead) {
                kept.push_back(std::move(operation));
            } else if (operation.guard != always) {
                if (operation.weight != 0) kept.push_back(code.make_nothing(operation));
            } else if (removed) {
                removed->weight += operation.weight;
            } else {
                removed = code.make_nothing(operation);
            }
        }
        const auto heir = std::ranges::find(kept, always, &Operation::guard);
        if (removed && heir != kept.end()) heir->weight += removed->weight;
        if (removed && heir == kept.end()) kept.insert(kept.begin(), *removed);
        block.operations = std::move(kept);
    }
}

void rename_in_block(Code& code, std::size_t place, const Liveness& liveness) {
    std::vector<Operation>& operations = code.blocks[place].operations;
    std::map<Index, const Operation*> last_writes;
    for (const Operation& operation : operations) {
        if (!operation.overwrites()) continue;
        operation.for_each_write([&](const Operand& written) { last_writes[written.index] = &operation; });
    }
    std::map<Index, Index> names;
    const auto follow = [&](Operand& operand) {
        if (const auto name = names.find(operand.index); !operand.constant && name != names.end())
            operand.index = name->second;
    };
    const auto name_anew = [&](Operand& operand, const Operation& writer) {
        const Index old = operand.index;
        const bool outlives = last_writes[old] == &writer && liveness.is_live_after(place, old);
        if (!liveness.is_single(old) && !outlives) operand = code.new_register_like(operand);
        names[old] = operand.index;
    };
    for (Operation& operation : operations) {
        const auto is_fresh = [&](const Operand& operand) {
            return operand.written && operation.overwrites();
        };
        follow(operation.guard);
        for (Operand& operand : operation.used()) {
            if (!is_fresh(operand)) follow(operand);
        }
        for (Operand& operand : operation.used()) {
            if (is_fresh(operand)) name_anew(operand, operation);
        }
    }
}

}  // namespace

std::vector<bool> needed_registers(const Code& code, bool (*is_hollow)(const Operation&)) {
    std::vector<bool> needed(code.registers());
    std::vector<std::vector<const Operation*>> writers(code.registers());
    std::vector<Index> pending;
    const auto need = [&](const Operand& read) {
        if (!needed[read.index]) pending.push_back(read.index);
        needed[read.index] = true;
    };
    for (const Block& block : code.blocks) {
        for (const Operation& operation : block.operations) {
            if (!operation.guard.constant && !is_hollow(operation)) need(operation.guard);
            if (operation.is_pure()) {
                operation.for_each_write(
                    [&](const Operand& written) { writers[written.index].push_back(&operation); });
            } else if (!is_hollow(operation)) {
                operation.for_each_read(need);
            }
        }
    }
    while (!pending.empty()) {
        const Index reg = pending.back();
        pending.pop_back();
        for (const Operation* writer : writers[reg]) writer->for_each_read(need);
    }
    return needed;
}

void simplify(Code& code, const Target& target) {
    Simplifier(code, target).run();
    remove_dead(code);
}

void rename(Code& code) {
    const Liveness liveness(code);
    for (std::size_t place = 0; place < code.blocks.size(); ++place) rename_in_block(code, place, liveness);
}

}  // namespace slicebank::gpu::ptx::machine
