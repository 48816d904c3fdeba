#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "models/core/clock/pipeline.hpp"
#include "models/gpu/grid.hpp"
#include "models/gpu/memory/l2.hpp"

namespace slicebank::gpu {

class MultiprocessorArray;
class Sampler;
class UntimedGpu;

inline constexpr Counter launches{"gpu.launches", "launches", "kernels launched"};

/// Multiprocessors around a second-level cache and DRAM, running one launch at a time.
///
/// They always run a whole window of cycles ahead, so neither the stepping nor the host's threads change a
/// result. To show single cycles, the reference form clocks them one cycle at a time and keeps a view of
/// each. Their counters are up to date in that form, and when the launch has ended.
class Gpu final : public Pipeline {
public:
    /// Banks that are modules need SystemC's kernel to clock it, and its one thread.
    explicit Gpu(const Config& config, unsigned threads = 1, bool banks_as_modules = false);
    Gpu(const Gpu&) = delete;
    Gpu& operator=(const Gpu&) = delete;
    ~Gpu() override;

    const Config& config() const { return config_; }
    ptx::GlobalMemory& contents() { return contents_; }

    /// Gives an idle GPU work. Throws an Error if the launch exceeds it.
    void launch(ptx::Launch launch);

    /// Likewise, but it may leave most blocks to `untimed`, which works on the same `contents`, and estimate
    /// their cycles. Their exact counts are then in that engine's counters, and estimates of all others in
    /// ours. No cycles pass while they run, so it asks `should_stop` meanwhile.
    void launch_sampled(ptx::Launch launch, UntimedGpu& untimed, std::function<bool()> should_stop = {});

    /// Ends the launch early. A Fault does so too; either way, its last cycles have yet to be clocked.
    void stop();

    /// The cycles clocked so far, over all launches.
    std::uint64_t now() const { return now_; }

    /// The launch under way, or the last.
    const Grid& grid() const { return grid_.value(); }
    /// Out of the grid of a launch that has ended.
    RequestLog take_requests() { return std::move(grid_.value().requests); }

    /// All that a launch leaves for the next, apart from memory's contents: the tags of the second-level
    /// cache. Equal launches take equal cycles from equal states.
    std::vector<std::uint64_t> cache_state() const { return l2_.tags(); }
    void restore(std::span<const std::uint64_t> state) { l2_.restore(state); }

    std::uint64_t cycles_ahead() const override;
    void settle() override { show(); }
    void tick() override;
    void run(std::uint64_t cycles) override;

    void declare(const Scope& scope) const;

    /// How often each bank was read or written, over all multiprocessors.
    std::vector<std::uint64_t> accesses_by_bank() const;

private:
    void run_ahead(bool keep_views);
    void enforce_cycle_limit() const;
    void finish(std::uint64_t drained_at);
    void show();

    Config config_;
    ptx::GlobalMemory contents_;
    L2 l2_;
    std::optional<Grid> grid_;
    std::unique_ptr<MultiprocessorArray> multiprocessors_;
    /// Null unless a launch is being sampled.
    std::unique_ptr<Sampler> sampler_;
    /// What the sampler reads, and what it adds.
    Design counters_{false};
    Counts estimated_;
    std::uint64_t now_ = 0;
    std::uint64_t launched_at_ = 0;
    std::uint64_t ahead_until_ = 0;
    /// Unknown until the last block has run.
    std::uint64_t end_ = 0;
    std::uint64_t launches_ = 0;
};

}  // namespace slicebank::gpu
