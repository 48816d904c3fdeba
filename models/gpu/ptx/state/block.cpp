#include "models/gpu/ptx/state/block.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include <fmt/core.h>

#include "models/gpu/ptx/state/shared_path.hpp"

namespace slicebank::gpu::ptx {
namespace {

bool waits_at(const Warp& warp, unsigned barrier) {
    return warp.state() == Warp::State::at_barrier && warp.barrier == barrier &&
           warp.suspension.retry == nullptr;
}

}  // namespace

Block::Block(const Launch& work, GlobalMemory& contents, Placement where)
    : launch(work),
      memory(contents),
      placement(where),
      shared(std::size_t{work.kernel->static_shared_bytes} + work.dynamic_shared_bytes),
      unwritten(work.warn ? (shared.size() + 3) / 4 : 0),
      threads((work.block.size() + warp_size - 1) / warp_size),
      registers_(work.kernel->registers, threads.size()) {
    warps_.reserve(threads.size());
    Dim3 thread{0, 0, 0};
    for (auto& [xs, ys, zs] : threads) {
        warps_.emplace_back(*this, registers_, static_cast<unsigned>(warps_.size()));
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            std::tie(xs[lane], ys[lane], zs[lane]) = std::tie(thread.x, thread.y, thread.z);
            if (++thread.x < work.block.x) continue;
            thread = thread.y + 1 < work.block.y ? Dim3{0, thread.y + 1, thread.z} : Dim3{0, 0, thread.z + 1};
        }
    }
    if (work.inspector != nullptr) watcher = work.inspector->watch(*this);
}

void Block::start(std::uint64_t index) {
    place = launch.grid.place_of(index);
    std::fill(shared.begin(), shared.end(), std::byte{0});
    if (placement.shared_path != nullptr) placement.shared_path->clear(*this);
    std::fill(unwritten.begin(), unwritten.end(), 1);
    if (!unwritten.empty()) std::fill_n(unwritten.begin(), launch.kernel->reserved_bytes / 4, 0);
    written_words = 0;
    // A function may read what its callers never wrote.
    if (launch.kernel->routines.size() > 1) registers_.clear();
    barriers = {};
    in_flight.reset();
    suspended_ = 0;
    alive_ = running_ = static_cast<unsigned>(warps_.size());
    for (Warp& warp : warps_) warp.start();
    if (watcher) watcher->start(index);
}

bool Block::stop(const Warp& warp) {
    --running_;
    bool released = false;
    if (warp.state() == Warp::State::at_barrier) {
        released = arrive(warp.barrier);
    } else if (--alive_ > running_) {
        for (unsigned number = 0; number < barrier_count; ++number) released |= release_if_complete(number);
    }
    if (warp.state() == Warp::State::exited) released |= wake();
    if (watcher && alive_ == 0) watcher->meet_all();
    return end_standstill() || released;
}

void Block::suspend(Execution& execution, bool (*retry)(Execution&), bool times_out) {
    execution.warp.suspend({retry, times_out, &execution.instruction, execution.lanes});
    --running_;
    ++suspended_;
    execution.released |= end_standstill();
}

bool Block::wake() {
    if (suspended_ == 0) return false;
    const unsigned before = running_;
    Traffic unused;
    for (Warp& warp : warps_) {
        const Suspension& wait = warp.suspension;
        if (wait.retry == nullptr) continue;
        Execution execution{warp, *wait.instruction, wait.lanes, 0, unused};
        if (!wait.retry(execution)) continue;
        warp.resume();
        ++running_;
        --suspended_;
    }
    return running_ != before;
}

/// If no warp can run, those go on whose waits time out. Returns whether it came to that.
bool Block::end_standstill() {
    if (running_ != 0 || alive_ == 0) return false;
    for (Warp& warp : warps_) {
        if (!warp.suspension.times_out) continue;
        warp.resume();
        ++running_;
        --suspended_;
    }
    if (running_ == 0) fail_deadlocked();
    return true;
}

bool Block::arrive(unsigned barrier) {
    ++barriers[barrier].arrived;
    return release_if_complete(barrier);
}

bool Block::release_if_complete(unsigned number) {
    Barrier& barrier = barriers[number];
    if (barrier.arrived < (barrier.expected != 0 ? barrier.expected : alive_)) return false;
    if (watcher) show_release(number);
    for (Warp& warp : warps_) {
        if (!waits_at(warp, number)) continue;
        warp.pass_barrier(barrier.trues, barrier.falses == 0, barrier.trues != 0);
        ++running_;
    }
    barrier = {};
    return true;
}

void Block::show_release(unsigned number) const {
    const auto waits = [&](const Warp& warp) { return waits_at(warp, number); };
    const auto waiting = static_cast<std::size_t>(std::ranges::count_if(warps_, waits));
    if (waiting == (barriers[number].expected == 0 ? alive_ : warps_.size())) return watcher->meet_all();
    for (const auto event : {&Watcher::arrive, &Watcher::pass}) {
        for (const Warp& warp : warps_) {
            if (waits(warp)) std::invoke(event, watcher, warp, Watcher::named_barriers + number);
        }
    }
}

void Block::fail_deadlocked() const {
    if (watcher) watcher->fail();
    for (const Warp& warp : warps_) {
        const Suspension& wait = warp.suspension;
        if (wait.retry == nullptr) continue;
        throw Fault(warp.diagnostic(Diagnostic::Kind::deadlock, *wait.instruction, lowest_lane(wait.lanes),
                                    "waits for other warps, none of which can come"));
    }
    const Warp& warp = *std::ranges::find(warps_, Warp::State::at_barrier, &Warp::state);
    const Barrier& barrier = barriers[warp.barrier];
    const Paths::Path& path = warp.paths.parked().front();
    throw Fault(warp.diagnostic(
        Diagnostic::Kind::deadlock, path.at[-1], lowest_lane(path.lanes),
        fmt::format(
            "waits at barrier {}, which cannot complete: {} of its {} warps have come, and no other can",
            warp.barrier, barrier.arrived, barrier.expected != 0 ? barrier.expected : alive_)));
}

}  // namespace slicebank::gpu::ptx
