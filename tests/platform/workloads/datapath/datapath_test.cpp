// The `kinematics` and `datapath` workloads, as a user runs them.
#include <cmath>
#include <map>

#include "tests/support/cli.hpp"
#include "tests/support/trust.hpp"

namespace slicebank::test {
namespace {

class Dataflow : public Cli {
protected:
    Json report_of(const Words& arguments) const {
        const Finished run = slicebank(Words{"run", "--json"} + arguments);
        EXPECT_EQ(run.status, 0) << run.err;
        return Json::parse(run.out);
    }

    /// Without the header.
    std::vector<Words> rows_of(const std::string& file) const {
        const std::vector<Words> rows = read_fields(file);
        return {rows.begin() + 1, rows.end()};
    }

    static std::string example(const std::string& name) {
        return SLICEBANK_SOURCE "/examples/equations/" + name;
    }
};

class Kinematics : public Dataflow, public testing::WithParamInterface<std::string> {};

INSTANTIATE_TEST_SUITE_P(Devices, Kinematics, testing::Values("virtex5", "gtx280", "host"),
                         [](const auto& device) { return device.param; });

TEST_P(Kinematics, ReachesAlmostEveryTargetOfAnyArm) {
    for (const Words& arm : {Words{"phi=3.141592653589793", "d1=1.4", "d2=1.3"},
                             Words{"phi=0", "d1=3", "d2=3"}, Words{"phi=-2", "d1=0.5", "d2=6"}}) {
        const Json report =
            report_of({"kinematics", "--on", GetParam(), "--set", arm[0], "--set", arm[1], "--set", arm[2]});
        EXPECT_GE(report["results"]["ok"], 19'980) << arm[0];
        EXPECT_EQ(report["results"]["inexact"], 0);
        EXPECT_EQ(report["counters"].value("datapath.overflows", 0), 0);
    }
}

TEST_P(Kinematics, MeetsThePublishedVectorAndFlagsWhatHasNoPose) {
    folder.write("t.csv",
                 "x,y,z\n1.1,1.1,1.1\n2.7,0,0\n0.1,0,0\n2.701,0,0\n0.05,0,0\n1e300,-1e300,5\n0,0,0\n0,0,2\n"
                 "1.3,0,-1.4\n");
    const Json report = report_of({"kinematics", "--on", GetParam(), "--input", "t.csv", "--set",
                                   "phi=3.141592653589793", "--out", "out"});
    EXPECT_EQ(report["counters"].value("datapath.overflows", 0), 0);
    EXPECT_THAT(read("out/joints.csv"), testing::StartsWith("qe0,qe1,qs0,qs1,qs2,qs3,status\n"));
    const std::vector<Words> rows = rows_of("out/joints.csv");
    Words statuses;
    for (const Words& row : rows) statuses.push_back(row.at(6));
    EXPECT_EQ(statuses, (Words{"ok", "ok", "ok", "unreachable", "unreachable", "unreachable", "unreachable",
                               "on_axis", "elbow_down"}));
    const std::array published{0.705162, -0.709047, -0.607577, 0.695991, -0.288289, 0.251667};
    for (std::size_t i = 0; i < published.size(); ++i)
        EXPECT_NEAR(std::stod(rows[0][i]), published.at(i), 5e-5);
}

TEST_F(Dataflow, ShowsThePapersPhasesOfPower) {
    const Json report = report_of({"kinematics", "--set", "points=3000", "--out", "out", "--vcd", "w.vcd",
                                   "--signals", "power_mw", "--signals", "nodes.r2"});
    EXPECT_EQ(report["cycles"], 3000 + report["results"]["depth"].get<int>() - 1);
    EXPECT_EQ(report["fits"], true);

    std::map<std::string, std::vector<double>> watts;
    double joules = 0;
    double filling_watt_cycles = 0;
    for (const Json& window : report["power"]["windows"]) {
        const double watt_cycles = window["watts"].get<double>() * window["cycles"].get<double>();
        watts[window["phase"]].push_back(window["watts"]);
        if (window["phase"] != "reset" && window["phase"] != "idle") joules += watt_cycles / 170e6;
        if (window["phase"] == "filling") filling_watt_cycles += watt_cycles;
    }
    EXPECT_NEAR(report["results"]["power_filling"],
                filling_watt_cycles / report["results"]["depth"].get<double>(), 1e-9);
    EXPECT_NEAR(joules / report["power"]["joules"].get<double>(), 1, 1e-9);
    EXPECT_THAT(watts["reset"], testing::Each(testing::DoubleNear(2, 1e-9)));
    EXPECT_THAT(watts["full"], testing::Each(testing::DoubleNear(8.3, 0.15 * 8.3)));
    EXPECT_THAT(watts["idle"], testing::Each(testing::DoubleNear(4.5, 0.15 * 4.5)));
    EXPECT_GT(watts["filling"].back(), watts["filling"].front() + 2);
    EXPECT_LT(watts["draining"].back(), watts["draining"].front() - 2);

    EXPECT_THAT(read("w.vcd"),
                testing::AllOf(HasSubstr(" r2 ["), HasSubstr(" power_mw ["), HasSubstr("b11111010000 ")));
    EXPECT_THAT(read("out/power.svg"), testing::AllOf(HasSubstr(">2.00 W<"), HasSubstr("calibrated")));
    EXPECT_THAT(report["notes"].dump(),
                testing::AllOf(HasSubstr("power is calibrated"), HasSubstr("forward kinematics"),
                               testing::Not(HasSubstr("100 mm"))));
    EXPECT_THAT(read("out/report.html"), HasSubstr("data:image/svg+xml"));
    EXPECT_THAT(read("out/graph.dot"), testing::ContainsRegex("pivot.nadd .*nu3\\.[0-9]+ .*nstage [0-9]+"));
}

TEST_F(Dataflow, SetsTheKinematicsBesideThePaper) {
    const std::map<std::string, Json> rows = checked_rows(slicebank({"validate", "kinematics", "--json"}));
    const auto ours = [&](const char* quantity) { return rows.at(quantity)["ours"].get<double>(); };
    EXPECT_EQ(rows.at("Virtex-5 full")["label"], "calibrated");
    EXPECT_NEAR(ours("FPGA throughput"), 170, 1e-9);
    EXPECT_NEAR(ours("FPGA latency"), ours("Virtex-5 stages") / 170, 1e-9);
    EXPECT_NEAR(ours("GPU energy"), ours("GPU power") * 1000 / ours("GPU throughput"), 0.1);
    EXPECT_EQ(rows.at("GPU throughput")["label"], "predicted");
    EXPECT_THAT(report_of({"threshold", "--on", "gtx280"})["notes"].dump(),
                HasSubstr(stated_error_of(Json::array({rows.at("GPU throughput")}))));
    EXPECT_NEAR(rows.at("GPU power")["error_percent"], 0, 1);
    EXPECT_EQ(ours("bus-limited throughput"), 320);
}

TEST_F(Dataflow, MeetsTheErrorTargetOnEachExample) {
    for (const char* name : {"colour.txt", "complex_product.txt", "normalise.txt", "mixer.txt"}) {
        const Json report = report_of({"datapath", "--input", example(name)});
        EXPECT_LE(report["results"]["worst_error"].get<double>(), 1e-4) << name;
        EXPECT_EQ(report["counters"]["datapath.overflows"], 0);
        EXPECT_EQ(report["cycles"], 10'000 + report["results"]["depth"].get<int>() - 1);
    }
}

TEST_F(Dataflow, WritesOutputsThatAUserCanCheck) {
    report_of({"datapath", "--input", example("complex_product.txt"), "--set", "error=1e-3", "--set",
               "points=500", "--out", "out"});
    EXPECT_THAT(read("out/outputs.csv"), testing::StartsWith("a,b,c,d,re,im\n"));
    const std::vector<Words> rows = rows_of("out/outputs.csv");
    ASSERT_EQ(rows.size(), 500);
    for (const Words& row : rows) {
        const auto at = [&](std::size_t column) { return std::stod(row.at(column)); };
        ASSERT_NEAR(at(4), at(0) * at(2) - at(1) * at(3), 1e-3);
        ASSERT_NEAR(at(5), at(0) * at(3) + at(1) * at(2), 1e-3);
    }
}

TEST_F(Dataflow, CountsTheSameWithAWaveformOrATrigger) {
    const Words run{"datapath", "--input", example("mixer.txt"), "--set", "points=3000"};
    Json plain = report_of(run);
    plain.erase("host");
    for (const Words& way : {Words{"--block-cycles", "0"}, Words{"--vcd", "w.vcd", "--cycles", "100:150"},
                             Words{"--vcd", "w.vcd", "--trigger", "dsp.toggles"}}) {
        Json other = report_of(run + way);
        other.erase("host");
        EXPECT_EQ(other, plain);
    }
    EXPECT_THAT(read("w.vcd"), HasSubstr(" mixed ["));
}

TEST_F(Dataflow, NamesAnErrorTargetThatItCanMeet) {
    folder.write("mine.txt", "\xef\xbb\xbfinput x in [1, 1000]\r\noutput y = x^2 / 3\r\n");
    const Words run{"datapath", "--input", "mine.txt", "--set"};
    expect_refusal(Words{"run"} + run + Words{"error=1e-9", "--out", "out"},
                   "target of 1e-09 is unreachable");
    const std::string message = slicebank(Words{"run"} + run + Words{"error=1e-9"}).err;
    const std::size_t start = message.find("error=");
    EXPECT_EQ(
        report_of(run + Words{message.substr(start, message.find(',', start) - start)})["matches_reference"],
        true);
}

TEST_F(Dataflow, SaysWhereATargetHoldsOnlyForMostInputs) {
    folder.write("mine.txt", "input x, y in [-5, 5]\noutput r = sqrt(x^2 + y^2)\n");
    const Json report = report_of({"datapath", "--input", "mine.txt", "--set", "points=200000"});
    EXPECT_LE(report["results"]["worst_error"].get<double>(), 1e-4);
    EXPECT_THAT(report["notes"].dump(), HasSubstr("With inputs near 0"));
}

TEST_F(Dataflow, DecidesComparisonsOfWideRanges) {
    for (const auto& [end, threshold] : {std::pair{14, 2.0}, std::pair{10, 0.1}}) {
        folder.write("mine.txt",
                     replaced(replaced("input x in [-END, END]\ny = exp(x) > T", "END", std::to_string(end)),
                              "T", std::to_string(threshold)));
        const Json report =
            report_of({"datapath", "--input", "mine.txt", "--set", "points=3000", "--out", "out"});
        int wrong = 0;
        for (const Words& row : rows_of("out/outputs.csv"))
            wrong += (std::exp(std::stod(row.at(0))) > threshold) != (row.at(1) == "1") ? 1 : 0;
        EXPECT_LE(report["results"]["ties"].get<int>(), 6);
        EXPECT_LE(wrong, report["results"]["ties"]);
    }
}

TEST_F(Dataflow, NamesAComparisonThatItCannotDecide) {
    const Words run{"run", "datapath", "--input", "mine.txt", "--out", "out"};
    folder.write("mine.txt", "input x in [-30, 30]\ny = 2 * (exp(x) > 2)");
    expect_refusal(run, "mine.txt:2:17: this comparison cannot be decided with words of 32 bits, whatever");
    folder.write("mine.txt", "input x in [-1, 1]\ny = max(x, 0) > 0");
    expect_refusal(run, "mine.txt:2:15: the comparison 'y' has equal sides");
}

TEST_F(Dataflow, MeetsTheTargetAroundAPeakInsideTheRanges) {
    folder.write("mine.txt", "input a,b,c in [-1,1]\ny=1/sqrt(0.0001+(a-0.3)^2+(b-0.2)^2+(c+0.4)^2)");
    const Json report =
        report_of({"datapath", "--input", "mine.txt", "--set", "error=0.001", "--set", "points=100000"});
    EXPECT_LE(report["results"]["worst_error"].get<double>(), 0.001);
}

TEST_F(Dataflow, FindsANarrowSpike) {
    folder.write("mine.txt", "input a,b in [-1,1]\ny=max(0,1-300*(abs(a-0.3)+abs(b-0.2)))");
    const Json report =
        report_of({"datapath", "--input", "mine.txt", "--set", "points=300000", "--set", "seed=2"});
    EXPECT_THAT(report["results"]["worst_error"].get<double>(),
                testing::AllOf(testing::Gt(0), testing::Le(1e-4)));
}

TEST_F(Dataflow, NamesASettingThatMendsAMiss) {
    folder.write("mine.txt", "input a,b,c in [-1,1]\ny=1/sqrt(0.0001+(a-0.3)^2+(b-0.2)^2+(c+0.4)^2)");
    const Words run{"datapath", "--input", "mine.txt",         "--set", "points=100000", "--set",
                    "seed=2",   "--set",   "style=as_written", "--set"};
    const Finished missed = slicebank(Words{"run"} + run + Words{"error=0.001"});
    ASSERT_EQ(missed.status, 1);
    const std::size_t start = missed.err.find("error=");
    report_of(run + Words{missed.err.substr(start, missed.err.find(',', start) - start)});
}

TEST_F(Dataflow, FitsADeviceThatHasJustEnoughLuts) {
    const auto with = [&](int luts, int flip_flops) {
        return report_of({"datapath", "--set", "points=1", "--set", "device.luts=" + std::to_string(luts),
                          "--set", "device.flip_flops=" + std::to_string(flip_flops)});
    };
    const int needed = with(0, 1)["resources"]["luts"];
    EXPECT_EQ(with(needed, 1'000'000)["fits"], true);
    EXPECT_EQ(with(needed - 1, 1'000'000)["fits"], false);
    // A device file that gives none has half as many as flip-flops.
    EXPECT_THAT(with(0, 14)["misfits"].dump(), HasSubstr("LUTs, and the device has 7"));
}

TEST_F(Dataflow, ErrsLessWithSpareBits) {
    EXPECT_LT(report_of({"datapath", "--set", "spare_bits=4"})["results"]["worst_error"].get<double>(),
              report_of({"datapath"})["results"]["worst_error"].get<double>() / 8);
}

TEST_F(Dataflow, HintsAtTheUnitWhenMostTargetsAreUnreachable) {
    folder.write("t.csv", "x,y,z\n110,110,110\n70,-120,50\n1,1,1\n");
    EXPECT_THAT(report_of({"kinematics", "--on", "host", "--input", "t.csv"})["notes"].dump(),
                HasSubstr("units of 100 mm"));
}

TEST_F(Dataflow, RefusesBadInputAndLeavesNothing) {
    folder.write("mine.txt", "input x in [-1, 1]\r\noutput y = 1 / x\r\n");
    folder.write("t.csv", "x,y,z\n1,2,three\n");
    expect_refusal({"run", "datapath", "--input", "mine.txt", "--out", "out"},
                   "mine.txt:2:14: the divisor 'x'");
    expect_refusal({"run", "kinematics", "--input", "t.csv", "--out", "out"}, "t.csv:2: z must be");
    expect_refusal({"run", "kinematics", "--set", "d1=0"}, "d1 must be");
    expect_refusal({"run", "kinematics", "--set", "points=1000000000", "--out", "out"},
                   "--out takes at most");
}

}  // namespace
}  // namespace slicebank::test
