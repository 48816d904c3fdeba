#include <sys/stat.h>

#include <sstream>

#include "tests/support/cli.hpp"

namespace slicebank::test {
namespace {

class Compare : public Cli {
protected:
    Finished compare(const Words& options) const {
        return slicebank(Words{"compare", "hough", "--input", picture, "--set", "edges=given"} + options);
    }

    static Words devices_in(const Json& reports) {
        Words devices;
        for (const Json& report : reports) devices.push_back(report["device"]);
        return devices;
    }

    const std::string picture = draw("lines.pgm", 40, 30);
};

TEST_F(Compare, TakesAnFpgaAGpuAndTheHostAndGivesTheReportsOfRun) {
    const Finished run = compare({"--json", "--out", "out"});
    ASSERT_EQ(run.status, 0) << run.err;
    const Json reports = Json::parse(run.out);
    ASSERT_EQ(devices_in(reports), (Words{"virtex6", "gtx680", "host"}));
    EXPECT_EQ(read("out/report.json"), run.out);
    EXPECT_EQ(read("out/gtx680/votes.csv"), read("out/virtex6/votes.csv"));
    EXPECT_EQ(Json::parse(read("out/host/report.json")), reports[2]);

    Json alone = hough({"--on", "gtx680", "--input", picture, "--set", "edges=given"});
    alone["host"] = reports[1]["host"];
    EXPECT_EQ(reports[1], alone);
}

TEST_F(Compare, PassesOnTheNotesOfItsRuns) {
    const Finished run = slicebank({"compare", "traffic", "--on", "ultra96,zcu102", "--set", "bytes=4096"});
    EXPECT_THAT(run.out, HasSubstr("ultra96, zcu102: The run is too short for a steady rate"));
}

TEST_F(Compare, TakesOnlyTheKindsThatAWorkloadHas) {
    const Finished run = slicebank({"compare", "traffic", "--set", "bytes=4096", "--json"});
    EXPECT_EQ(devices_in(Json::parse(run.out)), Words{"ultra96"});
}

TEST_F(Compare, PrintsFiguresLimitsAndTrustInEightyColumns) {
    const Finished run = compare({"--on", "virtex6,virtex5, gtx680,h100,host", "--set", "output=paper"});
    ASSERT_EQ(run.status, 0) << run.err;
    // 69 points take 69 + 97 cycles at 245.5 MHz.
    for (const char* line :
         {"virtex6 +676.1 ns +102.1 Mpoint/s +[0-9.]+ W +[0-9.]+ uJ", "gtx680 .* [mu]J  [a-z]",
          "178 of 768 dsp48e1", "\n  left out: copies \\([0-9.]+ us\\), picking the lines",
          "gtx680 +[0-9]+ registers a thread", "virtex6 +exact +calibrated +assumed +predicted",
          "virtex5 +exact +assumed ", "gtx680 +calibrated +calibrated +assumed",
          "h100 +not measured +not measured +assumed", "host +- +measured here +not measured",
          "Least time: virtex6"})
        EXPECT_THAT(run.out, testing::ContainsRegex(line));
    expect_within_80_columns(run.out);
}

TEST_F(Compare, ShowsBesideEachTimeWhatItLeavesOut) {
    const Finished run = compare({"--on", "virtex6,zynq7020,gtx680,host", "--out", "out"});
    for (const char* line :
         {"virtex6 [^\n]*\n  left out: clearing the votes \\([0-9.]+ ns\\), moving the data in and out",
          "zynq7020 [^\n]*\n  left out: the launch \\(unknown\\)\n", "host [^\n]*\n\n",
          "virtex6, zynq7020, gtx680, host: No threshold was set, so it[ \n]+comes"})
        EXPECT_THAT(run.out, testing::ContainsRegex(line));
    EXPECT_THAT(read("out/report.html"), HasSubstr("for picking the lines"));

    // Two copies, each started in 5 us, at 1 GB/s: 69 points of 4 bytes in, and 180 x 57 counts of 4
    // bytes out.
    const Json gpu = hough({"--on", "gtx680", "--input", picture, "--set", "edges=given", "--set",
                            "threshold=9", "--set", "device.launch_us=5", "--set", "device.host_gb_per_s=1"});
    EXPECT_NEAR(gpu["left_out"]["copies"], 10e-6 + 69 * 4e-9 + 180 * 57 * 4e-9, 1e-9);
    EXPECT_GT(gpu["host"]["left_out"]["picking the lines"], 0);
    EXPECT_THAT(gpu["notes"].dump(), testing::Not(HasSubstr("No threshold")));
}

TEST_F(Compare, ChargesAMatrixOneCopyEachWay) {
    const Finished run = slicebank({"run", "transpose", "--set", "tiles=4", "--set", "device.launch_us=5",
                                    "--set", "device.host_gb_per_s=1", "--json"});
    EXPECT_NEAR(Json::parse(run.out)["left_out"]["copies"], 2 * (5e-6 + 128 * 128 * 4e-9), 1e-9);
}

TEST_F(Compare, NamesNoWinnerWithinTheErrorOrByWhatIsLeftOut) {
    const auto against = [&](const std::string& first, const std::string& constant) {
        folder.write("other.toml", "base = '" + first + "'\n" + constant);
        return compare({"--on", first + ",other.toml"}).out;
    };
    const std::string near = against("virtex6", "clock_mhz = 200");
    EXPECT_THAT(near, testing::AllOf(HasSubstr("Too close to call in time"), Not(HasSubstr("Least"))));
    EXPECT_THAT(against("virtex6", "clock_mhz = 20"),
                HasSubstr("Least time: virtex6, without moving the data in and out."));

    // The other card's kernels are far sooner done, but not its copies.
    draw("big.pgm", 512, 512);
    const auto with_link = [&](const std::string& rate) {
        folder.write("other.toml", "base = 'h100'\nhost_gb_per_s = " + rate);
        return slicebank({"compare", "threshold", "--input", "big.pgm", "--on", "ultra96,other.toml"}).out;
    };
    EXPECT_THAT(with_link("50"), HasSubstr("Least time: other.toml."));
    EXPECT_THAT(with_link("2"), HasSubstr("Too close to call in time"));
    EXPECT_THAT(with_link("1"), HasSubstr("Least time: ultra96, once what is left out is added."));
    EXPECT_THAT(compare({"--on", "virtex6"}).out, Not(HasSubstr("Least")));
}

TEST_F(Compare, LetsNoWorkOfTheHostThatBothLeaveOutHideAWinner) {
    folder.write("slow.toml", "base = 'h100'\nlaunch_us = 20");
    const Finished run = slicebank({"compare", "hough", "--on", "slow.toml,h100", "--set", "threshold=1"});
    EXPECT_THAT(run.out, HasSubstr("Least time: h100."));
}

TEST_F(Compare, TrustsAZynqThatIsFedDirectlyAsAnFpga) {
    EXPECT_THAT(compare({"--on", "zynq7020,host", "--set", "feed=direct"}).out,
                testing::AllOf(testing::ContainsRegex("zynq7020 +exact +assumed"),
                               Not(HasSubstr("memory's timing"))));
}

TEST_F(Compare, GivesNoCapacityThatADeviceLeavesUnstated) {
    folder.write("old.toml", "base = 'virtex6'\nluts = 0\ndsp48e1 = 0");
    const Finished run = slicebank({"compare", "datapath", "--on", "old.toml", "--set", "points=10"});
    EXPECT_THAT(run.out, testing::AllOf(HasSubstr("of 0 dsp48e1"),
                                        testing::ContainsRegex(",[ \n]+[0-9,]+[ \n]+luts")));
}

TEST_F(Compare, ThroughputCountsEveryFrame) {
    const Finished run = compare({"--on", "virtex6", "--set", "output=paper", "--set", "frames=3"});
    EXPECT_THAT(run.out, testing::ContainsRegex("virtex6 +2.028 us +102.1 Mpoint/s"));
}

TEST_F(Compare, SetsTheSequentBesideAZynq) {
    const Finished run =
        slicebank({"compare", "dct", "--on", "sequent,zynq7020", "--set", "n=8", "--out", "out"});
    for (const char* line : {"sequent .* [0-9.]+ pixel/s", "7 of 30 processors",
                             "sequent +calibrated +calibrated", "zynq7020 +calibrated +assumed"})
        EXPECT_THAT(run.out, testing::ContainsRegex(line));
    EXPECT_THAT(read("out/report.html"),
                testing::AllOf(HasSubstr("log scale"), Not(HasSubstr("width: 0.00%"))));
}

TEST_F(Compare, AChangedDeviceLosesItsLabelsAndOneThatDoesNotFitCannotWin) {
    const Finished run = compare({"--on", "virtex6,gtx680", "--set", "device.clock_mhz=2000"});
    EXPECT_EQ(run.status, 0);
    for (const char* line : {"virtex6 +exact +assumed", "gtx680 +assumed +assumed",
                             "does not fit virtex6: 2000 MHz", "Least time: gtx680"})
        EXPECT_THAT(run.out, testing::ContainsRegex(line));
}

TEST_F(Compare, EachSettingGoesToTheDevicesThatItActsOn) {
    const Finished run = compare({"--json", "--set", "copies=4", "--set", "device.dsp48e1=200"});
    ASSERT_EQ(run.status, 0) << run.err;
    const Json reports = Json::parse(run.out);
    EXPECT_EQ(reports[0]["settings"]["device.dsp48e1"], 200);
    EXPECT_EQ(reports[1]["settings"]["copies"], 4);
    EXPECT_EQ(run.err,
              "slicebank: note: copies has no effect on virtex6, host.\n"
              "slicebank: note: device.dsp48e1 has no effect on gtx680, host.\n");
}

TEST_F(Compare, AWrongResultGivesStatusOneAndCannotWin) {
    const Finished run = compare({"--on", "virtex6,gtx680", "--set", "bypass=false"});
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.out, testing::AllOf(HasSubstr("on virtex6 DIFFERS"), HasSubstr("Least time: gtx680")));
}

TEST_F(Compare, AFailingDeviceLosesNoOther) {
    const Finished run = slicebank({"compare", "threshold", "--input", picture, "--on", "zynq7020,zcu102",
                                    "--set", "bus_bytes=16", "--json", "--out", "out"});
    EXPECT_EQ(run.status, 2);
    EXPECT_EQ(devices_in(Json::parse(run.out)), Words{"zcu102"});
    EXPECT_THAT(run.err, HasSubstr("zynq7020 failed: bus_bytes is 16"));
    EXPECT_THAT(read("out/report.html"), HasSubstr("zynq7020 failed: bus_bytes is 16"));
    EXPECT_FALSE(std::filesystem::exists(folder / "out/zynq7020"));
}

TEST_F(Compare, DeviceFilesOfOneNameGetFoldersOfTheirOwn) {
    folder.write("virtex6.toml", contents(SLICEBANK_SOURCE "/platform/devices/data/virtex6.toml"));
    const Finished run = compare({"--on", "virtex6,virtex6.toml", "--out", "out"});
    EXPECT_THAT(run.out, testing::ContainsRegex("virtex6.toml +exact +assumed"));
    EXPECT_EQ(Json::parse(read("out/virtex6-2/report.json"))["device"], "virtex6.toml");
}

TEST_F(Compare, RefusesAWrongRequestAndLeavesNothing) {
    folder.write("broken.png", "no picture");
    ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
    const std::vector<std::pair<Words, std::string>> cases{
        {{"--on", "virtex6,gtx68"}, "did you mean 'gtx680'"},
        {{"--on", "virtex6,,host"}, "commas between"},
        {{"--on", "host,HOST"}, "names host twice"},
        {{"--set", "treshold=3"}, "did you mean 'threshold'"},
        {{"--set", "copies=33"}, "1 to 32"},
        {{"--on", "host", "--set", "copies=33"}, "1 to 32"},
        {{"--on", "host,virtex6", "--set", "device.clock_mz=3"}, "did you mean 'clock_mhz'"},
        {{"--set", "clock_mhz=3"}, "did you mean 'device.clock_mhz'"},
        {{"--input", "missing.png"}, "No such file"},
        {{"--input", "pipe"}, "a plain file"},
        {{"--input", "broken.png"}, "broken.png"}};
    for (const auto& [options, cause] : cases)
        expect_refusal(Words{"compare", "hough", "--out", "out"} + options, cause);
    expect_refusal({"compare", "traffic", "--on", "ultra96,h100"}, "no mapping onto h100");

    std::filesystem::create_directories(folder / "kept/host");
    const std::string input = draw("kept/host/overlay.png", 9, 9);
    expect_refusal({"compare", "hough", "--input", input, "--out", "kept"}, "would overwrite");
}

TEST_F(Compare, TrustNamesOnlyDevicesThatRunTheWorkload) {
    const Json trust = Json::parse(contents(SLICEBANK_SOURCE "/traces/trust.json"));
    ASSERT_FALSE(trust.empty());
    for (const auto& workload : trust.items()) {
        const std::string listing = slicebank({"list", workload.key(), "--json"}).out;
        for (const auto& device : workload.value().items()) {
            EXPECT_THAT(listing, HasSubstr(Json(device.key()).dump()));
            EXPECT_THAT(device.value()["time"].get<std::string>(), testing::AnyOf("predicted", "calibrated"));
        }
    }
}

}  // namespace
}  // namespace slicebank::test
