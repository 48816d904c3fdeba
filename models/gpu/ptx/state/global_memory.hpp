#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <vector>

namespace slicebank::gpu::ptx {

/// The contents of a device's memory. Addresses are the same on every run, and leave gaps, so that an overrun
/// meets no neighbour. A freed one is given out again only after all others, so that a stale pointer shows.
class GlobalMemory {
public:
    static constexpr std::uint64_t first_address = 0x2000'0000'0000;
    static constexpr std::uint64_t end_address = 0x3000'0000'0000;
    /// Addresses are multiples of this, and at least as much lies between two allocations.
    static constexpr std::uint64_t gap = 4096;

    struct Allocation {
        std::uint64_t address;
        std::span<std::byte> bytes;
        std::shared_ptr<void> storage;
        /// The host has it mapped, and may write it at any time.
        bool is_exposed = false;
        mutable bool was_reached = false;
        /// Among those that the program has asked for, from 1; otherwise 0.
        std::uint64_t number = 0;
    };

    struct Freed {
        std::uint64_t address;
        std::uint64_t bytes;
        std::uint64_t number;
    };

    /// Gives the zeroed bytes behind a new allocation, or null. Where it is not set, they are private ones.
    std::function<std::shared_ptr<void>(std::uint64_t address, std::size_t bytes)> provide;

    /// Zeroed. Throws an Error if the host cannot give that much.
    std::uint64_t allocate(std::size_t bytes);

    /// Returns false if no allocation starts there.
    bool release(std::uint64_t address);

    /// For a kernel's own malloc and free. Returns 0 if `heap_bytes` would be exceeded.
    std::uint64_t allocate_on_heap(std::size_t bytes);
    bool release_on_heap(std::uint64_t address);
    std::uint64_t heap_bytes = 8U << 20U;

    std::uint64_t bytes_allocated() const { return bytes_allocated_; }

    /// How often kernels have called malloc and free.
    std::uint64_t heap_calls() const { return heap_calls_; }

    /// The last that starts at or below `address`, or null. Several threads may ask at once.
    const Allocation* at_or_below(std::uint64_t address) const;

    /// The one that starts at `address`, or null. Unlike all other ways to it, this does not reach it.
    Allocation* peek(std::uint64_t address);

    /// The addresses of those that were made or looked up since the last call: no other has been read or
    /// written through this object.
    std::vector<std::uint64_t> take_reached();

    /// The allocation that last held `address`, if it is among the latest to be freed. Slow: for messages.
    std::optional<Freed> freed_at(std::uint64_t address) const;

    /// Throws an Error unless one allocation holds the whole range.
    std::span<std::byte> at(std::uint64_t address, std::size_t bytes);

private:
    void reach(const Allocation& allocation) const;
    std::uint64_t find_room(std::size_t bytes) const;
    std::uint64_t add(std::uint64_t address, std::size_t bytes, std::shared_ptr<void> storage);

    /// From the highest address down.
    std::map<std::uint64_t, Allocation, std::greater<>> allocations_;
    mutable std::set<std::uint64_t> reached_;
    /// The latest first.
    std::deque<Freed> freed_;
    std::uint64_t next_address_ = first_address;
    std::uint64_t bytes_allocated_ = 0;
    /// What each of the heap's allocations takes of it, by address.
    std::map<std::uint64_t, std::uint64_t> heap_;
    std::uint64_t heap_taken_ = 0;
    std::uint64_t heap_calls_ = 0;
};

}  // namespace slicebank::gpu::ptx
