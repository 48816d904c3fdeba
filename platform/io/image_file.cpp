#include "platform/io/image_file.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <new>

#include <Magick++.h>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/endian/conversion.hpp>
#include <fmt/format.h>

#include "platform/io/decoders/decoders.hpp"
#include "platform/io/input_file.hpp"

namespace slicebank {
namespace {

constexpr std::size_t max_file_megabytes = 1000;
constexpr unsigned preview_side = 1440;

// The library also renders documents and scripts, which can read other files and start programs.
constexpr std::array<std::string_view, 11> raster_formats{"PNG",  "JPEG", "BMP", "GIF", "TIFF", "BIGTIFF",
                                                          "WEBP", "PBM",  "PGM", "PPM", "PAM"};

void start_library() {
    static const bool started = [] {
        // Its signal handlers and threads would take signals that a SignalBlocker holds back.
        MagickLib::InitializeMagickEx(nullptr, MAGICK_OPT_NO_SIGNAL_HANDER, nullptr);
        MagickLib::SetMagickResourceLimit(MagickLib::ThreadsResource, 1);
        // Short of memory, it would keep pixels in temporary files, which a signal leaves behind.
        return MagickLib::SetMagickResourceLimit(MagickLib::DiskResource, 0) != 0;
    }();
    static_cast<void>(started);
}

/// Runs a use of the library, whose want of memory then looks like any other.
template <class Work>
auto with_library(Work work) {
    start_library();
    try {
        return work();
    } catch (const Magick::ErrorResourceLimit&) {
        throw std::bad_alloc();
    } catch (const Magick::ErrorCache&) {
        throw std::bad_alloc();
    }
}

std::string format_of(const std::string& bytes) {
    std::array<char, MaxTextExtent> format{};
    MagickLib::ExceptionInfo problem;
    MagickLib::GetExceptionInfo(&problem);
    MagickLib::GetMagickFileFormat(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
                                   format.data(), format.size(), &problem);
    MagickLib::DestroyExceptionInfo(&problem);
    return format.data();
}

/// The library's "Magick: CAUSE (FILE) reported by SOURCE", cut to its cause.
std::string_view cause_of(const Magick::Exception& error) {
    std::string_view text = error.what();
    text.remove_prefix(text.find(": ") + 2);
    return text.substr(0, std::min(text.find(" ("), text.find(" reported by")));
}

/// Most warnings are about metadata. A cut JPEG is only a warning too, but its pixels are made up.
template <class Load>
Magick::Image first_frame(Load load) {
    Magick::Image image;
    image.subRange(1);
    try {
        load(image);
    } catch (const Magick::WarningCorruptImage& warning) {
        if (cause_of(warning).find("remature end") != std::string_view::npos) throw;
    } catch (const Magick::Warning&) {
    }
    return image;
}

/// The contents of a PNG file's first chunk of that type. A chunk is its length, type, contents and CRC.
std::string_view png_chunk(std::string_view file, std::string_view type) {
    for (std::size_t at = 8, length = 0; at + 8 <= file.size(); at += length + 12) {
        length = boost::endian::load_big_u32(reinterpret_cast<const unsigned char*>(&file[at]));
        if (file.substr(at + 4, 4) == type) return file.substr(at + 8, length);
    }
    return {};
}

std::string_view bytes_of(const Magick::Blob& blob) {
    return {static_cast<const char*>(blob.data()), blob.length()};
}

/// The library finds the orientation of a JPEG or TIFF. It drops a PNG's EXIF block, and reads a WebP's only
/// behind the mark that it has in a JPEG.
void turn_upright(Magick::Image& image, const Magick::Blob& file) {
    std::size_t length = 0;
    const void* kept = MagickLib::GetImageProfile(image.constImage(), "EXIF", &length);
    const std::string_view block = image.magick() == "PNG"
                                       ? png_chunk(bytes_of(file), "eXIf")
                                       : std::string_view(static_cast<const char*>(kept), length);
    if (!block.empty() && image.orientation() == Magick::UndefinedOrientation) {
        const std::string mark("Exif\0\0", 6);
        const std::string exif = std::string(block.starts_with(mark) ? "" : mark).append(block);
        image.profile("EXIF", Magick::Blob(exif.data(), exif.size()));
        const std::string tag = image.attribute("EXIF:Orientation");
        if (tag.size() == 1 && '1' <= tag[0] && tag[0] <= '8')
            image.orientation(static_cast<Magick::OrientationType>(tag[0] - '0'));
    }
    image.autoOrient();
}

/// Programs widen 8 bits to 16 by 256 or by 257, and the high byte undoes both.
sw::ColourImage high_bytes(const Magick::Image& image) {
    const auto high = [](Magick::Quantum level) {
        return static_cast<std::uint8_t>(level >> (QuantumDepth - 8));
    };
    sw::ColourImage pixels(static_cast<int>(image.columns()), static_cast<int>(image.rows()));
    for (int row = 0; row < pixels.height; ++row) {
        const Magick::PixelPacket* wide = image.getConstPixels(0, row, image.columns(), 1);
        for (int column = 0; column < pixels.width; ++column) {
            pixels.at(column, row) = {high(wide[column].red), high(wide[column].green),
                                      high(wide[column].blue)};
        }
    }
    return pixels;
}

sw::ColourImage decode(const Magick::Blob& blob) {
    const Magick::Image header = first_frame([&](Magick::Image& image) { image.ping(blob); });
    require_image_size(header.columns(), header.rows());
    Magick::Image image = first_frame([&](Magick::Image& frame) { frame.read(blob); });
    turn_upright(image, blob);
    if (image.colorSpace() == Magick::CMYKColorspace) image.colorSpace(Magick::RGBColorspace);
    return high_bytes(image);
}

std::string to_png(Magick::Image& image) {
    image.quality(21);  // zlib level 2 and the Sub filter: several times faster than the default
    Magick::Blob blob;
    image.write(&blob, "PNG");
    return std::string(bytes_of(blob));
}

template <class Pixel>
Magick::Image image_of(const sw::Image<Pixel>& pixels) {
    static_assert(sizeof(sw::Rgb) == 3);
    constexpr bool is_grey = sizeof(Pixel) == 1;
    Magick::Image image(static_cast<unsigned>(pixels.width), static_cast<unsigned>(pixels.height),
                        is_grey ? "I" : "RGB", Magick::CharPixel, pixels.pixels.data());
    image.depth(8);
    image.type(is_grey ? Magick::GrayscaleType : Magick::TrueColorType);
    return image;
}

sw::ColourImage upright(const DecodedImage& decoded) {
    constexpr unsigned last_orientation = 8;
    Magick::Image image = image_of(decoded.pixels);
    if (decoded.orientation <= last_orientation)
        image.orientation(static_cast<Magick::OrientationType>(decoded.orientation));
    if (!decoded.exif.empty()) image.profile("EXIF", Magick::Blob(decoded.exif.data(), decoded.exif.size()));
    turn_upright(image, {});
    return high_bytes(image);
}

bool fits_a_screen(const Magick::Image& image) {
    return std::max(image.columns(), image.rows()) <= preview_side;
}

std::string preview_png(Magick::Image image) {
    if (!fits_a_screen(image)) image.scale(Magick::Geometry(preview_side, preview_side));
    return to_png(image);
}

File encode(std::string name, Magick::Image image) {
    const std::string preview = preview_png(image);
    return {std::move(name), fits_a_screen(image) ? preview : to_png(image), preview};
}

}  // namespace

void require_image_size(std::uint64_t width, std::uint64_t height) {
    if (std::max(width, height) <= max_image_side && width * height <= max_image_megapixels * 1'000'000)
        return;
    throw Error(
        fmt::format("at {} x {} pixels it is too large: the limit is {} megapixels, and {} pixels a side",
                    width, height, max_image_megapixels, max_image_side));
}

sw::ColourImage read_image(const std::filesystem::path& path) {
    std::string bytes = read_file(path, max_file_megabytes);
    const auto failure = [&](std::string_view cause) {
        return Error(fmt::format("cannot read {}: {}.", path.string(), cause));
    };
    start_library();
    const std::string format = format_of(bytes);
    if (std::ranges::find(raster_formats, format) == raster_formats.end()) {
        throw failure("it is not a PNG, JPEG, BMP, GIF, TIFF, WebP or PNM image");
    }
    try {
        if (const auto decoded = format == "WEBP" ? decode_animated_webp(bytes) : decode_unusual_tiff(bytes))
            return with_library([&] { return upright(*decoded); });
        const Magick::Blob blob(bytes.data(), bytes.size());
        std::string().swap(bytes);
        return with_library([&] { return decode(blob); });
    } catch (const Magick::Exception& error) {
        const std::string_view cause = cause_of(error);
        const bool is_sound =
            boost::icontains(cause, "supported") || boost::icontains(cause, "not implemented");
        throw failure(fmt::format("this {} image is {} ({})", format,
                                  is_sound ? "of a form that is not supported" : "damaged or cut short",
                                  cause));
    } catch (const Error& error) {
        throw failure(error.what());
    }
}

bool is_image_file(const std::filesystem::path& path) {
    if (std::error_code ignored; !is_regular_file(path, ignored)) return false;
    std::string start(64, '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    start_library();
    return std::ranges::find(raster_formats, format_of(start)) != raster_formats.end();
}

std::string preview_of(const sw::ColourImage& image) {
    return with_library([&] { return preview_png(image_of(image)); });
}

File png_file(std::string name, const sw::ColourImage& image) {
    return with_library([&] { return encode(std::move(name), image_of(image)); });
}

File png_file(std::string name, const sw::GreyImage& image) {
    return with_library([&] { return encode(std::move(name), image_of(image)); });
}

}  // namespace slicebank
