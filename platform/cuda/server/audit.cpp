#include "platform/cuda/server/audit.hpp"

#include <array>
#include <string>
#include <tuple>

#include <fmt/core.h>

#include "platform/report/layout.hpp"

namespace slicebank::cudart {
namespace {

Report::Finding error_of(const gpu::sanitizer::Finding& finding) {
    constexpr std::array kinds{"race", "out_of_range", "unwritten_global", "leak"};
    const gpu::ptx::Diagnostic& diagnostic = finding.diagnostic;
    Report::Finding error{kinds.at(static_cast<std::size_t>(finding.kind)),
                          false,
                          diagnostic.kernel,
                          diagnostic.message(),
                          place_of(diagnostic),
                          true};
    if (finding.other) {
        gpu::ptx::Diagnostic other = diagnostic;
        other.line = finding.other->line;
        other.thread = finding.other->thread;
        error.other = place_of(other);
    }
    return error;
}

}  // namespace

Report::Finding::Place place_of(const gpu::ptx::Diagnostic& diagnostic) {
    const auto& [block, thread] = std::tie(diagnostic.block, diagnostic.thread);
    return {diagnostic.line.file,
            diagnostic.line.line,
            {block.x, block.y, block.z},
            {thread.x, thread.y, thread.z}};
}

// The host writes managed and pinned memory unseen, and a kernel reaches an array only through a texture.
void Audit::allocate(const Allocation& allocation) {
    const Purpose purpose = allocation.purpose;
    if (purpose == Purpose::device || purpose == Purpose::graph)
        sanitizer.memory.add(allocation.address, allocation.bytes);
    if (purpose < Purpose::graph) owed_.emplace(allocation.address, allocation);
}

void Audit::abandon(std::uint64_t address) {
    const auto entry = owed_.extract(address);
    if (!entry) return;
    const Allocation& allocation = entry.mapped();
    Leak& leak = leaks_[{allocation.purpose, allocation.bytes}];
    if (leak.count++ == 0 || allocation.number < leak.first.number) leak.first = allocation;
}

void Audit::release(std::uint64_t address) {
    owed_.erase(address);
    sanitizer.memory.remove(address);
}

bool Audit::note(const std::vector<HostAccesses::Write>& writes) {
    bool has_lost = false;
    for (const auto& [to, from, bytes] : writes) has_lost |= sanitizer.memory.copy(to, from, bytes);
    return has_lost;
}

std::vector<Report::Finding> Audit::take_findings(const gpu::ptx::Launch& launch,
                                                  gpu::ptx::GlobalMemory& memory) {
    std::vector<Report::Finding> findings;
    for (const gpu::sanitizer::Finding& finding : sanitizer.take_findings(launch, memory))
        findings.push_back(error_of(finding));
    return findings;
}

std::vector<Report::Finding> Audit::leaks() const {
    constexpr std::array names{"device memory", "managed memory", "pinned memory", "a CUDA array"};
    std::vector<Report::Finding> findings;
    for (const gpu::sanitizer::Finding& finding : sanitizer.leaks()) findings.push_back(error_of(finding));
    std::map<std::uint64_t, Leak> in_order;
    for (const auto& [key, leak] : leaks_) in_order[leak.first.number] = leak;
    for (const auto& [number, leak] : in_order) {
        const Allocation& first = leak.first;
        const std::string others = leak.count == 1 ? ""
                                                   : fmt::format(" Nor does it free {} more of that size.",
                                                                 with_separators(leak.count - 1));
        findings.push_back(
            {.kind = "leak",
             .message = fmt::format(
                 "The program never frees its allocation number {}: {} bytes of {} at {:#x}.{}", number,
                 first.bytes, names.at(static_cast<std::size_t>(first.purpose)), first.address, others),
             .is_error = true});
    }
    return findings;
}

}  // namespace slicebank::cudart
