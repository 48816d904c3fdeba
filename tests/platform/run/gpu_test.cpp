#include <fstream>

#include "tests/support/installed_copy.hpp"

namespace slicebank::test {
namespace {

class OnGpu : public Reference {
protected:
    Json report_of(const Words& arguments) const {
        const Finished run = slicebank(Words{"run"} + arguments + Words{"--json"});
        EXPECT_EQ(run.status, 0) << run.err;
        return Json::parse(run.out);
    }

    /// The source text of the line with the most excessive wavefronts.
    static std::string worst_line(const Json& report) {
        const Json& worst = report.at("source_lines").at(0);
        EXPECT_GT(worst["excessive"], 0);
        std::ifstream source(std::filesystem::path(SLICEBANK_BUILD) / "share/slicebank/kernels" /
                             worst["file"].get<std::string>());
        std::string text;
        for (unsigned number = 0; number < worst["line"]; ++number) std::getline(source, text);
        return text;
    }

    std::string photograph(const std::string& geometry) const {
        shell({"gm", "convert", reference("images/coffee.png"), "-crop", geometry + "+200+150", "crop.png"});
        return "crop.png";
    }
};

TEST_F(OnGpu, HoughVotesEqualThoseOfTheFpgaOnEveryDeviceWithNoConflict) {
    const Words input{"--input", photograph("70x45")};
    hough(input + Words{"--out", "fpga"});
    for (const char* device : {"gtx280", "gtx580", "gtx680", "a4500", "a100", "h100", "rtx5090", "a100-80",
                               "a40", "rtx3090", "l40", "rtx4090", "gh200", "h200", "h100-sxm"}) {
        SCOPED_TRACE(device);
        const Json report = hough(input + Words{"--on", device, "--out", "gpu"});
        EXPECT_TRUE(read("gpu/votes.csv") == read("fpga/votes.csv"));
        EXPECT_EQ(report["counters"]["shared.excessive"], 0);
        EXPECT_GT(report["power"]["parts"]["shared"], 0);
    }
}

TEST_F(OnGpu, HoughConflictsAppearOnTheirLinesAndCostCycles) {
    const Words run{"--on", "gtx680", "--input", photograph("200x30"), "--set", "edges=given"};
    const Json clean = hough(run);
    const Json one_copy = hough(run + Words{"--set", "copies=1"});
    const Json straight = hough(run + Words{"--set", "merge=straight"});
    EXPECT_THAT(worst_line(one_copy), HasSubstr("atomicAdd"));
    EXPECT_THAT(worst_line(straight), HasSubstr("pair = counters["));
    EXPECT_GT(one_copy["cycles"], clean["cycles"]);
    EXPECT_GT(straight["cycles"], clean["cycles"]);
}

TEST_F(OnGpu, HoughSplitsBinsThatDoNotFit) {
    const Json report =
        hough({"--on", "gtx280", "--input", draw("wide.pgm", 600, 9), "--set", "edges=given"});
    EXPECT_GT(report["results"]["blocks_per_angle"], 1);
    EXPECT_EQ(report["matches_reference"], true);
}

// github.com/gpgpu-sim/gpgpu-sim_distribution/issues/323: a changed configuration lost its accesses.
TEST_F(OnGpu, PerBankCountsAddUpAtAnyBankCountAndWidth) {
    for (const char* banks : {"16", "32", "33", "64"}) {
        for (const char* width : {"4", "8"}) {
            const Json report = report_of({"transpose", "--set", "tiles=2", "--set",
                                           std::string("device.banks=").append(banks), "--set",
                                           std::string("device.bank_bytes=").append(width)});
            std::uint64_t sum = 0;
            for (const Json& count : report["bank_accesses"]) sum += count.get<std::uint64_t>();
            EXPECT_EQ(std::to_string(report["bank_accesses"].size()), banks);
            EXPECT_EQ(report["counters"]["shared.bank_accesses"], sum);
            EXPECT_EQ(report["counters"]["shared.bytes"], 2 * 64 * 64 * 4);
        }
    }
}

// github.com/gpgpu-sim/gpgpu-sim_distribution/issues/324: a new toolkit stopped the simulator.
// The file is sw/transpose/transpose.cu as nvcc 12.8 compiles it with the flags of sw/pin-ptx.
TEST_F(Cli, PtxOfNvcc12And13GivesTheSameConflictsWithNoToolkit) {
    const InstalledCopy copy;
    const std::string pinned = "traces/ptx/transpose.ptx";
    const std::string older = contents(SLICEBANK_SOURCE "/tests/platform/run/transpose-nvcc12.ptx");
    for (const auto& [ptx, release] : {std::pair{copy.read(pinned), "release 13."}, {older, "release 12."}}) {
        ASSERT_THAT(ptx, HasSubstr(release));
        copy.write(pinned, ptx);
        const Finished run =
            shell({"env", "-i", copy.command(), "run", "transpose", "--set", "padded=false", "--json"});
        ASSERT_EQ(run.status, 0) << run.err;
        EXPECT_EQ(Json::parse(run.out)["counters"]["shared.excessive"], 253'952) << release;
    }
}

TEST_F(Cli, ALineOfBulkCopiesIsReportedWithoutAWarpToDraw) {
    const InstalledCopy copy;
    const std::string pinned = "traces/ptx/transpose.ptx";
    const std::string for_hopper = replaced(copy.read(pinned), "sm_75\n.address_size 64",
                                            "sm_90\n.address_size 64\n.global .align 16 .b8 spare[4096];");
    copy.write(pinned, replaced(for_hopper, "\n{\n",
                                "\n{\n.shared .align 16 .b8 staged[4096];\n"
                                "cp.async.bulk.global.shared::cta.bulk_group [spare], [staged], 4096;\n"));
    const Finished run = shell(
        {copy.command(), "run", "transpose", "--on", "h100", "--set", "tiles=1", "--out", "page", "--json"});
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_GT(Json::parse(run.out)["counters"]["shared.assumed"], 0);
}

TEST_F(OnGpu, NeitherTracingNorSteppingChangesACount) {
    const Words run{"transpose", "--on", "gtx580", "--set", "tiles=2", "--set", "padded=false"};
    const auto counted = [&](const Words& options) {
        Json report = report_of(run + options);
        report.erase("host");
        return report;
    };
    const Json usual = counted({});
    EXPECT_EQ(counted({"--block-cycles", "0"}), usual);
    EXPECT_EQ(counted({"--instruction-set", "baseline"}), usual);
    EXPECT_EQ(counted({"--vcd", "w.vcd", "--signals", "sm0.shared", "--trigger", "shared.excessive"}), usual);
    EXPECT_THAT(read("w.vcd"),
                testing::AllOf(HasSubstr("bank31"), HasSubstr("served"), HasSubstr("conflict")));
}

TEST_F(OnGpu, EdgesMeetTheReferenceRunOnTheAstronaut) {
    const Json report = report_of({"edges", "--input", reference("images/astronaut.png"), "--out", "out"});
    const Json& results = report["results"];
    for (const auto& [name, expected] : {std::pair{"mean_m1_volume", 0.022875},
                                         {"mean_m2_intensity", 0.135380},
                                         {"before_thinning", 51'299.0},
                                         {"edge_pixels", 15'259.0}}) {
        EXPECT_NEAR(results[name].get<double>(), expected, 0.0005 * expected) << name;
    }
    EXPECT_EQ(report["counters"]["shared.excessive"], 0);
    EXPECT_EQ(report["kernels"].size(), 6);
    EXPECT_THAT(read("out/edges.png"), testing::StartsWith("\x89PNG"));
}

TEST_F(OnGpu, EdgesAreTheSameInEveryLayoutAndAtAnySize) {
    const Words run{"edges", "--input", photograph("75x41")};
    const Json usual = report_of(run);
    for (const auto& [setting, conflicts] : {std::pair{"gradient=untiled", false},
                                             {"tile=float2", true},
                                             {"tile=float4", true},
                                             {"block_width=16", true},
                                             {"reduction=doubling", true}}) {
        const Json report = report_of(run + Words{"--set", setting});
        EXPECT_EQ(report["results"]["edge_pixels"], usual["results"]["edge_pixels"]) << setting;
        EXPECT_EQ(report["counters"]["shared.excessive"] > 0, conflicts) << setting;
    }
    EXPECT_LT(report_of(run + Words{"--set", "planes=volume"})["results"]["before_thinning"].get<double>(),
              usual["results"]["before_thinning"]);
    for (const char* device : {"gtx280", "gtx680", "h100"})
        EXPECT_EQ(report_of(run + Words{"--on", device})["counters"]["shared.excessive"], 0) << device;
    for (const char* size : {"1x1", "1x40", "33x2"})
        EXPECT_EQ(report_of({"edges", "--input", photograph(size)})["matches_reference"], true) << size;
}

}  // namespace
}  // namespace slicebank::test
