#include "models/gpu/ptx/state/warp.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "models/gpu/ptx/state/block.hpp"

namespace slicebank::gpu::ptx {

void Execution::fail(Diagnostic::Kind kind, unsigned lane, std::string description) const {
    if (warp.block.watcher) warp.block.watcher->fail();
    throw Fault(warp.diagnostic(kind, instruction, lane, std::move(description)));
}

Warp::Warp(Block& owner, RegisterFile& file, unsigned number)
    : registers(*owner.launch.kernel, file, number),
      index(number),
      block(owner),
      stack(owner.launch.kernel->routines.front()) {}

void Warp::doubt_divergence(const Instruction& instruction) {
    if (!block.launch.warn || std::exchange(has_doubted_, true)) return;
    block.launch.warn(diagnostic(Diagnostic::Kind::divergence, instruction, lowest_lane(paths.running()),
                                 "goes on while other lanes of its warp poll in a loop; a card may join them "
                                 "first, and then count other requests and conflicts"));
}

Diagnostic Warp::diagnostic(Diagnostic::Kind kind, const Instruction& instruction, unsigned lane,
                            std::string description) const {
    const Kernel& kernel = *block.launch.kernel;
    return {kind,
            kernel.name,
            block.place,
            block.launch.block.place_of(index * warp_size + lane),
            kernel.source_lines[instruction.source],
            std::move(description)};
}

void Warp::start() {
    const std::uint64_t left = block.launch.block.size() - std::uint64_t{index} * warp_size;
    paths.start(block.launch.kernel->routines.front().instructions.front(),
                static_cast<LaneMask>(low_bits(static_cast<unsigned>(left))));
    stack.clear();
    for (const Operand& unset : block.launch.kernel->routines.front().unset)
        registers.fill(unset, 0, all_lanes);
    has_doubted_ = false;
    held_until = 0;
    resume();
}

void Warp::suspend(const Suspension& wait) {
    suspension = wait;
    state_ = State::at_barrier;
}

void Warp::resume() {
    suspension = {};
    state_ = State::running;
}

bool Warp::choose_path() {
    if (paths.choose()) return false;
    for (const Paths::Path& path : paths.parked()) {
        if (path.wait == Paths::Wait::block_barrier) continue;
        const LaneMask missing = path.members & paths.alive() & ~path.lanes;
        throw Fault(diagnostic(
            Diagnostic::Kind::deadlock, path.wait == Paths::Wait::partners ? *path.at : path.at[-1],
            lowest_lane(path.lanes),
            fmt::format("waits for the lanes {:#010x} of its mask, which wait elsewhere", missing)));
    }
    state_ = paths.alive() == 0 ? State::exited : State::at_barrier;
    return block.stop(*this);
}

void Warp::pass_barrier(unsigned count, bool all, bool any) {
    for (const Paths::Path& path : paths.parked()) {
        const Instruction& reached = path.at[-1];
        if (reached.write_count == 0) continue;
        const std::array<std::uint64_t, 3> reductions{count, all ? 1U : 0U, any ? 1U : 0U};
        for_each_lane(path.lanes, [&](unsigned lane) {
            registers.set(reached.operands[reached.operand_count - 1U], lane,
                          reductions.at(reached.how.form));
        });
    }
    paths.pass_block_barrier();
    state_ = State::running;
}

}  // namespace slicebank::gpu::ptx
