#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "models/gpu/sanitizer/sanitizer.hpp"
#include "platform/cuda/protocol.hpp"
#include "platform/report/report.hpp"

namespace slicebank::cudart {

/// The sanitizer, with what it must know of a program's host code: its allocations, and its writes to them.
class Audit {
public:
    struct Allocation {
        std::uint64_t address;
        std::uint64_t bytes;
        std::uint64_t number;
        Purpose purpose;
    };

    void allocate(const Allocation& allocation);
    /// The program has not freed it, and no longer can.
    void abandon(std::uint64_t address);
    void release(std::uint64_t address);

    /// Returns whether any written byte has become unwritten.
    bool note(const std::vector<HostAccesses::Write>& writes);

    /// Of the launch that has just ended.
    std::vector<Report::Finding> take_findings(const gpu::ptx::Launch& launch,
                                               gpu::ptx::GlobalMemory& memory);
    /// Once the program has ended.
    std::vector<Report::Finding> leaks() const;

    gpu::sanitizer::Sanitizer sanitizer;

private:
    struct Leak {
        Allocation first;
        std::uint64_t count = 0;
    };

    /// Those that the program has to free.
    std::map<std::uint64_t, Allocation> owed_;
    /// By purpose and size, which is as near as we come to a line of the host's code.
    std::map<std::pair<Purpose, std::uint64_t>, Leak> leaks_;
};

Report::Finding::Place place_of(const gpu::ptx::Diagnostic& diagnostic);

}  // namespace slicebank::cudart
