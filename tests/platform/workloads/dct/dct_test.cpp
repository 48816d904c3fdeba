#include <fftw3.h>

#include <cmath>
#include <random>
#include <sstream>

#include <fmt/core.h>

#include "tests/support/cli.hpp"
#include "tests/support/trust.hpp"

namespace slicebank::test {
namespace {

class Dct : public Cli {
protected:
    using Matrix = std::vector<std::vector<double>>;

    /// Makes in.pgm of `pixel(column, row)`.
    template <class Pixel>
    void paint(std::size_t width, std::size_t height, Pixel pixel) {
        image.assign(height, {});
        std::string bytes = fmt::format("P5 {} {} 255\n", width, height);
        for (std::size_t row = 0; row < height; ++row) {
            for (std::size_t column = 0; column < width; ++column)
                bytes += static_cast<char>(static_cast<int>(image[row].emplace_back(pixel(column, row))));
        }
        folder.write("in.pgm", bytes);
    }

    void noise(std::size_t width, std::size_t height) {
        std::mt19937 random(1);
        paint(width, height, [&](auto... /*place*/) { return random() % 256; });
    }

    Json dct(const std::string& device, const Words& settings, const Words& more = {}) const {
        const Words words =
            Words{"run", "dct", "--json", "--input", "in.pgm", "--on", device} + set_flags(settings);
        const Finished run = slicebank(words + more);
        EXPECT_EQ(run.status, 0) << testing::PrintToString(words) << run.err;
        return Json::parse(run.out);
    }

    Matrix written() const {
        Matrix matrix;
        std::istringstream lines(read("out/coefficients.csv"));
        for (std::string line; std::getline(lines, line);)
            matrix.push_back(Json::parse(fmt::format("[{}]", line)).get<std::vector<double>>());
        return matrix;
    }

    /// FFTW's DCT-II of one tile, scaled to be orthonormal. The image's edges repeat.
    std::vector<double> by_fftw(std::size_t left, std::size_t top, std::size_t width,
                                std::size_t height) const {
        std::vector<double> tile(width * height);
        fftw_plan plan = fftw_plan_r2r_2d(static_cast<int>(height), static_cast<int>(width), tile.data(),
                                          tile.data(), FFTW_REDFT10, FFTW_REDFT10, FFTW_ESTIMATE);
        for (std::size_t i = 0; i < tile.size(); ++i)
            tile[i] = image[std::min(top + i / width, image.size() - 1)]
                           [std::min(left + i % width, image[0].size() - 1)];
        fftw_execute(plan);
        fftw_destroy_plan(plan);
        const auto scale = [](std::size_t u, std::size_t n) {
            return std::sqrt((u == 0 ? 0.25 : 0.5) / static_cast<double>(n));
        };
        for (std::size_t i = 0; i < tile.size(); ++i)
            tile[i] *= scale(i % width, width) * scale(i / width, height);
        return tile;
    }

    /// Runs with tiles of `width` x `height`, and checks the report's error against FFTW's. Returns that.
    double error_against_fftw(const std::string& device, const Words& settings, std::size_t width,
                              std::size_t height) const {
        const Json results = dct(device, settings, {"--out", "out"})["results"];
        const Matrix got = written();
        EXPECT_EQ(got.size() * got.at(0).size(), results["tiles"].get<std::size_t>() * width * height);
        double error = 0;
        for (std::size_t top = 0; top < got.size(); top += height) {
            for (std::size_t left = 0; left < got[0].size(); left += width) {
                const std::vector<double> exact = by_fftw(left, top, width, height);
                for (std::size_t i = 0; i < exact.size(); ++i)
                    error =
                        std::max(error, std::abs(got.at(top + i / width).at(left + i % width) - exact[i]));
            }
        }
        EXPECT_NEAR(results["max_error"], error, 1e-9) << device;
        EXPECT_LE(error, results["tolerance"]) << device;
        return error;
    }

    Matrix image;
};

TEST_F(Dct, AgreesWithFftwInEveryWayOfDividingIt) {
    noise(64, 64);
    for (const char* distribution : {"distribution=sequential", "distribution=broadcast"}) {
        EXPECT_LT(error_against_fftw("sequent", {distribution, "dimensions=1", "n=37"}, 37, 1), 1e-9);
        for (const char* scheme : {"scheme=rows", "scheme=coefficients"}) {
            EXPECT_LT(
                error_against_fftw("sequent", {distribution, scheme, "n=13", "device.cache_kib=1"}, 13, 13),
                1e-9);
            EXPECT_LT(error_against_fftw("sequent", {distribution, scheme, "n=5", "processors=30"}, 5, 5),
                      1e-9);
        }
    }
    EXPECT_LT(error_against_fftw("sequent", {"processors=1"}, 64, 64), 1e-9);
}

TEST_F(Dct, KeepsTilesOfEightWithinAHalfOnEveryDevice) {
    // White, black, the finest pattern and noise, in an image that ends within a tile.
    std::mt19937 random(2);
    paint(45, 19, [&](std::size_t column, std::size_t row) {
        return std::array<std::size_t, 4>{255, 0, (column + row) % 2 * 255, random() % 256}.at(column / 8 %
                                                                                               4);
    });
    const Json all = Json::parse(slicebank({"list", "--json"}).out);
    for (const Json& device : all["devices"]) {
        if (device["kind"] == "cuda") continue;
        EXPECT_LT(error_against_fftw(device["name"], {"block=8"}, 8, 8), 0.5) << device["name"];
        EXPECT_EQ(written().size(), 24);
        EXPECT_EQ(written().front().size(), 48);
    }
}

TEST_F(Dct, TakesAnySideAndOneDimensionOnEachKindOfDevice) {
    noise(70, 41);
    for (const char* device : {"host", "gtx280", "zynq7020", "sequent"}) {
        error_against_fftw(device, {}, 41, 41);
        error_against_fftw(device, {"n=1"}, 1, 1);
        error_against_fftw(device, {"block=3"}, 3, 3);
        error_against_fftw(device, {"dimensions=1"}, 64, 1);
        error_against_fftw(device, {"dimensions=1", "block=35"}, 35, 1);
    }
}

TEST_F(Dct, FollowsTheCorrectedFormulaInAllItsCases) {
    noise(32, 32);
    for (const char* distribution : {"distribution=sequential", "distribution=broadcast"}) {
        for (const Words& work :
             {Words{"dimensions=1"}, {"scheme=rows"}, {"scheme=coefficients"}, {"block=8"}}) {
            // Copies so costly that a missing one would show.
            const Json report = dct("sequent", work + Words{distribution, "device.copy_cycles=5000"});
            const double ratio =
                report["seconds"].get<double>() / report["results"]["analytical_seconds"].get<double>();
            EXPECT_GT(ratio, 1);
            EXPECT_LT(ratio, 1.005);
        }
    }
}

TEST_F(Dct, SetsTheBestProcessorCountBesideThePapersRoot) {
    noise(64, 64);
    for (const auto& [n, by_search, by_formula] :
         {std::array{8, 2, 3}, {16, 8, 7}, {32, 16, 17}, {64, 22, 35}}) {
        const Json results = dct("sequent", {fmt::format("n={}", n)})["results"];
        EXPECT_EQ(results["best_processors"], by_search);
        EXPECT_EQ(results["best_processors_formula"], by_formula);
    }
    EXPECT_NEAR(dct("sequent", {"scheme=rows"})["results"]["paper_seconds"], 6.64, 0.005);
}

TEST_F(Dct, PredictsTheSecondTableBetterThanThePaper) {
    std::map<std::string, Json> rows = checked_rows(slicebank({"validate", "dct", "--json"}));
    EXPECT_NEAR(rows["2-D, mean error"]["outside"], 2.43, 0.005);
    EXPECT_NEAR(rows["2-D, worst error"]["outside"], 7.48, 0.005);
    EXPECT_LT(rows["2-D, mean error"]["ours"].get<double>(), 2.43);
    EXPECT_LT(rows["2-D, worst error"]["ours"].get<double>(), 7.48);
    for (const auto& [n, best] : {std::pair{8, 2}, {16, 6}, {32, 7}, {64, 7}})
        EXPECT_EQ(rows[fmt::format("2-D, N={}, best p", n)]["ours"], best);
    EXPECT_EQ(rows["1-D, N=64, p=7"]["label"], "calibrated");
    EXPECT_EQ(rows["2-D, N=64, p=7"]["label"], "predicted");
    EXPECT_THAT(rows["2-D, N=64, p=7"]["note"].dump(), HasSubstr("cannot validate the bus"));
}

TEST_F(Dct, CountsTheSameInEveryFormOfStepping) {
    noise(150, 20);
    for (const auto& [device, settings] :
         {std::pair{"virtex6", Words{"block=7"}},
          {"zynq7020", {"block=8", "bus_bytes=2"}},
          {"virtex5", {"dimensions=1", "n=9"}},
          {"gtx680", {"n=20"}},
          {"sequent", {"n=4", "processors=3", "scheme=rows", "device.fork_cycles=100"}}}) {
        const Json usual = dct(device, settings);
        for (const Words& stepping : {Words{"--block-cycles", "0"},
                                      {"--block-cycles", "5"},
                                      {"--vcd", "w.vcd", "--cycles", "10:40"}}) {
            const Json other = dct(device, settings, stepping);
            for (const char* key : {"cycles", "counters", "results"})
                EXPECT_EQ(other[key], usual[key]) << device;
        }
    }
}

TEST_F(Dct, ShowsTheBusInAWaveformOfOnlyTheCyclesThatChange) {
    noise(8, 8);
    const Json usual = dct("sequent", {});
    EXPECT_EQ(dct("sequent", {}, {"--vcd", "w.vcd"})["counters"], usual["counters"]);
    EXPECT_LT(read("w.vcd").size(), usual["cycles"]);
    EXPECT_THAT(read("w.vcd"), HasSubstr(" supplied "));
    EXPECT_EQ(shell({"vcd2fst", "w.vcd", "w.fst"}).status, 0);
    EXPECT_THAT(slicebank({"run", "dct", "--set", "processors=2", "--set", "n=2", "--vcd", "t.vcd",
                           "--trigger", "process.forks"})
                    .err,
                HasSubstr("process.forks first changes in cycle 306311"));
}

TEST_F(Dct, ShowsTheSameCyclesAroundATriggerWithAndWithoutASearchPass) {
    noise(4, 4);
    const Words settings{"processors=2", "device.fork_cycles=3000", "device.start_cycles=2000"};
    for (const char* const counter : {"process.forks", "cpu.computing", "bus.cache_to_cache"}) {
        const Words trigger{"--trigger", counter, "--cycles", "1000:", "--vcd"};
        EXPECT_EQ(dct("sequent", settings, trigger + Words{"searched.vcd"})["counters"],
                  dct("sequent", settings, trigger + Words{"whole.vcd", "--block-cycles", "0"})["counters"]);
        EXPECT_THAT(read("whole.vcd"), HasSubstr(" supplied "));
        EXPECT_TRUE(read("searched.vcd") == read("whole.vcd")) << counter;
    }
}

// Sampling each of these 10^12 cycles would take days.
TEST_F(Dct, FindsALateTriggerOrNoneWithoutSamplingTheCyclesBeforeIt) {
    const Words run{"run",   "dct",          "--set",    "n=8",
                    "--set", "processors=1", "--set",    "device.iteration_cycles=1e9",
                    "--vcd", "t.vcd",        "--trigger"};
    EXPECT_THAT(slicebank(run + Words{"process.forks"}).err, HasSubstr("process.forks never changed"));
}

TEST_F(Dct, WarnsOfAHugeWaveformBeforeItGrows) {
    const Words run{"prlimit", "--fsize=200000", program, "run", "dct", "--vcd", "w.vcd", "--set"};
    EXPECT_THAT(shell(run + Words{"n=512"}).err, HasSubstr("w.vcd will grow to about 67 GB"));
    EXPECT_THAT(shell(run + Words{"n=64"}).err, testing::Not(HasSubstr("will grow")));
}

TEST_F(Dct, ConflictsOnlyWithoutPadding) {
    noise(64, 64);
    const Json with = dct("a100", {"block=8"});
    const Json without = dct("a100", {"block=8", "padded=false"});
    EXPECT_EQ(with["counters"]["shared.excessive"], 0);
    // Two passes, in which a warp reads 8 samples for each 32 results, all from one bank.
    EXPECT_EQ(without["counters"]["shared.excessive"], 2 * (64 * 64 / 32) * 8 * 31);
    EXPECT_GT(without["cycles"], with["cycles"]);
}

TEST_F(Dct, TakesAPixelAClockAndStallsBehindANarrowPort) {
    noise(256, 32);
    const Json direct = dct("virtex6", {"block=8"});
    EXPECT_EQ(direct["cycles"], 256 * 32 + 256 * 8 + 1 + 2 * (8 + 4));
    EXPECT_EQ(direct["resources"]["dsp48e1"], 16);
    EXPECT_EQ(direct["resources"]["ramb18"], 2);
    EXPECT_EQ(direct["counters"]["bram.collisions"], 0);
    const Json narrow = dct("zynq7020", {"block=8", "bus_bytes=1"});
    EXPECT_EQ(narrow["counters"]["axi.write_bytes"], 4 * 256 * 32);
    EXPECT_EQ(narrow["counters"]["dsp.toggles"], direct["counters"]["dsp.toggles"]);
    EXPECT_GT(narrow["counters"]["stream.blocked"], 0);
    EXPECT_GT(narrow["cycles"], 4 * 256 * 32);
}

TEST_F(Dct, SimulatesWhatDoesNotFit) {
    paint(111, 111, [](auto... /*place*/) { return 255; });
    for (const Json& report :
         {dct("zynq7020", {"n=111"}), dct("sequent", {"n=8", "device.installed_processors=6"})}) {
        EXPECT_EQ(report["fits"], false);
        EXPECT_EQ(report["matches_reference"], true);
    }
}

TEST_F(Dct, NamesWhatIsImpossible) {
    noise(20, 10);
    expect_refusal({"run", "dct", "--input", "in.pgm", "--set", "n=11"},
                   "only 20 x 10 pixels; set n to 10 or less");
    expect_refusal({"run", "dct", "--set", "processors=31"}, "processors must be");
    expect_refusal({"run", "dct", "--set", "block=513"}, "block must be");
    expect_refusal({"run", "dct", "--set", "device.clock_mhz=1", "--set", "device.iteration_cycles=1e9"},
                   "outlasts");
    expect_refusal({"run", "edges", "--on", "sequent"}, "it runs on");
}

}  // namespace
}  // namespace slicebank::test
