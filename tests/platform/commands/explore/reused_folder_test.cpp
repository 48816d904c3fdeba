// What becomes of an earlier run's files in the folder of --out.
#include "tests/support/cli.hpp"

namespace slicebank::test {
namespace {

using ReusedFolder = Cli;

TEST_F(ReusedFolder, KeepsAndNamesTheFilesThatCouldPassForTheNewRuns) {
    folder.write("two.txt", "input p in [0, 255]\noutput half = p / 2\noutput dark = 255 - p");
    const Words run{"run", "datapath", "--input", "two.txt", "--out", "out", "--set"};
    EXPECT_EQ(slicebank(run + Words{"samples=" + draw("in.pgm", 8, 8)}).err, "");
    const std::string picture = read("out/output.png");
    folder.write("out/mine.png", picture);

    const Finished again = slicebank(run + Words{"points=10"});
    EXPECT_EQ(again.status, 0);
    EXPECT_EQ(again.err,
              "slicebank: note: out/output.png is not from this run.\n"
              "slicebank: note: out/output_dark.png is not from this run.\n");
    EXPECT_EQ(read("out/output.png"), picture);
}

}  // namespace
}  // namespace slicebank::test
