#include "models/gpu/ptx/semantics/decoding.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "models/core/error.hpp"

namespace slicebank::gpu::ptx {
namespace {

std::vector<std::string_view> modifiers_of(std::string_view opcode) {
    std::vector<std::string_view> modifiers;
    for (std::size_t dot = opcode.find('.'); dot != std::string_view::npos;) {
        const std::size_t start = dot + 1;
        dot = opcode.find('.', start);
        modifiers.push_back(opcode.substr(start, dot - start));
    }
    return modifiers;
}

template <class Word>
std::uint32_t add_constant(std::vector<Row<Word>>& constants, std::uint64_t value) {
    constants.emplace_back().fill(static_cast<Word>(value));
    return static_cast<std::uint32_t>(constants.size() - 1);
}

}  // namespace

Operand constant_operand(Linkage& linkage, std::uint64_t value, Type type) {
    if (type == pred) return {.negated = value != 0};
    Kernel& kernel = linkage.kernel;
    const auto [entry, is_new] = linkage.constants.try_emplace({type.width(), value});
    if (is_new) {
        entry->second = type.width() == Width::wide ? add_constant(kernel.wide_constants, value)
                                                    : add_constant(kernel.word_constants, value);
    }
    return {.index = entry->second, .width = type.width(), .type = type};
}

Decoding::Decoding(const Statement& statement, Part& part, Linkage& linkage)
    : spelling(statement.opcode),
      statement_(statement),
      part_(part),
      linkage_(linkage),
      modifiers_(modifiers_of(statement.opcode)) {
    if (statement.continues) instruction.weight = 0;
    if (statement.guard) instruction.guard = register_operand(*statement.guard, pred);
}

bool Decoding::is(std::string_view pattern) {
    if (pattern.substr(0, pattern.find('.')) != statement_.mnemonic()) return false;
    const std::vector<std::string_view> wanted = modifiers_of(pattern);
    const auto has = [&](std::string_view modifier) { return std::ranges::count(modifiers_, modifier) != 0; };
    if (!std::ranges::all_of(wanted, has)) return false;
    for (const std::string_view modifier : wanted) take(modifier);
    return true;
}

bool Decoding::take(std::string_view modifier) {
    return std::erase(modifiers_, modifier) != 0;
}

std::optional<std::uint8_t> Decoding::take_one_of(std::initializer_list<std::string_view> modifiers) {
    std::uint8_t position = 0;
    for (const std::string_view modifier : modifiers) {
        if (take(modifier)) return position;
        ++position;
    }
    return std::nullopt;
}

void Decoding::take_all_that_start(std::string_view prefix) {
    std::erase_if(modifiers_, [&](std::string_view modifier) { return modifier.starts_with(prefix); });
}

Space Decoding::take_space() {
    for (const std::string_view modifier : modifiers_) {
        if (const std::optional<Space> space = space_named(modifier)) {
            take(modifier);
            return *space;
        }
    }
    return Space::generic;
}

Type Decoding::take_type() {
    for (auto modifier = modifiers_.begin(); modifier != modifiers_.end(); ++modifier) {
        if (const std::optional<Type> type = type_named(*modifier)) {
            modifiers_.erase(modifier);
            return *type;
        }
    }
    refuse();
}

bool Decoding::take_rounding() {
    const std::optional<std::uint8_t> mode = take_one_of({"rn", "rz", "rm", "rp", "rna"});
    if (mode) instruction.how.rounding = static_cast<Rounding>(*mode);
    return mode.has_value();
}

bool Decoding::names_floating_type() const {
    return std::ranges::any_of(
        modifiers_, [](std::string_view each) { return type_named(each).value_or(u32).is_floating(); });
}

std::string_view Decoding::take_first(bool (*test)(std::string_view)) {
    const auto found = std::ranges::find_if(modifiers_, test);
    if (found == modifiers_.end()) return {};
    const std::string_view modifier = *found;
    modifiers_.erase(found);
    return modifier;
}

bool Decoding::next_is(Argument::Shape shape) const {
    return has_argument() && statement_.arguments[next_argument_].shape == shape;
}

const std::vector<Term>& Decoding::take_argument(Argument::Shape shape) {
    // An unknown modifier is the likelier cause of an unexpected argument.
    if (!next_is(shape) && !modifiers_.empty()) refuse();
    if (!has_argument()) fail("has too few operands");
    if (!next_is(shape)) fail(fmt::format("cannot take that as operand {}", next_argument_ + 1));
    return statement_.arguments[next_argument_++].terms;
}

bool Decoding::read_address(const Term& base, Reference& reference) {
    reference.offset = base.number.bits;
    // A function's parameters lie in its frame.
    if (reference.space == Space::param && !in_kernel()) reference.space = Space::local;
    if (base.kind == Term::Kind::reg) {
        read(base, width_of(base) == Width::wide ? u64 : u32);
        return false;
    }
    const std::optional<Place> place = place_of(base);
    if (place) {
        reference.offset = place->address;
        reference.in_frame = place->space == Space::local;
        if (place->space != Space::global || reference.space != Space::constant)
            reference.space = place->space;
    } else if (base.kind != Term::Kind::number) {
        read(base, u64);
    }
    read_constant(0, u64);
    return place.has_value();
}

bool Decoding::take_address(Reference& reference) {
    const std::vector<Term>& address = take_argument(Argument::Shape::address);
    if (address.size() != 1) refuse();
    return read_address(address.front(), reference);
}

void Decoding::write(const Term& term, Type type) {
    Operand operand =
        register_operand(term.kind == Term::Kind::sink ? part_.body.new_register(type.width()) : term, type);
    operand.written = true;
    add(operand);
}

void Decoding::read(const Term& term, Type type) {
    if (term.kind == Term::Kind::reg) return add(register_operand(term, type));
    if (term.kind == Term::Kind::number)
        return read_constant(term.number.encoded(type.bytes(), type == f32 || type == f64), type);
    const std::optional<Place> place = place_of(term);
    if (!place) fail(fmt::format("uses {}, which is not defined or not supported", in_quotes(term.name)));
    if ((place->space == Space::local && !in_kernel()) || type.extend(place->address) != place->address)
        fail(fmt::format("cannot take the address of {}", in_quotes(term.name)));
    read_constant(place->address, type);
}

void Decoding::read_constant(std::uint64_t value, Type type) {
    add(constant_operand(linkage_, value, type));
}

void Decoding::take_operands(std::string_view signature) {
    const std::size_t equals = signature.find('=');
    for (const char letter : signature.substr(0, equals)) write(take_term(), type_for(letter));
    for (const char letter : signature.substr(equals + 1)) read(take_term(), type_for(letter));
}

const Term& Decoding::carry() {
    if (!part_.carry) part_.carry = part_.body.new_register(Width::predicate);
    return *part_.carry;
}

std::optional<Place> Decoding::place_of(const Term& term) const {
    std::optional<Place> place;
    if (term.kind == Term::Kind::variable) place = part_.places[term.index];
    if (const auto found = part_.symbols.find(term.name);
        term.kind == Term::Kind::name && found != part_.symbols.end())
        place = found->second;
    if (place) place->address += term.number.bits;
    return place;
}

Slice Decoding::passed(const Term& term) const {
    if (term.kind != Term::Kind::variable || part_.places[term.index].space != Space::local)
        fail("can pass only .param variables");
    return {static_cast<std::uint32_t>(part_.places[term.index].address),
            static_cast<std::uint32_t>(part_.body.variables[term.index].bytes)};
}

Jump Decoding::jump_to(const Term& label) const {
    if (label.kind != Term::Kind::label)
        fail(fmt::format("leads to {}, which is no label", in_quotes(label.name)));
    return {static_cast<std::int32_t>(label.index - (&statement_ - part_.body.statements.data()))};
}

unsigned Decoding::capability() const {
    return linkage_.capability != 0 ? linkage_.capability : part_.source->target;
}

void Decoding::require_capability(unsigned least) const {
    if (capability() >= least) return;
    fail(fmt::format("needs compute capability {}.{}, and the device has {}.{}", least / 10, least % 10,
                     capability() / 10, capability() % 10));
}

void Decoding::fail(std::string_view reason) const {
    const std::string_view path = statement_.location.path;
    const unsigned line = statement_.location.line;
    const std::string origin = path == part_.source->file_name
                                   ? ""
                                   : fmt::format(", from {}:{}", path.substr(path.rfind('/') + 1), line);
    constexpr std::size_t longest_name = 100;
    const std::string& name = linkage_.kernel.name;
    fail_at(part_.source->file_name, statement_.line,
            fmt::format("{} {} (kernel {}{}{})", in_quotes(statement_.opcode), reason,
                        name.substr(0, longest_name), name.size() > longest_name ? "..." : "", origin));
}

void Decoding::require_all_taken() const {
    if (!modifiers_.empty()) refuse();
    if (has_argument()) fail("has too many operands");
}

Operand Decoding::register_operand(const Term& term, Type type) const {
    if (term.kind != Term::Kind::reg)
        fail(fmt::format("needs a register, which {} is not", in_quotes(term.name)));
    const Width width = width_of(term);
    const bool wider = allows_wider_registers && width == Width::wide && type != pred;
    if ((width != type.width() && !wider) || (term.negated && type != pred))
        fail(fmt::format("cannot take {}, a register of another type", in_quotes(term.name)));
    return {.index = term.index, .width = width, .constant = false, .negated = term.negated, .type = type};
}

Type Decoding::type_for(char letter) const {
    const Modifiers& how = instruction.how;
    switch (letter) {
        case 't': return how.type;
        case 's': return how.source_type;
        case 'u': return u32;
        case 'p': return pred;
        default: break;
    }
    if (how.type.bits == 64 || how.type == pred) refuse();
    return {how.type.kind, static_cast<std::uint8_t>(2 * how.type.bits)};
}

void Decoding::add(const Operand& operand) {
    if (instruction.operand_count == Instruction::max_operands) fail("has too many operands");
    if (instruction.operand_count == instruction.operands.size()) instruction.operands.emplace_back();
    instruction.operands[instruction.operand_count++] = operand;
}

}  // namespace slicebank::gpu::ptx
