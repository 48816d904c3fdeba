#include <chrono>
#include <map>

#include <fmt/core.h>

#include "tests/platform/cuda/cuda.hpp"

namespace slicebank::test {
namespace {

class Profile : public Cuda {
protected:
    /// On a small part of an H100, which few blocks fill.
    Run limits(const Words& kernels, const Words& options = {}) const {
        Run run = cuda("limits", kernels,
                       Words{"--set", "device.multiprocessors=4", "--set", "device.dram_gb_per_s=150",
                             "--set", "device.l2_kib=2048", "--set", "device.l2_bytes=256"} +
                           options);
        EXPECT_EQ(run.status, 0) << run.err;
        return run;
    }

    static unsigned marked(const std::string& mark) { return line_marked("diagnosis/limits.cu", mark); }

    static Json line_of(const Json& kernel, const std::string& mark) {
        for (const Json& line : kernel.at("lines")) {
            if (line.at("line") == marked(mark)) return line;
        }
        return {};
    }

    static std::uint64_t sum_over_lines(const Json& report, const std::string& pointer) {
        std::uint64_t sum = 0;
        for (const Json& kernel : report.at("kernels")) {
            for (const Json& line : kernel.at("lines"))
                sum += line.value(Json::json_pointer(pointer), std::uint64_t{0});
        }
        return sum;
    }

    static void expect_lines_to_add_up(const Json& report) {
        const std::map<std::string, std::string> counters{{"/warp_instructions", "gpu.warp_instructions"},
                                                          {"/thread_instructions", "gpu.thread_instructions"},
                                                          {"/wavefronts", "shared.wavefronts"},
                                                          {"/excessive", "shared.excessive"},
                                                          {"/global_requests", "global.requests"},
                                                          {"/sectors", "global.sectors"},
                                                          {"/warp_cycles", "gpu.warp_cycles"},
                                                          {"/stalls/memory", "stall.memory"},
                                                          {"/stalls/barrier", "stall.barrier"},
                                                          {"/stalls/conflicts", "gpu.conflict_stalls"}};
        for (const auto& [pointer, counter] : counters)
            EXPECT_EQ(sum_over_lines(report, pointer), report["counters"].value(counter, std::uint64_t{0}))
                << counter;
        EXPECT_EQ(sum_over_lines(report, "/stalls/conflicts") + sum_over_lines(report, "/stalls/banks_busy"),
                  report["counters"].value("stall.banks", std::uint64_t{0}));
    }
};

TEST_F(Profile, NamesTheLimitThatAKernelWasMadeToHave) {
    const Run run = limits(
        {"streaming", "strided", "conflicted", "padded", "chasing", "single", "double", "tensors", "tiny"});
    const Json& kernels = run.report.at("kernels");
    Words found;
    for (const Json& kernel : kernels) found.push_back(kernel["verdict"]["limit"]);
    EXPECT_EQ(found, (Words{"dram", "uncoalesced", "conflicts", "shared", "latency", "compute", "compute",
                            "tensor", "launch"}));
    EXPECT_EQ(kernels[1]["verdict"]["line"], marked("strides"));
    EXPECT_EQ(kernels[2]["verdict"]["line"], marked("banks"));
    EXPECT_EQ(kernels[4]["verdict"]["line"], marked("chases"));
    EXPECT_THAT(kernels[4]["verdict"]["text"].get<std::string>(), HasSubstr("1 of 64 warps"));
    EXPECT_THAT(kernels[6]["verdict"]["text"].get<std::string>(), HasSubstr("double-precision"));
    expect_lines_to_add_up(run.report);

    EXPECT_EQ(run.report["verdict"]["kernel"], "chasing");
    EXPECT_THAT(run.err, testing::ContainsRegex(
                             "Kernel chasing has [0-9]+% of the time of 9 kernels. Limited by latency"));
    const std::string page = read("out/report.html");
    ASSERT_THAT(page, HasSubstr("class=\"tiles\""));
    EXPECT_LT(page.find(run.report["verdict"]["text"].get<std::string>()), page.find("class=\"tiles\""));
}

TEST_F(Profile, GivesTheTrafficAndTheRooflineThatTheSourceImplies) {
    const Json kernels = limits({"strided", "single", "double", "tensors"}).report.at("kernels");
    constexpr std::uint64_t bytes = 4U << 20U;
    const Json strides = line_of(kernels[0], "strides");
    EXPECT_EQ(strides["sectors"], bytes / 32);
    EXPECT_EQ(strides["ideal_sectors"], bytes / 32 / 8);
    EXPECT_EQ(strides["text"], "const float value = in[8 * i];  // strides");
    for (const char* level : {"l1", "l2", "dram"})
        EXPECT_EQ(kernels[0]["memory"][level]["read_bytes"], bytes) << level;
    EXPECT_EQ(kernels[0]["memory"]["l2"]["write_bytes"], bytes / 8);
    EXPECT_EQ(kernels[0]["memory"]["l2"]["hit_rate"], 0);

    constexpr std::uint64_t threads = 4UL * 4 * 256;
    constexpr std::uint64_t flop = 512 * 2 + 3;
    const Json& single = kernels[1]["roofline"];
    EXPECT_EQ(single["kind"], "float32");
    EXPECT_EQ(single["operations"], 4 * threads * flop);
    EXPECT_DOUBLE_EQ(single["l2"]["intensity"].get<double>(), flop / 4.0);
    EXPECT_DOUBLE_EQ(single["peak_operations_per_second"].get<double>(), 4 * 128 * 2 * 1635e6);
    EXPECT_DOUBLE_EQ(single["operations_per_second"].get<double>(),
                     4 * threads * flop / kernels[1]["seconds"].get<double>());
    EXPECT_EQ(kernels[2]["roofline"]["kind"], "float64");
    EXPECT_EQ(kernels[2]["roofline"]["operations"], threads * flop);
    EXPECT_EQ(kernels[3]["roofline"]["kind"], "tensor_half_to_single");
    EXPECT_EQ(kernels[3]["roofline"]["operations"], threads / 32 * 128 * 2 * 16 * 16 * 16);
}

TEST_F(Profile, TellsBusyBanksFromConflicts) {
    const Run padded = limits({"padded"});
    EXPECT_GT(padded.report["kernels"][0]["warp_cycles"]["banks"], 0.5);
    EXPECT_EQ(padded.report["counters"]["gpu.conflict_stalls"], 0);
    EXPECT_THAT(padded.err, testing::AllOf(HasSubstr("banks_busy"),
                                           Not(testing::ContainsRegex("(banks|conflicts) [0-9]"))));

    // All but one of each request's 32 passes are excessive.
    const Json stalls = line_of(limits({"conflicted"}).report["kernels"][0], "banks")["stalls"];
    EXPECT_NEAR(stalls["conflicts"].get<double>() / stalls["banks_busy"].get<double>(), 31, 2);
}

TEST_F(Profile, TellsTheCallsOfAnInlinedLineApart) {
    const Run run = limits({"inlining"});
    const Json inner = line_of(run.report["kernels"][0], "inner");
    std::map<std::vector<unsigned>, unsigned> excessive;
    for (const Json& call : inner["calls"]) {
        std::vector<unsigned> chain;
        for (const Json& place : call["from"]) chain.push_back(place["line"]);
        excessive[chain] = call["excessive"];
    }
    EXPECT_EQ(excessive,
              (decltype(excessive){{{marked("row")}, 0}, {{marked("middle"), marked("column")}, 31}}));
    EXPECT_THAT(run.report["verdict"]["text"].get<std::string>(),
                testing::EndsWith(fmt::format("at limits.cu:{} as called from limits.cu:{}.", marked("inner"),
                                              marked("column"))));
    EXPECT_EQ(run.report["source_lines"][0]["line"], marked("inner"));
    EXPECT_EQ(run.report["source_lines"][0]["requests"], 2);
    EXPECT_THAT(read("out/report.html"), HasSubstr(fmt::format("called from limits.cu:{} ← limits.cu:{}",
                                                               marked("middle"), marked("column"))));
}

TEST_F(Profile, ChargesAFunctionThatIsNotInlinedToItsOwnLines) {
    const Json timed = limits({"calling"}).report;
    const Json untimed = limits({"calling"}, {"--set", "timing=off"}).report;
    expect_lines_to_add_up(timed);
    EXPECT_EQ(timed["kernels"][0]["roofline"]["operations"], 7 * 20 * 2);
    EXPECT_EQ(untimed["counters"]["gpu.warp_instructions"], timed["counters"]["gpu.warp_instructions"]);
    EXPECT_EQ(line_of(untimed["kernels"][0], "called")["warp_instructions"].get<unsigned>() % 7, 0);
}

TEST_F(Profile, DependsOnNeitherThreadsNorReuseAndCoversOnlyChosenLaunches) {
    const Words kernels{"strided", "6", "conflicted", "inlining"};
    const Run plain = limits(kernels, {"--jobs", "1", "--set", "reuse=false"});
    const Run quick = limits(kernels, {"--jobs", "3"});
    EXPECT_GT(quick.report["host"]["reused_launches"], 0);
    EXPECT_EQ(quick.report["kernels"], plain.report["kernels"]);

    const Run chosen = limits(kernels, {"--kernel-name", "inlining", "--launch-count", "2"});
    EXPECT_EQ(chosen.report["verdict"]["kernel"], "inlining");
    EXPECT_EQ(line_of(chosen.report["kernels"][0], "inner")["excessive"], 2 * 31);
    expect_lines_to_add_up(chosen.report);
}

TEST_F(Profile, HasEstimatesWhenSampledAndOnlyCountsWhenUntimed) {
    const Words kernels{"strided", "12", "inlining"};
    const Json full = limits(kernels).report["kernels"][0];
    const Run sampled = limits(kernels, {"--set", "timing=sampled"});
    const Json& estimated = sampled.report["kernels"][0];
    EXPECT_LT(estimated["sampling"]["blocks_timed"], estimated["sampling"]["blocks"]);
    EXPECT_EQ(estimated["verdict"]["limit"], "uncoalesced");
    EXPECT_NEAR(estimated["utilization"]["load_store"].get<double>() /
                    full["utilization"]["load_store"].get<double>(),
                1, 0.1);
    expect_lines_to_add_up(sampled.report);

    const Run untimed = limits(kernels, {"--set", "timing=off"});
    const Json& counted = untimed.report["kernels"][0];
    expect_lines_to_add_up(untimed.report);
    EXPECT_EQ(counted["verdict"]["limit"], "untimed");
    EXPECT_EQ(counted["verdict"]["line"], marked("strides"));
    EXPECT_EQ(line_of(counted, "strides")["ideal_sectors"], line_of(full, "strides")["ideal_sectors"]);
    for (const char* key : {"stalls", "memory", "utilization", "roofline"})
        EXPECT_FALSE(counted.contains(key)) << key;
    EXPECT_THAT(untimed.err, HasSubstr("Not timed"));
    EXPECT_THAT(read("out/report.html"), HasSubstr("need timing=full"));
}

TEST_F(Profile, ThePageDoesNotGrowWithTheLaunches) {
    limits({"300", "tiny"});
    const std::size_t few = read("out/report.html").size();
    EXPECT_EQ(limits({"10000", "tiny"}).report["kernels"][0]["launches"], 10'000);
    EXPECT_LT(read("out/report.html").size(), few + few / 10);
}

TEST_F(Profile, QuotesOnlyWhatWasCompiled) {
    namespace fs = std::filesystem;
    for (const char* name : {"first", "second"}) {
        fs::create_directory(folder / name);
        folder.write(
            fmt::format("{}/part.cuh", name),
            fmt::format("\xef\xbb\xbf__device__ void {0}(volatile int* out) {{ *out = 1; /* of {0} */ }}\r\n",
                        name));
    }
    const std::string source = folder.write("app.cu", R"(#include "first/part.cuh"
 #include "second/../second/part.cuh"
__global__ void both(int* out) { first(out); second(out); }
int main() { int* out; cudaMalloc(&out, 4); both<<<1, 1>>>(out); return cudaDeviceSynchronize(); })");
    ASSERT_EQ(
        shell({"nvcc", "-cudart", "shared", "-lineinfo", "-arch=compute_75", source, "-o", "app"}).status, 0);
    // The shell that starts it is far older than the source.
    const auto lines = [&] {
        EXPECT_EQ(slicebank({"cuda", "--out", "out", "--", "sh", "-c", "./app"}).status, 0);
        return Json::parse(read("out/report.json"))["kernels"][0]["lines"];
    };
    const Json intact = lines();
    ASSERT_EQ(intact.size(), 3);
    EXPECT_FALSE(intact[0].contains("path"));
    EXPECT_THAT(intact[1]["text"].get<std::string>(), testing::StartsWith("__device__ void first"));
    EXPECT_THAT(intact[2]["text"].get<std::string>(), testing::EndsWith("of second */ }"));
    EXPECT_THAT(intact[2]["path"].get<std::string>(),
                testing::AllOf(testing::EndsWith("/second/part.cuh"), Not(HasSubstr(".."))));

    const auto long_ago = fs::last_write_time(folder / "app") - std::chrono::hours(1);
    fs::last_write_time(folder.write("app.cu", "// an older version\n"), long_ago);
    fs::resize_file(folder / "first/part.cuh", 1U << 30U);
    fs::last_write_time(folder / "second/part.cuh", long_ago + std::chrono::hours(2));
    for (const Json& line : lines()) EXPECT_FALSE(line.contains("text")) << line;
    EXPECT_THAT(read("out/report.html"),
                testing::AllOf(HasSubstr("it has no line 3"), HasSubstr("is not shown"),
                               HasSubstr("newer than the program")));
}

}  // namespace
}  // namespace slicebank::test
