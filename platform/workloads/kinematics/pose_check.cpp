#include "platform/workloads/kinematics/pose_check.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include <fmt/core.h>

#include "platform/report/layout.hpp"

namespace slicebank::kinematics {
namespace {

void add_row(std::string& csv, const ik::Pose& pose) {
    for (const double joint : pose.elbow) fmt::format_to(std::back_inserter(csv), "{:.9f},", joint);
    for (const double joint : pose.shoulder) fmt::format_to(std::back_inserter(csv), "{:.9f},", joint);
    csv.append(ik::status_names.at(static_cast<std::size_t>(pose.status))).push_back('\n');
}

}  // namespace

void PoseCheck::take(const ik::Vector& target, ik::Pose pose) {
    ++points_;
    if (keeps_rows_) add_row(raw_csv_, pose);
    if (pose.status != ik::Status::ok) {
        pose = {.status = has_status(arm_, target, pose.status) ? pose.status : ik::Status::inexact};
    } else if (const ik::Deviation found = deviation(arm_, target, pose); found.share_of_tolerance() <= 1) {
        worst_wrist_ = std::max(worst_wrist_, found.wrist);
    } else {
        if (std::isinf(found.share_of_tolerance())) pose = {};
        pose.status = ik::Status::inexact;
    }
    const auto status = static_cast<std::size_t>(pose.status);
    if (++counts_.at(status) == 1 && pose.status == ik::Status::inexact) first_inexact_ = points_;
    if (keeps_rows_) add_row(csv_, pose);
}

void PoseCheck::account(Report& report) const {
    constexpr double metres_in_unit = 0.1;
    std::vector<Report::Result> results{{"points", points_}};
    for (std::size_t i = 0; i < counts_.size(); ++i)
        results.push_back({std::string(ik::status_names.at(i)), counts_.at(i)});
    results.push_back({"worst_wrist_error", worst_wrist_ * metres_in_unit, "m"});
    report.results.insert(report.results.begin(), results.begin(), results.end());
    report.notes.emplace_back(
        "Agreeing means checked by forward kinematics: each ok pose puts the wrist within 1/16 mm of its "
        "target.");
    if (2 * counts_.at(static_cast<std::size_t>(ik::Status::unreachable)) > points_) {
        report.notes.push_back(
            fmt::format("Most targets are unreachable. Lengths are in units of 100 mm, and this arm reaches "
                        "from {:g} to {:g}.",
                        arm_.least_reach(), arm_.reach()));
    }

    const std::int64_t inexact = counts_.at(static_cast<std::size_t>(ik::Status::inexact));
    if (inexact <= points_ / 1000) return;
    report.mismatch = fmt::format("{} of {} poses fail the forward check, first that of target {}",
                                  with_separators(inexact), with_separators(points_), first_inexact_);
}

}  // namespace slicebank::kinematics
