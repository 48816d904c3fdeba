#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "platform/cuda/server/card.hpp"

namespace slicebank::cudart {

/// What one process holds on the card. It answers that process's requests.
class Context {
public:
    Context(Card& card, Card::BuildTime built_at) : card_(card), built_at_(built_at) {}
    ~Context();
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;

    /// Throws an Error for what cannot be simulated.
    Message answer(Message& request);

private:
    /// One for each source file that was linked into it.
    using Modules = std::vector<std::unique_ptr<gpu::ptx::Module>>;

    struct Found {
        const gpu::ptx::Kernel& kernel;
        unsigned target;
    };

    Message allocate(Message& request);
    void release(std::uint64_t address);
    void abandon();
    Message load(Message& request);
    void unload(std::uint64_t number);
    Message list_kernels(std::uint64_t number) const;
    Message find_variable(Message& request);
    Found take_kernel(Message& request);
    Message find_kernel(Message& request);
    std::uint32_t resident_blocks(const gpu::ptx::Kernel& kernel, std::uint32_t threads,
                                  std::uint32_t shared_bytes) const;
    std::uint64_t cleared_workspace();
    Message launch(Message& request, bool runs);
    Status check_launch(const gpu::ptx::Launch& launch, const LaunchShape& shape);
    std::uint64_t free_bytes() const;

    Card& card_;
    Card::BuildTime built_at_;
    std::map<std::uint64_t, Modules> modules_;
    std::uint64_t modules_loaded_ = 0;
    /// By address: the bytes that count as the device's.
    std::map<std::uint64_t, std::uint64_t> allocations_;
    /// Through which cooperative launches synchronise their grids; 0 before the first.
    std::uint64_t workspace_ = 0;
};

}  // namespace slicebank::cudart
