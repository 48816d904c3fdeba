// What a kernel computes, one warp instruction at a time. The caller decides which warp goes when.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "models/gpu/ptx/state/launch.hpp"
#include "models/gpu/ptx/state/paths.hpp"
#include "models/gpu/ptx/state/stack.hpp"

namespace slicebank::gpu::ptx {

class Block;
class PendingWrites;
class Warp;

/// What an instruction of `Unit::memory` touched. It sets all three `lanes`, to 0 for a space left alone.
struct Traffic {
    struct Range {
        std::uint64_t address;
        std::uint32_t bytes;
    };

    SharedRequest shared;
    /// With local memory, whose words are interleaved by lane at addresses of their own for each warp.
    GlobalRequest global;
    GlobalRequest constant;
    bool local = false;
    bool coherent = false;
    AtomicForm atomic_form = AtomicForm::native;
    /// Set by `nanosleep` alone. Whoever keeps the time takes it and leaves 0.
    std::uint32_t sleep_cycles = 0;

    /// Where `shared` is a stream: what a bulk copy reads of global memory if that is a store, or else
    /// writes.
    std::vector<Range> bulk;
    /// Unless `shared` goes by lanes or matrices, whoever keeps the time raises this to the cycle in which
    /// the work completes. It may be null, and is good until the block's next instruction.
    std::uint64_t* completion = nullptr;

    /// Set by the caller, if writes to global memory are to be held back. `locate` alone heeds it.
    PendingWrites* pending = nullptr;

    void clear() { shared.lanes = global.lanes = constant.lanes = 0; }
};

struct Step {
    /// The lanes that executed it: running, and with a true guard.
    LaneMask lanes;
    /// It completed a barrier or ended a wait, so other warps run again. It may be one of them.
    bool released;
};

/// Some lanes of a warp.
struct Member {
    Warp* warp;
    /// At least one.
    LaneMask lanes;
};

/// What a Behaviour works on.
struct Execution {
    Warp& warp;
    const Instruction& instruction;
    /// At least one.
    LaneMask lanes;
    std::uint64_t cycle;
    Traffic& traffic;
    bool released = false;
    /// Further warps of the block that are at the same instruction. A behaviour may ignore them, and is then
    /// called for each.
    std::span<const Member> followers = {};

    /// Calls `visit(warp, lanes)` for this warp and for its followers, which are then done.
    template <class Visit>
    void for_each_warp(Visit visit) {
        const std::span<const Member> rest = std::exchange(followers, {});
        Member member{&warp, lanes};
        for (auto next = rest.begin();; member = *next++) {
            visit(*member.warp, member.lanes);
            if (next == rest.end()) return;
        }
    }

    const Operand& operand(std::size_t i) const { return instruction.operands[i]; }
    unsigned first_lane() const { return lowest_lane(lanes); }
    [[noreturn]] void fail(Diagnostic::Kind kind, unsigned lane, std::string description) const;
};

/// The wait of a whole warp for something other than the block's barriers.
struct Suspension {
    /// Finishes the instruction and returns true, if the wait is over. Null if the warp is not suspended.
    bool (*retry)(Execution&) = nullptr;
    /// If no other warp can run, the warp goes on without what it waited for.
    bool times_out = false;
    const Instruction* instruction = nullptr;
    LaneMask lanes = 0;
};

/// What every step needs of it lies in its first 64 bytes.
class alignas(64) Warp {
public:
    /// A suspended warp is `at_barrier` too.
    enum class State : std::uint8_t { running, at_barrier, exited };

    Warp(Block& owner, RegisterFile& file, unsigned number);

    State state() const { return state_; }

    /// What `step` will execute, unless the warp has exited.
    const Instruction& next() const { return paths.next(); }

    /// Executes one instruction of a running warp; `cycle` is what %clock reads. Throws a Fault.
    Step step(std::uint64_t cycle, Traffic& traffic) {
        const Instruction& instruction = paths.advance();
        Execution execution{*this, instruction, paths.running() & registers.predicate(instruction.guard),
                            cycle, traffic};
        if (execution.lanes != 0) {
            instruction.behaviour(execution);
        } else {
            traffic.clear();
        }
        const bool released = settle();
        return {execution.lanes, execution.released || released};
    }

    /// Ends a step: finds the lanes that go on, or else stops the warp. Returns whether that released any.
    bool settle() { return paths.must_choose() && choose_path(); }

    /// Warns, once, that a card may have joined the running lanes with those that yielded to them.
    void doubt_divergence(const Instruction& instruction);

    Diagnostic diagnostic(Diagnostic::Kind kind, const Instruction& instruction, unsigned lane,
                          std::string description) const;

    void start();

    /// Lets it past the block's barrier. A bar.red gives one of the three, by its form.
    void pass_barrier(unsigned count, bool all, bool any);

    void suspend(const Suspension& wait);
    void resume();

    Registers registers;
    /// Within its block.
    unsigned index;

private:
    State state_ = State::exited;
    bool has_doubted_ = false;

public:
    Paths paths;
    Block& block;
    Stack stack;
    /// The barrier that its lanes last came to.
    unsigned barrier = 0;
    Suspension suspension;
    /// When the asynchronous work that it last waited for completes, by the `Traffic::completion` of that.
    std::uint64_t held_until = 0;

private:
    bool choose_path();
};

}  // namespace slicebank::gpu::ptx
