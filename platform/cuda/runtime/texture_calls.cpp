// Texture and surface objects. A handle is the address of a descriptor in the device's memory.
#include "models/gpu/ptx/texture/descriptor.hpp"
#include "platform/cuda/client/properties.hpp"
#include "platform/cuda/runtime/runtime.hpp"

namespace slicebank::cudart {
namespace {

using Descriptor = gpu::ptx::TextureDescriptor;

/// cudaResourceDesc, without what is reserved.
struct Resource {
    enum class Type : std::int32_t { array, mipmap, linear, pitched };

    Type type;
    /// An array's or mipmap's handle, or an address.
    std::uintptr_t object;
    ChannelFormat format;
    /// In bytes if it is linear.
    std::size_t width;
    std::size_t height;
    std::size_t pitch;
};

/// cudaTextureDesc.
struct Sampling {
    std::array<std::uint32_t, 3> addressing;
    std::uint32_t filter;
    std::uint32_t normalises_values;
    std::int32_t is_srgb;
    std::array<std::uint32_t, 4> border;
    std::int32_t normalises_coordinates;
    std::uint32_t max_anisotropy;
    std::uint32_t level_filter;
    float level_bias, min_level, max_level;
    std::int32_t disables_trilinear_optimisation;
    std::int32_t is_seamless;
};

/// With what the program can ask back.
struct TextureObject {
    Descriptor descriptor;
    Resource resource;
    Sampling sampling;
};

void set_format(Descriptor& descriptor, const ChannelFormat& format) {
    descriptor.channels = static_cast<std::uint8_t>(format.channels());
    descriptor.channel_bytes = static_cast<std::uint8_t>(format.bits[0] / 8);
    descriptor.format = static_cast<Descriptor::Format>(format.kind);
}

void add_level(Descriptor& descriptor, std::uint64_t address, std::size_t pitch, Extent texels) {
    const auto narrow = [](std::size_t count) { return static_cast<std::uint32_t>(count); };
    descriptor.levels.at(descriptor.level_count++) = {
        address, narrow(pitch), {narrow(texels.width), narrow(texels.height), narrow(texels.depth)}};
}

void add_array(Descriptor& descriptor, const Array& array) {
    const Extent extent = array.extent();
    set_format(descriptor, array.format);
    add_level(descriptor, address_of(array.first), extent.width,
              {array.shape.width, extent.height, extent.depth});
    // A direction gives a place on a face from 0 to 1.
    if ((array.flags & Array::cubemap) != 0) descriptor.coordinates = Descriptor::Coordinates::normalised;
}

void add_memory(const Client& client, Descriptor& descriptor, const Resource& resource) {
    using Limits = TextureLimits;
    set_format(descriptor, resource.format);
    const std::size_t texel = descriptor.texel_bytes();
    const bool is_linear = resource.type == Resource::Type::linear;
    const Extent texels =
        is_linear ? Extent{resource.width / texel} : Extent{resource.width, resource.height};
    const std::size_t pitch = is_linear ? 0 : resource.pitch;
    require(!texels.is_empty() && resource.object % Limits::alignment == 0);
    require(is_linear ? texels.width <= Limits::linear_width
                      : texels.width <= Limits::width && texels.height <= Limits::linear_height &&
                            pitch <= Limits::pitch && pitch % Limits::pitch_alignment == 0 &&
                            pitch >= texels.width * texel);
    client.memory.reach(pointer_to(resource.object), (texels.height - 1) * pitch + texels.width * texel,
                        true);
    add_level(descriptor, resource.object, pitch, texels);
}

Descriptor descriptor_of(Client& client, const Resource& resource, Descriptor::Mark mark) {
    Descriptor descriptor{mark};
    if (resource.type == Resource::Type::array) {
        add_array(descriptor, client.arrays[ArrayHandle{resource.object}]);
    } else if (resource.type == Resource::Type::mipmap) {
        for (const ArrayHandle level : client.arrays.levels_of(MipmapHandle{resource.object}))
            add_array(descriptor, client.arrays[level]);
    } else {
        require(resource.type == Resource::Type::linear || resource.type == Resource::Type::pitched);
        add_memory(client, descriptor, resource);
    }
    return descriptor;
}

void set_reading(Descriptor& descriptor, const Sampling& sampling) {
    require(sampling.normalises_values <= 1);
    if (sampling.normalises_values == 0 || descriptor.channel_bytes == 4) return;
    const bool is_srgb = sampling.is_srgb != 0 && descriptor.channel_bytes == 1 &&
                         descriptor.format == Descriptor::Format::unsigned_integer;
    descriptor.reading = is_srgb ? Descriptor::Reading::srgb : Descriptor::Reading::normalised;
}

void set_sampling(Descriptor& descriptor, const Sampling& sampling) {
    using Addressing = Descriptor::Addressing;
    require(sampling.filter <= 1 && sampling.level_filter <= 1);
    require(sampling.filter == 0 || descriptor.returns_floats(), Status::invalid_filter_setting);
    if (sampling.is_seamless != 0 && sampling.filter != 0)
        refuse_call("cudaCreateTextureObject for a seamless cubemap with a linear filter");
    if (sampling.normalises_coordinates != 0) descriptor.coordinates = Descriptor::Coordinates::normalised;
    for (std::size_t i = 0; i < sampling.addressing.size(); ++i) {
        require(sampling.addressing[i] <= static_cast<unsigned>(Addressing::border));
        const auto mode = static_cast<Addressing>(sampling.addressing[i]);
        const bool is_kept = sampling.normalises_coordinates != 0 || mode == Addressing::border;
        descriptor.addressing[i] = is_kept && sampling.is_seamless == 0 ? mode : Addressing::clamp;
    }
    descriptor.filter = static_cast<Descriptor::Filter>(sampling.filter);
    descriptor.level_filter = static_cast<Descriptor::Filter>(sampling.level_filter);
    descriptor.border = sampling.border;
    descriptor.level_bias = sampling.level_bias;
    descriptor.min_level = sampling.min_level;
    descriptor.max_level = sampling.max_level;
}

std::uint64_t place_object(Client& client, const TextureObject& object) {
    client.connection.ask(
        Call::note,
        "Texture and surface accesses are timed and counted as a load or store of each lane's "
        "nearest texel, in plain rows. A card's filter units and tiled arrays are not modelled.");
    void* const pointer = client.memory.allocate(sizeof object, Purpose::object);
    std::memcpy(client.memory.reach(pointer, sizeof object, true), &object, sizeof object);
    return address_of(pointer);
}

TextureObject object_at(const Client& client, std::uint64_t handle, Descriptor::Mark mark) {
    TextureObject object{};
    std::memcpy(&object, client.memory.reach(pointer_to(handle), sizeof object, true), sizeof object);
    require(object.descriptor.mark == mark);
    return object;
}

Status destroy_object(std::uint64_t handle, Descriptor::Mark mark) {
    return serve([&](Client& client) {
        if (handle == 0) return;
        client.backlog.settle();
        object_at(client, handle, mark);
        client.memory.release(pointer_to(handle), false);
    });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
extern "C" {

Status cudaCreateTextureObject(std::uint64_t* handle, const Resource* resource, const Sampling* sampling,
                               const void* view) {
    return serve([&](Client& client) {
        if (view != nullptr) refuse_call("cudaCreateTextureObject with a resource view");
        give(handle, 0);
        Descriptor descriptor = descriptor_of(client, given(resource), Descriptor::Mark::texture);
        set_reading(descriptor, given(sampling));
        if (resource->type == Resource::Type::linear) {
            descriptor.addressing.fill(Descriptor::Addressing::border);
        } else {
            set_sampling(descriptor, *sampling);
        }
        // A mipmap has no other kind.
        if (resource->type == Resource::Type::mipmap)
            descriptor.coordinates = Descriptor::Coordinates::normalised;
        *handle = place_object(client, {descriptor, *resource, *sampling});
    });
}

Status cudaCreateSurfaceObject(std::uint64_t* handle, const Resource* resource) {
    return serve([&](Client& client) {
        give(handle, 0);
        require(given(resource).type == Resource::Type::array);
        *handle =
            place_object(client, {descriptor_of(client, *resource, Descriptor::Mark::surface), *resource});
    });
}

Status cudaDestroyTextureObject(std::uint64_t handle) {
    return destroy_object(handle, Descriptor::Mark::texture);
}

Status cudaDestroySurfaceObject(std::uint64_t handle) {
    return destroy_object(handle, Descriptor::Mark::surface);
}

Status cudaGetTextureObjectResourceDesc(Resource* resource, std::uint64_t handle) {
    return serve([&](Client& client) {
        give(resource, object_at(client, handle, Descriptor::Mark::texture).resource);
    });
}

Status cudaGetTextureObjectTextureDesc(Sampling* sampling, std::uint64_t handle) {
    return serve([&](Client& client) {
        give(sampling, object_at(client, handle, Descriptor::Mark::texture).sampling);
    });
}

Status cudaGetSurfaceObjectResourceDesc(Resource* resource, std::uint64_t handle) {
    return serve([&](Client& client) {
        give(resource, object_at(client, handle, Descriptor::Mark::surface).resource);
    });
}

Status cudaDeviceGetTexture1DLinearMaxWidth(std::size_t* width, const ChannelFormat* format, int device) {
    return serve([&](Client& /*client*/) {
        require_device(device);
        given(format).channels();
        give(width, TextureLimits::linear_width);
    });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace slicebank::cudart
