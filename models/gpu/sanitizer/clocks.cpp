#include "models/gpu/sanitizer/clocks.hpp"

#include <algorithm>
#include <utility>

#include "models/core/instruction_set.hpp"
#include "models/gpu/ptx/state/registers.hpp"

namespace slicebank::gpu::sanitizer {
namespace {

void catch_up(std::vector<Words>& clock, const std::vector<Words>& other) {
    vectorised([&](auto /*bytes*/) {
        for (std::size_t warp = 0; warp < clock.size(); ++warp) {
            const Words times = other[warp];
            Words& own = clock[warp];
            for (unsigned lane = 0; lane < warp_size; ++lane) own[lane] = std::max(own[lane], times[lane]);
        }
    });
}

}  // namespace

void Clocks::reset(unsigned warps) {
    warps_.resize(warps + 1);
    for (OfWarp& warp : warps_) {
        if (warp.now != 0 || warp.has_heard) warp = {};
    }
    if (!channels_.empty()) channels_ = {};
}

LaneMask Clocks::unheard_of(unsigned warp, LaneMask lanes, std::uint32_t time, const Clock* heard) {
    if (heard == nullptr) return lanes;
    for_each_lane(lanes,
                  [&](unsigned lane) { lanes &= (*heard)[warp][lane] > time ? ~(1U << lane) : all_lanes; });
    return lanes;
}

LaneMask Clocks::shuffled(unsigned warp, LaneMask lanes, std::uint32_t time, unsigned own_lane) const {
    const Words& times = warps_[warp].shuffled_at;
    return times[own_lane] <= time
               ? 0
               : lanes & ptx::lanes_where([&](unsigned lane) { return times[lane] > time; });
}

// Cooperative groups let one lane acquire for its warp, and tell the others by a shuffle.
void Clocks::shuffle(unsigned warp, LaneMask lanes) {
    OfWarp& own = warps_[warp];
    ++own.now;
    for_each_lane(lanes, [&](unsigned lane) { own.shuffled_at[lane] = own.now; });
    if (!have_heard_alike(own, lanes)) tell(own, lanes, heard_by(own, lanes, nullptr));
}

void Clocks::meet(unsigned warp, LaneMask lanes) {
    OfWarp& own = warps_[warp];
    if (lanes == all_lanes) own.met_at = ++own.now;
    if (lanes != all_lanes || !have_heard_alike(own, lanes)) tell(own, lanes, released(warp, lanes, nullptr));
}

bool Clocks::have_heard_alike(const OfWarp& warp, LaneMask lanes) {
    const auto differs = [&](unsigned lane) { return warp.heard[lane] != warp.heard[lowest_lane(lanes)]; };
    return !warp.has_heard || (lanes & ptx::lanes_where(differs)) == 0;
}

void Clocks::tell(OfWarp& warp, LaneMask lanes, const Shared& clock) {
    for_each_lane(lanes, [&](unsigned lane) { warp.heard[lane] = clock; });
    warp.has_heard = true;
}

std::shared_ptr<Clocks::Clock> Clocks::heard_by(const OfWarp& warp, LaneMask lanes,
                                                const Shared& before) const {
    auto clock = before ? std::make_shared<Clock>(*before) : std::make_shared<Clock>(warps_.size());
    const Clock* last = before.get();
    for_each_lane(warp.has_heard ? lanes : 0, [&](unsigned lane) {
        const Clock* const heard = warp.heard[lane].get();
        if (heard != nullptr && std::exchange(last, heard) != heard) catch_up(*clock, *heard);
    });
    return clock;
}

Clocks::Shared Clocks::released(unsigned warp, LaneMask lanes, const Shared& before) {
    OfWarp& own = warps_[warp];
    const std::shared_ptr<Clock> clock = heard_by(own, lanes, before);
    ++own.now;
    Words& times = (*clock)[warp];
    for (unsigned lane = 0; lane < warp_size; ++lane)
        times[lane] = bit(lanes, lane) ? own.now : std::max(times[lane], own.met_at);
    return clock;
}

void Clocks::release(unsigned warp, LaneMask lanes, std::uint32_t channel) {
    Shared& clock = channels_[channel];
    clock = released(warp, lanes, clock);
}

void Clocks::acquire(unsigned warp, LaneMask lanes, std::uint32_t channel) {
    const auto found = channels_.find(channel);
    if (found == channels_.end() || !found->second) return;
    OfWarp& own = warps_[warp];
    own.has_heard = true;
    const Shared& news = found->second;
    // Lanes that had heard the same go on sharing a clock.
    Shared before;
    Shared after = news;
    for_each_lane(lanes, [&](unsigned lane) {
        Shared& heard = own.heard[lane];
        if (heard != before) {
            before = heard;
            after = news;
            if (heard && heard != news) {
                const auto both = std::make_shared<Clock>(*heard);
                catch_up(*both, *news);
                after = both;
            }
        }
        heard = after;
    });
}

}  // namespace slicebank::gpu::sanitizer
