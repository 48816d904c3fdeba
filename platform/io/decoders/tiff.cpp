#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <memory>
#include <tiffio.hxx>
#include <vector>

#include <boost/interprocess/streams/bufferstream.hpp>
#include <fmt/core.h>

#include "models/core/error.hpp"
#include "platform/io/decoders/decoders.hpp"

namespace slicebank {
namespace {

template <class Number>
double load_sample(const unsigned char* bytes) {
    Number number{};
    std::memcpy(&number, bytes, sizeof number);
    return static_cast<double>(number);
}

double load_half(const unsigned char* bytes) {
    const auto bits = static_cast<unsigned>(load_sample<std::uint16_t>(bytes));
    const int exponent = static_cast<int>((bits >> 10U) & 31U);
    if (exponent == 31) return std::numeric_limits<double>::quiet_NaN();
    const double size = std::ldexp((bits & 1023U) + (exponent > 0 ? 1024U : 0U), std::max(exponent, 1) - 25);
    return bits >> 15U != 0 ? -size : size;
}

/// A TIFF's first image, as numbers.
class TiffSamples {
public:
    using Pixel = std::array<double, 3>;

    explicit TiffSamples(std::string_view file) : stream_(file.data(), file.size()) {
        // The library would print them. GraphicsMagick sets its own whenever it reads.
        TIFFSetErrorHandler(nullptr);
        TIFFSetWarningHandler(nullptr);
        tiff_.reset(TIFFStreamOpen("", &stream_));
    }

    bool is_open() const { return tiff_ != nullptr; }

    template <class Field = std::uint16_t>
    Field field(std::uint32_t tag) const {
        Field value{};
        TIFFGetFieldDefaulted(tiff_.get(), tag, &value);
        return value;
    }

    std::size_t width() const { return field<std::uint32_t>(TIFFTAG_IMAGEWIDTH); }
    std::size_t height() const { return field<std::uint32_t>(TIFFTAG_IMAGELENGTH); }

    /// Visits each pixel with its first `channels` samples, which is 1 or 3.
    void for_each(std::size_t channels, const std::function<void(std::size_t, const Pixel&)>& visit) const {
        const Layout layout = layout_for(channels);
        std::vector<std::vector<unsigned char>> planes(layout.is_planar ? channels : 1);
        for (std::size_t top = 0; top < height(); top += layout.rows) {
            for (std::size_t left = 0; left < width(); left += layout.columns) {
                for (std::size_t plane = 0; plane < planes.size(); ++plane)
                    read(planes[plane], layout, left, top, plane);
                visit_block(planes, layout, left, top, visit);
            }
        }
    }

private:
    /// Of a block, which is a strip or a tile.
    struct Layout {
        std::size_t columns;
        std::size_t rows;
        std::size_t channels;
        bool is_planar;
        std::size_t sample_bytes;
        std::size_t pixel_bytes;
        double (*load)(const unsigned char*);
    };

    bool is_tiled() const { return TIFFIsTiled(tiff_.get()) != 0; }

    auto loader() const -> double (*)(const unsigned char*) {
        const unsigned bits = field(TIFFTAG_BITSPERSAMPLE);
        const bool is_float = field(TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP;
        if (is_float && bits == 64) return load_sample<double>;
        if (is_float && bits == 32) return load_sample<float>;
        if (is_float && bits == 16) return load_half;
        // Lab has signs of its own.
        const bool is_signed =
            field(TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_INT && field(TIFFTAG_PHOTOMETRIC) <= PHOTOMETRIC_RGB;
        if (bits == 32) return is_signed ? load_sample<std::int32_t> : load_sample<std::uint32_t>;
        if (bits == 16) return is_signed ? load_sample<std::int16_t> : load_sample<std::uint16_t>;
        if (!is_float && bits == 8) return is_signed ? load_sample<std::int8_t> : load_sample<std::uint8_t>;
        throw Error(fmt::format("this TIFF image has samples of {} bits, which are not supported", bits));
    }

    Layout layout_for(std::size_t channels) const {
        constexpr std::size_t most_samples = 16;
        constexpr std::size_t usual_tile_pixels = 1U << 22U;
        const std::size_t samples = field(TIFFTAG_SAMPLESPERPIXEL);
        const std::size_t bytes = field(TIFFTAG_BITSPERSAMPLE) / 8U;
        const bool is_planar = field(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
        const Layout layout{is_tiled() ? field<std::uint32_t>(TIFFTAG_TILEWIDTH) : width(),
                            is_tiled()
                                ? field<std::uint32_t>(TIFFTAG_TILELENGTH)
                                : std::min<std::size_t>(field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), height()),
                            channels,
                            is_planar,
                            bytes,
                            is_planar ? bytes : bytes * samples,
                            loader()};
        if (samples > most_samples)
            throw Error(fmt::format("this TIFF image has more than {} channels", most_samples));
        const std::size_t pixels = layout.columns * layout.rows;
        if (samples < channels || pixels == 0 || pixels > std::max(usual_tile_pixels, 2 * width() * height()))
            throw Error("this TIFF image is damaged (its sizes do not agree)");
        if (TIFFIsCODECConfigured(field(TIFFTAG_COMPRESSION)) == 0)
            throw Error("this TIFF image has a compression that is not supported");
        return layout;
    }

    void read(std::vector<unsigned char>& block, const Layout& layout, std::size_t left, std::size_t top,
              std::size_t plane) const {
        const std::size_t rows = is_tiled() ? layout.rows : std::min(layout.rows, height() - top);
        block.resize(rows * layout.columns * layout.pixel_bytes);
        TIFF* const tiff = tiff_.get();
        const auto x = static_cast<std::uint32_t>(left);
        const auto y = static_cast<std::uint32_t>(top);
        const auto sample = static_cast<std::uint16_t>(plane);
        const tmsize_t size = is_tiled() ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, x, y, 0, sample),
                                                               block.data(), std::ssize(block))
                                         : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, sample),
                                                                block.data(), std::ssize(block));
        if (size != std::ssize(block))
            throw Error("this TIFF image is damaged or cut short (pixels are missing)");
    }

    void visit_block(const std::vector<std::vector<unsigned char>>& planes, const Layout& layout,
                     std::size_t left, std::size_t top,
                     const std::function<void(std::size_t, const Pixel&)>& visit) const {
        const std::size_t pitch = width();
        const std::size_t rows = std::min(layout.rows, height() - top);
        const std::size_t columns = std::min(layout.columns, pitch - left);
        for (std::size_t row = 0; row < rows; ++row) {
            for (std::size_t column = 0; column < columns; ++column) {
                const std::size_t at = (row * layout.columns + column) * layout.pixel_bytes;
                Pixel pixel{};
                for (std::size_t channel = 0; channel < layout.channels; ++channel)
                    pixel.at(channel) =
                        layout.load(layout.is_planar ? &planes[channel][at]
                                                     : &planes[0][at + channel * layout.sample_bytes]);
                visit((top + row) * pitch + left + column, pixel);
            }
        }
    }

    boost::interprocess::ibufferstream stream_;
    std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

/// From 0 to 1. As for other deep images, it is the high byte of 16 bits.
std::uint8_t level_of(double share) {
    return static_cast<std::uint8_t>(std::lround(65535 * std::clamp(share, 0.0, 1.0)) / 256);
}

/// CIE 15's formulas under TIFF's white, D50, then the Bradford matrix to sRGB, and IEC 61966-2-1's curve.
sw::Rgb from_lab(double lightness, double a, double b) {
    const auto linear = [](double root) {
        return root > 6.0 / 29 ? root * root * root : (root - 4.0 / 29) * 108 / 841;
    };
    const double middle = (lightness + 16) / 116;
    const double x = 0.96422 * linear(middle + a / 500);
    const double y = linear(middle);
    const double z = 0.82521 * linear(middle - b / 200);
    const auto encoded = [](double light) {
        return level_of(light > 0.0031308 ? 1.055 * std::pow(light, 1 / 2.4) - 0.055 : 12.92 * light);
    };
    return {encoded(3.1338561 * x - 1.6168667 * y - 0.4906146 * z),
            encoded(-0.9787684 * x + 1.9161415 * y + 0.0334540 * z),
            encoded(0.0719453 * x - 0.2289914 * y + 1.4052427 * z)};
}

/// In CIELAB a and b are signed, in ICC's variant they are offset, and floats need no scaling.
void decode_lab(const TiffSamples& tiff, sw::ColourImage& image) {
    const bool is_float = tiff.field(TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP;
    const bool is_offset = tiff.field(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_ICCLAB;
    const double span = std::ldexp(1, tiff.field(TIFFTAG_BITSPERSAMPLE));
    if (tiff.field(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_ITULAB || (!is_float && span > 65536))
        throw Error("this TIFF image has a kind of Lab colour that is not supported; save it as RGB");
    const std::size_t channels = tiff.field(TIFFTAG_SAMPLESPERPIXEL) < 3 ? 1 : 3;
    const double brightest = is_offset ? span * 255 / 256 : span - 1;
    const auto axis = [&](double sample) {
        if (is_float || channels == 1) return sample;
        if (is_offset) return sample * 256 / span - 128;
        return (sample < span / 2 ? sample : sample - span) * 256 / span;
    };
    tiff.for_each(channels, [&](std::size_t index, const TiffSamples::Pixel& lab) {
        if (!std::isfinite(lab[0] + lab[1] + lab[2]))
            throw Error("this TIFF image has values that are no numbers");
        image.pixels[index] =
            from_lab(is_float ? lab[0] : 100 * lab[0] / brightest, axis(lab[1]), axis(lab[2]));
    });
}

/// Nothing in such a file says which value is white, so only the customs are taken.
double white_of(const TiffSamples& tiff, std::size_t channels) {
    double least = std::numeric_limits<double>::infinity();
    double most = -least;
    bool are_whole = true;
    tiff.for_each(channels, [&](std::size_t /*index*/, const TiffSamples::Pixel& pixel) {
        for (std::size_t channel = 0; channel < channels; ++channel) {
            const double value = pixel.at(channel);
            if (!std::isfinite(value))
                throw Error("this TIFF image has floating-point values that are no numbers");
            least = std::min(least, value);
            most = std::max(most, value);
            are_whole &= value == std::floor(value);
        }
    });
    constexpr double half_a_level = 0.5 / 255;
    const bool is_float = tiff.field(TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP;
    if (is_float && least > -half_a_level && most < 1 + half_a_level) return 1;
    if (are_whole && least >= 0 && most <= 255) return 255;
    // Unsigned values may fill their 32 bits, unless all would then be black.
    constexpr double full_scale = std::numeric_limits<std::uint32_t>::max();
    if (tiff.field(TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_UINT && most > full_scale / 256) return full_scale;
    throw Error(
        fmt::format("this TIFF image has {} values from {:g} to {:g}; scale them to {}",
                    is_float ? "floating-point" : fmt::format("{}-bit", tiff.field(TIFFTAG_BITSPERSAMPLE)),
                    least, most, is_float ? "0 to 1" : "0 to 255"));
}

void decode_levels(const TiffSamples& tiff, sw::ColourImage& image) {
    const std::size_t channels = tiff.field(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_RGB ? 3 : 1;
    const bool is_inverted = tiff.field(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_MINISWHITE;
    const double white = white_of(tiff, channels);
    tiff.for_each(channels, [&](std::size_t index, const TiffSamples::Pixel& pixel) {
        const auto level = [&](std::size_t channel) {
            const double share = pixel.at(channel % channels) / white;
            return level_of(is_inverted ? 1 - share : share);
        };
        image.pixels[index] = {level(0), level(1), level(2)};
    });
}

}  // namespace

std::optional<DecodedImage> decode_unusual_tiff(std::string_view file) {
    const TiffSamples tiff(file);
    if (!tiff.is_open()) return std::nullopt;
    const unsigned colours = tiff.field(TIFFTAG_PHOTOMETRIC);
    const unsigned format = tiff.field(TIFFTAG_SAMPLEFORMAT);
    const bool is_lab =
        colours == PHOTOMETRIC_CIELAB || colours == PHOTOMETRIC_ICCLAB || colours == PHOTOMETRIC_ITULAB;
    const bool has_no_white = format == SAMPLEFORMAT_IEEEFP || format == SAMPLEFORMAT_INT ||
                              tiff.field(TIFFTAG_BITSPERSAMPLE) == 32;
    if (!is_lab && (!has_no_white || colours > PHOTOMETRIC_RGB)) return std::nullopt;

    require_image_size(tiff.width(), tiff.height());
    DecodedImage image{{static_cast<int>(tiff.width()), static_cast<int>(tiff.height())},
                       tiff.field(TIFFTAG_ORIENTATION)};
    (is_lab ? decode_lab : decode_levels)(tiff, image.pixels);
    return image;
}

}  // namespace slicebank
