// CUDA's arrays. A card tiles them in a way of its own; here they are rows without gaps in device memory.
#pragma once

#include <array>
#include <vector>

#include "platform/cuda/client/allocations.hpp"
#include "platform/cuda/client/work.hpp"

namespace slicebank::cudart {

/// cudaChannelFormatDesc.
struct ChannelFormat {
    enum class Kind : std::int32_t { signed_integer, unsigned_integer, floating, none };

    std::array<std::int32_t, 4> bits;
    Kind kind;

    /// Both fail unless it has 1, 2 or 4 channels of one size that its kind has.
    unsigned channels() const;
    std::size_t bytes() const { return channels() * static_cast<std::size_t>(bits[0]) / 8; }
};

/// cudaPos.
struct Position {
    std::size_t x = 0;
    std::size_t y = 0;
    std::size_t z = 0;
};

struct Array {
    static constexpr unsigned layered = 1;
    static constexpr unsigned cubemap = 4;
    static constexpr unsigned for_gathering = 8;

    ChannelFormat format;
    /// In elements, with 0 for a dimension that it lacks.
    Extent shape;
    unsigned flags;
    void* first = nullptr;
    /// It belongs to a mipmap.
    bool is_level = false;

    /// In bytes, rows and slices.
    Extent extent() const;
    /// Fails unless it holds that much from there on. Both count bytes across.
    Rows rows_at(Position position, Extent wanted) const;
};

class Arrays {
public:
    explicit Arrays(Allocations& memory) : memory_(memory) {}

    ArrayHandle create(const Array& array);
    void destroy(ArrayHandle handle);
    const Array& operator[](ArrayHandle handle) { return arrays_[handle]; }

    /// As many of the levels as its size allows.
    MipmapHandle create(Array base, unsigned levels);
    void destroy(MipmapHandle handle);
    const std::vector<ArrayHandle>& levels_of(MipmapHandle handle) { return mipmaps_[handle]; }

    /// For when their memory goes anyway.
    void clear();

private:
    Allocations& memory_;
    Handles<ArrayHandle, Array> arrays_;
    Handles<MipmapHandle, std::vector<ArrayHandle>> mipmaps_;
};

}  // namespace slicebank::cudart
