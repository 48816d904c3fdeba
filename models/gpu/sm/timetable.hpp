// What each instruction takes of a warp scheduler, worked out once for a launch and not at every issue.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "models/gpu/config.hpp"
#include "models/gpu/ptx/kernel.hpp"

namespace slicebank::gpu {

/// A unit may start more than one warp in a cycle: Kepler's 48 lanes a scheduler take two thirds of one.
constexpr std::uint64_t ticks_per_cycle = 256;

/// A pipe is a scheduler's share of the units that serve one or two kinds of instruction.
struct alignas(64) Timing {
    /// Entries of a scoreboard's row, with spare ones in place of the registers that it lacks.
    std::array<std::uint32_t, 3> reads{};
    std::uint32_t write = 0;
    /// For how long it holds its pipe, the register file's ports, and the scheduler.
    std::uint32_t ticks = 0;
    std::uint32_t port_ticks = 0;
    std::uint32_t issue_cycles = 0;
    std::uint32_t pipe = 0;
    /// Its work on a second pipe: a refinement's steps on the ALUs, or a product on the tensor core.
    std::uint64_t side_ticks = 0;
    std::uint32_t side_pipe = 0;
    /// Up to its result: from its issue, or from a product's end.
    std::uint64_t latency = 0;
    /// It has more registers than those above.
    bool reads_more = false;
    bool writes_more = false;
    /// Its pipe can be busy when the scheduler is not.
    bool is_slow = false;
    /// A wide scheduler may issue the warp's next instruction with it.
    bool leaves_room = false;
};

class Timetable {
public:
    Timetable(const Config& config, const ptx::Kernel& kernel);

    const Timing& of(const ptx::Instruction& instruction) const { return timings_[instruction.number]; }

    /// Those that the kernel uses are numbered from 0.
    unsigned pipes() const { return pipes_; }

    /// The kernel's registers, then an entry that nothing writes and one that nothing reads.
    std::uint32_t scoreboard_entries() const { return registers_ + 2; }

private:
    std::uint32_t registers_;
    std::vector<Timing> timings_;
    unsigned pipes_ = 0;
};

/// For how long a scheduler is busy with that many machine instructions of one warp.
std::uint32_t cycles_to_issue(unsigned instructions, const Config& config);

}  // namespace slicebank::gpu
