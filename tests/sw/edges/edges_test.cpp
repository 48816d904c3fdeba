#include "sw/edges/edges.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sw/common/scene.hpp"
#include "sw/edges/edges_reference.hpp"

namespace slicebank::sw {
namespace {

using Paint = std::function<Rgb(int column, int row)>;

ColourImage painted(int width, int height, const Paint& paint) {
    ColourImage image(width, height);
    for (int row = 0; row < height; ++row) {
        for (int column = 0; column < width; ++column) image.at(column, row) = paint(column, row);
    }
    return image;
}

ColourImage halves(Rgb left, Rgb right) {
    return painted(40, 12, [&](int column, int) { return column < 20 ? left : right; });
}

std::uint8_t level(std::uint_fast64_t value) {
    return static_cast<std::uint8_t>(value);
}

auto marked(const GreyImage& map) {
    return std::ranges::count(map.pixels, 255);
}

TEST(Edges, ConvertsKnownColoursAndFindsNothingInThem) {
    constexpr double pi = std::numbers::pi;
    // By hand, as pi S^2 I h.
    const std::vector<std::pair<Rgb, double>> volumes{{{0, 0, 0}, 0},
                                                      {{90, 90, 90}, 0},
                                                      {{255, 0, 0}, 0},
                                                      {{0, 255, 0}, pi / 9},
                                                      {{0, 0, 255}, 2 * pi / 9},
                                                      {{255, 0, 255}, 5 * pi / 9},
                                                      {{51, 204, 204}, pi * 4 / 9 * 0.6 / 2}};
    for (const auto& [colour, volume] : volumes) {
        const Edges edges = find_edges(halves(colour, colour));
        EXPECT_NEAR(edges.volume.at(0, 0), volume, 1e-6);
        EXPECT_NEAR(edges.intensity.at(39, 11), (colour.red + colour.green + colour.blue) / 765.0, 1e-6);
        EXPECT_EQ(marked(edges.thick), 0);
    }
}

TEST(Edges, EachPlaneFindsWhatTheOtherCannot) {
    const ColourImage same_intensity = halves({0, 200, 0}, {0, 0, 200});
    const ColourImage greys = halves({20, 20, 20}, {200, 200, 200});
    EXPECT_GT(marked(find_edges(same_intensity, {.use_intensity = false}).thin), 0);
    EXPECT_EQ(marked(find_edges(same_intensity, {.use_volume = false}).thin), 0);
    EXPECT_GT(marked(find_edges(greys, {.use_volume = false}).thin), 0);
    EXPECT_EQ(marked(find_edges(greys, {.use_intensity = false}).thin), 0);
}

TEST(Edges, AStepHasTheMeansOfItsMasksAndThinsToOneColumn) {
    const Edges edges = find_edges(halves({0, 0, 0}, {255, 255, 255}));
    // Along a row, the differences across two pixels add up to twice the step, whatever the blur.
    EXPECT_NEAR(edges.means[2], 3 * 2.0 / 40, 1e-6);
    EXPECT_NEAR(edges.means[3], std::sqrt(8) * 2 / 40, 1e-6);
    EXPECT_EQ(std::count(&edges.thick.at(0, 6), &edges.thick.at(0, 7), 255), 4);
    EXPECT_EQ(std::count(&edges.thin.at(0, 6), &edges.thin.at(0, 7), 255), 1);
}

TEST(Edges, OneLevelOfBlueWrapsTheHueAsFarAsTheBlurReaches) {
    ColourImage image = halves({250, 200, 200}, {250, 200, 200});
    ++image.at(20, 6).blue;
    const Edges edges = find_edges(image, {.sigma = 0.7});
    EXPECT_EQ(std::ranges::count_if(edges.volume.pixels, [](float volume) { return volume > 0.01; }), 7 * 7);
}

TEST(EdgeCheck, PassesImagesFullOfTiesAtAnySizeAndSetting) {
    std::mt19937_64 random(3);
    const std::vector<Paint> paints{
        [&](int, int) {
            return Rgb{level(random()), level(random()), level(random())};
        },
        [&](int, int) {
            return Rgb{255, level(random() % 16 / 15), level(random() % 16 / 15)};
        },
        [&](int, int) {
            return Rgb{level(random() % 2), level(random() % 2), level(random() % 2)};
        },
        [](int x, int y) {
            return (x + y) % 2 == 0 ? Rgb{255, 200, 0} : Rgb{255, 0, 200};
        },
        [](int x, int y) {
            return Rgb{255, static_cast<std::uint8_t>(x), static_cast<std::uint8_t>(y)};
        },
        [](int x, int) {
            return Rgb{0, static_cast<std::uint8_t>(3 * x), 0};
        }};
    for (std::size_t trial = 0; trial < 300; ++trial) {
        const ColourImage image = painted(static_cast<int>(1 + random() % 40),
                                          static_cast<int>(1 + random() % 40), paints[trial % paints.size()]);
        const EdgeOptions options{
            .sigma = std::array{min_sigma, 0.334, 0.5, 1.0, 2.5, max_sigma}.at(random() % 6),
            .k_volume = static_cast<double>(random() % 3),
            .k_intensity = static_cast<double>(random() % 3),
            .thinning = static_cast<int>(random() % 6)};
        EXPECT_EQ(check_edges(image, options, find_edges(image, options)).mismatch, std::nullopt) << trial;
    }
}

TEST(EdgeCheck, AgreesOnRedWithSpecksThatCancel) {
    std::mt19937_64 random(4);
    const ColourImage image = painted(256, 256, [&](int, int) {
        const auto noisy = [&] { return level(random() % 40 == 0 ? 103 : 100); };
        return Rgb{250, noisy(), noisy()};
    });
    const Edges edges = find_edges(image);
    ASSERT_GT(marked(edges.thin), 4000) << "too few edges for a thousandth of them to mean anything";
    EXPECT_LE(check_edges(image, {}, edges).differing_pixels, marked(edges.thin) / 1000);
}

TEST(EdgeCheck, FindsTheSameFirstFaultOnAnyNumberOfThreads) {
    const ColourImage scene = drawn_scene();
    Edges edges = find_edges(scene);
    for (const int row : {scene.height - 2, 2}) edges.thick.at(1, row) ^= 255U;
    const EdgeCheck alone = check_edges(scene, {}, edges);
    const EdgeCheck together = check_edges(scene, {}, edges, {}, 3);
    EXPECT_THAT(together.mismatch.value_or(""), testing::HasSubstr("at column 1, row 2"));
    EXPECT_EQ(together.differing_before_thinning, alone.differing_before_thinning);
    EXPECT_EQ(together.differing_pixels, alone.differing_pixels);
    EXPECT_EQ(together.plane_error, alone.plane_error);
}

TEST(EdgeCheck, CatchesAFaultInEachStage) {
    const ColourImage image = halves({250, 20, 20}, {0, 0, 100});
    const Edges right = find_edges(image);
    ASSERT_EQ(check_edges(image, {}, right).mismatch, std::nullopt);
    const std::vector<std::pair<std::function<void(Edges&)>, std::string>> faults{
        {[](Edges& edges) { edges.intensity.at(3, 4) += 0.001F; }, "off by 0.001000 at column 3, row 4"},
        {[](Edges& edges) { edges.volume.at(3, 4) = std::nanf(""); }, "off by nan"},
        // The far side of the wrap, where G equals B and there is no doubt.
        {[](Edges& edges) { edges.volume.at(3, 4) = 0.7510F; }, "at column 3, row 4"},
        {[](Edges& edges) { edges.means[1] *= 1.001F; }, "a mean magnitude"},
        {[](Edges& edges) { edges.thick.at(1, 2) = 255; }, "false edge at column 1, row 2"},
        {[](Edges& edges) { edges.thick.at(20, 2) = 0; }, "missing at column 20, row 2"},
        {[](Edges& edges) { edges.thin.at(39, 11) = 255; }, "thinning differs at column 39, row 11"}};
    for (const auto& [corrupt, message] : faults) {
        Edges wrong = right;
        corrupt(wrong);
        EXPECT_THAT(check_edges(image, {}, wrong).mismatch.value_or(""), testing::HasSubstr(message));
    }
}

TEST(EdgeCheck, CountsThePixelsThatDiffer) {
    const ColourImage scene = drawn_scene();
    Edges edges = find_edges(scene);
    EXPECT_EQ(check_edges(scene, {}, edges).differing_pixels, 0);
    edges.thin.at(0, 0) = edges.thin.at(5, 0) = 255;
    EXPECT_EQ(check_edges(scene, {}, edges).differing_pixels, 2);
}

}  // namespace
}  // namespace slicebank::sw
