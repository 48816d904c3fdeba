// The lanes of a warp that go through a shuffle, a vote or a warp's barrier together.
#pragma once

#include <cstddef>

#include "models/gpu/ptx/state/block.hpp"

namespace slicebank::gpu::ptx {

/// For an instruction that a warp executes as one. Returns true, with all lanes that have not exited as the
/// execution's, once they have all come to it. Until then it parks those that have.
bool gather_warp(Execution& execution);

/// Likewise, but throws a Fault unless those are all 32.
bool gather_whole_warp(Execution& execution);

/// The instruction's last operand is the mask of its members. Those on another path may come to another
/// instruction of the same kind. The first to come wait, and the last execute it for all.
class Rendezvous {
public:
    /// Parks the executing lanes that still lack a member, and sends on those that waited for the others.
    explicit Rendezvous(Execution& execution) : execution_(execution), arriving_(execution.lanes) {
        if (execution.warp.paths.running() != execution.warp.paths.alive()) gather();
        if (execution.warp.block.watcher) [[unlikely]]
            show();
    }

    /// There may be none.
    LaneMask lanes() const { return arriving_ | waiting_; }

    /// An operand, for each lane that of its own instruction.
    Row<std::uint32_t> words(std::size_t operand) const {
        return with_waiting(registers().read<std::uint32_t>(execution_.operand(operand)), operand);
    }
    Row<std::uint64_t> values(std::size_t operand) const {
        return with_waiting(registers().get(execution_.operand(operand)), operand);
    }
    Row<LaneMask> masks() const { return words(execution_.instruction.operand_count - 1U); }
    LaneMask predicate(std::size_t operand) const;

    void write(std::size_t operand, const Row<std::uint32_t>& words) const {
        registers().write(execution_.operand(operand), words, arriving_);
        for_each_lane(waiting_, [&](unsigned lane) { set_waiting(operand, lane, words[lane]); });
    }
    void write_predicate(std::size_t operand, LaneMask trues) const {
        registers().write_predicate(execution_.operand(operand), trues, arriving_);
        for_each_lane(waiting_, [&](unsigned lane) { set_waiting(operand, lane, trues >> lane & 1U); });
    }

private:
    void gather();
    void show() const;
    Registers& registers() const { return execution_.warp.registers; }

    template <class Word>
    Row<Word> with_waiting(const Row<Word>& own, std::size_t operand) const {
        Row<Word> row = own;
        for_each_lane(waiting_,
                      [&](unsigned lane) { row[lane] = static_cast<Word>(of_waiting(operand, lane)); });
        return row;
    }
    std::uint64_t of_waiting(std::size_t operand, unsigned lane) const;
    void set_waiting(std::size_t operand, unsigned lane, std::uint64_t value) const;

    Execution& execution_;
    /// The executing lanes that take part, and the lanes that waited for them.
    LaneMask arriving_;
    LaneMask waiting_ = 0;
    /// Where each of those waited.
    Lanes<const Instruction*> places_;
};

}  // namespace slicebank::gpu::ptx
