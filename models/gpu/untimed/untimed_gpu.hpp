#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "models/gpu/banks/shared_banks.hpp"
#include "models/gpu/config.hpp"
#include "models/gpu/ptx/state/block.hpp"
#include "models/gpu/sm/activity.hpp"
#include "models/memory/level.hpp"

namespace slicebank::gpu {

struct Grid;

/// Those counters of `Gpu` that do not depend on when anything happens.
struct UntimedCounts {
    Executed executed;
    std::uint64_t global_requests = 0;
    std::uint64_t global_sectors = 0;
    std::uint64_t constant_requests = 0;
    std::uint64_t constant_passes = 0;
    SharedBanks::Counters banks;

    void declare(const Scope& scope) const;
};

/// What a warp's access to global or local memory asks of one line.
struct LineAccess {
    memory::Sectors sectors;
    Access access;
};

/// A stretch of one block's run.
struct BlockTrace {
    std::uint64_t block;
    std::uint64_t warp_instructions;
    std::span<const LineAccess> accesses;
};

/// Runs launches without clocking anything, for their results, faults and counts. None of those depends on
/// the number of threads. See docs/untimed.md.
class UntimedGpu {
public:
    /// All functions are called on the caller's thread.
    struct Options {
        /// Of the grid's blocks, x first. The range may reach past the grid.
        std::uint64_t first_block = 0;
        std::uint64_t blocks = ~std::uint64_t{0};
        /// Asked every few milliseconds, with `Grid::blocks_done` up to date.
        std::function<bool()> should_stop;
        /// Told what the blocks did, in the order of their indices unless they had to wait. A block may come
        /// in several stretches.
        std::function<void(const BlockTrace&)> trace;
        /// Told of each instruction after a warp has executed it. The traffic is that of `Unit::memory`
        /// alone. This selects the reference form, which runs a warp at a time on one thread.
        std::function<void(const ptx::Warp&, const ptx::Instruction&, const ptx::Step&, const ptx::Traffic&)>
            observe;
    };

    /// Both references outlive it.
    UntimedGpu(const Config& config, ptx::GlobalMemory& contents, unsigned threads = 1);
    UntimedGpu(const UntimedGpu&) = delete;
    UntimedGpu& operator=(const UntimedGpu&) = delete;
    ~UntimedGpu();

    /// Runs some of the grid's blocks to their end, and adds to its counts and `blocks_done`. If it is
    /// stopped, or throws a Fault, it sets `stopped` and the counts hold what had run. A warp is taken for
    /// endless when it has executed more instructions than the launch's limit has cycles.
    void run(Grid& grid, const Options& options);
    void run(Grid& grid);

    /// Over all launches.
    const UntimedCounts& counts() const { return counts_; }

private:
    class Engine;

    UntimedCounts counts_;
    std::unique_ptr<Engine> engine_;
};

}  // namespace slicebank::gpu
