#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "platform/devices/device.hpp"
#include "platform/report/report.hpp"
#include "platform/run/gpu/diagnosis/diagnose.hpp"
#include "platform/run/gpu/simulated_gpu.hpp"

namespace slicebank {

/// Adds up the launches of a simulated GPU, by kernel and by source line.
class GpuProfile {
public:
    /// Returns the kernel's place among the report's.
    std::size_t add(const gpu::ptx::Launch& launch, const LaunchOutcome& outcome);

    /// Fills in cycles, time, counters, power, kernels and source lines, as far as `gpu` timed them.
    void account(Report& report, const Device& device, const SimulatedGpu& gpu) const;

private:
    struct Kernel {
        std::string name;
        gpu::ptx::MachineRegisters registers;
        KernelSums sums;
        Report::Sampling sampling;
    };

    /// Neighbouring launches, for the power over time.
    struct Window {
        /// Empty if they are of several.
        std::optional<std::size_t> kernel;
        std::uint64_t cycles;
        Counts counts;

        void absorb(const Window& next);
    };

    /// A file and a line.
    using Place = std::pair<std::string, unsigned>;

    void note_rewritten_lines(const gpu::ptx::Kernel& kernel);
    void note_registers(Report& report, unsigned capability) const;
    void add_window(Window launch);
    void add_kernels(Report& report, const Device& device, GpuTiming timing) const;
    void add_source_lines(Report& report, const Device& device) const;
    void add_time_and_power(Report& report, const Device& device) const;

    std::vector<Kernel> kernels_;
    std::vector<Window> windows_;
    std::uint64_t launches_a_window_ = 1;
    std::map<Place, gpu::SharedUse> lines_;
    std::vector<std::uint64_t> bank_accesses_;
    std::set<Place> fused_lines_;
    std::set<Place> rolled_lines_;
};

}  // namespace slicebank
