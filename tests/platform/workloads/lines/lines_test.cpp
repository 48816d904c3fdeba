// `edges` on FPGAs, and `lines` everywhere.
#include <random>
#include <sstream>

#include "tests/support/cli.hpp"

namespace slicebank::test {
namespace {

class Lines : public Cli {
protected:
    /// Makes patches.ppm, of coloured squares.
    void patches(std::size_t width, std::size_t height, std::size_t side = 12) const {
        std::string text = "P6 ";
        text += std::to_string(width) + " " + std::to_string(height) + " 255\n";
        for (std::size_t i = 0; i < width * height; ++i) {
            std::minstd_rand patch(
                static_cast<unsigned>(1 + 7919 * (i / width / side * width + i % width / side)));
            patch.discard(3);
            for (int channel = 0; channel < 3; ++channel) text += static_cast<char>(patch() >> 8U);
        }
        folder.write("patches.ppm", text);
    }

    Json run(const std::string& workload, const std::string& device, const Words& settings = {},
             const Words& more = {}) const {
        const Words words =
            Words{"run", workload, "--json", "--input", "patches.ppm", "--on", device} + set_flags(settings);
        const Finished finished = slicebank(words + more);
        EXPECT_EQ(finished.status, 0) << finished.err;
        return Json::parse(finished.out);
    }
};

TEST_F(Lines, AreWhatHoughFindsInTheMapOfEdgesOnEveryKindOfDevice) {
    patches(61, 40);
    for (const char* const device : {"zynq7020", "virtex6", "gtx280", "h100", "host"}) {
        SCOPED_TRACE(device);
        const Json both = run("lines", device, {"k_intensity=1", "threshold=20"}, {"--out", "both"});
        run("edges", device, {"k_intensity=1"}, {"--out", "first"});
        hough({"--on", "host", "--input", "both/edges.png", "--set", "edges=given", "--set", "threshold=20",
               "--out", "second"});
        EXPECT_GT(both["results"]["lines"], 5);
        EXPECT_EQ(read("both/edges.png"), read("first/edges.png"));
        EXPECT_EQ(read("both/votes.csv"), read("second/votes.csv"));
        EXPECT_EQ(read("both/lines.csv"), read("second/lines.csv"));
    }
}

TEST_F(Lines, TakeImagesOfAnySize) {
    for (const auto& [width, height] : {std::pair{1U, 1U}, {1U, 50U}, {1100U, 1U}, {2U, 2U}}) {
        patches(width, height);
        for (const char* const device : {"zynq7020", "virtex6", "gtx680"})
            EXPECT_EQ(run("lines", device)["matches_reference"], true) << width << device;
        EXPECT_EQ(run("edges", "ultra96")["counters"]["axi.write_bytes"], width * height);
    }
}

TEST_F(Lines, CountTheSameInBothFormsAndUnderAWaveform) {
    patches(26, 17, 6);
    for (const auto& [workload, device] :
         {std::pair{"edges", "zynq7020"}, {"lines", "zynq7020"}, {"lines", "virtex6"}}) {
        const Words settings = workload == std::string("lines") ? Words{"threshold=2", "frames=2"} : Words{};
        const Json blocks = run(workload, device, settings);
        for (const Words& other :
             {Words{"--block-cycles", "0"}, {"--vcd", "part.vcd", "--cycles", "700:720"}}) {
            const Json same = run(workload, device, settings, other);
            EXPECT_EQ(same["cycles"], blocks["cycles"]) << workload << device;
            EXPECT_EQ(same["counters"], blocks["counters"]) << workload << device;
        }
        EXPECT_THAT(read("part.vcd"), HasSubstr("second_pass"));
    }
}

TEST_F(Lines, WaitForANarrowPortAlikeInBothForms) {
    patches(26, 17, 6);
    const Json blocks = run("lines", "zynq7020", {"bus_bytes=1", "threshold=1"});
    const Json ticks = run("lines", "zynq7020", {"bus_bytes=1", "threshold=1"}, {"--block-cycles", "0"});
    EXPECT_GT(blocks["counters"]["stream.starved"], 2 * 26 * 17);
    EXPECT_EQ(blocks["cycles"], ticks["cycles"]);
    EXPECT_EQ(blocks["counters"], ticks["counters"]);
}

TEST_F(Lines, StallFromTheOutputPortBackToTheInputPort) {
    patches(200, 120, 4);
    const Json calm =
        run("lines", "zynq7020", {"bus_bytes=4", "k_intensity=0.5", "thinning=0", "threshold=150"});
    const Json flood =
        run("lines", "zynq7020", {"bus_bytes=4", "k_intensity=0.5", "thinning=0", "threshold=1"});
    EXPECT_EQ(calm["counters"]["stream.blocked"], 0);
    EXPECT_GT(flood["counters"]["stream.blocked"], 1000);
    EXPECT_GT(flood["counters"]["axi.r_stalls"], calm["counters"]["axi.r_stalls"]);
    EXPECT_EQ(flood["counters"]["axi.read_bytes"], 2 * 3 * 200 * 120);
    EXPECT_EQ(flood["counters"]["axi.write_bytes"], 4 * flood["results"]["lines"].get<int>());
    EXPECT_EQ(flood["results"]["points"], calm["results"]["points"]);
}

TEST_F(Lines, ShowWhatTheArraysShortcutsLose) {
    patches(61, 40);
    EXPECT_GT(
        run("lines", "virtex6", {"threshold=2", "output=paper", "frames=2"})["results"]["lines_dropped"], 0);
    const Finished lossy = slicebank({"run", "lines", "--input", "patches.ppm", "--set", "bypass=false"});
    EXPECT_EQ(lossy.status, 1);
    EXPECT_THAT(lossy.err, HasSubstr("the votes differ"));
}

TEST_F(Lines, ShowTheSameCyclesAroundALateTriggerWithAndWithoutASearchPass) {
    patches(40, 30, 6);
    for (const auto& [device, counter, cycles] : {std::array{"zynq7020", "axi.write_bytes", "0:"},
                                                  {"zynq7020", "ddr.bursts", "1500:"},
                                                  {"virtex6", "bram.reads", "2300:2450"}}) {
        const Words trigger{"--trigger", counter, "--cycles", cycles, "--signals", "totals", "--vcd"};
        EXPECT_EQ(run("edges", device, {}, trigger + Words{"searched.vcd"})["counters"],
                  run("edges", device, {}, trigger + Words{"whole.vcd", "--block-cycles", "0"})["counters"]);
        EXPECT_THAT(read("whole.vcd"), HasSubstr("second_pass"));
        EXPECT_TRUE(read("searched.vcd") == read("whole.vcd")) << counter;
    }
}

TEST_F(Lines, ReportWithinEightyColumnsAndClaimNoSobelFilter) {
    patches(150, 100);
    for (const char* const workload : {"edges", "lines", "dct"}) {
        for (const char* const device : {"virtex6", "zynq7020", "h100"}) {
            const Finished finished = slicebank({"run", workload, "--on", device, "--input", "patches.ppm"});
            EXPECT_THAT(finished.out, HasSubstr("agrees"));
            EXPECT_THAT(finished.out, testing::Not(HasSubstr("sobel")));
            expect_within_80_columns(finished.out);
        }
    }
    EXPECT_EQ(run("lines", "host", {"edges=given", "edge_percent=1"})["results"],
              run("lines", "host")["results"]);
}

TEST_F(Lines, SayWhatDoesNotFit) {
    patches(40, 30);
    EXPECT_EQ(run("lines", "zynq7020")["fits"], true);
    EXPECT_EQ(run("lines", "zynq7020", {"sigma=2"})["fits"], false);
    expect_refusal({"run", "edges", "--on", "virtex6", "--set", "thinning=129"}, "thinning is at most 128");
}

TEST_F(Reference, FixedPointEdgesAgreeWithDoublePrecisionOnEveryPhotograph) {
    for (const char* const image :
         {"images/astronaut.png", "images/brick.png", "images/camera.png", "images/coffee.png"}) {
        const Finished run =
            slicebank({"run", "edges", "--on", "virtex6", "--json", "--input", reference(image)});
        ASSERT_EQ(run.status, 0) << run.err;
        EXPECT_GE(Json::parse(run.out)["results"]["thick_agreement"], 99.8) << image;
    }
}

}  // namespace
}  // namespace slicebank::test
