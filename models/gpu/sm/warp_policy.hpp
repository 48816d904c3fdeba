#pragma once

#include <cstdint>
#include <vector>

#include "models/gpu/config.hpp"

namespace slicebank::gpu {

/// Which of a scheduler's ready warps issues. Warps go by their numbers in the multiprocessor.
class WarpPolicy {
public:
    explicit WarpPolicy(WarpScheduling kind) : kind_(kind) {}

    void reset() { last_ = max_warps; }

    /// A new warp has taken the number.
    void started(unsigned warp) {
        if (kind_ != WarpScheduling::greedy_then_oldest) return;
        if (warp >= ages_.size()) ages_.resize(warp + 1);
        ages_[warp] = ++warps_started_;
    }

    void issued(unsigned warp) { last_ = warp; }

    bool takes_longest_ready() const { return kind_ == WarpScheduling::longest_ready; }

    /// For the other policies. The least goes first.
    std::uint64_t rank(unsigned warp) const {
        if (kind_ == WarpScheduling::greedy_then_oldest) return warp == last_ ? 0 : ages_[warp];
        return warp > last_ ? warp : warp + max_warps;
    }

private:
    WarpScheduling kind_;
    unsigned last_ = max_warps;
    std::uint64_t warps_started_ = 0;
    std::vector<std::uint64_t> ages_;
};

}  // namespace slicebank::gpu
