#include "models/gpu/gpu.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "models/gpu/sampling/sampler.hpp"
#include "models/gpu/sm/array.hpp"

namespace slicebank::gpu {
namespace {

std::uint64_t launch_cycles(const Config& config) {
    return static_cast<std::uint64_t>(std::llround(config.launch_us * config.clock_mhz));
}

}  // namespace

Gpu::Gpu(const Config& config, unsigned threads, bool banks_as_modules)
    : config_(config),
      l2_(config),
      multiprocessors_(std::make_unique<MultiprocessorArray>(config_, contents_, l2_, launch_cycles(config),
                                                             threads, banks_as_modules)) {
    const Scope scope = counters_.scope("gpu");
    multiprocessors_->declare_counters(scope);
    l2_.declare(scope);
    estimated_ = counters_.counts();
}

Gpu::~Gpu() = default;

void Gpu::launch(ptx::Launch launch) {
    const Occupancy occupancy = occupancy_of(launch, config_);
    std::vector<SharedUse> shared_use(launch.kernel->source_lines.size());
    grid_ = Grid{std::move(launch), occupancy, std::move(shared_use)};
    ++launches_;
    end_ = asleep;
    launched_at_ = ahead_until_ = now_;
    l2_.restart(now_);

    // One window of the launch's cost comes after the kernel, so that a window never passes the end.
    const std::uint64_t window = multiprocessors_->window_cycles();
    multiprocessors_->start(*grid_, now_ + std::max(launch_cycles(config_), window) - window);
}

// A block that runs untimed could wait for ever for one that is being timed.
void Gpu::launch_sampled(ptx::Launch launch, UntimedGpu& untimed, std::function<bool()> should_stop) {
    this->launch(std::move(launch));
    if (multiprocessors_->ordering().may_wait_for_blocks() || !Sampler::is_worthwhile(*grid_, config_))
        return;
    sampler_ = std::make_unique<Sampler>(
        Sampler::Parts{config_, *grid_, l2_, counters_, untimed, std::move(should_stop)});
}

void Gpu::stop() {
    if (end_ != asleep) return;
    grid_->stopped = true;
    finish(ahead_until_);
}

void Gpu::finish(std::uint64_t drained_at) {
    multiprocessors_->finish(*grid_);
    grid_->sampling.blocks_timed = grid_->blocks_done;
    if (sampler_) drained_at = std::exchange(sampler_, nullptr)->finish(drained_at, estimated_);
    grid_->drained_at = drained_at;
    end_ = drained_at + multiprocessors_->window_cycles();
}

std::uint64_t Gpu::cycles_ahead() const {
    if (end_ != asleep && now_ >= ahead_until_) return end_ - now_;
    return std::min(end_ - now_,
                    now_ < ahead_until_ ? ahead_until_ - now_ : multiprocessors_->window_cycles());
}

void Gpu::tick() {
    run(1);
    show();
}

void Gpu::run(std::uint64_t cycles) {
    if (now_ == ahead_until_ && end_ == asleep) run_ahead(cycles < multiprocessors_->window_cycles());
    now_ += cycles;
    if (now_ == end_) show();
}

void Gpu::run_ahead(bool keep_views) {
    ahead_until_ = now_ + multiprocessors_->window_cycles();
    try {
        const std::span<const Handover> handovers = multiprocessors_->run_window(now_, keep_views);
        if (sampler_) {
            multiprocessors_->settle();
            sampler_->after_window(handovers, multiprocessors_->written_at());
        }
        enforce_cycle_limit();
    } catch (const ptx::Fault&) {
        stop();
        throw;
    }
    if (grid_->done()) finish(grid_->stopped ? ahead_until_ : multiprocessors_->drained_at());
}

void Gpu::enforce_cycle_limit() const {
    const std::uint64_t limit = grid_->launch.cycle_limit;
    if (grid_->done() || ahead_until_ - launched_at_ <= limit) return;
    const std::string description =
        fmt::format("is still running after {} cycles, which is the limit", limit);
    if (const auto diagnostic = multiprocessors_->diagnose_running_warp(description))
        throw ptx::Fault(*diagnostic);
}

void Gpu::show() {
    if (now_ != 0) multiprocessors_->show(now_ - 1);
}

void Gpu::declare(const Scope& scope) const {
    scope.count(launches, launches_);
    scope.probe({"launch", 32, "the launch under way, counted from 1"}, launches_);
    multiprocessors_->declare(scope);
    l2_.declare(scope);
    for (const auto& [counter, count] : estimated_) scope.count(counter, count);
}

std::vector<std::uint64_t> Gpu::accesses_by_bank() const {
    return multiprocessors_->accesses_by_bank();
}

}  // namespace slicebank::gpu
