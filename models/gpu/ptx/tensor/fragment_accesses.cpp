// wmma.load and wmma.store, as the ldmatrix, ld, st and movmatrix that ptxas 13.0 makes of them.
#include <algorithm>
#include <array>
#include <memory>
#include <set>
#include <string>

#include <fmt/core.h>

#include "models/gpu/ptx/state/warp.hpp"
#include "models/gpu/ptx/tensor/tensor.hpp"
#include "models/gpu/ptx/tensor/tile.hpp"

namespace slicebank::gpu::ptx {
namespace {

/// Of our own instruction that gives each lane its address, so no text can spell it. Its arguments are the
/// result, the matrix's address, its stride, the bits of an element, and each lane's line and place in it.
constexpr std::string_view address_opcode = "wmma's address";
constexpr std::size_t most_split_statements = 2'000'000;

/// In memory, a matrix is lines of elements: its rows or its columns.
struct Spot {
    unsigned line = 0;
    unsigned place = 0;
};

struct Spots {
    Row<std::uint32_t> lines;
    Row<std::uint32_t> offsets;
    unsigned bits;
};

template <class Address>
void find_addresses(Execution& execution) {
    const auto& spots = execution.instruction.planned<Spots>();
    Registers& registers = execution.warp.registers;
    const Row<Address>& bases = registers.read<Address>(execution.operand(1));
    const std::uint64_t stride = registers.read<std::uint32_t>(execution.operand(2))[execution.first_lane()];
    const auto pitch = static_cast<Address>(stride * spots.bits / 8);
    Row<Address> addresses;
    for (unsigned lane = 0; lane < warp_size; ++lane)
        addresses[lane] = bases[lane] + spots.lines[lane] * pitch + spots.offsets[lane];
    registers.write(execution.operand(0), addresses, execution.lanes);
}

/// What the opcode of a wmma.load or wmma.store says.
struct Fragment {
    char matrix = 0;
    std::string_view layout;
    std::string_view space;
    Shape shape;
    Element element = Element::f16;

    bool is_factor() const { return matrix == 'a' || matrix == 'b'; }
    /// The elements that a lane has of each tile.
    unsigned share() const { return is_factor() ? std::max(32 / bits_of(element), 1U) : 2; }
    /// Whether the rows of its tiles are the matrix's columns.
    bool is_turned() const { return matrix == 'b' || (!is_factor() && shape.n == 32); }
    /// Whether the rows of its tiles lie along the lines.
    bool is_along() const { return is_turned() == (layout == "col"); }
    unsigned rows() const { return is_turned() ? shape.n : shape.m; }
    unsigned row_length() const { return is_factor() ? shape.k : is_turned() ? shape.m : shape.n; }

    /// Each tile's first row, and its first place in that row, in the order of the registers.
    std::vector<Spot> tiles() const {
        // B of m16n16 is the right factor of two products; all else comes as upper and lower rows.
        const unsigned together =
            matrix == 'b' && shape.n == 16 ? tile_rows : std::min(rows(), 2 * tile_rows);
        std::vector<Spot> all;
        for (unsigned first = 0; first < rows(); first += together) {
            for (unsigned place = 0; place < row_length(); place += row_words * share()) {
                for (unsigned row = first; row < first + together; row += tile_rows)
                    all.push_back({row, place});
            }
        }
        return all;
    }

    std::size_t registers() const {
        if (is_factor() && element == Element::f16) return 8;
        return tiles().size() * (is_factor() || element == Element::f16 ? 1 : 2);
    }

    bool exists() const {
        if (is_factor()) return is_wmma_shape(shape, element) && (bits_of(element) >= 8 || is_along());
        const auto goes_with = [&](Element sum, Element factor) {
            return element == sum && is_wmma_shape(shape, factor);
        };
        return goes_with(Element::f16, Element::f16) || goes_with(Element::float32, Element::f16) ||
               goes_with(Element::float32, Element::tf32) || goes_with(Element::float64, Element::float64) ||
               goes_with(Element::int32, Element::s8) || goes_with(Element::int32, Element::s4) ||
               goes_with(Element::int32, Element::b1);
    }
};

/// Nothing for any other opcode, or a malformed one, which is then refused as it stands.
std::optional<Fragment> fragment_of(std::string_view opcode) {
    const bool stores = opcode.starts_with("wmma.store.");
    if (!stores && !opcode.starts_with("wmma.load.")) return std::nullopt;
    Fragment fragment;
    std::optional<Element> element;
    for (std::size_t dot = opcode.find('.', 5); dot != std::string_view::npos;) {
        const std::size_t start = dot + 1;
        dot = opcode.find('.', start);
        const std::string_view name = opcode.substr(start, dot - start);
        if (stores ? name == "d" : name == "a" || name == "b" || name == "c") {
            fragment.matrix = name[0];
        } else if (name == "row" || name == "col") {
            fragment.layout = name;
        } else if (name == "global" || space_named(name) == Space::shared) {
            fragment.space = name == "global" ? ".global" : ".shared";
        } else if (const std::optional<Shape> shape = shape_named(name)) {
            fragment.shape = *shape;
        } else if (!element && element_named(name)) {
            element = element_named(name);
        } else if (name != "sync" && name != "aligned") {
            return std::nullopt;
        }
    }
    if (fragment.matrix == 0 || fragment.layout.empty() || !element) return std::nullopt;
    fragment.element = *element;
    return fragment.exists() ? std::optional(fragment) : std::nullopt;
}

/// A statement has only a view of its opcode.
std::string_view lasting(const std::string& opcode) {
    static const std::set<std::string> opcodes = [] {
        std::set<std::string> all;
        for (const char* space : {"", ".global", ".shared"}) {
            for (const char* type : {".u8", ".b32", ".b64", ".v2.b32", ".v2.b64"})
                all.insert({fmt::format("ld{}{}", space, type), fmt::format("st{}{}", space, type)});
        }
        for (const char* form : {"x1", "x2", "x4", "x2.trans", "x4.trans"})
            all.insert(fmt::format("ldmatrix.sync.aligned.m8n8.{}.shared.b16", form));
        return all;
    }();
    return *opcodes.find(opcode);
}

class Splitter {
public:
    Splitter(const Statement& whole, const Fragment& fragment, Body& body, std::vector<Statement>& out)
        : whole_(whole),
          fragment_(fragment),
          body_(body),
          out_(out),
          first_(out.size()),
          stores_(fragment.matrix == 'd') {}

    /// Returns false, having added nothing, if the arguments do not fit.
    bool split() {
        if (!take_arguments()) return false;
        const std::vector<Spot> tiles = fragment_.tiles();
        const unsigned bits = bits_of(fragment_.element);
        const bool by_matrices = fragment_.is_factor() && fragment_.space == ".shared" &&
                                 (bits == 16 || (bits < 16 && fragment_.is_along()));
        const std::size_t at_once = by_matrices ? std::min<std::size_t>(tiles.size(), bits == 16 ? 4 : 2) : 1;
        const std::size_t each = fragment_.is_factor() || bits == 16 ? 1 : 2;
        for (std::size_t i = 0; i < tiles.size(); i += at_once) {
            const std::span<const Term> values = values_.subspan(i * each, at_once * each);
            by_matrices ? load_matrices(std::span(tiles).subspan(i, at_once), values)
                        : access_tile(tiles[i], values);
        }
        for (std::size_t i = tiles.size() * each; i < values_.size(); ++i)
            add("mov.b32", {single(values_[i]), single(values_[i % tiles.size()])});
        return true;
    }

private:
    static Argument single(const Term& term) { return {Argument::Shape::single, {term}}; }
    static Argument vector(std::span<const Term> terms) {
        return {Argument::Shape::vector, {terms.begin(), terms.end()}};
    }
    static Term number(std::uint64_t value) { return {.number = {.bits = value}}; }

    bool take_arguments() {
        const std::vector<Argument>& arguments = whole_.arguments;
        if (arguments.size() < 2 || arguments.size() > 3) return false;
        const Argument& address = arguments[stores_ ? 0 : 1];
        const Argument& values = arguments[stores_ ? 1 : 0];
        if (address.shape != Argument::Shape::address || address.terms.size() != 1 ||
            values.shape == Argument::Shape::address || values.terms.size() != fragment_.registers() ||
            (arguments.size() == 3 && arguments[2].shape != Argument::Shape::single))
            return false;
        base_ = address.terms[0];
        values_ = values.terms;
        stride_ = arguments.size() == 3
                      ? arguments[2].terms[0]
                      : number(fragment_.is_along() ? fragment_.row_length() : fragment_.rows());
        // A load may overwrite the registers of its own address.
        for (Term* term : {&base_, &stride_}) {
            const auto is_same = [&](const Term& value) {
                return value.kind == Term::Kind::reg && value.index == term->index;
            };
            if (stores_ || term->kind != Term::Kind::reg || std::ranges::none_of(values_, is_same)) continue;
            Term kept = body_.new_register(body_.registers[term->index]);
            add(body_.registers.back() == Width::wide ? "mov.b64" : "mov.b32", {single(kept), single(*term)});
            term->index = kept.index;
        }
        return true;
    }

    void add(std::string_view opcode, std::vector<Argument> arguments) {
        const bool is_first = out_.size() == first_;
        out_.push_back({opcode, whole_.guard, std::move(arguments), whole_.line, whole_.location,
                        is_first && whole_.forbids_unrolling, !is_first});
    }

    template <class SpotOf>
    Argument address(SpotOf spot_of) {
        // Six bytes describe each: lane 0's value, and what each bit of a lane's number adds to it.
        const Spot origin = spot_of(0);
        std::uint64_t lines = origin.line;
        std::uint64_t places = origin.place;
        for (unsigned bit = 0; bit < 5; ++bit) {
            lines |= std::uint64_t{spot_of(1U << bit).line - origin.line} << 8 * (bit + 1);
            places |= std::uint64_t{spot_of(1U << bit).place - origin.place} << 8 * (bit + 1);
        }
        const bool in_register = base_.kind == Term::Kind::reg;
        Term result = body_.new_register(in_register ? body_.registers[base_.index] : Width::wide);
        add(address_opcode,
            {single(result), single(base_), single(stride_), single(number(bits_of(fragment_.element))),
             single(number(lines)), single(number(places))});
        if (in_register) result.number = base_.number;
        return {Argument::Shape::address, {result}};
    }

    void load_matrices(std::span<const Spot> tiles, std::span<const Term> values) {
        const bool along = fragment_.is_along();
        const Argument rows = address([&](unsigned lane) {
            const auto [row, place] = tiles[lane / tile_rows % tiles.size()];
            return along ? Spot{row + lane % tile_rows, place} : Spot{place + lane % tile_rows, row};
        });
        add(lasting(fmt::format("ldmatrix.sync.aligned.m8n8.x{}{}.shared.b16", tiles.size(),
                                along ? "" : ".trans")),
            {vector(values), rows});
    }

    void access(std::string_view type, const Argument& at, std::span<const Term> values) {
        const std::string_view opcode = lasting(fmt::format(
            "{}{}{}{}", stores_ ? "st" : "ld", fragment_.space, values.size() == 2 ? ".v2" : "", type));
        add(opcode, {stores_ ? at : vector(values), stores_ ? vector(values) : at});
    }

    void access_tile(Spot tile, std::span<const Term> values) {
        const unsigned bits = bits_of(fragment_.element);
        const unsigned share = fragment_.share();
        const std::string_view type = bits == 64 ? ".b64" : ".b32";
        const auto by_rows = [&](Spot first) {
            return address([&](unsigned lane) {
                return Spot{first.line + lane / row_words, first.place + lane % row_words * share};
            });
        };
        const auto element = [&](unsigned i) {
            return address([&](unsigned lane) {
                return Spot{tile.place + lane % row_words * share + i, tile.line + lane / row_words};
            });
        };
        if (fragment_.is_along()) return access(type, by_rows(tile), values);
        if (bits == 16) {
            constexpr std::string_view transposition = "movmatrix.sync.aligned.m8n8.trans.b16";
            const std::array turned{body_.new_register(Width::word)};
            if (stores_) add(transposition, {single(turned[0]), single(values[0])});
            access(type, by_rows({tile.place, tile.line}), turned);
            if (!stores_) add(transposition, {single(values[0]), single(turned[0])});
        } else if (bits == 8) {
            std::array<Term, 4> bytes;
            for (unsigned i = 0; i < share; ++i) {
                bytes.at(i) = body_.new_register(Width::word);
                access(".u8", element(i), std::span(bytes).subspan(i, 1));
            }
            add("mov.b32", {single(values[0]), vector(bytes)});
        } else {
            for (unsigned i = 0; i < share; ++i) access(type, element(i), values.subspan(i, 1));
        }
    }

    const Statement& whole_;
    Fragment fragment_;
    Body& body_;
    std::vector<Statement>& out_;
    std::size_t first_;
    bool stores_;
    Term base_;
    Term stride_;
    std::span<const Term> values_;
};

Row<std::uint32_t> lane_steps(std::uint64_t steps, unsigned bits) {
    Row<std::uint32_t> values;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        std::uint64_t value = steps & 255U;
        for_each_lane(lane, [&](unsigned bit) { value += steps >> 8 * (bit + 1) & 255U; });
        values[lane] = static_cast<std::uint32_t>(value * bits / 8);
    }
    return values;
}

}  // namespace

void split_fragment_accesses(Body& body, std::string_view file_name) {
    if (std::ranges::none_of(body.statements,
                             [](const Statement& each) { return each.mnemonic() == "wmma"; }))
        return;
    std::vector<Statement> out;
    std::vector<std::uint32_t> starts;
    for (Statement& statement : body.statements) {
        starts.push_back(static_cast<std::uint32_t>(out.size()));
        if (out.size() > most_split_statements)
            fail_at(file_name, statement.line,
                    fmt::format("a function may have at most {} instructions", most_split_statements));
        const std::optional<Fragment> fragment = fragment_of(statement.opcode);
        if (!fragment || !Splitter(statement, *fragment, body, out).split())
            out.push_back(std::move(statement));
    }
    for (Statement& statement : out) {
        for (Argument& argument : statement.arguments) {
            for (Term& term : argument.terms) {
                if (term.kind == Term::Kind::label) term.index = starts[term.index];
            }
        }
    }
    body.statements = std::move(out);
}

bool addresses_fragment(const Instruction& instruction) {
    return instruction.behaviour == find_addresses<std::uint32_t> ||
           instruction.behaviour == find_addresses<std::uint64_t>;
}

bool decode_fragment_address(Decoding& decoding) {
    if (!decoding.is(address_opcode)) return false;
    const Term& result = decoding.take_term();
    const bool wide = decoding.width_of(result) == Width::wide;
    decoding.write(result, wide ? u64 : u32);
    decoding.read(decoding.take_term(), wide ? u64 : u32);
    decoding.take_operands("=u");
    const auto bits = static_cast<unsigned>(decoding.take_term().number.bits);
    const std::uint64_t lines = decoding.take_term().number.bits;
    Instruction& instruction = decoding.instruction;
    instruction.plan = std::make_shared<Spots>(
        Spots{lane_steps(lines, 8), lane_steps(decoding.take_term().number.bits, bits), bits});
    instruction.behaviour = wide ? find_addresses<std::uint64_t> : find_addresses<std::uint32_t>;
    // Machine code works a lane's offset out once, and has the rest in the accesses.
    instruction.unit = Unit::none;
    instruction.self_contained = true;
    return true;
}

}  // namespace slicebank::gpu::ptx
