// The files in format1/ were saved by the first release, at commit 26f6fa7. They stand for users' own, and
// never change. The capture is of the stand-in card.
#include <sstream>

#include "tests/support/installed_copy.hpp"

namespace slicebank::test {
namespace {

class Format1 : public Cli {
protected:
    Format1() {
        std::filesystem::copy(SLICEBANK_SOURCE "/tests/platform/commands/cli/format1", folder.path());
    }
};

TEST_F(Format1, ABaselineOfExactModelsStillHolds) {
    const Finished run = slicebank({"check", "baseline.json"});
    EXPECT_EQ(run.status, 0) << run.out << run.err;
}

TEST_F(Format1, ABaselineOfAGpuKeepsItsKeysAndBankCountsAndCanBeRecordedAgain) {
    const Finished run = slicebank({"check", "gpu-baseline.json", "--update"});
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_THAT(run.out, testing::Not(testing::ContainsRegex("missing|counters\\.shared\\.")));
    EXPECT_EQ(slicebank({"check", "gpu-baseline.json"}).status, 0);
}

TEST_F(Format1, AStudyKeepsItsColumnsAndCycles) {
    ASSERT_EQ(slicebank({"sweep", "study.toml", "--out", "out"}).status, 0);
    std::istringstream stored(read("results.csv"));
    const std::string table = read("out/results.csv");
    std::string row;
    std::getline(stored, row);
    const std::string header = "," + table.substr(0, table.find('\n')) + ",";
    std::istringstream columns(row);
    for (std::string column; std::getline(columns, column, ',');)
        EXPECT_THAT(header, HasSubstr("," + column + ","));
    int rows = 0;
    // Up to the seconds, which have a point.
    for (; stored >> row; ++rows) EXPECT_THAT(table, HasSubstr("\n" + row.substr(0, row.find('.'))));
    EXPECT_EQ(rows, 2);
}

TEST_F(Format1, ADeviceFileOfEachKindStillRunsAWorkload) {
    for (const char* device : {"virtex6", "zynq7020", "a100", "sequent", "host"}) {
        const std::string file =
            std::string(SLICEBANK_SOURCE "/tests/platform/devices/format1/") + device + ".toml";
        const Finished run = slicebank({"run", "dct", "--set", "n=8", "--on", file});
        EXPECT_EQ(run.status, 0) << device << run.err;
    }
}

TEST_F(Format1, AReportCanBeSetBesideANewOneThatHasAllItsFigures) {
    const std::vector<std::pair<std::string, Words>> runs{
        {"fpga-report.json", {"hough"}},
        {"host-report.json", {"hough", "--on", "host"}},
        {"gpu-report.json", {"transpose", "--set", "tiles=1", "--set", "padded=false"}}};
    Json difference;
    for (const auto& [stored, arguments] : runs) {
        ASSERT_EQ(slicebank(Words{"run"} + arguments + Words{"--out", "new"}).status, 0);
        const Finished run = slicebank({"diff", stored, "new", "--json", "--out", "out"});
        ASSERT_EQ(run.status, 0) << run.err;
        difference = Json::parse(run.out);
        for (const char* part : {"totals", "settings", "results", "resources", "counters", "watts"}) {
            for (const auto& figure : difference[part].items())
                EXPECT_FALSE(figure.value()["after"].is_null()) << stored << ' ' << figure.key();
        }
    }
    ASSERT_EQ(difference["source_lines"].size(), 2);
    for (const Json& line : difference["source_lines"]) {
        EXPECT_TRUE(line.contains("line_before"));
        EXPECT_EQ(line["figures"]["requests"]["change"], 0);
    }
}

TEST_F(Format1, ACaptureStillGivesItsRows) {
    const InstalledCopy copy;
    const std::filesystem::path root = std::filesystem::path(copy.command()).parent_path().parent_path();
    std::filesystem::remove_all(root / "share/slicebank/traces/captures");
    std::filesystem::create_directory(root / "share/slicebank/traces/captures");
    copy.write("traces/captures/card.json", read("capture.json"));
    const Finished run = shell({copy.command(), "validate", "captures", "--json"});
    ASSERT_EQ(run.status, 0) << run.err;
    const Json table = Json::parse(run.out);
    const auto has_figures = [](const Json& row) {
        return row["outside"].is_number() && row["ours"].is_number();
    };
    EXPECT_GE(std::ranges::count_if(table["rows"], has_figures), 5);
}

}  // namespace
}  // namespace slicebank::test
