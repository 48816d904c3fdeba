#include "platform/report/html/roofline_view.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "platform/report/html/page.hpp"

namespace slicebank {
namespace {

/// Whole powers of ten, between two places of the drawing.
class LogAxis {
public:
    LogAxis(double least, double most, double from, double to)
        : first_(static_cast<int>(std::floor(std::log10(least)))),
          last_(std::max(static_cast<int>(std::ceil(std::log10(most))), first_ + 1)),
          from_(from),
          to_(to) {}

    double least() const { return std::pow(10, first_); }

    std::string place(double value) const {
        return fmt::format("{:.1f}", std::lerp(from_, to_, (std::log10(value) - first_) / (last_ - first_)));
    }

    Json ticks(std::string (*label)(double)) const {
        constexpr int most_ticks = 7;
        Json all;
        for (int power = first_; power <= last_; power += 1 + (last_ - first_) / most_ticks) {
            Json& tick = all.emplace_back();
            tick["at"] = place(std::pow(10, power));
            tick["label"] = label(std::pow(10, power));
        }
        return all;
    }

private:
    int first_;
    int last_;
    double from_;
    double to_;
};

}  // namespace

Json roofline_view(const Diagnosis::Roofline& roofline) {
    constexpr double width = 320;
    constexpr double height = 180;
    const double peak = roofline.peak_per_second;
    const auto intensity_at = [&](const Diagnosis::Roofline::Slope& slope) {
        return fraction_of(roofline.operations, slope.bytes);
    };
    double least = 1;
    double most = 1;
    for (const Diagnosis::Roofline::Slope& slope : roofline.slopes) {
        const double ridge = peak / slope.peak_bytes_per_second;
        const double own = slope.bytes > 0 ? intensity_at(slope) : ridge;
        least = std::min({least, ridge / 4, own / 1.5});
        most = std::max({most, ridge * 2, own * 1.5});
    }
    const LogAxis x(least, most, 0, width);
    const LogAxis y(std::min(roofline.per_second / 1.5, peak / 30), peak * 1.5, height, 0);
    const std::string per_second = fmt::format("{}/s", roofline.unit);

    Json view;
    view["unit"] = roofline.unit;
    view["caption"] =
        fmt::format("{} in {}: {} of the peak of {}.", figure_text(roofline.per_second, per_second),
                    roofline.title, percent_text(roofline.per_second / peak), figure_text(peak, per_second));
    view["x_ticks"] = x.ticks([](double value) { return fmt::format("{:g}", value); });
    view["y_ticks"] = y.ticks([](double value) { return figure_text(value, " "); });
    view["roof_y"] = y.place(peak);
    view["point_y"] = y.place(roofline.per_second);
    for (const Diagnosis::Roofline::Slope& slope : roofline.slopes) {
        const double bandwidth = slope.peak_bytes_per_second;
        const double start = std::max(x.least(), y.least() / bandwidth);
        Json& drawn = view["slopes"].emplace_back();
        drawn["level"] = slope.name;
        drawn["foot"] = fmt::format("{} {}", x.place(start), y.place(start * bandwidth));
        drawn["ridge_x"] = x.place(peak / bandwidth);
        drawn["point_x"] = slope.bytes > 0 ? x.place(intensity_at(slope)) : "";
        drawn["legend"] = slope.bytes > 0
                              ? fmt::format("{}: {}", slope.title, figure_text(intensity_at(slope), ""))
                              : fmt::format("{}: no traffic", slope.title);
        drawn["hint"] = fmt::format("{} moves at most {}", slope.title, figure_text(bandwidth, "B/s"));
    }
    return view;
}

}  // namespace slicebank
