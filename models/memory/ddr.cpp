#include "models/memory/ddr.hpp"

#include <algorithm>
#include <utility>

#include "models/core/error.hpp"

namespace slicebank::memory {

Ddr::Ddr(const Config& config)
    : config_(config),
      burst_time_(from_ns(config.burst_ns)),
      group_burst_time_(from_ns(config.group_burst_ns)),
      full_burst_time_(std::max(burst_time_, from_ns(config.full_burst_ns))),
      activate_time_(from_ns(config.activate_ns)),
      precharge_time_(from_ns(config.precharge_ns)),
      row_cycle_time_(from_ns(config.row_cycle_ns)),
      recovery_time_(from_ns(config.write_recovery_ns)),
      next_refresh_(from_ns(config.refresh_interval_ns)),
      banks_(config.banks) {
    if (config.row_bytes % config.burst_bytes != 0)
        throw Error("ddr_row_bytes must be a multiple of ddr_burst_bytes.");
    const double longest_refresh = config.burst_ns + config.write_recovery_ns + config.row_cycle_ns +
                                   config.precharge_ns + config.refresh_ns + config.activate_ns;
    if (longest_refresh >= config.refresh_interval_ns) {
        throw Error(
            "ddr_refresh_interval_ns leaves no time for a burst, after closing the rows, ddr_refresh_ns and "
            "opening a row.");
    }
}

bool Ddr::offer(Direction direction, std::uint64_t address, Tag tag, Picoseconds now) {
    std::vector<Burst>& queue = queues_[direction];
    const std::uint64_t number = address / config_.burst_bytes;
    if (direction == Direction::write && std::ranges::find(queue, number, &Burst::number) != queue.end()) {
        ++merged_writes_;
        return true;
    }
    if (queue.size() == config_.queue_bursts) return false;
    if (idle()) busy_counted_until_ = std::max(now, last_end_);
    const std::uint64_t page = address / config_.row_bytes;
    const auto bank = static_cast<unsigned>(page % config_.banks);
    queue.push_back({number, page / config_.banks, bank, bank % config_.bank_groups, tag, now});
    if (banks_[bank].open_row == queue.back().row) {
        ++banks_[bank].hits[direction];
        ++hits_[direction];
    }
    next_step_ = std::max(now, bus_free_);
    return true;
}

std::optional<Ddr::Served> Ddr::step() {
    const Picoseconds now = next_step_;
    refresh_until(now);
    next_step_ = choose_direction(now);
    if (next_step_ > now) return std::nullopt;

    std::vector<Burst>& queue = queues_[direction_];
    next_step_ = hits_[direction_] == queue.size() ? no_time : open_rows(now);
    for (auto burst = queue.begin(); burst != queue.end(); ++burst) {
        const Bank& bank = banks_[burst->bank];
        if (bank.open_row != burst->row) continue;
        const Picoseconds ready = std::max(bank.opened_at, burst->group == last_group_ ? group_free_ : 0);
        if (ready <= now) return serve(burst, now);
        next_step_ = std::min(next_step_, ready);
    }
    return std::nullopt;
}

// Refreshes are caught up with at the next access, so that an idle memory needs no events.
void Ddr::refresh_until(Picoseconds now) {
    if (now < next_refresh_) return;
    const Picoseconds interval = from_ns(config_.refresh_interval_ns);
    const std::uint64_t missed = (now - next_refresh_) / interval;
    Picoseconds start = next_refresh_ + missed * interval;
    next_refresh_ = start + interval;
    refreshes_ += missed + 1;
    for (const Bank& bank : banks_) start = std::max(start, bank.may_precharge);
    const Picoseconds end = start + precharge_time_ + from_ns(config_.refresh_ns);
    std::ranges::fill(banks_, Bank{.may_activate = end});
    hits_ = {};
}

/// Returns when the chosen direction may use the bus.
Picoseconds Ddr::choose_direction(Picoseconds now) {
    const bool goes_on = !queues_[direction_].empty() && run_ < config_.run_bursts[direction_];
    if (goes_on || queues_[opposite(direction_)].empty()) return now;
    if (bursts_ > 0) {
        bus_free_ = std::max(bus_free_, last_end_ + from_ns(config_.turnaround_ns[direction_]));
        ++turnarounds_;
    }
    direction_ = opposite(direction_);
    turned_at_ = now;
    run_ = 0;
    return std::max(now, bus_free_);
}

/// Of each bank whose open row the run does not need, for its oldest burst. Returns when the next may close.
Picoseconds Ddr::open_rows(Picoseconds now) {
    Picoseconds next = no_time;
    for (const Burst& burst : queues_[direction_]) {
        const Bank& bank = banks_[burst.bank];
        if (bank.hits[direction_] != 0) continue;
        // It began behind the transfer that has just ended, if it could.
        const Picoseconds from = std::max({burst.arrival, turned_at_, bank.may_precharge});
        if (from <= now) {
            open_row(burst, from);
        } else {
            next = std::min(next, from);
        }
    }
    return next;
}

void Ddr::open_row(const Burst& burst, Picoseconds from) {
    Bank& bank = banks_[burst.bank];
    const Picoseconds activated = std::max(from + (bank.open_row ? precharge_time_ : 0), bank.may_activate);
    bank.open_row = burst.row;
    bank.opened_at = activated + activate_time_;
    bank.may_activate = activated + row_cycle_time_;
    bank.may_precharge = std::max(bank.opened_at + precharge_time_, bank.may_activate) - precharge_time_;
    bank.is_used = false;
    ++activates_;
    const auto is_hit = [&](const Burst& other) {
        return other.bank == burst.bank && other.row == burst.row;
    };
    for (const Direction direction : directions) {
        hits_[direction] -= bank.hits[direction];
        bank.hits[direction] = static_cast<unsigned>(std::ranges::count_if(queues_[direction], is_hit));
        hits_[direction] += bank.hits[direction];
    }
}

Ddr::Served Ddr::serve(std::vector<Burst>::iterator burst, Picoseconds now) {
    Bank& bank = banks_[burst->bank];
    const Served served{direction_, burst->tag, std::exchange(bank.is_used, true), now + burst_time_};
    const bool is_crowded = direction_ == Direction::read && queues_.read.size() == config_.queue_bursts;
    bus_free_ = now + (is_crowded ? full_burst_time_ : burst_time_);
    last_group_ = burst->group;
    group_free_ = now + group_burst_time_;
    --bank.hits[direction_];
    --hits_[direction_];
    bank.may_precharge =
        std::max(bank.may_precharge, served.end + (direction_ == Direction::write ? recovery_time_ : 0));
    queues_[direction_].erase(burst);
    if (!queues_[opposite(direction_)].empty()) ++run_;

    ++bursts_;
    data_time_ += burst_time_;
    busy_time_ += served.end - busy_counted_until_;
    busy_counted_until_ = last_end_ = served.end;
    next_step_ = idle() ? no_time : bus_free_;
    return served;
}

void Ddr::declare(const Scope& scope) const {
    scope.count(ddr_bursts, bursts_);
    scope.count(ddr_activates, activates_);
    scope.count(ddr_refreshes, refreshes_);
    scope.count(ddr_turnarounds, turnarounds_);
    scope.count(ddr_merged_writes, merged_writes_);
    scope.count(ddr_data_time, data_time_);
    scope.count(ddr_busy_time, busy_time_);
}

}  // namespace slicebank::memory
