#include "models/gpu/sm/scheduler.hpp"

#include "models/core/rounding.hpp"
#include "models/gpu/sm/pipes.hpp"

namespace slicebank::gpu {

Scheduler::Scheduler(const Config& config)
    : policy_(config.warp_scheduling),
      issue_width_(config.issue_width),
      issue_cycles_(config.issue_cycles),
      ports_{config.register_ports == 0 ? 0 : ticks_per_cycle / config.register_ports},
      tensor_(config.tensor),
      schedulers_(config.schedulers) {
    for (std::size_t i = 0; i < pipes_.size(); ++i)
        pipes_[i] = static_cast<std::uint8_t>(pipe_of(static_cast<ptx::Unit>(i), config));
    const auto add_unit = [&](ptx::Unit unit, unsigned latency) {
        const std::uint64_t lane_ticks = ticks_per_cycle * warp_size * config.schedulers;
        const unsigned lanes = std::max(lanes_of(unit, config), 1U);
        units_[static_cast<std::size_t>(unit)] = {(lane_ticks + lanes / 2) / lanes, latency};
    };
    const Config::Latencies& latencies = config.latencies;
    for (const ptx::Unit unit :
         {ptx::Unit::integer, ptx::Unit::shift, ptx::Unit::multiply, ptx::Unit::float32})
        add_unit(unit, latencies.alu);
    add_unit(ptx::Unit::float64, latencies.float64);
    add_unit(ptx::Unit::conversion, latencies.special);
    add_unit(ptx::Unit::special, latencies.special);
    add_unit(ptx::Unit::shuffle, latencies.shared);
    add_unit(ptx::Unit::tensor, config.tensor.latency);
    units_[index(ptx::Unit::branch)].latency = latencies.branch;
}

void Scheduler::reset(unsigned warps) {
    wake_ = asleep;
    oldest_ = not_ready;
    next_issue_ = ports_.free_tick = 0;
    for (ExecutionUnit& unit : units_) unit.free_tick = 0;
    ready_.assign(round_up(warps, keys_at_once), not_ready);
    policy_.reset(round_up(warps, keys_at_once));
}

// A sum that goes straight on to the next mma is there after the latency, or as soon as the core is free
// again. Those of a wgmma come only when it has ended.
std::uint64_t Scheduler::multiply(const ptx::Instruction& instruction, std::uint64_t cycle) {
    const bool is_mma = instruction.unit == ptx::Unit::tensor;
    const std::array rates{tensor_.half, tensor_.half_to_single, tensor_.tf32, tensor_.byte, tensor_.float64};
    const std::uint64_t rate = std::uint64_t{rates[static_cast<std::size_t>(instruction.tensor.kind)]} *
                               (is_mma ? tensor_.mma_percent : 100);
    const std::uint64_t ticks = ticks_per_cycle * 100 * schedulers_ * instruction.tensor.products / rate;
    ExecutionUnit& core = units_[index(ptx::Unit::tensor)];
    core.free_tick = std::max(core.free_tick, cycle * ticks_per_cycle) + ticks;
    const std::uint64_t end = core.free_tick / ticks_per_cycle;
    return end + core.latency -
           (is_mma ? std::min(core.latency, ticks / instruction.steps / ticks_per_cycle) : 0);
}

std::uint64_t Scheduler::first_with_free_unit(std::uint64_t cycle) {
    std::uint64_t first = not_ready;
    wake_ = asleep;
    for (unsigned slot = 0; slot < ready_.size(); ++slot) {
        const std::uint64_t since = ready_[slot] >> cycle_shift;
        const std::uint64_t possible = std::max(since, pipe_free_at(ready_[slot]));
        const std::uint64_t key = policy_.rank(slot, since) << cycle_shift | slot << pipe_bits;
        first = least(first, possible <= cycle ? key : not_ready);
        wake_ = least(wake_, possible);
    }
    if (first != not_ready) policy_.issued(slot_of(first));
    return first;
}

}  // namespace slicebank::gpu
