// Floating-point and Lab TIFFs, and animated WebP: each gives the pixels of a plain file, or the real cause.
#include <cmath>

#include "tests/support/cli.hpp"

namespace slicebank::test {
namespace {

class UnusualImages : public Cli {
protected:
    enum Colours : unsigned { grey = 1, rgb = 2, lab = 8 };
    enum Format : unsigned { whole = 1, with_sign = 2, floating = 3 };

    static std::string little(std::size_t value, std::size_t bytes) {
        std::string text;
        for (std::size_t i = 0; i < bytes; ++i) text += static_cast<char>(value >> (8 * i));
        return text;
    }

    /// One row, in one strip.
    template <class Sample>
    std::string tiff(const std::vector<Sample>& samples, Colours colours, Format format,
                     std::size_t orientation = 1) const {
        const std::size_t channels = colours == grey ? 1 : 3;
        const std::string strip(reinterpret_cast<const char*>(samples.data()),
                                samples.size() * sizeof(Sample));
        const std::vector<std::pair<unsigned, std::size_t>> tags{{256, samples.size() / channels},
                                                                 {257, 1},
                                                                 {258, 8 * sizeof(Sample)},
                                                                 {262, colours},
                                                                 {273, 8},
                                                                 {274, orientation},
                                                                 {277, channels},
                                                                 {279, strip.size()},
                                                                 {339, format}};
        std::string file =
            "II" + little(42, 2) + little(8 + strip.size(), 4) + strip + little(tags.size(), 2);
        for (const auto& [tag, value] : tags)
            file += little(tag, 2) + little(3, 2) + little(1, 4) + little(value, 4);
        return folder.write("in.tif", file + little(0, 4));
    }

    /// As red, green and blue. No line reaches the threshold, so the overlay is the image.
    std::vector<int> pixels_of(const std::string& image) const {
        const Finished run = slicebank(
            {"run", "hough", "--on", "host", "--set", "threshold=999", "--input", image, "--out", "out"});
        EXPECT_EQ(run.status, 0) << run.err;
        std::vector<int> levels;
        for (const char level : shell({"gm", "convert", "out/overlay.png", "-depth", "8", "rgb:-"}).out)
            levels.push_back(static_cast<unsigned char>(level));
        return levels;
    }

    void expect_cause(const std::string& image, const std::string& cause) const {
        expect_refusal({"run", "threshold", "--on", "host", "--input", image}, cause);
    }
};

TEST_F(UnusualImages, AFloatingPointTiffRunsFromZeroToOneOrInWholeLevels) {
    const std::vector<int> ramp{0, 0, 0, 51, 51, 51, 255, 255, 255};
    EXPECT_EQ(pixels_of(tiff<float>({0, 0.2F, 1}, grey, floating)), ramp);
    EXPECT_EQ(pixels_of(tiff<double>({1, 0.2, 0}, grey, floating, 2)), ramp);
    EXPECT_EQ(pixels_of(tiff<std::uint16_t>({0, 0x3266, 0x3c00}, grey, floating)), ramp);
    EXPECT_EQ(pixels_of(tiff<float>({0, 51, 255}, grey, floating)), ramp);
    EXPECT_EQ(pixels_of(tiff<std::int32_t>({0, 51, 255}, grey, with_sign)), ramp);
    EXPECT_EQ(pixels_of(tiff<float>({1, 0.2F, 0}, rgb, floating)), (std::vector{255, 51, 0}));
}

TEST_F(UnusualImages, SignedAndWideIntegersAreLevelsOrAreRefused) {
    const std::vector<int> ramp{0, 0, 0, 51, 51, 51, 255, 255, 255};
    EXPECT_EQ(pixels_of(tiff<std::int16_t>({0, 51, 255}, grey, with_sign)), ramp);
    EXPECT_EQ(pixels_of(tiff<std::uint32_t>({0, 51, 255}, grey, whole)), ramp);
    EXPECT_EQ(pixels_of(tiff<std::uint32_t>({0, 0x3333'3333, 0xffff'ffff}, grey, whole)), ramp);
    expect_cause(tiff<std::uint32_t>({0, 1000}, grey, whole), "32-bit values from 0 to 1000");
    expect_cause(tiff<std::int16_t>({-1000, 30'000}, grey, with_sign), "16-bit values from -1000 to 30000");
    expect_cause(tiff<std::int8_t>({-1, 100}, grey, with_sign), "8-bit values from -1 to 100");
}

TEST_F(UnusualImages, OtherValuesAreRefusedAndNotClipped) {
    expect_cause(tiff<float>({-1, 2.5F}, grey, floating),
                 "floating-point values from -1 to 2.5; scale them to 0 to 1");
    expect_cause(tiff<float>({0, std::nanf("")}, grey, floating), "no numbers");
    expect_cause(tiff<std::int32_t>({0, 1000}, grey, with_sign), "32-bit values from 0 to 1000");
    tiff<float>({0, 1}, grey, floating);
    const std::string past_the_end =
        replaced(read("in.tif"), little(273, 2) + little(3, 2) + little(1, 4) + little(8, 2),
                 little(273, 2) + little(3, 2) + little(1, 4) + little(9999, 2));
    expect_cause(folder.write("cut.tif", past_the_end), "damaged or cut short");
}

TEST_F(UnusualImages, LabBecomesSrgb) {
    EXPECT_EQ(pixels_of(tiff<std::uint8_t>({255, 0, 0, 0, 0, 0}, lab, whole)),
              (std::vector{255, 255, 255, 0, 0, 0}));
    // Little CMS gives this for sRGB (128, 8, 127); b is -35.
    const std::vector<int> purple = pixels_of(tiff<std::uint8_t>({77, 55, 221, 77, 55, 221}, lab, whole));
    ASSERT_EQ(purple.size(), 6);
    for (const auto& [channel, level] : {std::pair{0U, 128}, {1U, 8}, {2U, 127}})
        EXPECT_NEAR(purple[channel], level, 3);
}

TEST_F(UnusualImages, AnAnimatedWebpGivesItsFirstFrame) {
    const auto chunk = [](const std::string& name, const std::string& content) {
        return name + little(content.size(), 4) + content;
    };
    const auto frame = [&](const std::string& colour) {
        shell(
            {"gm", "convert", "-size", "2x1", "xc:" + colour, "-define", "webp:lossless=true", "still.webp"});
        const std::string still = read("still.webp");
        return chunk("ANMF", little(1, 6) + little(1, 6) + little(0, 4) + still.substr(still.find("VP8L")));
    };
    // The frames lie 2 pixels from the left of a canvas of 4 x 1.
    const std::string file =
        chunk("RIFF", "WEBP" + chunk("VP8X", little(2, 4) + little(3, 6)) + chunk("ANIM", little(0, 6)) +
                          frame("#ff3300") + frame("#0000ff"));
    EXPECT_EQ(pixels_of(folder.write("in.webp", file)),
              (std::vector{0, 0, 0, 0, 0, 0, 255, 51, 0, 255, 51, 0}));
    expect_cause(folder.write("cut.webp", file.substr(0, 70)), "damaged or cut short");
}

}  // namespace
}  // namespace slicebank::test
