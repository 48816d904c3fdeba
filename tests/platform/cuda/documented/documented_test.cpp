#include <algorithm>

#include "tests/platform/cuda/cuda.hpp"

namespace slicebank::test {
namespace {

class Documented : public Cuda {
protected:
    /// Returns the report of a program that checks itself.
    Json expect_ok(const std::string& name, const Words& options = {}) const {
        const Run run = cuda(name, {}, options);
        EXPECT_EQ(run.out, "ok\n") << run.err;
        return run.report;
    }
};

TEST_F(Documented, HostFunctionsPoolsVolumesAndProperties) {
    expect_ok("streams");
}

TEST_F(Documented, EachCallHasTheDefaultStreamThatItWasBuiltFor) {
    expect_ok("default_streams");
}

TEST_F(Documented, Graphs) {
    const Json report = expect_ok("graphs");
    EXPECT_EQ(report["results"]["launches"], 29);
    EXPECT_THAT(report["notes"].dump(), HasSubstr("A kernel in a graph takes as long to start"));
    EXPECT_THAT(read("diamond.dot"), testing::AllOf(HasSubstr("[label=\"memset\"]"), HasSubstr(" -> ")));
}

TEST_F(Documented, TexturesAndSurfacesInBothEngines) {
    for (const char* timing : {"timing=full", "timing=off"}) {
        const Json report = expect_ok("textures", {"--set", timing});
        EXPECT_THAT(report["findings"].dump(), HasSubstr("at (0, 2, 0) of a surface of 6 bytes by 2 by 1"));
        EXPECT_THAT(report["notes"].dump(), HasSubstr("filter units and tiled arrays are not modelled"));
    }
}

TEST_F(Documented, FilesOfRelocatableCodeUseEachOthersNames) {
    const Json lines = expect_ok("linked")["source_lines"];
    const auto is_callees = [](const Json& line) { return line["file"] == "callee.cu"; };
    const auto found = std::find_if(lines.begin(), lines.end(), is_callees);
    ASSERT_NE(found, lines.end());
    EXPECT_EQ((*found)["line"], line_marked("documented/callee.cu", "publish"));
}

TEST_F(Documented, CublasMultipliesOnTheHostAndRefusesTheRest) {
    if (!std::filesystem::exists(built("blas"))) GTEST_SKIP() << "the CUDA Toolkit lacks cuBLAS";
    const Json report = expect_ok("blas");
    EXPECT_EQ(report["results"]["calls_not_simulated"], 9);
    EXPECT_THAT(report["notes"].dump(), HasSubstr("not simulated: cublasCgemm (1 call), "));
    EXPECT_THAT(report["notes"].dump(), testing::Not(HasSubstr("need a real GPU")));
    const Run run = cuda("blas", {"refused"});
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr("calls cublasSscal, which is not supported"));
}

TEST_F(Documented, RecursionNeedsItsStackLimit) {
    EXPECT_EQ(cuda("streams", {"16000"}).out, "ok\n");
    const Run run = cuda("streams", {"1024"});
    EXPECT_EQ(run.report["findings"][0]["kind"], "stack_overflow");
    EXPECT_THAT(run.err, HasSubstr("cudaLimitStackSize"));
}

}  // namespace
}  // namespace slicebank::test
