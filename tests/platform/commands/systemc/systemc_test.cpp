// `slicebank systemc`, and programs with a Board in baselines and studies.
#include <array>
#include <csignal>
#include <map>
#include <sstream>

#include "tests/support/cli.hpp"

namespace slicebank::test {
namespace {

class Systemc : public Cli {
protected:
    Systemc() { setenv("SC_COPYRIGHT_MESSAGE", "DISABLE", 1); }

    static Words with_ramp(const Words& options, const Words& arguments = {}) {
        return Words{"systemc"} + options + Words{"--", BOARD_PROGRAM} + arguments;
    }

    Json report_of(const Words& options, const Words& arguments = {}) const {
        const Finished run = slicebank(with_ramp(Words{"--json"} + options, arguments));
        EXPECT_EQ(run.status, 0) << run.err;
        return Json::parse(run.out);
    }
};

TEST_F(Systemc, ReportsWhatTheBoardItselfTells) {
    const Finished run = slicebank(with_ramp({"--out", "out"}));
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(run.out, shell({BOARD_PROGRAM}).out);
    EXPECT_THAT(run.err, testing::AllOf(HasSubstr("systemc on ultra96"), HasSubstr("ramp.slice")));
    double watts = 0;
    double ramp_watts = 0;
    std::istringstream(run.out) >> watts >> ramp_watts;

    const Json report = Json::parse(read("out/report.json"));
    EXPECT_EQ(report["cycles"], 5000);
    EXPECT_EQ(report["settings"], (Json{{"step", 1}, {"port", false}, {"device.static_watts", 0.5}}));
    EXPECT_EQ(report["resources"]["flip_flops"], 30);
    EXPECT_EQ(report["counters"]["ramp.rises"], 5000);
    EXPECT_EQ(report["counters"]["fabric.toggles"], 2 * 5000 - 5);  // 5000 has five ones
    EXPECT_NEAR(report["power"]["watts"], watts, 1e-6);
    const Json& instances = report["instances"];
    EXPECT_NEAR(instances["ramp"]["power"]["watts"], ramp_watts, 1e-8);
    EXPECT_NEAR(instances["board"]["power"]["watts"].get<double>() + ramp_watts, watts, 1e-6);
    EXPECT_EQ(instances["ramp.slice"]["counters"]["dsp.toggles"], report["counters"]["dsp.toggles"]);
    EXPECT_FALSE(instances["ramp.slice"]["counters"].contains("ramp.rises"));
    EXPECT_THAT(read("out/report.html"),
                testing::AllOf(HasSubstr("ramp.slice"), HasSubstr("&lt;b&gt;summed")));
}

TEST_F(Systemc, TakesSettingsADeviceAndItsConstants) {
    folder.write("mine.toml", "base = \"zcu102\"\ndsp48e1 = 0\n");
    const Json report = report_of({"--on", "mine.toml", "--set", "step=3", "--set", "port=true", "--set",
                                   "device.static_watts=7", "--set", "device.clock_mhz=250"});
    EXPECT_EQ(report["device"], "mine.toml");
    EXPECT_EQ(report["fits"], false);
    EXPECT_EQ(report["counters"]["ramp.rises"], 15'000);
    EXPECT_NEAR(report["seconds"], 5000 / 250e6, 1e-15);
    EXPECT_NEAR(report["power"]["parts"]["static"], 7, 1e-9);
    EXPECT_TRUE(report["power"]["parts"].contains("processor"));
}

TEST_F(Systemc, TakesAConstantThatIsAFlag) {
    const Json report = report_of({"--on", "ultra96", "--set", "device.controller_keeps_order=true"});
    EXPECT_EQ(report["settings"]["device.controller_keeps_order"], true);
}

TEST_F(Systemc, RefusesWhatItCannotServe) {
    expect_refusal(with_ramp({"--set", "stpe=1", "--out", "out"}), "did you mean 'step'?");
    expect_refusal(with_ramp({"--set", "step=101"}), "step must be a whole number from 0 to 100");
    expect_refusal(with_ramp({"--set", "device.static_wats=1"}), "did you mean 'static_watts'?");
    expect_refusal(with_ramp({"--set", "device.clock_mhz=50"}, {"fixed"}), "clock_period");
    expect_refusal(with_ramp({"--set", "device.clock_mhz=300"}, {"coarse"}), "time resolution of 1 ns");
    expect_refusal(with_ramp({"--on", "a100"}), "a100 is neither");
    expect_refusal(with_ramp({"--vcd", "w.vcd", "--signals", "nothing"}), "no signal matches 'nothing'");
    expect_refusal(with_ramp({}, {"early"}), "before the simulation of its Board started");
    expect_refusal({"systemc", "--out", "out", "--", "true"}, "made no Board");
    expect_refusal({"systemc", "--", "./missing"}, "there is no program");
    EXPECT_EQ(slicebank({"systemc", "--", "sh", "-c", "exit 7"}).status, 7);

    const Finished no_ports = slicebank(with_ramp({"--on", "virtex6", "--set", "port=true"}));
    EXPECT_EQ(no_ports.status, 2);
    EXPECT_THAT(no_ports.err, testing::EndsWith("slicebank: virtex6 has no AXI ports; choose a Zynq.\n"));
}

TEST_F(Systemc, AWaveformHasTheHierarchyAndChangesNoCount) {
    Json traced = report_of({"--vcd", "w.fst", "--cycles", "7:9"});
    Json plain = report_of({});
    traced["host"] = plain["host"];
    EXPECT_EQ(traced, plain);
    const std::string dump = shell({"fst2vcd", "w.fst"}).out;
    EXPECT_THAT(
        dump, testing::ContainsRegex(
                  "scope module ramp .end\n[^\n]* level [^\n]*\n[^\n]* is_odd [^\n]*\n.scope module slice "));
    EXPECT_THAT(dump, HasSubstr("\nb000000000000000000000000001000 "));
    EXPECT_THAT(read("w.gtkw"), HasSubstr("\nboard.ramp.level[29:0]\n"));
}

TEST_F(Systemc, KeepsWhatWasRecordedHoweverTheProgramEnds) {
    for (const auto& [how, status] : std::map<std::string, int>{
             {"crash", 128 + SIGSEGV}, {"abort", 128 + SIGABRT}, {"exit", 3}, {"throw", 1}, {"leak", 0}}) {
        SCOPED_TRACE(how);
        const std::string wave = how + (how == "crash" ? ".fst" : ".vcd");
        const Finished run = slicebank(with_ramp({"--out", how, "--vcd", wave, "--signals", "level"}, {how}));
        EXPECT_EQ(run.status, status);
        const Json report = Json::parse(read(how + "/report.json"));
        EXPECT_EQ(report["counters"]["ramp.rises"], 5000);
        EXPECT_EQ(report["matches_reference"], status == 0);
        EXPECT_THAT(how == "crash" ? shell({"fst2vcd", wave}).out : read(wave), HasSubstr("\n#49990000\n"));
        EXPECT_EQ(run.err.find("this report has its 5,000 cycles so far") != std::string::npos, status != 0)
            << run.err;
    }
    const Finished killed = slicebank(with_ramp({"--json"}, {"kill"}));
    EXPECT_THAT(killed.err, HasSubstr("ended by signal 9"));
    const Json report = Json::parse(killed.out);
    EXPECT_GT(report["cycles"], 4850);
    EXPECT_THAT(report["notes"].dump(), HasSubstr("without warning"));
}

TEST_F(Systemc, SumsSeveralBoards) {
    const Json report = report_of({}, {"two"});
    EXPECT_EQ(report["resources"]["dsp48e1"], 2);
    EXPECT_NEAR(report["power"]["parts"]["static"], 2.5, 1e-9);
    EXPECT_EQ(report["instances"]["other"]["counters"]["dsp.operations"], 5000);
}

TEST_F(Systemc, HasAPlaceInBaselines) {
    const Json run{{"name", "ramp"},
                   {"args", with_ramp({"--set", "step=2"})},
                   {"expect", {{"instances.ramp.counters.ramp.rises", 10'000}}}};
    folder.write("base.json", Json{{"format", 1}, {"runs", {run}}}.dump());
    EXPECT_EQ(slicebank({"check", "base.json", "--update"}).status, 0);
    EXPECT_EQ(slicebank({"check", "base.json"}).status, 0);
    folder.write("base.json", replaced(read("base.json"), "step=2", "step=3"));
    const Finished changed = slicebank({"check", "base.json"});
    EXPECT_EQ(changed.status, 1);
    EXPECT_THAT(changed.out, HasSubstr("counters.fabric.toggles"));
}

TEST_F(Systemc, HasAPlaceInStudies) {
    const std::string study =
        "program = [\"" BOARD_PROGRAM "\"]\nmaximize = [\"ramp.rises\"]\n[sweep]\nstep = [1, 2]\n";
    folder.write("study.toml", study);
    const Finished run = slicebank({"sweep", "study.toml", "--out", "out"});
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_THAT(read("out/results.csv"),
                testing::AllOf(HasSubstr("counters.ramp.rises"),
                               testing::ContainsRegex("\nultra96,2,ok,5000,[^\n]*,10000,[^\n]*true")));

    for (const auto& [from, to, cause] : std::vector<std::array<std::string, 3>>{
             {"step", "stpe", "study.toml:4: 'stpe' is no setting of the program"},
             {"2]", "200]", "study.toml:4: step must be"},
             {"ramp.rises", "counters.ramp.risen", "did you mean 'counters.ramp.rises'?"},
             {"maximize", "devices = [\"a100\"]\nmaximize", "a100 is neither"}}) {
        folder.write("study.toml", replaced(study, from, to));
        expect_refusal({"sweep", "study.toml", "--out", "other"}, cause);
    }
}

}  // namespace
}  // namespace slicebank::test
