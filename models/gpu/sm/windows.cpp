// How a multiprocessor takes launches, blocks and windows. Its issue of instructions is in
// multiprocessor.cpp.
#include <algorithm>
#include <utility>

#include "models/core/rounding.hpp"
#include "models/gpu/sm/multiprocessor.hpp"

namespace slicebank::gpu {
namespace {

template <class Value>
[[gnu::always_inline]] inline void prefetch_all(std::span<const Value> values) {
    const std::span<const std::byte> bytes = std::as_bytes(values);
    for (std::size_t i = 0; i < bytes.size(); i += 64) __builtin_prefetch(&bytes[i]);
}

}  // namespace

void Multiprocessor::HostThread::begin(const ptx::Kernel& kernel) {
    catalogue.begin(kernel);
    breakdown.cover(kernel);
    rises.assign(kernel.instruction_count + 1, {});
}

void Multiprocessor::HostThread::finish(Grid& grid) {
    spare.reset();
    Executions so_far;
    for (std::size_t i = 0; i < breakdown.instructions.size(); ++i) {
        breakdown.instructions[i] = so_far += rises[i];
        breakdown.instructions[i].timed = so_far.warps;
    }
    breakdown.drain_into(grid.breakdown);
    known_uses.drain_into(requests);
    grid.requests.take(requests);
}

void Multiprocessor::prepare(Grid& grid, const Ordering& ordering, const Timetable& timetable,
                             std::uint64_t cycle) {
    grid_ = &grid;
    views_.clear();
    ordering_ = &ordering;
    timetable_ = &timetable;
    last_issues_ = {};
    launcher_.reset();
    active_until_ = cycle;
    blocks_.reserve(grid.occupancy.blocks);
}

void Multiprocessor::add_block() {
    ResidentBlock& block = blocks_.emplace_back();
    block.index = grid_->blocks_placed++;
    block.started_at = launcher_.start_first(active_until_);
    starting_.push_back(&block);
    ++blocks_running_;
}

/// The part of preparing that only those with blocks need, and that any thread can do.
void Multiprocessor::set_up() {
    const ptx::Kernel& kernel = *grid_->launch.kernel;
    const unsigned per_block = grid_->occupancy.warps_per_block;
    const auto warps = static_cast<unsigned>(blocks_.size() * per_block);
    warps_.assign(warps, {});
    for (unsigned i = 0; i < warps; ++i) {
        warps_[i].scheduler = &schedulers_[i % config_.schedulers];
        warps_[i].number = static_cast<std::uint16_t>(i);
        warps_[i].block = &blocks_[i / per_block];
        warps_[i].index = static_cast<std::uint16_t>(i % per_block);
    }
    if (records_.size() < warps) records_.resize(warps);
    scoreboard_.resize(warps, timetable_->scoreboard_entries());
    for (Scheduler& scheduler : schedulers_)
        scheduler.reset(divide_up(warps, config_.schedulers), timetable_->pipes());
    load_store_.prepare(grid_->occupancy.shared_bytes_set_aside, active_until_);
    shared_lines_.assign(kernel.source_lines.size(), 0);
    is_set_up_ = true;
}

void Multiprocessor::finish() {
    settle();
    if (std::exchange(is_set_up_, false)) {
        for (const ResidentWarp& warp : warps_) {
            if (warp.state != ptx::Warp::State::exited) count_lifetime(warp);
        }
        for (std::size_t line = 0; line < shared_lines_.size(); ++line) {
            if (shared_lines_[line] != 0) grid_->shared_use[line] += shared_use_[shared_lines_[line] - 1];
        }
    }
    shared_use_.clear();
    blocks_.clear();
    starting_.clear();
    parked_.clear();
    queue_.clear();
    queue_wake_ = asleep;
    blocks_running_ = 0;
    failure_ = nullptr;
}

void Multiprocessor::run_ahead(const Window& window, HostThread& thread) noexcept {
    window_ = window;
    work_on(thread);
    handovers_ = nullptr;
    marks_.clear();
    views_.clear();
    ended_.clear();
    handed_over_ = 0;
    try {
        open_window();
        for (unsigned quantum = 0; quantum < window.quanta; ++quantum) {
            clock_until(window.end_of(quantum));
            if (horizon_ < window.end_of(quantum)) return;
            marks_.push_back({load_store_.port().requests_held(), ended_.size()});
        }
    } catch (...) {
        failure_ = std::current_exception();
    }
}

void Multiprocessor::work_on(HostThread& thread) {
    thread_ = &thread;
    line_cycles_ = thread.breakdown.cycles.data();
}

void Multiprocessor::open_window() {
    if (!is_set_up_) set_up();
    prefetch();
    effects_.immediate = false;
    horizon_ = window_.side_by_side ? asleep : 0;
    keep_promises();
    for (ResidentBlock* const block : starting_) start(*block);
    starting_.clear();
    load_store_.port().hold_back_until(window_.end());
    if (!ordering_->needs_turns()) return;
    for (const ResidentWarp& warp : warps_) {
        if (warp.due == Due::in_turn) stop_ahead_of(warp.counted_until);
    }
}

/// Since its last window, the other multiprocessors have driven it from the host's nearer caches.
/// GCC drops a call of a function that only prefetches, so it must be inlined.
[[gnu::always_inline]] inline void Multiprocessor::prefetch() const {
    prefetch_all(std::span(this, 1));
    for (const Scheduler& scheduler : schedulers_) scheduler.prefetch();
    prefetch_all(std::span(warps_));
    for (std::size_t i = 0; i < warps_.size(); ++i) records_[i].prefetch();
    scoreboard_.prefetch();
}

/// For a warp that is ready in `cycle`. A wide scheduler may issue for it in the cycle before.
void Multiprocessor::stop_ahead_of(std::uint64_t cycle) {
    if (!effects_.immediate) horizon_ = std::min(horizon_, cycle - std::min<std::uint64_t>(cycle, 1));
}

void Multiprocessor::clock_until(std::uint64_t end) {
    if (!window_.keeps_views) return run_until(end);
    for (std::uint64_t cycle = window_.start + views_.size(); cycle < end; ++cycle) {
        run_until(cycle + 1);
        if (horizon_ <= cycle) return;
        views_.push_back(present_view(cycle));
    }
}

Multiprocessor::View Multiprocessor::view(std::uint64_t cycle) {
    const bool is_kept = cycle - window_.start < views_.size();
    return is_kept ? views_[cycle - window_.start] : present_view(cycle);
}

void Multiprocessor::keep_promises() {
    load_store_.port().keep_promises([this](auto cycle_of) { scoreboard_.keep_promises(cycle_of); });
    for (ResidentWarp* const warp : parked_) resume(*warp, warp->counted_until);
    parked_.clear();
}

void Multiprocessor::publish() {
    effects_.writes.commit();
    for (const ptx::Diagnostic& warning : std::exchange(effects_.warnings, {})) grid_->launch.warn(warning);
}

Multiprocessor::Mark Multiprocessor::mark_of(unsigned quantum) const {
    return quantum < marks_.size() ? marks_[quantum]
                                   : Mark{load_store_.port().requests_held(), ended_.size()};
}

void Multiprocessor::foresee_turn(unsigned quantum) const {
    load_store_.port().prepare_to_send(mark_of(quantum).requests);
}

// NOLINTBEGIN(misc-no-recursion): see multiprocessor.cpp

void Multiprocessor::take_turn(unsigned quantum, HostThread& thread, std::vector<Handover>& handovers) {
    work_on(thread);
    handovers_ = &handovers;
    const Mark mark = mark_of(quantum);
    load_store_.port().send(mark.requests);
    hand_over(mark.ended);
    if (quantum < marks_.size()) return;

    if (failure_) std::rethrow_exception(failure_);
    effects_.immediate = true;
    horizon_ = asleep;
    keep_promises();
    clock_until(window_.end_of(quantum));
}

/// Follows the blocks that have ended, up to the `end`th of this window.
void Multiprocessor::hand_over(std::size_t end) {
    while (handed_over_ < end) {
        ResidentBlock& block = *ended_[handed_over_++];
        handovers_->push_back({block.index, block.started_at, block.ended_at});
        ++grid_->blocks_done;
        if (grid_->blocks_placed == grid_->launch.grid.size()) {
            if (!block.is_last) --blocks_running_;
            continue;
        }
        block.index = grid_->blocks_placed++;
        block.started_at = launcher_.start_next(block.ended_at, grid_->occupancy.warps_per_block);
        if (window_.side_by_side) {
            starting_.push_back(&block);
        } else {
            start(block);
        }
    }
}

void Multiprocessor::start(ResidentBlock& block) {
    const std::span<ResidentWarp> warps = warps_of(block);
    const auto slot = static_cast<unsigned>(&block - blocks_.data()) * config_.multiprocessors + number_;
    if (thread_->spare) std::swap(block.runner, thread_->spare);
    if (!block.runner) block.runner = std::make_unique<BlockRunner>(grid_->launch, *ordering_, contents_);
    block.runner->start(block.index,
                        {number_, config_.multiprocessors, slot, config_.clock_mhz, shared_path_},
                        {&record_of(warps.front()), warps.size()}, effects_, thread_->catalogue);
    if (block.runner->has_ended()) std::swap(block.runner, thread_->spare);
    if (effects_.has_many_warnings()) stop_ahead_of(0);

    block.warps_left = static_cast<unsigned>(warps.size());
    block.warps_waiting = 0;
    for (ResidentWarp& warp : warps) {
        warp.end = warp.next;
        warp.arrivals = scoreboard_.reset(warp.number);
        warp.counted_until = block.started_at;
        warp.state = ptx::Warp::State::running;
        warp.scheduler->admit(warp.number);
        resume(warp, block.started_at);
    }
}

// NOLINTEND(misc-no-recursion)

std::span<Multiprocessor::ResidentWarp> Multiprocessor::warps_of(const ResidentBlock& block) {
    const std::size_t count = grid_->occupancy.warps_per_block;
    return std::span(warps_).subspan(static_cast<std::size_t>(&block - blocks_.data()) * count, count);
}

}  // namespace slicebank::gpu
