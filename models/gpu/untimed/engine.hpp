#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "models/core/workers.hpp"
#include "models/gpu/untimed/plan.hpp"
#include "models/gpu/untimed/runner.hpp"

namespace slicebank::gpu {

/// Takes a launch's blocks wave by wave. First they all run ahead, as far as they can without an effect whose
/// order could show. Then each has its turn, in which it does the rest, or waits for others.
///
/// Only running ahead is shared among threads, in batches. A batch whose blocks race is undone and repeated
/// by one thread, so the outcome is always that of one thread.
class UntimedGpu::Engine {
public:
    Engine(const Config& config, ptx::GlobalMemory& contents, UntimedCounts& counts, unsigned threads);

    void run(Grid& grid, const Options& options);

private:
    using Resident = untimed::Resident;

    /// What is left of a block that has run ahead.
    struct Rest {
        std::uint64_t index;
        untimed::News news;
        untimed::Reductions reductions;
        /// Null if it has finished.
        std::unique_ptr<Resident> resident;
    };

    /// What one thread works with.
    struct Hand {
        Hand(const Config& config, ptx::GlobalMemory& contents) : runner(config, contents) {}

        untimed::Runner runner;
        std::optional<untimed::Journal> journal;
        std::unique_ptr<Resident> resident;
        std::uint64_t look_up_at = 0;
        /// Of the batch.
        std::vector<Rest> rests;
        std::uint64_t finished = 0;
    };

    /// Blocks that threads take from the front.
    struct Batch {
        std::uint64_t first;
        std::uint64_t end;
        alignas(64) std::atomic<std::uint64_t> next;
        alignas(64) std::atomic<bool> is_closed = false;
        std::atomic<bool> has_failed = false;
    };

    void run_waves();
    void finish();
    bool is_worth_sharing(std::uint64_t blocks) const;
    void run_alone(std::uint64_t index);
    std::uint64_t run_together(std::uint64_t first, std::uint64_t end);
    void take_part(Hand& hand, Batch& batch, bool is_caller);
    bool run_ahead(Hand& hand, Batch& batch, std::uint64_t index, bool is_caller);
    bool judge(const Batch& batch);
    void accept_batch();
    Resident& start(Hand& hand, std::uint64_t index);
    static Rest rest_of(Hand& hand, untimed::Halt halt);
    void take_turns();
    void take_turn(std::unique_ptr<Resident> resident);
    void wait_for_room(std::size_t most_waiting);
    untimed::Halt run_on(Resident& resident);
    void tell(std::uint64_t index, untimed::News& news);
    void warn(const untimed::News& news) const;
    void trace(std::uint64_t index, const untimed::News& news) const;
    void trace_last_batch();
    void look_up(Hand& hand, std::uint64_t blocks_in_batch);
    void count_finished(std::uint64_t blocks);
    untimed::Terms terms(bool is_ahead, untimed::Journal* journal = nullptr) const;

    const Config& config_;
    ptx::GlobalMemory& contents_;
    UntimedCounts& counts_;
    Workers workers_;
    untimed::Claims claims_;
    /// The first is the caller's, and the others come when they are first needed.
    std::deque<Hand> hands_;
    std::mutex spare_mutex_;
    std::vector<std::unique_ptr<Resident>> spare_;

    // Of the run under way.
    Grid* grid_ = nullptr;
    const Options* options_ = nullptr;
    untimed::Plan plan_{};
    bool may_share_ = false;
    /// What the last block took, if any has run.
    std::uint64_t issued_by_block_ = 0;
    /// Of the wave, in order.
    std::vector<Rest> rests_;
    /// The last batch's blocks, in order. The caller's thread traces them while the others begin the next.
    std::vector<std::pair<std::uint64_t, untimed::News>> untraced_;
    /// Blocks that had their turn and wait for others.
    std::deque<std::unique_ptr<Resident>> waiting_;
};

}  // namespace slicebank::gpu
