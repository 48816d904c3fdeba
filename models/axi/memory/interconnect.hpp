// The memory side of the ports, from their FIFOs to the DDR and back: timing only. See docs/axi.md.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <deque>
#include <functional>
#include <queue>
#include <span>
#include <vector>

#include "models/axi/port/ports.hpp"

namespace slicebank::axi {

inline constexpr Counter row_hits{"ddr.row_hits", "bursts", "of the DDR that found their row open"};
inline constexpr Counter row_misses{"ddr.row_misses", "bursts", "of the DDR that had to open their row"};
inline constexpr Counter issue_waits{"axi.issue_wait_ps", "ps",
                                     "that transfers waited for a turn at the controller's port, summed"};
inline constexpr Counter ddr_waits{"axi.ddr_wait_ps", "ps", "that transfers spent in the controller, summed"};

/// Each port issues a limited number of transfers, and the ports that share a port of the controller take
/// turns at its commands and its data path. The controller's ports take turns at its queues, a transfer at a
/// time. A write is answered once the controller has queued it.
class Interconnect {
public:
    /// Names a transfer from `submit` until it is done. Ids are small, and used again.
    using BurstId = unsigned;
    using Done = std::function<void(BurstId burst_id)>;

    Interconnect(const Config& config, Done done);

    /// `arrival` may lie ahead, but not before a step already taken. A transfer of 0 bytes, such as one that
    /// fails, makes the trip without touching the DDR.
    BurstId submit(Port port, Direction direction, std::uint64_t address, std::uint64_t bytes,
                   Picoseconds arrival);

    /// `memory::no_time` when nothing is under way.
    Picoseconds next_step() const;

    /// Takes every step up to `now`.
    void advance(Picoseconds now);

    /// The time that the controller's port behind `port` needed at full use of its data path or of its
    /// commands, whichever is longer, in its busier direction.
    Picoseconds controller_port_load(Port port) const;

    /// The same for the transfers that `port` may issue.
    Picoseconds issue_load(Port port) const;

    void declare(const Scope& scope, std::span<const Port> ports) const;

private:
    enum class Stage : std::uint8_t { returned, arrived, at_controller };

    struct Job {
        Port port;
        Direction direction;
        std::uint64_t serial;
        std::uint64_t bytes;
        std::uint64_t next_burst;
        std::uint64_t end_burst;
        std::uint64_t unserved_bursts;
        Picoseconds since;
        Picoseconds issued_at = 0;
        /// Of a read that waits for earlier ones.
        Picoseconds served_at = memory::no_time;
    };

    /// Ordered without regard to the order of calls, which depends on how far the logic runs ahead.
    struct Event {
        Picoseconds time;
        Stage stage;
        Port port;
        std::uint64_t serial;
        BurstId burst_id;

        // NOLINTNEXTLINE(modernize-use-nullptr): the comparison with 0 is the compiler's own.
        auto operator<=>(const Event&) const = default;
    };

    /// Places for transfers under way.
    struct Slots {
        unsigned used = 0;
        /// Summed over the transfers that have returned.
        Picoseconds used_time = 0;

        void release(Picoseconds held) {
            --used;
            used_time += held;
        }
    };

    struct PortState {
        PerDirection<std::deque<BurstId>> waiting;
        PerDirection<Slots> issued;
        /// Half of the trip.
        PerDirection<Picoseconds> leg;
        std::uint64_t submitted = 0;
        std::uint64_t row_hits = 0;
        std::uint64_t row_misses = 0;
        Picoseconds issue_waits = 0;
        Picoseconds ddr_waits = 0;
    };

    /// One direction of a port of the controller.
    struct Path {
        Slots issued;
        unsigned next_port = 0;
        Picoseconds free = 0;
        Picoseconds data_time = 0;
        /// Transfers with bursts that the DDR's queue has yet to take.
        std::deque<BurstId> arrived;
        /// If it keeps their order: the reads that it has yet to answer.
        std::deque<BurstId> unanswered;
    };

    void handle(const Event& event);
    void issue(unsigned controller_port, Direction direction, Picoseconds now);
    void snoop(BurstId burst_id, Picoseconds now);
    void admit(Direction direction, Picoseconds now);
    bool admit_bursts(BurstId burst_id, Picoseconds now);
    void step_ddr();
    void finish_read(BurstId burst_id, Picoseconds now);
    void leave_controller(BurstId burst_id, Picoseconds now);
    Picoseconds carry(const Job& job, Picoseconds now);
    void schedule(Stage stage, BurstId burst_id, Picoseconds time);

    PortState& port_of(const Job& job) { return ports_[index_of(job.port)]; }
    Path& path_of(const Job& job) { return paths_[config_.controller_port_of(job.port)][job.direction]; }

    Config config_;
    Done done_;
    memory::Ddr ddr_;
    std::vector<Job> jobs_;
    std::vector<BurstId> free_ids_;
    std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
    std::array<PortState, port_names.size()> ports_;
    std::array<PerDirection<Path>, Config::controller_ports> paths_;
    /// The transfers that have arrived at all ports of the controller, and the port whose turn it is.
    PerDirection<std::size_t> arrived_{};
    PerDirection<std::size_t> turn_{};
    Picoseconds write_time_;
    Picoseconds writes_taken_ = 0;
    PerDirection<std::uint64_t> snooped_bytes_{};
    Picoseconds cpu_cache_free_ = 0;
};

}  // namespace slicebank::axi
