#include "models/gpu/untimed/engine.hpp"

#include <algorithm>
#include <utility>

namespace slicebank::gpu {

using untimed::Halt;

namespace {

// In a block's instructions, each of which takes some nanoseconds.
constexpr std::uint64_t between_look_ups = 1U << 18U;
constexpr std::uint64_t least_to_share = 1U << 16U;
constexpr std::uint64_t taken_at_once = 1U << 14U;

}  // namespace

UntimedGpu::Engine::Engine(const Config& config, ptx::GlobalMemory& contents, UntimedCounts& counts,
                           unsigned threads)
    : config_(config), contents_(contents), counts_(counts), workers_(threads) {}

void UntimedGpu::Engine::run(Grid& grid, const Options& options) {
    if (hands_.empty()) hands_.emplace_back(config_, contents_);
    grid_ = &grid;
    options_ = &options;
    plan_ = untimed::plan_for(grid, config_, options.first_block, options.blocks);
    claims_.begin(plan_.store_bytes);
    may_share_ = workers_.size() > 1 && !options.observe;
    issued_by_block_ = 0;
    try {
        run_waves();
    } catch (...) {
        grid.stopped = true;
        finish();
        throw;
    }
    finish();
}

void UntimedGpu::Engine::run_waves() {
    untimed::Runner& runner = hands_.front().runner;
    const untimed::Runner::Observer* const observer = options_->observe ? &options_->observe : nullptr;
    for (std::uint64_t next = plan_.first; next < plan_.end && !grid_->stopped;) {
        // In the reference form, each block has its turn from the start.
        const std::uint64_t end = observer != nullptr ? next + 1 : std::min(plan_.end, next + plan_.wave);
        runner.accept(terms(observer == nullptr), observer);
        while (next < end && !grid_->stopped) {
            if (is_worth_sharing(end - next)) {
                // Batches start small, so that little is lost if the blocks race.
                const std::uint64_t blocks =
                    std::max<std::uint64_t>(4 * (next - plan_.first), 4UL * workers_.size());
                next = run_together(next, std::min(end, next + blocks));
                runner.accept(terms(true));
            } else {
                run_alone(next++);
            }
        }
        runner.accept(terms(false), observer);
        take_turns();
    }
    wait_for_room(0);
}

void UntimedGpu::Engine::finish() {
    trace_last_batch();
    hands_.front().runner.ledger().report(counts_, *grid_);
    for (Hand& hand : hands_) hand.resident.reset();
    rests_.clear();
    waiting_.clear();
    spare_.clear();
}

untimed::Terms UntimedGpu::Engine::terms(bool is_ahead, untimed::Journal* journal) const {
    return {is_ahead, plan_.most_reductions, journal, static_cast<bool>(options_->trace)};
}

/// Among many blocks, one can be spared to see how long they take.
bool UntimedGpu::Engine::is_worth_sharing(std::uint64_t blocks) const {
    if (!may_share_ || blocks < 2) return false;
    return issued_by_block_ == 0 ? blocks < 16UL * workers_.size()
                                 : blocks >= least_to_share / issued_by_block_;
}

UntimedGpu::Engine::Resident& UntimedGpu::Engine::start(Hand& hand, std::uint64_t index) {
    if (!hand.resident) {
        const std::scoped_lock lock(spare_mutex_);
        if (!spare_.empty()) {
            hand.resident = std::move(spare_.back());
            spare_.pop_back();
        }
    }
    if (!hand.resident) hand.resident = std::make_unique<Resident>(grid_->launch, config_, contents_);
    hand.resident->start(index, plan_.room);
    return *hand.resident;
}

UntimedGpu::Engine::Rest UntimedGpu::Engine::rest_of(Hand& hand, Halt halt) {
    Resident& resident = *hand.resident;
    return {resident.index, std::exchange(resident.news, {}), std::exchange(resident.reductions, {}),
            halt == Halt::finished ? nullptr : std::move(hand.resident)};
}

void UntimedGpu::Engine::run_alone(std::uint64_t index) {
    Hand& hand = hands_.front();
    Resident& resident = start(hand, index);
    const Halt halt = run_on(resident);
    issued_by_block_ = resident.issued;
    if (halt == Halt::finished) count_finished(1);
    if (halt != Halt::finished || !resident.reductions.list.empty()) rests_.push_back(rest_of(hand, halt));
}

/// On the caller's thread, for as long as it can.
Halt UntimedGpu::Engine::run_on(Resident& resident) {
    Halt halt = Halt::paused;
    while (halt == Halt::paused && !grid_->stopped) {
        try {
            halt = hands_.front().runner.run(resident);
        } catch (const ptx::Fault&) {
            tell(resident.index, resident.news);
            throw;
        }
        tell(resident.index, resident.news);
        look_up(hands_.front(), 0);
    }
    return halt;
}

void UntimedGpu::Engine::take_turns() {
    for (Rest& rest : rests_) {
        if (grid_->stopped) break;
        std::exchange(rest.reductions, {}).apply();
        if (!rest.resident) continue;
        take_turn(std::move(rest.resident));
        wait_for_room(plan_.room - 1);
    }
    rests_.clear();
}

void UntimedGpu::Engine::take_turn(std::unique_ptr<Resident> resident) {
    if (run_on(*resident) != Halt::finished) return waiting_.push_back(std::move(resident));
    count_finished(1);
    spare_.push_back(std::move(resident));
}

void UntimedGpu::Engine::wait_for_room(std::size_t most_waiting) {
    while (waiting_.size() > most_waiting && !grid_->stopped) {
        std::unique_ptr<Resident> resident = std::move(waiting_.front());
        waiting_.pop_front();
        take_turn(std::move(resident));
    }
}

void UntimedGpu::Engine::tell(std::uint64_t index, untimed::News& news) {
    warn(news);
    trace_last_batch();
    if (options_->trace) trace(index, news);
    news.warp_instructions = 0;
    news.accesses.clear();
    news.warnings.clear();
}

void UntimedGpu::Engine::warn(const untimed::News& news) const {
    for (const ptx::Diagnostic& warning : news.warnings) grid_->launch.warn(warning);
}

void UntimedGpu::Engine::trace(std::uint64_t index, const untimed::News& news) const {
    options_->trace({index, news.warp_instructions, news.accesses});
}

void UntimedGpu::Engine::trace_last_batch() {
    for (const auto& [index, news] : untraced_) trace(index, news);
    untraced_.clear();
}

/// On the caller's thread, which in a batch may have taken any hand.
void UntimedGpu::Engine::look_up(Hand& hand, std::uint64_t blocks_in_batch) {
    const std::uint64_t now = hand.runner.issued();
    if (now < hand.look_up_at || !options_->should_stop) return;
    hand.look_up_at = now + between_look_ups;
    grid_->blocks_done += blocks_in_batch;
    grid_->stopped |= options_->should_stop();
    grid_->blocks_done -= blocks_in_batch;
}

void UntimedGpu::Engine::count_finished(std::uint64_t blocks) {
    counts_.executed.blocks += blocks;
    grid_->blocks_done += blocks;
}

/// Returns the first block that is still to run.
std::uint64_t UntimedGpu::Engine::run_together(std::uint64_t first, std::uint64_t end) {
    const auto threads = static_cast<unsigned>(std::min<std::uint64_t>(workers_.size(), end - first));
    while (hands_.size() < threads) hands_.emplace_back(config_, contents_);
    for (Hand& hand : hands_) {
        if (!hand.journal) hand.journal.emplace(claims_);
    }
    hands_.front().runner.ledger().report(counts_, *grid_);

    ptx::Inspector* const inspector = grid_->launch.inspector;
    if (inspector != nullptr) inspector->fork(ptx::Inspector::Apart::host_threads);
    Batch batch{first, end, first};
    workers_.for_each(threads, [&](unsigned hand, unsigned thread) {
        try {
            if (thread == 0) trace_last_batch();
            take_part(hands_[hand], batch, thread == 0);
            hands_[hand].runner.ledger().retire_all();
        } catch (...) {
            // One thread will come to it again, in order.
            batch.has_failed = true;
        }
    });
    trace_last_batch();  // in case other threads took all the hands
    const bool stands = judge(batch);
    if (inspector != nullptr) inspector->join(stands);
    workers_.for_each(threads, [&](unsigned index, unsigned /*thread*/) {
        Hand& hand = hands_[index];
        if (!stands) hand.journal->undo();
        hand.journal->clear();
    });
    if (stands) accept_batch();
    for (Hand& hand : hands_) {
        hand.runner.ledger().discard();
        hand.rests.clear();
        hand.finished = 0;
        if (!stands) hand.resident.reset();
        if (claims_.is_bulky()) hand.journal->drop();
    }
    if (claims_.is_bulky()) claims_.drop();
    return stands ? std::min<std::uint64_t>(batch.next, end) : first;
}

// Each thread takes its blocks in rising order, so only what passes between threads can be out of order.
void UntimedGpu::Engine::take_part(Hand& hand, Batch& batch, bool is_caller) {
    hand.runner.accept(terms(true, &*hand.journal));
    for (std::uint64_t blocks = 1; !batch.is_closed;) {
        const std::uint64_t first = batch.next.fetch_add(blocks);
        if (first >= batch.end) return;
        const std::uint64_t end = std::min(first + blocks, batch.end);
        const std::uint64_t issued_before = hand.runner.issued();
        for (std::uint64_t index = first; index < end; ++index) {
            if (!run_ahead(hand, batch, index, is_caller)) return;
        }
        if (hand.journal->is_long()) batch.is_closed = true;
        const std::uint64_t issued = std::max<std::uint64_t>(hand.runner.issued() - issued_before, 1);
        const std::uint64_t share = (batch.end - end) / (2UL * workers_.size());
        blocks = std::max<std::uint64_t>(std::min({2 * blocks, blocks * taken_at_once / issued, share}), 1);
    }
}

/// Returns false if the batch has failed.
bool UntimedGpu::Engine::run_ahead(Hand& hand, Batch& batch, std::uint64_t index, bool is_caller) {
    Resident& resident = start(hand, index);
    const untimed::News& news = resident.news;
    Halt halt = Halt::paused;
    while (halt == Halt::paused) {
        const std::size_t bytes_before = news.bytes();
        halt = hand.runner.run(resident);
        hand.journal->charge(news.bytes() - bytes_before);
        if (is_caller) look_up(hand, std::min<std::uint64_t>(batch.next, batch.end) - batch.first);
        if (hand.journal->has_failed() || (is_caller && grid_->stopped)) batch.has_failed = true;
        if (batch.has_failed) return false;
    }
    if (halt == Halt::finished) ++hand.finished;
    if (halt != Halt::finished || !resident.reductions.list.empty() || !news.warnings.empty() ||
        options_->trace) {
        hand.journal->charge(sizeof(Rest));
        hand.rests.push_back(rest_of(hand, halt));
    }
    return true;
}

/// Whether the batch has done what one thread would have.
bool UntimedGpu::Engine::judge(const Batch& batch) {
    std::atomic<bool> is_lost = batch.has_failed.load();
    if (!is_lost) {
        workers_.for_each(static_cast<unsigned>(hands_.size()), [&](unsigned hand, unsigned /*thread*/) {
            if (hands_[hand].journal->has_raced()) is_lost = true;
        });
    }
    may_share_ = !is_lost;
    claims_.watches_all = false;
    for (const Hand& hand : hands_)
        claims_.watched.insert(hand.journal->allocations_written().begin(),
                               hand.journal->allocations_written().end());
    // If an allocation was first written now, its reads went unmarked. The batch is tried again with marks.
    const auto is_watched = [&](std::uint64_t allocation) { return claims_.watched.contains(allocation); };
    return !is_lost && std::ranges::none_of(hands_, [&](const Hand& hand) {
        return std::ranges::any_of(hand.journal->allocations_read_unmarked(), is_watched);
    });
}

void UntimedGpu::Engine::accept_batch() {
    std::vector<Rest*> rests;
    for (Hand& hand : hands_) {
        hand.runner.ledger().report(counts_, *grid_);
        count_finished(hand.finished);
        for (Rest& rest : hand.rests) rests.push_back(&rest);
    }
    std::ranges::sort(rests, {}, &Rest::index);
    for (Rest* rest : rests) {
        warn(rest->news);
        if (options_->trace) untraced_.emplace_back(rest->index, std::move(rest->news));
        rest->news = {};
        if (rest->resident || !rest->reductions.list.empty()) rests_.push_back(std::move(*rest));
    }
}

}  // namespace slicebank::gpu
