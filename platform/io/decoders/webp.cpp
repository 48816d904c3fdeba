#include <webp/demux.h>

#include <memory>

#include "models/core/error.hpp"
#include "platform/io/decoders/decoders.hpp"

namespace slicebank {

std::optional<DecodedImage> decode_animated_webp(std::string_view file) {
    const WebPData data{reinterpret_cast<const std::uint8_t*>(file.data()), file.size()};
    WebPBitstreamFeatures features{};
    if (WebPGetFeatures(data.bytes, data.size, &features) != VP8_STATUS_OK || features.has_animation == 0)
        return std::nullopt;
    require_image_size(static_cast<std::uint64_t>(features.width),
                       static_cast<std::uint64_t>(features.height));

    const std::unique_ptr<WebPAnimDecoder, decltype(&WebPAnimDecoderDelete)> decoder(
        WebPAnimDecoderNew(&data, nullptr), WebPAnimDecoderDelete);
    std::uint8_t* rgba = nullptr;
    int milliseconds = 0;
    if (!decoder || WebPAnimDecoderGetNext(decoder.get(), &rgba, &milliseconds) == 0)
        throw Error("this WebP animation is damaged or cut short");
    DecodedImage image{{features.width, features.height}};
    for (sw::Rgb& pixel : image.pixels.pixels) {
        pixel = {rgba[0], rgba[1], rgba[2]};
        rgba += 4;
    }
    WebPChunkIterator exif{};
    if (WebPDemuxGetChunk(WebPAnimDecoderGetDemuxer(decoder.get()), "EXIF", 1, &exif) != 0)
        image.exif.assign(reinterpret_cast<const char*>(exif.chunk.bytes), exif.chunk.size);
    WebPDemuxReleaseChunkIterator(&exif);
    return image;
}

}  // namespace slicebank
