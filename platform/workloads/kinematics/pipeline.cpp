#include "platform/workloads/kinematics/pipeline.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "platform/workloads/kinematics/terms.hpp"
#include "sw/kinematics/kinematics.hpp"

namespace slicebank::kinematics {
namespace {

namespace form = sw::kinematics;

/// Targets that have a pose, half of them where one is hard to find.
class CornerTargets {
public:
    explicit CornerTargets(const form::Arm& arm) : arm_(arm), targets_(arm, 0x5eed'0f'a12e) {}

    void operator()(std::span<double> inputs) {
        form::Vector target{};
        do {
            target = draw();
        } while (!is_well_conditioned(target));
        std::ranges::copy(target, inputs.begin());
    }

private:
    form::Vector draw() {
        form::Vector target = targets_.next();
        double radius = form::length(target);
        if (targets_.uniform() < 0.3) {
            const double closeness = std::exp2(-std::floor(8 * targets_.uniform()));
            target = {target[0] * closeness, target[1] * closeness, target[2]};
        }
        if (targets_.uniform() < 0.3) {
            const double border = targets_.uniform() < 0.5 ? arm_.reach() : arm_.least_reach();
            radius = border + (radius - border) * std::exp2(-std::floor(20 * targets_.uniform()));
        }
        const double scale = radius / form::length(target);
        return {target[0] * scale, target[1] * scale, target[2] * scale};
    }

    /// Near the axis a direction is the ratio of small numbers, and a long arm magnifies its error.
    bool is_well_conditioned(const form::Vector& target) const {
        const double clearance = arm_.axis_radius() * 1.05 * std::sqrt(std::max(1.0, arm_.reach() / 2.7));
        return form::length({target[0], target[1], 0}) > clearance;
    }

    form::Arm arm_;
    form::Targets targets_;
};

}  // namespace

void build_graph(dataflow::Graph& graph, const form::Arm& arm) {
    const dataflow::Range range{-coordinate_limit(arm), coordinate_limit(arm)};
    const Variable x{input(graph, "x", range)};
    const Variable y{input(graph, "y", range)};
    const Variable z{input(graph, "z", range)};
    const auto joints = solve(form::constants_of<double>(arm), x, y, z);
    output(graph, "qe0", joints.qe0.record());
    output(graph, "qe1", joints.qe1.record());
    output(graph, "qs0", joints.qs0.record());
    output(graph, "qs1", joints.qs1.record());
    output(graph, "qs2", joints.qs2.record());
    output(graph, "qs3", joints.qs3.record());
    output(graph, "unreachable", joints.unreachable.record());
    output(graph, "on_axis", joints.on_axis.record());
    output(graph, "elbow_down", joints.elbow_down.record());
}

form::Pose pose_from(std::span<const double> outputs) {
    return form::pose_of({outputs[0], outputs[1], outputs[2], outputs[3], outputs[4], outputs[5],
                          outputs[6] != 0, outputs[7] != 0, outputs[8] != 0});
}

dataflow::Goal forward_goal(const dataflow::Graph& graph, const form::Arm& arm) {
    dataflow::Goal goal{CornerTargets(arm)};
    for (const dataflow::Port& port : graph.outputs()) goal.watched.push_back(port.node);
    goal.error = [arm](const dataflow::Goal::Sample& sample) {
        const form::Vector target{sample.inputs[0], sample.inputs[1], sample.inputs[2]};
        const form::Pose pose = pose_from(sample.fixed);
        const bool answered = pose.status == form::Status::ok || (pose.status == form::Status::elbow_down &&
                                                                  has_status(arm, target, pose.status));
        return answered ? deviation(arm, target, pose).share_of_tolerance()
                        : std::numeric_limits<double>::infinity();
    };
    return goal;
}

}  // namespace slicebank::kinematics
