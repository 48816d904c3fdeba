#include "models/gpu/sanitizer/finding.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include <fmt/core.h>

namespace slicebank::gpu::sanitizer {
namespace {

std::string verb_of(const Hazard::Party& party) {
    constexpr std::array verbs{"reads", "writes", "atomically updates"};
    const ptx::Instruction& instruction = *party.instruction;
    const bool copies = party.access == Access::store && instruction.unit == ptx::Unit::memory &&
                        (is_copy(instruction.reference.route) || !instruction.is_access());
    return copies ? "copies to" : verbs.at(static_cast<std::size_t>(party.access));
}

std::string shared_place(std::uint64_t offset, const ptx::Launch& launch) {
    for (const ptx::SharedVariable& variable : launch.kernel->shared_variables) {
        if (offset >= variable.offset && offset < end_of(variable, launch))
            return fmt::format("offset {} of shared '{}'", offset - variable.offset, variable.name);
    }
    return fmt::format("offset {} of shared memory", offset);
}

std::string race_text(const Hazard& hazard, const Finding::Other& other, const ptx::Launch& launch) {
    const char* const cause =
        hazard.kind == Hazard::Kind::overtaking ? "before anybody has waited for that copy"
        : hazard.own.thread / warp_size == hazard.other.thread / warp_size
            ? "with no barrier between them, though lanes of one warp need a __syncwarp too"
            : "with no barrier between them";
    return fmt::format("{} {}, which thread ({},{},{}) {} at {}:{}, {}", verb_of(hazard.own),
                       shared_place(hazard.offset, launch), other.thread.x, other.thread.y, other.thread.z,
                       verb_of(hazard.other), other.line.file, other.line.line, cause);
}

std::string overrun_text(const Hazard& hazard, const ptx::Launch& launch) {
    const ptx::SharedVariable& meant =
        launch.kernel->shared_variables[hazard.own.instruction->reference.origin.number];
    return fmt::format("{} offset {} of shared '{}', which has {} bytes, and so reaches {}",
                       verb_of(hazard.own), static_cast<std::int64_t>(hazard.offset - meant.offset),
                       meant.name, end_of(meant, launch) - meant.offset,
                       shared_place(hazard.offset < meant.offset
                                        ? hazard.offset
                                        : std::max<std::uint64_t>(hazard.offset, end_of(meant, launch)),
                                    launch));
}

std::string unwritten_text(const Hazard& hazard, const ptx::GlobalMemory::Allocation* allocation) {
    const std::uint64_t number = allocation == nullptr ? 0 : allocation->number;
    return fmt::format(
        "{} {:#x}, which nothing has written: offset {} of {}, of {} bytes",
        hazard.own.access == Access::atomic ? "atomically updates" : "reads", hazard.start + hazard.offset,
        hazard.offset,
        number == 0 ? "an allocation" : fmt::format("the program's allocation number {}", number),
        hazard.bytes);
}

}  // namespace

std::uint32_t end_of(const ptx::SharedVariable& variable, const ptx::Launch& launch) {
    return variable.offset + (variable.is_dynamic() ? launch.dynamic_shared_bytes : variable.bytes);
}

Finding finding_of(const Hazard& hazard, const ptx::Launch& launch, std::uint64_t block,
                   ptx::GlobalMemory& memory) {
    const ptx::Kernel& kernel = *launch.kernel;
    const auto with = [&](std::string description) {
        return ptx::Diagnostic{ptx::Diagnostic::Kind::address,
                               kernel.name,
                               launch.grid.place_of(block),
                               launch.block.place_of(hazard.own.thread),
                               kernel.source_lines[hazard.own.instruction->source],
                               std::move(description)};
    };
    if (hazard.kind == Hazard::Kind::overrun)
        return {Finding::Kind::overrun, with(overrun_text(hazard, launch))};
    if (hazard.kind == Hazard::Kind::unwritten)
        return {Finding::Kind::unwritten, with(unwritten_text(hazard, memory.peek(hazard.start)))};
    const Finding::Other other{kernel.source_lines[hazard.other.instruction->source],
                               launch.block.place_of(hazard.other.thread)};
    return {Finding::Kind::race, with(race_text(hazard, other, launch)), other};
}

}  // namespace slicebank::gpu::sanitizer
