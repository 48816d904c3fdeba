#pragma once

#include <cstdint>
#include <exception>
#include <span>
#include <vector>

#include "models/gpu/ahead/record.hpp"
#include "models/gpu/ahead/shortcut.hpp"
#include "models/gpu/ptx/state/block.hpp"
#include "models/gpu/ptx/state/pending_writes.hpp"
#include "models/gpu/sm/ordering.hpp"

namespace slicebank::gpu {

/// What one multiprocessor's blocks have done to the world outside it, and that world is yet to see.
struct Effects {
    /// While the multiprocessor runs alone, nothing is held back.
    bool immediate = false;
    std::vector<ptx::Diagnostic> warnings;
    ptx::PendingWrites writes;

    bool has_many_warnings() const { return warnings.size() > 256; }
    bool is_full() const { return has_many_warnings() || writes.is_full(); }
};

/// Executes a block ahead of its timing. A warp's registers are far larger than the record that it leaves, so
/// they are best used in long bursts, and a short block is done with them before it has issued at all.
class BlockRunner {
public:
    /// All three outlive it.
    BlockRunner(const ptx::Launch& launch, const Ordering& ordering, ptx::GlobalMemory& contents);

    /// Begins the grid's block of that index, and runs ahead. Each of its warps has one of the `records`.
    /// The `catalogue` is that of the calling thread.
    void start(std::uint64_t index, ptx::Placement placement, std::span<Record> records, Effects& effects,
               Catalogue& catalogue);

    /// For a running warp whose record is empty. If it stays so, the warp's next instruction is for `step`.
    void run_ahead(unsigned warp, Catalogue& catalogue);

    const ptx::Instruction& next(unsigned warp) const;
    Due next_due(unsigned warp) const;

    /// Executes that instruction as it issues. A Fault that was met ahead of time is thrown here.
    ptx::Step step(unsigned warp, std::uint64_t cycle, ptx::Traffic& traffic);

    ptx::Warp& warp(unsigned index) { return block_.warps()[index]; }
    bool has_ended();

private:
    enum class Halt : std::uint8_t { not_due, released_others, other };

    struct Failure {
        const ptx::Instruction* instruction = nullptr;
        std::exception_ptr fault;
    };

    class Burst;

    Halt run(ptx::Warp& warp, Record& record);
    void run_all();
    void compute(ptx::Warp& warp, Burst& burst);
    /// Takes the warp past a plain load or store.
    ptx::Step transfer(ptx::Warp& warp, KnownRequest& request);
    bool can_run(const ptx::Warp& warp) const;

    /// With a `warn` that goes through the effects.
    ptx::Launch launch_;
    const Ordering& ordering_;
    ptx::Block block_;
    std::span<ptx::Warp> warps_;
    std::span<Record> records_;
    Effects* effects_ = nullptr;
    Catalogue* catalogue_ = nullptr;
    void (*take_shortcut_)(Shortcut&) = vectorised_shortcut();
    /// By warp. Empty if none has failed.
    std::vector<Failure> failures_;
    ptx::Traffic traffic_;
};

}  // namespace slicebank::gpu
