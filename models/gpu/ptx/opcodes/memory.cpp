// Loads, stores and atomics. The address is operand 0, and the values follow.
#include <algorithm>
#include <array>
#include <cstring>

#include "models/core/instruction_set.hpp"
#include "models/gpu/ptx/opcodes/opcodes.hpp"
#include "models/gpu/ptx/semantics/addresses.hpp"
#include "models/gpu/ptx/semantics/atomics.hpp"
#include "models/gpu/ptx/semantics/lanewise.hpp"
#include "models/gpu/ptx/state/block.hpp"

namespace slicebank::gpu::ptx {
namespace {

/// Lets the warp's paths see whether the executing lanes keep finding the same.
template <class Word>
void poll(const Execution& execution, const Row<Word>& found) {
    Paths& paths = execution.warp.paths;
    if (paths.turn_ends_at() == Paths::no_rank) return;
    std::uint64_t digest = 0;
    for_each_lane(execution.lanes,
                  [&](unsigned lane) { digest = (digest + found[lane]) * 0x9e37'79b9'7f4a'7c15; });
    paths.poll(static_cast<std::uint32_t>(digest >> 32U));
}

template <class Element, class Word>
void load(Execution& execution) {
    Pointers pointers;
    locate(execution, pointers);
    for (unsigned i = 1; i < execution.instruction.operand_count; ++i) {
        Row<Word>& row = execution.warp.registers.row<Word>(execution.operand(i));
        for_lanes(execution.lanes, [&](unsigned lane) {
            row[lane] = static_cast<Word>(std::int64_t{0} + element_at<Element>(pointer_of(pointers, lane) +
                                                                                (i - 1) * sizeof(Element)));
        });
    }
    if (execution.instruction.reference.coherent)
        poll(execution, execution.warp.registers.read<Word>(execution.operand(1)));
}

template <class Element, class Word>
void store(Execution& execution) {
    Pointers pointers;
    locate(execution, pointers);
    for (unsigned i = 1; i < execution.instruction.operand_count; ++i) {
        const Row<Word>& row = execution.warp.registers.read<Word>(execution.operand(i));
        for_lanes(execution.lanes, [&](unsigned lane) {
            const auto value = static_cast<Element>(row[lane]);
            std::memcpy(pointer_of(pointers, lane) + (i - 1) * sizeof value, &value, sizeof value);
        });
    }
}

/// Of a kernel's argument by its name, which all lanes share.
void load_argument(Execution& execution) {
    const Instruction& instruction = execution.instruction;
    const std::vector<std::byte>& arguments = execution.warp.block.launch.arguments;
    if (instruction.reference.offset >= arguments.size() ||
        instruction.reference.bytes > arguments.size() - instruction.reference.offset)
        execution.fail(Diagnostic::Kind::address, execution.first_lane(),
                       "reads past the kernel's arguments");
    const Type type = instruction.how.type;
    const std::span<const Member> followers = execution.followers;
    for (std::size_t i = 1; i < instruction.operand_count; ++i) {
        const std::byte* const place = &arguments[instruction.reference.offset + (i - 1) * type.bytes()];
        const std::uint64_t value = type.extend(type.bytes() == 8   ? element_at<std::uint64_t>(place)
                                                : type.bytes() == 4 ? element_at<std::uint32_t>(place)
                                                : type.bytes() == 2 ? element_at<std::uint16_t>(place)
                                                                    : element_at<std::uint8_t>(place));
        const Operand target = instruction.operands[i];
        execution.followers = followers;
        execution.for_each_warp(
            [&](Warp& warp, LaneMask lanes) { warp.registers.fill(target, value, lanes); });
    }
}

template <class Element>
void update(Execution& execution) {
    Pointers pointers;
    locate(execution, pointers);
    const Instruction& instruction = execution.instruction;
    Registers& registers = execution.warp.registers;
    // One that is held back updates only a copy.
    const bool is_contended = execution.traffic.global.lanes != 0 && execution.traffic.pending == nullptr;
    update_lanes<Element>(registers, instruction, execution.lanes, is_contended,
                          [&](unsigned lane) { return pointer_of(pointers, lane); });
    if (uses_old_value(instruction)) poll(execution, registers.read<Stored<Element>>(execution.operand(1)));
}

template <class Element>
Behaviour transfer(Access access, Width width) {
    if (access == Access::load)
        return width == Width::wide ? load<Element, std::uint64_t> : load<Element, std::uint32_t>;
    using Bits = std::make_unsigned_t<Element>;
    return width == Width::wide ? store<Bits, std::uint64_t> : store<Bits, std::uint32_t>;
}

Behaviour transfer(Access access, Type type, Width width) {
    switch (type.bytes()) {
        case 1: return (type.is_signed() ? transfer<std::int8_t> : transfer<std::uint8_t>)(access, width);
        case 2: return (type.is_signed() ? transfer<std::int16_t> : transfer<std::uint16_t>)(access, width);
        case 4: return (type.is_signed() ? transfer<std::int32_t> : transfer<std::uint32_t>)(access, width);
        default: return transfer<std::int64_t>(access, width);
    }
}

/// All accesses take effect in one order, so scopes, orderings and hints change no result.
void take_reference(Decoding& decoding, Access access) {
    Instruction& instruction = decoding.instruction;
    instruction.unit = Unit::memory;
    instruction.how.type = decoding.take_type();
    if (instruction.how.type == pred) decoding.refuse();
    instruction.reference = {.space = decoding.take_space(),
                             .access = access,
                             .bytes = static_cast<std::uint8_t>(instruction.how.type.bytes())};
    constexpr std::array strengths{Strength::is_volatile, Strength::relaxed, Strength::ordered,
                                   Strength::ordered,     Strength::ordered, Strength::plain,
                                   Strength::plain};
    if (const auto form =
            decoding.take_one_of({"volatile", "relaxed", "acquire", "release", "acq_rel", "cg", "cv"})) {
        instruction.reference.coherent = true;
        instruction.reference.strength = strengths.at(*form);
    }
    // Only the parts of a split wmma count for nothing as they are decoded.
    instruction.reference.of_fragment = instruction.weight == 0;
    instruction.polls =
        access == Access::atomic || (access == Access::load && instruction.reference.coherent);
    decoding.take_one_of({"cta", "cluster", "gpu", "sys"});
    decoding.take_one_of({"weak", "mmio"});
    decoding.take_one_of({"ca", "cs", "lu", "wb", "wt"});
    decoding.take("nc");
    decoding.take_all_that_start("L1::");
    decoding.take_all_that_start("L2::");
}

void decode_transfer(Decoding& decoding, Access access) {
    take_reference(decoding, access);
    Instruction& instruction = decoding.instruction;
    const bool of_parameter = instruction.reference.space == Space::param;
    const std::optional<std::uint8_t> vector = decoding.take_one_of({"v2", "v4", "v8"});
    const std::vector<Term>* values =
        access == Access::load ? &decoding.take_single_or(Argument::Shape::vector) : nullptr;
    const bool by_name = decoding.take_address(instruction.reference);
    if (values == nullptr) values = &decoding.take_single_or(Argument::Shape::vector);
    const unsigned count = vector ? 2U << *vector : 1;
    instruction.reference.bytes = static_cast<std::uint8_t>(instruction.reference.bytes * count);
    if (instruction.reference.bytes > 16) decoding.refuse();
    if (values->size() != count) decoding.fail("has another number of values than its vector");

    // All values are taken as wide as the registers among them.
    Type held = instruction.how.type;
    const auto is_wide = [&](const Term& term) {
        return term.kind == Term::Kind::reg && decoding.width_of(term) == Width::wide;
    };
    if (held.bits < 64 && std::ranges::any_of(*values, is_wide)) held = u64;
    for (const Term& value : *values)
        access == Access::load ? decoding.write(value, held) : decoding.read(value, held);

    const bool is_argument = by_name && instruction.reference.space == Space::param && access == Access::load;
    instruction.behaviour = is_argument ? vectorised_function<load_argument, Execution>()
                                        : transfer(access, instruction.how.type, held.width());
    instruction.role = is_argument ? Role::reading : Role::transfer;
    // Machine code has these in registers and constants.
    if (of_parameter && by_name) instruction.unit = Unit::none;
}

/// What `floating_sum` gives, sooner.
std::uint64_t single_sum(const Inputs& in) {
    const auto flush = [&](std::uint64_t bits) {
        return static_cast<std::uint32_t>(in.how.flush && (bits & 0x7f80'0000U) == 0 ? bits & 0x8000'0000U
                                                                                     : bits);
    };
    return flush(to_stored(std::bit_cast<float>(flush(in.a)) + std::bit_cast<float>(flush(in.b))));
}

struct AtomicRule {
    std::string_view name;
    /// Of the old value and the operands.
    Formula formula;
};

constexpr auto atomic_rules = std::to_array<AtomicRule>({
    {"add", integer_sum},
    {"cas", [](const Inputs& in) { return in.a == in.b ? in.c : in.a; }},
    {"exch", [](const Inputs& in) { return in.b; }},
    {"and", bitwise_and},
    {"or", bitwise_or},
    {"xor", bitwise_xor},
    {"inc", wrapping_increment},
    {"dec", wrapping_decrement},
    {"min", integer_min},
    {"max", integer_max},
});

void decode_atomic(Decoding& decoding, bool has_result) {
    take_reference(decoding, Access::atomic);
    Instruction& instruction = decoding.instruction;
    const Type type = instruction.how.type;
    const auto* rule =
        std::ranges::find_if(atomic_rules, [&](const AtomicRule& each) { return decoding.take(each.name); });
    if (rule == atomic_rules.end() || type.bytes() == 1 || (type.is_floating() && rule->name != "add") ||
        decoding.take_one_of({"v2", "v4", "v8"}))
        decoding.refuse();
    decoding.take("noftz");
    instruction.reference.swaps = rule->name == "cas" || rule->name == "exch";
    instruction.how.flush = type == f32 && instruction.reference.space != Space::shared;
    const Term result = has_result ? decoding.take_term() : Term{Term::Kind::sink};
    decoding.take_address(instruction.reference);
    decoding.write(result, type);
    decoding.take_operands(rule->name == "cas" ? "=tt" : "=t");
    instruction.formula = type == f32 ? single_sum : type.is_floating() ? floating_sum : rule->formula;
    instruction.role = Role::update;
    instruction.behaviour = type.bytes() == 2   ? update<std::uint16_t>
                            : type.bytes() == 4 ? update<std::uint32_t>
                                                : update<std::uint64_t>;
}

}  // namespace

bool decode_memory(Decoding& decoding) {
    if (decoding.is("ld") || decoding.is("ldu")) {
        decode_transfer(decoding, Access::load);
    } else if (decoding.is("st")) {
        decode_transfer(decoding, Access::store);
    } else if (const bool has_result = decoding.is("atom"); has_result || decoding.is("red")) {
        decode_atomic(decoding, has_result);
    } else {
        return false;
    }
    if (decoding.spelling.find(".L2::cache_hint") != std::string::npos && decoding.has_argument())
        decoding.take_term();
    return true;
}

}  // namespace slicebank::gpu::ptx
