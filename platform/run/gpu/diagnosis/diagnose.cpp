#include "platform/run/gpu/diagnosis/diagnose.hpp"

#include <algorithm>
#include <cmath>

#include "models/gpu/gpu.hpp"
#include "platform/run/gpu/diagnosis/verdict.hpp"

namespace slicebank {
namespace {

std::vector<Diagnosis::Level> memory_levels(const Counts& counts) {
    const auto cache = [&](std::string_view name, std::string_view title,
                           const memory::Cache::Counters& own) {
        const std::uint64_t reads = counts.at(own.hits) + counts.at(own.misses);
        return Diagnosis::Level{
            name, title, reads * memory::sector_bytes, counts.at(own.writes) * memory::sector_bytes,
            reads == 0 ? std::nullopt : std::optional(fraction_of(counts.at(own.hits), reads))};
    };
    return {cache("l1", "L1", gpu::l1_counters),
            cache("l2", "L2", gpu::l2_counters),
            {"dram", "DRAM", counts.at(memory::dram_read_bytes), counts.at(memory::dram_write_bytes),
             std::nullopt}};
}

std::uint64_t bytes_through(const Diagnosis::Level& level) {
    return level.read_bytes + level.write_bytes;
}

/// Accesses that a device keeps out of L1 still take its data path.
std::vector<Diagnosis::Roofline::Slope> slopes_of(const Diagnosis& diagnosis, const gpu::Config& config) {
    const double hertz = config.clock_mhz * 1e6;
    std::vector<Diagnosis::Roofline::Slope> slopes{
        {"l1", "L1", diagnosis.total.sectors * memory::sector_bytes,
         hertz * memory::line_bytes * config.multiprocessors / config.bank_timing.pass_cycles}};
    if (config.memory.l2_kib != 0)
        slopes.push_back(
            {"l2", "L2", bytes_through(diagnosis.levels[1]), hertz * config.memory.l2_bytes_per_cycle});
    slopes.push_back({"dram", "DRAM", bytes_through(diagnosis.levels[2]), config.memory.dram_gb_per_s * 1e9});
    return slopes;
}

/// A multiprocessor's parts count while it holds a block, and the memories while the kernel runs.
std::vector<Diagnosis::Load> loads_of(const KernelSums& kernel, std::span<const Diagnosis::Level> levels,
                                      double running, const gpu::Config& config) {
    const Counts& counts = kernel.counts;
    const std::uint64_t active = counts.at(gpu::active_cycles);
    const gpu::Config::Memory& memory = config.memory;
    const Diagnosis::Level& l2 = levels[1];
    const double sustained = memory.dram_gb_per_s * 1e3 / config.clock_mhz * memory.dram_percent / 100;
    const std::uint64_t far_bytes = counts.at(gpu::l2_far_sectors) * memory::sector_bytes;

    std::vector<Diagnosis::Load> loads = kernel.arithmetic.loads(config, active);
    loads.insert(
        loads.end(),
        {{"load_store", "L1 and shared memory", fraction_of(kernel.lines.load_store_cycles(), active)},
         {"port", "the ports to L2",
          fraction_of(std::max(l2.read_bytes, l2.write_bytes), active * memory.port_bytes)},
         {"l2", "L2", fraction_of(bytes_through(l2) + far_bytes, running * memory.l2_bytes_per_cycle)},
         {"dram", "DRAM", fraction_of(bytes_through(levels[2]), running * sustained)}});
    std::erase_if(loads, [](const Diagnosis::Load& load) { return load.fraction == 0; });
    std::ranges::stable_sort(loads, std::greater{}, &Diagnosis::Load::fraction);
    // Work may outlast the warps that began it, and sampled cycles are estimates.
    for (Diagnosis::Load& load : loads) load.fraction = std::min(load.fraction, 1.0);
    return loads;
}

}  // namespace

void KernelSums::add(const gpu::ptx::Kernel& code, const LaunchOutcome& outcome) {
    occupancy = outcome.occupancy;
    cycles += outcome.cycles;
    add_all(counts, outcome.counts);
    lines.add(code, outcome);
    arithmetic.add(code, outcome.breakdown);
    all_completed &= outcome.completed;
}

Diagnosis diagnose(const KernelSums& kernel, const gpu::Config& config) {
    const Counts& counts = kernel.counts;
    Diagnosis diagnosis;
    diagnosis.lines = kernel.lines.lines(counts);
    for (const Diagnosis::Line& line : diagnosis.lines) diagnosis.total += line.costs;
    if (kernel.cycles == 0) {
        diagnosis.verdict = untimed_verdict(diagnosis);
        return diagnosis;
    }

    const auto cycles = static_cast<double>(kernel.cycles);
    const double launching =
        std::round(config.launch_us * config.clock_mhz) * static_cast<double>(counts.at(gpu::launches));
    const double running = std::max(cycles - launching, 0.0);
    const std::uint64_t active = counts.at(gpu::active_cycles);
    diagnosis.levels = memory_levels(counts);
    diagnosis.loads = loads_of(kernel, diagnosis.levels, running, config);
    diagnosis.roofline = kernel.arithmetic.roofline(config, config.seconds_of(kernel.cycles));
    if (diagnosis.roofline) diagnosis.roofline->slopes = slopes_of(diagnosis, config);

    const gpu::Occupancy& occupancy = kernel.occupancy;
    const double shared_cycles =
        static_cast<double>(diagnosis.total.wavefronts) * config.bank_timing.pass_cycles;
    diagnosis.verdict = verdict_on(
        diagnosis, {.launching = 1 - running / cycles,
                    .idle = 1 - std::min(fraction_of(active, running * config.multiprocessors), 1.0),
                    .shared = std::min(fraction_of(shared_cycles, active), 1.0),
                    .conflicts = std::min(fraction_of(kernel.lines.conflict_cycles(), active), 1.0),
                    .warps = fraction_of(counts.at(gpu::warp_cycles), active),
                    .most_warps = config.limits.warps,
                    .allowed_warps = occupancy.blocks * occupancy.warps_per_block,
                    .occupancy_limit = occupancy.limit});
    if (!kernel.all_completed)
        diagnosis.verdict.text.insert(diagnosis.verdict.text.size() - 1,
                                      " (but a launch did not run to its end)");
    return diagnosis;
}

}  // namespace slicebank
