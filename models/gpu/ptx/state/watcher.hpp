// How a sanitizer sees what a launch does. Neither of these changes anything in it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "models/gpu/ptx/state/warp.hpp"

namespace slicebank::gpu::ptx {

struct LaneCopies;
struct PhaseInFlight;

/// Is told of one block's accesses to memory, and of all that orders them.
class Watcher {
public:
    /// Barriers are known by the offset of an mbarrier, or by these plus their numbers.
    static constexpr std::uint32_t named_barriers = 1U << 30U;
    static constexpr std::uint32_t cluster_barrier = named_barriers + 16;
    static constexpr std::uint32_t warpgroups = cluster_barrier + 1;

    virtual ~Watcher() = default;

    virtual void start(std::uint64_t block) = 0;
    /// All its threads have met at a barrier, or have ended.
    virtual void meet_all() = 0;
    /// A fault is about to end it.
    virtual void fail() = 0;

    /// These warps are about to follow the instruction's reference. It may be told so twice.
    virtual void access(const Instruction& instruction, std::span<const Member> members) = 0;
    /// One lane's access to consecutive bytes, of shared or of global memory.
    virtual void access(const Execution& execution, unsigned lane, Space space, Access access,
                        Traffic::Range range) = 0;
    /// The warp reads 16 bytes of shared memory at each offset.
    virtual void read_rows(const Execution& execution, std::span<const std::uint32_t> offsets) = 0;

    /// A shuffle or a vote has its lanes' loads behind it, but `orders_stores` only holds for a barrier.
    virtual void meet(const Warp& warp, LaneMask lanes, bool orders_stores) = 0;
    /// What those lanes have done comes before what any lanes do after they `pass` that barrier.
    virtual void arrive(const Warp& warp, std::uint32_t barrier) = 0;
    virtual void pass(const Warp& warp, std::uint32_t barrier) = 0;

    /// Likewise for an mbarrier, whose waits see only the phases that have ended, and their copies.
    virtual void arrive_in_phase(const Execution& execution, unsigned lane, std::uint32_t barrier) = 0;
    virtual void end_phase(std::uint32_t barrier) = 0;
    virtual void pass_phase(const Execution& execution, LaneMask lanes, std::uint32_t barrier,
                            const PhaseInFlight& copies) = 0;

    /// Those lanes have waited for their own copy.
    virtual void finish_copy(const Warp& warp, LaneMask lanes, const LaneCopies& copy) = 0;
    /// A lane touches a word to which a copy is on its way.
    virtual void overtake_copy(const Execution& execution, unsigned lane, Access access,
                               std::uint32_t offset) = 0;

    /// A thread's own malloc and free.
    virtual void allocate(const Execution& execution, unsigned lane, std::uint64_t address,
                          std::uint64_t bytes) = 0;
    virtual void release(std::uint64_t address) = 0;
};

/// Gives the blocks of a launch their watchers.
class Inspector {
public:
    /// Which blocks cannot see each other's stores while they run side by side.
    enum class Apart : std::uint8_t { multiprocessors, host_threads };

    virtual ~Inspector() = default;

    /// Several threads may ask at once.
    virtual std::unique_ptr<Watcher> watch(Block& block) = 0;

    /// Only between these two do blocks run on several threads. Unless their work `stands`, it is undone.
    virtual void fork(Apart apart) = 0;
    virtual void join(bool stands) = 0;
};

}  // namespace slicebank::gpu::ptx
