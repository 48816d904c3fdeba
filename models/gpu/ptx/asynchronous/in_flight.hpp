// A block's asynchronous work. A copy reads its source as it issues. Its data arrives when a wait covers it
// or, for a thread that does not wait, once its time has come. See docs/tensor-cores.md.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "models/gpu/ptx/state/block.hpp"

namespace slicebank::gpu::ptx {

/// When a warp's groups of one kind complete. They do so in order.
class Groups {
public:
    void commit() { completions_[count_++ % completions_.size()] = latest; }
    std::uint64_t count() const { return count_; }

    /// Of that many groups. Those that are long past have completed.
    std::uint64_t completion_of_first(std::uint64_t groups) const {
        return groups == 0 || count_ - groups >= completions_.size()
                   ? 0
                   : completions_[(groups - 1) % completions_.size()];
    }
    std::uint64_t completion_but_for(std::uint64_t pending) const {
        return pending >= count_ ? 0 : completion_of_first(count_ - pending);
    }

    /// Of all work so far.
    std::uint64_t latest = 0;

private:
    std::array<std::uint64_t, 16> completions_{};
    std::uint64_t count_ = 0;
};

/// One warp's cp.async.
struct LaneCopies {
    static constexpr unsigned most_bytes = 16;

    // NOLINTNEXTLINE(modernize-use-equals-default): that would zero the rows each time
    LaneCopies() {}

    Row<std::uint32_t> targets;
    /// How many groups each lane had committed before.
    Row<std::uint32_t> groups;
    Lanes<std::array<std::byte, most_bytes>> data;
    /// Those that nobody has waited for.
    LaneMask lanes = 0;
    unsigned bytes = 0;
    /// Counts its warp's copies.
    std::uint64_t number = 0;
    /// 0 if nobody keeps the time.
    std::uint64_t completion = 0;
    bool has_arrived = false;
    const Instruction* instruction = nullptr;
};

struct WarpInFlight {
    /// Makes room for a copy, and numbers it.
    LaneCopies& start_copy(Block& block);

    /// Ends the wait for the lanes that `due(copy)` gives of each copy.
    template <class Due>
    void finish_copies(Block& block, Due due) {
        for (LaneCopies& copy : copies) finish(block, copy, copy.lanes & due(copy));
        std::erase_if(copies, [](const LaneCopies& copy) { return copy.lanes == 0; });
    }

    /// When all its copies so far complete.
    std::uint64_t completion_of_copies();

    std::vector<LaneCopies> copies;
    std::uint64_t copies_started = 0;
    Row<std::uint32_t> committed{};
    Groups copy_groups;
    Groups bulk_groups;
    Groups products;
    unsigned failed_tests = 0;
    std::uint64_t cluster_arrivals = 0;

private:
    void finish(Block& block, LaneCopies& copy, LaneMask lanes);
};

/// The copies that one phase of an mbarrier tracks.
struct PhaseInFlight {
    /// A warp's copies before the one of that number.
    struct Tracked {
        unsigned warp;
        LaneMask lanes;
        std::uint64_t before;
    };

    /// The bytes of shared memory that a thread's bulk copy goes to.
    struct Target {
        std::uint32_t address;
        std::uint32_t bytes;
        const Instruction* instruction;
        unsigned thread;
    };

    /// Room for the data of a bulk copy.
    std::span<std::byte> start_copy(Block& block, const Target& target);
    void finish(Block& block);

    std::vector<Tracked> tracked;
    std::vector<Target> targets;
    /// Of the targets, one after the other.
    std::vector<std::byte> data;
    std::size_t targets_arrived = 0;
    std::uint64_t completion = 0;
};

struct InFlight {
    std::vector<WarpInFlight> warps;
    /// By the address of an mbarrier, and the parity of its phase.
    std::map<std::uint32_t, std::array<PhaseInFlight, 2>> phases;
    /// The waits that were suspended since any mbarrier last changed.
    unsigned fruitless_waits = 0;
    /// That of the block's last barrier, wait or copy; 0 if nobody keeps the time.
    std::uint64_t cycle = 0;
};

InFlight& in_flight_of(Block& block);

inline WarpInFlight& in_flight_of(Warp& warp) {
    return in_flight_of(warp.block).warps[warp.index];
}

/// Lets the data arrive of the copies that have completed. They still lack their wait.
void deliver_completed_copies(Block& block);

/// Makes the traffic that many consecutive bytes of shared memory, and nothing else. They come in sixteens.
void stream(Traffic& traffic, Access access, std::uint32_t address, std::uint32_t bytes);

}  // namespace slicebank::gpu::ptx
