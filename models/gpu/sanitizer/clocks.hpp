#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "models/gpu/sanitizer/log.hpp"

namespace slicebank::gpu::sanitizer {

/// Vector clocks, which tell whether what one thread of a block did happens before what another does now.
/// Each warp counts time by itself. So do the copies that mbarriers track, as a further warp with a lane for
/// each barrier.
class Clocks {
public:
    /// Forgets all, as after a barrier of the whole block.
    void reset(unsigned warps);

    std::uint32_t now(unsigned warp) const { return warps_[warp].now; }
    unsigned warp_of_copies() const { return static_cast<unsigned>(warps_.size() - 1); }

    /// Of some lanes that acted at `time`, those of which a thread is not sure to know.
    LaneMask unknown(unsigned warp, LaneMask lanes, std::uint32_t time, unsigned own_warp,
                     unsigned own_lane) const {
        const OfWarp& own = warps_[own_warp];
        if (warp == own_warp) lanes &= time < own.met_at ? 0 : ~(1U << own_lane);
        return lanes == 0 || !own.has_heard ? lanes
                                            : unheard_of(warp, lanes, time, own.heard[own_lane].get());
    }

    /// Of some lanes that loaded at `time`, those that have since been in a shuffle, like that lane.
    LaneMask shuffled(unsigned warp, LaneMask lanes, std::uint32_t time, unsigned own_lane) const;

    void shuffle(unsigned warp, LaneMask lanes);
    void meet(unsigned warp, LaneMask lanes);

    // A channel is a barrier or a word, through which lanes that acquire hear of all that released before.
    void release(unsigned warp, LaneMask lanes, std::uint32_t channel);
    void acquire(unsigned warp, LaneMask lanes, std::uint32_t channel);
    void copy(std::uint32_t from, std::uint32_t to) { channels_[to] = channels_[from]; }

private:
    /// For each thread, the time before which all that it did is known.
    using Clock = std::vector<Words>;
    using Shared = std::shared_ptr<const Clock>;

    struct OfWarp {
        std::uint32_t now = 0;
        /// When all its lanes were last at a barrier, which is so common that it needs no clock.
        std::uint32_t met_at = 0;
        bool has_heard = false;
        Lanes<Shared> heard;
        Words shuffled_at{};
    };

    static LaneMask unheard_of(unsigned warp, LaneMask lanes, std::uint32_t time, const Clock* heard);
    static bool have_heard_alike(const OfWarp& warp, LaneMask lanes);
    static void tell(OfWarp& warp, LaneMask lanes, const Shared& clock);
    /// Both give a new clock, which knows all that `before` does, if that is not null.
    std::shared_ptr<Clock> heard_by(const OfWarp& warp, LaneMask lanes, const Shared& before) const;
    Shared released(unsigned warp, LaneMask lanes, const Shared& before);

    std::vector<OfWarp> warps_;
    std::unordered_map<std::uint32_t, Shared> channels_;
};

}  // namespace slicebank::gpu::sanitizer
