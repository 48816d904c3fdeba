// `datapath` on a user's own samples, with feedback and lines of pixels.
#include <cmath>
#include <sstream>

#include <fmt/core.h>

#include "platform/io/image_file.hpp"
#include "tests/support/cli.hpp"

namespace slicebank::test {
namespace {

class OwnSamples : public Cli {
protected:
    Json run_on(const std::string& equations, const Words& more) const {
        folder.write("mine.txt", equations);
        const Finished run =
            slicebank(Words{"run", "datapath", "--json", "--input", "mine.txt", "--out", "out"} + more);
        EXPECT_EQ(run.status, 0) << run.err;
        Json report = Json::parse(run.out);
        report.erase("host");
        return report;
    }

    std::vector<double> last_column() const {
        std::vector<double> values;
        std::istringstream lines(read("out/outputs.csv"));
        std::string line;
        for (std::getline(lines, line); std::getline(lines, line);)
            values.push_back(std::stod(line.substr(line.rfind(',') + 1)));
        return values;
    }

    sw::GreyImage picture(const std::string& name) const { return to_grey(read_image(folder / name)); }

    /// Ramps and flat patches.
    sw::GreyImage write_image(int width, int height) const {
        sw::GreyImage image(width, height);
        for (int row = 0; row < height; ++row) {
            for (int column = 0; column < width; ++column)
                image.at(column, row) = static_cast<std::uint8_t>(column % 32 < 16 ? 128 : column * row / 3);
        }
        folder.write("in.png", png_file("", image).bytes);
        return image;
    }
};

TEST_F(OwnSamples, ComeFromTablesAsUsersSaveThem) {
    const std::string two = "input a, A, b in [-4, 4]\ny = a - 2 * b + 0 * A";
    const std::string one = "input P1 in [-4, 4]\ny = P1";
    const std::vector<std::pair<std::string, std::string>> cases{
        {two, "a,A,b\n1.5,0,0.5\n-1,0,0.5\n"},
        {two, "\xef\xbb\xbfMy data\r\n\"B\";time;A;a\r\n0,5;9;0;1,5\r\n\r\n0,5;10;0;-1"},
        {two, "# a A b\n1.5e0  0 .5\n-1 0 +0.5\n"},
        {one, "0.5\n-2\n"},
        {one, "P1\n# a comment\n0,5\n-2\n"},
        {one, ",P1\n0,0.5\n1,-2\n"},
        {one, "P1\tt\n0.5\t0\n-2\t1\n"}};
    for (const auto& [equations, table] : cases) {
        folder.write("s.csv", table);
        EXPECT_EQ(run_on(equations, {"--set", "samples=s.csv"})["results"]["out_of_range"], 0) << table;
        EXPECT_THAT(last_column(), testing::ElementsAre(0.5, -2)) << table;
    }
}

TEST_F(OwnSamples, AreATableByTheirEndingThoughTheyBeginAsAnImageDoes) {
    for (const std::string name : {"S.CSV", "s.txt"}) {
        folder.write(name, "P1\n0.5\n-2\n");
        run_on("input P1 in [-4, 4]\ny = P1", {"--set", "samples=" + name});
        EXPECT_THAT(last_column(), testing::ElementsAre(0.5, -2)) << name;
    }
}

TEST_F(OwnSamples, AreRefusedWithTheirCause) {
    folder.write("two.txt", "input a, b in [-4, 4]\ny = a * b");
    folder.write("one.txt", "input a in [-4, 4]\ny = a * a");
    const Words run{"run", "datapath", "--out", "out", "--set", "samples=s.csv", "--input"};
    for (const auto& [table, cause] :
         {std::pair{"a,c\n1,2\n", "s.csv:2: no header above this row names the columns a and b"},
          std::pair{"a,b\n1,nan\n", "s.csv:2: b must be a finite number"},
          std::pair{"a,b\n1,2\n3\n", "s.csv:3: this row has no b"},
          std::pair{"a (mV),b\n1,2\n", "the header has 'a (mV)'"}, std::pair{"a,b\n", "has no samples"}}) {
        folder.write("s.csv", table);
        expect_refusal(run + Words{"two.txt"}, cause);
    }
    for (const auto& [table, cause] :
         {std::pair{"a\n1\n\"\"\n2\n", "s.csv:3: this row has no a"},
          std::pair{"a\n1\n#N/A\n", "s.csv:3: a must be"}, std::pair{"1,2\n3,4\n", "names the column a"}}) {
        folder.write("s.csv", table);
        expect_refusal(run + Words{"one.txt"}, cause);
    }
    expect_refusal({"run", "datapath", "--set", "samples=none.csv"}, "none.csv");
    expect_refusal({"run", "datapath", "--set", "samples=" + draw("in.pgm", 4, 4)},
                   "is an image, which feeds one input");
    folder.write("outputs.csv", "x,y\n0,0\n");
    expect_refusal({"run", "datapath", "--set", "samples=outputs.csv", "--out", "."}, "would overwrite");
}

TEST_F(OwnSamples, AreCutToTheirRangeAndReported) {
    folder.write("s.csv", "x\n0.5\n7\n-1\n-1.25\n");
    const Json report = run_on("input x in [-1, 1]\ny = 2 * x", {"--set", "samples=s.csv"});
    EXPECT_THAT(last_column(), testing::ElementsAre(1, 2, -2, -2));
    EXPECT_EQ(report["results"]["out_of_range"], 2);
    EXPECT_THAT(report["notes"][0],
                testing::AllOf(HasSubstr("The first is 7, in sample 2"), HasSubstr("[-1.25, 7]")));
}

TEST_F(OwnSamples, GiveABlurredPictureThroughBlockRam) {
    const sw::GreyImage image = write_image(512, 6);
    const Json report =
        run_on(contents(SLICEBANK_SOURCE "/examples/equations/blur.txt"), {"--set", "samples=in.png"});
    EXPECT_EQ(report["resources"]["ramb18"], 2);
    EXPECT_LT(report["resources"]["flip_flops"].get<int>(), 200);
    EXPECT_EQ(report["results"]["worst_error"], 0);
    const sw::GreyImage blurred = picture("out/output.png");
    ASSERT_EQ(blurred.pixels.size(), image.pixels.size());
    for (int row = 2; row < image.height; ++row) {
        for (int column = 2; column < image.width; ++column) {
            int sum = 8;
            for (int i = 0; i < 9; ++i)
                sum += (1 + i % 3 % 2) * (1 + i / 3 % 2) * image.at(column - i % 3, row - i / 3);
            ASSERT_EQ(blurred.at(column, row), sum / 16);
        }
    }
}

TEST_F(OwnSamples, MayBeFlatAndSitOnAThreshold) {
    const sw::GreyImage image = write_image(64, 40);
    const Json report = run_on(
        "input p in [0, 255]\noutput bright = p > 128\noutput slope = 4 * sqrt((p - delay(p, 1))^2 + (p - "
        "delay(p, 64))^2)",
        {"--set", "samples=in.png", "--set", "error=0.1"});
    const sw::GreyImage bright = picture("out/output.png");
    for (std::size_t i = 0; i < image.pixels.size(); ++i)
        ASSERT_EQ(bright.pixels[i], image.pixels[i] > 128 ? 255 : 0);
    EXPECT_EQ(picture("out/output_slope.png").width, 64);
    EXPECT_THAT(report["notes"].dump(),
                testing::AllOf(HasSubstr("were not checked"), HasSubstr("are clipped")));
}

TEST_F(OwnSamples, AreNotOverwrittenByAPicture) {
    folder.write("two.txt", "input p in [0, 255]\noutput a = 255 - p\noutput b = p / 2\n");
    draw("in.pgm", 9, 9);
    const Words command{"run", "datapath", "--input", "two.txt", "--out", "out", "--set"};
    ASSERT_EQ(slicebank(command + Words{"samples=in.pgm"}).status, 0);
    expect_refusal(command + Words{"samples=out/output_b.png"}, "would overwrite");
}

TEST_F(OwnSamples, GoThroughALoopAlikeInEachFormAndFeed) {
    const std::string equations =
        contents(SLICEBANK_SOURCE "/examples/equations/lowpass.txt") + "output echo = delay(y, 60)";
    std::string steps = "x\n";
    for (int i = 0; i < 150; ++i) steps += i / 25 % 2 == 0 ? "1\n" : "-1\n";
    folder.write("s.csv", steps);
    for (const Words& device : {Words{"--on", "virtex5"}, Words{"--on", "zynq7020", "--set", "feed=ddr"}}) {
        const Words run = device + Words{"--set", "samples=s.csv"};
        const Json report = run_on(equations, run);
        const Json& results = report["results"];
        EXPECT_LE(results["worst_error"].get<double>(), results["error_bound"]);
        EXPECT_LE(results["error_bound"].get<double>(), 1e-4);
        EXPECT_GE(report["cycles"],
                  149 * results["clocks_per_sample"].get<int>() + results["depth"].get<int>());
        EXPECT_NEAR(last_column().at(60 + 24), 1, 1e-3);
        for (const char* form : {"reference", "modules"})
            EXPECT_EQ(run_on(equations, run + Words{"--form", form}), report);
    }
}

TEST_F(OwnSamples, LeaveTheCountsOfThePipelineAsWritten) {
    const Finished run = slicebank({"run", "datapath", "--json", "--set", "style=as_written"});
    const Json report = Json::parse(run.out);
    EXPECT_EQ(report["cycles"], 10'044);
    EXPECT_EQ(report["counters"], Json::parse(R"({"datapath.overflows": 0, "dsp.illegal_controls": 0,
        "dsp.operations": 40176, "dsp.toggles": 2231619, "fabric.toggles": 9649873})"));
}

TEST_F(Reference, GivesOneCostToThreeSpellingsOfAFilter) {
    std::vector<double> costs;
    for (const char* name : {"plain", "tree", "chain"}) {
        const Finished run = slicebank(
            {"run", "datapath", "--json", "--input", reference(fmt::format("cases/fir_{}.txt", name))});
        ASSERT_EQ(run.status, 0) << run.err;
        costs.push_back(Json::parse(run.out)["resources"]["flip_flops"]);
    }
    EXPECT_LT(std::ranges::max(costs), std::min(3300.0, 1.25 * std::ranges::min(costs)));
}

}  // namespace
}  // namespace slicebank::test
