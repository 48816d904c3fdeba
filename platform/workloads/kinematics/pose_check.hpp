#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "platform/report/report.hpp"
#include "sw/kinematics/arm.hpp"

namespace slicebank::kinematics {

namespace ik = sw::kinematics;

/// Holds each pose against forward kinematics and each status against its target, and keeps the score.
class PoseCheck {
public:
    PoseCheck(const ik::Arm& arm, bool keeps_rows) : arm_(arm), keeps_rows_(keeps_rows) {}

    void take(const ik::Vector& target, ik::Pose pose);

    /// The result differs if more than one in a thousand is inexact.
    void account(Report& report) const;

    /// A target that has no pose gets that of the arm at rest.
    std::string take_csv() { return std::move(csv_); }

    /// What the device gave, before the check changed any value or status.
    std::string take_raw_csv() { return std::move(raw_csv_); }

private:
    ik::Arm arm_;
    bool keeps_rows_;
    std::int64_t points_ = 0;
    std::array<std::int64_t, ik::status_names.size()> counts_{};
    /// Among those that are ok.
    double worst_wrist_ = 0;
    std::int64_t first_inexact_ = 0;
    std::string csv_ = "qe0,qe1,qs0,qs1,qs2,qs3,status\n";
    std::string raw_csv_ = csv_;
};

}  // namespace slicebank::kinematics
