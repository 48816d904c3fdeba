#include "platform/run/gpu/simulated_gpu.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "platform/devices/gpu.hpp"
#include "platform/run/gpu/pinned.hpp"

namespace slicebank {
namespace {

namespace ptx = gpu::ptx;

constexpr std::uint64_t mib = 1U << 20U;

std::vector<std::byte> lay_out(const sw::Launch& launch, const ptx::Kernel& kernel) {
    const auto size = [](const std::vector<std::byte>& argument) { return argument.size(); };
    if (!std::ranges::equal(kernel.parameters, launch.arguments, {}, &ptx::Slice::bytes, size))
        throw Error(fmt::format("the arguments of kernel {} do not match its parameters.", kernel.name));
    std::vector<std::byte> bytes;
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
        bytes.resize(kernel.parameters[i].offset);
        bytes.insert(bytes.end(), launch.arguments[i].begin(), launch.arguments[i].end());
    }
    return bytes;
}

std::vector<std::uint64_t> accesses_by_bank(const gpu::UntimedGpu& engine, const gpu::Config& config) {
    const std::span totals = std::span(engine.counts().banks.accesses.by_bank).first(config.banks.banks);
    return {totals.begin(), totals.end()};
}

/// With an engine's totals before a launch, and then with those after it, gives what the launch counted.
void take_increase(LaunchOutcome& outcome, const Counts& counts, const std::vector<std::uint64_t>& accesses) {
    for (auto& [counter, count] : outcome.counts) count = counts.at(counter) - count;
    std::ranges::transform(accesses, outcome.bank_accesses, outcome.bank_accesses.begin(), std::minus{});
}

}  // namespace

SimulatedGpu::SimulatedGpu(const Device& device, Options options)
    : options_(std::move(options)),
      model_(gpu_device::config(device), options_.threads, options_.stepping.modules),
      design_(options_.waveform.has_value()),
      simulation_(model_, model_.config().clock_mhz, options_.stepping, design_),
      untimed_(model_.config(), model_.contents(), options_.threads),
      repeats_(model_),
      steady_(
          static_cast<std::uint64_t>(std::llround(model_.config().launch_us * model_.config().clock_mhz))),
      progress_(options_.progress) {
    if (options_.waveform && options_.timing != GpuTiming::full)
        throw Error("a waveform needs every cycle; leave out --vcd, or use --set timing=full.");
    if (options_.stepping.modules) {
        if (options_.timing != GpuTiming::full)
            throw Error(
                "banks that are modules need every cycle; leave out --form, or use --set timing=full.");
        tell(fmt::format("{}: the banks of {} multiprocessors as modules, behind their sockets",
                         options_.scope, model_.config().multiprocessors));
    }
    model_.declare(design_.scope(options_.scope));
    const Scope untimed = untimed_design_.scope(options_.scope);
    untimed_.counts().declare(untimed);
    untimed.count(gpu::launches, untimed_launches_);
    simulation_.on_batch = [this](std::uint64_t /*cycles*/) {
        if (should_stop(model_.grid(), model_.now() - launched_at_)) model_.stop();
    };
    if (!options_.traced_launch) start_waveform();
}

sw::Gpu::Limits SimulatedGpu::limits() const {
    const gpu::Config::Limits& most = model_.config().limits;
    return {model_.config().multiprocessors, std::min(most.threads_per_block, most.warps * gpu::warp_size),
            std::min(most.usual_shared_bytes(), most.shared_bytes), most.shared_bytes};
}

void SimulatedGpu::load(const std::string& ptx, const std::string& file_name) {
    timer_.resume();
    ptx::Target target = model_.config().target();
    target.allocations = pinned_allocations(file_name, target.capability());
    target.lines = pinned_lines(file_name, target.capability());
    modules_.emplace_back(ptx, file_name, model_.contents(), std::move(target));
    timer_.pause();
}

sw::DeviceAddress SimulatedGpu::variable(const std::string& name) {
    for (const ptx::Module& module : modules_) {
        if (const auto address = module.find_variable(name)) return *address;
    }
    throw Error(fmt::format("the loaded PTX has no variable {}.", in_quotes(name)));
}

sw::DeviceAddress SimulatedGpu::allocate(std::size_t bytes) {
    const std::uint64_t capacity = model_.config().memory.dram_mib * mib;
    if (bytes > capacity - std::min(capacity, model_.contents().bytes_allocated())) {
        throw Error(
            fmt::format("the data does not fit in the GPU's {} MiB; raise device.dram_mib.", capacity / mib));
    }
    return model_.contents().allocate(bytes);
}

void SimulatedGpu::release(sw::DeviceAddress address) {
    model_.contents().release(address);
}

void SimulatedGpu::copy_in(sw::DeviceAddress to, std::span<const std::byte> from) {
    if (!from.empty()) std::ranges::copy(from, model_.contents().at(to, from.size()).begin());
}

void SimulatedGpu::copy_out(std::span<std::byte> to, sw::DeviceAddress from) {
    if (!to.empty()) std::ranges::copy(model_.contents().at(from, to.size()), to.begin());
}

double SimulatedGpu::launch(const sw::Launch& launch) {
    const ptx::Launch work = decoded(launch);
    const LaunchOutcome outcome = run(work, launch.kernel);
    if (options_.on_launch) options_.on_launch(work, outcome);
    if (outcome.fault) throw ptx::Fault(*outcome.fault);
    return model_.config().seconds_of(outcome.cycles);
}

ptx::Launch SimulatedGpu::decoded(const sw::Launch& launch) {
    timer_.resume();
    const ptx::Kernel& code = kernel(launch.kernel);
    timer_.pause();
    const auto& [grid, block] = std::tie(launch.grid, launch.block);
    return {&code,
            {grid.x, grid.y, grid.z},
            {block.x, block.y, block.z},
            launch.dynamic_shared_bytes,
            lay_out(launch, code)};
}

LaunchOutcome SimulatedGpu::run(const ptx::Launch& launch, const std::string& label, bool is_chosen) {
    const GpuTiming timing = is_chosen ? options_.timing : GpuTiming::off;
    const auto simulate = [&](GpuTiming how) { return reuse_or_simulate(launch, how); };
    progress_.begin(label, launch.grid.size());
    timer_.resume();
    LaunchOutcome outcome = timing == GpuTiming::sampled ? steady_.run(launch, simulate) : simulate(timing);
    timer_.pause();
    if (outcome.completed) progress_.show(launch.grid.size(), outcome.cycles);
    progress_.end();
    cycles_ += outcome.cycles;
    return outcome;
}

LaunchOutcome SimulatedGpu::reuse_or_simulate(const ptx::Launch& launch, GpuTiming timing) {
    const auto simulate = [&](ptx::Launch work) {
        return timing == GpuTiming::off ? run_untimed(std::move(work)) : run_timed(std::move(work), timing);
    };
    // A waveform shows the model's own time, so the model clocks every launch up to the waveform's end.
    const bool waveform_is_due =
        options_.waveform && timed_launches_ < options_.traced_launch.value_or(never);
    return options_.reuses && !waveform_is_due ? repeats_.run(launch, timing, simulate) : simulate(launch);
}

LaunchOutcome SimulatedGpu::run_timed(ptx::Launch launch, GpuTiming timing) {
    LaunchOutcome left_out{.counts = untimed_design_.counts(),
                           .bank_accesses = accesses_by_bank(untimed_, model_.config())};
    LaunchOutcome outcome{.counts = design_.counts(), .bank_accesses = model_.accesses_by_bank()};
    if (++timed_launches_ == options_.traced_launch) start_waveform();
    launched_at_ = model_.now();
    launch.clock_offset = cycles_ - launched_at_;
    try {
        if (timing == GpuTiming::sampled) {
            model_.launch_sampled(std::move(launch), untimed_,
                                  [this] { return should_stop(model_.grid(), 0); });
        } else {
            model_.launch(std::move(launch));
        }
        simulation_.run();
    } catch (const ptx::Fault& fault) {
        outcome.fault = fault.diagnostic;
        simulation_.run();
    }
    if (timed_launches_ == options_.traced_launch) finish();

    const gpu::Grid& grid = model_.grid();
    take_increase(outcome, design_.counts(), model_.accesses_by_bank());
    take_increase(left_out, untimed_design_.counts(), accesses_by_bank(untimed_, model_.config()));
    for (const auto& [counter, count] : left_out.counts) outcome.counts.at(counter) += count;
    std::ranges::transform(outcome.bank_accesses, left_out.bank_accesses, outcome.bank_accesses.begin(),
                           std::plus{});
    outcome.occupancy = grid.occupancy;
    outcome.cycles = model_.now() - launched_at_;
    outcome.blocks_timed = grid.sampling.blocks_timed;
    outcome.uncertain_cycles = grid.sampling.uncertain_cycles;
    outcome.shared_use = grid.shared_use;
    outcome.breakdown = grid.breakdown;
    outcome.requests = std::make_shared<gpu::RequestLog>(model_.take_requests());
    outcome.completed = !grid.stopped;
    return outcome;
}

LaunchOutcome SimulatedGpu::run_untimed(ptx::Launch launch) {
    LaunchOutcome outcome{.occupancy = gpu::occupancy_of(launch, model_.config()),
                          .counts = untimed_design_.counts(),
                          .bank_accesses = accesses_by_bank(untimed_, model_.config())};
    ++untimed_launches_;
    launch.clock_offset = cycles_;
    std::vector<gpu::SharedUse> shared_use(launch.kernel->source_lines.size());
    gpu::Grid grid{std::move(launch), outcome.occupancy, std::move(shared_use)};
    try {
        untimed_.run(grid, {.should_stop = [&] { return should_stop(grid, 0); }});
    } catch (const ptx::Fault& fault) {
        outcome.fault = fault.diagnostic;
    }
    take_increase(outcome, untimed_design_.counts(), accesses_by_bank(untimed_, model_.config()));
    outcome.shared_use = std::move(grid.shared_use);
    outcome.breakdown = std::move(grid.breakdown);
    outcome.requests = std::make_shared<gpu::RequestLog>(std::move(grid.requests));
    outcome.completed = !grid.stopped;
    return outcome;
}

bool SimulatedGpu::should_stop(const gpu::Grid& grid, std::uint64_t cycles) {
    progress_.show(grid.blocks_done, cycles);
    return options_.should_stop && options_.should_stop();
}

void SimulatedGpu::forget_kernels() {
    repeats_.forget();
    steady_.forget();
}

Counts SimulatedGpu::no_counts() const {
    Counts counts = (options_.timing == GpuTiming::off ? untimed_design_ : design_).counts();
    for (auto& [counter, count] : counts) count = 0;
    return counts;
}

void SimulatedGpu::start_waveform() {
    if (!options_.waveform) return;
    WaveformRequest request = *options_.waveform;
    request.from += model_.now();
    if (request.to != never) request.to += model_.now();
    // How long the kernels will run is unknown, so the warning about size goes by a short one.
    constexpr std::uint64_t likely_cycles = 50'000;
    simulation_.record(request, model_.now() + likely_cycles);
}

const ptx::Kernel& SimulatedGpu::kernel(const std::string& name) {
    for (ptx::Module& module : modules_) {
        if (const ptx::Kernel* found = module.find_kernel(name)) return *found;
    }
    throw Error(fmt::format("the loaded PTX has no kernel {}.", in_quotes(name)));
}

}  // namespace slicebank
