#include "models/gpu/sm/multiprocessor.hpp"

#include <span>
#include <string>
#include <utility>

#include "models/core/rounding.hpp"
#include "models/gpu/sm/bank_socket.hpp"

namespace slicebank::gpu {

namespace {

void count_stall(Activity& activity, LineCycles& line, Stall reason, std::uint64_t cycles) {
    activity.stalls[static_cast<std::size_t>(reason)] += cycles;
    line.stalls[static_cast<std::size_t>(reason)] += cycles;
}

bool is_asynchronous(const ptx::Traffic& traffic) {
    return traffic.shared.lanes != 0 && traffic.shared.route > Route::matrix;
}

}  // namespace

using ptx::Unit;
using State = ptx::Warp::State;

void Multiprocessor::View::declare(const Scope& scope, const Config& config) const {
    activity.declare(scope);
    scope.probe({"blocks", 8, "resident blocks"}, blocks);
    scope.probe({"queued", 9, "warps that wait for the load-store unit"}, queued);
    for (unsigned i = 0; i < config.schedulers; ++i) {
        const Scope scheduler = scope.child("scheduler" + std::to_string(i));
        scheduler.probe({"issue", 1, "it issued on the last edge"}, issues[i].valid);
        scheduler.probe({"warp", 8, "for this resident warp"}, issues[i].warp);
        scheduler.probe({"line", 24, "an instruction of this source line"}, issues[i].line);
    }
    banks.declare(scope.child("shared"), config.banks);
}

void Multiprocessor::declare_counters(const Scope& scope) const {
    activity_.declare(scope);
    load_store_.bank_counters().declare(scope);
    load_store_.declare(scope);
}

Multiprocessor::Multiprocessor(const Config& config, unsigned number, ptx::GlobalMemory& contents,
                               memory::Level& l2, BankSocket* banks)
    : config_(config),
      number_(number),
      contents_(contents),
      schedulers_(round_up(config.schedulers, 4U), Scheduler(config.warp_scheduling)),
      queue_(config.limits.warps),
      shared_path_(banks),
      load_store_(config, l2, banks),
      launcher_(config.latencies) {}

/// Its cycle above its scheduler, so that the least is the first.
std::uint64_t Multiprocessor::next_issue() const {
    static_assert(max_schedulers == 8);
    const auto of_four = [&](std::size_t first) {
        const auto of = [&](std::size_t i) {
            return schedulers_[first + i].wake() * max_schedulers + first + i;
        };
        return sooner(sooner(of(0), of(1)), sooner(of(2), of(3)));
    };
    return config_.schedulers > 4 ? sooner(of_four(0), of_four(4)) : of_four(0);
}

bool Multiprocessor::has_work_before(std::uint64_t cycle) const {
    if (blocks_running_ == 0) return false;
    if (!starting_.empty() && starting_.front()->started_at < cycle) return true;
    return is_set_up_ &&
           (load_store_.port().has_promises() || sooner(next_issue() / max_schedulers, queue_wake_) < cycle);
}

/// Clocks all cycles before `end` or the horizon, passing over those in which nothing can happen. In a cycle,
/// the schedulers go in order, and the load-store unit last.
[[gnu::flatten]] void Multiprocessor::run_until(std::uint64_t end) {
    for (;;) {
        const std::uint64_t next = next_issue();
        const std::uint64_t cycle = next / max_schedulers;
        if (sooner(cycle, queue_wake_) >= sooner(end, horizon_)) return;
        queue_wake_ < cycle ? access_memory(queue_wake_)
                            : issue(static_cast<unsigned>(next % max_schedulers), cycle);
    }
}

std::optional<ptx::Diagnostic> Multiprocessor::diagnose_running_warp(const std::string& description) const {
    if (blocks_running_ == 0 || !is_set_up_) return std::nullopt;
    const auto warp = std::ranges::find(warps_, State::running, &ResidentWarp::state);
    if (warp == warps_.end()) return std::nullopt;
    const ptx::Launch& launch = grid_->launch;
    const std::unique_ptr<BlockRunner>& runner = warp->block->runner;
    const LaneMask lanes = runner ? runner->warp(warp->index).paths.running() : 0;
    return ptx::Diagnostic{
        ptx::Diagnostic::Kind::endless,
        launch.kernel->name,
        launch.grid.place_of(warp->block->index),
        launch.block.place_of(warp->index * warp_size + (lanes != 0 ? lowest_lane(lanes) : 0)),
        launch.kernel->source_lines[warp->next->source],
        description};
}

Multiprocessor::View Multiprocessor::present_view(std::uint64_t cycle) {
    settle();
    View view{activity_, load_store_.banks(cycle), {}, blocks_running_, static_cast<unsigned>(queue_.size())};
    for (unsigned i = 0; i < config_.schedulers; ++i) {
        const LastIssue& last = last_issues_[i];
        if (last.warp == nullptr) continue;
        view.issues[i] = {last.cycle == cycle, last.warp->number,
                          grid_->launch.kernel->source_lines[last.source].line};
    }
    return view;
}

void Multiprocessor::issue(unsigned scheduler_number, std::uint64_t cycle) {
    Scheduler& scheduler = schedulers_[scheduler_number];
    ResidentWarp& warp = warps_[scheduler.choose()];
    const Timing& timing = *warp.next;
    const std::uint64_t ready = warp.counted_until;
    const std::uint64_t has_pipe =
        later(ready, scheduler.free_at(timing.pipe) & -static_cast<std::uint64_t>(timing.is_slow));
    LineCycles& line = cycles_at(timing);
    count_stall(activity_, line, Stall::unit, has_pipe - ready);
    count_stall(activity_, line, Stall::not_selected, cycle - has_pipe);
    ++activity_.issue_cycles;
    ++line.issuing;
    warp.counted_until = cycle + 1;
    last_issues_[scheduler_number] = {cycle, &warp, timing.source};
    if (timing.leaves_room) return issue_several(warp, cycle);
    if (dispatch(warp, cycle, timing.issue_cycles)) resume(warp, cycle);
}

/// A wide scheduler goes on with the same warp, for as long as nothing would make it wait.
[[gnu::noinline, gnu::flatten]] void Multiprocessor::issue_several(ResidentWarp& warp, std::uint64_t cycle) {
    for (unsigned issued = 0;;) {
        const Timing& timing = *warp.next;
        issued += timing.instruction->cost();
        const bool is_one_turn = issued <= config_.issue_width;
        if (!dispatch(warp, cycle, is_one_turn ? timing.issue_cycles : cycles_to_issue(issued, config_)))
            return;
        const bool is_held = warp.counted_until > cycle + 1;
        const std::uint64_t operands = fetch(warp, cycle);
        if (operands == asleep) return;
        const bool needs_turn = warp.due == Due::in_turn && warp.next->unit != Unit::memory;
        if (issued >= config_.issue_width || !timing.leaves_room || needs_turn || is_held ||
            later(operands, warp.scheduler->free_at(warp.next->pipe)) > cycle) {
            return warp.scheduler->mark_ready(warp.number, warp.counted_until, warp.next->pipe);
        }
    }
}

/// Sends a warp's next instruction to its unit. Returns false if the warp waits in the load-store queue.
bool Multiprocessor::dispatch(ResidentWarp& warp, std::uint64_t cycle, std::uint64_t busy_cycles) {
    const Timing& timing = *warp.next;
    warp.scheduler->start(timing, cycle, busy_cycles);
    if (timing.unit == Unit::memory) {
        queue_.push_back({&warp, load_store_.bank_cycles_before(cycle)});
        queue_wake_ = later(cycle, load_store_.free_at());
        return false;
    }
    if (timing.is_ordinary && warp.due == Due::any_time) [[likely]] {
        execute(warp, cycle);
        expect(warp, timing, {cycle + timing.latency, Stall::arithmetic});
    } else {
        compute(warp, cycle);
    }
    if (timing.unit == Unit::branch && warp.state == State::running)
        hold(warp, timing, cycle + timing.latency, Stall::branch);
    return true;
}

/// For all arithmetic that is not ordinary.
[[gnu::noinline]] void Multiprocessor::compute(ResidentWarp& warp, std::uint64_t cycle) {
    const Timing& timing = *warp.next;
    const ptx::Instruction& instruction = *timing.instruction;
    if (timing.unit == Unit::tensor) return multiply(warp, cycle);
    if (instruction.helper_steps != 0) warp.scheduler->start_beside(timetable_->side_work(timing), cycle);
    const std::uint64_t done = cycle + timing.latency;
    execute(warp, cycle);
    expect(warp, timing, {done, Stall::arithmetic});
    if (instruction.holds_warp) hold(warp, timing, done, Stall::arithmetic);
    if (traffic_.sleep_cycles != 0)
        hold(warp, timing, cycle + std::exchange(traffic_.sleep_cycles, 0), Stall::sleep);
}

void Multiprocessor::multiply(ResidentWarp& warp, std::uint64_t cycle) {
    const Timing& timing = *warp.next;
    execute(warp, cycle);
    if (warp.lanes != warp_size) return;
    activity_.executed.add_products(timing.instruction->tensor, 1);
    const std::uint64_t end = warp.scheduler->start_beside(timetable_->side_work(timing), cycle);
    expect(warp, timing, {end + timing.latency, Stall::arithmetic});
}

[[gnu::noinline, gnu::flatten]] void Multiprocessor::access_memory(std::uint64_t cycle) {
    const Queued queued = queue_.front();
    queue_.pop_front();
    ResidentWarp& warp = *queued.warp;
    const Timing& timing = *warp.next;
    LineCycles& line = cycles_at(timing);
    const auto [busy, conflicted] = load_store_.bank_cycles_before(cycle);
    hold(warp, timing, warp.counted_until + (busy - queued.bank_cycles.busy), Stall::banks);
    hold(warp, timing, cycle + 1, Stall::load_store);
    activity_.conflict_stalls += conflicted - queued.bank_cycles.conflicted;
    line.conflict_stalls += conflicted - queued.bank_cycles.conflicted;

    const KnownRequest request =
        warp.due == Due::any_time ? record_of(warp).take_access(traffic_) : KnownRequest{};
    execute(warp, cycle);
    if (const KnownAccess* const known = request.access; known == nullptr) {
        serve_traffic(warp, timing, cycle);
    } else if (known->is_shared()) {
        thread_->known_uses.add(request, thread_->requests);
        expect(warp, timing, load_store_.serve(*known, request.address, cycle, shared_use_of(timing.source)));
    } else {
        expect(
            warp, timing,
            load_store_.serve(*known, request.address, cycle, thread_->breakdown.global_use[timing.source]));
    }
    line.load_store += load_store_.free_at() - cycle;
    queue_wake_ = queue_.empty() ? asleep : load_store_.free_at();
    resume(warp, cycle);
}

[[gnu::noinline, gnu::flatten]] void Multiprocessor::serve_traffic(ResidentWarp& warp, const Timing& timing,
                                                                   std::uint64_t cycle) {
    const bool is_shared = traffic_.shared.lanes != 0;
    if (is_shared) thread_->requests.add(timing.source, traffic_.shared, traffic_.atomic_form);
    const auto [result, locked_until] =
        load_store_.serve(traffic_, cycle, is_shared ? &shared_use_of(timing.source) : nullptr,
                          thread_->breakdown.global_use[timing.source]);
    if (is_asynchronous(traffic_)) [[unlikely]] {
        note_completion(warp, timing, result.cycle(), cycle);
    } else {
        expect(warp, timing, result);
    }
    if (locked_until != 0) hold(warp, timing, locked_until, Stall::lock);
}

/// A copy runs in its multiprocessor's turn, so `served` is no promise. The warp goes on at once.
[[gnu::noinline]] void Multiprocessor::note_completion(ResidentWarp& warp, const Timing& timing,
                                                       std::uint64_t served, std::uint64_t cycle) {
    std::uint64_t done = served;
    if (const ptx::TensorWork& work = timing.instruction->tensor; work.products != 0) {
        activity_.executed.add_products(work, 1);
        const std::uint64_t end = warp.scheduler->start_beside(timetable_->side_work(timing), cycle);
        done = std::max(served, end + timing.latency + config_.latencies.shared);
    }
    *traffic_.completion = std::max(*traffic_.completion, done);
    if (has_released_) release_barrier(*warp.block, cycle, done);
}

SharedUse& Multiprocessor::shared_use_of(std::uint32_t source) {
    std::uint32_t& place = shared_lines_[source];
    if (place == 0) [[unlikely]] {
        shared_use_.emplace_back();
        place = static_cast<std::uint32_t>(shared_use_.size());
    }
    return shared_use_[place - 1];
}

// NOLINTBEGIN(misc-no-recursion): a barrier's release and a block's start resume other warps, which stop
// at their next instruction that needs issuing. Every kernel has one: its exit.

/// Takes a warp past its next instruction.
void Multiprocessor::execute(ResidentWarp& warp, std::uint64_t cycle) {
    if (warp.due != Due::any_time) [[unlikely]]
        execute_now(warp, cycle);
    if (++warp.next != warp.end) return;
    count_stretch(warp);
    if (warp.outcome != Outcome::goes_on) stop(warp, cycle);
}

void Multiprocessor::take(ResidentWarp& warp, Stretch stretch) {
    warp.next = &(*timetable_)[stretch.first];
    warp.end = warp.next + stretch.count;
    warp.uncounted = stretch.first;
    warp.lanes = stretch.lanes;
    warp.outcome = stretch.outcome;
}

/// As far as it has got, which is at least one instruction.
void Multiprocessor::count_stretch(ResidentWarp& warp) {
    const std::uint32_t end = warp.next[-1].number + 1;
    const std::uint32_t first = std::exchange(warp.uncounted, end);
    const std::uint64_t lanes = warp.lanes;
    const std::uint64_t executing = lanes != 0 ? 1 : 0;
    timetable_->count(first, end, lanes, activity_.executed);
    Executions* const rises = thread_->rises.data();
    rises[first].add(1, executing, lanes);
    rises[end].add(-std::uint64_t{1}, -executing, -lanes);
}

void Multiprocessor::settle() {
    if (!is_set_up_) return;
    for (ResidentWarp& warp : warps_) {
        if (warp.next != warp.end && warp.next->number != warp.uncounted) count_stretch(warp);
    }
}

[[gnu::noinline]] void Multiprocessor::execute_now(ResidentWarp& warp, std::uint64_t cycle) {
    BlockRunner& runner = *warp.block->runner;
    const ptx::Step step = runner.step(warp.index, cycle, traffic_);
    warp.due = Due::any_time;
    warp.lanes = static_cast<std::uint8_t>(lane_count(step.lanes));
    if (const State state = runner.warp(warp.index).state(); state != State::running)
        warp.outcome = state == State::exited ? Outcome::exits : Outcome::waits;
    hold(warp, *warp.next, runner.warp(warp.index).held_until, Stall::asynchronous);
    has_released_ = step.released && warp.next->unit == Unit::memory && is_asynchronous(traffic_);
    if (step.released && !has_released_) release_barrier(*warp.block, cycle);
    if (effects_.has_many_warnings()) stop_ahead_of(cycle);
}

/// A warp comes to a barrier or to its exit.
[[gnu::noinline]] void Multiprocessor::stop(ResidentWarp& warp, std::uint64_t cycle) {
    ResidentBlock& block = *warp.block;
    const bool is_last = ordering_->has_plain_barriers() && block.warps_waiting + 1 == block.warps_left;
    if (is_last) release_barrier(block, cycle);
    if (warp.outcome == Outcome::exits) {
        warp.state = State::exited;
    } else if (!is_last) {
        warp.state = State::at_barrier;
        ++block.warps_waiting;
    }
}

/// Brings a warp to its next instruction that needs issuing, and holds it until that has its operands.
/// Returns when it has them, or `asleep` if that is unknown, or if the warp has exited or waits at a barrier.
std::uint64_t Multiprocessor::fetch(ResidentWarp& warp, std::uint64_t cycle) {
    while (warp.state == State::running) {
        if (warp.next == warp.end) {
            if (record_of(warp).empty()) {
                refill(warp);
            } else {
                take(warp, record_of(warp).take_stretch());
            }
        }
        const Timing& timing = *warp.next;
        Arrival operands = Scoreboard::latest(warp.arrivals, timing);
        if (operands.is_promise()) [[unlikely]] {
            if (timing.unit != Unit::none) {
                parked_.push_back(&warp);
                return asleep;
            }
            for (const ptx::Register source : timing.instruction->reads())
                operands = operands.or_later(warp.arrivals[source], load_store_.port());
        }
        if (timing.unit != Unit::none) {
            hold(warp, timing, operands.cycle(), operands.reason());
            if (warp.due == Due::in_turn) stop_ahead_of(warp.counted_until);
            return operands.cycle();
        }
        execute(warp, cycle);
        expect(warp, timing, operands);
    }
    if (warp.state == State::exited) retire(warp);
    return asleep;
}

[[gnu::noinline]] void Multiprocessor::refill(ResidentWarp& warp) {
    BlockRunner& runner = *warp.block->runner;
    runner.run_ahead(warp.index, thread_->catalogue);
    if (effects_.has_many_warnings()) stop_ahead_of(0);
    if (record_of(warp).empty()) {
        take(warp, {runner.next(warp.index).number, 1});
        warp.due = runner.next_due(warp.index);
    } else {
        take(warp, record_of(warp).take_stretch());
    }
}

void Multiprocessor::resume(ResidentWarp& warp, std::uint64_t cycle) {
    if (fetch(warp, cycle) != asleep)
        warp.scheduler->mark_ready(warp.number, warp.counted_until, warp.next->pipe);
}

void Multiprocessor::hold(ResidentWarp& warp, const Timing& at, std::uint64_t until, Stall reason) {
    until = later(until, warp.counted_until);
    count_stall(activity_, cycles_at(at), reason, until - std::exchange(warp.counted_until, until));
}

[[gnu::noinline, gnu::flatten]] void Multiprocessor::release_barrier(ResidentBlock& block,
                                                                     std::uint64_t cycle,
                                                                     std::uint64_t completion) {
    std::uint64_t release = cycle + config_.latencies.barrier;
    block.warps_waiting = 0;
    for (ResidentWarp& warp : warps_of(block)) {
        if (warp.state != State::at_barrier) continue;
        if (!ordering_->has_plain_barriers() && block.runner->warp(warp.index).state() == State::at_barrier)
            continue;
        warp.state = State::running;
        const Timing& barrier = warp.next[-1];
        release += config_.latencies.barrier_per_warp;
        if (!ordering_->has_plain_barriers()) {
            hold(warp, barrier, cycle, Stall::barrier);
            hold(warp, barrier, std::max(completion, block.runner->warp(warp.index).held_until),
                 Stall::asynchronous);
        }
        hold(warp, barrier, release, Stall::barrier);
        resume(warp, cycle);
    }
}

void Multiprocessor::count_lifetime(const ResidentWarp& warp) {
    const std::uint64_t end = std::max(warp.counted_until, warp.block->started_at);
    activity_.warp_cycles += end - warp.block->started_at;
    activity_.active_cycles += end - std::min(end, active_until_);
    active_until_ = std::max(end, active_until_);
}

[[gnu::noinline]] void Multiprocessor::retire(ResidentWarp& warp) {
    ResidentBlock& block = *warp.block;
    count_lifetime(warp);
    if (--block.warps_left > 0) return;

    ++activity_.executed.blocks;
    block.ended_at = warp.counted_until;
    block.is_last = grid_->blocks_placed == grid_->launch.grid.size();
    if (block.is_last) --blocks_running_;
    ended_.push_back(&block);
    if (handovers_ != nullptr) hand_over(ended_.size());
}

// NOLINTEND(misc-no-recursion)

}  // namespace slicebank::gpu
