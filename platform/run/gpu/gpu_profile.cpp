#include "platform/run/gpu/gpu_profile.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "models/gpu/gpu.hpp"
#include "platform/devices/gpu.hpp"
#include "platform/devices/gpu_accuracy.hpp"
#include "platform/devices/gpu_energy.hpp"
#include "platform/report/layout.hpp"
#include "platform/run/gpu/conflicts.hpp"

namespace slicebank {
namespace {

std::vector<Report::Share> where_cycles_went(const Counts& counts) {
    const std::uint64_t all = counts.at(gpu::warp_cycles);
    std::vector<Report::Share> shares{{"issuing", fraction_of(counts.at(gpu::issue_cycles), all)}};
    for (const Counter& stall : gpu::stall_counters)
        shares.push_back(
            {std::string(stall.name.substr(stall.name.find('.') + 1)), fraction_of(counts.at(stall), all)});
    std::ranges::stable_sort(shares, std::greater{}, &Report::Share::fraction);
    return shares;
}

std::string sampling_note(const Report::Sampling& sampling, std::uint64_t cycles) {
    if (sampling.blocks_timed == sampling.blocks) return "Sampling timed every block, as timing=full does.";
    return fmt::format(
        "Sampling timed {} of {} blocks, and its cycles may be {:.1f} % from those of timing=full. Stalls, "
        "cache "
        "counts and energy are estimated likewise. Results and bank counts are exact.",
        with_separators(sampling.blocks_timed), with_separators(sampling.blocks),
        100 * fraction_of(sampling.uncertain_cycles, cycles));
}

}  // namespace

void GpuProfile::note_rewritten_lines(const gpu::ptx::Kernel& kernel) {
    for (const gpu::ptx::Routine& routine : kernel.routines) {
        for (const gpu::ptx::Instruction& instruction : routine.instructions) {
            const gpu::ptx::SourceLine& at = kernel.source_lines[instruction.source];
            if (instruction.reference.fused_bytes != 0) fused_lines_.emplace(at.file, at.line);
            if (instruction.reference.in_rolled_loop) rolled_lines_.emplace(at.file, at.line);
        }
    }
}

void GpuProfile::note_registers(Report& report, unsigned capability) const {
    constexpr std::size_t longest_name = 60;
    const auto estimated =
        std::ranges::count_if(kernels_, [](const Kernel& each) { return each.registers.is_estimate; });
    if (estimated > 0) {
        report.notes.push_back(fmt::format(
            "The registers of {} are estimated, as there is no machine code for sm_{}.",
            estimated == std::ssize(kernels_) ? "each kernel" : fmt::format("{} of the kernels", estimated),
            capability));
    }
    for (const Kernel& kernel : kernels_) {
        if (kernel.registers.spilled_bytes == 0) continue;
        report.notes.push_back(
            fmt::format("{} spills to {} bytes of stack a thread. Which values go there is our guess, so its "
                        "time is rough.",
                        shortened(kernel.name, longest_name), kernel.registers.spilled_bytes));
    }
}

void GpuProfile::Window::absorb(const Window& next) {
    if (kernel != next.kernel) kernel.reset();
    cycles += next.cycles;
    add_all(counts, next.counts);
}

// Windows join in pairs when there are many, so a million launches take no more room than a few hundred.
void GpuProfile::add_window(Window launch) {
    constexpr std::size_t most_windows = 256;
    if (!windows_.empty() && windows_.back().counts.at(gpu::launches) < launches_a_window_)
        return windows_.back().absorb(launch);
    if (windows_.size() == most_windows) {
        std::vector<Window> pairs;
        for (std::size_t i = 0; i < most_windows; i += 2)
            pairs.emplace_back(windows_[i]).absorb(windows_[i + 1]);
        windows_ = std::move(pairs);
        launches_a_window_ *= 2;
    }
    windows_.push_back(std::move(launch));
}

std::size_t GpuProfile::add(const gpu::ptx::Launch& launch, const LaunchOutcome& outcome) {
    const gpu::ptx::Kernel& code = *launch.kernel;
    auto kernel = std::ranges::find(kernels_, code.name, &Kernel::name);
    if (kernel == kernels_.end()) {
        kernel = kernels_.insert(kernel, Kernel{code.name, code.machine_registers});
        note_rewritten_lines(code);
    }
    kernel->sums.add(code, outcome);
    kernel->sampling += {outcome.counts.at(gpu::blocks_run), outcome.blocks_timed, outcome.uncertain_cycles};
    for (std::size_t i = 0; i < outcome.shared_use.size(); ++i) {
        const gpu::ptx::SourceLine& at = code.source_lines[i];
        if (outcome.shared_use[i].requests > 0) lines_[{at.file, at.line}] += outcome.shared_use[i];
    }
    bank_accesses_.resize(outcome.bank_accesses.size());
    std::ranges::transform(bank_accesses_, outcome.bank_accesses, bank_accesses_.begin(), std::plus{});
    const auto index = static_cast<std::size_t>(kernel - kernels_.begin());
    add_window({index, outcome.cycles, outcome.counts});
    return index;
}

void GpuProfile::add_kernels(Report& report, const Device& device, GpuTiming timing) const {
    const gpu::Config config = gpu_device::config(device);
    for (const auto& [name, registers, sums, sampling] : kernels_) {
        const gpu::Occupancy& occupancy = sums.occupancy;
        const std::uint64_t cycles = sums.cycles;
        const Counts& counts = sums.counts;
        Report::Profile profile{
            .cycles = cycles,
            .warp_instructions = counts.at(gpu::warp_instructions),
            .shared = {counts.at(gpu::shared_requests), counts.at(gpu::shared_wavefronts),
                       counts.at(gpu::shared_ideal)},
            .registers_per_thread = occupancy.registers_per_thread,
            .shared_bytes_per_block = occupancy.shared_bytes_per_block,
            .occupancy =
                fraction_of(std::uint64_t{occupancy.blocks} * occupancy.warps_per_block, config.limits.warps),
            .occupancy_limit = std::string(occupancy.limit),
            .diagnosis = diagnose(sums, config)};
        report.costs_of_kernels += profile.diagnosis.total;
        if (timing != GpuTiming::off) {
            profile.joules = gpu_device::energy(device, counts, config.seconds_of(cycles)).joules();
            profile.activity_joules = gpu_device::activity_joules(device, counts);
            profile.achieved_occupancy =
                fraction_of(counts.at(gpu::warp_cycles), counts.at(gpu::active_cycles) * config.limits.warps);
            profile.warp_cycles = where_cycles_went(counts);
        }
        if (timing == GpuTiming::sampled) profile.sampling = sampling;
        report.kernels.push_back(
            {name, counts.at(gpu::launches), config.seconds_of(cycles), std::move(profile)});
    }
}

void GpuProfile::add_source_lines(Report& report, const Device& device) const {
    const gpu::Config config = gpu_device::config(device);
    report.bank_accesses = bank_accesses_;
    report.bank_accesses.resize(config.banks.banks);
    for (const auto& [place, use] : lines_) {
        report.source_lines.push_back({place.first,
                                       place.second,
                                       {use.requests, use.wavefronts, use.ideal},
                                       use.conflict_cycles,
                                       fused_lines_.contains(place)});
        // A stream has no lanes to draw, and no conflict.
        if (use.worst.lanes != 0 && use.worst.route != gpu::Route::stream)
            report.source_lines.back().worst = conflict_of(use.worst, config.banks, device.name());
        if (use.excessive() > 0 && rolled_lines_.contains(place)) {
            report.notes.push_back(
                fmt::format("{}:{} is in a loop that ptxas may unroll and fuse, so a card may count less. "
                            "With '#pragma unroll' on the loop, both count the same.",
                            place.first, place.second));
        }
    }
    std::ranges::stable_sort(report.source_lines, std::greater{}, [](const Report::SourceLine& line) {
        return std::pair(line.shared.excessive(), line.shared.wavefronts);
    });
}

void GpuProfile::add_time_and_power(Report& report, const Device& device) const {
    const gpu::Config config = gpu_device::config(device);
    std::uint64_t all_cycles = 0;
    for (const auto& [kernel, cycles, counts] : windows_) {
        constexpr std::size_t longest_name = 40;
        const Energy energy = gpu_device::energy(device, counts, config.seconds_of(cycles));
        report.power_windows.push_back(
            {kernel ? shortened(kernels_[*kernel].name, longest_name) : "several kernels", all_cycles, cycles,
             energy.watts(energy.joules())});
        all_cycles += cycles;
    }
    report.cycles = all_cycles;
    report.clock_mhz = config.clock_mhz;
    report.seconds = config.seconds_of(all_cycles);
    report.energy = gpu_device::energy(device, report.counters, report.seconds);
    report.notes.push_back(gpu_device::accuracy_note(config));
    gpu_device::add_power_notes(report, device);
}

void GpuProfile::account(Report& report, const Device& device, const SimulatedGpu& gpu) const {
    Counts& totals = report.counters = gpu.no_counts();
    Report::Sampling sampling;
    for (const Kernel& kernel : kernels_) {
        add_all(totals, kernel.sums.counts);
        sampling += kernel.sampling;
    }
    report.headline_counters = {gpu::warp_instructions, gpu::shared_wavefronts, gpu::shared_excessive};
    report.simulation_cpu_seconds = gpu.cpu_seconds();
    report.reused_launches = gpu.reused_launches();
    report.is_untimed = gpu.timing() == GpuTiming::off;
    add_kernels(report, device, gpu.timing());
    add_source_lines(report, device);
    if (!report.is_untimed) add_time_and_power(report, device);
    if (gpu.timing() == GpuTiming::sampled) {
        report.sampling = sampling;
        report.notes.push_back(sampling_note(sampling, report.cycles.value_or(0)));
    }
    note_registers(report, gpu.model().config().target().capability());
    if (const std::uint64_t assumed = totals.at(gpu::shared_assumed); assumed > 0) {
        report.notes.push_back(
            fmt::format("{:.3g} % of the shared requests follow an assumed rule; see docs/banks.md.",
                        100 * fraction_of(assumed, totals.at(gpu::shared_requests))));
    }
}

}  // namespace slicebank
