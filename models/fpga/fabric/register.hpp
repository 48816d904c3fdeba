#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "models/core/clock/relay_wave.hpp"
#include "models/core/clock/wave.hpp"
#include "models/core/declare/design.hpp"

namespace slicebank::fpga {

constexpr Resource flip_flops{"flip_flops", "flip-flops"};
constexpr Counter fabric_toggles{"fabric.toggles", "bits",
                                 "changes of the flip-flops outside slices and RAMs"};

/// Flip-flops of the fabric: a register, or a shift register of `depth` stages. It powers up as 0.
template <std::integral T, std::size_t depth = 1>
class Register {
public:
    explicit Register(unsigned bits) : bits_(bits) {}

    /// Stage 0 is the one that loads.
    const T& stage(std::size_t index) const { return stages_[depth - 1 - index]; }
    const T& value() const { return stages_.front(); }
    unsigned bits() const { return bits_; }

    void tick(T next) {
        for (std::size_t i = 0; i < depth; ++i) {
            const T loaded = i + 1 < depth ? stages_[i + 1] : next;
            if (loaded != stages_[i]) toggles_ += toggles(stages_[i], loaded, bits_);
            stages_[i] = loaded;
        }
    }

    /// The enable governs stage 0; the others shift on every edge.
    void tick(bool enable, T next) { tick(enable ? next : stage(0)); }

    /// Block form: loads `next(edge)` on each of `edges`, which is a number of cycles or an Enable.
    template <class Edges, class Next>
    void run(Wave<T>& wave, const Edges& edges, Next next) {
        wave.load(stages_, edges, next);
        finish(wave);
    }

    /// Block form for logic that feeds on this register: `fill` writes its value after each edge.
    template <class Fill>
    void run_with_feedback(Wave<T>& wave, std::size_t cycles, Fill fill) {
        fill(wave.start(stages_, cycles));
        finish(wave);
    }

    /// Block form for one register of a chain: `edit` replaces the values that it does not simply pass on.
    template <class Edit>
    void relay(RelayWave<T>& wave, Edit edit) {
        static_assert(depth == 1);
        wave.pass_to(value());
        edit();
        toggles_ += wave.toggles();
        stages_.front() = wave.after().back();
    }

    /// Declares the flip-flops and their toggles. The owner names the stages worth a probe.
    void declare(const Scope& scope) const {
        scope.use(flip_flops, bits_ * depth);
        count_toggles(scope);
    }

    void count_toggles(const Scope& scope) const { scope.count(fabric_toggles, toggles_); }

private:
    void finish(const Wave<T>& wave) {
        toggles_ += wave.toggles(bits_);
        std::ranges::copy(wave.final_stages(), stages_.begin());
    }

    std::array<T, depth> stages_{};  // the last stage first, as in a Wave
    unsigned bits_;
    std::uint64_t toggles_ = 0;
};

}  // namespace slicebank::fpga
