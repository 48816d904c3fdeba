// The device, as a program can ask about it.
#pragma once

#include <vector>

#include "platform/cuda/client/connection.hpp"

namespace slicebank::cudart {

constexpr std::string_view pci_bus_id = "0000:01:00.0";

struct Property {
    /// Its cudaDeviceAttr, which is its CUdevice_attribute too.
    int attribute;
    /// In cudaDeviceProp, of CUDA 12 and of CUDA 13; 0 where that lacks it.
    std::array<std::size_t, 2> offsets;
    std::int64_t value;
    std::size_t bytes = sizeof(std::int32_t);
};

/// In elements, from the Programming Guide's table for compute capability 6.0 and later. Every device has
/// them.
struct TextureLimits {
    /// Of one or two dimensions.
    static constexpr std::int64_t width = 131'072;
    static constexpr std::int64_t height = 65'536;
    /// With layers, faces or mipmaps, or for gathering.
    static constexpr std::int64_t side = 32'768;
    static constexpr std::int64_t layers = 2048;
    static constexpr std::int64_t volume = 16'384;
    /// In memory that is no array.
    static constexpr std::int64_t linear_width = 1 << 28;
    static constexpr std::int64_t linear_height = 65'000;
    /// In bytes.
    static constexpr std::int64_t pitch = 2'097'120;
    static constexpr std::int64_t pitch_alignment = 32;
    static constexpr std::int64_t alignment = 512;
};

/// The first half of its UUID. The second is 0.
std::int64_t uuid_of(const DeviceFacts& device);

/// What is not here reads as 0, which says that the device lacks it: clusters, ECC, a persisting cache.
std::vector<Property> properties_of(const DeviceFacts& device);

std::int64_t attribute_of(const DeviceFacts& device, int attribute);

}  // namespace slicebank::cudart
