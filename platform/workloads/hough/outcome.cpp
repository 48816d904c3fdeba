#include "platform/workloads/hough/outcome.hpp"

#include <iterator>

#include <fmt/core.h>

#include "platform/io/image_file.hpp"
#include "platform/io/terminal.hpp"
#include "platform/run/on_host.hpp"
#include "platform/workloads/hough/peaks.hpp"
#include "platform/workloads/hough/pictures.hpp"

namespace slicebank::hough {
namespace {

constexpr const char* overlay_file = "overlay.png";
constexpr const char* points_file = "points.png";
constexpr const char* vote_map_file = "votes.png";
constexpr const char* votes_file = "votes.csv";
constexpr const char* lines_file = "lines.csv";

std::string votes_csv(const sw::Votes& votes) {
    std::string text = "theta,rho,votes\n";
    for (const sw::Line cell : votes.lines(1)) {
        fmt::format_to(std::back_inserter(text), "{},{},{}\n", cell.theta, cell.rho, votes.at(cell));
    }
    return text;
}

std::string lines_csv(std::span<const sw::Line> lines) {
    std::string text = "theta,rho\n";
    for (const auto [theta, rho] : lines) fmt::format_to(std::back_inserter(text), "{},{}\n", theta, rho);
    return text;
}

}  // namespace

std::vector<std::string> file_names() {
    return {overlay_file, points_file, vote_map_file, votes_file, lines_file};
}

Transform with_picked_lines(sw::Votes votes, const Frame& frame, const Job& job, Report& report) {
    Report picking;
    std::vector<sw::Line> lines = timed_on_host(picking, [&] { return votes.lines(frame.threshold); });
    if (job.device.kind() == DeviceKind::host) {
        report.seconds += picking.seconds;
    } else {
        report.left_out.push_back({"picking the lines", picking.seconds, true});
    }
    Transform transform{std::move(votes), std::move(lines)};
    report.mismatch = first_difference(frame, transform);
    return transform;
}

void describe_kernel(Report& report, const sw::GpuVotes& cast) {
    report.results.insert(report.results.begin(), {{"blocks_per_angle", std::int64_t{cast.blocks_per_angle}},
                                                   {"histogram_bytes", std::int64_t{cast.histogram_bytes}}});
}

void add_lines(Outcome& outcome, const Job& job, sw::ColourImage photograph, const sw::GreyImage& edge_map,
               const Frame& frame, const Transform& transform) {
    Report& report = outcome.report;
    const std::vector<sw::Line> drawn = distinct_lines(transform.lines, transform.votes);
    report.results.insert(report.results.begin(),
                          {{"points", std::ssize(frame.points)},
                           {"lines", std::ssize(transform.lines)},
                           {"lines_dropped", static_cast<std::int64_t>(transform.lines_dropped)},
                           {"lines_drawn", std::ssize(drawn)}});
    if (job.wants_files) {
        show_step("drawing the pictures");
        outcome.files.push_back(png_file(overlay_file, overlay(std::move(photograph), drawn)));
        outcome.files.push_back(png_file(points_file, edge_map));
        outcome.files.push_back(png_file(vote_map_file, vote_map(transform.votes, drawn)));
        outcome.files.push_back({votes_file, votes_csv(transform.votes)});
        outcome.files.push_back({lines_file, lines_csv(transform.lines)});
    }
}

}  // namespace slicebank::hough
