// Allocating memory, and asking about it.
#include <iterator>

#include "platform/cuda/client/streams.hpp"
#include "platform/cuda/driver/driver.hpp"

namespace slicebank::cudart {
namespace {

Status allocate_owned(void** pointer, std::size_t bytes, MemoryType type, unsigned flags = 0) {
    return in_context([&](Client& client) {
        require(pointer != nullptr && bytes != 0);
        client.captures.forbid_unsafe_call();
        *pointer = client.memory.allocate(bytes, type, flags);
        driver().owners[*pointer] = Driver::current();
    });
}

Status release_owned(void* pointer, bool pinned) {
    return once_started([&](Client& client) {
        client.release(pointer, pinned);
        driver().owners.erase(pointer);
    });
}

/// The allocation or the registered memory that holds the address. Otherwise one that is `unregistered`.
Allocations::Allocation region_of(const Client& client, const void* pointer) {
    if (const Allocations::Allocation* allocation = client.memory.find(pointer)) return *allocation;
    if (!client.is_registered(pointer)) return {0, 0, MemoryType::unregistered};
    const auto [start, bytes] = *std::prev(client.registered.upper_bound(address_of(pointer)));
    return {start, bytes, MemoryType::host};
}

/// CUpointer_attribute.
enum class Fact : std::int32_t {
    context = 1,
    memory_type,
    device_pointer,
    host_pointer,
    synchronous = 6,
    buffer_id,
    is_managed,
    device,
    is_shareable,
    start,
    bytes,
    is_mapped,
};

/// Returns false if the pointer has no such fact, which then reads as 0.
bool write_fact(void* result, Fact fact, const Client& client, const void* pointer) {
    const Allocations::Allocation region = region_of(client, pointer);
    const bool is_known = region.type != MemoryType::unregistered;
    const auto write = [&]<class Value>(Value value, bool has_it = true) {
        give(static_cast<Value*>(result), is_known && has_it ? value : Value{});
        return is_known && has_it;
    };
    const auto owner = driver().owners.find(pointer_to(region.address));
    switch (fact) {
        case Fact::context:
            return write(owner != driver().owners.end() ? owner->second : ContextHandle::primary);
        case Fact::memory_type: return write(std::min(region.type, MemoryType::device));
        case Fact::device_pointer: return write(pointer, client.memory.find(pointer) != nullptr);
        case Fact::host_pointer: return write(pointer, region.type != MemoryType::device);
        case Fact::buffer_id:
        case Fact::start: return write(region.address);
        case Fact::bytes: return write(region.bytes);
        case Fact::is_managed: return write(region.type == MemoryType::managed ? 1U : 0U);
        case Fact::is_mapped: return write(1U);
        case Fact::synchronous:
        case Fact::device:
        case Fact::is_shareable: return write(0U);
    }
    refuse_call("cuPointerGetAttribute for sharing, access or pools");
}

/// Managed memory is always where it is needed, so there is nothing to move.
Status take_hint(const void* pointer, std::size_t bytes) {
    return in_context([&](Client& client) { client.memory.reach(pointer, bytes, true); });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
extern "C" {

Status cuMemAlloc(void** pointer, std::size_t bytes) {
    return allocate_owned(pointer, bytes, MemoryType::device);
}
Status cuMemAllocManaged(void** pointer, std::size_t bytes, unsigned flags) {
    return flags == 1 || flags == 2 ? allocate_owned(pointer, bytes, MemoryType::managed)
                                    : Status::invalid_value;
}
Status cuMemHostAlloc(void** pointer, std::size_t bytes, unsigned flags) {
    return flags < 8 ? allocate_owned(pointer, bytes, MemoryType::host, flags) : Status::invalid_value;
}
Status cuMemAllocHost(void** pointer, std::size_t bytes) {
    return cuMemHostAlloc(pointer, bytes, 0);
}

Status cuMemAllocPitch(void** pointer, std::size_t* pitch, std::size_t width, std::size_t height,
                       unsigned element_bytes) {
    std::size_t bytes = 0;
    const Status status = in_context([&](Client& /*client*/) {
        require(element_bytes == 4 || element_bytes == 8 || element_bytes == 16);
        const PitchedSize size(width, height);
        give(pitch, size.pitch);
        bytes = size.bytes;
    });
    return status == Status::success ? cuMemAlloc(pointer, bytes) : status;
}

Status cuMemFree(void* pointer) {
    return release_owned(pointer, false);
}
Status cuMemFreeHost(void* pointer) {
    return release_owned(pointer, true);
}

Status cuMemAllocFromPoolAsync(void** pointer, std::size_t bytes, PoolHandle pool, StreamHandle stream) {
    return in_context([&](Client& client) {
        require(pointer != nullptr);
        *pointer = allocate_in_order(client, bytes, stream, pool);
    });
}
Status cuMemAllocAsync(void** pointer, std::size_t bytes, StreamHandle stream) {
    return cuMemAllocFromPoolAsync(pointer, bytes, {}, stream);
}

Status cuMemFreeAsync(void* pointer, StreamHandle stream) {
    return in_context([&](Client& client) {
        release_in_order(client, pointer, stream);
        driver().owners.erase(pointer);
    });
}

Status cuDeviceGetDefaultMemPool(PoolHandle* pool, int device) {
    return despite_fault(device, [&](Client& client) { give(pool, client.memory.default_pool); });
}
Status cuDeviceGetMemPool(PoolHandle* pool, int device) {
    return despite_fault(device, [&](Client& client) { give(pool, client.memory.current_pool); });
}

Status cuMemPoolGetAttribute(PoolHandle pool, PoolAttribute attribute, std::byte* value) {
    return once_started(
        [&](Client& client) { read_attribute(*client.memory.pools[pool], attribute, value); });
}
Status cuMemPoolSetAttribute(PoolHandle pool, PoolAttribute attribute, const std::byte* value) {
    return once_started(
        [&](Client& client) { write_attribute(*client.memory.pools[pool], attribute, value); });
}

/// A pool holds nothing back.
Status cuMemPoolTrimTo(PoolHandle pool) {
    return once_started([&](Client& client) { client.memory.pools[pool]; });
}

Status cuMemGetInfo(std::size_t* free, std::size_t* total) {
    return in_context([&](Client& client) {
        give_if_asked(free, client.free_bytes());
        if (total != nullptr) give(total, client.connection.device().dram_bytes);
    });
}

Status cuMemGetAddressRange(std::uint64_t* start, std::size_t* bytes, const void* pointer) {
    return in_context([&](Client& client) {
        const Allocations::Allocation* const allocation = client.memory.find(pointer);
        require(allocation != nullptr, Status::not_found);
        give_if_asked(start, allocation->address);
        give_if_asked(bytes, allocation->bytes);
    });
}

Status cuMemHostRegister(void* pointer, std::size_t bytes) {
    return in_context([&](Client& client) { client.register_host(pointer, bytes); });
}

Status cuMemHostUnregister(void* pointer) {
    return in_context([&](Client& client) { client.unregister_host(pointer); });
}

Status cuMemHostGetDevicePointer(void** device_pointer, void* pointer) {
    return in_context([&](Client& client) {
        if (client.is_registered(pointer))
            refuse_call("cuMemHostGetDevicePointer for memory from cuMemHostRegister");
        require(write_fact(device_pointer, Fact::host_pointer, client, pointer));
    });
}

Status cuMemHostGetFlags(unsigned* flags, void* pointer) {
    return in_context([&](Client& client) {
        const Allocations::Allocation region = region_of(client, pointer);
        require(region.type == MemoryType::host);
        give(flags, region.flags);
    });
}

Status cuPointerGetAttribute(void* result, Fact fact, const void* pointer) {
    return once_started([&](Client& client) { require(write_fact(result, fact, client, pointer)); });
}

Status cuPointerGetAttributes(unsigned count, const Fact* facts, void** results, const void* pointer) {
    return once_started([&](Client& client) {
        require(facts != nullptr && results != nullptr);
        for (unsigned i = 0; i < count; ++i) write_fact(results[i], facts[i], client, pointer);
    });
}

Status cuMemPrefetchAsync(const void* pointer, std::size_t bytes) {
    return take_hint(pointer, bytes);
}
Status cuMemAdvise(const void* pointer, std::size_t bytes) {
    return take_hint(pointer, bytes);
}
Status cuStreamAttachMemAsync(StreamHandle /*stream*/, const void* pointer, std::size_t bytes) {
    return take_hint(pointer, bytes);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace slicebank::cudart
