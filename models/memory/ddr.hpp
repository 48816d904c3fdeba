// A DDR controller and its memory: timing only. See docs/axi.md.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "models/core/declare/design.hpp"
#include "models/memory/direction.hpp"

namespace slicebank::memory {

using Picoseconds = std::uint64_t;
constexpr Picoseconds no_time = std::numeric_limits<Picoseconds>::max();

inline Picoseconds from_ns(double nanoseconds) {
    return static_cast<Picoseconds>(std::llround(nanoseconds * 1000));
}

inline constexpr Counter ddr_bursts{"ddr.bursts", "bursts", "read or written on the memory's data bus"};
inline constexpr Counter ddr_activates{"ddr.activates", "rows", "opened"};
inline constexpr Counter ddr_refreshes{"ddr.refreshes", "refreshes", "up to the last access"};
inline constexpr Counter ddr_turnarounds{"ddr.turnarounds", "turns", "between reading and writing"};
inline constexpr Counter ddr_merged_writes{"ddr.merged_writes", "writes", "that joined a waiting burst"};
inline constexpr Counter ddr_data_time{"ddr.data_ps", "ps", "in which the data bus carried a burst"};
inline constexpr Counter ddr_busy_time{"ddr.busy_ps", "ps", "in which a burst waited or was carried"};

/// Reads and writes wait in a queue each, and are served in runs of one direction. Within a run the oldest
/// burst whose row is open goes first. A row stays open until the run has bursts only for other rows of its
/// bank. Addresses map to row, bank and column, and neighbouring banks are of different groups.
class Ddr {
public:
    struct Config {
        unsigned burst_bytes = 64;
        unsigned row_bytes = 4096;
        unsigned banks = 8;
        unsigned bank_groups = 1;
        unsigned queue_bursts = 32;
        /// The bursts served in one direction while the other waits.
        PerDirection<unsigned> run_bursts{16, 16};

        double burst_ns = 15;
        /// From a burst to the next in its bank group, and from a read out of a full queue to any, if longer.
        double group_burst_ns = 0;
        double full_burst_ns = 0;
        double activate_ns = 18;
        double precharge_ns = 18;
        double row_cycle_ns = 60;
        double write_recovery_ns = 18;
        /// The gap on the data bus after a run of that direction.
        PerDirection<double> turnaround_ns{20, 40};
        double refresh_ns = 280;
        double refresh_interval_ns = 3900;
    };

    /// Comes back when the burst is served.
    struct Tag {
        unsigned requester;
        unsigned burst_id;
    };

    struct Served {
        Direction direction;
        Tag tag;
        bool row_hit;
        Picoseconds end;
    };

    /// Throws an Error if refreshing would leave no time for a burst, or a row holds no whole bursts.
    explicit Ddr(const Config& config);

    /// Queues the burst that holds `address`, unless the queue is full. A write joins one that is waiting
    /// for the same burst.
    bool offer(Direction direction, std::uint64_t address, Tag tag, Picoseconds now);

    /// When `step` is due. `no_time` while nothing waits.
    Picoseconds next_step() const { return next_step_; }

    /// Starts a burst if one can start at `next_step()`.
    std::optional<Served> step();

    void declare(const Scope& scope) const;

private:
    struct Burst {
        std::uint64_t number;
        std::uint64_t row;
        unsigned bank;
        unsigned group;
        Tag tag;
        Picoseconds arrival;
    };

    struct Bank {
        std::optional<std::uint64_t> open_row;
        Picoseconds opened_at = 0;
        Picoseconds may_precharge = 0;
        Picoseconds may_activate = 0;
        /// The queued bursts that are in the open row.
        PerDirection<unsigned> hits{};
        bool is_used = false;
    };

    void refresh_until(Picoseconds now);
    Picoseconds choose_direction(Picoseconds now);
    Picoseconds open_rows(Picoseconds now);
    void open_row(const Burst& burst, Picoseconds from);
    Served serve(std::vector<Burst>::iterator burst, Picoseconds now);
    bool idle() const { return queues_.read.empty() && queues_.write.empty(); }

    Config config_;
    Picoseconds burst_time_;
    Picoseconds group_burst_time_;
    Picoseconds full_burst_time_;
    Picoseconds activate_time_;
    Picoseconds precharge_time_;
    Picoseconds row_cycle_time_;
    Picoseconds recovery_time_;
    Picoseconds next_refresh_;

    PerDirection<std::vector<Burst>> queues_;
    std::vector<Bank> banks_;
    /// Of all banks.
    PerDirection<unsigned> hits_{};
    Direction direction_ = Direction::read;
    Picoseconds turned_at_ = 0;
    unsigned run_ = 0;
    unsigned last_group_ = 0;
    Picoseconds group_free_ = 0;
    Picoseconds last_end_ = 0;
    Picoseconds bus_free_ = 0;
    Picoseconds busy_counted_until_ = 0;
    Picoseconds next_step_ = no_time;

    std::uint64_t bursts_ = 0;
    std::uint64_t activates_ = 0;
    std::uint64_t refreshes_ = 0;
    std::uint64_t turnarounds_ = 0;
    std::uint64_t merged_writes_ = 0;
    Picoseconds data_time_ = 0;
    Picoseconds busy_time_ = 0;
};

}  // namespace slicebank::memory
