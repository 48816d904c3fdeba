// Clusters of one block, and the small instructions that Hopper's kernels have around their copies.
#include <algorithm>

#include <fmt/core.h>

#include "models/gpu/ptx/asynchronous/asynchronous.hpp"
#include "models/gpu/ptx/asynchronous/in_flight.hpp"
#include "models/gpu/ptx/semantics/rendezvous.hpp"

namespace slicebank::gpu::ptx {
namespace {

void arrive_in_cluster(Execution& execution) {
    if (!gather_warp(execution)) return;
    ++in_flight_of(execution.warp).cluster_arrivals;
    if (const auto& watcher = execution.warp.block.watcher)
        watcher->arrive(execution.warp, Watcher::cluster_barrier);
    execution.released |= execution.warp.block.wake();
}

bool has_cluster_arrived(Execution& execution) {
    const std::uint64_t own = in_flight_of(execution.warp).cluster_arrivals;
    Block& block = execution.warp.block;
    const bool has_arrived = std::ranges::all_of(block.warps(), [&](Warp& warp) {
        return warp.state() == Warp::State::exited || in_flight_of(warp).cluster_arrivals >= own;
    });
    if (has_arrived && block.watcher) block.watcher->pass(execution.warp, Watcher::cluster_barrier);
    return has_arrived;
}

void wait_for_cluster(Execution& execution) {
    if (gather_warp(execution) && !has_cluster_arrived(execution))
        execution.warp.block.suspend(execution, has_cluster_arrived, false);
}

void map_address(Execution& execution) {
    Registers& registers = execution.warp.registers;
    for_each_lane(execution.lanes, [&](unsigned lane) {
        if (const std::uint32_t rank = registers.read<std::uint32_t>(execution.operand(2))[lane]; rank != 0)
            execution.fail(Diagnostic::Kind::address, lane,
                           fmt::format("names block {} of a cluster that has only one", rank));
        registers.set(execution.operand(0), lane, registers.get(execution.operand(1), lane));
    });
}

/// The operands are the leader's lane, whether a lane is that, and the mask.
void elect(Execution& execution) {
    const Rendezvous rendezvous(execution);
    const Row<LaneMask> masks = rendezvous.masks();
    Row<std::uint32_t> leaders;
    const LaneMask elected = lanes_where([&](unsigned lane) {
        leaders[lane] = lowest_lane((masks[lane] & rendezvous.lanes()) | 1U << lane);
        return leaders[lane] == lane;
    });
    rendezvous.write(0, leaders);
    rendezvous.write_predicate(1, elected);
}

void do_nothing(Execution& /*unused*/) {}

void give_zero(Execution& execution) {
    execution.warp.registers.fill(execution.operand(0), 0, execution.lanes);
}

/// Every access takes effect at once, so no fence has anything to order.
bool decode_fence(Decoding& decoding) {
    if (!decoding.is("fence.proxy") && !decoding.is("membar.proxy") && !decoding.is("fence.mbarrier_init") &&
        !decoding.is("fence.sync_restrict::shared::cta") &&
        !decoding.is("fence.sync_restrict::shared::cluster"))
        return false;
    decoding.take_one_of({"async", "async::generic", "alias", "tensormap::generic"});
    decoding.take_all_that_start("sync_restrict::");
    decoding.take_one_of({"acquire", "release"});
    decoding.take_one_of({"cta", "cluster", "gpu", "sys"});
    decoding.take_space();
    if (!decoding.has_argument()) return true;
    decoding.take_argument(Argument::Shape::address);
    decoding.take_term();
    return true;
}

bool decode_hint(Decoding& decoding) {
    decoding.instruction.behaviour = do_nothing;
    if (decoding.is("prefetch.tensormap")) {
        decoding.take_space();
        decoding.take_argument(Argument::Shape::address);
    } else if (decoding.is("createpolicy.b64")) {
        decoding.take_one_of({"fractional", "range", "cvt"});
        decoding.take_all_that_start("L2");
        decoding.take_space();
        decoding.write(decoding.take_term(), u64);
        while (decoding.has_argument()) decoding.take_single_or(Argument::Shape::address);
        decoding.instruction.behaviour = give_zero;
    } else if (decoding.is("setmaxnreg.sync.aligned.u32")) {
        if (!decoding.take_one_of({"inc", "dec"})) decoding.refuse();
        decoding.require_capability(90);
        decoding.take_operands("=u");
    } else if (!decode_fence(decoding)) {
        decoding.instruction.behaviour = nullptr;
    }
    return decoding.instruction.behaviour != nullptr;
}

Behaviour decode_in_cluster(Decoding& decoding) {
    if (decoding.is("barrier.cluster")) {
        decoding.take("aligned");
        decoding.take_one_of({"release", "acquire", "relaxed"});
        const std::optional<std::uint8_t> waits = decoding.take_one_of({"arrive", "wait"});
        if (!waits) decoding.refuse();
        decoding.instruction.holds_warp = true;
        return *waits != 0 ? wait_for_cluster : arrive_in_cluster;
    }
    if (const bool maps = decoding.is("mapa"); maps || decoding.is("getctarank")) {
        decoding.take("shared::cluster");
        decoding.instruction.how.type = decoding.take_type();
        if (decoding.instruction.how.type.bytes() < 4) decoding.refuse();
        decoding.take_operands(maps ? "t=tu" : "u=t");
        return maps ? map_address : give_zero;
    }
    if (!decoding.is("elect.sync")) return nullptr;
    const std::vector<Term>& results = decoding.take_argument(Argument::Shape::pair);
    decoding.write(results.front(), u32);
    decoding.write(results.back(), pred);
    decoding.take_operands("=u");
    return elect;
}

}  // namespace

bool decode_cluster(Decoding& decoding) {
    if (decoding.is("tcgen05")) decoding.fail("is one of Blackwell's instructions, which is not supported");
    if (!decode_hint(decoding)) {
        decoding.instruction.behaviour = decode_in_cluster(decoding);
        if (decoding.instruction.behaviour == nullptr) return false;
        decoding.require_capability(90);
    }
    decoding.instruction.unit = Unit::integer;
    return true;
}

}  // namespace slicebank::gpu::ptx
