// cp.async and its groups. A copy's operands are its target, its source, and how much of that it reads.
#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "models/gpu/ptx/asynchronous/asynchronous.hpp"
#include "models/gpu/ptx/asynchronous/in_flight.hpp"
#include "models/gpu/ptx/semantics/addresses.hpp"

namespace slicebank::gpu::ptx {
namespace {

/// Zeros fill what a lane does not read. It may stop short at the very end of an allocation.
void read_part(Execution& execution, const Address& source, unsigned lane, LaneCopies& copy) {
    const Operand& size = execution.operand(2);
    const std::uint64_t bytes =
        size.type == pred ? 0 : static_cast<std::uint32_t>(execution.warp.registers.get(size, lane));
    if (bytes > copy.bytes)
        execution.fail(Diagnostic::Kind::address, lane,
                       fmt::format("asks for {} bytes in a copy of {}", bytes, copy.bytes));
    copy.data[lane] = {};
    if (bytes == 0) return;
    std::ranges::copy(source.bytes(execution, lane, bytes), copy.data[lane].begin());
    GlobalRequest& request = execution.traffic.global;
    request.addresses[lane] = source.of(execution, lane);
    request.lanes |= 1U << lane;
    request.access = Access::load;
    request.bytes = copy.bytes;
}

template <unsigned bytes>
void copy_lanes(Execution& execution) {
    const Reference& target = execution.instruction.reference;
    Block& block = execution.warp.block;
    Traffic& traffic = execution.traffic;
    Pointers pointers;
    locate(execution, pointers);

    LaneCopies& copy = in_flight_of(execution.warp).start_copy(block);
    std::ranges::copy(traffic.shared.addresses, copy.targets.begin());
    copy.bytes = bytes;
    copy.instruction = &execution.instruction;
    Address source;
    source.reference = {.offset = target.source_offset, .space = Space::global, .bytes = bytes};
    source.operand = 1;
    const Registers& registers = execution.warp.registers;
    const Operand& size = execution.operand(2);
    const auto reads_all = [&](unsigned lane) { return registers.read<std::uint32_t>(size)[lane] == bytes; };
    const LaneMask whole =
        execution.lanes & (size.type == pred ? ~registers.predicate(size) : lanes_where(reads_all));
    if (whole != 0) locate_also(execution, source.reference, execution.operand(1), whole, pointers);
    for_each_lane(whole, [&](unsigned lane) {
        std::memcpy(copy.data[lane].data(), pointer_of(pointers, lane), bytes);
    });
    for_each_lane(execution.lanes & ~whole, [&](unsigned lane) { read_part(execution, source, lane, copy); });

    copy.lanes = execution.lanes;
    for_each_lane(block.unwritten.empty() ? 0 : copy.lanes, [&](unsigned lane) {
        std::fill_n(&block.unwritten[copy.targets[lane] / 4], bytes / 4, Block::awaits_copy);
    });
    traffic.local = false;
    traffic.coherent = target.route == Route::copy_past_l1;
    traffic.completion = &copy.completion;
}

/// Each thread has groups of its own, but the time goes by the warp's, as on a card.
void commit_copies(Execution& execution) {
    WarpInFlight& own = in_flight_of(execution.warp);
    for_each_lane(execution.lanes, [&](unsigned lane) { ++own.committed[lane]; });
    own.completion_of_copies();
    own.copy_groups.commit();
}

void wait_for_copies(Execution& execution) {
    WarpInFlight& own = in_flight_of(execution.warp);
    const std::uint32_t pending =
        execution.warp.registers.read<std::uint32_t>(execution.operand(0))[execution.first_lane()];
    own.finish_copies(execution.warp.block, [&](const LaneCopies& copy) {
        const LaneMask due = execution.lanes & lanes_where([&](unsigned lane) {
                                 return own.committed[lane] - copy.groups[lane] > pending;
                             });
        if (const auto& watcher = execution.warp.block.watcher)
            watcher->finish_copy(execution.warp, due, copy);
        return due;
    });
    execution.warp.held_until = own.copy_groups.completion_but_for(pending);
}

void wait_for_all_copies(Execution& execution) {
    commit_copies(execution);
    wait_for_copies(execution);
}

void decode_lane_copy(Decoding& decoding) {
    const std::optional<std::uint8_t> past_l1 = decoding.take_one_of({"ca", "cg"});
    if (!past_l1 || take_next_space(decoding) != Space::shared || take_next_space(decoding) != Space::global)
        decoding.refuse();
    const bool has_policy = take_cache_hints(decoding);
    const Address target(decoding, {.space = Space::shared});
    const Address source(decoding, {.space = Space::global});
    if (target.reference.space != Space::shared || source.reference.space != Space::global)
        decoding.fail("copies only from global to shared memory");
    const Term& size = decoding.take_term();
    const std::uint64_t bytes = size.kind == Term::Kind::number ? size.number.bits : 0;
    if (bytes != 16 && (*past_l1 != 0 || (bytes != 4 && bytes != 8)))
        decoding.fail(*past_l1 != 0 ? "copies 16 bytes" : "copies 4, 8 or 16 bytes");

    std::vector<Term> rest;
    while (decoding.has_argument()) rest.push_back(decoding.take_term());
    if (has_policy && !rest.empty()) rest.pop_back();
    if (rest.size() > 1) decoding.fail("has too many operands");
    const Term& read = rest.empty() ? size : rest.front();
    decoding.read(read,
                  read.kind == Term::Kind::reg && decoding.width_of(read) == Width::predicate ? pred : u32);

    Instruction& instruction = decoding.instruction;
    instruction.reference = {.offset = target.reference.offset,
                             .source_offset = source.reference.offset,
                             .space = Space::shared,
                             .access = Access::store,
                             .bytes = static_cast<std::uint8_t>(bytes),
                             .route = *past_l1 != 0 ? Route::copy_past_l1 : Route::copy};
    instruction.behaviour = bytes == 16 ? copy_lanes<16> : bytes == 8 ? copy_lanes<8> : copy_lanes<4>;
    instruction.unit = Unit::memory;
}

}  // namespace

bool decode_copy(Decoding& decoding) {
    if (!decoding.is("cp.async")) return false;
    decoding.require_capability(80);
    Instruction& instruction = decoding.instruction;
    instruction.unit = Unit::integer;
    if (decoding.take("commit_group")) {
        instruction.behaviour = commit_copies;
    } else if (decoding.take("wait_group")) {
        decoding.take_operands("=u");
        instruction.behaviour = wait_for_copies;
        instruction.holds_warp = true;
    } else if (decoding.take("wait_all")) {
        decoding.read_constant(0, u32);
        instruction.behaviour = wait_for_all_copies;
        instruction.holds_warp = true;
    } else {
        decode_lane_copy(decoding);
    }
    return true;
}

}  // namespace slicebank::gpu::ptx
