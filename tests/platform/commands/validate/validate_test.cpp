#include <cmath>

#include "tests/support/installed_copy.hpp"
#include "tests/support/trust.hpp"

namespace slicebank::test {
namespace {

class Validate : public Cli {
protected:
    Json rows_of(const std::string& topic) const {
        const Finished run = slicebank({"validate", topic, "--json"});
        EXPECT_EQ(run.status, 0) << run.err;
        EXPECT_THAT(folder.names(), testing::IsEmpty());
        const Json table = Json::parse(run.out);
        expect_summary_to_be_recorded(table);
        return table["rows"];
    }

    static Json row(const Json& rows, const std::string& quantity) {
        for (const Json& candidate : rows) {
            if (candidate["quantity"] == quantity) return candidate;
        }
        throw std::out_of_range(quantity);
    }

    /// Of the rows that are the mean error of a curve and whose names have `part`.
    static void expect_means_within(const Json& rows, const std::string& part, double percent) {
        int means = 0;
        for (const Json& mean : rows) {
            if (!mean.contains("points") ||
                mean["quantity"].get<std::string>().find(part) == std::string::npos)
                continue;
            double sum = 0;
            for (const Json& point : mean["points"]) {
                sum += std::abs(point["error_percent"].get<double>());
                EXPECT_EQ(point["label"], mean["label"]);
                EXPECT_GT(point["naive"], 0) << point;
            }
            EXPECT_NEAR(mean["ours"], sum / static_cast<double>(mean["points"].size()), 0.051);
            EXPECT_LE(mean["ours"], percent) << mean["quantity"];
            ++means;
        }
        EXPECT_GT(means, 0) << part;
    }

    std::string notes_on(const std::string& device) const {
        return Json::parse(slicebank({"run", "threshold", "--on", device, "--json"}).out)["notes"].dump();
    }

    void expect_reports_to_state(const std::string& device, const Json& rows) const {
        EXPECT_THAT(notes_on(device), HasSubstr(stated_error_of(rows))) << device;
    }

    /// Of the predicted curves whose names match.
    static Json points_of(const Json& rows, const std::string& pattern) {
        Json points = Json::array();
        for (const Json& mean : rows) {
            if (mean.contains("points") && mean["label"] == "predicted" &&
                testing::Value(mean["quantity"].get<std::string>(), testing::ContainsRegex(pattern)))
                points.insert(points.end(), mean["points"].begin(), mean["points"].end());
        }
        return points;
    }

    /// Runs a copy of the installation in which `from` has become `to` in one data file.
    Finished with_changed(const std::string& file, const std::string& from, const std::string& to,
                          const Words& arguments) const {
        const InstalledCopy copy;
        copy.write(file, replaced(copy.read(file), from, to));
        return shell(Words{copy.command(), "validate"} + arguments);
    }
};

TEST_F(Validate, PredictsOneHoughTimeAndIsCalibratedOnTheOther) {
    const Json rows = rows_of("hough");
    expect_trust_to_follow(rows);
    const Json predicted = row(rows, "GTX 680, m=33,232");
    EXPECT_EQ(predicted["outside"], 637.79);
    EXPECT_EQ(predicted["label"], "predicted");
    EXPECT_NEAR(predicted["error_percent"], 0, 17);
    expect_reports_to_state("gtx680", Json::array({predicted}));
    EXPECT_NEAR(predicted["naive"], 4348.83 * 33'232 / 262'144, 1e-9);
    EXPECT_NEAR(row(rows, "GTX 680, m=262,144")["error_percent"], 0, 2);
    EXPECT_NEAR(predicted["error_percent"], predicted["ours"].get<double>() / 6.3779 - 100, 1e-9);
    EXPECT_EQ(row(rows, "GTX 680, m=262,144")["label"], "calibrated");
    EXPECT_EQ(row(rows, "Virtex-6 cycles, m=33,232")["ours"], 33'329);
    EXPECT_EQ(row(rows, "Virtex-6 cycles, m=262,144")["ours"], 262'241);
    EXPECT_NEAR(row(rows, "FPGA over CPU, m=33,232")["outside"], 273.3, 0.05);
    EXPECT_NEAR(row(rows, "FPGA over GPU, m=33,232")["ours"], predicted["ours"].get<double>() / 135.75,
                0.001);
    EXPECT_EQ(row(rows, "GTX 680 equals CPU")["ours"], 2);

    const Json unmodelled = row(rows, "Xeon X7460, m=33,232");
    EXPECT_EQ(unmodelled["label"], "not measured");
    EXPECT_TRUE(unmodelled["ours"].is_null() && unmodelled["error_percent"].is_null());
}

TEST_F(Validate, SetsTheColourEdgesBesideThePaper) {
    const Json rows = rows_of("edges");
    expect_trust_to_follow(rows);
    const Json time = row(rows, "GTX 580, 512 x 512");
    EXPECT_NEAR(time["outside"], 0.476, 1e-9);
    EXPECT_EQ(time["label"], "predicted");
    EXPECT_NEAR(time["error_percent"], 0, 6);
    expect_reports_to_state("gtx580", Json::array({time}));
    EXPECT_NEAR(row(rows, "gradient, gain of tiling")["error_percent"], 0, 64);
    EXPECT_NEAR(row(rows, "over OpenCV's Canny")["ours"], 7.952 / time["ours"].get<double>(), 1e-9);
    EXPECT_EQ(row(rows, "gradient, gain of tiling")["outside"], 2.5);
    EXPECT_EQ(row(rows, "within tolerance")["ours"], 2);
}

TEST_F(Validate, CountsTheA4500TransposesExactlyAndPredictsTheirCycles) {
    const Json rows = rows_of("transposes");
    expect_trust_to_follow(rows);
    EXPECT_EQ(row(rows, "plain, excessive")["ours"], 65'011'712);
    EXPECT_EQ(row(rows, "padded, wavefronts")["ours"], 4'194'304);
    EXPECT_NEAR(row(rows, "plain, cycles")["ours"], 1'491'586, 0.03 * 1'491'586);
    EXPECT_NEAR(row(rows, "padded, cycles")["ours"], 1'040'605, 0.11 * 1'040'605);
    EXPECT_EQ(row(rows, "padded, cycles")["naive"], 880'804);
    expect_reports_to_state("a40", {row(rows, "plain, cycles"), row(rows, "padded, cycles")});
}

TEST_F(Validate, CountsLdmatrixExactlyAndKeepsTheMissOfOneTensorProduct) {
    const Json rows = rows_of("tensor");
    EXPECT_EQ(row(rows, "ldmatrix, fragments of one warp, excessive")["ours"], 2'097'152);
    EXPECT_EQ(row(rows, "ldmatrix, fragments of eight warps, excessive")["ours"], 2'359'296);
    EXPECT_EQ(row(rows, "ldmatrix, swizzled fragments, excessive")["ours"], 0);
    for (const std::string kind : {"loaded", "copied", "padded", "swizzled", "pipelined"}) {
        const Json product = row(rows, "A100, product of 4096, " + kind);
        EXPECT_EQ(product["label"], "predicted");
        EXPECT_NEAR(product["error_percent"], 0, kind == "swizzled" ? 22 : 20) << kind;
    }
    EXPECT_NEAR(row(rows, "A100, gain from padding")["error_percent"], 0, 20);
    EXPECT_NEAR(row(rows, "a100, mma bf16 by 16 warps")["error_percent"], 0, 3);
}

// The bounds here and below are the claims of docs/validation.md and docs/gpu-accuracy.md.
TEST_F(Validate, MeetsTheTimesOfMicrobenchmarksAndWholeKernels) {
    const Json rows = rows_of("gpu-timing");
    for (const auto& [curve, percent] : {std::pair{", latency", 11},
                                         {", streams", 7},
                                         {", strides", 2},
                                         {"GB, rereads", 14},
                                         {"40, rereads", 9},
                                         {"SXM, rereads", 17},
                                         {", L2", 16},
                                         {", launches", 4},
                                         {"A100 40 GB, roofline", 7},
                                         {"40, roofline", 6},
                                         {"GH200, roofline", 10},
                                         {"SXM, roofline", 27},
                                         {"A100 40 GB, products", 7},
                                         {"RTX 3090, products", 33},
                                         {"V100, products", 13},
                                         {", convolutions", 13},
                                         {", dedispersions", 9}})
        expect_means_within(rows, curve, percent);
    EXPECT_EQ(row(rows, "A40, streams, mean of 15")["label"], "calibrated");
    EXPECT_EQ(row(rows, "A40, streams, mean of 5")["label"], "predicted");
    EXPECT_EQ(row(rows, "H100 PCIe, streams, mean of 18")["label"], "predicted");

    EXPECT_GE(row(rows, "A100 40 GB, products, rank correlation")["ours"], 0.9);
    EXPECT_GE(row(rows, "A100 PCIe, convolutions, rank correlation")["ours"], 0.95);
    EXPECT_EQ(row(rows, "A100 PCIe, convolutions, our pick")["error_percent"], 0);
    const Json whole = points_of(rows, "^A100.*(products|convolutions|dedispersions)");
    EXPECT_EQ(whole.size(), 46);
    expect_reports_to_state("a100-80", whole);
    expect_reports_to_state("rtx4090", points_of(rows, "^(L40|RTX 4090)"));
    EXPECT_THAT(notes_on("rtx5090"), HasSubstr("not been compared"));
}

TEST_F(Validate, PredictsPowerAtTheIntensitiesAndClocksThatSetNothing) {
    const Json rows = rows_of("gpu-power");
    for (const auto& [curve, percent] : {std::pair{"A100 40 GB, roofline", 7},
                                         {"A40, roofline", 5},
                                         {"L40, roofline", 5},
                                         {"GH200, roofline", 11},
                                         {"SXM, roofline", 23},
                                         {"SXM, rereads", 12},
                                         {"A100 PCIe, clock", 9}})
        expect_means_within(rows, curve, percent);
    EXPECT_EQ(row(rows, "A100 40 GB, roofline, mean of 3")["label"], "calibrated");
    EXPECT_EQ(row(rows, "A100 40 GB, roofline, mean of 8")["label"], "predicted");
    EXPECT_EQ(row(rows, "A100 PCIe, clock, mean of 6")["label"], "predicted");
}

TEST_F(Validate, PredictsTheCapturedH100sKernels) {
    const Json rows = rows_of("captures");
    const auto predicted = [&](const std::string& pattern, std::size_t count) {
        Json found = Json::array();
        for (const Json& each : rows) {
            if (each["label"] == "predicted" &&
                testing::Value(each["quantity"].get<std::string>(), testing::ContainsRegex(pattern)))
                found.push_back(each);
        }
        EXPECT_EQ(found.size(), count) << pattern;
        return found;
    };
    EXPECT_LE(mean_error_of(predicted("products .*4096$", 10)), 5);
    EXPECT_LE(mean_error_of(predicted("dedispersions", 12)), 5);
    EXPECT_LE(mean_error_of(predicted(", power$", 10)), 7);
    EXPECT_LE(mean_error_of(predicted(", time$", 23)), 11);
    EXPECT_LE(mean_error_of(predicted(", energy$", 16)), 12);
    expect_reports_to_state("h100", predicted("4096$|dedispersions", 22));

    const Json pipe = row(rows, "H100 80GB HBM3: ex2 latency");
    EXPECT_EQ(pipe["label"], "calibrated");
    EXPECT_NEAR(pipe["error_percent"], 0, 1);
    for (const char* division : {"div_f32", "sqrt_f32", "div_f64", "div_u32"})
        EXPECT_NEAR(row(rows, fmt::format("H100 80GB HBM3: {} rate", division))["error_percent"], 0, 28);
}

TEST_F(Validate, CoversEveryBankCaseAndKeepsTheMissesOfTiming) {
    const Json rows = rows_of("banks");
    int cases = 0;
    for (const Json& one : rows) {
        EXPECT_NE(one["source"], "");
        if (one["unit"] == "cases") cases += one["ours"].get<int>();
    }
    EXPECT_EQ(cases, 80);
    EXPECT_THAT(
        slicebank({"validate", "banks"}).out,
        testing::ContainsRegex("A100 time, worst of 18 cases[a-z4 ]+ 1.36 +\\[10\\] +1 +-26.5 % +calibrated\n"
                               ".*\n\\[10\\] https://github.com/kzwrime/"));
}

TEST_F(Validate, TakesALabelFromWhatConstantsAndRulesWereFittedTo) {
    const auto rows_after = [&](const char* file, const char* from, const char* to, const char* topic) {
        return Json::parse(with_changed(file, from, to, {topic, "--json"}).out)["rows"];
    };
    const Json of_time =
        rows_after("devices/ultra96.toml", "threshold/ultra96", "threshold/ultra96/time", "threshold");
    EXPECT_EQ(of_time[0]["label"], "calibrated");
    EXPECT_EQ(of_time[1]["label"], "predicted");
    const Json of_none =
        rows_after("devices/ultra96.toml", "threshold/ultra96", "threshold/ultra", "threshold");
    EXPECT_EQ(of_none[0]["label"], "predicted");
    const Json of_rule = rows_after("traces/reference/rules.csv", "bank-times", "bank-times/A100", "banks");
    EXPECT_EQ(row(of_rule, "A100 time, worst of 12 cases of 4 or more passes")["label"], "calibrated");
    EXPECT_EQ(row(of_rule, "V100 time, worst of 12 cases of 4 or more passes")["label"], "predicted");
}

TEST_F(Validate, NamesAnExactFigureThatDiffersAndFails) {
    const Finished run = with_changed("traces/bank-cases.json", R"("wavefronts": 5,)", R"("wavefronts": 10,)",
                                      {"banks", "--json"});
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.err, HasSubstr("2 of the rows labelled exact"));
    const Json rows = Json::parse(run.out)["rows"];
    EXPECT_EQ(row(rows, "RTX 5090, profiled")["ours"], 30);
    EXPECT_EQ(row(rows, "5090-st128-clash-inside-quarter")["error_percent"], -50);
}

TEST_F(Validate, RefusesAnUnknownTopicAndDamagedData) {
    expect_refusal({"validate", "bank"}, "did you mean 'banks'?");
    const std::vector<std::array<std::string, 5>> cases{
        {"traces/bank-cases.json", R"("bytes": 4)", R"("bytes": 0)", "banks", "bank-cases.json is damaged"},
        {"traces/timing-cases.json", "]", "", "banks", "timing-cases.json is damaged"},
        {"traces/published.csv", "135.75", "fast", "hough", "published.csv:2: a figure needs"},
        {"traces/reference/rules.csv", "bank-times,", "", "banks", "rules.csv:2: a line needs"},
        {"traces/reference/gpu-microbenchmarks.csv", "33.1", "slow", "gpu-power", "csv:2: a point needs"},
        {"traces/reference/gpu-microbenchmarks.csv", "a100-80", "a101", "gpu-power", "'a101' is unknown"},
        {"devices/gtx580.toml", "launch_us", "lunch_us", "edges", "edges on gtx580: "},
    };
    for (const auto& [file, from, to, topic, cause] : cases) {
        const Finished run = with_changed(file, from, to, {topic});
        EXPECT_EQ(run.status, 2) << file;
        EXPECT_EQ(run.out, "");
        EXPECT_THAT(run.err, HasSubstr(cause));
    }
}

}  // namespace
}  // namespace slicebank::test
