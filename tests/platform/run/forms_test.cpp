// Every mapping gives one report in the block form, the reference form and as modules.
#include "tests/support/cli.hpp"

namespace slicebank::test {
namespace {

class Forms : public Cli {
protected:
    struct Ran {
        Json report;
        std::string messages;
    };

    /// Colours that change often enough to give edges.
    std::string patches() const {
        constexpr int width = 23;
        constexpr int height = 14;
        std::string pixels;
        for (int i = 0; i < 3 * width * height; ++i) {
            const int pixel = i / 3;
            pixels +=
                static_cast<char>((pixel % width / 6 * 90 + pixel / width / 5 * 70) * (i % 3 + 1) + i % 7);
        }
        folder.write("patches.ppm", "P6 23 14 255\n" + pixels);
        return "patches.ppm";
    }

    static Words job(const std::string& workload, const std::string& device, const Words& settings = {}) {
        return Words{workload, "--on", device} + set_flags(settings);
    }

    Words on_picture(const std::string& workload, const std::string& device,
                     const Words& settings = {}) const {
        return job(workload, device, settings) + Words{"--input", patches()};
    }

    Ran run_in(const std::string& form, const Words& arguments) const {
        const Finished run = slicebank(Words{"run", "--json", "--form", form} + arguments);
        EXPECT_EQ(run.status, 0) << run.err;
        Json report = Json::parse(run.out);
        report.erase("host");
        return {report, run.err};
    }

    /// Returns what the run as modules said of itself.
    std::string expect_one_report(const Words& arguments) const {
        SCOPED_TRACE(testing::PrintToString(arguments));
        const Json usual = run_in("blocks", arguments).report;
        EXPECT_EQ(usual["matches_reference"], true);
        EXPECT_EQ(Json::diff(usual, run_in("reference", arguments).report), Json::array());
        const Ran built = run_in("modules", arguments);
        EXPECT_EQ(Json::diff(usual, built.report), Json::array());
        return built.messages;
    }
};

TEST_F(Forms, OfHoughAgreeOverFramesAndThroughAPort) {
    EXPECT_THAT(expect_one_report(on_picture("hough", "virtex6", {"edges=given", "threshold=9", "frames=2"})),
                HasSubstr("hough: 358 slices and RAMs as modules"));
    EXPECT_THAT(
        expect_one_report(on_picture("hough", "zynq7020", {"edges=given", "threshold=9", "bus_bytes=2"})),
        HasSubstr("fifos: 6 slices and RAMs as modules"));
}

TEST_F(Forms, OfEdgesAndLinesAgree) {
    expect_one_report(on_picture("edges", "virtex5"));
    expect_one_report(on_picture("edges", "ultra96", {"bus_bytes=1"}));
    expect_one_report(on_picture("lines", "zynq7020"));
}

TEST_F(Forms, OfTheOtherFpgaMappingsAgree) {
    for (const std::string device : {"virtex6", "zcu102"}) {
        expect_one_report(on_picture("threshold", device));
        expect_one_report(on_picture("dct", device, {"n=8"}));
        expect_one_report(job("datapath", device, {"points=100"}));
    }
    expect_one_report(job("datapath", "zynq7020", {"points=100", "feed=ddr"}));
    expect_one_report(job("traffic", "ultra96", {"bytes=8192"}));
    expect_one_report(on_picture("dct", "sequent", {"n=8"}));
}

TEST_F(Forms, OfKinematicsAgree) {
    expect_one_report(job("kinematics", "zynq7020", {"points=40"}));
}

TEST_F(Forms, OfGpuRunsAgree) {
    EXPECT_THAT(expect_one_report(on_picture("hough", "gtx680", {"edges=given", "copies=1"})),
                HasSubstr("the banks of 8 multiprocessors as modules"));
    expect_one_report(on_picture("lines", "gtx680", {"copies=2", "merge=straight"}));
    expect_one_report(on_picture("edges", "gtx280"));
    expect_one_report(on_picture("dct", "h100", {"n=8"}));
    expect_one_report(job("kinematics", "gtx280", {"points=40"}));
    expect_one_report(on_picture("threshold", "gtx580"));
    expect_one_report(job("transpose", "gtx580", {"tiles=2", "padded=false"}));
}

TEST_F(Forms, WriteOneWaveform) {
    const Words run = on_picture("dct", "zynq7020", {"n=8"}) + Words{"--cycles", "0:170"};
    run_in("blocks", run + Words{"--vcd", "blocks.vcd"});
    run_in("modules", run + Words{"--vcd", "modules.vcd"});
    EXPECT_THAT(read("blocks.vcd"), testing::AllOf(HasSubstr("OPMODE"), HasSubstr("DOADO")));
    EXPECT_TRUE(read("blocks.vcd") == read("modules.vcd"));
}

TEST_F(Forms, AreRefusedWhereTheyMeanNothing) {
    expect_refusal({"run", "hough", "--form", "module"}, "modules");
    expect_refusal({"run", "hough", "--form", "modules", "--block-cycles", "8"}, "leave out --block-cycles");
    expect_refusal({"run", "hough", "--form", "modules", "--on", "host"}, "has no modules");
    expect_refusal({"run", "threshold", "--form", "modules", "--on", "h100", "--set", "timing=off"},
                   "timing=full");
}

class ReadBack : public Forms {
protected:
    /// For a run of two frames. Returns the bytes that reading back writes, apart from two counts a cycle.
    std::uint64_t expect_same_files(const Words& run, const Words& files) const {
        const Json inspected = run_in("blocks", run + Words{"--out", "inspected"}).report;
        const Json sent = run_in("blocks", run + Words{"--out", "sent", "--set", "read_back=true"}).report;
        for (const std::string& file : files)
            EXPECT_TRUE(read("sent/" + file) == read("inspected/" + file)) << file;
        const auto added = [&](const char* counter) {
            return sent["counters"].at(counter).get<std::uint64_t>() -
                   inspected["counters"].at(counter).get<std::uint64_t>();
        };
        EXPECT_EQ(added("stream.enabled"), sent["results"]["read_back_cycles"]);
        return added("axi.write_bytes") - 8 * (sent["results"]["read_back_cycles"].get<std::uint64_t>() - 2);
    }
};

TEST_F(ReadBack, SendsTwoCountsACycleThroughThePort) {
    EXPECT_EQ(expect_same_files(on_picture("hough", "zynq7020", {"edges=given", "frames=2"}),
                                {"votes.csv", "lines.csv"}),
              0);
}

TEST_F(ReadBack, SendsTheEdgeMapOfLinesInWordsOfThirtyPixels) {
    constexpr unsigned words = (23 * 14 + 29) / 30;
    EXPECT_EQ(expect_same_files(on_picture("lines", "ultra96", {"frames=2", "bus_bytes=4"}),
                                {"votes.csv", "lines.csv", "edges.png"}),
              2 * 4 * words);
}

TEST_F(ReadBack, AgreesInEveryForm) {
    const std::string small = draw("small.pgm", 7, 5);
    expect_one_report(job("hough", "virtex6", {"edges=given", "read_back=true"}) + Words{"--input", small});
    expect_one_report(job("lines", "zynq7020", {"read_back=true"}) + Words{"--input", small});
}

}  // namespace
}  // namespace slicebank::test
