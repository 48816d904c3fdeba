#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "models/gpu/ptx/state/block.hpp"
#include "models/gpu/ptx/state/patience.hpp"
#include "models/gpu/untimed/untimed_gpu.hpp"

namespace slicebank::gpu::untimed {

/// One lane's atomic on global memory whose result nobody reads.
struct Reduction {
    const ptx::Instruction* instruction;
    std::byte* place;
    std::uint64_t operand;
};

/// The reductions that a block has put off until its turn.
struct Reductions {
    std::vector<Reduction> list;
    /// Those that they go to, which are kept alive.
    std::vector<ptx::GlobalMemory::Allocation> allocations;

    bool reach(std::uint64_t allocation) const {
        return std::ranges::count(allocations, allocation, &ptx::GlobalMemory::Allocation::address) != 0;
    }
    void apply() const;
};

/// What a block has to tell the caller.
struct News {
    std::uint64_t warp_instructions = 0;
    std::vector<LineAccess> accesses;
    /// The first of each kind for a line.
    std::vector<ptx::Diagnostic> warnings;

    /// Roughly, in the host's memory.
    std::size_t bytes() const {
        return 2 * (accesses.size() * sizeof(LineAccess) + warnings.size() * sizeof(ptx::Diagnostic));
    }
};

/// A block in progress. Reused for block after block.
class Resident {
public:
    /// `config` and `contents` outlive it.
    Resident(const ptx::Launch& launch, const Config& config, ptx::GlobalMemory& contents);
    Resident(const Resident&) = delete;
    Resident& operator=(const Resident&) = delete;

    /// Begins the grid's block of that index, on a GPU that holds `room` of them.
    void start(std::uint64_t number, std::uint64_t room);

    /// What the host's memory holds for one.
    static std::uint64_t bytes_for(const ptx::Launch& launch);

private:
    void note(const ptx::Diagnostic& warning);

    ptx::Launch launch_;

public:
    ptx::Block block;
    std::uint64_t index = 0;
    /// The instructions that its warps have executed, and some for the time that they slept or waited.
    std::uint64_t issued = 0;
    /// A bit for each warp that lets the others go first.
    std::uint64_t resting = 0;
    /// For what it awaits from other blocks.
    ptx::Patience patience;
    bool has_read_clock = false;
    Reductions reductions;
    News news;
};

}  // namespace slicebank::gpu::untimed
