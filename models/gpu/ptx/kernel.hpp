#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/gpu/ptx/instruction.hpp"

namespace slicebank::gpu::ptx {

/// What the driver sets aside at the start of shared memory, where cooperative groups keep their scratch.
constexpr std::uint32_t reserved_shared_bytes = 1024;

/// A value for each lane, aligned for the host's vector instructions.
template <class T>
struct alignas(64) Row : Lanes<T> {};

/// Registers of each Width.
struct RegisterCounts {
    std::array<std::uint32_t, 3> counts{};

    std::uint32_t& operator[](Width width) { return counts[static_cast<std::size_t>(width)]; }
    std::uint32_t operator[](Width width) const { return counts[static_cast<std::size_t>(width)]; }
    std::uint32_t total() const { return counts[0] + counts[1] + counts[2]; }
};

/// The user's own line, with inlining followed to it. The PTX file's line if there is no `.loc`.
struct SourceLine {
    /// Without its folder.
    std::string file;
    unsigned line = 0;
    /// The file, as the compiler named it.
    std::string path = {};
    /// For a line of an inlined function, the call. It is an earlier one of the kernel's `source_lines`.
    std::optional<std::uint32_t> inlined_at = std::nullopt;
};

/// A kernel's own code, or a function that it calls.
struct Routine {
    /// What a pointer to it holds.
    std::uint64_t address = 0;
    std::vector<Instruction> instructions;
    RegisterCounts registers;
    /// The registers that it may read before it has written them.
    std::vector<Operand> unset;
    /// The local memory of one call.
    std::uint32_t frame_bytes = 0;
    /// The least that a call of it takes of a card's stack: its local variables and a return address.
    std::uint32_t stack_bytes = 0;
    /// In its frame: its results, then its parameters.
    std::vector<Slice> passed;
    std::size_t results = 0;
};

/// The 32-bit registers of a thread in machine code.
struct MachineRegisters {
    unsigned count = 0;
    /// If not, the count is ptxas's own.
    bool is_estimate = true;
    /// What ptxas is sure to need. A launch that cannot give as many fails.
    unsigned at_least = 0;
    std::uint32_t spilled_bytes = 0;
};

/// A `__shared__` array or scalar.
struct SharedVariable {
    /// Demangled, with the function that declares it, if one does: "scan<256>(int*)::sums".
    std::string symbol;
    /// As its source has it: "sums".
    std::string name;
    std::uint32_t offset = 0;
    /// 0 if it is dynamic, and so has the launch's size.
    std::uint32_t bytes = 0;
    std::uint32_t alignment = 1;

    bool is_dynamic() const { return bytes == 0; }
};

/// A kernel with all that it calls, decoded once.
struct Kernel {
    /// Demangled.
    std::string name;
    std::vector<Slice> parameters;
    /// The first is its own.
    std::vector<Routine> routines;
    /// Of all of them.
    std::uint32_t instruction_count = 0;
    /// A line of an inlined function is here once for each chain of calls that leads to it.
    std::vector<SourceLine> source_lines;
    std::vector<Row<std::uint32_t>> word_constants;
    std::vector<Row<std::uint64_t>> wide_constants;
    /// The most that any routine needs.
    RegisterCounts registers;
    MachineRegisters machine_registers;
    /// Of all its routines together. A driver makes that much room unasked; recursion may need more.
    std::uint64_t stack_bytes = 0;
    /// Dynamic shared memory starts here.
    std::uint32_t static_shared_bytes = 0;
    /// The first of those, which the driver has zeroed.
    std::uint32_t reserved_bytes = 0;
    /// From its launch bounds; 0 if it has none.
    unsigned max_threads = 0;
    unsigned min_blocks = 0;
    /// By offset. Dynamic ones all start at one place, so the first stands for them.
    std::vector<SharedVariable> shared_variables;
};

}  // namespace slicebank::gpu::ptx
