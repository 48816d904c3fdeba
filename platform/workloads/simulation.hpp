#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "slicebank/core/pipeline.hpp"
#include "slicebank/io/terminal.hpp"
#include "slicebank/workloads/cpu_timer.hpp"
#include "slicebank/workloads/power_trace.hpp"
#include "slicebank/workloads/workload.hpp"

namespace slicebank {

class ClockDomain;

/// A job's pipeline on a clock, with its progress bar, waveform and power over time. One per process.
class Simulation {
public:
    struct Options {
        double megahertz;
        std::uint64_t rough_cycles;
        PowerTrace::Meter meter;
    };

    Simulation(const Job& job, Pipeline& pipeline, const Design& design, Options options);

    /// At the clock and the energy costs of the job's FPGA.
    Simulation(const Job& job, Pipeline& pipeline, const Design& design, std::uint64_t rough_cycles);

    ~Simulation();

    /// Clocks the pipeline until it is idle, and returns the cycles. It may be given more work, and run
    /// again.
    std::uint64_t run();

    /// Completes the waveform, tells of misused models, and fills in the CPU time and the power over time.
    void finish(Report& report);

private:
    const Design& design_;
    Progress progress_;
    PowerTrace power_;
    CpuTimer timer_;
    std::unique_ptr<ClockDomain> clock_;
    std::optional<Waveform> waveform_;
    std::uint64_t cycles_ = 0;
};

}  // namespace slicebank
