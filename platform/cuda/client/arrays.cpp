#include "platform/cuda/client/arrays.hpp"

#include <algorithm>
#include <bit>

#include "platform/cuda/client/client.hpp"
#include "platform/cuda/client/properties.hpp"

namespace slicebank::cudart {
namespace {

bool has_layers(const Array& array) {
    return (array.flags & (Array::layered | Array::cubemap)) != 0;
}

void check_shape(const Array& array) {
    constexpr unsigned faces = 6;
    using Limits = TextureLimits;
    const Extent shape = array.shape;
    const auto fits = [&](std::size_t width, std::size_t height, std::size_t depth) {
        return shape.width <= width && shape.height <= height && shape.depth <= depth;
    };
    require(shape.width != 0);
    if (array.flags >= 2 * Array::for_gathering)
        refuse_call("cudaMallocArray for a sparse or deferred array");
    if ((array.flags & Array::cubemap) != 0) {
        require(shape.width == shape.height && shape.depth % faces == 0 &&
                (shape.depth == faces || (array.flags & Array::layered) != 0));
    }
    if ((array.flags & Array::for_gathering) != 0) {
        require(!has_layers(array) && shape.height != 0 && fits(Limits::side, Limits::side, 0));
    } else if (has_layers(array)) {
        require(shape.depth != 0 && fits(Limits::side, Limits::side, Limits::layers));
    } else if (shape.depth != 0) {
        require(shape.height != 0 && (fits(Limits::volume, Limits::volume, Limits::volume) ||
                                      fits(Limits::volume / 2, Limits::volume / 2, 2 * Limits::volume)));
    } else {
        require(fits(Limits::width, Limits::height, 0));
    }
}

}  // namespace

unsigned ChannelFormat::channels() const {
    if (kind > Kind::none)
        refuse_call("cudaMallocArray or cudaCreateTextureObject for a packed or compressed format");
    const auto count = static_cast<unsigned>(std::ranges::count(bits, bits[0]));
    const bool has_size = bits[0] == 16 || bits[0] == 32 || (bits[0] == 8 && kind != Kind::floating);
    require(kind >= Kind::signed_integer && kind < Kind::none && has_size && count != 3 &&
                std::all_of(bits.begin() + count, bits.end(), [](int each) { return each == 0; }),
            Status::invalid_channel_descriptor);
    return count;
}

Extent Array::extent() const {
    return {shape.width * format.bytes(), std::max(shape.height, 1UL), std::max(shape.depth, 1UL)};
}

Rows Array::rows_at(Position position, Extent wanted) const {
    const Extent whole = extent();
    const auto holds = [](std::size_t size, std::size_t start, std::size_t count) {
        return start <= size && count <= size - start;
    };
    require(holds(whole.width, position.x, wanted.width) && holds(whole.height, position.y, wanted.height) &&
            holds(whole.depth, position.z, wanted.depth));
    return {
        pointer_to(address_of(first) + (position.z * whole.height + position.y) * whole.width + position.x),
        whole.width, whole.height};
}

ArrayHandle Arrays::create(const Array& array) {
    check_shape(array);
    Array made = array;
    made.first = memory_.allocate(array.extent().size(), Purpose::array);
    return arrays_.add(made);
}

void Arrays::destroy(ArrayHandle handle) {
    require(!arrays_[handle].is_level);
    memory_.release(arrays_[handle].first, false);
    arrays_.remove(handle);
}

MipmapHandle Arrays::create(Array base, unsigned levels) {
    check_shape(base);
    Extent& shape = base.shape;
    const std::size_t longest = std::max({shape.width, shape.height, has_layers(base) ? 0 : shape.depth});
    require(longest <= TextureLimits::side);
    levels = std::clamp(levels, 1U, static_cast<unsigned>(std::bit_width(longest)));
    base.is_level = true;
    const auto halve = [](std::size_t& size) { size = size > 1 ? size / 2 : size; };
    std::vector<ArrayHandle> handles;
    while (handles.size() < levels) {
        handles.push_back(create(base));
        halve(shape.width);
        halve(shape.height);
        if (!has_layers(base)) halve(shape.depth);
    }
    return mipmaps_.add(std::move(handles));
}

void Arrays::destroy(MipmapHandle handle) {
    for (const ArrayHandle level : mipmaps_[handle]) {
        arrays_[level].is_level = false;
        destroy(level);
    }
    mipmaps_.remove(handle);
}

void Arrays::clear() {
    arrays_.clear();
    mipmaps_.clear();
}

}  // namespace slicebank::cudart
