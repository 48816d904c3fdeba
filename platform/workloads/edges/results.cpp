#include "platform/workloads/edges/results.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "platform/io/image_file.hpp"
#include "platform/io/terminal.hpp"
#include "platform/workloads/edges/hardware/formulas.hpp"
#include "platform/workloads/edges/settings.hpp"

namespace slicebank::edges {

void add_edges(Outcome& outcome, const Job& job, const sw::ColourImage& image, const sw::Edges& found) {
    constexpr double usual_agreement = 99.8;
    show_step("checking in double precision");
    Report& report = outcome.report;
    const bool fixed_point = applies(DeviceKind::fpga, job.device.kind());
    const sw::EdgeTolerance tolerance = fixed_point ? fixed_point_tolerance : sw::EdgeTolerance{};
    const sw::EdgeCheck check =
        sw::check_edges(image, options_of(job.settings), found, tolerance, job.threads);
    if (check.mismatch) report.mismatch = fmt::format("against the CPU reference, {}.", *check.mismatch);
    const double agreement = 100 - 100 * static_cast<double>(check.differing_before_thinning) /
                                       static_cast<double>(image.pixels.size());
    if (fixed_point && !check.mismatch && agreement < usual_agreement) {
        report.notes.push_back(fmt::format(
            "Every stage is within its tolerance, yet only {:.2f} % of the pixels agree with double "
            "precision: many lie within rounding of a threshold, or of the hue's wrap.",
            agreement));
    }
    report.results.insert(report.results.begin(),
                          {{"pixels", std::ssize(image.pixels)},
                           {"mean_m1_volume", double{found.means[0]}},
                           {"mean_m2_volume", double{found.means[1]}},
                           {"mean_m1_intensity", double{found.means[2]}},
                           {"mean_m2_intensity", double{found.means[3]}},
                           {"before_thinning", std::ranges::count(found.thick.pixels, 255), "pixels"},
                           {"edge_pixels", std::ranges::count(found.thin.pixels, 255), "pixels"},
                           {"thick_agreement", agreement, "%"},
                           {"differing_pixels", static_cast<std::int64_t>(check.differing_pixels), "pixels"},
                           {"plane_error", check.plane_error},
                           {"plane_tolerance", tolerance.plane}});
    if (job.wants_files) outcome.files.push_back(png_file(edges_file, found.thin));
}

}  // namespace slicebank::edges
