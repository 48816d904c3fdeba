#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/core/workers.hpp"
#include "models/gpu/memory/l2.hpp"
#include "models/gpu/sm/multiprocessor.hpp"

namespace slicebank::gpu {

/// All multiprocessors of a GPU, spread over the host's threads, whose number changes no result.
///
/// Their state is in ordinary pages: huge ones are far slower once a virtual machine's host has reclaimed
/// them.
class MultiprocessorArray {
public:
    /// The references outlive it. No window is longer than `most_cycles`, or else than a quantum.
    MultiprocessorArray(const Config& config, ptx::GlobalMemory& contents, L2& l2, std::uint64_t most_cycles,
                        unsigned threads, bool banks_as_modules);
    ~MultiprocessorArray();

    std::uint64_t window_cycles() const { return std::max(window_quanta_, 1U) * quantum_cycles; }

    /// Places a grid's first blocks, which start from `cycle` on. The grid lasts until the next.
    void start(Grid& grid, std::uint64_t cycle);
    const Ordering& ordering() const { return ordering_.value(); }

    /// Clocks one window. Throws a Fault.
    std::span<const Handover> run_window(std::uint64_t start, bool keeps_views);

    /// When the blocks so far had ended with their writes taken, and when those alone were.
    std::uint64_t drained_at() const;
    std::uint64_t written_at() const;

    std::optional<ptx::Diagnostic> diagnose_running_warp(const std::string& description) const;

    /// Ends the launch, wherever its blocks are, and adds to its `breakdown`.
    void finish(Grid& grid);

    /// Brings the counters and wires that `declare` names to a cycle of the last window.
    void show(std::uint64_t cycle);
    void declare(const Scope& scope) const;
    std::vector<std::uint64_t> accesses_by_bank() const;

    /// The same counters. They are at the end of the last window if `settle` has followed each.
    void declare_counters(const Scope& scope) const;
    void settle();

private:
    const Config& config_;
    /// 0 if they cannot run side by side.
    unsigned window_quanta_;
    std::optional<Ordering> ordering_;
    std::optional<Timetable> timetable_;
    ptx::Inspector* inspector_ = nullptr;
    /// Empty unless the banks are modules.
    std::vector<std::unique_ptr<BankSocket>> sockets_;
    std::deque<Multiprocessor> all_;
    std::vector<Multiprocessor::View> shown_;
    std::vector<Multiprocessor*> busy_;
    std::vector<Handover> handovers_;
    Workers workers_;
    std::deque<Multiprocessor::HostThread> threads_;
};

}  // namespace slicebank::gpu
