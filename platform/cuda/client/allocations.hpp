#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>

#include "platform/cuda/client/handles.hpp"

namespace slicebank::cudart {

/// cudaMemoryType.
enum class MemoryType : std::int32_t { unregistered, host, device, managed };

/// Keeps count of what is allocated from it. It holds nothing back, so that a use after a free shows.
struct Pool {
    /// 0 for no limit.
    std::uint64_t max_bytes = 0;
    std::uint64_t used_bytes = 0;
    std::uint64_t most_used_bytes = 0;
    std::uint64_t most_reserved_bytes = 0;
    /// What a program can set and read back.
    std::uint64_t release_threshold = 0;
    std::array<std::int32_t, 3> reuses{1, 1, 1};
};

/// cudaMemPoolAttr and CUmemPool_attribute.
enum class PoolAttribute : std::uint32_t {
    first_reuse = 1,
    last_reuse = 3,
    release_threshold,
    reserved,
    most_reserved,
    used,
    most_used
};

void read_attribute(Pool& pool, PoolAttribute attribute, std::byte* value);
void write_attribute(Pool& pool, PoolAttribute attribute, const std::byte* value);

/// Rows as cudaMallocPitch spaces them.
struct PitchedSize {
    /// Fails if they would overflow.
    PitchedSize(std::size_t width, std::size_t height);

    std::size_t pitch;
    std::size_t bytes = 0;
};

/// The program's view of the simulated memory. Pinned and managed memory is mapped at its own address. Device
/// memory is mapped elsewhere, so that host code which touches it crashes as it would with a card.
class Allocations {
public:
    struct Allocation {
        std::uint64_t address;
        std::uint64_t bytes;
        MemoryType type;
        /// It belongs to a module, and cannot be freed.
        bool is_variable = false;
        unsigned flags = 0;
        std::shared_ptr<Pool> pool;
        /// While graphs hold its address, freeing it only ends its commitment.
        std::weak_ptr<void> reservation;
        bool is_committed = true;
    };

    explicit Allocations(const Connection& connection) : connection_(connection) {}

    void* allocate(std::uint64_t bytes, MemoryType type, unsigned flags = 0);
    void* allocate(std::uint64_t bytes, const std::shared_ptr<Pool>& pool);
    /// Device memory that stands for an array or a texture object.
    void* allocate(std::uint64_t bytes, Purpose purpose);
    void release(void* pointer, bool pinned);

    /// An address for a graph, each of whose launches commits it anew.
    std::shared_ptr<void> reserve(std::uint64_t bytes);
    void commit(void* pointer);

    /// Fails unless the program may free it.
    Allocation& starting_at(const void* pointer, bool pinned);

    /// Maps what the simulator has allocated already.
    void adopt(const Allocation& allocation);
    /// For a variable whose module goes.
    void disown(std::uint64_t address);

    /// All but managed variables, whose addresses the program holds.
    void release_all();

    /// The one that holds the address, or null.
    const Allocation* find(const void* pointer) const;

    /// Where the host can reach those bytes. Fails if they overrun an allocation, or lie in none though they
    /// must. The result is good only until the next launch, which is told of it.
    std::byte* reach(const void* pointer, std::uint64_t bytes, bool must_be_allocated) const;

    /// Whoever writes through `reach` says so. `from` is null but for a copy.
    void note_write(const void* to, const void* from, std::uint64_t bytes) const;

    /// Since the last call.
    HostAccesses take_accesses() const;

    /// Whether those bytes are known to be zero, because nobody has used them.
    bool is_untouched(const void* pointer, std::uint64_t bytes) const;

    Handles<PoolHandle, std::shared_ptr<Pool>, Status::invalid_value> pools;
    const PoolHandle default_pool = pools.add(std::make_shared<Pool>());
    PoolHandle current_pool = default_pool;
    const std::shared_ptr<Pool> pool_of_graphs = std::make_shared<Pool>();

private:
    void* allocate(Allocation allocation, Purpose purpose);
    void drop(std::uint64_t address);

    const Connection& connection_;
    std::map<std::uint64_t, Allocation> by_address_;
    mutable HostAccesses accesses_;
};

inline std::uint64_t address_of(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

inline std::byte* pointer_to(std::uint64_t address) {
    return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace slicebank::cudart
