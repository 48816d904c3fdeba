// The conformal algorithm, its scalar form, and the check of both.
#include "sw/kinematics/kinematics.hpp"

#include <cmath>
#include <numbers>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "platform/workloads/kinematics/pose_check.hpp"
#include "platform/workloads/kinematics/targets_file.hpp"
#include "platform/workloads/kinematics/terms.hpp"
#include "sw/kinematics/kinematics_conformal.hpp"
#include "sw/kinematics/multivector.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/files.hpp"

namespace slicebank::sw::kinematics {
namespace {

constexpr double pi = std::numbers::pi;

/// A quaternion and its negative are the same turn.
double distance(const Pose& a, const Pose& b) {
    double same = 0;
    double opposite = 0;
    for (std::size_t i = 0; i < a.shoulder.size(); ++i) {
        same += std::abs(a.shoulder.at(i) - b.shoulder.at(i));
        opposite += std::abs(a.shoulder.at(i) + b.shoulder.at(i));
    }
    return std::min(same, opposite) + std::abs(a.elbow[0] - b.elbow[0]) + std::abs(a.elbow[1] - b.elbow[1]);
}

TEST(Multivectors, MeasureDistanceByTheInnerProductOfPoints) {
    EXPECT_EQ(inner(Multivector::origin(), Multivector::infinity()).scalar(), -1);
    EXPECT_EQ((Multivector::infinity() * Multivector::infinity()).scalar(), 0);
    EXPECT_EQ(inner(Multivector::point(1, 2, 3), Multivector::point(1, 5, 7)).scalar(), -25.0 / 2);
}

TEST(ScalarForm, AndTheConformalOneMeetTheKnownVectors) {
    struct Known {
        Vector target;
        double swivel;
        Pose pose;
    };
    // The first is the Gaalop compiler's own test case; the others were computed apart from this code.
    const std::vector<Known> vectors{
        {{1.1, 1.1, 1.1}, pi, {{0.705162, -0.709047}, {-0.607577, 0.695991, -0.288289, 0.251667}}},
        {{0.7, -1.2, 0.5}, 0.6, {{0.545964, -0.837808}, {-0.876338, -0.200779, 0.215843, -0.380961}}},
        {{2, 0, 0}, 0.3, {{0.740322, -0.672252}, {-0.590076, -0.389629, -0.197847, -0.678864}}},
        {{-1, 0.5, -1.5}, -2, {{0.692384, -0.721529}, {-0.229245, -0.930884, -0.091149, 0.269431}}},
        {{0.2, 0.1, 0.05}, 1, {{0.076406, -0.997077}, {-0.307213, -0.450207, 0.120653, -0.829685}}}};
    for (const auto& [target, swivel, pose] : vectors) {
        const Arm arm{1.4, 1.3, swivel};
        EXPECT_LT(distance(solve_conformal(arm, target), pose), 3e-6);
        EXPECT_LT(distance(solve_scalar(arm, target), pose), 3e-6);
        EXPECT_LT(deviation(arm, target, pose).share_of_tolerance(), 0.02);
    }
}

TEST(ScalarForm, EqualsTheConformalOneForAnyArm) {
    Targets random({}, 1);
    for (std::uint64_t round = 0; round < 2000; ++round) {
        const Arm arm{0.2 + 3 * random.uniform(), 0.2 + 3 * random.uniform(), 7 * random.uniform() - 3.5};
        const Vector target = Targets(arm, round).next();
        const Pose pose = solve_scalar(arm, target);
        ASSERT_EQ(pose.status, Status::ok);
        ASSERT_LT(distance(pose, solve_conformal(arm, target)), 1e-8);
        ASSERT_LT(deviation(arm, target, pose).share_of_tolerance(), 1e-8);
    }
}

TEST(ScalarForm, GivesTheSameFloatsOnAnyNumberOfThreads) {
    const Arm arm;
    Targets targets(arm, 2);
    Batch alone(1001);
    for (std::size_t i = 0; i < alone.points; ++i) alone.set_target(i, targets.next());
    Batch shared = alone;
    solve_on_cpu(arm, alone, 1);
    solve_on_cpu(arm, shared, 7);
    EXPECT_EQ(shared.joints, alone.joints);
    EXPECT_NEAR(std::hypot(alone.pose(1000).elbow[0], alone.pose(1000).elbow[1]), 1, 1e-6);
}

TEST(DrawnTargets, FillTheShellEvenly) {
    Targets targets({2, 1}, 3);
    double inner_share = 0;
    double cap_share = 0;
    for (int i = 0; i < 40'000; ++i) {
        const Vector target = targets.next();
        ASSERT_NEAR(length(target), 2, 1);
        inner_share += length(target) < 2 ? 1.0 / 40'000 : 0;
        cap_share += target[2] > length(target) / 2 ? 1.0 / 40'000 : 0;
    }
    EXPECT_NEAR(inner_share, 7.0 / 26, 0.01);
    EXPECT_NEAR(cap_share, 0.25, 0.01);
}

TEST(ForwardCheck, LetsNoWrongPoseOrStatusPass) {
    const Arm arm;
    const Vector target{0.7, -1.2, 0.5};
    const Pose right = solve_scalar(arm, target);
    std::vector<Pose> wrong(6, right);
    wrong[0].elbow[1] *= -1;
    wrong[1].shoulder[0] = std::nan("");
    wrong[2] = solve_scalar({1.4, 1.3, arm.swivel + pi}, target);
    wrong[3] = solve_scalar(arm, {0.7, -1.2, 0.5 + 1.1 * tolerance});
    wrong[4].status = Status::unreachable;
    wrong[5].status = Status::on_axis;

    slicebank::kinematics::PoseCheck check(arm, true);
    check.take(target, right);
    for (const Pose& pose : wrong) check.take(target, pose);
    Report report;
    check.account(report);
    EXPECT_EQ(report.mismatch, "6 of 7 poses fail the forward check, first that of target 2");
    EXPECT_THAT(check.take_csv(), testing::Not(testing::ContainsRegex("nan|unreachable")));
    EXPECT_THAT(check.take_raw_csv(), testing::AllOf(testing::ContainsRegex("nan,[^\n]*,ok\n"),
                                                     testing::HasSubstr(",unreachable\n"),
                                                     testing::Not(testing::HasSubstr("inexact"))));
}

TEST(ForwardCheck, AllowsOneInexactPoseInAFullThousand) {
    const Vector target{0.7, -1.2, 0.5};
    for (const int points : {1, 999, 1000}) {
        slicebank::kinematics::PoseCheck check({}, false);
        check.take(target, {});
        for (int i = 1; i < points; ++i) check.take(target, solve_scalar({}, target));
        Report report;
        check.account(report);
        EXPECT_EQ(report.mismatch.has_value(), points < 1000);
    }
}

std::vector<Vector> targets_in(const std::string& bytes) {
    const test::Scratch folder;
    return slicebank::kinematics::read_targets(folder.write("t.csv", bytes));
}

TEST(TargetsFile, IsReadAsPeopleSaveIt) {
    std::string utf16 = "\xff\xfe";
    for (const char letter : std::string("x\ty\tz\r\n1.5\t-2\t0.25\r\n0\t1\t2\r\n")) utf16 += {letter, '\0'};
    const std::vector<std::string> files{
        "x,y,z\n1.5,-2,0.25\n0,1,2",
        "\xef\xbb\xbfX;Y;Z\r\n1,5;-2;0,25\r\n;;\r\n\r\n0;1;2\r\n",
        "Targets of run 3, left arm\t\t\n\nz\tname\tx\ty\n0.25\ta, b\t1.5\t-2\n2\t\t0\t1\n",
        "sep=,\r\"id\", \"Y\" ,\"x\",\"z\",\r\"a,b\",-2,\"1,5\",+.25,\r2, 1 ,0,2e0,\r",
        "# x,y,z\n1.5e+00,-2,0.25\n# the second\n0,1,2\n",
        ",x,y,z\n0,1.5,-2,0.25\n1,0,1,2\n",
        "# x,y,z\nid,x,y,z\n#1,1.5,-2,0.25\n# done, mostly\n#2,0,1,2\n",
        "# columns: id, x, y, z\nLeft arm\nz,y,x\n0.25,-2,1.5\n# padded,,\n2,1,0\n",
        "#,x,y,z\n#1,1.5,-2,0.25\n#2,0,1,2\n",
        "Targets in x y z\nx,y,z\n1.5,-2,0.25\n0,1,2\n",
        "x y z\n 1,5  -2 0.25\n0 1 2\n",
        "# x y z\n1.5 -2 0.25\n# run 2\n0 1 2\n",
        utf16};
    for (const std::string& file : files)
        EXPECT_EQ(targets_in(file), (std::vector<Vector>{{1.5, -2, 0.25}, {0, 1, 2}})) << file;
}

TEST(Terms, NumberTheirNodesAlikeWhicheverOperandIsWorkedOutFirst) {
    using slicebank::kinematics::Term, slicebank::kinematics::Variable;
    using enum dataflow::Op;
    for (const bool starts_left : {true, false}) {
        dataflow::Graph graph;
        const Variable x{dataflow::input(graph, "x", {-1, 1})};
        const Term first = starts_left ? x * x : abs(x);
        const Term second = starts_left ? abs(x) : x * x;
        const Variable difference = starts_left ? first - second : second - first;
        std::vector<dataflow::Op> order;
        for (const dataflow::Node& node : graph.nodes()) order.push_back(node.op);
        EXPECT_THAT(order, testing::ElementsAre(input, absolute, multiply, subtract));
    }
}

TEST(TargetsFile, NamesTheLineOfABadRow) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"x,y,z\n1,2,3\n\n1,5,2,3\n", "t.csv:4: this row is ambiguous"},
        {"x,y,z\r\n1,2\r\n", "t.csv:2: this row has no z"},
        {"x,y,z\n1,,3\n", "t.csv:2: this row has no y"},
        {"x;y;z\n1,2,3\n", "t.csv:2: x must be a finite number, not '1,2,3'"},
        {"x;y;z\n1.234,5;2;3\n", "t.csv:2: x must be"},
        {"x,y,z\n1,nan,3\n", "t.csv:2: y must be"},
        {"x,y,z\n1,2,3 mm\n", "t.csv:2: z must be"},
        {"x,y,z,X\n", "t.csv:1: the header names x, y or z twice"},
        {"a,b,c\n1,2,3\n", "t.csv:2: no header above this row"},
        {"x,y,z\n1,2,3\n#N/A,#N/A,#N/A\n", "t.csv:3: x must be a finite number, not '#N/A'"},
        {"# x,y,z\n#N/A,#N/A,#N/A\n1,2,3\n", "t.csv:2: x must be"},
        {"x,y,z\n#DIV/0!\n", "t.csv:2: x must be"},
        {"x,y,z\n####,,\n", "t.csv:2: x must be"},
        {"id,x,y,z\n#1,1,1\n", "t.csv:2: this row has no z"},
        {"x (mm),y (mm),z (mm)\n1,2,3\n", "t.csv:1: the header has 'x (mm)' for a plain"},
        {"x [m] y [m] z [m]\n1 2 3\n", "t.csv:1: the header has 'x [m]'"},
        {"id;X_mm;Y_mm;Z_mm\na;1;2;3\n", "units of 100 mm"},
        {"Targets\n", "has no header"},
        {"x,y,z\n,,\n", "has no targets"},
        {std::string("PK\3\4\0\0", 6), "it is not text"}};
    for (const auto& bad : cases)
        EXPECT_THAT(test::failure_of([&] { targets_in(bad.first); }), testing::HasSubstr(bad.second));
}

}  // namespace
}  // namespace slicebank::sw::kinematics
