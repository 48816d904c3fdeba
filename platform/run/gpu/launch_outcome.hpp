#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "models/gpu/grid.hpp"
#include "platform/run/gpu/gpu_settings.hpp"

namespace slicebank {

/// All that the simulation of one launch tells, apart from what it leaves in memory.
struct LaunchOutcome {
    gpu::Occupancy occupancy{};
    /// 0 if it ran untimed, and then `counts` lacks all that depends on time.
    std::uint64_t cycles = 0;
    /// Unless these are all of its blocks, `cycles` is an estimate that is good to `uncertain_cycles`.
    std::uint64_t blocks_timed = 0;
    std::uint64_t uncertain_cycles = 0;
    Counts counts;
    /// One for each of the kernel's source lines.
    std::vector<gpu::SharedUse> shared_use;
    gpu::Breakdown breakdown;
    /// Shared with the launches that reuse it.
    std::shared_ptr<const gpu::RequestLog> requests;
    std::vector<std::uint64_t> bank_accesses;
    /// Neither a fault nor anything from outside stopped it.
    bool completed = true;
    std::optional<gpu::ptx::Diagnostic> fault;
};

}  // namespace slicebank
