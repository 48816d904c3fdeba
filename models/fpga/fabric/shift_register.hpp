#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "models/fpga/fabric/register.hpp"

namespace slicebank::fpga {

/// A shift register of flip-flops whose depth, at least 1, is known only at run time. It powers up as 0.
template <std::integral T>
class ShiftRegister {
public:
    ShiftRegister(unsigned bits, std::size_t depth) : stages_(depth), bits_(bits) {}

    std::size_t depth() const { return stages_.size(); }

    /// Stage 0 is the one that loads.
    T stage(std::size_t index) const { return stages_[depth() - 1 - index]; }
    T last() const { return stages_.front(); }

    void tick(T next) {
        for (std::size_t i = 0; i < depth(); ++i) {
            const T loaded = i + 1 < depth() ? stages_[i + 1] : next;
            toggles_ += toggles(stages_[i], loaded, bits_);
            stages_[i] = loaded;
        }
    }

    /// Block form: loads `next(edge)` on each edge. Returns the last stage's value before each.
    template <class Next>
    std::span<const T> run(Wave<T>& wave, std::size_t cycles, Next next) {
        wave.load(stages_, cycles, next);
        toggles_ += wave.toggles(bits_);
        std::ranges::copy(wave.final_stages(), stages_.begin());
        return wave.before(depth() - 1);
    }

    void declare(const Scope& scope) const {
        scope.use(flip_flops, bits_ * depth());
        count_toggles(scope);
    }

    void count_toggles(const Scope& scope) const { scope.count(fabric_toggles, toggles_); }

private:
    std::vector<T> stages_;  // the last stage first, as in a Wave
    unsigned bits_;
    std::uint64_t toggles_ = 0;
};

}  // namespace slicebank::fpga
