#include "models/axi/memory/interconnect.hpp"

#include <algorithm>
#include <utility>

#include "models/core/rounding.hpp"

namespace slicebank::axi {

Interconnect::Interconnect(const Config& config, Done done)
    : config_(config),
      done_(std::move(done)),
      ddr_(config.ddr),
      write_time_(memory::from_ns(config.controller_write_ns)) {
    for (unsigned port = 0; port < ports_.size(); ++port) {
        const double coherence_ns = is_coherent(static_cast<Port>(port)) ? config.coherent_ns : 0;
        for (const Direction direction : memory::directions)
            ports_[port].leg[direction] = memory::from_ns((config.trip_ns[direction] + coherence_ns) / 2);
    }
}

Interconnect::BurstId Interconnect::submit(Port port, Direction direction, std::uint64_t address,
                                           std::uint64_t bytes, Picoseconds arrival) {
    if (free_ids_.empty()) {
        free_ids_.push_back(static_cast<BurstId>(jobs_.size()));
        jobs_.emplace_back();
    }
    const BurstId burst_id = free_ids_.back();
    free_ids_.pop_back();
    const std::uint64_t first = address / config_.ddr.burst_bytes;
    const std::uint64_t end = bytes == 0 ? first : divide_up(address + bytes, config_.ddr.burst_bytes);
    jobs_[burst_id] = {port,        direction, ports_[index_of(port)].submitted++, bytes, first, end,
                       end - first, arrival};
    schedule(Stage::arrived, burst_id, arrival);
    return burst_id;
}

Picoseconds Interconnect::next_step() const {
    return std::min(events_.empty() ? memory::no_time : events_.top().time, ddr_.next_step());
}

void Interconnect::advance(Picoseconds now) {
    for (Picoseconds time = next_step(); time <= now && time != memory::no_time; time = next_step()) {
        if (events_.empty() || events_.top().time != time) {
            step_ddr();
            continue;
        }
        const Event event = events_.top();
        events_.pop();
        handle(event);
    }
}

void Interconnect::handle(const Event& event) {
    Job& job = jobs_[event.burst_id];
    const Direction direction = job.direction;
    switch (event.stage) {
        case Stage::arrived:
            port_of(job).waiting[direction].push_back(event.burst_id);
            issue(config_.controller_port_of(job.port), direction, event.time);
            break;
        case Stage::at_controller:
            job.since = event.time;
            path_of(job).arrived.push_back(event.burst_id);
            ++arrived_[direction];
            if (direction == Direction::read && config_.controller_keeps_order)
                path_of(job).unanswered.push_back(event.burst_id);
            admit(direction, event.time);
            break;
        case Stage::returned:
            port_of(job).issued[direction].release(event.time - job.issued_at);
            path_of(job).issued.release(event.time - job.issued_at);
            issue(config_.controller_port_of(job.port), direction, event.time);
            done_(event.burst_id);
            free_ids_.push_back(event.burst_id);
    }
}

// An event frees or brings one transfer, so at most one can go.
void Interconnect::issue(unsigned controller_port, Direction direction, Picoseconds now) {
    Path& path = paths_[controller_port][direction];
    if (path.issued.used == config_.controller_issued) return;
    for (unsigned turn = 0; turn < ports_.size(); ++turn) {
        const auto number = static_cast<unsigned>((path.next_port + turn) % ports_.size());
        PortState& port = ports_[number];
        if (port.waiting[direction].empty() || port.issued[direction].used == config_.issued ||
            config_.controller_port_of(static_cast<Port>(number)) != controller_port) {
            continue;
        }
        const BurstId burst_id = port.waiting[direction].front();
        port.waiting[direction].pop_front();
        ++port.issued[direction].used;
        ++path.issued.used;
        path.next_port = number + 1;

        Job& job = jobs_[burst_id];
        job.issued_at = now;
        port.issue_waits += now - job.since;
        const Picoseconds sent = direction == Direction::write ? carry(job, now) : now;
        if (is_coherent(job.port) && job.bytes != 0 && snooped_bytes_[direction] < config_.cpu_cached_bytes)
            return snoop(burst_id, sent);
        return schedule(Stage::at_controller, burst_id, sent + port.leg[direction]);
    }
}

/// The CPU's cache answers a read itself. A write goes on once the cache has dropped its lines.
void Interconnect::snoop(BurstId burst_id, Picoseconds now) {
    constexpr std::uint64_t line_bytes = 64;
    const Job& job = jobs_[burst_id];
    snooped_bytes_[job.direction] += job.bytes;
    const Picoseconds line_time = memory::from_ns(config_.snoop_ns[job.direction]);
    cpu_cache_free_ = std::max(cpu_cache_free_, now) + divide_up(job.bytes, line_bytes) * line_time;
    if (job.direction == Direction::write)
        return schedule(Stage::at_controller, burst_id, cpu_cache_free_ + port_of(job).leg.write);
    const Picoseconds last_line = cpu_cache_free_ - line_time;
    schedule(Stage::returned, burst_id, carry(job, last_line) + memory::from_ns(config_.snoop_hit_ns));
}

void Interconnect::admit(Direction direction, Picoseconds now) {
    for (std::size_t& turn = turn_[direction]; arrived_[direction] != 0; turn = (turn + 1) % paths_.size()) {
        std::deque<BurstId>& line = paths_[turn][direction].arrived;
        if (line.empty()) continue;
        if (!admit_bursts(line.front(), now)) return;
        line.pop_front();
        --arrived_[direction];
    }
}

/// Returns whether the DDR's queue has taken the last of them.
bool Interconnect::admit_bursts(BurstId burst_id, Picoseconds now) {
    Job& job = jobs_[burst_id];
    const bool writes = job.direction == Direction::write;
    Picoseconds taken = now;
    for (; job.next_burst < job.end_burst; ++job.next_burst) {
        const std::uint64_t address = job.next_burst * config_.ddr.burst_bytes;
        if (!ddr_.offer(job.direction, address, {index_of(job.port), burst_id}, now)) return false;
        if (!writes) continue;
        taken = std::max(writes_taken_, now);
        writes_taken_ = taken + write_time_;
    }
    if (writes) {
        leave_controller(burst_id, taken);
    } else if (job.bytes == 0) {
        finish_read(burst_id, now);
    }
    return true;
}

void Interconnect::step_ddr() {
    const Picoseconds now = ddr_.next_step();
    const auto served = ddr_.step();
    if (!served) return;
    const auto [port, burst_id] = served->tag;
    ++(served->row_hit ? ports_[port].row_hits : ports_[port].row_misses);
    if (served->direction == Direction::read && --jobs_[burst_id].unserved_bursts == 0)
        finish_read(burst_id, served->end);
    admit(served->direction, now);
}

void Interconnect::finish_read(BurstId burst_id, Picoseconds now) {
    if (!config_.controller_keeps_order) return leave_controller(burst_id, now);
    jobs_[burst_id].served_at = now;
    std::deque<BurstId>& line = path_of(jobs_[burst_id]).unanswered;
    for (; !line.empty() && jobs_[line.front()].served_at != memory::no_time; line.pop_front())
        leave_controller(line.front(), std::max(now, jobs_[line.front()].served_at));
}

void Interconnect::leave_controller(BurstId burst_id, Picoseconds now) {
    const Job& job = jobs_[burst_id];
    port_of(job).ddr_waits += now - job.since;
    const Picoseconds sent = job.direction == Direction::read ? carry(job, now) : now;
    schedule(Stage::returned, burst_id, sent + port_of(job).leg[job.direction]);
}

/// Returns when the data has passed the controller's port. A part of a word takes a whole word's time.
Picoseconds Interconnect::carry(const Job& job, Picoseconds now) {
    const std::uint64_t bytes = round_up(job.bytes, config_.port_bytes);
    const Picoseconds time =
        memory::from_ns(1000 * static_cast<double>(bytes) / config_.controller_megabytes_per_second);
    Path& path = path_of(job);
    path.data_time += time;
    return path.free = std::max(path.free, now) + time;
}

void Interconnect::schedule(Stage stage, BurstId burst_id, Picoseconds time) {
    events_.push({time, stage, jobs_[burst_id].port, jobs_[burst_id].serial, burst_id});
}

Picoseconds Interconnect::controller_port_load(Port port) const {
    const auto& [reads, writes] = paths_[config_.controller_port_of(port)];
    const Picoseconds commands = std::max(reads.issued.used_time, writes.issued.used_time);
    return std::max({reads.data_time, writes.data_time, commands / config_.controller_issued});
}

Picoseconds Interconnect::issue_load(Port port) const {
    const auto& [reads, writes] = ports_[index_of(port)].issued;
    return std::max(reads.used_time, writes.used_time) / config_.issued;
}

void Interconnect::declare(const Scope& scope, std::span<const Port> ports) const {
    ddr_.declare(scope);
    for (const Port port : ports) {
        const PortState& state = ports_[index_of(port)];
        count_by_port(scope, port, row_hits, state.row_hits);
        count_by_port(scope, port, row_misses, state.row_misses);
        count_by_port(scope, port, issue_waits, state.issue_waits);
        count_by_port(scope, port, ddr_waits, state.ddr_waits);
    }
}

}  // namespace slicebank::axi
