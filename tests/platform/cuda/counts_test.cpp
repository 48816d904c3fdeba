#include <fmt/core.h>

#include "tests/platform/cuda/cuda.hpp"

namespace slicebank::test {
namespace {

using testing::Not;

class Counts : public Cuda {
protected:
    /// The report's entry for the line of counts.cu that has that mark.
    Json line(const std::string& kernel, const std::string& mark, const Words& options = {}) const {
        const Run run = cuda("counts", {kernel}, options);
        EXPECT_EQ(run.status, 0) << run.err;
        for (const Json& each : run.report.at("source_lines")) {
            if (each["file"] == "counts.cu" && each["line"] == line_marked("counts.cu", mark)) return each;
        }
        return Json::object();
    }

    const Words plain{"--set", "counts=ptx"};
};

TEST_F(Counts, ARowSumIsFusedIntoWideLoads) {
    const Json fused = line("row_sum", "row sum");
    EXPECT_EQ(fused["excessive"], 224);
    EXPECT_EQ(fused["fused"], true);
    EXPECT_EQ(fused["worst"]["bytes"], 16);
    EXPECT_EQ(fused["worst"]["stride_bytes"], 128);
    const Json written = line("row_sum", "row sum", plain);
    EXPECT_EQ(written["excessive"], 992);
    EXPECT_EQ(written["fused"], false);
    EXPECT_EQ(line("row_sum", "row sum", {"--on", "gtx580"})["excessive"], 992);
}

TEST_F(Counts, AConflictThatUnrollingCouldChangeIsPointedOut) {
    EXPECT_THAT(cuda("counts", {"rolled"}).report["notes"].dump(), HasSubstr("#pragma unroll"));
    EXPECT_THAT(cuda("counts", {"row_sum", "small_tile"}).report["notes"].dump(),
                Not(HasSubstr("#pragma unroll")));
}

TEST_F(Counts, ATiledProductTakes48LoadWavefrontsForAWarpAndTile) {
    EXPECT_EQ(line("product", "product")["wavefronts"], 32 * 48);
    EXPECT_EQ(line("product", "product", plain)["wavefronts"], 32 * 64);
}

TEST_F(Counts, TheFourPassesOfAWideLoadAreNoConflict) {
    const Json clean = line("float4", "wide load");
    EXPECT_EQ(clean["wavefronts"], 4);
    EXPECT_EQ(clean["excessive"], 0);
    EXPECT_EQ(line("float4_apart", "wide load")["excessive"], 28);
}

// github.com/gpgpu-sim/gpgpu-sim_distribution/issues/296: atomicAdd with -lineinfo crashed the simulator.
TEST_F(Counts, AtomicsAreRewrittenByComputeCapability) {
    EXPECT_EQ(line("one_bin", "count")["wavefronts"], 1);
    EXPECT_EQ(line("one_bin", "count", {"--set", "device.generation=7"})["wavefronts"], 32);
    EXPECT_EQ(line("one_bin", "count", plain)["wavefronts"], 32);
    EXPECT_EQ(line("one_bin", "add")["wavefronts"], 32);
    EXPECT_EQ(line("one_bin", "add at one place")["wavefronts"], 1);
    EXPECT_EQ(line("one_bin", "add a float")["requests"], 2 * 32);
}

// github.com/accel-sim/accel-sim-framework/issues/226: a conflict counter that never moved.
TEST_F(Counts, ATransposeConflictsUnlessItIsPadded) {
    const Run run = cuda("transpose");
    EXPECT_EQ(run.out, "transpose 512 x 512: ok\n");
    const Json& launches = run.report["launches"];
    ASSERT_EQ(launches.size(), 3);
    EXPECT_EQ(launches[1]["kernel"], "transpose_tiled");
    EXPECT_EQ(launches[1]["excessive"], 253'952);
    EXPECT_EQ(launches[2]["excessive"], 0);
    EXPECT_GT(launches[1]["cycles"], launches[2]["cycles"]);
    std::uint64_t cycles = 0;
    for (const Json& launch : launches) cycles += launch["cycles"].get<std::uint64_t>();
    EXPECT_EQ(run.report["cycles"], cycles);
    EXPECT_EQ(run.report["source_lines"][0]["excessive"], run.report["counters"]["shared.excessive"]);
    for (const char* part :
         {"Kernel transpose_padded", "Occupancy: ", "Warp cycles: ", "The stride is 128 bytes", "Array tile"})
        EXPECT_THAT(run.err, HasSubstr(part));
}

// github.com/NVIDIA-developer-blog/code-samples/issues/48: six conflicts that a user could not explain.
TEST_F(Counts, TheReportShowsTheLanesThatCollideAndWarnsOfUnwrittenWords) {
    const Run run = cuda("counts", {"every_fourth", "small_tile"});
    EXPECT_EQ(run.report["launches"][0]["excessive"], 6);
    EXPECT_THAT(run.err, HasSubstr("Lanes 0, 8, 16, 24 need 4 different words of bank 0."));
    EXPECT_THAT(run.err, HasSubstr("rows of 16. The stride is 64 bytes along a row"));
    ASSERT_EQ(run.report["findings"].size(), 1);
    const Json& warning = run.report["findings"][0];
    EXPECT_EQ(warning["kind"], "unwritten_shared");
    EXPECT_EQ(warning["line"], line_marked("counts.cu", "every fourth"));
    EXPECT_EQ(warning["block"], Json({1, 0, 0}));
    EXPECT_EQ(run.report["matches_reference"], true);
}

TEST_F(Counts, WithoutLineInformationTheyGoToLinesOfTheSavedPtx) {
    const Run run = cuda("counts_bare", {"row_sum"});
    const Json& worst = run.report["source_lines"][0];
    EXPECT_EQ(run.report["counters"]["shared.excessive"], 224);
    EXPECT_THAT(run.err, HasSubstr("-lineinfo"));
    std::istringstream ptx(read(fmt::format("out/{}", worst["file"].get<std::string>())));
    std::string text;
    for (unsigned number = 0; number < worst["line"]; ++number) std::getline(ptx, text);
    EXPECT_THAT(text, HasSubstr("ld.shared.f32"));
    EXPECT_THAT(cuda("counts", {"row_sum"}).err, Not(HasSubstr("-lineinfo")));
}

TEST_F(Counts, ABaselineFailsWhenAProgramGainsConflicts) {
    const auto baseline = [&](const std::string& kernel) {
        return Words{"cuda", "--on", "a100", "--", built("counts"), kernel};
    };
    Json file{{"format", 1}, {"runs", Json::array({Json{{"name", "load"}, {"args", baseline("float4")}}})}};
    folder.write("baseline.json", file.dump());
    EXPECT_EQ(slicebank({"check", "baseline.json", "--update"}).status, 0);
    EXPECT_EQ(slicebank({"check", "baseline.json"}).status, 0);
    folder.write("baseline.json", replaced(read("baseline.json"), "\"float4\"", "\"float4_apart\""));
    const Finished changed = slicebank({"check", "baseline.json"});
    EXPECT_EQ(changed.status, 1);
    EXPECT_THAT(changed.out, HasSubstr("counters.shared.excessive"));
}

TEST_F(Counts, AWaveformShowsTheChosenLaunchAndChangesNoCount) {
    const Words kernels{"float4", "one_bin", "float4_apart"};
    const Json untraced = cuda("counts", kernels, {"--on", "a4500"}).report["counters"];
    for (const auto& [launch, conflicts] : {std::pair{"1", false}, {"2", true}, {"3", true}}) {
        const Run run =
            cuda("counts", kernels,
                 {"--on", "a4500", "--vcd", "w.vcd", "--signals", "sm0.shared.conflict", "--launch", launch});
        EXPECT_EQ(run.report["counters"], untraced);
        const std::string waveform = read("w.vcd");
        const std::size_t name = waveform.find(" conflict $end");
        ASSERT_NE(name, std::string::npos);
        EXPECT_EQ(waveform.find(fmt::format("\n1{}\n", waveform[name - 1])) != std::string::npos, conflicts)
            << launch;
    }
    EXPECT_THAT(cuda("counts", kernels, {"--vcd", "none.vcd", "--launch", "4"}).err,
                HasSubstr("no launch 4"));
}

}  // namespace
}  // namespace slicebank::test
