// cp.async.bulk and cp.reduce.async.bulk, of consecutive bytes or of a tensor's box.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <memory>

#include <fmt/core.h>

#include "models/gpu/ptx/asynchronous/box.hpp"
#include "models/gpu/ptx/asynchronous/mbarrier.hpp"
#include "models/gpu/ptx/semantics/addresses.hpp"
#include "models/gpu/ptx/semantics/formula.hpp"

namespace slicebank::gpu::ptx {
namespace {

/// A reduction is the instruction's formula. The last operand is the mask of the blocks that get the data.
struct BulkCopy {
    Address shared;
    /// Of the bytes in global memory, or of their tensor map.
    Address far;
    Address barrier;
    /// The operand of the size, or the first of the coordinates.
    unsigned extent = 0;
    /// 0 without a tensor.
    unsigned rank = 0;
    bool stores = false;
};

/// One lane's copy.
class Transfer {
public:
    Transfer(Execution& execution, unsigned lane)
        : execution_(execution), lane_(lane), copy_(execution.instruction.planned<BulkCopy>()) {
        if (word(execution.instruction.operand_count - 1U) != 1)
            fail(Diagnostic::Kind::address, "copies to other blocks, but its cluster has only one");
        const std::uint64_t size = copy_.rank == 0 ? take_range() : take_box();
        address = copy_.shared.shared_offset(execution, lane, size);
        bytes = static_cast<std::uint32_t>(size);
        if (box_) pieces = box_->pieces();
    }

    /// Returns where the time of its completion goes.
    std::uint64_t* load() {
        Mbarrier barrier(execution_, lane_, copy_.barrier);
        PhaseInFlight& phase = barrier.copies(barrier.state().parity);
        if (bytes == 0) return &phase.completion;
        show(Space::shared, Access::store, {address, bytes});
        const std::span<std::byte> contents = phase.start_copy(
            execution_.warp.block,
            {address, bytes, &execution_.instruction, execution_.warp.index * warp_size + lane_});
        if (box_) box_->fill(contents);
        for (const Box::Piece& piece : pieces)
            std::ranges::copy(in_global_memory(piece, Access::load), &contents[piece.offset]);
        if (box_) {
            box_->convert(contents);
            box_->swizzle(contents, address);
        }
        barrier.expect_bytes(-std::int64_t{bytes});
        return &phase.completion;
    }

    std::uint64_t* store() {
        show(Space::shared, Access::load, {address, bytes});
        track_words(execution_, lane_, Access::load, address, bytes);
        const auto held = std::span(execution_.warp.block.shared).subspan(address, bytes);
        std::vector<std::byte> contents(held.begin(), held.end());
        if (box_) box_->swizzle(contents, address);
        for (const Box::Piece& piece : pieces) {
            const std::span<const std::byte> values = std::span(contents).subspan(piece.offset, piece.bytes);
            if (execution_.instruction.formula == nullptr) {
                std::ranges::copy(values, in_global_memory(piece, Access::store).begin());
            } else {
                reduce(values, in_global_memory(piece, Access::atomic));
            }
        }
        return &in_flight_of(execution_.warp).bulk_groups.latest;
    }

    /// In shared memory.
    std::uint32_t address = 0;
    std::uint32_t bytes = 0;
    std::vector<Box::Piece> pieces;

private:
    [[noreturn]] void fail(Diagnostic::Kind kind, std::string description) const {
        execution_.fail(kind, lane_, std::move(description));
    }

    std::uint32_t word(unsigned operand) const {
        const Operand& source = execution_.operand(operand);
        return static_cast<std::uint32_t>(source.type.extend(execution_.warp.registers.get(source, lane_)));
    }

    std::uint64_t take_range() {
        const std::uint32_t size = word(copy_.extent);
        if (size % 16 != 0)
            fail(Diagnostic::Kind::alignment,
                 fmt::format("copies {} bytes in bulk, which is no multiple of 16", size));
        if (size != 0) pieces.push_back({copy_.far.of(execution_, lane_), 0, size});
        return size;
    }

    std::uint64_t take_box() {
        TensorMap map;
        std::memcpy(&map, copy_.far.bytes(execution_, lane_, sizeof map).data(), sizeof map);
        std::array<std::int32_t, TensorMap::max_rank> corner{};
        for (unsigned i = 0; i < copy_.rank; ++i)
            corner.at(i) = static_cast<std::int32_t>(word(copy_.extent + i));
        const Box& box = box_.emplace(map, std::span(corner).first(copy_.rank));
        if (const std::string fault = box.fault(copy_.stores); !fault.empty())
            fail(Diagnostic::Kind::trap, "copies a box " + fault);
        return box.bytes();
    }

    void show(Space space, Access access, Traffic::Range range) const {
        if (const auto& watcher = execution_.warp.block.watcher)
            watcher->access(execution_, lane_, space, access, range);
    }

    std::span<std::byte> in_global_memory(const Box::Piece& piece, Access access) const {
        show(Space::global, access, {piece.address, piece.bytes});
        return bytes_at(execution_, lane_, {.space = Space::global, .access = access, .bytes = 16},
                        piece.address, piece.bytes);
    }

    void reduce(std::span<const std::byte> values, std::span<std::byte> targets) const {
        Modifiers how = execution_.instruction.how;
        if (box_) how.type = box_->element_type();
        how.flush = how.type == f32;
        const unsigned size = how.type.bytes();
        for (std::size_t i = 0; i < values.size(); i += size) {
            std::uint64_t old = 0;
            std::uint64_t value = 0;
            std::memcpy(&old, &targets[i], size);
            std::memcpy(&value, &values[i], size);
            value = execution_.instruction.formula({how, how.type.extend(old), how.type.extend(value), 0, 0});
            std::memcpy(&targets[i], &value, size);
        }
    }

    Execution& execution_;
    unsigned lane_;
    const BulkCopy& copy_;
    std::optional<Box> box_;
};

/// The copies of several lanes are timed as one.
void copy_in_bulk(Execution& execution) {
    const bool stores = execution.instruction.planned<BulkCopy>().stores;
    std::vector<Traffic::Range> ranges;
    std::uint32_t address = 0;
    std::uint32_t bytes = 0;
    std::uint64_t* completion = nullptr;
    for_each_lane(execution.lanes, [&](unsigned lane) {
        Transfer transfer(execution, lane);
        completion = stores ? transfer.store() : transfer.load();
        for (const Box::Piece& piece : transfer.pieces) ranges.push_back({piece.address, piece.bytes});
        if (bytes == 0) address = transfer.address;
        bytes += transfer.bytes;
    });
    stream(execution.traffic, stores ? Access::load : Access::store, address, bytes);
    execution.traffic.bulk = std::move(ranges);
    execution.traffic.completion = completion;
}

void commit_bulk_copies(Execution& execution) {
    in_flight_of(execution.warp).bulk_groups.commit();
}

void wait_for_bulk_copies(Execution& execution) {
    const std::uint64_t pending = execution.warp.registers.get(execution.operand(0), execution.first_lane());
    execution.warp.held_until = in_flight_of(execution.warp).bulk_groups.completion_but_for(pending);
}

template <bool least>
std::uint64_t extreme(const Inputs& in) {
    if (in.how.type.is_integral()) return least ? integer_min(in) : integer_max(in);
    const double a = to_double(in.a, in.how.type);
    const double b = to_double(in.b, in.how.type);
    return from_double(least ? std::fmin(a, b) : std::fmax(a, b), in.how.type);
}

void take_reduction(Decoding& decoding, bool has_tensor) {
    constexpr std::array<Formula, 8> formulas{
        [](const Inputs& in) { return in.how.type.is_floating() ? floating_sum(in) : in.a + in.b; },
        extreme<true>,
        extreme<false>,
        wrapping_increment,
        wrapping_decrement,
        bitwise_and,
        bitwise_or,
        bitwise_xor};
    const auto form = decoding.take_one_of({"add", "min", "max", "inc", "dec", "and", "or", "xor"});
    Instruction& instruction = decoding.instruction;
    if (!has_tensor) instruction.how.type = decoding.take_type();
    if (!form || instruction.how.type.bytes() < 2 || instruction.how.type.elements != 1) decoding.refuse();
    decoding.take("noftz");
    instruction.formula = formulas.at(*form);
}

/// `[address]`, or `[map, {coordinates}]`.
void take_far_side(Decoding& decoding, BulkCopy& copy) {
    if (copy.rank == 0) {
        copy.far = Address(decoding, {.space = Space::global});
        return;
    }
    const std::vector<Term>& terms = decoding.take_argument(Argument::Shape::address);
    if (terms.size() != copy.rank + 1) decoding.fail("has another number of coordinates than dimensions");
    copy.far = Address(decoding, terms.front(), {.bytes = 64});
    copy.extent = decoding.instruction.operand_count;
    for (const Term& coordinate : std::span(terms).subspan(1)) decoding.read(coordinate, s32);
}

void decode_bulk_transfer(Decoding& decoding, BulkCopy copy) {
    const Space to = take_next_space(decoding);
    const Space from = take_next_space(decoding);
    copy.stores = to == Space::global;
    if (to == Space::shared && from == Space::shared)
        decoding.fail("copies between the blocks of a cluster, which is not supported");
    const bool fits = copy.stores ? from == Space::shared && decoding.take("bulk_group")
                                  : to == Space::shared && from == Space::global &&
                                        decoding.take("mbarrier::complete_tx::bytes");
    if (!fits) decoding.refuse();
    if (copy.stores && decoding.take("reduce")) take_reduction(decoding, copy.rank != 0);
    const bool has_mask = !copy.stores && decoding.take("multicast::cluster");
    const bool has_policy = take_cache_hints(decoding);
    decoding.take("cta_group::1");

    if (copy.stores) take_far_side(decoding, copy);
    copy.shared = Address(decoding, {.space = Space::shared,
                                     .access = copy.stores ? Access::load : Access::store,
                                     .bytes = static_cast<std::uint8_t>(copy.rank == 0 ? 16 : 128)});
    if (!copy.stores) take_far_side(decoding, copy);
    if (copy.rank == 0) {
        copy.extent = decoding.instruction.operand_count;
        decoding.take_operands("=u");
    }
    if (!copy.stores) copy.barrier = Address(decoding, Mbarrier::in(Space::shared));
    has_mask ? decoding.read(decoding.take_term(), {Type::Kind::bits, 16}) : decoding.read_constant(1, u32);
    if (has_policy && decoding.has_argument()) decoding.take_term();

    if (copy.stores) decoding.instruction.reference = {.space = Space::global, .access = Access::store};
    decoding.instruction.behaviour = copy_in_bulk;
    decoding.instruction.unit = Unit::memory;
    decoding.instruction.plan = std::make_shared<BulkCopy>(copy);
}

}  // namespace

bool decode_bulk_copy(Decoding& decoding) {
    if (!decoding.is("cp.async.bulk")) return false;
    decoding.require_capability(90);
    Instruction& instruction = decoding.instruction;
    instruction.unit = Unit::integer;
    if (decoding.take("commit_group")) {
        instruction.behaviour = commit_bulk_copies;
        return true;
    }
    if (decoding.take("wait_group")) {
        decoding.take("read");
        decoding.take_operands("=u");
        instruction.behaviour = wait_for_bulk_copies;
        instruction.holds_warp = true;
        return true;
    }
    BulkCopy copy;
    if (decoding.take("tensor")) {
        const std::optional<std::uint8_t> rank = decoding.take_one_of({"1d", "2d", "3d", "4d", "5d"});
        if (!rank) decoding.refuse();
        copy.rank = *rank + 1U;
        decoding.take("tile");
        const auto is_mode = [](std::string_view name) {
            return name.starts_with("im2col") || name.starts_with("tile::");
        };
        if (const std::string_view mode = decoding.take_first(is_mode); !mode.empty())
            decoding.fail(fmt::format("has the mode {}, which is not supported", in_quotes(mode)));
    }
    if (decoding.is("cp.prefetch.L2.global")) {
        take_cache_hints(decoding);
        decoding.take_argument(Argument::Shape::address);
        while (decoding.has_argument()) decoding.take_term();
        instruction.behaviour = [](Execution& /*unused*/) {};
    } else {
        decode_bulk_transfer(decoding, copy);
    }
    return true;
}

}  // namespace slicebank::gpu::ptx
