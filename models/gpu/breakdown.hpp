// A launch's counts, by the instruction or source line that they belong to.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "models/gpu/ptx/kernel.hpp"
#include "models/gpu/sm/activity.hpp"

namespace slicebank::gpu {

/// How often warps came to one instruction.
struct Executions {
    std::uint64_t warps = 0;
    /// Those with a true guard in some lane, and all such lanes.
    std::uint64_t executing = 0;
    std::uint64_t lanes = 0;
    /// Those of `warps` that the timed engine ran.
    std::uint64_t timed = 0;

    void add(std::uint64_t more_warps, std::uint64_t more_executing, std::uint64_t more_lanes) {
        warps += more_warps;
        executing += more_executing;
        lanes += more_lanes;
    }

    Executions& operator+=(const Executions& other) {
        add(other.warps, other.executing, other.lanes);
        timed += other.timed;
        return *this;
    }

    /// What they add to `warp_instructions`.
    std::uint64_t of_ptx(const ptx::Instruction& instruction) const {
        return (instruction.predicated ? executing : warps) * instruction.weight;
    }
};

/// What one source line asked of global and local memory.
struct GlobalUse {
    std::uint64_t requests = 0;
    std::uint64_t sectors = 0;
    /// The sectors that each request's bytes would fill, if they lay side by side.
    std::uint64_t ideal_sectors = 0;

    GlobalUse& operator+=(const GlobalUse& other) {
        requests += other.requests;
        sectors += other.sectors;
        ideal_sectors += other.ideal_sectors;
        return *this;
    }
};

/// The cycles of the warps at one source line. A wait for an operand belongs to the line that needs it.
struct LineCycles {
    std::uint64_t issuing = 0;
    std::array<std::uint64_t, stall_counters.size()> stalls{};
    /// A part of `Stall::banks`: see `conflict_stalls`.
    std::uint64_t conflict_stalls = 0;
    /// For how long its accesses held a load-store unit.
    std::uint64_t load_store = 0;

    LineCycles& operator+=(const LineCycles& other);
};

/// All are sums, so it does not matter which of the host's threads counted what.
struct Breakdown {
    /// By `Instruction::number`.
    std::vector<Executions> instructions;
    /// These two are by `Instruction::source`. Only timed blocks have cycles.
    std::vector<GlobalUse> global_use;
    std::vector<LineCycles> cycles;

    /// Gives it an entry for each of the kernel's instructions and lines.
    void cover(const ptx::Kernel& kernel);

    /// Moves its counts into `total`, and covers nothing after that.
    void drain_into(Breakdown& total);
    void clear();

    std::size_t bytes() const;

    /// Calls `visit(instruction, executions)` for each instruction that a warp came to.
    template <class Visit>
    void for_each_executed(const ptx::Kernel& kernel, Visit visit) const {
        if (instructions.empty()) return;
        const Executions* each = instructions.data();
        for (const ptx::Routine& routine : kernel.routines) {
            for (const ptx::Instruction& instruction : routine.instructions) {
                if (each->warps != 0) visit(instruction, *each);
                ++each;
            }
        }
    }
};

}  // namespace slicebank::gpu
