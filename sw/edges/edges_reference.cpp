#include "sw/edges/edges_reference.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sw/common/rows.hpp"

namespace slicebank::sw {
namespace {

using Mismatch = std::optional<std::string>;

/// R + G + B, R - G, G - B and |G - B|. Unlike the channels, these stay exactly flat or 0 where they should.
using Colour = std::array<double, 4>;

/// M1 and M2 of volume, then of intensity.
using Magnitudes = std::array<double, 4>;

struct Planes {
    Image<double> volume;
    Image<double> intensity;
    /// The volume on the other side of the hue's wrap, where a run cannot tell the side.
    Image<float> wrapped_volume;
};

template <class Pixel>
const Pixel& nearest(const Image<Pixel>& image, int column, int row) {
    return image.at(std::clamp(column, 0, image.width - 1), std::clamp(row, 0, image.height - 1));
}

std::string at_pixel(int column, int row) {
    return " at column " + std::to_string(column) + ", row " + std::to_string(row);
}

class Blur {
public:
    explicit Blur(double sigma) : radius_(static_cast<int>(std::ceil(3 * sigma))) {
        for (int i = -radius_; i <= radius_; ++i) bell_.push_back(std::exp(-0.5 * (i / sigma) * (i / sigma)));
        double total = 0;
        for (const double weight : bell_) total += weight;
        for (double& weight : bell_) weight /= total;
    }

    template <class ColourAt>
    Colour around(int centre, ColourAt colour_at) const {
        Colour sum{};
        int position = centre - radius_;
        for (const double weight : bell_) {
            const Colour colour = colour_at(position++);
            for (std::size_t part = 0; part < sum.size(); ++part) sum[part] += weight * colour[part];
        }
        return sum;
    }

private:
    int radius_;
    std::vector<double> bell_;
};

Colour colour_of(Rgb pixel) {
    const double red = pixel.red;
    const double green = pixel.green;
    const double blue = pixel.blue;
    return {red + green + blue, red - green, green - blue, std::abs(green - blue)};
}

void convert_pixel(const Colour& colour, const EdgeTolerance& tolerance, Planes& planes, int column,
                   int row) {
    const auto [sum, red_green, green_blue, spread] = colour;
    const double red_blue = red_green + green_blue;
    const double intensity = planes.intensity.at(column, row) = sum / 3 / 255;
    const double root = std::sqrt(std::max(0.0, red_green * red_green + red_blue * green_blue));
    if (intensity == 0 || root == 0) return;

    const double green = (sum - red_green + green_blue) / 3;
    const double saturation = 1 - std::min({green + red_green, green, green - green_blue}) / 255 / intensity;
    const double angle = std::acos(std::clamp((red_green + red_blue) / 2 / root, -1.0, 1.0));
    const double share = angle / (2 * std::numbers::pi);
    // Differences that cancel exactly still leave their rounding.
    const double hue = green_blue >= -1e-13 * spread ? share : 1 - share;
    const double cylinder = std::numbers::pi * saturation * saturation * intensity;
    // A run rounds G - B, and takes it for 0 when it is under 1/256 of what one pixel could add.
    const double rounding = tolerance.wrap_share * spread + std::min(spread / 128, 1e-6);
    const bool on_the_wrap = spread > 0 && std::abs(green_blue) < rounding + tolerance.wrap_floor;
    planes.volume.at(column, row) = cylinder * hue;
    planes.wrapped_volume.at(column, row) = static_cast<float>(cylinder * (on_the_wrap ? 1 - hue : hue));
}

Planes convert(const ColourImage& image, double sigma, const EdgeTolerance& tolerance, unsigned threads) {
    Planes planes{{image.width, image.height}, {image.width, image.height}, {image.width, image.height}};
    const Blur blur(sigma);
    for_each_row(image.height, threads, [&](int row) {
        Image<Colour> line(image.width, 1);
        for (int column = 0; column < image.width; ++column)
            line.at(column, 0) =
                blur.around(row, [&](int y) { return colour_of(nearest(image, column, y)); });
        for (int column = 0; column < image.width; ++column)
            convert_pixel(blur.around(column, [&](int x) { return nearest(line, x, 0); }), tolerance, planes,
                          column, row);
    });
    return planes;
}

void add(Magnitudes& sums, const Magnitudes& terms) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += terms[i];
}

/// The gradients of two planes.
template <class Real>
struct Gradients {
    const Image<Real>& volume;
    const Image<Real>& intensity;

    Magnitudes at(int column, int row) const {
        const auto [m1_volume, m2_volume] = prewitt(volume, column, row);
        const auto [m1_intensity, m2_intensity] = prewitt(intensity, column, row);
        return {m1_volume, m2_volume, m1_intensity, m2_intensity};
    }

    Magnitudes means(unsigned threads) const {
        const auto sums_in = [&](int row) {
            Magnitudes sums{};
            for (int column = 0; column < volume.width; ++column) add(sums, at(column, row));
            return sums;
        };
        Magnitudes sums{};
        for (const Magnitudes& row : results_by_row(volume.height, threads, sums_in)) add(sums, row);
        for (double& sum : sums) sum /= static_cast<double>(volume.pixels.size());
        return sums;
    }

    static std::pair<double, double> prewitt(const Image<Real>& plane, int column, int row) {
        static constexpr std::array<std::array<double, 9>, 4> masks{{{-1, 0, 1, -1, 0, 1, -1, 0, 1},
                                                                     {-1, -1, -1, 0, 0, 0, 1, 1, 1},
                                                                     {0, 1, 1, -1, 0, 1, -1, -1, 0},
                                                                     {1, 1, 0, 1, 0, -1, 0, -1, -1}}};
        std::array<double, 4> sums{};
#pragma GCC unroll 9
        for (int cell = 0; cell < 9; ++cell) {
            // Taken from the centre, so that a flat plane gives exactly 0.
            const double value =
                double{nearest(plane, column + cell % 3 - 1, row + cell / 3 - 1)} - plane.at(column, row);
            for (std::size_t i = 0; i < sums.size(); ++i)
                sums[i] += masks[i][static_cast<std::size_t>(cell)] * value;
        }
        return {std::sqrt(sums[0] * sums[0] + sums[1] * sums[1]),
                std::sqrt(sums[2] * sums[2] + sums[3] * sums[3])};
    }
};

/// How far magnitude `i` may be off.
double slack(const Magnitudes& magnitudes, std::size_t i, const EdgeTolerance& tolerance) {
    return tolerance.gradient_share * (magnitudes.at(i) + magnitudes.at(i ^ 1U)) +
           tolerance.gradient_floor * (i < 2 ? std::numbers::pi : 1);
}

/// With each magnitude moved by `bias` times its slack.
bool is_edge(const Magnitudes& here, const Magnitudes& means, const EdgeOptions& options, double bias = 0,
             const EdgeTolerance& tolerance = {}) {
    const auto above = [&](std::size_t i, double factor) {
        return here.at(i) + bias * slack(here, i, tolerance) > factor * means.at(i);
    };
    return (options.use_volume && (above(0, options.k_volume) || above(1, options.k_volume))) ||
           (options.use_intensity && (above(2, options.k_intensity) || above(3, options.k_intensity)));
}

/// The conditions of Guo and Hall's algorithm A1, on their neighbours x1 to x8.
bool is_deleted(const GreyImage& map, int column, int row, bool second_pass) {
    const auto x = [&](std::size_t k) {
        static constexpr std::array<std::array<int, 2>, 8> steps{
            {{1, 0}, {1, -1}, {0, -1}, {-1, -1}, {-1, 0}, {-1, 1}, {0, 1}, {1, 1}}};
        const auto [across, down] = steps.at((k - 1) % 8);
        return map.contains(column + across, row + down) && map.at(column + across, row + down) != 0;
    };
    int crossings = 0;
    int n1 = 0;
    int n2 = 0;
    for (std::size_t k = 1; k <= 4; ++k) {
        crossings += static_cast<int>(!x(2 * k - 1) && (x(2 * k) || x(2 * k + 1)));
        n1 += static_cast<int>(x(2 * k - 1) || x(2 * k));
        n2 += static_cast<int>(x(2 * k) || x(2 * k + 1));
    }
    const bool held = second_pass ? x(5) && (x(6) || x(7) || !x(4)) : x(1) && (x(2) || x(3) || !x(8));
    return crossings == 1 && std::min(n1, n2) >= 2 && std::min(n1, n2) <= 3 && !held;
}

GreyImage after_pass(const GreyImage& map, bool second_pass, unsigned threads) {
    GreyImage next = map;
    for_each_row(map.height, threads, [&](int row) {
        for (int column = 0; column < map.width; ++column) {
            if (map.at(column, row) != 0 && is_deleted(map, column, row, second_pass))
                next.at(column, row) = 0;
        }
    });
    return next;
}

GreyImage thinned(GreyImage map, int rounds, unsigned threads) {
    for (int round = 0; round < rounds; ++round) {
        GreyImage next = after_pass(after_pass(map, false, threads), true, threads);
        if (next == map) break;
        map = std::move(next);
    }
    return map;
}

GreyImage thresholded(const Planes& planes, const EdgeOptions& options, unsigned threads) {
    const Gradients<double> gradients{planes.volume, planes.intensity};
    const Magnitudes means = gradients.means(threads);
    GreyImage map(planes.volume.width, planes.volume.height);
    for_each_row(map.height, threads, [&](int row) {
        for (int column = 0; column < map.width; ++column)
            map.at(column, row) = is_edge(gradients.at(column, row), means, options) ? 255 : 0;
    });
    return map;
}

void check_planes(const Planes& planes, const Edges& found, double tolerance, EdgeCheck& check) {
    for (int row = 0; row < found.volume.height; ++row) {
        for (int column = 0; column < found.volume.width; ++column) {
            const double volume = found.volume.at(column, row);
            for (const double error :
                 {std::min(std::abs(volume - planes.volume.at(column, row)),
                           std::abs(volume - planes.wrapped_volume.at(column, row))),
                  std::abs(found.intensity.at(column, row) - planes.intensity.at(column, row))}) {
                check.plane_error = std::max(check.plane_error, error);
                if (error <= tolerance || check.mismatch) continue;
                check.mismatch =
                    "volume or intensity is off by " + std::to_string(error) + at_pixel(column, row);
            }
        }
    }
}

Mismatch check_thresholds(const Edges& found, const EdgeOptions& options, const EdgeTolerance& tolerance,
                          unsigned threads) {
    const Gradients<float> gradients{found.volume, found.intensity};
    const Magnitudes means = gradients.means(threads);
    const Magnitudes found_means{found.means[0], found.means[1], found.means[2], found.means[3]};
    for (std::size_t i = 0; i < means.size(); ++i) {
        if (std::abs(found_means.at(i) - means.at(i)) <= slack(means, i, tolerance)) continue;
        return "a mean magnitude is " + std::to_string(found_means.at(i)) + ", not " +
               std::to_string(means.at(i));
    }
    const auto first_in = [&](int row) -> Mismatch {
        for (int column = 0; column < found.thick.width; ++column) {
            const bool marked = found.thick.at(column, row) != 0;
            if (is_edge(gradients.at(column, row), found_means, options, marked ? 1 : -1, tolerance) ==
                marked)
                continue;
            return (marked ? "there is a false edge" : "an edge is missing") + at_pixel(column, row);
        }
        return std::nullopt;
    };
    for (const Mismatch& mismatch : results_by_row(found.thick.height, threads, first_in)) {
        if (mismatch) return mismatch;
    }
    return std::nullopt;
}

Mismatch check_thinning(const GreyImage& found, const GreyImage& expected) {
    const auto index = std::ranges::mismatch(found.pixels, expected.pixels).in1 - found.pixels.begin();
    if (index == std::ssize(found.pixels)) return std::nullopt;
    return "thinning differs" +
           at_pixel(static_cast<int>(index % found.width), static_cast<int>(index / found.width));
}

}  // namespace

EdgeCheck check_edges(const ColourImage& image, const EdgeOptions& options, const Edges& found,
                      const EdgeTolerance& tolerance, unsigned threads) {
    EdgeCheck check;
    const Planes planes = convert(image, options.sigma, tolerance, threads);
    const GreyImage thick = thresholded(planes, options, threads);
    const GreyImage thin = thinned(thick, options.thinning, threads);
    for (std::size_t i = 0; i < thin.pixels.size(); ++i) {
        if (thick.pixels[i] != found.thick.pixels[i]) ++check.differing_before_thinning;
        if (thin.pixels[i] != found.thin.pixels[i]) ++check.differing_pixels;
    }

    check_planes(planes, found, tolerance.plane, check);
    if (!check.mismatch) check.mismatch = check_thresholds(found, options, tolerance, threads);
    if (!check.mismatch)
        check.mismatch = check_thinning(
            found.thin, found.thick == thick ? thin : thinned(found.thick, options.thinning, threads));
    return check;
}

}  // namespace slicebank::sw
