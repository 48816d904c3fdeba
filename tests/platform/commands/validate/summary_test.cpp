// The summary that `validate` opens with, its page, and the topic that is cheap enough to try them on.
#include <algorithm>
#include <cmath>

#include "tests/support/installed_copy.hpp"
#include "tests/support/trust.hpp"

namespace slicebank::test {
namespace {

class FpgaPowerTopic : public Cli {
protected:
    /// By quantity.
    Json rows_after(const std::string& file, const std::string& from, const std::string& to) const {
        const std::string kept = copy.read(file);
        copy.write(file, replaced(kept, from, to));
        const Finished run = shell({copy.command(), "validate", "fpga-power", "--json"});
        copy.write(file, kept);
        EXPECT_EQ(run.status, 0) << run.err;
        return by_quantity(Json::parse(run.out));
    }

    static Json by_quantity(const Json& whole) {
        Json found;
        for (const Json& row : whole["rows"]) found[row["quantity"].get<std::string>()] = row;
        return found;
    }

    const std::string reports = "traces/reference/fpga-vivado.csv";
    const InstalledCopy copy;
    const Json table = Json::parse(slicebank({"validate", "fpga-power", "--json"}).out);
    const Json rows = by_quantity(table);
};

TEST_F(FpgaPowerTopic, PredictsVivadosTotalsWithinAQuarter) {
    expect_summary_to_be_recorded(table);
    std::vector<double> errors;
    for (const Json& row : table["rows"]) {
        const auto quantity = row["quantity"].get<std::string>();
        if (row["label"] == "calibrated") {
            EXPECT_NEAR(row["error_percent"], 0, 1) << "the device file has not the fit: " << quantity;
        }
        if (!quantity.starts_with("total, ")) continue;
        errors.push_back(std::abs(row["error_percent"].get<double>()));
        EXPECT_THAT(row["source"].get<std::string>(), HasSubstr("a vendor tool's estimates"));
    }
    ASSERT_EQ(errors.size(), 33);
    std::ranges::sort(errors);
    EXPECT_LE(errors[16], 25);
    EXPECT_NEAR(rows["total power, median of 33"]["ours"], errors[16], 0.051);
    EXPECT_LT(rows["dynamic power, median of 33"]["ours"].get<double>(),
              rows["dynamic power, median of 33"]["naive"]);
}

TEST_F(FpgaPowerTopic, KeepsEachReportOutOfItsOwnFit) {
    const Json changed =
        rows_after(reports, "0.066,0.098,0.090,0,0.091,1.753,0.318", "0.001,0.001,0.001,0,0.001,9,9");
    EXPECT_EQ(changed["total, Promethees"]["ours"], rows["total, Promethees"]["ours"]);
    EXPECT_LT(changed["dynamic, Risamp"]["ours"].get<double>(), rows["dynamic, Risamp"]["ours"]);

    const Json other_device = rows_after("devices/zynq7020.toml", "value = 0.487", "value = 5");
    EXPECT_NEAR(other_device["total, Spymotox"]["ours"], rows["total, Spymotox"]["ours"], 1e-9);
    EXPECT_GT(other_device["zynq7020 lut_toggle_pj"]["error_percent"], 900);
}

TEST_F(FpgaPowerTopic, NamesTheLineOfADamagedReport) {
    copy.write(reports, replaced(copy.read(reports), "12806", "many"));
    const Finished run = shell({copy.command(), "validate", "fpga-power"});
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr("fpga-vivado.csv:2: luts must be a number"));
}

TEST_F(FpgaPowerTopic, OpensWithItsSummaryAndWritesAPageInWhichNamesStayText) {
    copy.write(reports, replaced(copy.read(reports), "Spymotox", "</script><i>"));
    const Finished run = shell({copy.command(), "validate", "fpga-power", "--out", "out"});
    EXPECT_THAT(run.out,
                testing::ContainsRegex("^model +error +of label +compared with\n(FPGA[^\n]*\n)+An error"));
    EXPECT_THAT(run.out, Not(testing::ContainsRegex("[^\n]{81}")));
    EXPECT_EQ(Json::parse(read("out/report.json"))["summary"], table["summary"]);
    EXPECT_THAT(read("out/report.html"), testing::AllOf(HasSubstr("<canvas data-index=\"3\">"),
                                                        HasSubstr("&lt;i&gt;"), Not(HasSubstr("t><i>"))));
}

TEST(ValidateSummary, OfAllTopicsFitsOneScreen) {
    constexpr int heading_and_legend = 3;
    int lines = heading_and_legend;
    for (const Json& topic : recorded_summary()) {
        for (const Json& line : topic) {
            if (line["headline"] != true) continue;
            EXPECT_LE(line["model"].get<std::string>().size(), 23) << line;
            EXPECT_LE(line["against"].get<std::string>().size(), 29) << line;
            ++lines;
        }
    }
    EXPECT_LE(lines, 24);
}

TEST_F(Cli, AReportOnAnUltraScaleBoardNamesItsStandIns) {
    const auto notes_on = [&](const char* device) {
        return Json::parse(slicebank({"run", "threshold", "--on", device, "--json"}).out)["notes"].dump();
    };
    for (const char* board : {"ultra96", "zcu102"})
        EXPECT_THAT(notes_on(board), HasSubstr("A DSP48E1 stands in for the device's DSP48E2"));
    EXPECT_THAT(notes_on("zynq7020"),
                testing::AllOf(HasSubstr("LUTs are not counted"), Not(HasSubstr("DSP48E2"))));
}

}  // namespace
}  // namespace slicebank::test
