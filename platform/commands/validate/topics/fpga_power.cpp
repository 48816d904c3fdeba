// Vivado's power reports, each predicted from a fit to the others, and measurements of one board.
#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/core.h>

#include "platform/commands/validate/fpga/power_fit.hpp"
#include "platform/commands/validate/label.hpp"
#include "platform/commands/validate/topics/topics.hpp"
#include "platform/devices/fpga.hpp"

namespace slicebank::validate {
namespace {

using VivadoReports = std::vector<VivadoReport>;

constexpr const char* vivado_source =
    "Public reports of Vivado (traces/reference/fpga-vivado.csv). These are a vendor tool's estimates, not "
    "measurements";

const std::vector<std::string> activity_parts{"fabric", "luts", "dsp", "bram"};
const std::vector<std::string> dynamic_parts{"clock", "fabric", "luts", "dsp", "bram"};

double watts_in(const PartWatts& watts, const std::vector<std::string>& parts) {
    double sum = 0;
    for (const std::string& part : parts) sum += watts.at(part);
    return sum;
}

template <class Test>
VivadoReports those_of(VivadoReports reports, Test test) {
    std::erase_if(reports, std::not_fn(test));
    return reports;
}

const char* device_of_family(bool is_7_series) {
    return is_7_series ? "zynq7020" : "ultra96";
}

/// A report, and what the reports of its family from other origins make of its design.
class HeldOut {
public:
    HeldOut(const VivadoReport& report, std::string name, const VivadoReports& all)
        : report_(report), name_(std::move(name)), others_(those_of(all, [&](const VivadoReport& other) {
              return other.origin != report.origin && other.is_7_series() == report.is_7_series();
          })) {
        fpga::Costs costs =
            fitted_to(others_, fpga_device::costs(Device::load(device_of_family(report.is_7_series()))));
        costs.static_watts.value = steady("static");
        ours_ = typical_watts(costs, report.size);
        ours_["processor"] = has_processor() ? steady("processor") : 0;
    }

    bool has_processor() const { return report_.watts.at("processor") > 0; }

    Comparison total() const {
        return row("total", watts_in(ours_, dynamic_parts) + watts_in(ours_, {"static", "processor"}),
                   [](const VivadoReport& report) { return report.total_watts; });
    }

    Comparison sum_of(std::string_view title, const std::vector<std::string>& parts) const {
        return row(title, watts_in(ours_, parts),
                   [&](const VivadoReport& report) { return watts_in(report.watts, parts); });
    }

private:
    /// That of the same chip, or else of its family.
    double steady(const std::string& part) const {
        const auto of_part = [&](const VivadoReport& other) { return other.watts.at(part); };
        const auto is_same_chip = [&](const VivadoReport& other) { return other.part == report_.part; };
        return typical_of(those_of(others_, is_same_chip), of_part)
            .value_or(typical_of(others_, of_part).value_or(0));
    }

    Comparison row(std::string_view title, double ours,
                   const std::function<double(const VivadoReport&)>& figure) const {
        return {
            fmt::format("{}, {}", title, name_),
            "W",
            figure(report_),
            vivado_source,
            std::round(1e4 * ours) / 1e4,
            Label::predicted,
            "Each is predicted from its resources and clock, at a typical activity, with costs fitted to the "
            "reports of other authors for its family. Dynamic power is that of clocks, logic, signals, "
            "slices "
            "and RAMs. A total adds static power and a Zynq's processor; Vivado's also has I/O pins and "
            "clock managers, which we leave out. Naive is the median of those other reports.",
            typical_of(others_, figure)};
    }

    VivadoReport report_;
    std::string name_;
    VivadoReports others_;
    PartWatts ours_;
};

std::vector<HeldOut> each_held_out(const VivadoReports& reports) {
    std::vector<HeldOut> all;
    std::map<std::string, unsigned> numbers;
    for (const VivadoReport& report : reports) {
        const bool is_alone = std::ranges::count(reports, report.origin, &VivadoReport::origin) == 1;
        all.emplace_back(
            report, is_alone ? report.origin : fmt::format("{} {}", report.origin, ++numbers[report.origin]),
            reports);
    }
    return all;
}

/// The median size of the error, over the points that have an outside figure.
void add_median(Comparisons& rows, std::string_view title, Comparisons points) {
    std::erase_if(points, [](const Comparison& point) { return point.outside == 0; });
    if (points.empty()) return;
    const auto median_error = [&](std::optional<double> Comparison::*estimate) -> std::optional<double> {
        std::vector<double> sizes;
        for (const Comparison& point : points) {
            if (!(point.*estimate)) return std::nullopt;
            sizes.push_back(100 * std::abs((point.*estimate).value() / point.outside.value() - 1));
        }
        return std::round(10 * median_of(sizes)) / 10;
    };
    Comparison& row = rows.emplace_back(points.front());
    row.quantity = fmt::format("{}, median of {}", title, points.size());
    row.unit = "% off";
    row.outside.reset();
    row.ours = median_error(&Comparison::ours);
    row.naive = median_error(&Comparison::naive);
    row.points = std::move(points);
}

Comparisons vivado_rows(const VivadoReports& reports) {
    const std::vector<HeldOut> held_out = each_held_out(reports);
    const auto sums_of = [&](std::string_view title, const std::vector<std::string>& parts) {
        Comparisons points;
        for (const HeldOut& each : held_out) points.push_back(each.sum_of(title, parts));
        return points;
    };
    Comparisons totals;
    Comparisons without_processor;
    for (const HeldOut& each : held_out) {
        totals.push_back(each.total());
        if (!each.has_processor()) without_processor.push_back(each.total());
    }
    const Comparisons dynamic = sums_of("dynamic", dynamic_parts);

    Comparisons rows;
    add_median(rows, "total power", totals);
    add_median(rows, "chips with no processor", without_processor);
    add_median(rows, "dynamic power", dynamic);
    add_median(rows, "clocks", sums_of("clocks", {"clock"}));
    add_median(rows, "logic and signals", sums_of("logic and signals", {"fabric", "luts"}));
    add_median(rows, "slices", sums_of("slices", {"dsp"}));
    add_median(rows, "RAMs", sums_of("RAMs", {"bram"}));
    append(rows, totals);
    append(rows, dynamic);
    return rows;
}

/// Shows that the device files hold the fit to all reports.
Comparisons constant_rows(const VivadoReports& reports, bool is_7_series) {
    const Device device = Device::load(device_of_family(is_7_series));
    const fpga::Costs ours = fpga_device::costs(device);
    const fpga::Costs fit = fitted_to(
        those_of(reports, [&](const VivadoReport& report) { return report.is_7_series() == is_7_series; }),
        ours);
    const auto row = [&](std::string_view name, Coefficient fpga::Costs::*cost) {
        return Comparison{fmt::format("{} {}", device.name(), name),
                          "",
                          (fit.*cost).value,
                          vivado_source,
                          (ours.*cost).value,
                          label_for(device, "fpga-power/vivado"),
                          "The fit to all reports of its family, beside the device file's constant."};
    };
    return {row("clock_pj", &fpga::Costs::clock_pj), row("fabric_toggle_pj", &fpga::Costs::fabric_toggle_pj),
            row("lut_toggle_pj", &fpga::Costs::lut_toggle_pj),
            row("dsp_operation_pj", &fpga::Costs::dsp_operation_pj),
            row("ram_access_pj", &fpga::Costs::ram_access_pj)};
}

Comparisons zcu102_rows() {
    const char* const source = "Lin and others 2022, on a board (traces/reference/fpga-board.csv)";
    const Device board = Device::load("zcu102");
    const fpga::Costs costs = fpga_device::costs(board);
    Comparisons added;
    std::vector<double> idle;
    for (const auto& [name, size, idle_watts, added_watts] : zcu102_measurements()) {
        idle.push_back(idle_watts);
        added.push_back(
            {name, "W", added_watts, source, watts_in(typical_watts(costs, size), activity_parts),
             label_for(board, "fpga-power/board"),
             "What a design draws more at work than when it idles with its clock running. Its own "
             "activity is unknown, so ours is for the typical one."});
    }
    Comparisons rows;
    add_median(rows, "ZCU102 activity", added);
    rows.push_back(
        {"ZCU102 idle", "W", median_of(idle), source, std::nullopt, Label::not_measured,
         "The source does not say which supply rails it sums, so this sets nothing and has no figure "
         "of ours beside it. It is too small to include the processor."});
    return rows;
}

}  // namespace

Comparisons fpga_power_rows() {
    const VivadoReports reports = vivado_reports();
    Comparisons rows = vivado_rows(reports);
    append(rows, zcu102_rows());
    append(rows, constant_rows(reports, /*is_7_series=*/true));
    append(rows, constant_rows(reports, /*is_7_series=*/false));
    return rows;
}

Claims fpga_power_claims() {
    return {
        {.model = "FPGA power, total",
         .against = "Vivado's estimates",
         .rows = "total power, *",
         .statistic = Statistic::median,
         .caveat =
             "Most of these totals are a Zynq's fixed processor power, so guessing the median does as well."},
        {.model = "FPGA power, no CPU",
         .against = "Vivado's estimates",
         .rows = "chips with no processor, *",
         .statistic = Statistic::median,
         .caveat = "The totals of the chips without a processor. We leave out I/O pins and clock managers.",
         .is_headline = false},
        {.model = "FPGA power, dynamic",
         .against = "Vivado's estimates",
         .rows = "dynamic power, *",
         .statistic = Statistic::median,
         .caveat = "This tests the costs at an assumed activity, and not the counting of toggles."},
        {.model = "FPGA power, activity",
         .against = "a ZCU102's power above idle",
         .rows = "ZCU102 activity, *",
         .statistic = Statistic::median,
         .caveat = "Ours is too high. How often these designs' bits toggle is unknown, so we assume a "
                   "typical rate."}};
}

}  // namespace slicebank::validate
