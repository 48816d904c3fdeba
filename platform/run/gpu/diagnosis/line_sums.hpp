#pragma once

#include <cstdint>
#include <vector>

#include "platform/report/diagnosis.hpp"
#include "platform/run/gpu/launch_outcome.hpp"

namespace slicebank {

/// `gpu::Stall::banks` is told as these two.
inline constexpr Counter stalls_for_conflicts{"conflicts", "warp cycles",
                                              "queued behind the passes that bank conflicts add"};
inline constexpr Counter stalls_for_banks{"banks_busy", "warp cycles",
                                          "queued behind the passes that shared accesses need in any case"};

/// Issuing and the stalls among a GPU's counters, by the names that a diagnosis gives them.
Counts warp_cycles_in(const Counts& counters);

/// Adds up one kernel's launches by source line.
class LineSums {
public:
    void add(const gpu::ptx::Kernel& code, const LaunchOutcome& outcome);

    /// Where only some blocks were timed, the cycles are scaled to add up to the kernel's `counters`.
    std::vector<Diagnosis::Line> lines(const Counts& counters) const;

    /// For how long the kernel held load-store units, and the part of that which conflicts added.
    double load_store_cycles() const;
    std::uint64_t conflict_cycles() const;

private:
    struct Sum {
        /// Without cycles.
        Diagnosis::Costs costs;
        std::uint64_t conflict_cycles = 0;
        gpu::LineCycles timed;
        /// Instructions as the engines ran them: all, and those that were timed.
        gpu::Executions executions;

        /// From its timed instructions to all.
        double scale() const { return fraction_of(executions.warps, executions.timed); }
    };

    /// Kernels of one name may differ, as Triton's do for each tuning.
    struct Version {
        std::vector<gpu::ptx::SourceLine> sites;
        std::vector<Sum> sums;
    };

    std::vector<Sum>& sums_for(const gpu::ptx::Kernel& code);

    std::vector<Version> versions_;
};

}  // namespace slicebank
