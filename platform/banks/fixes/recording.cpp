#include "platform/banks/fixes/recording.hpp"

#include <algorithm>
#include <utility>

#include "models/gpu/ptx/tensor/tensor.hpp"

namespace slicebank::banks {
namespace {

namespace ptx = gpu::ptx;

void note_access(Recording::Kernel& kernel, const ptx::Instruction& instruction) {
    if (ptx::addresses_fragment(instruction)) kernel.fragment_lines.insert(instruction.source);
    const ptx::Reference& reference = instruction.reference;
    if (!instruction.is_access() ||
        (reference.space != ptx::Space::shared && reference.space != ptx::Space::generic))
        return;
    unsigned& bytes = kernel.own_bytes[{instruction.source, reference.access,
                                        std::max(reference.bytes, reference.fused_bytes)}];
    bytes = std::max<unsigned>(bytes, reference.bytes);
}

std::size_t bytes_held(const Recording::Kernel& kernel) {
    return kernel.requests.bytes() + (kernel.latest ? kernel.latest->bytes() : 0);
}

}  // namespace

bool Recording::Kernel::conflicts() const {
    return std::ranges::any_of(excessive, [](std::uint64_t count) { return count != 0; });
}

void Recording::Kernel::catch_up() {
    if (latest) requests.add(*std::exchange(latest, nullptr), std::exchange(repeats, 0));
}

Recording::Kernel& Recording::kernel_of(const ptx::Kernel& code) {
    const auto [place, is_new] = places_.try_emplace(
        {code.name, code.instruction_count, code.source_lines.size(), code.static_shared_bytes},
        kernels_.size());
    if (!is_new) return kernels_[place->second];
    Kernel& kernel = kernels_.emplace_back();
    kernel.outline = {.name = code.name,
                      .source_lines = code.source_lines,
                      .machine_registers = code.machine_registers,
                      .static_shared_bytes = code.static_shared_bytes,
                      .max_threads = code.max_threads,
                      .min_blocks = code.min_blocks,
                      .shared_variables = code.shared_variables};
    kernel.excessive.resize(code.source_lines.size());
    for (const ptx::Routine& routine : code.routines) {
        for (const ptx::Instruction& instruction : routine.instructions) note_access(kernel, instruction);
    }
    return kernel;
}

void Recording::add(const ptx::Launch& launch, std::span<const gpu::SharedUse> uses,
                    const std::shared_ptr<const gpu::RequestLog>& requests) {
    if (requests->lines() == 0) return;
    Kernel& kernel = kernel_of(*launch.kernel);
    if (launch.dynamic_shared_bytes >= kernel.dynamic_bytes) {
        kernel.block = launch.block;
        kernel.dynamic_bytes = launch.dynamic_shared_bytes;
    }
    for (std::size_t line = 0; line < uses.size(); ++line) kernel.excessive[line] += uses[line].excessive();
    if (requests != kernel.latest) {
        bytes_ -= bytes_held(kernel);
        kernel.catch_up();
        kernel.latest = requests;
        bytes_ += bytes_held(kernel);
    }
    ++kernel.repeats;
    if (bytes_ > most_bytes) make_room();
}

void Recording::make_room() {
    bytes_ = 0;
    for (Kernel& kernel : kernels_) {
        kernel.catch_up();
        bytes_ += bytes_held(kernel);
    }
    if (bytes_ <= most_bytes / 4 * 3) return;
    const std::size_t fair_share = most_bytes / 2 / kernels_.size();
    for (Kernel& kernel : kernels_) {
        if (bytes_held(kernel) <= fair_share) continue;
        bytes_ -= bytes_held(kernel);
        kernel.requests.halve();
        bytes_ += bytes_held(kernel);
    }
}

const std::vector<Recording::Kernel>& Recording::kernels() {
    for (Kernel& kernel : kernels_) kernel.catch_up();
    return kernels_;
}

}  // namespace slicebank::banks
