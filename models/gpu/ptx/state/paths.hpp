#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "models/gpu/ptx/instruction.hpp"
#include "models/gpu/ptx/state/patience.hpp"

namespace slicebank::gpu::ptx {

/// Where the lanes of one warp are. Those of the lowest rank run and the others wait, so lanes that have
/// diverged join at the first instruction that they share.
class Paths {
public:
    enum class Wait : std::uint8_t {
        turn,           ///< only for lanes of lower rank
        partners,       ///< for `members`, at a shuffle, a vote or a warp's barrier that they have yet to do
        block_barrier,  ///< for the block
    };

    struct Path {
        const Instruction* at;
        LaneMask lanes;
        std::uint32_t rank;
        Wait wait = Wait::turn;
        LaneMask members = 0;
        /// It polls, and has let others go first.
        bool has_yielded = false;
    };

    static constexpr std::uint32_t no_rank = ~std::uint32_t{0};
    static constexpr std::uint32_t last_rank = no_rank - 1;

    void start(const Instruction& entry, LaneMask lanes);

    const Instruction& next() const { return *next_; }
    const Instruction& advance() { return *next_++; }
    LaneMask running() const { return running_; }
    LaneMask alive() const { return alive_; }
    std::span<const Path> parked() const { return parked_; }

    /// The running lanes have their turn until they reach this rank.
    std::uint32_t turn_ends_at() const { return min_parked_rank_; }

    /// For an engine that has taken the running lanes there without `advance`, within their turn.
    void move_to(const Instruction& next) { next_ = &next; }

    /// Sends some running lanes on to `target`, which it is their turn to run at `rank`.
    void jump(LaneMask lanes, const Instruction& target, std::uint32_t rank) {
        if (lanes == running_ && rank < min_parked_rank_) {
            next_ = &target;
        } else {
            park({&target, lanes, rank});
        }
    }

    void branch(LaneMask lanes, const Instruction& from, const Jump& to) {
        const Instruction& target = (&from)[to.distance];
        const bool is_tired =
            to.may_spin && min_parked_rank_ != no_rank && patience_.ends_with_round(max_rounds);
        if (!is_tired || !yield(lanes, target, to.rank)) jump(lanes, target, to.rank);
    }

    void park(const Path& path);
    void exit(LaneMask lanes);

    /// The running lanes have read a word that others may be about to change. A loop that keeps doing so
    /// yields, for the lanes that it waits for may be those that wait for it.
    void poll() {
        if (min_parked_rank_ != no_rank) patience_.poll();
    }
    /// `found` stands for the values that they read.
    void poll(std::uint32_t found) {
        if (min_parked_rank_ != no_rank) patience_.poll(found);
    }

    /// Whether the running lanes are ahead of some that have yielded.
    bool has_yielded() const { return std::ranges::any_of(parked_, &Path::has_yielded); }

    bool must_choose() const { return running_ == 0 || next_->rank >= min_parked_rank_; }

    /// Returns false if no lane can run.
    bool choose();

    /// Sends lanes that waited for partners on to their next instructions.
    void pass_rendezvous(LaneMask lanes);
    void pass_block_barrier();

private:
    static constexpr unsigned max_rounds = 64;
    /// The text may hide how one lane ends another's wait, so after that many refusals a loop yields anyway.
    static constexpr unsigned max_refusals = 1024;

    /// Parks the lanes until the others have done what they may be waiting for. Returns false if that is
    /// nothing.
    bool yield(LaneMask lanes, const Instruction& target, std::uint32_t rank);

    const Instruction* next_ = nullptr;
    LaneMask running_ = 0;
    /// The lowest among the parked lanes that could run.
    std::uint32_t min_parked_rank_ = no_rank;
    LaneMask alive_ = 0;
    std::vector<Path> parked_;
    Patience patience_;
    unsigned refusals_ = 0;
};

}  // namespace slicebank::gpu::ptx
