#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "models/gpu/sm/timetable.hpp"
#include "models/gpu/sm/warp_policy.hpp"

namespace slicebank::gpu {

/// Later than any cycle, with room to pack an index below it and a sign above.
constexpr std::uint64_t asleep = low_bits(51);

/// Unlike std::min and std::max, these take no branch, which the host could not foresee.
constexpr std::uint64_t sooner(std::uint64_t a, std::uint64_t b) {
    return a < b ? a : b;
}
constexpr std::uint64_t later(std::uint64_t a, std::uint64_t b) {
    return a > b ? a : b;
}

/// A warp scheduler and its pipes. It issues for the warp that its policy puts first, among those that are
/// ready and whose pipe is free. Warps go by their numbers in the multiprocessor.
class alignas(64) Scheduler {
public:
    explicit Scheduler(WarpScheduling policy) : policy_(policy) {}

    /// Starts afresh, with room for that many warps, none of them ready.
    void reset(unsigned warps, unsigned pipes);

    /// Readies the host's caches for it.
    [[gnu::always_inline]] void prefetch() const {
        __builtin_prefetch(this);
        for (unsigned i = 0; i < pipe_count_; ++i) __builtin_prefetch(&pipes_[i]);
        for (std::size_t i = 0; i < rings_.size(); i += 64 / sizeof(Key)) __builtin_prefetch(&rings_[i]);
    }

    /// A new warp takes the number.
    void admit(unsigned warp) { policy_.started(warp); }

    /// The warp's next instruction, which is for that pipe, has its operands in `cycle`.
    void mark_ready(unsigned warp, std::uint64_t cycle, unsigned pipe_number) {
        Pipe& pipe = pipes_[pipe_number];
        const Key key = cycle << cycle_shift | warp << pipe_bits | pipe_number;
        const std::uint32_t mask = ring_mask_;
        std::uint32_t place = pipe.end++;
        for (; place != pipe.first && pipe.ring[(place - 1) & mask] > key; --place)
            pipe.ring[place & mask] = pipe.ring[(place - 1) & mask];
        pipe.ring[place & mask] = key;
        pipe.oldest = sooner(pipe.oldest, key);
        pipe.due = later(pipe.oldest, pipe.free_from);
        const std::uint64_t at = later(pipe.due >> cycle_shift, next_issue_);
        longest_ready_ =
            sooner(unless_after(longest_ready_, wake_, at), unless_after(pipe.oldest, at, wake_));
        wake_ = sooner(wake_, at);
    }

    /// The next cycle in which it issues, as things stand.
    std::uint64_t wake() const { return wake_; }

    /// The warp that issues in `wake()`, and so is no longer ready. `start` must follow.
    unsigned choose() {
        if (!policy_.takes_longest_ready()) return choose_by_rank();
        drop_oldest(pipes_[longest_ready_ & low_bits(pipe_bits)]);
        return warp_of(longest_ready_);
    }

    std::uint64_t free_at(unsigned pipe) const { return pipes_[pipe].free_from >> cycle_shift; }

    /// Issues an instruction in `cycle`, and nothing else for `busy_cycles`. One with more operands than the
    /// register file has ports holds up the next for longer.
    void start(const Timing& timing, std::uint64_t cycle, std::uint64_t busy_cycles) {
        ports_free_tick_ = later(ports_free_tick_, cycle * ticks_per_cycle) + timing.port_ticks;
        next_issue_ = later(cycle + busy_cycles, ports_free_tick_ / ticks_per_cycle);
        pipes_[timing.pipe].occupy(timing.ticks, cycle);
        set_wake();
    }

    /// Starts work on a second pipe when that is free. Returns the cycle in which it is free again.
    std::uint64_t start_beside(const SideWork& work, std::uint64_t cycle);

private:
    /// The cycle of readiness above the warp and the pipe, so that the least is the oldest.
    using Key = std::uint64_t;
    static constexpr unsigned warp_bits = 8;
    static_assert(max_warps <= 1U << warp_bits);
    static constexpr unsigned pipe_bits = 4;
    static_assert(ptx::unit_count <= 1U << pipe_bits);
    static constexpr unsigned cycle_shift = warp_bits + pipe_bits;
    static constexpr Key not_ready = asleep << cycle_shift;

    struct alignas(64) Pipe {
        /// The key at `first`, if there is one.
        Key oldest = not_ready;
        /// The cycle of `free_tick`, as the least key of that cycle.
        Key free_from = 0;
        /// The later of those two.
        Key due = not_ready;
        std::uint64_t free_tick = 0;
        /// The keys of the warps that are to use it, in rising order.
        Key* ring = nullptr;
        std::uint32_t first = 0;
        std::uint32_t end = 0;

        void occupy(std::uint64_t ticks, std::uint64_t cycle) {
            free_tick = later(free_tick, cycle * ticks_per_cycle) + ticks;
            free_from = free_tick / ticks_per_cycle << cycle_shift;
            due = later(oldest, free_from);
        }
    };

    static unsigned warp_of(Key key) { return static_cast<unsigned>(key >> pipe_bits & low_bits(warp_bits)); }

    /// `key`, or else more than any if `time` is after `limit`. It takes no branch.
    static Key unless_after(Key key, std::uint64_t time, std::uint64_t limit) {
        return key | static_cast<Key>(static_cast<std::int64_t>(limit - time) >> 63);
    }

    /// Over the pipes in use, and some idle ones. Most kernels use up to five, for which it takes no loop.
    template <class KeyOf>
    Key least_of(KeyOf key_of) const {
        const auto of_two = [&](std::size_t first) {
            return sooner(key_of(pipes_[first]), key_of(pipes_[first + 1]));
        };
        Key least = sooner(of_two(0), of_two(2));
        if (pipe_count_ <= 4) return least;
        least = sooner(least, key_of(pipes_[4]));
        for (std::size_t i = 5; i < pipe_count_; ++i) least = sooner(least, key_of(pipes_[i]));
        return least;
    }

    /// Its `due` is brought up to date as it is occupied.
    void drop_oldest(Pipe& pipe) const {
        const Key next = pipe.ring[++pipe.first & ring_mask_];
        pipe.oldest = pipe.first == pipe.end ? not_ready : next;
    }

    void set_wake() {
        wake_ = later(least_of([](const Pipe& pipe) { return pipe.due; }) >> cycle_shift, next_issue_);
        const Key last = wake_ << cycle_shift | low_bits(cycle_shift);
        longest_ready_ =
            least_of([last](const Pipe& pipe) { return unless_after(pipe.oldest, pipe.due, last); });
    }

    unsigned choose_by_rank();

    std::uint64_t wake_ = asleep;
    /// Of the warps that can issue then.
    Key longest_ready_ = not_ready;
    std::uint64_t next_issue_ = 0;
    std::uint64_t ports_free_tick_ = 0;
    std::uint32_t pipe_count_ = 0;
    std::uint32_t ring_mask_ = 0;
    WarpPolicy policy_;
    std::vector<Key> rings_;
    std::array<Pipe, ptx::unit_count> pipes_{};
};

}  // namespace slicebank::gpu
