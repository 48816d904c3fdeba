// wgmma. Each of a group's four warps computes 16 rows as it issues, and a wait joins them.
#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include <fmt/core.h>

#include "models/gpu/ptx/asynchronous/in_flight.hpp"
#include "models/gpu/ptx/semantics/addresses.hpp"
#include "models/gpu/ptx/semantics/rendezvous.hpp"
#include "models/gpu/ptx/tensor/arithmetic.hpp"
#include "models/gpu/ptx/tensor/tensor.hpp"

namespace slicebank::gpu::ptx {
namespace {

constexpr unsigned group_warps = 4;
constexpr unsigned most_columns = 256;

/// The operands are D twice, written and read; then A or its descriptor, B's descriptor, and whether D is
/// added.
struct GroupProduct {
    Arithmetic how;
    unsigned columns = 0;
    bool a_in_registers = false;
    bool a_is_transposed = false;
    bool b_is_transposed = false;

    unsigned sums() const { return columns / tile_rows * tiles_of_sums(how.d); }
};

/// A matrix in shared memory, by its descriptor.
class SharedMatrix {
public:
    SharedMatrix(const Execution& execution, unsigned operand, bool is_transposed)
        : execution_(execution),
          descriptor_(execution.warp.registers.read<std::uint64_t>(execution.operand(operand))[0]),
          is_transposed_(is_transposed),
          pitch_(descriptor_ >> 62U == 0 ? row_bytes : 256U >> (descriptor_ >> 62U)) {}

    std::uint32_t start() const { return field(0); }

    /// Of those eight rows of A or columns of B, the first or the second 16 bytes along k.
    Tile tile(unsigned eighth, unsigned step) const {
        const unsigned chunks = pitch_ / row_bytes;
        const std::uint32_t leading = field(16);
        const std::uint32_t stride = field(32);
        std::uint32_t first = start();
        if (chunks == 1) {
            first += eighth * stride + step * leading;
        } else if (is_transposed_) {
            first += eighth % chunks * row_bytes + eighth / chunks * leading + step * stride;
        } else {
            first += eighth * stride + step * row_bytes;
        }
        const auto base_offset = static_cast<std::uint32_t>(descriptor_ >> 49U & 7U);
        Tile tile;
        std::array<std::uint32_t, tile_rows> offsets;
        for (unsigned row = 0; row < tile_rows; ++row) {
            const std::uint32_t plain = first + row * pitch_;
            offsets[row] = plain ^ ((plain / 128 - base_offset) & (chunks - 1)) * row_bytes;
            read(offsets[row], &tile[std::size_t{row} * row_words]);
        }
        if (const auto& watcher = execution_.warp.block.watcher) watcher->read_rows(execution_, offsets);
        return is_transposed_ ? transposed(tile) : tile;
    }

private:
    std::uint32_t field(unsigned lowest) const {
        return static_cast<std::uint32_t>(descriptor_ >> lowest & low_bits(14)) * 16;
    }

    void read(std::uint32_t address, std::uint32_t* row) const {
        const Block& block = execution_.warp.block;
        if (address + row_bytes > block.shared.size())
            bytes_at(execution_, 0, {.space = Space::shared, .bytes = row_bytes}, address, row_bytes);
        std::uint32_t unwritten = 0;
        if (!block.unwritten.empty())
            std::memcpy(&unwritten, &block.unwritten[address / 4], sizeof unwritten);
        if (unwritten != 0) track_words(execution_, 0, Access::load, address, row_bytes);
        std::memcpy(row, &block.shared[address], row_bytes);
    }

    const Execution& execution_;
    std::uint64_t descriptor_;
    bool is_transposed_;
    /// From row to row of a tile, which is what the swizzle spans.
    unsigned pitch_;
};

std::span<Warp> group_of(const Execution& execution) {
    const std::span<Warp> rest =
        execution.warp.block.warps().subspan(std::size_t{execution.warp.index} / group_warps * group_warps);
    if (rest.size() < group_warps)
        execution.fail(Diagnostic::Kind::deadlock, 0,
                       fmt::format("needs a warpgroup, but has only {} of its 4 warps", rest.size()));
    return rest.first(group_warps);
}

void multiply_in_group(Execution& execution) {
    if (!gather_whole_warp(execution)) return;
    group_of(execution);
    const auto& product = execution.instruction.planned<GroupProduct>();
    Registers& registers = execution.warp.registers;
    const unsigned sums = product.sums();
    const unsigned last = execution.instruction.operand_count - 1U;

    std::array<Tile, 4> a;
    for (unsigned i = 0; i < a.size(); ++i) {
        a[i] = product.a_in_registers ? registers.read<std::uint32_t>(execution.operand(2 * sums + i))
                                      : SharedMatrix(execution, 2 * sums, product.a_is_transposed)
                                            .tile(execution.warp.index % group_warps * 2 + i % 2, i / 2);
    }
    const SharedMatrix b(execution, last - 1, product.b_is_transposed);
    const bool accumulates = registers.predicate(execution.operand(last)) != 0;
    const unsigned each = tiles_of_sums(product.how.d);
    static constexpr Tile zeros{};
    std::array<Tile, most_columns / 2> results;
    for (unsigned eighth = 0; eighth < product.columns / tile_rows; ++eighth) {
        const std::array columns{b.tile(eighth, 0), b.tile(eighth, 1)};
        ProductSources sources{{a.data(), &a[1], &a[2], &a[3]}, {columns.data(), &columns[1]}, {}};
        for (unsigned i = 0; i < each; ++i)
            sources.c[i] = accumulates
                               ? &registers.read<std::uint32_t>(execution.operand(sums + eighth * each + i))
                               : &zeros;
        multiply_add(product.how, sources, std::span(results).subspan(std::size_t{eighth} * each));
    }
    for (unsigned i = 0; i < sums; ++i) registers.row<std::uint32_t>(execution.operand(i)) = results[i];

    // The four warps are taken to share one reading of B.
    const unsigned rows = product.columns / group_warps + (product.a_in_registers ? 0 : 2 * tile_rows);
    stream(execution.traffic, Access::load, b.start(), rows * 2 * row_bytes);
    execution.traffic.completion = &in_flight_of(execution.warp).products.latest;
}

void commit_products(Execution& execution) {
    if (!gather_whole_warp(execution)) return;
    in_flight_of(execution.warp).products.commit();
    if (const auto& watcher = execution.warp.block.watcher)
        watcher->arrive(execution.warp, Watcher::warpgroups + execution.warp.index / group_warps);
    execution.released |= execution.warp.block.wake();
}

/// One thread often frees a buffer for its whole group, so the other warps must have read it too.
bool are_products_done(Execution& execution) {
    const std::uint64_t committed = in_flight_of(execution.warp).products.count();
    const std::uint64_t due =
        committed - std::min(committed, execution.warp.registers.get(execution.operand(0), 0));
    std::uint64_t completion = 0;
    for (Warp& warp : group_of(execution)) {
        const Groups& products = in_flight_of(warp).products;
        if (products.count() < due) return false;
        completion = std::max(completion, products.completion_of_first(due));
    }
    execution.warp.held_until = completion;
    if (const auto& watcher = execution.warp.block.watcher)
        watcher->pass(execution.warp, Watcher::warpgroups + execution.warp.index / group_warps);
    return true;
}

void wait_for_products(Execution& execution) {
    if (gather_whole_warp(execution) && !are_products_done(execution))
        execution.warp.block.suspend(execution, are_products_done, false);
}

bool is_group_product(Shape shape, const Arithmetic& how) {
    const unsigned bits = bits_of(how.a);
    if (shape.m != 64 || shape.n % tile_rows != 0 || shape.k * bits != 256 || bits != bits_of(how.b))
        return false;
    if (is_integer(how.a)) return is_integer(how.b) && (bits == 8 || bits == 1) && how.d == Element::int32;
    if (is_float8(how.a) ? !is_float8(how.b) : how.a != how.b || how.a == Element::float32 || bits == 64)
        return false;
    return how.d == Element::float32 ||
           (how.d == Element::f16 && (how.a == Element::f16 || is_float8(how.a)));
}

/// Returns whether the next argument is `yes`.
bool take_choice(Decoding& decoding, std::int64_t no, std::int64_t yes) {
    const Term& term = decoding.take_term();
    const auto value = static_cast<std::int32_t>(term.number.bits);
    if (term.kind != Term::Kind::number || (value != no && value != yes))
        decoding.fail(fmt::format("has an operand that must be {} or {}", no, yes));
    return value == yes;
}

void decode_group_product(Decoding& decoding) {
    refuse_other_products(decoding);
    const Shape shape = take_shape(decoding);
    GroupProduct product{.columns = shape.n};
    Arithmetic& how = product.how;
    how.c = how.d = take_element(decoding);
    how.a = take_element(decoding);
    how.b = take_element(decoding);
    if (!is_group_product(shape, how) || (how.a == Element::b1 && !decoding.is("wgmma.and.popc")))
        decoding.refuse();
    how.saturates = is_integer(how.a) && decoding.take("satfinite");
    how.depth = 2;
    how.round_as(90, true);

    const std::vector<Term>& sums = take_fragment(decoding, product.sums());
    for (const Term& term : sums) decoding.write(term, u32);
    for (const Term& term : sums) decoding.read(term, u32);
    product.a_in_registers = decoding.next_is(Argument::Shape::vector);
    for (const Term& term : take_fragment(decoding, product.a_in_registers ? 4 : 1))
        decoding.read(term, product.a_in_registers ? u32 : u64);
    decoding.read(decoding.take_term(), u64);
    decoding.take_operands("=p");
    for (unsigned factor = 0; factor < 2 && !is_integer(how.a); ++factor)
        how.negates = how.negates != take_choice(decoding, 1, -1);
    if (bits_of(how.a) == 16) {
        product.a_is_transposed = !product.a_in_registers && take_choice(decoding, 0, 1);
        product.b_is_transposed = take_choice(decoding, 0, 1);
    }
    Instruction& instruction = decoding.instruction;
    instruction.behaviour = multiply_in_group;
    instruction.unit = Unit::memory;
    instruction.tensor = how.work(2 * tile_rows * shape.n);
    instruction.plan = std::make_shared<GroupProduct>(product);
}

}  // namespace

bool decode_warpgroup_product(Decoding& decoding) {
    if (!decoding.is("wgmma.sync.aligned")) return false;
    decoding.require_capability(90);
    Instruction& instruction = decoding.instruction;
    instruction.unit = Unit::integer;
    if (decoding.take("mma_async")) {
        decode_group_product(decoding);
    } else if (decoding.take("commit_group")) {
        instruction.behaviour = commit_products;
    } else if (decoding.take("wait_group")) {
        decoding.take_operands("=u");
        instruction.behaviour = wait_for_products;
        instruction.holds_warp = true;
    } else if (decoding.take("fence")) {
        instruction.behaviour = [](Execution& /*unused*/) {};
    } else {
        decoding.refuse();
    }
    return true;
}

}  // namespace slicebank::gpu::ptx
