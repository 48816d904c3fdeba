#include "models/gpu/ptx/semantics/rendezvous.hpp"

#include <fmt/core.h>

namespace slicebank::gpu::ptx {
namespace {

bool are_of_one_kind(const Instruction& a, const Instruction& b) {
    return a.behaviour == b.behaviour && a.formula == b.formula && a.how.type == b.how.type;
}

}  // namespace

bool gather_warp(Execution& execution) {
    const Instruction& instruction = execution.instruction;
    Paths& paths = execution.warp.paths;
    if (execution.lanes == paths.alive()) return true;
    LaneMask waiting = 0;
    for (const Paths::Path& path : paths.parked()) {
        if (path.wait == Paths::Wait::partners && path.at == &instruction) waiting |= path.lanes;
    }
    if (const LaneMask missing = paths.alive() & ~execution.lanes & ~waiting; missing != 0) {
        paths.park({&instruction, execution.lanes, instruction.rank, Paths::Wait::partners, missing});
        execution.traffic.clear();
        return false;
    }
    paths.pass_rendezvous(waiting);
    execution.lanes |= waiting;
    return true;
}

bool gather_whole_warp(Execution& execution) {
    if (execution.lanes == all_lanes) return true;
    if (!gather_warp(execution)) return false;
    if (execution.lanes == all_lanes) return true;
    execution.fail(
        Diagnostic::Kind::deadlock, execution.first_lane(),
        fmt::format("executes an instruction on matrices, which needs all 32 lanes, with only {:#010x}",
                    execution.lanes));
}

void Rendezvous::gather() {
    const Instruction& instruction = execution_.instruction;
    Paths& paths = execution_.warp.paths;
    LaneMask waiting = 0;
    for (const Paths::Path& path : paths.parked()) {
        if (path.wait != Paths::Wait::partners || !are_of_one_kind(*path.at, instruction)) continue;
        waiting |= path.lanes;
        for_each_lane(path.lanes, [&](unsigned lane) { places_[lane] = path.at; });
    }
    waiting_ = waiting;
    const Row<LaneMask> members = masks();

    waiting_ = 0;
    LaneMask missing = 0;
    for (LaneMask left = execution_.lanes; left != 0;) {
        const LaneMask mask = members[lowest_lane(left)];
        const LaneMask alike = lanes_where([&](unsigned lane) { return members[lane] == mask; });
        const LaneMask partners = waiting & alike & mask;
        const LaneMask absent = mask & paths.alive() & ~paths.running() & ~partners;
        if (absent == 0) {
            waiting_ |= partners;
        } else {
            arriving_ &= ~alike;
            missing |= absent;
        }
        left &= ~alike;
    }
    if (waiting_ != 0) paths.pass_rendezvous(waiting_);
    if (missing != 0)
        paths.park(
            {&instruction, execution_.lanes & ~arriving_, instruction.rank, Paths::Wait::partners, missing});
}

void Rendezvous::show() const {
    const Row<LaneMask> members = masks();
    for (LaneMask left = lanes(); left != 0;) {
        const LaneMask mask = members[lowest_lane(left)];
        // The forms without a mask take the lanes that execute them.
        const LaneMask met = mask == 0 ? lanes() : mask;
        execution_.warp.block.watcher->meet(execution_.warp, met, !execution_.operand(0).written);
        left &= (left - 1) & ~met;
    }
}

LaneMask Rendezvous::predicate(std::size_t operand) const {
    LaneMask trues = registers().predicate(execution_.operand(operand)) & arriving_;
    for_each_lane(waiting_,
                  [&](unsigned lane) { trues |= static_cast<LaneMask>(of_waiting(operand, lane)) << lane; });
    return trues;
}

std::uint64_t Rendezvous::of_waiting(std::size_t operand, unsigned lane) const {
    return registers().get(places_[lane]->operands[operand], lane);
}

void Rendezvous::set_waiting(std::size_t operand, unsigned lane, std::uint64_t value) const {
    registers().set(places_[lane]->operands[operand], lane, value);
}

}  // namespace slicebank::gpu::ptx
