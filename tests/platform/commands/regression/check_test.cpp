#include "tests/support/cli.hpp"

namespace slicebank::test {
namespace {

using testing::ContainsRegex;

const std::string one_run = R"({"format": 1, "note": "mine",
 "runs": [
  {"name": "mine", "why": "ours",
   "args": ["run", "hough", "--input", "in.pgm", "--set", "edges=given", "--set", "output=paper"],
   "expect": {"cycles": 100, "results.points": 17}}]})";

/// The baseline and its input lie in a folder other than the current one.
class Check : public Cli {
protected:
    Words check(const std::string& baseline) const {
        std::filesystem::create_directory(folder / "team");
        draw("team/in.pgm", 9, 9);
        folder.write("team/base.json", baseline);
        return {"check", "team/base.json"};
    }
};

TEST_F(Check, TheProjectsBaselineHolds) {
    const Finished run = slicebank({"check"});
    EXPECT_EQ(run.status, 0) << run.out << run.err;
}

TEST_F(Check, PrintsWhatDiffersUntilItIsUpdated) {
    const Words command = check(one_run);
    const Finished stale = slicebank(command);
    EXPECT_EQ(stale.status, 1);
    EXPECT_THAT(stale.out,
                ContainsRegex("run +counter +expected +got +difference\nmine +cycles +100 +114 +\\+14 "));
    EXPECT_EQ(read("team/base.json"), one_run);

    EXPECT_EQ(slicebank(command + Words{"--update"}).status, 0);
    const Json updated = Json::parse(read("team/base.json"));
    EXPECT_EQ(updated["note"], "mine");
    EXPECT_EQ(updated["runs"][0]["why"], "ours");
    EXPECT_EQ(updated["runs"][0]["expect"]["cycles"], 114);
    EXPECT_EQ(updated["runs"][0]["expect"]["results.points"], 17);
    EXPECT_EQ(updated["runs"][0]["expect"]["counters.bram.reads"], 17 * 180);
    EXPECT_EQ(slicebank(command).status, 0);
}

TEST_F(Check, AValueThatIsNotReportedDiffers) {
    const Words command = check(replaced(one_run, R"("cycles": 100)", R"("counters.bram.reeds": 0)"));
    const Finished run = slicebank(command);
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.out,
                ContainsRegex("counters.bram.reeds +0 +missing +did you mean 'counters.bram.reads'"));
    EXPECT_THAT(slicebank(command + Words{"--update"}).out, HasSubstr("without the missing values"));
}

TEST_F(Check, FailsARunThatExpectsNothingUntilItIsUpdated) {
    for (const char* expect : {"", R"(, "expect": {})", R"(, "limits": {"cycles": 1})"}) {
        const Words command = check(
            replaced(R"({"format": 1, "runs": [{"name": "cpu", "args": ["run", "hough", "--on", "host"]@}]})",
                     "@", expect));
        const Finished empty = slicebank(command);
        EXPECT_EQ(empty.status, 1);
        EXPECT_THAT(empty.out, HasSubstr("expects nothing"));
        EXPECT_EQ(slicebank(command + Words{"--update"}).status, 0);
        EXPECT_EQ(slicebank(command).status, 0);
    }
}

TEST_F(Check, ALimitIncludesItsEnds) {
    const std::vector<std::pair<std::string, int>> cases{
        {R"({"max": 114})", 0}, {R"({"max": 113})", 1},   {R"({"min": 114, "max": 114})", 0},
        {R"({"min": 115})", 1}, {R"({"max": 113.9})", 1}, {R"({"min": -1, "max": 18446744073709551615})", 0},
        {R"({"max": -1})", 1}};
    for (const auto& [limit, status] : cases)
        EXPECT_EQ(slicebank(check(replaced(one_run, "100", limit))).status, status) << limit;
    EXPECT_THAT(slicebank(check(replaced(one_run, "100", R"({"min": 1, "max": 100})"))).out,
                ContainsRegex("cycles +1 to 100 +114 +\\+14 "));
}

TEST_F(Check, NothingMeetsAnExpectationByBeingAbsentOrOfAnotherType) {
    for (const char* expect : {R"("cycels": {"max": 999})", R"("cycels": null)", R"("counters": null)",
                               R"("fits": {"min": 0})", R"("kernels.*.excessive": 0)", R"("cycles": "114")"})
        EXPECT_EQ(slicebank(check(replaced(one_run, R"("cycles": 100)", expect))).status, 1) << expect;
}

TEST_F(Check, AnUpdateKeepsLimitsAndStopsAtOneThatDoesNotHold) {
    ASSERT_EQ(slicebank(check(replaced(one_run, "100", R"({"max": 200})")) + Words{"--update"}).status, 0);
    const Json expect = Json::parse(read("team/base.json"))["runs"][0]["expect"];
    EXPECT_EQ(expect["cycles"], Json({{"max", 200}}));
    EXPECT_EQ(expect["counters.bram.reads"], 17 * 180);

    for (const char* limit : {R"("cycles": {"max": 100})", R"("cycels": {"max": 200})"}) {
        const std::string text = replaced(one_run, R"("cycles": 100)", limit);
        EXPECT_EQ(slicebank(check(text) + Words{"--update"}).status, 1);
        EXPECT_EQ(read("team/base.json"), text);
    }
}

TEST_F(Check, WritesJunitInWhichNamesStayTextAndDistinct) {
    Json file = Json::parse(one_run);
    file["runs"][0]["name"] = "<a> & \"b\"\x01";
    file["runs"].push_back(file["runs"][0]);
    file["runs"][1]["expect"]["cycles"] = 114;
    EXPECT_EQ(slicebank(check(file.dump()) + Words{"--junit", "gate.xml"}).status, 1);
    const std::string xml = read("gate.xml");
    EXPECT_THAT(xml, HasSubstr(R"(<testsuite name="base.json" tests="2" failures="1" errors="0")"));
    EXPECT_THAT(xml, HasSubstr(R"(name="&lt;a&gt; &amp; &quot;b&quot;?" )"));
    EXPECT_THAT(xml, HasSubstr(R"x(name="&lt;a&gt; &amp; &quot;b&quot;? (2)" )x"));
    EXPECT_THAT(xml, HasSubstr(R"(<failure message="cycles: expected 100, got 114">)"));
}

TEST_F(Check, LeavesNoEarlierPassInItsJunit) {
    const std::string good = replaced(one_run, "100", "114");
    for (const std::string& broken : {replaced(good, "in.pgm", "lost.pgm"), good + "]"}) {
        ASSERT_EQ(slicebank(check(good) + Words{"--junit", "gate.xml"}).status, 0);
        EXPECT_THAT(read("gate.xml"), HasSubstr(R"(failures="0" errors="0")"));
        EXPECT_EQ(slicebank(check(broken) + Words{"--junit", "gate.xml"}).status, 2);
        EXPECT_THAT(read("gate.xml"),
                    testing::AllOf(HasSubstr(R"(errors="1")"), HasSubstr("<error message=")));
    }
    expect_refusal({"check", "--junit", "team/base.json"}, "looks like a baseline");
}

TEST_F(Check, NamesTheLineOfADesignThatGrewAndSaysThatItWasNotChecked) {
    if (shell({"yosys", "-V"}).status != 0) GTEST_SKIP() << "there is no Yosys on the PATH";
    const std::string design = R"(module top(input clk, input [15:0] a, output reg [15:0] x, y);
    always @(posedge clk) x <= a;
    always @(posedge clk) y <= x[3:0];
endmodule)";
    const Words command = check(R"({"format": 1, "runs": [{"name": "v",
        "args": ["run", "verilog", "--input", "top.v", "--set", "self_check=false", "--set", "cycles=9"],
        "expect": {"resources.flip_flops": {"max": 20}}}]})");
    folder.write("team/top.v", design);
    const Finished recorded = slicebank(command + Words{"--update"});
    ASSERT_EQ(recorded.status, 0) << recorded.out << recorded.err;
    EXPECT_THAT(recorded.out, HasSubstr("Its result was not checked"));

    folder.write("team/top.v", replaced(design, "x[3:0]", "x"));
    const Finished grown = slicebank(command);
    EXPECT_EQ(grown.status, 1);
    EXPECT_THAT(grown.out, HasSubstr("got worse in 'v':\n  top.v:3: resources.flip_flops 4 -> 16\n"));
}

TEST_F(Check, NamesTheStyleThatGivesADatapathsEarlierCounts) {
    const std::string recorded = R"({"format": 1, "runs": [{"name": "old",
        "args": ["run", "datapath", "--set", "points=500"], "expect": {"counters.fabric.toggles": 476856}}]})";
    const Finished stale = slicebank(check(recorded));
    EXPECT_EQ(stale.status, 1);
    EXPECT_THAT(stale.out, HasSubstr("style=as_written"));
    const Words mended =
        check(replaced(recorded, R"("points=500")", R"("points=500", "--set", "style=as_written")"));
    EXPECT_EQ(slicebank(mended).status, 0);
}

TEST_F(Check, NeverRecordsAWrongResult) {
    const std::string wrong = replaced(one_run, "output=paper", "bypass=false");
    const Finished run = slicebank(check(wrong) + Words{"--update"});
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.out, ContainsRegex("matches_reference +true +false"));
    EXPECT_EQ(read("team/base.json"), wrong);
}

TEST_F(Check, BlamesTheLineOfAMalformedBaselineAndKeepsIt) {
    const std::vector<std::array<std::string, 3>> cases{
        {R"("format": 1)", R"("format": 2)", R"(base.json:1: this version reads baselines with "format": 1)"},
        {R"("runs": [)", R"("runs": 3, "rest": [)", R"(base.json:2: "runs" must be a list)"},
        {R"("runs": [)", R"("runs": [7,)", "base.json:2: a run must be an object"},
        {R"("ours",)", R"("ours")", "base.json:4: syntax error"},
        {R"("name": "mine",)", "", R"(base.json:3: a run needs a "name")"},
        {R"("run", )", "5, ", R"(base.json:4: "args" must be a list of words)"},
        {R"("run", )", R"("check", )", R"(base.json:4: "args" must start with "run")"},
        {R"("expect")", R"("expected")", "base.json:5: a run has no 'expected'; did you mean 'expect'?"},
        {"100", "[100]", R"(base.json:5: "expect" must be an object of plain values)"},
        {"100", "{}", R"(base.json:5: "expect" must be an object of plain values and limits)"},
        {"100", R"({"maximum": 200})", "base.json:5: a limit has no 'maximum'"},
        {"100", R"({"max": "200"})", R"(base.json:5: "max" must be a number)"},
        {"100", R"({"min": 2, "max": 1})", R"(base.json:5: "min" is above "max")"},
        {R"("why")", R"("counters.bram.reads")",
         R"(base.json:3: 'counters.bram.reads' is checked only inside)"},
        {"100", "1e999", "base.json:5: number overflow"},
        {"100", std::string(100'000, '['), "base.json:5: values are nested more than"},
        {"results.points", "cycles", "base.json:5: 'cycles' is given twice"},
        {"in.pgm", "lost.pgm", "base.json:3: run 'mine': cannot read lost.pgm"},
    };
    for (const auto& [from, to, cause] : cases) {
        const std::string text = replaced(one_run, from, to);
        expect_refusal(check(text) + Words{"--update"}, cause);
        EXPECT_TRUE(read("team/base.json") == text);
    }
}

}  // namespace
}  // namespace slicebank::test
