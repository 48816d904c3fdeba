#pragma once

#include <cstdint>
#include <vector>

#include "models/gpu/breakdown.hpp"
#include "models/gpu/request_log.hpp"
#include "models/gpu/sm/load_store_unit.hpp"
#include "models/gpu/sm/occupancy.hpp"

namespace slicebank::gpu {

/// A block has ended, and left its place to the grid's next, if there was one.
struct Handover {
    std::uint64_t block;
    std::uint64_t started_at;
    std::uint64_t ended_at;
};

/// How much of a launch was timed. See docs/sampling.md.
struct Sampling {
    std::uint64_t blocks_timed = 0;
    /// By how much its cycles may be off, either way, for not timing the others.
    std::uint64_t uncertain_cycles = 0;
};

/// A launch in progress: the blocks still to be placed, and what the finished ones found.
struct Grid {
    ptx::Launch launch;
    Occupancy occupancy;
    /// One for each of the kernel's source lines.
    std::vector<SharedUse> shared_use;
    std::uint64_t blocks_placed = 0;
    std::uint64_t blocks_done = 0;
    /// When the last block so far had ended, with its writes taken.
    std::uint64_t drained_at = 0;
    /// By a fault, or from outside.
    bool stopped = false;
    /// Once it has ended on the timed engine.
    Sampling sampling = {};
    Breakdown breakdown = {};
    RequestLog requests = {};

    bool done() const { return stopped || blocks_done == launch.grid.size(); }
};

}  // namespace slicebank::gpu
