#pragma once

#include <cstdint>

#include "platform/report/diagnosis.hpp"
#include "platform/run/gpu/diagnosis/arithmetic.hpp"
#include "platform/run/gpu/diagnosis/line_sums.hpp"

namespace slicebank {

/// All launches of one kernel.
struct KernelSums {
    /// Of its last launch.
    gpu::Occupancy occupancy{};
    /// 0 if they ran untimed.
    std::uint64_t cycles = 0;
    Counts counts;
    LineSums lines;
    ArithmeticSums arithmetic;
    bool all_completed = true;

    void add(const gpu::ptx::Kernel& code, const LaunchOutcome& outcome);
};

Diagnosis diagnose(const KernelSums& kernel, const gpu::Config& config);

}  // namespace slicebank
