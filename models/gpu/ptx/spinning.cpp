#include "models/gpu/ptx/spinning.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "models/gpu/ptx/state/paths.hpp"

namespace slicebank::gpu::ptx {
namespace {

/// For each register, and last for all memory, through which a polled value may pass too.
std::vector<std::vector<const Instruction*>> readers_in(std::span<const Instruction> code,
                                                        std::size_t registers) {
    std::vector<std::vector<const Instruction*>> readers(registers + 1);
    for (const Instruction& instruction : code) {
        if (!instruction.guard.constant) readers[instruction.guard.index].push_back(&instruction);
        for (const Operand& operand : instruction.used()) {
            if (!operand.constant && !operand.written) readers[operand.index].push_back(&instruction);
        }
        if (instruction.is_load()) readers.back().push_back(&instruction);
    }
    return readers;
}

/// Of the branches, calls and exits that may go one way or another by what other lanes do.
std::set<std::uint32_t> polling_ranks(std::span<const Instruction> code, std::size_t registers) {
    const std::size_t memory = registers;
    std::vector<std::vector<const Instruction*>> readers = readers_in(code, registers);
    std::vector<const Instruction*> pending;
    for (const Instruction& instruction : code) {
        if (instruction.polls) pending.push_back(&instruction);
    }
    std::set<std::uint32_t> ranks;
    const auto spread = [&](std::size_t node) {
        pending.insert(pending.end(), readers[node].begin(), readers[node].end());
        readers[node].clear();
    };
    while (!pending.empty()) {
        const Instruction& instruction = *pending.back();
        pending.pop_back();
        if (instruction.unit == Unit::branch) ranks.insert(instruction.rank);
        for (const Operand& operand : instruction.used()) {
            if (operand.written) spread(operand.index);
        }
        // After a fence or a call, any load may be a poll.
        const Reference& reference = instruction.reference;
        const bool keeps = reference.access == Access::store &&
                           (reference.space == Space::local || reference.space == Space::generic);
        if (instruction.is_access() ? keeps : instruction.polls) spread(memory);
    }
    return ranks;
}

bool is_strong(const Reference& reference) {
    return reference.access == Access::atomic || reference.strength != Strength::plain;
}

/// Tells which instructions may change what a routine's loops wait for.
class Signals {
public:
    explicit Signals(std::span<const Instruction> code) {
        bool has_other_polls = false;
        for (const Instruction* poll : awaiting_polls(code)) {
            const Reference& reference = poll->reference;
            if (poll->is_access())
                polled_[{reference.space, reference.origin.space, reference.origin.number}] = {&reference};
            has_other_polls |= !poll->is_access();
        }
        // After a fence any load may be a poll, and a function may hold a loop of its own.
        awaits_anything_ = (has_other_polls && polled_.empty()) ||
                           std::ranges::count(code, Role::call, &Instruction::role) != 0;
        for (const Instruction& instruction : code) {
            if (!instruction.is_access() || instruction.is_load() || !is_strong(instruction.reference))
                continue;
            for (auto& [key, word] : polled_)
                word.has_strong_writer |= word.reference->may_meet(instruction.reference);
        }
    }

    bool are_awaited() const { return awaits_anything_ || !polled_.empty(); }

    bool include(const Instruction& instruction) const {
        // Calls, and arrivals at barriers of every kind.
        if (!instruction.is_access()) {
            return instruction.role == Role::call ||
                   (instruction.role == Role::other && !instruction.lanewise && !instruction.self_contained &&
                    instruction.operand_count > 1);
        }
        const Reference& reference = instruction.reference;
        if (instruction.is_load() || reference.space == Space::local) return false;
        // A program that writes its flags with care is taken to do so everywhere.
        return awaits_anything_ || std::ranges::any_of(polled_, [&](const auto& each) {
                   return each.second.reference->may_meet(reference) &&
                          (is_strong(reference) || !each.second.has_strong_writer);
               });
    }

private:
    struct Polled {
        const Reference* reference = nullptr;
        bool has_strong_writer = false;
    };

    std::map<std::tuple<Space, Space, std::uint16_t>, Polled> polled_;
    bool awaits_anything_ = false;
};

/// What holds after an instruction. Lanes that go round a loop to a signal need until its end.
std::uint32_t signals_after(const Instruction& instruction, bool goes_round) {
    std::uint32_t until = 0;
    const auto follow = [&](const Instruction& next, std::uint32_t rank) {
        if (next.signals_until == 0) return;
        if (next.rank > instruction.rank || goes_round)
            until = std::max({until, next.signals_until, rank + 1});
    };
    if (instruction.falls_through) follow((&instruction)[1], instruction.rank);
    for (const Jump& jump : instruction.jumps) follow((&instruction)[jump.distance], jump.rank);
    return until;
}

/// Passes `signals_until` back to the instructions before. Those that have a signal ahead of them need not go
/// round a loop for another. Returns whether any has gained one.
bool spread_signals(std::span<Instruction> code, std::span<const BasicBlock> blocks, bool goes_round) {
    bool has_spread = false;
    for (std::size_t block = blocks.size(); block-- > 0;) {
        for (std::uint32_t i = blocks[block].end; i-- > blocks[block].first;) {
            Instruction& instruction = code[i];
            if (instruction.role == Role::barrier && instruction.guard == always) continue;
            if (goes_round && instruction.signals_until != 0) continue;
            instruction.signals_until =
                std::max(instruction.signals_until, signals_after(instruction, goes_round));
            has_spread |= instruction.signals_until != 0;
        }
    }
    return has_spread;
}

}  // namespace

void find_spinning_loops(std::span<Instruction> code, std::size_t registers) {
    const std::set<std::uint32_t> ranks = polling_ranks(code, registers);
    for (Instruction& instruction : code) {
        for (Jump& jump : instruction.jumps) {
            // Every loop has a branch that leads back in the text, though that need not be the one that
            // closes it.
            const std::uint32_t head = (&instruction)[jump.distance].rank;
            const bool closes = head <= instruction.rank;
            const auto first = ranks.lower_bound(closes ? head : 0);
            jump.may_spin = jump.distance <= 0 && first != ranks.end() && (!closes || *first < jump.rank);
        }
    }
}

std::vector<const Instruction*> awaiting_polls(std::span<const Instruction> code) {
    // By the rank at which a loop starts, that at which it ends.
    std::map<std::uint32_t, std::uint32_t> loops;
    for (const Instruction& instruction : code) {
        for (const Jump& jump : instruction.jumps) {
            if (!jump.may_spin) continue;
            const std::uint32_t head = (&instruction)[jump.distance].rank;
            // A branch that does not close its loop tells nothing of its extent.
            std::uint32_t& end = loops[head <= instruction.rank ? head : 0];
            end = std::max(end, head <= instruction.rank ? jump.rank : Paths::no_rank);
        }
    }
    std::uint32_t latest = 0;
    for (auto& [head, end] : loops) latest = end = std::max(end, latest);
    std::vector<const Instruction*> polls;
    for (const Instruction& instruction : code) {
        const auto after = loops.upper_bound(instruction.rank);
        if (instruction.polls && after != loops.begin() && instruction.rank < std::prev(after)->second)
            polls.push_back(&instruction);
    }
    return polls;
}

void find_signals(std::span<Instruction> code, std::span<const BasicBlock> blocks, bool is_function) {
    if (is_function) {
        // Nothing is known here of its callers.
        for (Instruction& instruction : code) instruction.signals_until = Paths::last_rank;
        return;
    }
    const Signals signals(code);
    if (!signals.are_awaited()) return;
    for (Instruction& instruction : code)
        instruction.signals_until = signals.include(instruction) ? instruction.rank + 1 : 0;
    spread_signals(code, blocks, false);
    while (spread_signals(code, blocks, true)) continue;
}

}  // namespace slicebank::gpu::ptx
