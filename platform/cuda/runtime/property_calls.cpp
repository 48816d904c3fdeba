// The device, as a program can ask about it.
#include "platform/cuda/client/properties.hpp"
#include "platform/cuda/runtime/runtime.hpp"

namespace slicebank::cudart {

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
extern "C" {

Status cudaGetDeviceProperties(std::byte* properties, int device) {
    return serve([&](Client& client) {
        require(properties != nullptr);
        require_device(device);
        const DeviceFacts& facts = client.connection.device();
        std::memset(properties, 0, runtime_major == 12 ? 1032 : 1008);
        std::memcpy(properties, facts.name.data(), facts.name.size());
        for (const Property& property : properties_of(facts)) {
            const std::size_t offset = property.offsets[runtime_major == 12 ? 0 : 1];
            if (offset != 0) std::memcpy(properties + offset, &property.value, property.bytes);
        }
    });
}

Status cudaDeviceGetAttribute(int* value, int attribute, int device) {
    return serve([&](Client& client) {
        require_device(device);
        give(value, attribute_of(client.connection.device(), attribute));
    });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace slicebank::cudart
