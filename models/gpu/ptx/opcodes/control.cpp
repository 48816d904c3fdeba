// Branches, calls, exits, a block's barriers, and what has no effect on a result.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "models/core/error.hpp"
#include "models/gpu/ptx/opcodes/builtins.hpp"
#include "models/gpu/ptx/opcodes/opcodes.hpp"
#include "models/gpu/ptx/semantics/rendezvous.hpp"
#include "models/gpu/ptx/state/block.hpp"

namespace slicebank::gpu::ptx {
namespace {

void take_jump(Execution& execution, LaneMask lanes, const Jump& jump) {
    execution.warp.paths.branch(lanes, execution.instruction, jump);
}

void branch(Execution& execution) {
    take_jump(execution, execution.lanes, execution.instruction.jumps.front());
}

/// Calls `visit(lanes, key)` for each set of executing lanes with the same `key_of(lane)`.
template <class KeyOf, class Visit>
void for_each_group(const Execution& execution, KeyOf key_of, Visit visit) {
    Lanes<decltype(key_of(0))> keys{};
    for_each_lane(execution.lanes, [&](unsigned lane) { keys[lane] = key_of(lane); });
    for (LaneMask left = execution.lanes; left != 0;) {
        const auto key = keys[lowest_lane(left)];
        const LaneMask group = left & lanes_where([&](unsigned lane) { return keys[lane] == key; });
        visit(group, key);
        left &= ~group;
    }
}

void branch_by_index(Execution& execution) {
    const std::vector<Jump>& jumps = execution.instruction.jumps;
    const auto index_of = [&](unsigned lane) {
        const std::uint64_t index = execution.warp.registers.get(execution.operand(0), lane);
        if (index >= jumps.size())
            execution.fail(Diagnostic::Kind::address, lane,
                           fmt::format("branches to target {} of {}", index, jumps.size()));
        return index;
    };
    for_each_group(execution, index_of,
                   [&](LaneMask lanes, std::uint64_t index) { take_jump(execution, lanes, jumps[index]); });
}

void go_to(Execution& execution, auto target_of) {
    for_each_group(execution, target_of, [&](LaneMask lanes, const Instruction* target) {
        execution.warp.paths.jump(lanes, *target, target->rank);
    });
}

void check_stack_limit(const Execution& execution, unsigned lane) {
    const Stack& stack = execution.warp.stack;
    const Launch& launch = execution.warp.block.launch;
    if (stack.card_bytes(lane) <= std::max(launch.stack_bytes, launch.kernel->stack_bytes)) return;
    execution.fail(Diagnostic::Kind::stack, lane,
                   fmt::format("overflows its stack of {} bytes, {} calls deep; cudaDeviceSetLimit with "
                               "cudaLimitStackSize makes it larger",
                               launch.stack_bytes, stack.depth(lane)));
}

void call(Execution& execution) {
    Warp& warp = execution.warp;
    const std::span<const Routine> functions = std::span(warp.block.launch.kernel->routines).subspan(1);
    go_to(execution, [&](unsigned lane) {
        const std::uint64_t address = warp.registers.get(execution.operand(0), lane);
        const auto callee = std::ranges::find(functions, address, &Routine::address);
        if (callee == functions.end() || !std::ranges::equal(callee->passed, execution.instruction.passed, {},
                                                             &Slice::bytes, &Slice::bytes))
            execution.fail(Diagnostic::Kind::address, lane,
                           fmt::format("calls {:#x}, which is no function with such parameters", address));
        if (!warp.stack.call(lane, execution.instruction, *callee, warp.registers))
            execution.fail(Diagnostic::Kind::stack, lane,
                           fmt::format("overflows its stack, {} calls deep, or else the {} MiB that the "
                                       "simulator has for the calls of all resident threads; with "
                                       "timing=off, fewer are resident",
                                       warp.stack.depth(lane), Stack::max_host_bytes >> 20U));
        check_stack_limit(execution, lane);
        return callee->instructions.data();
    });
}

void leave(Execution& execution) {
    go_to(execution,
          [&](unsigned lane) { return &execution.warp.stack.leave(lane, execution.warp.registers); });
}

void end_threads(Execution& execution) {
    execution.warp.paths.exit(execution.lanes);
}

void trap(Execution& execution) {
    execution.fail(Diagnostic::Kind::trap, execution.first_lane(), "traps");
}

void give_way(Execution& execution) {
    execution.warp.paths.poll();
}

/// The manual allows anything up to twice the time, and at most a millisecond. A warp wakes with its last
/// lane.
void sleep(Execution& execution) {
    constexpr std::uint64_t most_ns = 1'000'000;
    std::uint64_t ns = 0;
    for_each_lane(execution.lanes, [&](unsigned lane) {
        ns = std::max(ns, execution.warp.registers.get(execution.operand(0), lane));
    });
    execution.traffic.sleep_cycles = static_cast<std::uint32_t>(std::ceil(
        static_cast<double>(std::min(ns, most_ns)) * execution.warp.block.placement.clock_mhz / 1000));
    give_way(execution);
}

/// The operands are the barrier and its threads, 0 for all. Returns its number.
unsigned prepare_barrier(Execution& execution) {
    const unsigned lane = execution.first_lane();
    const std::uint64_t number = execution.warp.registers.get(execution.operand(0), lane);
    const std::uint64_t threads = execution.warp.registers.get(execution.operand(1), lane);
    if (number >= Block::barrier_count || threads % warp_size != 0) {
        execution.fail(Diagnostic::Kind::deadlock, lane,
                       fmt::format("names barrier {} for {} threads; there are {}, each for whole warps",
                                   number, threads, Block::barrier_count));
    }
    execution.warp.block.barriers[number].expected = static_cast<unsigned>(threads / warp_size);
    return static_cast<unsigned>(number);
}

void wait_at_barrier(Execution& execution) {
    Warp& warp = execution.warp;
    const unsigned number = prepare_barrier(execution);
    if (number != warp.barrier &&
        std::ranges::count(warp.paths.parked(), Paths::Wait::block_barrier, &Paths::Path::wait) != 0) {
        execution.fail(Diagnostic::Kind::deadlock, execution.first_lane(),
                       fmt::format("waits at barrier {}, while other lanes of its warp wait at barrier {}",
                                   number, warp.barrier));
    }
    warp.barrier = number;
    warp.paths.park(
        {&warp.paths.next(), execution.lanes, warp.paths.next().rank, Paths::Wait::block_barrier});
}

void reduce_at_barrier(Execution& execution) {
    wait_at_barrier(execution);
    Block::Barrier& barrier = execution.warp.block.barriers[execution.warp.barrier];
    const LaneMask trues = execution.warp.registers.predicate(execution.operand(2));
    barrier.trues += lane_count(execution.lanes & trues);
    barrier.falses += lane_count(execution.lanes & ~trues);
}

/// A warp arrives once, when all its lanes have come.
void pass_barrier(Execution& execution) {
    if (Rendezvous(execution).lanes() == 0) return;
    Block& block = execution.warp.block;
    const unsigned number = prepare_barrier(execution);
    if (block.watcher) block.watcher->arrive(execution.warp, Watcher::named_barriers + number);
    execution.released = block.arrive(number);
}

Behaviour decode_barrier(Decoding& decoding) {
    decoding.take("cta");
    decoding.take("aligned");
    const std::optional<std::uint8_t> kind = decoding.take_one_of({"sync", "arrive", "red"});
    if (!kind || decoding.take("cluster")) decoding.refuse();
    const bool reduces = *kind == 2;
    const Term result = reduces ? decoding.take_term() : Term{};
    std::vector<Term> terms{decoding.take_term()};
    while (decoding.has_argument()) terms.push_back(decoding.take_term());
    if (terms.size() == (reduces ? 2 : 1)) terms.insert(terms.begin() + 1, Term{});
    if (terms.size() != (reduces ? 3 : 2)) decoding.fail("has another number of operands than it takes");
    decoding.read(terms[0], u32);
    decoding.read(terms[1], u32);
    if (*kind == 0) {
        decoding.instruction.role = Role::barrier;
        return wait_at_barrier;
    }
    if (!reduces) {
        decoding.read_constant(all_lanes, u32);
        return pass_barrier;
    }
    decoding.instruction.how.form = decoding.take_one_of({"popc", "and", "or"}).value_or(0);
    decoding.read(terms[2], pred);
    decoding.write(result, decoding.take_type());
    return reduce_at_barrier;
}

Behaviour decode_call(Decoding& decoding) {
    const auto take_passed = [&] {
        if (!decoding.next_is(Argument::Shape::list)) return;
        for (const Term& term : decoding.take_argument(Argument::Shape::list))
            decoding.instruction.passed.push_back(decoding.passed(term));
    };
    take_passed();
    const Term& callee = decoding.take_term();
    take_passed();
    if (callee.kind == Term::Kind::reg && decoding.has_argument()) decoding.take_term();  // its prototype
    if (callee.kind != Term::Kind::name || decoding.place_of(callee)) {
        decoding.read(callee, u64);
        decoding.instruction.role = Role::call;
        return call;
    }
    decoding.instruction.role = Role::builtin;
    if (const auto builtin = find_builtin(callee.name, decoding.instruction.passed)) return *builtin;
    if (callee.name.starts_with("__cuda_syscall_cnp") || callee.name.starts_with("__cudaCDP"))
        decoding.fail(
            "of the device's runtime, for launches from a kernel (dynamic parallelism), is not supported");
    decoding.fail(
        fmt::format("of {}, which the program does not define, is not supported", in_quotes(callee.name)));
}

Behaviour decode_branch(Decoding& decoding) {
    Instruction& instruction = decoding.instruction;
    if (decoding.is("bra")) {
        instruction.jumps = {decoding.jump_to(decoding.take_term())};
        instruction.role = Role::branch;
        return branch;
    }
    if (decoding.is("brx.idx")) {
        decoding.take_operands("=u");
        for (const Term& label : decoding.take_argument(Argument::Shape::list))
            instruction.jumps.push_back(decoding.jump_to(label));
        return branch_by_index;
    }
    if (decoding.is("ret")) return decoding.in_kernel() ? end_threads : leave;
    if (decoding.is("exit")) return end_threads;
    return decoding.is("trap") || decoding.is("brkpt") ? trap : nullptr;
}

/// Every access takes effect at once and launches never overlap, so there is nothing to order or to fetch
/// ahead.
bool decode_without_effect(Decoding& decoding) {
    Behaviour behaviour = give_way;
    if (decoding.is("membar") || decoding.is("fence")) {
        decoding.instruction.role = Role::fence;
        decoding.take_one_of({"sc", "acq_rel", "acquire", "release"});
        decoding.take_one_of({"cta", "cluster", "gl", "gpu", "sys"});
    } else if (decoding.is("prefetch") || decoding.is("prefetchu")) {
        decoding.take_space();
        decoding.take_all_that_start("L");
        decoding.take_argument(Argument::Shape::address);
    } else if (decoding.is("nanosleep.u32")) {
        decoding.take_operands("=u");
        behaviour = sleep;
    } else if (!decoding.is("griddepcontrol.wait") && !decoding.is("griddepcontrol.launch_dependents")) {
        return false;
    }
    decoding.instruction.behaviour = behaviour;
    decoding.instruction.unit = Unit::integer;
    decoding.instruction.polls = true;
    return true;
}

}  // namespace

bool decode_control(Decoding& decoding) {
    if (decode_without_effect(decoding)) return true;
    Instruction& instruction = decoding.instruction;
    instruction.unit = Unit::branch;
    decoding.take("uni");
    if (decoding.is("bar") || decoding.is("barrier")) {
        instruction.behaviour = decode_barrier(decoding);
    } else if (decoding.is("call")) {
        instruction.behaviour = decode_call(decoding);
        instruction.polls = true;
    } else {
        instruction.behaviour = decode_branch(decoding);
        instruction.falls_through = instruction.guard != always;
    }
    return instruction.behaviour != nullptr;
}

}  // namespace slicebank::gpu::ptx
