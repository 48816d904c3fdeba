// Allocating memory, and asking about it.
#include "platform/cuda/runtime/copy_parameters.hpp"
#include "platform/cuda/runtime/runtime.hpp"

namespace slicebank::cudart {
namespace {

/// cudaPointerAttributes, without what is reserved.
struct PointerAttributes {
    MemoryType type;
    std::int32_t device;
    const void* device_pointer;
    const void* host_pointer;
};

Status allocate(void** pointer, std::size_t bytes, MemoryType type, unsigned flags = 0) {
    return serve([&](Client& client) {
        give(pointer, nullptr);
        client.captures.forbid_unsafe_call();
        *pointer = client.memory.allocate(bytes, type, flags);
    });
}

Status release(void* pointer, bool pinned) {
    return serve([&](Client& client) { client.release(pointer, pinned); });
}

/// Managed memory is always where it is needed, so there is nothing to move.
Status accept_hint(const void* pointer, std::size_t bytes) {
    return serve([&](Client& client) { client.memory.reach(pointer, bytes, true); });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
extern "C" {

Status cudaMalloc(void** pointer, std::size_t bytes) {
    return allocate(pointer, bytes, MemoryType::device);
}
Status cudaMallocHost(void** pointer, std::size_t bytes) {
    return allocate(pointer, bytes, MemoryType::host);
}
Status cudaHostAlloc(void** pointer, std::size_t bytes, unsigned flags) {
    return allocate(pointer, bytes, MemoryType::host, flags);
}
Status cudaMallocManaged(void** pointer, std::size_t bytes) {
    return allocate(pointer, bytes, MemoryType::managed);
}

Status cudaMallocPitch(void** pointer, std::size_t* pitch, std::size_t width, std::size_t height) {
    return serve([&](Client& client) {
        const PitchedSize size(width, height);
        require(pointer != nullptr);
        give(pitch, size.pitch);
        client.captures.forbid_unsafe_call();
        *pointer = client.memory.allocate(size.bytes, MemoryType::device);
    });
}

Status cudaMalloc3D(PitchedPointer* pitched, Extent extent) {
    std::size_t rows = 0;
    if (pitched == nullptr) return last_error() = Status::invalid_value;
    if (__builtin_mul_overflow(extent.height, extent.depth, &rows))
        return last_error() = Status::memory_allocation;
    *pitched = {nullptr, 0, extent.width, extent.height};
    return cudaMallocPitch(&pitched->pointer, &pitched->pitch, extent.width, rows);
}

Status cudaFree(void* pointer) {
    return release(pointer, false);
}
Status cudaFreeHost(void* pointer) {
    return release(pointer, true);
}

Status cudaHostRegister(void* pointer, std::size_t bytes) {
    return serve([&](Client& client) { client.register_host(pointer, bytes); });
}

Status cudaHostUnregister(void* pointer) {
    return serve([&](Client& client) { client.unregister_host(pointer); });
}

Status cudaHostGetDevicePointer(void** device_pointer, void* pointer) {
    return serve([&](Client& client) {
        if (client.is_registered(pointer))
            refuse_call("cudaHostGetDevicePointer for memory from cudaHostRegister");
        const Allocations::Allocation* allocation = client.memory.find(pointer);
        require(allocation != nullptr && allocation->type != MemoryType::device);
        give(device_pointer, pointer);
    });
}

Status cudaHostGetFlags(unsigned* flags, void* pointer) {
    return serve([&](Client& client) {
        const Allocations::Allocation* allocation = client.memory.find(pointer);
        require(allocation != nullptr && allocation->type == MemoryType::host);
        give(flags, allocation->flags);
    });
}

Status cudaPointerGetAttributes(PointerAttributes* attributes, const void* pointer) {
    return serve([&](Client& client) {
        constexpr std::int32_t no_device = -2;
        if (const Allocations::Allocation* allocation = client.memory.find(pointer)) {
            give(attributes, PointerAttributes{allocation->type, 0, pointer,
                                               allocation->type == MemoryType::device ? nullptr : pointer});
        } else if (client.is_registered(pointer)) {
            give(attributes, PointerAttributes{MemoryType::host, 0, nullptr, pointer});
        } else {
            give(attributes, PointerAttributes{MemoryType::unregistered, no_device, nullptr, pointer});
        }
    });
}

Status cudaMemGetInfo(std::size_t* free, std::size_t* total) {
    return serve([&](Client& client) {
        give_if_asked(free, client.free_bytes());
        if (total != nullptr) give(total, client.connection.device().dram_bytes);
    });
}

Status cudaMemPrefetchAsync(const void* pointer, std::size_t bytes) {
    return accept_hint(pointer, bytes);
}
Status cudaMemAdvise(const void* pointer, std::size_t bytes) {
    return accept_hint(pointer, bytes);
}
Status cudaStreamAttachMemAsync(StreamHandle /*stream*/, const void* pointer, std::size_t bytes) {
    return accept_hint(pointer, bytes);
}

Status cudaGetSymbolAddress(void** pointer, const void* symbol) {
    return serve([&](Client& client) { give(pointer, pointer_to(client.variable(symbol).address)); });
}

Status cudaGetSymbolSize(std::size_t* bytes, const void* symbol) {
    return serve([&](Client& client) { give(bytes, client.variable(symbol).bytes); });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace slicebank::cudart
