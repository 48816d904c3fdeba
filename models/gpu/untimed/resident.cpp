#include "models/gpu/untimed/resident.hpp"

#include <algorithm>
#include <utility>

#include "models/core/rounding.hpp"
#include "models/gpu/ptx/semantics/atomics.hpp"

namespace slicebank::gpu::untimed {

void Reductions::apply() const {
    for (const auto& [instruction, place, operand] : list) {
        switch (instruction->reference.bytes) {
            case 2: ptx::update_at<std::uint16_t>(place, true, *instruction, operand, operand); break;
            case 4: ptx::update_at<std::uint32_t>(place, true, *instruction, operand, operand); break;
            default: ptx::update_at<std::uint64_t>(place, true, *instruction, operand, operand);
        }
    }
}

Resident::Resident(const ptx::Launch& launch, const Config& config, ptx::GlobalMemory& contents)
    : launch_(launch),
      block(launch_, contents, {.multiprocessors = config.multiprocessors, .clock_mhz = config.clock_mhz}) {
    if (launch.warn) launch_.warn = [this](const ptx::Diagnostic& warning) { note(warning); };
}

void Resident::start(std::uint64_t number, std::uint64_t room) {
    index = number;
    block.placement.slot = static_cast<unsigned>(number % room);
    block.placement.multiprocessor = block.placement.slot % block.placement.multiprocessors;
    block.start(number);
    issued = resting = 0;
    patience = {};
    has_read_clock = false;
}

std::uint64_t Resident::bytes_for(const ptx::Launch& launch) {
    const ptx::Kernel& kernel = *launch.kernel;
    constexpr std::uint64_t besides = 32;
    const std::uint64_t of_thread = besides + 4 * std::uint64_t{kernel.registers[ptx::Width::word]} +
                                    8 * std::uint64_t{kernel.registers[ptx::Width::wide]} +
                                    kernel.routines.front().frame_bytes;
    const std::uint64_t shared = std::uint64_t{kernel.static_shared_bytes} + launch.dynamic_shared_bytes;
    return sizeof(Resident) + launch.arguments.size() + shared + shared / 4 +
           round_up(launch.block.size(), warp_size) * of_thread;
}

void Resident::note(const ptx::Diagnostic& warning) {
    const auto is_alike = [&](const ptx::Diagnostic& other) {
        return other.kind == warning.kind && other.line.line == warning.line.line &&
               other.line.file == warning.line.file;
    };
    if (std::ranges::none_of(news.warnings, is_alike)) news.warnings.push_back(warning);
}

}  // namespace slicebank::gpu::untimed
