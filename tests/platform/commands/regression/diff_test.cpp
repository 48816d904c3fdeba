#include "tests/support/cli.hpp"

namespace slicebank::test {
namespace {

class Diff : public Cli {
protected:
    struct Line {
        int number;
        std::string text;
        int excessive = 0;
        int requests = 8;
    };

    using Pairs = std::vector<std::pair<int, int>>;

    static Json report_with(const std::vector<Line>& lines, const Json& more = Json::object()) {
        Json report{{"format", 1},
                    {"workload", "cuda"},
                    {"device", "h100"},
                    {"cycles", 1},
                    {"counters", Json::object()}};
        for (const auto& [number, text, excessive, requests] : lines) {
            report["source_lines"].push_back({{"file", "a.cu"},
                                              {"line", number},
                                              {"text", text},
                                              {"requests", requests},
                                              {"excessive", excessive}});
        }
        report.update(more);
        return report;
    }

    Json diff(const Json& before, const Json& after) const {
        folder.write("before.json", before.dump());
        folder.write("after.json", after.dump());
        const Finished run = slicebank({"diff", "before.json", "after.json", "--json", "--out", "out"});
        EXPECT_EQ(run.status, 0) << run.err;
        return Json::parse(run.out);
    }

    /// Each line's number before and after, or 0, in order.
    Pairs pairs(const std::vector<Line>& before, const std::vector<Line>& after) const {
        const Json difference = diff(report_with(before), report_with(after));
        Pairs found;
        for (const Json& line : difference["source_lines"])
            found.push_back(line["status"] == "gone"
                                ? std::pair(line["line"].get<int>(), 0)
                                : std::pair(line.value("line_before", 0), line["line"].get<int>()));
        std::ranges::sort(found);
        return found;
    }

    void save(const std::string& name, const Words& arguments) const {
        ASSERT_EQ(slicebank(Words{"run"} + arguments + Words{"--out", name}).status, 0);
    }
};

TEST_F(Diff, ShowsAFixByCounterKernelAndLine) {
    save("plain", {"transpose", "--set", "tiles=1", "--set", "padded=false"});
    save("padded", {"transpose", "--set", "tiles=1"});
    const Finished run = slicebank({"diff", "plain", "padded/report.json", "--out", "out"});
    EXPECT_EQ(run.status, 0);
    EXPECT_THAT(run.out, testing::ContainsRegex("shared.excessive +992 +0 +-992 "));
    EXPECT_THAT(run.out, HasSubstr("transpose_padded (was transpose_plain)"));
    EXPECT_THAT(run.out, testing::ContainsRegex("source lines[^\n]*\n  transpose.cu:13\n"));

    const Json json = Json::parse(read("out/report.json"));
    EXPECT_EQ(json["counters"]["shared.excessive"], Json({{"before", 992}, {"after", 0}, {"change", -992}}));
    EXPECT_EQ(json["settings"]["padded"]["after"], true);
    EXPECT_EQ(json["kernels"][0]["figures"]["excessive"]["change"], -992);
    EXPECT_EQ(json["source_lines"][0]["figures"]["excessive"]["change"], -992);
    EXPECT_THAT(read("out/report.html"), HasSubstr("transpose.cu:13"));
}

TEST_F(Diff, TakesRunsOfAnyTwoKinds) {
    const Words hough{"hough", "--input", draw("in.pgm", 9, 9)};
    save("fpga", hough);
    save("again", hough);
    save("host", hough + Words{"--on", "host"});
    save("gpu", hough + Words{"--on", "gtx680", "--set", "timing=off"});
    EXPECT_THAT(slicebank({"diff", "fpga", "again"}).out, HasSubstr("No figure differs."));
    EXPECT_THAT(slicebank({"diff", "fpga", "host"}).out, HasSubstr("After: Its seconds were measured"));
    const Json json = Json::parse(slicebank({"diff", "gpu", "fpga", "--json", "--out", "out"}).out);
    EXPECT_TRUE(json["totals"]["cycles"]["before"].is_null());
    EXPECT_TRUE(json["counters"]["shared.requests"]["after"].is_null());
    EXPECT_EQ(json["kernels"][0]["status"], "gone");
}

TEST_F(Diff, FindsALineAgainAfterAnEdit) {
    const std::string store = "tile[y][x] = in[i];";
    const std::string load = "out[i] = tile[x][y];";
    // Moved onto each other's numbers, reordered, and indented anew.
    EXPECT_EQ(pairs({{11, store}, {13, load, 31}}, {{13, store}, {15, load, 31}}),
              (Pairs{{11, 13}, {13, 15}}));
    EXPECT_EQ(pairs({{11, store}, {13, load}}, {{5, "out[i]=tile[x][y];"}, {9, store}}),
              (Pairs{{11, 9}, {13, 5}}));
    // Both edited, beside one that is new and one that has gone.
    EXPECT_EQ(
        pairs({{11, store}, {13, load, 31}, {20, "atomicAdd(&n, 1);"}},
              {{11, "sums[lane] = 0;"}, {14, "tile[y][x ^ y] = in[i];"}, {16, "out[i] = tile[x][y ^ x];"}}),
        (Pairs{{0, 11}, {11, 14}, {13, 16}, {20, 0}}));
    // Two kernels have the same line.
    EXPECT_EQ(pairs({{3, store}, {4, load}, {13, store, 5}}, {{13, store}, {14, load}, {23, store, 5}}),
              (Pairs{{3, 13}, {4, 14}, {13, 23}}));
}

TEST_F(Diff, PairsLinesWithoutTextByOrderAndCountsAndSaysSo) {
    EXPECT_EQ(pairs({{11, ""}, {13, "", 31}}, {{13, ""}, {15, ""}}), (Pairs{{11, 13}, {13, 15}}));
    EXPECT_THAT(read("out/report.html"), HasSubstr("paired by their order and counts"));
    EXPECT_EQ(pairs({{11, ""}, {13, "", 31}}, {{11, "", 0, 99}, {13, ""}, {15, "", 31}}),
              (Pairs{{0, 11}, {11, 13}, {13, 15}}));
}

TEST_F(Diff, ComparesInstancesAndTheLinesOfADesign) {
    const auto design = [](int luts, const std::string& other) {
        const Json part{{"resources", {{"luts", luts}}}};
        return report_with(
            {}, {{"instances", {{"top.fir", part}, {other, part}}},
                 {"source_lines", {{{"file", "fir.v"}, {"line", 7}, {"resources", {{"luts", luts}}}}}}});
    };
    const Json json = diff(design(10, "top.a"), design(14, "top.b"));
    ASSERT_EQ(json["instances"].size(), 3);
    EXPECT_EQ(json["instances"][0]["figures"]["resources.luts"]["change"], 4);
    EXPECT_EQ(json["instances"][1]["status"], "new");
    EXPECT_EQ(json["source_lines"][0]["figures"]["resources.luts"]["change"], 4);
}

TEST_F(Diff, TellsANewFindingFromOneThatMoved) {
    const auto finding = [](const char* kind, const char* message) {
        return Json{{"kind", kind}, {"kernel", "k"}, {"message", message}};
    };
    const Json json = diff(
        report_with({}, {{"findings", Json::array({finding("leak", "line 3")})}}),
        report_with({}, {{"findings", Json::array({finding("leak", "line 4"), finding("race", "line 9")})}}));
    EXPECT_EQ(json["findings"], Json::parse(R"([{"kind": "race", "status": "new", "message": "line 9"}])"));
}

TEST_F(Diff, UsersTextStaysTextInThePage) {
    const std::string text = "</code><script>alert(1)</script>";
    diff(report_with({{1, "x"}}), report_with({{1, text, 3}}, {{"device", text},
                                                               {"mismatch", text},
                                                               {"kernels", {{{"name", text}}}},
                                                               {"counters", {{text, 1}}}}));
    EXPECT_THAT(read("out/report.html"),
                testing::AllOf(HasSubstr("&lt;script&gt;"), testing::Not(HasSubstr("<script"))));
}

TEST_F(Diff, RefusesWhatIsNoReportAndOverwritesNone) {
    std::filesystem::create_directory(folder / "run");
    folder.write("run/report.json", report_with({}).dump());
    expect_refusal({"diff", "run", "run", "--out", "run"}, "would overwrite");
    expect_refusal({"diff", "run", "lost", "--out", "out"}, "cannot read lost");
    expect_refusal({"diff", "run", "run/report.html"}, "is a page");
    const std::vector<std::pair<std::string, std::string>> cases{
        {"[{}]", "as 'compare' writes"},
        {R"({"format": 1, "runs": []})", "no report of a run"},
        {report_with({}, {{"format", 2}}).dump(), R"("format": 1)"},
        {R"({"format": 1, "wor)", "syntax error"}};
    for (const auto& [text, cause] : cases)
        expect_refusal({"diff", "run", folder.write("other.json", text)}, cause);
}

TEST_F(Diff, SurvivesAValueOfAnyTypeInAnyPlace) {
    const Json sound = report_with({{1, "x"}});
    for (const char* odd : {"7", R"("a")", "[7, null, [], {}]", R"({"a": [], "line": 1, "parts": 3})"}) {
        Json report = sound;
        for (const char* key : {"kernels", "instances", "source_lines", "findings", "program", "power",
                                "settings", "results", "sampling", "cycles"})
            report[key] = Json::parse(odd);
        EXPECT_EQ(diff(sound, report)["differs"], true) << odd;
        EXPECT_EQ(slicebank({"diff", "after.json", "before.json"}).status, 0) << odd;
    }
}

}  // namespace
}  // namespace slicebank::test
