#include "models/gpu/ptx/state/paths.hpp"

#include <algorithm>
#include <utility>

namespace slicebank::gpu::ptx {

void Paths::start(const Instruction& entry, LaneMask lanes) {
    next_ = &entry;
    running_ = alive_ = lanes;
    min_parked_rank_ = no_rank;
    patience_ = {};
    refusals_ = 0;
    parked_.clear();
}

void Paths::park(const Path& path) {
    running_ &= ~path.lanes;
    if (path.wait == Wait::turn) min_parked_rank_ = std::min(min_parked_rank_, path.rank);
    for (Path& other : parked_) {
        if (other.at != path.at || other.wait != path.wait) continue;
        other = {path.at,   path.lanes | other.lanes,     path.rank,
                 path.wait, path.members | other.members, path.has_yielded};
        return;
    }
    parked_.push_back(path);
}

bool Paths::yield(LaneMask lanes, const Instruction& target, std::uint32_t rank) {
    std::uint32_t until = 0;
    for (const Path& path : parked_) {
        if (path.wait == Wait::block_barrier || path.at->signals_until == 0) continue;
        until = std::max({until, rank, path.at->signals_until, path.has_yielded ? path.rank : path.rank + 1});
    }
    if (until == 0 && ++refusals_ < max_refusals) return false;
    park({&target, lanes, until == 0 ? last_rank : until, Wait::turn, 0, true});
    return true;
}

void Paths::exit(LaneMask lanes) {
    running_ &= ~lanes;
    alive_ &= ~lanes;
}

bool Paths::choose() {
    if (running_ != 0) park({next_, running_, next_->rank});
    // Those that wait for a lane that has exited try again.
    for (Path& path : parked_) {
        if ((path.members & ~alive_) != 0) path = {path.at, path.lanes, path.rank};
    }
    const auto turn = [](const Path& path) { return path.wait == Wait::turn ? path.rank : no_rank; };
    const auto first = std::ranges::min_element(
        parked_, {}, [&](const Path& path) { return std::pair(turn(path), !path.has_yielded); });
    if (first == parked_.end() || first->wait != Wait::turn) return false;

    next_ = first->at;
    min_parked_rank_ = no_rank;
    std::erase_if(parked_, [&](const Path& path) {
        const bool joins = path.at == next_ && path.wait == Wait::turn;
        if (joins) running_ |= path.lanes;
        if (!joins) min_parked_rank_ = std::min(min_parked_rank_, turn(path));
        return joins;
    });
    if (min_parked_rank_ != no_rank) return true;
    patience_.renew();
    refusals_ = 0;
    return true;
}

void Paths::pass_rendezvous(LaneMask lanes) {
    for (Path path : std::exchange(parked_, {})) {
        if ((path.lanes & lanes) != 0) park({path.at + 1, path.lanes & lanes, path.at[1].rank});
        path.lanes &= ~lanes;
        if (path.lanes != 0) park(path);
    }
}

void Paths::pass_block_barrier() {
    for (Path& path : parked_) path.wait = Wait::turn;
    choose();
}

}  // namespace slicebank::gpu::ptx
