// What becomes of an earlier run's files in the folder of --out.
#include <filesystem>

#include "tests/support/cli.hpp"

namespace slicebank::test {
namespace {

class ReusedFolder : public Cli {
protected:
    void SetUp() override {
        folder.write("two.txt", "input p in [0, 255]\noutput half = p / 2\noutput dark = 255 - p");
        run_datapath({"--set", "samples=" + draw("in.pgm", 8, 8)});
        ASSERT_TRUE(has("output.png") && has("output_dark.png"));
    }

    /// Returns its messages.
    std::string run_datapath(const Words& options = {"--set", "points=10"}) const {
        const Finished run =
            slicebank(Words{"run", "datapath", "--input", "two.txt", "--out", "out"} + options);
        EXPECT_EQ(run.status, 0) << run.err;
        return run.err;
    }

    void run_threshold() const {
        EXPECT_EQ(slicebank({"run", "threshold", "--input", "in.pgm", "--out", "out"}).status, 0);
    }

    bool has(const std::string& name) const { return std::filesystem::exists(folder.path() / "out" / name); }
};

TEST_F(ReusedFolder, LosesTheFilesThatWouldPassForTheNewRuns) {
    EXPECT_EQ(run_datapath(), "");
    EXPECT_FALSE(has("output.png") || has("output_dark.png"));
    run_threshold();
    EXPECT_TRUE(has("datapath.v") && has("output.png"));
    EXPECT_EQ(run_datapath(), "");
    EXPECT_FALSE(has("output.png"));
}

TEST_F(ReusedFolder, KeepsAFileThatWasChangedAndSaysSo) {
    std::string edited = read("out/output.png");
    edited.back() ^= 1;
    folder.write("out/output.png", edited);
    folder.write("out/output_mine.png", read("out/output_dark.png"));
    EXPECT_EQ(run_datapath(), "slicebank: note: out/output.png is not from this run.\n");
    EXPECT_EQ(read("out/output.png"), edited);
    EXPECT_TRUE(has("output_mine.png"));
}

TEST_F(ReusedFolder, KeepsTheNewRunsInput) {
    folder.write("two.txt", "input p in [0, 255]\noutput half = p / 2");
    run_datapath({"--set", "samples=./out/output_dark.png"});
    EXPECT_TRUE(has("output_dark.png"));
}

TEST_F(ReusedFolder, KeepsAllIfItsPageIsGoneOrTheNewRunFails) {
    expect_refusal({"run", "datapath", "--input", "in.pgm", "--out", "out"}, "in.pgm");
    EXPECT_TRUE(has("output.png"));
    std::filesystem::remove(folder / "out/report.html");
    EXPECT_THAT(run_datapath(), HasSubstr("out/output.png is not from this run"));
    EXPECT_TRUE(has("output.png") && has("output_dark.png"));
}

}  // namespace
}  // namespace slicebank::test
