#include "models/gpu/sm/scheduler.hpp"

#include <bit>
#include <span>

namespace slicebank::gpu {

void Scheduler::reset(unsigned warps, unsigned pipes) {
    const unsigned ring_size = std::bit_ceil(warps);
    wake_ = asleep;
    longest_ready_ = not_ready;
    next_issue_ = ports_free_tick_ = 0;
    pipe_count_ = pipes;
    ring_mask_ = ring_size - 1;
    rings_.resize(std::size_t{pipes} * ring_size);
    pipes_ = {};
    for (unsigned i = 0; i < pipes; ++i) pipes_.at(i).ring = &rings_[std::size_t{i} * ring_size];
    policy_.reset();
}

[[gnu::noinline]] std::uint64_t Scheduler::start_beside(const SideWork& work, std::uint64_t cycle) {
    pipes_[work.pipe].occupy(work.ticks, cycle);
    set_wake();
    return free_at(work.pipe);
}

[[gnu::noinline]] unsigned Scheduler::choose_by_rank() {
    Key best = not_ready;
    std::uint32_t place = 0;
    for (const Pipe& pipe : std::span(pipes_).first(pipe_count_)) {
        for (std::uint32_t i = pipe.first; i != pipe.end; ++i) {
            const Key key = pipe.ring[i & ring_mask_];
            if (later(key, pipe.free_from) >> cycle_shift > wake_) break;
            const Key ranked = policy_.rank(warp_of(key)) << cycle_shift | (key & low_bits(cycle_shift));
            if (ranked > best) continue;
            best = ranked;
            place = i;
        }
    }
    Pipe& pipe = pipes_[best & low_bits(pipe_bits)];
    for (; place != pipe.first; --place) pipe.ring[place & ring_mask_] = pipe.ring[(place - 1) & ring_mask_];
    drop_oldest(pipe);
    policy_.issued(warp_of(best));
    return warp_of(best);
}

}  // namespace slicebank::gpu
