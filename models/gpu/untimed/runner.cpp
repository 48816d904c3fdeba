#include "models/gpu/untimed/runner.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "models/gpu/ptx/semantics/addresses.hpp"
#include "models/gpu/ptx/semantics/atomics.hpp"

namespace slicebank::gpu::untimed {
namespace {

using ptx::Instruction;
using ptx::Member;
using ptx::Role;

/// The instructions of a block between two pauses: about a millisecond.
constexpr std::uint64_t slice = 1U << 18U;
/// A block that has asked that often for one address lets other blocks run.
constexpr unsigned rounds_of_waiting = 16;

bool is_plain_access(const Instruction& instruction) {
    return instruction.role == Role::transfer || instruction.role == Role::update;
}

bool may_be_global(const ptx::Reference& reference) {
    return reference.space == ptx::Space::global || reference.space == ptx::Space::generic;
}

void show_watcher(const ptx::Block& block, const Instruction& access, std::span<const Member> members) {
    if (block.watcher) [[unlikely]]
        block.watcher->access(access, members);
}

/// Whether a loop could wait with it.
bool is_poll(const Instruction& instruction) {
    if (!instruction.polls || instruction.role == Role::call || instruction.role == Role::builtin)
        return false;
    return instruction.role != Role::update || ptx::uses_old_value(instruction);
}

}  // namespace

void Runner::accept(const Terms& terms, const Observer* observer) {
    accesses_.accept(terms);
    observer_ = observer;
}

Halt Runner::run(Resident& resident) {
    resident_ = &resident;
    ledger_.cover(*resident.block.launch.kernel);
    const std::uint64_t issued_before = resident.issued;
    const std::uint64_t counted_before = ledger_.warp_instructions();
    pause_at_ = resident.issued + std::min(slice, resident.block.launch.cycle_limit);
    needs_others_ = false;
    const Halt halt = run_convoys();
    issued_ += resident.issued - issued_before;
    resident.news.warp_instructions += ledger_.warp_instructions() - counted_before;
    return halt;
}

Halt Runner::run_convoys() {
    while (gather()) {
        if (needs_others_ || resident_->issued >= pause_at_) {
            enforce_limit();
            resident_->resting |= convoy_.warps;
            return needs_others_ ? Halt::needs_others : Halt::paused;
        }
        const std::span<const Member> singly = observer_ == nullptr ? march() : convoy_.all.members;
        if (singly.empty()) continue;
        const Instruction& instruction = singly.front().warp->next();
        if (is_poll(instruction)) note_poll(instruction, singly.front());
        for (const Member& member : singly) {
            if (!step(*member.warp)) return Halt::needs_turn;
        }
    }
    return Halt::finished;
}

/// Returns false if all warps have exited.
bool Runner::gather() {
    const std::span<ptx::Warp> warps = resident_->block.warps();
    std::uint64_t running = 0;
    std::size_t alive = 0;
    for (const ptx::Warp& warp : warps) {
        running |= (warp.state() == ptx::Warp::State::running ? 1UL : 0UL) << warp.index;
        alive += warp.state() != ptx::Warp::State::exited ? 1U : 0U;
    }
    if (running == 0) return false;
    if ((running & ~resident_->resting) == 0) resident_->resting = 0;

    std::size_t count = 0;
    std::uint32_t rank = ptx::Paths::no_rank;
    std::uint32_t next_rank = ptx::Paths::no_rank;
    for (std::uint64_t left = running & ~resident_->resting; left != 0; left &= left - 1) {
        ptx::Warp& warp = warps[static_cast<std::size_t>(std::countr_zero(left))];
        const std::uint32_t own = warp.next().rank;
        if (own != rank) next_rank = std::min(next_rank, std::max(own, rank));
        if (own > rank) continue;
        if (own < std::exchange(rank, own)) count = 0;
        members_[count++] = {&warp, warp.paths.running()};
    }

    Convoy convoy{&members_[0].warp->next(), {std::span(members_).first(count), 0}, 0, ptx::Paths::no_rank};
    for (const auto& [warp, lanes] : convoy.all.members) {
        convoy.all.lanes += lane_count(lanes);
        convoy.warps |= std::uint64_t{1} << warp->index;
        if (lanes == warp->paths.alive()) continue;
        convoy.has_diverged = true;
        convoy.has_yielded |= warp->paths.has_yielded();
        convoy.turn_ends_at = std::min(convoy.turn_ends_at, warp->paths.turn_ends_at());
    }
    convoy.ends_at = std::min(next_rank, convoy.turn_ends_at);
    convoy.is_whole_block = count == alive && !convoy.has_diverged;
    convoy_ = convoy;
    return true;
}

/// Takes the convoy as far as it stays together. Returns the warps that must take their next step singly.
std::span<const Member> Runner::march() {
    const std::span<const Member> members = convoy_.all.members;
    for (const Instruction* at = convoy_.at;;) {
        const Instruction& instruction = *at++;
        const Group group = executing(instruction);
        bool goes_on = true;
        if (group.members.empty()) {
            // Every guard is false.
        } else if (instruction.lanewise || instruction.role == Role::reading) {
            compute(instruction, group.members);
        } else if (is_plain_access(instruction)) {
            const bool polls = is_poll(instruction);
            if (convoy_.has_yielded || (polls && convoy_.has_diverged)) return split(instruction, group, 0);
            show_watcher(resident_->block, instruction, group.members);
            const std::size_t served = accesses_.serve(*resident_, instruction, group.members);
            if (served < group.members.size()) return split(instruction, group, served);
            if (polls) note_poll(instruction, group.members.front());
            goes_on = !polls;
        } else {
            at = pass(instruction, group);
            if (at == nullptr) return split(instruction, group, 0);
            goes_on = resident_->issued < pause_at_;
        }
        ledger_.count(instruction, members.size(), group.members.size(), group.lanes);
        resident_->issued += members.size();
        if (!goes_on || at->rank >= convoy_.ends_at) {
            disband(members, *at);
            return {};
        }
    }
}

Runner::Group Runner::executing(const Instruction& instruction) {
    const ptx::Operand guard = instruction.guard;
    if (guard.constant && guard.negated) return convoy_.all;
    std::size_t count = 0;
    std::uint64_t total = 0;
    for (const auto& [warp, running] : convoy_.all.members) {
        const LaneMask lanes = running & warp->registers.predicate(guard);
        guarded_[count] = {warp, lanes};
        count += lanes != 0 ? 1 : 0;
        total += lanes != 0 ? lane_count(lanes) : 0;
    }
    return {std::span(guarded_).first(count), total};
}

/// Takes the convoy past an instruction that is neither arithmetic nor an access. Returns the next, or null
/// if it cannot.
const Instruction* Runner::pass(const Instruction& instruction, const Group& group) {
    const bool is_unanimous = group.lanes == convoy_.all.lanes;
    if (instruction.role == Role::branch) {
        const ptx::Jump& jump = instruction.jumps.front();
        const bool stays =
            is_unanimous && jump.rank < convoy_.turn_ends_at && !(jump.may_spin && convoy_.has_diverged);
        return stays ? &instruction + jump.distance : nullptr;
    }
    if (instruction.role == Role::barrier) {
        if (!is_unanimous || !is_idle_barrier(instruction)) return nullptr;
        if (resident_->block.watcher) resident_->block.watcher->meet_all();
        return &instruction + 1;
    }
    if (convoy_.has_diverged ||
        (instruction.role != Role::collective && !(instruction.self_contained && is_unanimous)))
        return nullptr;
    compute(instruction, group.members);
    return &instruction + 1;
}

void Runner::compute(const Instruction& instruction, std::span<const Member> members) {
    do {
        ptx::Execution execution{
            *members.front().warp, instruction, members.front().lanes, 0, traffic_, false,
            members.subspan(1)};
        instruction.behaviour(execution);
        members = execution.followers;
    } while (!members.empty());
}

/// One for the whole block, which is all here, has nobody to wait for.
bool Runner::is_idle_barrier(const Instruction& instruction) const {
    const ptx::Operand& number = instruction.operands[0];
    const ptx::Operand& threads = instruction.operands[1];
    if (!convoy_.is_whole_block || !number.constant || !threads.constant) return false;
    const ptx::Registers& registers = members_[0].warp->registers;
    const std::uint32_t which = registers.read<std::uint32_t>(number)[0];
    return which < ptx::Block::barrier_count && registers.read<std::uint32_t>(threads)[0] == 0 &&
           resident_->block.barriers[which].arrived == 0;
}

/// The first few of the group have executed the instruction. Returns the warps that are still to.
std::span<const Member> Runner::split(const Instruction& instruction, const Group& group,
                                      std::size_t served) {
    const std::span<const Member> members = convoy_.all.members;
    std::size_t past = 0;
    if (served != 0) {
        while (members[past].warp != group.members[served].warp) ++past;
        std::uint64_t lanes = 0;
        for (const Member& member : group.members.first(served)) lanes += lane_count(member.lanes);
        ledger_.count(instruction, past, served, lanes);
        resident_->issued += past;
        disband(members.first(past), (&instruction)[1]);
    }
    for (const Member& member : members.subspan(past)) member.warp->paths.move_to(instruction);
    return members.subspan(past);
}

void Runner::disband(std::span<const Member> members, const Instruction& at) {
    for (const Member& member : members) {
        member.warp->paths.move_to(at);
        member.warp->settle();
    }
}

/// Returns false, and does nothing, if that needs the block's turn.
bool Runner::step(ptx::Warp& warp) {
    const Instruction& instruction = warp.next();
    const Terms& terms = accesses_.terms();
    if (terms.is_ahead && needs_turn(warp, instruction)) return false;
    const ptx::Launch& launch = resident_->block.launch;
    if (instruction.role == Role::clock && launch.warn && !std::exchange(resident_->has_read_clock, true)) {
        launch.warn(warp.diagnostic(ptx::Diagnostic::Kind::clock, instruction,
                                    lowest_lane(warp.paths.running()),
                                    "reads the time, which in a launch that is not timed only counts the "
                                    "instructions of its block"));
    }

    const ptx::Step step = warp.step(instruction.role == Role::clock ? clock() : 0, traffic_);
    ledger_.count(instruction, 1, step.lanes != 0 ? 1 : 0, lane_count(step.lanes));
    resident_->issued += 1 + std::uint64_t{std::exchange(traffic_.sleep_cycles, 0)} * config_.schedulers /
                                 resident_->block.warps().size();
    if (instruction.unit == ptx::Unit::memory) {
        ledger_.count(traffic_, instruction.source, observer_ != nullptr);
        accesses_.note(*resident_, traffic_);
    }
    // It may have freed an allocation.
    if (instruction.role == Role::builtin) accesses_.accept(Terms(terms));
    if (observer_ != nullptr) (*observer_)(warp, instruction, step, traffic_);
    return true;
}

bool Runner::needs_turn(const ptx::Warp& warp, const Instruction& instruction) {
    const ptx::Reference& reference = instruction.reference;
    if (instruction.role != Role::builtin && instruction.role != Role::fence && !instruction.is_access() &&
        instruction.unit != ptx::Unit::memory && reference.access == Access::load)
        return false;
    LaneMask lanes = warp.paths.running() & warp.registers.predicate(instruction.guard);
    if (lanes == 0 || instruction.role == Role::builtin) return lanes != 0;
    const bool has_put_off = !resident_->reductions.list.empty();
    if (!is_plain_access(instruction))
        return has_put_off || (reference.access != Access::load && may_be_global(reference));
    if (!may_be_global(reference)) return false;

    ptx::Row<std::uint64_t> addresses = warp.registers.get(instruction.operands[0]);
    for (std::uint64_t& address : addresses) address += reference.offset;
    lanes &=
        ptx::lanes_where([&](unsigned lane) { return ptx::space_at(addresses[lane]) == ptx::Space::global; });
    if (lanes == 0) return false;
    return has_put_off || reference.access == Access::atomic ||
           (reference.access == Access::store &&
            !accesses_.announce({addresses, lanes, Access::store, reference.bytes}));
}

/// A convoy that polls lets the block's other warps go first, and in the end other blocks.
void Runner::note_poll(const Instruction& instruction, const Member& member) {
    Resident& resident = *resident_;
    resident.resting |= convoy_.warps;
    if (!instruction.is_access()) {
        // Whatever load follows may be a poll, but seldom is.
        resident.patience.poll(static_cast<std::uint32_t>(resident.issued));
    } else if (may_be_global(instruction.reference)) {
        const std::uint64_t base =
            member.warp->registers.get(instruction.operands[0], lowest_lane(member.lanes));
        resident.patience.poll(static_cast<std::uint32_t>(base + instruction.reference.offset));
    }
    if (!resident.patience.ends_with_round(rounds_of_waiting)) return;
    needs_others_ = true;
    resident.issued += std::uint64_t{rounds_of_waiting} * config_.latencies.l2 * config_.schedulers /
                       resident.block.warps().size();
}

/// A block takes at least as many cycles as its multiprocessor needs to issue its instructions.
void Runner::enforce_limit() const {
    const std::uint64_t limit = resident_->block.launch.cycle_limit;
    if (clock() / config_.issue_width <= limit) return;
    const auto& [warp, lanes] = members_[0];
    throw ptx::Fault(
        warp->diagnostic(ptx::Diagnostic::Kind::endless, warp->next(), lowest_lane(lanes),
                         fmt::format("is still running after {} cycles, which is the limit", limit)));
}

}  // namespace slicebank::gpu::untimed
