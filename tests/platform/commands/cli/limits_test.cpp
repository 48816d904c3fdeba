// The limits of docs/formats.md, under caps on memory and CPU time that reading such input whole would break.
#include <fmt/core.h>

#include "tests/support/installed_copy.hpp"

namespace slicebank::test {
namespace {

class Limits : public Cli {
protected:
    void SetUp() override {
#ifdef __SANITIZE_ADDRESS__
        GTEST_SKIP() << "AddressSanitizer does not run under a cap on memory";
#endif
    }

    Finished capped(const Words& command, unsigned megabytes = 300) const {
        return shell(Words{"prlimit", fmt::format("--as={}000000", megabytes), "--cpu=10"} + command);
    }

    void expect_limit(const Words& arguments, const std::string& cause,
                      const std::string& command = program) const {
        const Finished run = capped(Words{command} + arguments);
        EXPECT_EQ(run.status, 2) << cause;
        EXPECT_THAT(run.err, HasSubstr(cause));
        EXPECT_FALSE(std::filesystem::exists(folder / "out"));
    }

    /// Takes no room on the disk.
    std::string sparse(const std::string& start, std::uintmax_t bytes) const {
        std::filesystem::resize_file(folder.write("big.in", start), bytes);
        return "big.in";
    }

    std::string with(const std::string& text) const {
        return folder.write("deep.in", text);
    }

    static std::string times(std::size_t count, const std::string& pattern) {
        std::string text;
        for (std::size_t i = 0; i < count; ++i) text += replaced(pattern, "@", std::to_string(i));
        return text;
    }
};

TEST_F(Limits, OfFileSizeAreMetBeforeReading) {
    const std::vector<std::pair<Words, std::uintmax_t>> cases{{{"run", "edges", "--input"}, 1000},
                                                              {{"run", "kinematics", "--input"}, 500},
                                                              {{"run", "datapath", "--input"}, 1},
                                                              {{"replay"}, 1000},
                                                              {{"check"}, 16},
                                                              {{"list"}, 1}};
    for (const auto& [command, megabytes] : cases)
        expect_limit(command + Words{sparse("", megabytes * 1'000'000 + 1)},
                     fmt::format("limit of {} MB", megabytes));
    expect_limit({"check", "/dev/zero"}, "limit of 16 MB");
}

TEST_F(Limits, OfAnImageAreMetBeforeDecoding) {
    for (const char* workload : {"hough", "threshold", "edges"}) {
        for (const char* header : {"P4 16000 8001\n", "P4 1 50001\n"})
            expect_limit({"run", workload, "--out", "out", "--input", sparse(header, 17'000'000)},
                         "too large");
    }
}

TEST_F(Limits, OfPointsAreMetBeforeSimulating) {
    for (const char* workload : {"kinematics", "datapath"}) {
        expect_limit({"run", workload, "--set", "points=1000000001"}, "from 1 to 1000000000");
        expect_limit({"run", workload, "--set", "points=10000001", "--out", "out"}, "--out takes at most");
    }
}

TEST_F(Limits, OfEquationsAndAddresses) {
    const auto datapath = [&](const std::string& text) {
        return Words{"run", "datapath", "--input", with(fmt::format("input x in [0, 1]\n{}", text))};
    };
    expect_limit(datapath(times(1, "y = ") + times(400'000, "(")), "deeper than the limit of 100");
    expect_limit(datapath(times(1, "y = x") + times(50'000, " + @ * x")), "limit of 100000 terms");
    expect_limit(datapath(times(1, "y = x") + times(20'000, " + @ * x")), "limit of 10000 operations");
    expect_limit(datapath(times(50'000, "y@ = x\n")), "limit of 10000 definitions");
    expect_limit({"banks", "--on", "h100", "--address", times(100'000, "(")}, "more than 100 deep");
    expect_limit({"replay", with(times(1'000'001, "1"))}, "limit of 1 MB");
}

TEST_F(Limits, OfJsonAndToml) {
    expect_limit({"check", with(times(1'000'000, "[[[[[[[[[["))}, "nested more than 16 deep");
    expect_limit({"check", with(times(1, "{") + times(500'000, R"("@": 0,)"))}, "more than 1000 keys");
    expect_limit({"check", with(fmt::format(R"({{"format": 1, "runs": [{}0]}})", times(500'000, "{},")))},
                 R"(needs a "name")");
    expect_limit({"list", with(times(1, "a = ") + times(400'000, "["))}, "depth of 256");
    for (const char* form : {"{}a = 1", "[{}a]", "a = {{{}a = 1}}"})
        expect_limit({"list", with(fmt::format(fmt::runtime(form), times(400'000, "a.")))},
                     "nested more than 100 deep");
}

TEST_F(Limits, OfNestingInPtx) {
    const InstalledCopy copy;
    copy.write("traces/ptx/transpose.ptx", replaced(copy.read("traces/ptx/transpose.ptx"), "ret;",
                                                    times(500'000, "{") + times(500'000, "}")));
    expect_limit({"run", "transpose"}, "nest over 64 deep", copy.command());
}

TEST_F(Limits, RunningOutOfMemoryIsSaidPlainlyAtAnyStep) {
    // In turn: the file, the decoder, and the workload.
    expect_limit({"run", "hough", "--out", "out", "--input", sparse("", 900'000'000)}, "not enough memory");
    expect_limit({"run", "hough", "--out", "out", "--input", sparse("P4 11000 11000\n", 16'000'000)},
                 "not enough memory");
    expect_limit({"run", "edges", "--on", "host", "--out", "out", "--input", draw("big.pgm", 3500, 3500)},
                 "not enough memory");
}

TEST_F(Limits, LeaveRoomForTwentyFourMegapixels) {
    const Finished run =
        capped({program, "run", "threshold", "--json", "--input", draw("big.pgm", 6000, 4000)}, 600);
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(Json::parse(run.out)["counters"]["axi.write_bytes"], 24'000'000);
}

}  // namespace
}  // namespace slicebank::test
