// No expression here has two operands that record: C++ leaves their order open, and it numbers the cells.
#include "platform/workloads/edges/hardware/formulas.hpp"

#include <array>
#include <cmath>

#include <fmt/core.h>

namespace slicebank::edges {
namespace {

using dataflow::Expr;

/// The widest operands of one DSP slice, and the widest word of a line buffer.
constexpr unsigned a_port = 24;
constexpr unsigned b_port = 17;
constexpr unsigned ram_word = 18;

constexpr std::array magnitude_names{"m1_volume", "m2_volume", "m1_intensity", "m2_intensity"};

constexpr dataflow::Function atan_in_turns{"atan",
                                           [](double x) { return std::atan(x) / (2 * std::numbers::pi); }};

std::vector<Expr> taps_of(Formula& formula, std::string_view name, int count, Format format) {
    std::vector<Expr> taps;
    taps.reserve(static_cast<std::size_t>(count));
    for (int tap = 0; tap < count; ++tap)
        taps.push_back(formula.input(fmt::format("{}{}", name, tap), format));
    return taps;
}

/// From the outermost tap to the middle one.
std::vector<double> blur_weights(double sigma) {
    std::vector<double> weights;
    double total = 0;
    for (int offset = blur_radius(sigma); offset >= 0; --offset)
        total += (offset == 0 ? 1 : 2) * weights.emplace_back(std::exp(-0.5 * std::pow(offset / sigma, 2)));
    for (double& weight : weights) weight /= total;
    return weights;
}

/// A tree of adders.
Expr sum_of(Formula& formula, std::vector<Expr> terms, unsigned digits) {
    for (std::size_t next = 0; next + 1 < terms.size(); next += 2)
        terms.push_back(formula.cut(terms[next] + terms[next + 1], digits));
    return terms.back();
}

/// atan2(sqrt 3 (G - B), 2R - G - B) as a part of a turn, folded into the first eighth and back.
Expr hue_of(Formula& f, Expr red, Expr green, Expr blue) {
    // Differences that cancel leave this much rounding, which must not wrap the hue.
    constexpr double tie = 0x1p-15;
    const Expr over_blue = red - blue;
    const Expr towards_red = red - green + over_blue;
    const Expr x = f.cut(abs(towards_red), ram_word);
    const Expr y = f.cut(f.cut(abs(green - blue), a_port) * std::numbers::sqrt3, ram_word);
    const Expr longer = maximum(maximum(x, y), 0x1p-9);
    const Expr slope = f.cut(within(minimum(x, y) / longer, 0, 1), b_port);
    const Expr eighth = f.cut(table(atan_in_turns, slope), b_port - 1);
    const Expr steep = 0.25 - eighth;
    const Expr quarter = select(x < y, steep, eighth);
    const Expr backward = 0.5 - quarter;
    const Expr half = select(towards_red < 0, backward, quarter);
    const Expr below = 1 - half;
    return f.cut(select(green - blue < -tie, below, half), b_port);
}

/// Most gradients are small, and their squares would fall off a word. So a small pair is shifted up before
/// it is squared, and its root down again.
Expr length_of(Formula& f, Expr first, Expr second) {
    constexpr double gain = 64;
    constexpr unsigned magnitude = 21;
    const Expr second_size = abs(second);
    const Expr is_small = maximum(abs(first), second_size) < 1024 / gain;
    const auto squared = [&](Expr gradient) {
        const Expr scaled = select(is_small, gradient * gain, gradient);
        f.cut(within(scaled, -3 * full_plane, 3 * full_plane), b_port);
        return scaled * scaled;
    };
    const Expr second_square = squared(second);
    // Where one mask gives its most, 3, the other gives at most 1.
    const Expr root =
        f.cut(sqrt(within(squared(first) + second_square, 0, 10 * full_plane * full_plane)), b_port);
    return f.cut(select(is_small, root / gain, root), magnitude);
}

}  // namespace

int blur_radius(double sigma) {
    return static_cast<int>(std::ceil(3 * sigma));
}

void write_blur(Formula& formula, Format taps, double sigma, unsigned digits) {
    constexpr unsigned partial_sum = 28;
    const std::vector<double> weights = blur_weights(sigma);
    for (const char* const channel : {"red", "green", "blue"}) {
        const std::vector<Expr> in = taps_of(formula, channel, 2 * blur_radius(sigma) + 1, taps);
        std::vector<Expr> products;
        for (std::size_t near = 0; near < weights.size(); ++near) {
            const std::size_t far = in.size() - 1 - near;
            const Expr pair = near == far ? in[near] : in[near] + in[far];
            products.push_back(formula.cut(pair * weights[near], partial_sum));
        }
        formula.output(channel, formula.cut(sum_of(formula, std::move(products), partial_sum), digits));
    }
}

// With S = colour / sum and I = sum, the volume S^2 I h is colour S h.
void write_conversion(Formula& formula, Format channels) {
    const Expr red = formula.input("red", channels);
    const Expr green = formula.input("green", channels);
    const Expr blue = formula.input("blue", channels);
    const Expr sum = red + green + blue;
    const Expr least = minimum(minimum(red, green), blue);
    const Expr colour = formula.cut(maximum(sum - (least + 2 * least), 0), ram_word);
    const Expr intensity = formula.cut(maximum(sum, 0x1p-8), ram_word);
    const Expr saturation = named("saturation", formula.cut(within(colour / intensity, 0, 1), b_port));
    const Expr hue = named("hue", hue_of(formula, red, green, blue));
    const Expr volume = formula.cut(formula.cut(colour * saturation, a_port) * hue, ram_word);
    formula.output("volume", formula.cut(maximum(volume, 0), ram_word));
    formula.output("intensity", intensity);
}

// Each gradient is the difference of two sums, so that a flat plane gives exactly 0.
void write_gradients(Formula& formula, Format planes) {
    enum Tap : std::size_t { nw, n, ne, w, middle, e, sw, s, se };
    const auto* name = magnitude_names.begin();
    for (const char* const plane : {"volume", "intensity"}) {
        const std::vector<Expr> at = taps_of(formula, plane, 9, planes);
        const auto gradient = [&](std::array<Tap, 3> to, std::array<Tap, 3> from) {
            const Expr before = at[from[0]] + at[from[1]] + at[from[2]];
            return at[to[0]] + at[to[1]] + at[to[2]] - before;
        };
        const Expr southward = gradient({sw, s, se}, {nw, n, ne});
        formula.output(*name++, length_of(formula, gradient({ne, e, se}, {nw, w, sw}), southward));
        const Expr northwestward = gradient({nw, n, w}, {se, s, e});
        formula.output(*name++, length_of(formula, gradient({ne, e, n}, {sw, s, w}), northwestward));
    }
}

// Dividing a total by the pixels is a part of its constant factor.
void write_thresholds(Formula& formula, Format magnitudes, Format totals, std::uint32_t pixels,
                      const sw::EdgeOptions& options) {
    // A smaller factor keeps any threshold below a magnitude's last bit.
    constexpr double negligible = 1e-9;
    std::optional<Expr> edge;
    for (std::size_t i = 0; i < magnitude_names.size(); ++i) {
        const std::string_view name = magnitude_names.at(i);
        const Expr magnitude = formula.input(std::string(name), magnitudes);
        const Expr total = formula.input(fmt::format("total_{}", name), totals);
        if (!(i < 2 ? options.use_volume : options.use_intensity)) continue;
        const double factor = i < 2 ? options.k_volume : options.k_intensity;
        const Expr above = magnitude > total * (factor < negligible ? 0 : factor / pixels);
        edge = edge ? maximum(*edge, above) : above;
    }
    formula.output("edge", edge.value_or(0));
}

}  // namespace slicebank::edges
