#include "models/gpu/sm/timetable.hpp"

#include <algorithm>

#include "models/core/rounding.hpp"
#include "models/gpu/sm/pipes.hpp"

namespace slicebank::gpu {
namespace {

struct UnitTiming {
    std::uint32_t ticks = 0;
    std::uint64_t latency = 0;
    /// The kind whose pipe it takes. All that keep none busy share that of `none`.
    ptx::Unit pipe = ptx::Unit::none;
};

class UnitTimings {
public:
    explicit UnitTimings(const Config& config) {
        using enum ptx::Unit;
        const auto add = [&](ptx::Unit unit, unsigned latency) {
            const unsigned lanes = unit == tensor ? 1 : lanes_of(unit, config);
            const std::uint64_t lane_ticks = ticks_per_cycle * warp_size * config.schedulers;
            at(unit) = {static_cast<std::uint32_t>((lane_ticks + lanes / 2) / lanes), latency,
                        pipe_of(unit, config)};
        };
        const Config::Latencies& latencies = config.latencies;
        add(integer, latencies.alu);
        add(shift, latencies.alu);
        add(multiply, latencies.alu);
        add(float32, latencies.alu);
        add(float64, latencies.float64);
        add(conversion, latencies.special);
        add(special, latencies.special);
        add(shuffle, latencies.shared);
        add(tensor, config.tensor.latency);
        at(branch).latency = latencies.branch;
    }

    UnitTiming& at(ptx::Unit unit) { return units_.at(static_cast<std::size_t>(unit)); }

private:
    std::array<UnitTiming, ptx::unit_count> units_{};
};

// A sum that goes straight on to the next mma is there after the latency, or as soon as the core is free
// again. Those of a wgmma come only when it has ended.
void time_product(Timing& timing, SideWork& side, const ptx::Instruction& instruction, const Config& config) {
    const Config::Tensor& tensor = config.tensor;
    const bool is_mma = instruction.unit == ptx::Unit::tensor;
    const std::array rates{tensor.half, tensor.half_to_single, tensor.tf32, tensor.byte, tensor.float64};
    const std::uint64_t rate = std::uint64_t{rates.at(static_cast<std::size_t>(instruction.tensor.kind))} *
                               (is_mma ? tensor.mma_percent : 100);
    timing.ticks = 0;
    side.ticks =
        ticks_per_cycle * 100 * config.schedulers * instruction.tensor.products / std::max(rate, 1UL);
    const std::uint64_t overlap = is_mma ? side.ticks / instruction.steps / ticks_per_cycle : 0;
    timing.latency = tensor.latency - std::min<std::uint64_t>(tensor.latency, overlap);
}

void describe(Timing& timing, const ptx::Instruction& instruction) {
    using enum ptx::Unit;
    const ptx::Unit unit = instruction.unit;
    timing.instruction = &instruction;
    timing.unit = unit;
    timing.number = instruction.number;
    timing.source = instruction.source;
    timing.is_ordinary =
        unit != memory && unit != tensor && instruction.helper_steps == 0 && !instruction.holds_warp;
}

WorkBefore after(const WorkBefore& before, const ptx::Instruction& instruction) {
    using enum ptx::Unit;
    Executed lane;
    if (const ptx::Unit unit = instruction.unit; unit != none && unit != memory && unit != tensor)
        lane.add_operations(instruction, 1);
    return {before.instructions + instruction.weight,
            before.unpredicated + (instruction.predicated ? 0 : instruction.weight),
            before.alu_operations + lane.alu_operations, before.float64_operations + lane.float64_operations,
            before.special_operations + lane.special_operations};
}

void name_registers(Timing& timing, const ptx::Instruction& instruction, std::uint32_t registers) {
    const std::span<const ptx::Register> reads = instruction.reads();
    timing.reads.fill(registers);
    std::copy_n(reads.begin(), std::min(reads.size(), timing.reads.size()), timing.reads.begin());
    timing.reads_more = reads.size() > timing.reads.size();
    timing.write = instruction.writes().empty() ? registers + 1 : instruction.writes().front();
    timing.writes_more = instruction.writes().size() > 1;
}

void time_issue(Timing& timing, const ptx::Instruction& instruction, const UnitTiming& unit,
                const Config& config) {
    const unsigned passes = instruction.steps + (instruction.half_rate ? 1U : 0U);
    const unsigned issued = unsigned{instruction.steps} + instruction.helper_steps;
    timing.ticks = passes * unit.ticks;
    timing.latency = unit.latency + std::uint64_t{passes - 1U} * unit.ticks / ticks_per_cycle;
    if (config.register_ports != 0)
        timing.port_ticks = static_cast<std::uint16_t>(instruction.register_reads *
                                                       (ticks_per_cycle / config.register_ports));
    timing.issue_cycles = cycles_to_issue(issued, config);
    timing.is_slow = std::uint64_t{unit.ticks} * config.issue_width > config.issue_cycles * ticks_per_cycle;
    timing.leaves_room = issued < config.issue_width && !instruction.holds_warp &&
                         instruction.unit != ptx::Unit::branch && instruction.unit != ptx::Unit::memory;
}

}  // namespace

Timetable::Timetable(const Config& config, const ptx::Kernel& kernel)
    : registers_(kernel.registers.total()),
      timings_(kernel.instruction_count),
      side_work_(timings_.size()),
      work_before_(timings_.size() + 1) {
    UnitTimings units(config);
    std::vector<ptx::Unit> used;
    const auto pipe_of = [&](ptx::Unit unit) {
        const ptx::Unit pipe = units.at(unit).pipe;
        if (std::ranges::find(used, pipe) == used.end()) used.push_back(pipe);
        return static_cast<std::uint8_t>(std::ranges::find(used, pipe) - used.begin());
    };
    for (const ptx::Routine& routine : kernel.routines) {
        for (const ptx::Instruction& instruction : routine.instructions) {
            Timing& timing = timings_[instruction.number];
            SideWork& side = side_work_[instruction.number];
            const UnitTiming& unit = units.at(instruction.unit);
            work_before_[instruction.number + 1] = after(work_before_[instruction.number], instruction);
            describe(timing, instruction);
            name_registers(timing, instruction, registers_);
            time_issue(timing, instruction, unit, config);
            timing.pipe = pipe_of(instruction.unit);
            if (instruction.unit == ptx::Unit::tensor || instruction.tensor.products != 0) {
                time_product(timing, side, instruction, config);
                side.pipe = pipe_of(ptx::Unit::tensor);
            } else if (instruction.helper_steps != 0 && instruction.unit != ptx::Unit::memory) {
                // In a refinement, each step needs the one before.
                const UnitTiming& alu = units.at(ptx::Unit::float32);
                side.ticks = std::uint64_t{instruction.helper_steps} * alu.ticks;
                side.pipe = pipe_of(ptx::Unit::float32);
                timing.latency = instruction.steps * unit.latency + instruction.helper_steps * alu.latency;
            }
        }
    }
    pipes_ = static_cast<unsigned>(used.size());
}

std::uint32_t cycles_to_issue(unsigned instructions, const Config& config) {
    return divide_up(std::max(instructions, 1U), config.issue_width) * config.issue_cycles;
}

}  // namespace slicebank::gpu
