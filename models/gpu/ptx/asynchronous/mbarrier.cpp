#include "models/gpu/ptx/asynchronous/mbarrier.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>

#include <fmt/core.h>

#include "models/gpu/ptx/semantics/addresses.hpp"

namespace slicebank::gpu::ptx {
namespace {

constexpr std::uint32_t most_count = (1U << 20U) - 1;
/// A warp that only tests is suspended after that many failures, so that a deadlock comes to light.
constexpr unsigned most_failed_tests = 256;
constexpr unsigned most_fruitless_waits = 2048;

/// The operands are the result if there is one, the address, and a count or what is tested.
struct BarrierUse {
    Address address;
    bool drops = false;
    bool expects_bytes = false;
    bool by_parity = false;
    bool suspends = false;
};

/// Calls `use(barrier, value, lane)` for each lane, the lowest first.
template <class Use>
void for_each_barrier(Execution& execution, Use use) {
    const Address& address = execution.instruction.planned<BarrierUse>().address;
    for_each_lane(execution.lanes, [&](unsigned lane) {
        Mbarrier barrier(execution, lane, address);
        use(barrier,
            static_cast<std::uint32_t>(
                execution.warp.registers.get(execution.operand(address.operand + 1), lane)),
            lane);
    });
}

void initialise_barrier(Execution& execution) {
    for_each_barrier(execution, [](Mbarrier& barrier, std::uint32_t count, unsigned /*lane*/) {
        barrier.initialise(count);
    });
}

void invalidate_barrier(Execution& execution) {
    for_each_barrier(execution, [](Mbarrier& barrier, std::uint32_t /*none*/, unsigned /*lane*/) {
        barrier.invalidate();
    });
}

template <int sign>
void count_bytes(Execution& execution) {
    for_each_barrier(execution, [](Mbarrier& barrier, std::int64_t bytes, unsigned /*lane*/) {
        barrier.expect_bytes(sign * bytes);
    });
}

void arrive_at_barrier(Execution& execution) {
    const auto& use = execution.instruction.planned<BarrierUse>();
    for_each_barrier(execution, [&](Mbarrier& barrier, std::uint32_t count, unsigned lane) {
        const auto before = std::bit_cast<std::uint64_t>(barrier.state());
        if (use.expects_bytes) barrier.expect_bytes(count);
        barrier.arrive(use.expects_bytes ? 1 : count, use.drops);
        execution.warp.registers.set(execution.operand(0), lane, before);
    });
}

/// The arrival counts at once, and whoever waits for its phase then waits for the copies too.
void arrive_after_copies(Execution& execution) {
    WarpInFlight& own = in_flight_of(execution.warp);
    const std::uint64_t completion = own.completion_of_copies();
    for_each_barrier(execution, [&](Mbarrier& barrier, std::uint32_t count, unsigned lane) {
        PhaseInFlight& phase = barrier.copies(barrier.state().parity);
        phase.completion = std::max(phase.completion, completion);
        const auto is_own = [&](const PhaseInFlight::Tracked& each) {
            return each.warp == execution.warp.index && each.before == own.copies_started;
        };
        if (const auto known = std::ranges::find_if(phase.tracked, is_own); known != phase.tracked.end()) {
            known->lanes |= 1U << lane;
        } else {
            phase.tracked.push_back({execution.warp.index, 1U << lane, own.copies_started});
        }
        if (count != 0) barrier.arrive(count, false);
    });
}

/// Sets the result, and returns whether it is true for any lane.
bool test_phases(Execution& execution) {
    const auto& use = execution.instruction.planned<BarrierUse>();
    Warp& warp = execution.warp;
    const Row<std::uint64_t> bases = warp.registers.get(execution.operand(1));
    const Row<std::uint64_t> tokens = warp.registers.get(execution.operand(2));
    const unsigned parity_bit = use.by_parity ? 0 : 63;
    LaneMask complete = 0;
    for (LaneMask left = execution.lanes; left != 0;) {
        const unsigned first = lowest_lane(left);
        const std::uint64_t parity = tokens[first] >> parity_bit & 1U;
        const LaneMask alike =
            left & lanes_where<std::uint64_t>([&](unsigned lane) {
                return ((bases[lane] ^ bases[first]) | ((tokens[lane] >> parity_bit & 1U) ^ parity)) == 0;
            });
        left &= ~alike;
        const Mbarrier barrier(execution, first, use.address);
        if (barrier.state().parity == parity) continue;
        complete |= alike;
        if (warp.block.watcher)
            warp.block.watcher->pass_phase(execution, alike, barrier.offset(), barrier.copies(parity));
        barrier.copies(parity).finish(warp.block);
        warp.held_until = std::max(warp.held_until, barrier.copies(parity).completion);
    }
    warp.registers.write_predicate(execution.operand(0), complete, execution.lanes);
    if (complete != 0) in_flight_of(warp).failed_tests = 0;
    if (complete != execution.lanes && warp.state() == Warp::State::running) warp.paths.poll();
    return complete != 0;
}

/// They run only after the waiting lanes of their warp have yielded, and may then still arrive.
bool has_lanes_awaiting_turn(Block& block) {
    return std::ranges::any_of(block.warps(),
                               [](const Warp& warp) { return warp.paths.turn_ends_at() != Paths::no_rank; });
}

void wait_for_phase(Execution& execution) {
    if (test_phases(execution)) return;
    const auto& use = execution.instruction.planned<BarrierUse>();
    Block& block = execution.warp.block;
    if (!use.suspends && ++in_flight_of(execution.warp).failed_tests < most_failed_tests) return;
    if (!has_lanes_awaiting_turn(block) && ++in_flight_of(block).fruitless_waits > most_fruitless_waits) {
        const Mbarrier::State state = Mbarrier(execution, execution.first_lane(), use.address).state();
        execution.fail(
            Diagnostic::Kind::deadlock, execution.first_lane(),
            fmt::format("waits at an mbarrier that cannot complete: it lacks {} of {} arrivals, and {} bytes",
                        std::uint64_t{state.pending}, std::uint64_t{state.expected}, state.bytes()));
    }
    block.suspend(execution, test_phases, true);
}

void take_value_or(Decoding& decoding, std::uint32_t otherwise) {
    decoding.has_argument() ? decoding.take_operands("=u") : decoding.read_constant(otherwise, u32);
}

Behaviour decode_arrival(Decoding& decoding, BarrierUse& use, const Reference& reference) {
    use.expects_bytes = decoding.take("expect_tx");
    if (use.expects_bytes) decoding.require_capability(90);
    decoding.take("noComplete");
    decoding.write(decoding.take_term(), u64);
    use.address = Address(decoding, reference);
    use.expects_bytes ? decoding.take_operands("=u") : take_value_or(decoding, 1);
    return arrive_at_barrier;
}

Behaviour decode_wait(Decoding& decoding, BarrierUse& use, const Reference& reference) {
    if (use.suspends) decoding.require_capability(90);
    use.by_parity = decoding.take("parity");
    decoding.take_operands("p=");
    use.address = Address(decoding, reference);
    decoding.read(decoding.take_term(), use.by_parity ? u32 : u64);
    if (use.suspends && decoding.has_argument()) decoding.take_term();  // for how long, at most
    decoding.instruction.polls = decoding.instruction.holds_warp = true;
    return wait_for_phase;
}

Behaviour decode_use(Decoding& decoding, BarrierUse& use, const Reference& reference) {
    use.drops = decoding.take("arrive_drop");
    if (use.drops || decoding.take("arrive")) return decode_arrival(decoding, use, reference);
    use.suspends = decoding.take("try_wait");
    if (use.suspends || decoding.take("test_wait")) return decode_wait(decoding, use, reference);
    constexpr std::array<Behaviour, 4> behaviours{invalidate_barrier, initialise_barrier, count_bytes<1>,
                                                  count_bytes<-1>};
    const std::optional<std::uint8_t> form =
        decoding.take_one_of({"inval", "init", "expect_tx", "complete_tx"});
    if (!form) decoding.refuse();
    if (*form >= 2) decoding.require_capability(90);
    use.address = Address(decoding, reference);
    *form == 0 ? decoding.read_constant(0, u32) : decoding.take_operands("=u");
    return behaviours.at(*form);
}

}  // namespace

Mbarrier::Mbarrier(Execution& execution, unsigned lane, const Address& address)
    : execution_(execution), lane_(lane), offset_(address.shared_offset(execution, lane, sizeof(State))) {}

void Mbarrier::initialise(std::uint32_t arrivals) {
    if (arrivals == 0 || arrivals > most_count)
        fail(fmt::format("sets an mbarrier up for {} arrivals; it takes 1 to {}", arrivals, most_count));
    track_words(execution_, lane_, Access::store, offset_, sizeof(State));
    if (const auto& watcher = execution_.warp.block.watcher)
        watcher->access(execution_, lane_, Space::shared, Access::store, {offset_, sizeof(State)});
    invalidate();
    store({arrivals & most_count, arrivals & most_count, 0, 1, 0});
}

void Mbarrier::invalidate() {
    for (const std::uint64_t parity : {0U, 1U}) copies(parity).finish(execution_.warp.block);
    store({});
}

Mbarrier::State Mbarrier::state() const {
    State state;
    std::memcpy(&state, &execution_.warp.block.shared[offset_], sizeof state);
    if (state.is_valid == 0)
        fail(fmt::format("uses offset {} of shared memory as an mbarrier, which nobody has set up", offset_));
    return state;
}

void Mbarrier::expect_bytes(std::int64_t bytes) {
    State next = state();
    const std::int64_t total = next.bytes() + bytes;
    if (std::abs(total) > most_count)
        fail(fmt::format("makes an mbarrier expect {} bytes; it can count {}", total, most_count));
    next.byte_count = static_cast<std::uint64_t>(total) & 0x3f'ffffU;
    update(next);
}

void Mbarrier::arrive(std::uint32_t count, bool drops) {
    State next = state();
    if (count > next.pending)
        fail(fmt::format("counts {} at an mbarrier that awaits only {} more arrivals", count,
                         std::uint64_t{next.pending}));
    next.pending = (next.pending - count) & most_count;
    if (drops) next.expected = (next.expected - count) & most_count;
    update(next);
}

PhaseInFlight& Mbarrier::copies(std::uint64_t parity) const {
    return in_flight_of(execution_.warp.block).phases[offset_][parity];
}

void Mbarrier::fail(const std::string& description) const {
    execution_.fail(Diagnostic::Kind::trap, lane_, description);
}

void Mbarrier::update(State next) {
    const auto& watcher = execution_.warp.block.watcher;
    if (watcher) watcher->arrive_in_phase(execution_, lane_, offset_);
    if (next.pending != 0 || next.byte_count != 0) return store(next);
    if (watcher) watcher->end_phase(offset_);
    next.pending = next.expected;
    next.parity ^= 1U;
    store(next);
    // What is left there is of the phase before last, for which nobody has waited.
    copies(next.parity).finish(execution_.warp.block);
    execution_.released |= execution_.warp.block.wake();
}

void Mbarrier::store(State next) {
    std::memcpy(&execution_.warp.block.shared[offset_], &next, sizeof next);
    in_flight_of(execution_.warp.block).fruitless_waits = 0;
}

bool decode_mbarrier(Decoding& decoding) {
    const bool after_copies = decoding.is("cp.async.mbarrier.arrive.b64");
    if (!after_copies && !decoding.is("mbarrier.b64")) return false;
    decoding.require_capability(80);
    Instruction& instruction = decoding.instruction;
    if (!after_copies && decoding.take("pending_count")) {
        decoding.take_operands("u=");
        decoding.read(decoding.take_term(), u64);
        instruction.formula = [](const Inputs& in) { return in.a & most_count; };
        instruction.unit = Unit::integer;
        return true;
    }
    const Space space = take_next_space(decoding);
    if (space != Space::shared && space != Space::generic) decoding.refuse();
    decoding.take_one_of({"release", "acquire", "relaxed"});
    decoding.take_one_of({"cta", "cluster"});
    BarrierUse use;
    if (after_copies) {
        // Unless told otherwise, it first adds the arrival that it then makes.
        const bool counts = decoding.take("noinc");
        use.address = Address(decoding, Mbarrier::in(space));
        decoding.read_constant(counts ? 1 : 0, u32);
        instruction.behaviour = arrive_after_copies;
    } else {
        instruction.behaviour = decode_use(decoding, use, Mbarrier::in(space));
    }
    // Like a shuffle, it takes the time of a shared load, and is not counted at the banks.
    instruction.unit = Unit::shuffle;
    instruction.plan = std::make_shared<BarrierUse>(use);
    return true;
}

}  // namespace slicebank::gpu::ptx
