// What each instruction takes of a warp scheduler, worked out once for a launch and not at every issue.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "models/gpu/config.hpp"
#include "models/gpu/ptx/kernel.hpp"
#include "models/gpu/sm/activity.hpp"

namespace slicebank::gpu {

/// A unit may start more than one warp in a cycle: Kepler's 48 lanes a scheduler take two thirds of one.
constexpr std::uint64_t ticks_per_cycle = 256;

/// All that the issue of an ordinary instruction reads, in one line of the host's cache. A pipe is a
/// scheduler's share of the units that serve one or two kinds of instruction.
struct alignas(64) Timing {
    const ptx::Instruction* instruction = nullptr;
    /// Up to its result: from its issue, or from a product's end.
    std::uint64_t latency = 0;
    /// Entries of a scoreboard's row, with spare ones in place of the registers that it lacks.
    std::array<std::uint32_t, 3> reads{};
    std::uint32_t write = 0;
    /// For how long it holds its pipe, the scheduler, and the register file's ports.
    std::uint32_t ticks = 0;
    std::uint32_t issue_cycles = 0;
    std::uint16_t port_ticks = 0;
    std::uint8_t pipe = 0;
    /// These three are the instruction's.
    ptx::Unit unit = ptx::Unit::none;
    std::uint32_t number = 0;
    std::uint32_t source = 0;
    /// It is arithmetic in one pipe, or a branch, and lets its warp go on.
    bool is_ordinary = false;
    /// It has more registers than those above.
    bool reads_more = false;
    bool writes_more = false;
    /// Its pipe can be busy when the scheduler is not.
    bool is_slow = false;
    /// A wide scheduler may issue the warp's next instruction with it.
    bool leaves_room = false;
};
static_assert(sizeof(Timing) == 64);

/// An instruction's work on a second pipe: a refinement's steps on the ALUs, or a product on the tensor core.
struct SideWork {
    std::uint64_t ticks = 0;
    std::uint8_t pipe = 0;
};

/// What a warp executes in the instructions before some one, so that a stretch is counted by a difference.
struct WorkBefore {
    /// Instructions of the PTX, and those of them that count even if no lane takes part.
    std::uint64_t instructions = 0;
    std::uint64_t unpredicated = 0;
    /// For each lane.
    std::uint64_t alu_operations = 0;
    std::uint64_t float64_operations = 0;
    std::uint64_t special_operations = 0;
};

class Timetable {
public:
    /// The kernel outlives it.
    Timetable(const Config& config, const ptx::Kernel& kernel);

    /// By `Instruction::number`, so a routine's lie side by side.
    const Timing& operator[](std::uint32_t number) const { return timings_[number]; }
    const SideWork& side_work(const Timing& timing) const { return side_work_[timing.number]; }

    /// Adds what one warp executes from `first` up to `end`, with that many lanes. Products are left out.
    void count(std::uint32_t first, std::uint32_t end, std::uint64_t lanes, Executed& executed) const {
        const WorkBefore& from = work_before_[first];
        const WorkBefore& to = work_before_[end];
        const std::uint64_t instructions = to.instructions - from.instructions;
        const std::uint64_t unpredicated = to.unpredicated - from.unpredicated;
        executed.warp_instructions += lanes != 0 ? instructions : unpredicated;
        executed.thread_instructions += lanes * instructions;
        executed.alu_operations += lanes * (to.alu_operations - from.alu_operations);
        executed.float64_operations += lanes * (to.float64_operations - from.float64_operations);
        executed.special_operations += lanes * (to.special_operations - from.special_operations);
    }

    /// Those that the kernel uses are numbered from 0.
    unsigned pipes() const { return pipes_; }

    /// The kernel's registers, then an entry that nothing writes and one that nothing reads.
    std::uint32_t scoreboard_entries() const { return registers_ + 2; }

private:
    std::uint32_t registers_;
    std::vector<Timing> timings_;
    std::vector<SideWork> side_work_;
    std::vector<WorkBefore> work_before_;
    unsigned pipes_ = 0;
};

/// For how long a scheduler is busy with that many machine instructions of one warp.
std::uint32_t cycles_to_issue(unsigned instructions, const Config& config);

}  // namespace slicebank::gpu
