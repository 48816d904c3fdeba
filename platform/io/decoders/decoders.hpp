// Decoders for the forms of image that GraphicsMagick reads wrongly or not at all. Each gives nothing for any
// other form, and throws an Error whose message is a cause, without the file's name.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sw/common/image.hpp"

namespace slicebank {

/// Not yet turned upright.
struct DecodedImage {
    sw::ColourImage pixels;
    /// As EXIF numbers it, or 0 if it is in `exif` or unknown.
    unsigned orientation = 0;
    std::string exif = {};
};

/// Throws such an Error for an image past the limits.
void require_image_size(std::uint64_t width, std::uint64_t height);

/// A TIFF of floating-point or signed 32-bit samples, or in CIELAB.
std::optional<DecodedImage> decode_unusual_tiff(std::string_view file);

/// The first frame of a WebP animation.
std::optional<DecodedImage> decode_animated_webp(std::string_view file);

}  // namespace slicebank
