// Baselines of a CUDA program: kernels by name, source lines, and the ways in which a gate could pass
// wrongly.
#include "tests/support/cli.hpp"

namespace slicebank::test {
namespace {

class Gates : public Cli {
protected:
    void SetUp() override {
        if (!std::filesystem::exists(GATED_PROGRAM)) GTEST_SKIP() << "there is no nvcc on the PATH";
    }

    static Words gated(const Words& steps) { return Words{"--", GATED_PROGRAM} + steps; }

    /// A gate that fails must leave its file alone.
    Finished gate(const Words& arguments, const Json& expect, const Words& flags = {}) const {
        const Json run{
            {"name", "app"}, {"args", Words{"cuda", "--on", "gtx680"} + arguments}, {"expect", expect}};
        const std::string text = Json{{"format", 1}, {"runs", Json::array({run})}}.dump();
        folder.write("gate.json", text);
        Finished finished = slicebank(Words{"check", "gate.json"} + flags);
        EXPECT_TRUE(finished.status == 0 || read("gate.json") == text);
        return finished;
    }

    void expect_failure(const Words& arguments, const Json& expect, const std::string& cause) const {
        for (const Words& flags : {Words{}, Words{"--update"}}) {
            const Finished run = gate(arguments, expect, flags);
            EXPECT_EQ(run.status, 1) << cause;
            EXPECT_THAT(run.out, HasSubstr(cause));
        }
    }

    Json recorded() const { return Json::parse(read("gate.json"))["runs"][0]["expect"]; }

    const Json none{{"max", 0}};
    const Json no_conflicts{{"counters.shared.excessive", none}};
};

TEST_F(Gates, AKernelGoesByItsNameAsTheSourceHasIt) {
    const Json expect{{"kernels.gather<float, 1u>.excessive", none},
                      {"kernels.gather<float,32>.excessive", {{"min", 1}}},
                      {"kernels.gather.launches", 1},
                      {"kernels.tiles::scatter.launches", 2},
                      {"kernels.scatter.excessive", {{"min", 1}}},
                      {"kernels.*.warp_cycles.issuing", {{"max", 1}}},
                      {"kernels.0.excessive", 0}};
    const Finished run = gate(gated({"clean", "strided", "overloads"}), expect);
    EXPECT_EQ(run.status, 0) << run.out;
}

TEST_F(Gates, ANameThatFitsSeveralKernelsHoldsForEach) {
    const Words both = gated({"clean", "strided"});
    for (const char* key : {"kernels.gather.excessive", "kernels.*.excessive"})
        expect_failure(both, {{key, none}}, "kernels.gather<float, 32u>.excessive");

    ASSERT_EQ(
        gate(both, {{"kernels.gather.excessive", 7}, {"kernels.gather.launches", 7}}, {"--update"}).status,
        0);
    EXPECT_EQ(recorded()["kernels.gather.launches"], 1);
    EXPECT_EQ(recorded()["kernels.gather<float, 1u>.excessive"], 0);
    EXPECT_GT(recorded()["kernels.gather<float, 32u>.excessive"], 0);
    EXPECT_EQ(slicebank({"check", "gate.json"}).status, 0);
}

TEST_F(Gates, AKernelThatDidNotRunFailsAndIsNeverDropped) {
    const Words steps = gated({"clean", "overloads"});
    expect_failure(steps, {{"kernels.gather<float, 32u>.excessive", 0}}, "no such kernel ran");
    expect_failure(steps, {{"kernels.catter.excessive", {{"max", 99}}}}, "no such kernel ran");
    expect_failure(steps, {{"kernels.gather.excesive", none}}, "did you mean 'excessive'?");
    expect_failure(steps, {{"kernels.scatter(int*, unsigned).excessive", none}}, "overloads are summed");
    expect_failure(Words{"--kernel-name", "gather"} + steps, {{"kernels.scatter.excessive", none}},
                   "no such kernel ran");
}

TEST_F(Gates, AProgramThatGoesWrongFailsThoughItsCountsHold) {
    expect_failure(gated({"clean", "fault"}), no_conflicts, "a launch failed");
    expect_failure(gated({"clean", "too_wide"}), no_conflicts, "cannot be launched");
    expect_failure(gated({"clean", "fail"}), no_conflicts, "ended with status 1");
    expect_failure(gated({"clean", "crash"}), no_conflicts, "ended by signal");
    // Its last launch is never waited for.
    expect_failure(gated({"clean", "strided"}), no_conflicts,
                   "Source lines with conflicts in 'app':\n  gated.cu:12");
}

TEST_F(Gates, AFindingOfTheSanitizerFailsWhateverIsExpected) {
    // The program never frees its memory.
    expect_failure(Words{"--sanitize"} + gated({"clean"}), {{"matches_reference", false}},
                   "--sanitize has findings");
}

TEST_F(Gates, ToExpectAFailureIsNotToExpectACrash) {
    EXPECT_EQ(gate(gated({"clean", "fail"}), {{"matches_reference", false}}).status, 0);
    expect_failure(gated({"clean", "crash"}), {{"matches_reference", false}}, "did not end well");
    EXPECT_EQ(
        gate(gated({"clean", "crash"}), {{"matches_reference", false}, {"results.exit_status", 134}}).status,
        0);
}

TEST_F(Gates, AChildThatIsCutOffFailsTheRun) {
    const std::string script =
        "rm -f mark; $0 clean mark hang strided & until [ -e mark ]; do sleep 0.05; done";
    expect_failure({"--", "sh", "-c", script, GATED_PROGRAM}, no_conflicts, "still using the GPU");
    EXPECT_EQ(gate({"--", "sh", "-c", "$0 clean & $0 clean; wait", GATED_PROGRAM}, no_conflicts).status, 0);
}

TEST_F(Gates, AChildThatHasNotYetReachedTheGpuIsNoted) {
    const std::string script = "$0 clean; sleep 3 >/dev/null 2>&1 &";
    const Finished left = gate({"--", "sh", "-c", script, GATED_PROGRAM}, no_conflicts);
    EXPECT_THAT(left.out + left.err, HasSubstr("left a process running"));
    const Finished waited = gate({"--", "sh", "-c", "$0 clean & wait", GATED_PROGRAM}, no_conflicts);
    EXPECT_EQ(waited.status, 0) << waited.out << waited.err;
    EXPECT_THAT(waited.out + waited.err, testing::Not(HasSubstr("left a process running")));
}

TEST_F(Gates, ARunPastTheTimeLimitFails) {
    const Finished run = gate(gated({"clean", "hang"}), no_conflicts, {"--time-limit", "1"});
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr("passed --time-limit"));
}

TEST_F(Gates, APassSaysWhatItLeftOut) {
    const Finished skipped = gate(Words{"--launch-count", "1"} + gated({"clean", "strided"}), no_conflicts);
    EXPECT_EQ(skipped.status, 0);
    EXPECT_THAT(skipped.out, HasSubstr("leave out 1 of the program's launches"));
    const Finished killed =
        gate(Words{"--launch-count", "1", "--kill"} + gated({"clean", "fail"}), no_conflicts);
    EXPECT_EQ(killed.status, 0);
    EXPECT_THAT(killed.out, HasSubstr("before it could check its results"));
}

TEST_F(Gates, ALimitOnTimeNeedsTimeThatIsKnownWellEnough) {
    expect_failure(Words{"--set", "timing=off"} + gated({"clean"}), {{"cycles", {{"max", 99'999}}}},
                   "timing=off gives none");

    const Words sampled = Words{"--set", "timing=sampled"} + gated({"wide"});
    const Json report = Json::parse(slicebank(Words{"cuda", "--json", "--on", "gtx680"} + sampled).out);
    const std::uint64_t cycles = report["cycles"];
    const std::uint64_t doubt = report["sampling"]["uncertain_cycles"];
    ASSERT_GT(doubt, 1);
    for (const char* key : {"cycles", "kernels.gather.cycles"})
        EXPECT_THAT(gate(sampled, {{key, {{"max", cycles + doubt - 1}}}}).out,
                    HasSubstr("could break the limit"));
    EXPECT_EQ(gate(sampled, {{"cycles", {{"max", cycles + doubt + 1}}}}).status, 0);
}

TEST_F(Gates, AFailureNamesOnlyTheLineThatGotWorseThoughAllHaveMoved) {
    const std::string source = R"(__global__ void k(int* out) {
    __shared__ volatile int s[1024];
    s[4 * threadIdx.x] = 1;
    s[threadIdx.x + 64] = 2;
    out[threadIdx.x] = s[4 * (31 - threadIdx.x)];
}
int main() { int* out; cudaMalloc(&out, 128); k<<<1, 32>>>(out); return cudaDeviceSynchronize(); })";
    const auto build = [&](const std::string& text) {
        folder.write("app.cu", text);
        return shell({"nvcc", "-cudart", "shared", "-lineinfo", "-arch=compute_75", "app.cu", "-o", "app"})
            .status;
    };
    ASSERT_EQ(build(source), 0);
    ASSERT_EQ(gate({"--", "./app"}, Json::object(), {"--update"}).status, 0);
    folder.write("app.cu", source + "// An edit.\n");
    EXPECT_THAT(slicebank({"check", "gate.json"}).out, HasSubstr("Was the program rebuilt?"));
    ASSERT_EQ(build("// A comment.\n" + replaced(source, "threadIdx.x + 64", "threadIdx.x * 16")), 0);

    const Finished run = slicebank({"check", "gate.json", "--junit", "gate.xml"});
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.out, HasSubstr("got worse in 'app':\n  app.cu:5 (was 4): excessive 0 -> "));
    EXPECT_THAT(run.out, testing::Not(testing::ContainsRegex("app.cu:[46]")));
    EXPECT_THAT(read("gate.xml"), HasSubstr("app.cu:5 (was 4)"));
}

}  // namespace
}  // namespace slicebank::test
