#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "models/gpu/ptx/state/global_memory.hpp"
#include "models/gpu/ptx/state/watcher.hpp"

namespace slicebank::gpu::ptx {

struct InFlight;
class SharedPath;

/// Where a block runs.
struct Placement {
    unsigned multiprocessor = 0;
    unsigned multiprocessors = 1;
    /// Differs for all blocks that are resident at once.
    unsigned slot = 0;
    double clock_mhz = 1000;
    /// If set, it takes the place of the block's own `shared`.
    SharedPath* shared_path = nullptr;
};

/// The warps, shared memory and barriers of one resident block. Reused for block after block.
class Block {
public:
    static constexpr unsigned barrier_count = 16;
    static constexpr std::uint8_t awaits_copy = 2;

    struct Barrier {
        /// The warps that it needs; 0 for all that have not exited.
        unsigned expected = 0;
        unsigned arrived = 0;
        /// The predicates of a bar.red.
        unsigned trues = 0;
        unsigned falses = 0;
    };

    /// `work` and `contents` outlive it.
    Block(const Launch& work, GlobalMemory& contents, Placement where);
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;

    /// Begins the grid's block of that index, x first. It finds nothing of the block before.
    void start(std::uint64_t index);

    std::span<Warp> warps() { return warps_; }

    /// A warp has exited, or waits at its barrier. Both return whether that completed a barrier.
    bool stop(const Warp& warp);
    /// A warp passes a barrier without waiting.
    bool arrive(unsigned barrier);

    /// The executing warp waits until `retry` holds.
    void suspend(Execution& execution, bool (*retry)(Execution&), bool times_out);
    /// Tries the suspended warps again, and returns whether any goes on.
    bool wake();

    const Launch& launch;
    GlobalMemory& memory;
    Placement placement;
    Dim3 place;
    std::vector<std::byte> shared;
    /// For each word of `shared`: 0 once it is written, 1 before, and `awaits_copy` while a copy is on its
    /// way there. Empty if the launch takes no warnings.
    std::vector<std::uint8_t> unwritten;
    /// All words below this one are known to be written, unless there is asynchronous work.
    std::size_t written_words = 0;
    std::array<Barrier, barrier_count> barriers;
    /// For each warp, the places of its lanes in the block: x, y and z.
    std::vector<std::array<Row<std::uint32_t>, 3>> threads;
    /// Its asynchronous work, from the first on.
    std::shared_ptr<InFlight> in_flight;
    /// Null unless the launch has an inspector.
    std::unique_ptr<Watcher> watcher;

private:
    bool end_standstill();
    bool release_if_complete(unsigned number);
    void show_release(unsigned number) const;
    [[noreturn]] void fail_deadlocked() const;

    RegisterFile registers_;
    std::vector<Warp> warps_;
    unsigned alive_ = 0;
    unsigned running_ = 0;
    unsigned suspended_ = 0;
};

}  // namespace slicebank::gpu::ptx
