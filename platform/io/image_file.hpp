#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "platform/io/output_folder.hpp"
#include "sw/common/image.hpp"

namespace slicebank {

constexpr std::uint64_t max_image_side = 50'000;
constexpr std::uint64_t max_image_megapixels = 128;

/// The first frame of a raster image, upright by its EXIF orientation, with 8 bits a channel and no alpha.
/// Throws an Error if the file is damaged, of another kind, or past the limits above.
sw::ColourImage read_image(const std::filesystem::path& path);

/// Whether it starts as one of the formats that `read_image` takes. What is no plain file, such as a pipe,
/// cannot be looked at twice, and is none.
bool is_image_file(const std::filesystem::path& path);

/// A PNG no larger than a screen.
std::string preview_of(const sw::ColourImage& image);

File png_file(std::string name, const sw::ColourImage& image);
File png_file(std::string name, const sw::GreyImage& image);

}  // namespace slicebank
