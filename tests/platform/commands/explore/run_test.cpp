#include <sstream>

#include "tests/support/cli.hpp"

namespace slicebank::test {
namespace {

using testing::Not;

const Words given{"--set", "edges=given"};

TEST_F(Reference, ThePapersTwoInputsTakeItsCycles) {
    const Words paper = given + Words{"--set", "output=paper", "--set", "threshold=200"};
    const Json camera = hough(paper + Words{"--input", reference("images/camera-edges-33232.png")});
    EXPECT_EQ(camera["cycles"], 33'329);
    EXPECT_NEAR(camera["seconds"].get<double>(), 135.75e-6, 0.005e-6);
    EXPECT_EQ(camera["results"]["lines"], 378);
    EXPECT_EQ(camera["results"]["lines_dropped"], 9);
    EXPECT_EQ(hough(paper + Words{"--input", reference("images/all-edges-262144.png")})["cycles"], 262'241);
}

TEST_F(Reference, QueuesKeepTheLinesThatThePaperDrops) {
    const Words input =
        given + Words{"--set", "threshold=100", "--input", reference("images/camera-edges-33232.png")};
    EXPECT_EQ(hough(input + Words{"--set", "output=paper"})["results"]["lines_dropped"], 5828);
    const Json queued = hough(input);
    EXPECT_EQ(queued["results"]["lines"], 17'475);
    EXPECT_EQ(queued["results"]["lines_dropped"], 0);
    EXPECT_LE(queued["cycles"].get<int>(), 33'329 + 5);
}

TEST_F(Reference, PhotographsGiveAUsefulNumberOfLines) {
    for (const std::string name : {"camera", "astronaut", "coffee", "brick"}) {
        const Json report = hough({"--input", reference("images/" + name + ".png")});
        EXPECT_EQ(report["matches_reference"], true);
        EXPECT_GE(report["results"]["lines_drawn"], 5) << name;
        EXPECT_LE(report["results"]["lines"].get<int>(), 60) << name;
    }
}

TEST_F(Cli, CountsFollowThePoints) {
    const Json report = hough({});
    const auto points = report["results"]["points"].get<int>();
    EXPECT_EQ(report["resources"]["dsp48e1"], 178);
    EXPECT_EQ(report["resources"]["ramb18"], 180);
    EXPECT_EQ(report["fits"], true);
    EXPECT_EQ(report["counters"]["dsp.operations"], 178 * points);
    EXPECT_EQ(report["counters"]["bram.reads"], 180 * points);
    EXPECT_EQ(report["counters"]["bram.writes"], 180 * points);
    EXPECT_EQ(report["counters"]["bram.collisions"], 0);
    EXPECT_EQ(report["results"]["clear_cycles"], 725);

    const Json& power = report["power"];
    double watts = 0;
    for (const Json& part : power["parts"]) watts += part.get<double>();
    EXPECT_DOUBLE_EQ(power["watts"].get<double>(), watts);
    EXPECT_DOUBLE_EQ(power["joules"].get<double>(), watts * report["seconds"].get<double>());
    EXPECT_DOUBLE_EQ(power["parts"]["bram"].get<double>() * report["seconds"].get<double>(),
                     360 * points * (10.5e-12 + 2 * 1.4e-12));
    EXPECT_EQ(power["basis"], "assumed");
}

TEST_F(Cli, ASecondFrameCostsWhatTheFirstDid) {
    const Json one = hough({});
    const Json two = hough({"--set", "frames=2"});
    EXPECT_EQ(two["cycles"], 2 * one["cycles"].get<int>());
    EXPECT_EQ(two["counters"]["hough.bypasses"], 2 * one["counters"]["hough.bypasses"].get<int>());
    EXPECT_EQ(two["results"]["lines"], one["results"]["lines"]);
}

TEST_F(Cli, FindsTheLinesThatWereDrawnAndDrawsThemThere) {
    const Words input = given + Words{"--input", draw("in.pgm", 301, 301), "--set", "threshold=290"};
    hough(input + Words{"--out", "deep/out"});
    EXPECT_EQ(read("deep/out/lines.csv"), "theta,rho\n90,-50\n135,0\n");
    EXPECT_THAT(read("deep/out/votes.csv"),
                testing::AllOf(testing::StartsWith("theta,rho,votes\n"), HasSubstr("\n90,-50,301\n")));
    const auto pixel = [&](const std::string& place) {
        return shell({"gm", "convert", "deep/out/overlay.png", "-crop", "1x1" + place, "rgb:-"}).out;
    };
    EXPECT_EQ(pixel("+20+100"), pixel("+250+100"));
    EXPECT_NE(pixel("+20+100"), "\xff\xff\xff");
    EXPECT_NE(pixel("+250+250"), "\xff\xff\xff");
    EXPECT_EQ(pixel("+20+250"), std::string(3, '\0'));

    const Json host = hough(input + Words{"--on", "host", "--out", "host"});
    EXPECT_FALSE(host.contains("cycles"));
    EXPECT_GT(host["seconds"], 0);
    EXPECT_EQ(Json::parse(read("host/report.json")), host);
    for (const std::string name : {"votes.csv", "lines.csv", "overlay.png", "votes.png", "points.png"}) {
        EXPECT_TRUE(read("host/" + name) == read("deep/out/" + name)) << name;
    }
}

TEST_F(Cli, WithoutTheBypassNamesTheFirstWrongCell) {
    // Three points in a column vote for one cell of angle 0, and the second reads a stale count.
    folder.write("column.pgm", "P2 1 3 1\n1 1 1\n");
    const Finished run =
        slicebank(Words{"run", "hough", "--input", "column.pgm", "--set", "bypass=false", "--json"} + given);
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.err, HasSubstr("first at theta 0, rho 0: got 2, expected 3"));
    EXPECT_EQ(Json::parse(run.out)["matches_reference"], false);
}

TEST_F(Cli, LargerImagesAddRamsUntilTheDesignDoesNotFit) {
    const auto report_at = [&](std::size_t width) {
        return hough(given + Words{"--input", draw("in.pgm", width, 9)});
    };
    const Json wide = report_at(4000);
    EXPECT_EQ(wide["resources"]["ramb18"], 720);
    EXPECT_EQ(wide["fits"], true);
    const Json wider = report_at(4200);
    EXPECT_EQ(wider["resources"]["ramb18"], 1440);
    EXPECT_EQ(wider["fits"], false);
}

TEST_F(Cli, ABlankImageHasNoLines) {
    folder.write("blank.pgm", "P2 1 1 255\n0\n");
    const Json report = hough({"--input", "blank.pgm", "--out", "out"});
    EXPECT_EQ(report["cycles"], 97);
    for (const char* activity : {"dsp", "bram", "fabric"})
        EXPECT_EQ(report["power"]["parts"][activity], 0) << activity;
    EXPECT_EQ(read("out/lines.csv"), "theta,rho\n");
}

TEST_F(Cli, SteppingAndTracingChangeNoFigure) {
    const auto figures = [&](const Words& stepping) {
        Json report = hough(Words{"--set", "threshold=20"} + stepping);
        report.erase("host");
        return report;
    };
    const Json usual = figures({});
    EXPECT_EQ(figures({"--block-cycles", "0"}), usual);
    EXPECT_EQ(figures({"--block-cycles", "65535"}), usual);
    EXPECT_EQ(figures({"--block-cycles", "77", "--instruction-set", "baseline"}), usual);
    EXPECT_EQ(figures({"--vcd", "w.vcd", "--cycles", "1000:1010"}), usual);
    EXPECT_EQ(figures({"--vcd", "w.vcd", "--signals", "stage9", "--trigger", "hough.queue_waits"}), usual);
}

TEST_F(Cli, TheTextReportFitsOneScreen) {
    const Finished run = slicebank(Words{"run", "hough", "--out", "out"} + given);
    EXPECT_THAT(run.out,
                testing::AllOf(HasSubstr("262,241"), HasSubstr("1.0681 ms"), HasSubstr("178 of 768")));
    EXPECT_EQ(run.err, "");
    EXPECT_LE(std::ranges::count(run.out, '\n'), 24);
    expect_within_80_columns(run.out + slicebank({"list", "hough"}).out);
}

TEST_F(Cli, ALargeRunStillFitsTheScreenAndSaysNothingElse) {
    const Finished run = slicebank(Words{"run", "hough", "--set", "frames=20"} + given);
    EXPECT_THAT(run.out, HasSubstr("e+09"));
    expect_within_80_columns(run.out);
    EXPECT_EQ(slicebank({"run", "hough", "--input", draw("wide.pgm", 3000, 20), "--out", "out"}).err, "");
}

TEST_F(Cli, AFileNameStaysTextInThePage) {
    hough({"--input", draw("<script>&é.pgm", 9, 9), "--out", "out"});
    EXPECT_THAT(read("out/report.html"),
                testing::AllOf(HasSubstr("&lt;script&gt;&amp;é.pgm"), Not(HasSubstr("<script>")),
                               HasSubstr("base64,iVBORw0KGgo")));
}

TEST_F(Cli, DeviceConstantsCanBeSetOrComeFromAFile) {
    const Json fast = hough({"--set", "device.clock_mhz=500"});
    EXPECT_DOUBLE_EQ(fast["seconds"].get<double>(), fast["cycles"].get<double>() / 500e6);
    EXPECT_EQ(fast["settings"]["device.clock_mhz"], 500);
    EXPECT_EQ(fast["fits"], false);

    const std::string shipped = contents(SLICEBANK_SOURCE "/platform/devices/data/virtex6.toml");
    folder.write("small.toml", "\xef\xbb\xbf" + replaced(replaced(shipped, "768", "177"), "\n", "\r\n"));
    EXPECT_THAT(hough({"--on", "small.toml"})["misfits"].dump(),
                HasSubstr("178 DSP48E1 slices, and the device has 177"));
}

TEST_F(Cli, ListsEachDeclarationWithItsDescription) {
    const auto listed = [&](const Words& name) {
        return Json::parse(slicebank(Words{"list", "--json"} + name).out);
    };
    const Json workload = listed({"hough"});
    for (const char* kind : {"settings", "counters", "signals"}) {
        EXPECT_FALSE(workload[kind].empty());
        for (const Json& item : workload[kind]) EXPECT_NE(item["description"], "") << item;
    }
    EXPECT_EQ(workload["counters"].size(),
              hough({"--on", "zynq7020"})["counters"].size() +
                  hough({"--on", "gtx680", "--input", draw("small.pgm", 4, 4)})["counters"].size());

    const Json all = listed({});
    const std::filesystem::directory_iterator files(SLICEBANK_SOURCE "/platform/devices/data");
    ASSERT_EQ(all["devices"].size(),
              std::ranges::count(files, ".toml", [](const auto& file) { return file.path().extension(); }));
    for (const Json& device : all["devices"]) {
        const Json constants = listed({device["name"].get<std::string>()})["constants"];
        for (const Json& constant : constants)
            EXPECT_TRUE(constant["basis"] == "assumed" || !constant["source"].get<std::string>().empty())
                << constant;
    }
    EXPECT_THAT(slicebank({"list", "virtex6"}).out, HasSubstr("245.519 MHz"));
    EXPECT_THAT(slicebank({"--help"}).out, HasSubstr("replay"));
    EXPECT_THAT(slicebank({"--version"}).out, testing::MatchesRegex("slicebank [0-9.]+\n"));
}

TEST_F(Cli, AnInstalledTreeWorksAfterItIsMoved) {
    ASSERT_EQ(shell({"cmake", "--install", SLICEBANK_BUILD, "--prefix", folder / "first"}).status, 0);
    std::filesystem::rename(folder / "first", folder / "second");
    const Finished run = shell({"second/bin/slicebank", "check"});
    EXPECT_EQ(run.status, 0) << run.out << run.err;
    EXPECT_THAT(run.out, HasSubstr("second/share/slicebank/traces/baseline.json"));
}

}  // namespace
}  // namespace slicebank::test
