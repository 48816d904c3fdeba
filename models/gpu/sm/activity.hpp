// What a multiprocessor counts. Every cycle of a resident warp is an issue cycle or a stall of one kind.
#pragma once

#include <array>
#include <cstdint>

#include "models/core/declare/design.hpp"
#include "models/gpu/ptx/instruction.hpp"

namespace slicebank::gpu {

enum class Stall : std::uint8_t {
    not_selected,
    arithmetic,
    unit,
    branch,
    barrier,
    shared,
    banks,
    lock,
    memory,
    load_store,
    sleep,
    asynchronous,
};

inline constexpr std::array stall_counters{
    Counter{"stall.not_selected", "warp cycles", "ready, while the scheduler issued for another warp"},
    Counter{"stall.arithmetic", "warp cycles", "waiting for an arithmetic result"},
    Counter{"stall.unit", "warp cycles", "waiting for a busy arithmetic unit"},
    Counter{"stall.branch", "warp cycles", "waiting for the instruction after a branch"},
    Counter{"stall.barrier", "warp cycles", "waiting at a barrier"},
    Counter{"stall.shared", "warp cycles", "waiting for data from shared memory"},
    Counter{"stall.banks", "warp cycles", "queued behind other warps' passes through the banks"},
    Counter{"stall.lock", "warp cycles", "in the lock loop of a shared atomic"},
    Counter{"stall.memory", "warp cycles", "waiting for data from global, local or constant memory"},
    Counter{"stall.load_store", "warp cycles", "queued behind other warps' accesses to those memories"},
    Counter{"stall.sleep", "warp cycles", "in a nanosleep"},
    Counter{"stall.asynchronous", "warp cycles", "waiting for an asynchronous copy or product"},
};

inline constexpr Counter conflict_stalls{"gpu.conflict_stalls", "warp cycles",
                                         "the part of stall.banks spent behind passes that conflicts added"};

inline constexpr Counter warp_instructions{"gpu.warp_instructions", "instructions",
                                           "PTX instructions, once for each warp that executes them"};
inline constexpr Counter thread_instructions{"gpu.thread_instructions", "instructions",
                                             "PTX instructions, once for each thread"};
inline constexpr Counter alu_operations{"gpu.alu_operations", "operations",
                                        "a lane's integer and single-precision machine instructions"};
inline constexpr Counter float64_operations{"gpu.float64_operations", "operations",
                                            "a lane's double-precision machine instructions"};
inline constexpr Counter special_operations{"gpu.special_operations", "operations",
                                            "a lane's reciprocals, roots, exponentials and sines"};
inline constexpr Counter tensor_products{"gpu.tensor_products", "operations",
                                         "the multiply-adds of tensor cores, two FLOP each"};
inline constexpr Counter tensor_bytes{"gpu.tensor_bytes", "bytes", "one factor of each of those"};
inline constexpr Counter blocks_run{"gpu.blocks", "blocks", "thread blocks run"};
inline constexpr Counter active_cycles{"gpu.active_cycles", "cycles",
                                       "cycles in which a multiprocessor held a block, over all of them"};
inline constexpr Counter warp_cycles{"gpu.warp_cycles", "warp cycles",
                                     "cycles from a warp's start to its exit, over all warps"};
inline constexpr Counter issue_cycles{"gpu.issue_cycles", "warp cycles",
                                      "those in which the warp issued; the others are stalls"};

/// What warps have executed, which does not depend on when they did.
struct Executed {
    std::uint64_t warp_instructions = 0;
    std::uint64_t thread_instructions = 0;
    std::uint64_t alu_operations = 0;
    std::uint64_t float64_operations = 0;
    std::uint64_t special_operations = 0;
    std::uint64_t tensor_products = 0;
    std::uint64_t tensor_bytes = 0;
    std::uint64_t blocks = 0;

    /// For an instruction of one of the arithmetic units, or a branch.
    void add_operations(const ptx::Instruction& instruction, std::uint64_t lanes) {
        alu_operations += lanes * instruction.helper_steps;
        if (instruction.unit == ptx::Unit::branch) return;
        (instruction.unit == ptx::Unit::float64   ? float64_operations
         : instruction.unit == ptx::Unit::special ? special_operations
                                                  : alu_operations) += lanes * instruction.steps;
    }

    void add_products(const ptx::TensorWork& work, std::uint64_t warps) {
        static constexpr std::array<unsigned, ptx::TensorWork::kinds> bytes_of{2, 2, 4, 1, 8};
        tensor_products += warps * work.products;
        tensor_bytes += warps * work.products * bytes_of[static_cast<std::size_t>(work.kind)];
    }

    void declare(const Scope& scope) const {
        scope.count(gpu::warp_instructions, warp_instructions);
        scope.count(gpu::thread_instructions, thread_instructions);
        scope.count(gpu::alu_operations, alu_operations);
        scope.count(gpu::float64_operations, float64_operations);
        scope.count(gpu::special_operations, special_operations);
        scope.count(gpu::tensor_products, tensor_products);
        scope.count(gpu::tensor_bytes, tensor_bytes);
        scope.count(blocks_run, blocks);
    }
};

struct Activity {
    Executed executed;
    std::uint64_t active_cycles = 0;
    std::uint64_t warp_cycles = 0;
    std::uint64_t issue_cycles = 0;
    std::array<std::uint64_t, stall_counters.size()> stalls{};
    std::uint64_t conflict_stalls = 0;

    void declare(const Scope& scope) const {
        executed.declare(scope);
        scope.count(gpu::active_cycles, active_cycles);
        scope.count(gpu::warp_cycles, warp_cycles);
        scope.count(gpu::issue_cycles, issue_cycles);
        for (std::size_t i = 0; i < stalls.size(); ++i) scope.count(stall_counters[i], stalls[i]);
        scope.count(gpu::conflict_stalls, conflict_stalls);
    }
};

}  // namespace slicebank::gpu
