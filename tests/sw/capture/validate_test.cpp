// `slicebank validate captures`, in an installation of its own.
#include <sstream>

#include <fmt/core.h>

#include "sw/capture/patterns/patterns.hpp"
#include "sw/capture/ptx_hash.hpp"
#include "tests/sw/capture/bench.hpp"

namespace slicebank::test {
namespace {

class Installation {
public:
    Installation() {
        for (const char* folder : {"bin", "share/slicebank/traces/captures"})
            fs::create_directories(root_ / folder);
        fs::copy_file(program, root_ / "bin/slicebank");
        fs::copy(SLICEBANK_SOURCE "/platform/devices/data", root_ / "share/slicebank/devices");
        for (const char* folder : {"ptx", "reference"})
            fs::create_symlink(fs::path(traces) / folder, root_.path() / "share/slicebank/traces" / folder);
    }

    void write(const std::string& file, const std::string& text) const {
        root_.write((fs::path("share/slicebank") / file).string(), text);
    }

    void add(const std::string& capture, const std::string& name = "card.json") const {
        write(fs::path("traces/captures") / name, capture);
    }

    Finished validate(const Words& options = {"--json"}) const {
        return Process(Words{root_ / "bin/slicebank", "validate", "captures"} + options, root_.path()).wait();
    }

    /// By their quantities, without the card's name.
    Document rows(int status = 0) const {
        const Finished run = validate();
        EXPECT_EQ(run.status, status) << run.err;
        const Document table = Document::parse(run.out);
        Document rows;
        for (const Document& row : table["rows"]) {
            const std::string quantity = row["quantity"];
            const std::size_t colon = quantity.find(": ");
            rows[colon == std::string::npos ? quantity : quantity.substr(colon + 2)] = row;
        }
        return rows;
    }

private:
    Scratch root_;
};

/// A launch that starts one cycle later meets the model's quanta differently, and its time moves by up to 1
/// %.
constexpr double time_percent = 2;

class ValidateStandIn : public OnStandIn {
protected:
    Document rows_for(const Words& options) const {
        const Finished taken = kit(options + Words{"--rounds", "6"});
        EXPECT_EQ(taken.status, 0) << taken.err;
        installation.add(written(taken).dump());
        // As on the stand-in. The few pages of a short chain do not lie evenly in L2's partitions.
        installation.write("devices/sxm.toml",
                           contents(SLICEBANK_SOURCE "/platform/devices/data/h100-sxm.toml"));
        installation.write("devices/h100-sxm.toml", "base = 'sxm'\nl2_far_latency = 0");
        return installation.rows();
    }

    Installation installation;
};

TEST_F(ValidateStandIn, MeetsEveryFigureOfACardThatIsTheModel) {
    Document rows = rows_for(brief());
    int profiled = 0;
    int timed = 0;
    for (const auto& [quantity, row] : rows.items()) {
        EXPECT_NE(row["label"], "not measured") << row;
        if (row["unit"] != "patterns") continue;
        EXPECT_EQ(row["ours"], row["outside"]) << row;
        if (quantity.ends_with("profiled")) profiled += row["ours"].get<int>();
        if (quantity.ends_with("timed")) timed += row["ours"].get<int>();
    }
    EXPECT_EQ(profiled, 2 * 236) << "their wavefronts, and their ideal";
    EXPECT_EQ(timed, 236);
    EXPECT_GT(rows["patterns, hardware counters"]["ours"], 0);
    EXPECT_NEAR(rows["l2_latency"]["outside"], stand_in::l2_latency, 0.5);
    EXPECT_NEAR(rows["idle_watts"]["outside"], stand_in::idle_watts, 0.9);
    EXPECT_EQ(rows["hough copies=1 equals CPU"]["ours"], 2);
    EXPECT_EQ(rows["hough_vote copies=1, excessive"]["label"], "exact");
    EXPECT_GT(rows["hough_vote copies=1, excessive"]["outside"], 1000);
    EXPECT_EQ(rows["hough_vote copies=1, time"]["label"], "predicted");
    EXPECT_NEAR(rows["hough_vote copies=1, time"]["error_percent"], 0, time_percent);
    EXPECT_GT(rows["hough_vote copies=1, time"]["naive"], 0);
    EXPECT_LT(rows["hough_vote copies=1, time"]["naive"], rows["hough_vote copies=1, time"]["ours"]);
    // The stand-in's idle energy runs by this machine's clock, which a busy machine reads late.
    EXPECT_NEAR(rows["hough_vote copies=1, energy"]["error_percent"], 0, 20);
}

TEST_F(ValidateStandIn, HasRowsForEachKernelOfAPipeline) {
    Document rows = rows_for(brief("edges") + Words{"--energy-seconds", "0.001"});
    for (const std::string kernel :
         {"blur_rows", "blur_columns", "gradient", "reduce", "threshold", "thin"}) {
        EXPECT_NEAR(rows[fmt::format("edges_{}, time", kernel)]["error_percent"], 0, time_percent) << kernel;
        EXPECT_EQ(rows[fmt::format("edges_{}, wavefronts", kernel)]["error_percent"], 0) << kernel;
        EXPECT_EQ(rows[fmt::format("edges_{}, energy", kernel)]["label"], "predicted") << kernel;
    }
}

/// Small enough to read: two patterns, of 1 and of 32 wavefronts, and no workload.
class ValidateCapture : public testing::Test {
protected:
    ValidateCapture() {
        for (const unsigned stride : {4U, 128U}) {
            sw::capture::Addresses addresses{};
            for (unsigned lane = 0; lane < 32; ++lane) addresses[lane] = lane * stride;
            capture["patterns"].push_back({"loads", "", "ld", 4, sw::capture::packed(addresses)});
        }
    }

    Document rows(int status = 0) const {
        installation.add(capture.dump());
        return installation.rows(status);
    }

    void add_hough(const std::string& name, const std::string& hash, int launches) {
        const Document none{{"not_measured", "no sensor"}};
        const Document kernel{
            {"name", "hough_vote"}, {"ptx_hash", hash}, {"launches", launches}, {"seconds", 1}};
        capture["workloads"][name] = {{"run", {{"matches_reference", true}, {"kernels", {kernel}}}},
                                      {"energy", none},
                                      {"conflicts", none}};
    }

    void expect_refusal(const std::string& text, const std::string& cause) const {
        installation.add(text);
        const Finished run = installation.validate();
        EXPECT_EQ(run.status, 2) << cause;
        EXPECT_EQ(run.out, "");
        EXPECT_THAT(run.err, testing::AllOf(HasSubstr("card.json"), HasSubstr(cause)));
    }

    Installation installation;
    const std::string hough_hash = sw::capture::ptx_hash(pinned("hough.ptx"), "hough_vote");
    Document capture = Document::parse(R"({"format": 1, "time": "2000-01-01T00:00:00Z",
        "card": {"name": "NVIDIA Imagined NVL", "compute_capability": "9.0", "multiprocessors": 4, "clock_mhz": 1000,
                 "memory_clock_mhz": 1000, "memory_bus_bits": 256, "l2_bytes": 1048576},
        "driver": {"version": "1"},
        "latencies": {"alu_cycles": 4, "shared_cycles": 20, "l1_cycles": 30, "l2_cycles": 200.4,
                      "dram_cycles": 400, "launch_seconds": 2e-6, "clock_mhz": 1100},
        "timed": {"wavefronts": [1.1, 31.9]}, "counted": {"wavefronts": [1, 32], "ideal": [1, 1]},
        "workloads": {}})");
};

TEST_F(ValidateCapture, ReadsNotMeasuredWithoutOne) {
    installation.add("a note", "README");
    const Document table = installation.rows();
    EXPECT_EQ(table.size(), 6U);
    for (const Document& row : table) {
        EXPECT_EQ(row["label"], "not measured");
        EXPECT_TRUE(row["outside"].is_null() && row["ours"].is_null());
    }
}

TEST_F(ValidateCapture, FailsOnACountThatContradictsARuleButNotOnATime) {
    capture["timed"]["wavefronts"][0] = 2.0;
    EXPECT_EQ(rows()["loads, timed"]["ours"], 1);
    capture["counted"]["wavefronts"][1] = 16;
    const Document row = rows(1)["loads, profiled"];
    EXPECT_EQ(row["ours"], 1);
    EXPECT_THAT(row["note"],
                HasSubstr("16 on the card and 32 here: --op ld --bytes 4 --addresses '0, 128, "));
}

TEST_F(ValidateCapture, HoldsAWideLoadToTheHardwaresCountAndShowsTheProfilers) {
    const char* counter = "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum";
    capture["patterns"][1][3] = 16;
    capture["counted"]["wavefronts"][1] = 16;
    capture["hardware"][counter] = {1, 32};
    Document table = rows();
    EXPECT_EQ(table["patterns, hardware counters"]["ours"], 2);
    EXPECT_EQ(table["wide loads, profiled"]["ours"], 0);
    capture["hardware"][counter][1] = 16;
    EXPECT_EQ(rows(1)["patterns, hardware counters"]["ours"], 1);
}

TEST_F(ValidateCapture, MeetsThePatternsOfTheH100) {
    const std::string name = "nvidia-h100-80gb-hbm3-20261231-081623.json";
    capture = Document::parse(contents(fs::path(traces) / "captures" / name));
    // These would be simulated, which takes long.
    capture["workloads"] = capture["benchmarks"] = Document::object();
    installation.add(capture.dump(), name);
    const Document table = installation.rows();
    std::map<std::string, int> met;
    for (const Document& row : table) {
        if (row["unit"] == "patterns" && row["ours"] == row["outside"])
            met[row["label"]] += row["ours"].get<int>();
    }
    EXPECT_EQ(met["exact"], 835 + 2151) << "by the hardware, and all but the wide loads by the profiler";
    EXPECT_EQ(met["calibrated"], 3340 + 1900) << "by their times, and those of matrices and copies";
}

TEST_F(ValidateCapture, KeepsTheReasonOfEachPartThatIsMissing) {
    capture["counted"]["wavefronts"][0] = nullptr;
    EXPECT_EQ(rows()["1 of the patterns, profiled"]["label"], "not measured");
    for (const char* part : {"driver", "latencies", "timed", "counted"})
        capture[part] = {{"not_measured", part}};
    Document table = rows();
    EXPECT_EQ(table.size(), 3U);
    EXPECT_EQ(table["patterns, profiled"]["note"], "counted");
    capture["card"] = {{"not_measured", "it \x1b[2Jbroke"}};
    EXPECT_EQ(rows()["an unknown card"]["note"], "it  [2Jbroke");
}

TEST_F(ValidateCapture, SetsNothingBesideAKernelThatHasChanged) {
    add_hough("hough", "0123456789abcdef", 1);
    add_hough("hough copies=1", hough_hash, 2);
    add_hough("hough --vcd", hough_hash, 1);
    Document table = rows();
    EXPECT_THAT(table["hough"]["note"], HasSubstr("The PTX of hough_vote has changed"));
    EXPECT_THAT(table["hough --vcd"]["note"], HasSubstr("no longer has this workload"));
    EXPECT_EQ(table["hough_vote copies=1, time"]["label"], "not measured");
    EXPECT_EQ(table["hough copies=1, energy"]["note"], "no sensor");
}

TEST_F(ValidateCapture, SetsASampleBesideEachLargeBenchmark) {
    const auto member = [](const std::string& hash) {
        return Document{{"kernel", "product_9"}, {"ptx_hash", hash}, {"seconds", 0.25}};
    };
    const Document product = member(sw::capture::ptx_hash(pinned("products.ptx"), "product_9"));
    capture["benchmarks"] = {{"products", {{"run", {{"9 at 4096", product}, {"9 at 128", product}}}}},
                             {"convolutions", {{"run", {{"not_measured", "no time"}}}}},
                             {"pipes", {{"run", Document::object()}}}};
    capture["benchmarks"]["products"]["run"]["3 at 4096"] = {{"not_measured", "no registers"}};
    Document table = rows();
    EXPECT_EQ(table["products 3 at 4096"]["note"], "no registers");
    const Document row = table["products 9 at 4096"];
    EXPECT_EQ(row["outside"], 250);
    EXPECT_NEAR(row["naive"], 4096.0 * 4096 * 4096 / (4 * 128) / 1.1e6, 1e-6);
    EXPECT_GT(row["ours"], row["naive"]);
    EXPECT_LT(row["ours"], 3 * row["naive"].get<double>());
    EXPECT_FALSE(table.contains("products 9 at 128"));
    EXPECT_EQ(table["convolutions"]["note"], "no time");
    capture["benchmarks"]["products"]["run"]["9 at 4096"] = member("0123456789abcdef");
    EXPECT_THAT(rows()["products"]["note"], HasSubstr("The PTX of product_9 has changed"));
}

TEST_F(ValidateCapture, CallsCalibratedWhatADeviceFileTookFromIt) {
    std::string device = contents(SLICEBANK_SOURCE "/platform/devices/data/h100.toml");
    const std::size_t line = device.find("\nl2_latency") + 1;
    device.replace(line, device.find('\n', line) - line,
                   R"(l2_latency = { value = 200, basis = "derived", source = "card.json, hough_vote" })");
    installation.write("devices/h100.toml", device);
    add_hough("hough", hough_hash, 1);
    Document table = rows();
    EXPECT_EQ(table["l2_latency"]["label"], "calibrated");
    EXPECT_EQ(table["hough_vote, time"]["label"], "calibrated");
    EXPECT_EQ(table["l1_latency"]["label"], "predicted");
}

TEST_F(ValidateCapture, TakesTheDeviceOfEachCardsGenerationAndFitsTheScreen) {
    capture["latencies"]["dram_cycles"] = 999'999;
    capture["timed"] = {{"not_measured", "for the widest label"}};
    for (const char* capability : {"7.5", "8.6", "8.9", "10.0", "12.0"}) {
        capture["card"]["compute_capability"] = capability;
        installation.add(capture.dump(), fmt::format("{}.JSON", capability));
    }
    capture["card"]["compute_capability"] = "9.0";
    capture["card"]["name"] = "NVIDIA H100-SXM5-80GB-HBM3-with-a-name-too-long-for-its-column";
    installation.add(capture.dump(), "sxm.json");
    const std::string text = installation.validate({}).out;
    for (const char* device : {"a100", "a4500", "l40", "h100.", "h100-sxm", "rtx5090"})
        EXPECT_THAT(text, HasSubstr(device));
    expect_within_80_columns(text);
}

TEST_F(ValidateCapture, ReadsOneThatPowerShellSaved) {
    const Document clean = rows();
    std::string utf16 = "\xff\xfe";
    for (const char letter : capture.dump()) utf16 += {letter, '\0'};
    installation.add(utf16);
    EXPECT_EQ(installation.rows(), clean);
}

TEST_F(ValidateCapture, RefusesADamagedOneAndNamesThePlace) {
    const std::vector<std::tuple<std::string, Document, std::string>> damages{
        {"/format", 2, "of format 2, and this slicebank reads format 1"},
        {"/format", "1", "format is not a count"},
        {"/card", Document::object(), "card has no '"},
        {"/card/multiprocessors", -1, "card.multiprocessors is not a count"},
        {"/card/multiprocessors", 0, "cannot be simulated"},
        {"/card/compute_capability", "nine", "is not 7.5 or later"},
        {"/latencies/l2_cycles", 1e300, "cannot be simulated"},
        {"/timed/wavefronts/1", "many", "timed.wavefronts.1 is not a number"},
        {"/counted/ideal", {1}, "counted.ideal has 1 entries, not 2"},
        {"/hardware/any.sum", {1, 2, 3}, "hardware.any.sum has more entries"},
        {"/patterns/0/3", 3, "patterns.0 is no pattern"},
        {"/patterns/1/4", "000", "patterns.1 is no pattern"},
        {"/workloads/hough", 7, "workloads.hough has no 'run'"}};
    for (const auto& [place, value, cause] : damages) {
        Document damaged = capture;
        damaged[Document::json_pointer(place)] = value;
        expect_refusal(damaged.dump(), cause);
    }
    expect_refusal(capture.dump().substr(0, 300), ":1: syntax error");
    expect_refusal("[]", "it has no 'format'");
    expect_refusal(std::string(1'000'000, '['), "nested more than 16 deep");
    expect_refusal("", "empty");
}

}  // namespace
}  // namespace slicebank::test
