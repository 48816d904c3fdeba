#include "tests/support/cli.hpp"

namespace slicebank::test {
namespace {

class Streams : public Cli {
protected:
    Json report_of(const Words& arguments, const Words& settings = {}) const {
        const Finished run = slicebank(Words{"run", "--json"} + arguments + set_flags(settings));
        EXPECT_EQ(run.status, 0) << run.err;
        Json report = Json::parse(run.out);
        report.erase("host");
        return report;
    }

    Words hough_on(const std::string& device) const {
        return {"hough", "--on", device, "--input", draw("lines.pgm", 90, 70), "--set", "edges=given"};
    }

    static std::uint64_t count(const Json& report, const char* counter) {
        return report["counters"].at(counter);
    }
};

TEST_F(Streams, CarryEachPointAndLineThroughThePort) {
    const Json direct =
        report_of(hough_on("zynq7020") + Words{"--out", "direct"}, {"threshold=2", "feed=direct"});
    EXPECT_FALSE(direct["counters"].contains("axi.read_bytes"));
    for (const Words& port : {Words{"bus_bytes=1"}, {"bus_bytes=2", "burst_bytes=6"}, {"burst_bytes=2048"}}) {
        const Json report =
            report_of(hough_on("zynq7020") + Words{"--out", "ddr"}, port + Words{"threshold=2"});
        EXPECT_EQ(count(report, "axi.read_bytes"), 4 * report["results"]["points"].get<unsigned>());
        EXPECT_EQ(count(report, "axi.write_bytes"), 4 * report["results"]["lines"].get<unsigned>());
        EXPECT_EQ(count(report, "stream.enabled"),
                  direct["cycles"].get<unsigned>() + direct["results"]["clear_cycles"].get<unsigned>());
        EXPECT_EQ(count(report, "stream.blocked") > 0, report["settings"]["bus_bytes"] < 8);
        EXPECT_EQ(count(report, "dsp.toggles"), count(direct, "dsp.toggles"));
        EXPECT_EQ(read("ddr/lines.csv"), read("direct/lines.csv"));
        EXPECT_EQ(read("ddr/votes.csv"), read("direct/votes.csv"));
    }
}

TEST_F(Streams, ReadTheirInputOnceAFrame) {
    const Json report = report_of(hough_on("ultra96"), {"frames=3", "threshold=20"});
    EXPECT_EQ(count(report, "axi.read_bytes"), 12 * report["results"]["points"].get<unsigned>());
    EXPECT_EQ(count(report, "axi.write_bytes"), 12 * report["results"]["lines"].get<unsigned>());
}

TEST_F(Streams, EndWithNoInputOrNoOutput) {
    EXPECT_EQ(count(report_of(hough_on("zynq7020"), {"threshold=1000"}), "axi.write_bytes"), 0);
    folder.write("black.pgm", "P2 2 2 255 0 0 0 0\n");
    EXPECT_EQ(count(report_of({"hough", "--on", "zynq7020", "--input", "black.pgm"}), "axi.read_bytes"), 0);
}

TEST_F(Streams, ShowTheVotesLostWithoutTheBypass) {
    const Finished run = slicebank(Words{"run"} + hough_on("zynq7020") +
                                   Words{"--set", "bypass=false", "--set", "threshold=1"});
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.out + run.err, HasSubstr("the votes differ"));
}

TEST_F(Streams, CountTheSameInEitherFormAndUnderAWaveform) {
    for (const Words& run : {hough_on("zynq7020") + Words{"--set", "threshold=3", "--set", "bus_bytes=2"},
                             Words{"kinematics", "--on", "ultra96", "--set", "points=3000"}}) {
        const Json usual = report_of(run);
        EXPECT_EQ(
            report_of(run + Words{"--block-cycles", "0", "--vcd", "whole.vcd", "--cycles", "2500:2600"}),
            usual);
        EXPECT_EQ(report_of(run + Words{"--block-cycles", "7"}), usual);
        EXPECT_EQ(report_of(run + Words{"--vcd", "blocks.vcd", "--cycles", "2500:2600"}), usual);
        EXPECT_TRUE(read("whole.vcd") == read("blocks.vcd"));
    }
}

TEST_F(Streams, ShowTheSameCyclesAroundATriggerInEitherForm) {
    const Words run = hough_on("zynq7020") +
                      Words{"--set", "threshold=3", "--signals", "stage1", "--trigger", "axi.write_bytes"};
    EXPECT_EQ(report_of(run + Words{"--vcd", "blocks.vcd"}),
              report_of(run + Words{"--vcd", "whole.vcd", "--block-cycles", "0"}));
    EXPECT_TRUE(read("whole.vcd") == read("blocks.vcd"));
}

TEST_F(Streams, GiveTheSameJointsFromTheDdrMoreSlowlyOnANarrowPort) {
    const Words run{"kinematics", "--set", "points=2000", "--on", "zcu102", "--out"};
    const Json direct = report_of(run + Words{"direct"}, {"feed=direct"});
    const Json wide = report_of(run + Words{"wide"});
    const Json narrow = report_of(run + Words{"narrow"}, {"bus_bytes=2"});
    EXPECT_TRUE(read("wide/joints.csv") == read("direct/joints.csv"));
    EXPECT_TRUE(read("narrow/joints.csv") == read("direct/joints.csv"));
    EXPECT_GT(wide["cycles"], direct["cycles"]);
    EXPECT_GE(narrow["cycles"], count(narrow, "axi.write_bytes") / 2);
}

TEST_F(Streams, FeedADatapathFromTheDdrOnlyWhenAsked) {
    const Words run{"datapath", "--set", "points=5000", "--on", "zynq7020", "--out"};
    const Json direct = report_of(run + Words{"direct"});
    const Json fed = report_of(run + Words{"fed"}, {"feed=ddr", "bus_bytes=1"});
    EXPECT_TRUE(read("fed/outputs.csv") == read("direct/outputs.csv"));
    EXPECT_FALSE(direct["counters"].contains("axi.read_bytes"));
    EXPECT_GE(count(fed, "axi.read_bytes"), 2 * 5000);
    EXPECT_GE(fed["cycles"], count(fed, "axi.read_bytes"));
}

TEST_F(Streams, ThresholdAlikeOnEveryKindOfDevice) {
    for (const std::size_t width : {1U, 17U, 1000U}) {
        const Words run{"threshold", "--input", draw("in.pgm", width, 7), "--set", "max_value=9", "--out"};
        report_of(run + Words{"host", "--on", "host"});
        for (const unsigned lanes : {1U, 16U}) {
            const Json report =
                report_of(run + Words{"fpga", "--on", "virtex5"}, {"bus_bytes=" + std::to_string(lanes)});
            EXPECT_EQ(report["cycles"], (7 * width + lanes - 1) / lanes + 2);
            EXPECT_EQ(read("fpga/output.png"), read("host/output.png"));
        }
        for (const char* each : {"pixels_per_thread=1", "pixels_per_thread=4", "pixels_per_thread=16"}) {
            report_of(run + Words{"gpu", "--on", "gtx280"}, {each});
            EXPECT_EQ(read("gpu/output.png"), read("host/output.png"));
        }
    }
}

TEST_F(Streams, RefuseWhatTheyCannotCarry) {
    expect_refusal({"run", "hough", "--on", "ultra96", "--set", "ports=hp0,hp1"}, "through one port");
    expect_refusal({"run", "kinematics", "--on", "zynq7020", "--set", "points=1000000000"},
                   "do not fit into");
}

}  // namespace
}  // namespace slicebank::test
