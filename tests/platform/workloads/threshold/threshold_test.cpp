#include <random>

#include "tests/support/cli.hpp"
#include "tests/support/trust.hpp"

namespace slicebank::test {
namespace {

class Threshold : public Cli {
protected:
    /// Makes noise.pgm, and returns its pixels.
    std::string noise(std::size_t width, std::size_t height) const {
        std::mt19937 random(static_cast<unsigned>(width));
        std::string pixels(width * height, '\0');
        for (char& pixel : pixels) pixel = static_cast<char>(random());
        folder.write("noise.pgm",
                     "P5 " + std::to_string(width) + " " + std::to_string(height) + " 255\n" + pixels);
        return pixels;
    }

    Json threshold(const std::string& device, const Words& settings, const Words& more = {}) const {
        const Words words =
            Words{"run", "threshold", "--json", "--input", "noise.pgm", "--on", device} + set_flags(settings);
        const Finished run = slicebank(words + more);
        EXPECT_EQ(run.status, 0) << run.err;
        return Json::parse(run.out);
    }

    const std::string all_ports = "ports=hp0,hp1,hp2,hp3,hpc0,hpc1";
};

TEST_F(Threshold, TouchesEachPixelOnceAtAnySizeWidthAndPortCount) {
    for (const std::size_t pixels : {1U, 15U, 17U, 4097U, 10'007U}) {
        noise(pixels, 1);
        for (const Words& settings : {Words{"bus_bytes=1"},
                                      {"bus_bytes=2", all_ports},
                                      {"bus_bytes=4", "burst_bytes=28"},
                                      {"bus_bytes=8", "ports=hp1,hpc0"},
                                      {"bus_bytes=16", all_ports}}) {
            const Json report = threshold("ultra96", settings);
            EXPECT_EQ(report["matches_reference"], true);
            EXPECT_EQ(report["counters"]["axi.read_bytes"], pixels);
            EXPECT_EQ(report["counters"]["axi.write_bytes"], pixels);
        }
    }
}

TEST_F(Threshold, WritesThePictureThatTheRuleGives) {
    const std::string pixels = noise(37, 21);
    for (const auto& [device, level] :
         {std::pair{"zynq7020", 0}, {"ultra96", 100}, {"zcu102", 254}, {"ultra96", 256}, {"host", 100}}) {
        threshold(device, {std::string("threshold=").append(std::to_string(level)), "max_value=77"},
                  {"--out", "out"});
        std::string expected = pixels;
        for (char& pixel : expected) pixel = static_cast<unsigned char>(pixel) > level ? 77 : 0;
        EXPECT_EQ(shell({"gm", "convert", "out/output.png", "-depth", "8", "gray:-"}).out, expected)
            << device;
    }
}

TEST_F(Threshold, GainsFromMorePortsOnlyWhereTheDdrHasRoom) {
    noise(1000, 602);
    const auto on = [&](const std::string& device, const std::string& ports) {
        return threshold(device, {"device.clock_mhz=300", "device.cpu_cached_bytes=0", ports});
    };
    const auto gain = [](const Json& one, const Json& more) {
        return one["cycles"].get<double>() / more["cycles"].get<double>();
    };
    const Json small = on("ultra96", "ports=hp0");
    EXPECT_EQ(small["results"]["limit"], "DDR");
    EXPECT_GT(small["counters"]["threshold.starved"], 0);
    EXPECT_NEAR(gain(small, on("ultra96", all_ports)), 1, 0.02);
    const Json large = on("zcu102", "ports=hp0");
    EXPECT_GT(gain(small, large), 2);
    const Json three = on("zcu102", "ports=hp0,hp1,hp3");
    EXPECT_GT(gain(large, three), 1.3);
    EXPECT_GT(three["counters"]["threshold.blocked"], 0);
}

TEST_F(Threshold, AddsItsLaunchToTheTimeAndEnergyButNotToTheCycles) {
    noise(64, 64);
    const Json usual = threshold("ultra96", {});
    const Json bare = threshold("ultra96", {"launch_us=0"});
    EXPECT_EQ(usual["cycles"], bare["cycles"]);
    EXPECT_DOUBLE_EQ(bare["seconds"].get<double>(), bare["cycles"].get<double>() / 100e6);
    EXPECT_DOUBLE_EQ(usual["seconds"].get<double>(), bare["seconds"].get<double>() + 80e-6);
    EXPECT_GE(usual["power"]["joules"].get<double>(),
              bare["power"]["joules"].get<double>() + 80e-6 * bare["power"]["parts"]["static"].get<double>());
    EXPECT_THAT(usual["notes"].dump(), HasSubstr("calibrated"));
    EXPECT_GT(usual["counters"]["fabric.toggles"], 0);
}

TEST_F(Threshold, GainsWhatWasPublishedFromTheWideBus) {
    const Json table = Json::parse(slicebank({"validate", "threshold", "--json"}).out);
    expect_summary_to_be_recorded(table);
    const Json& rows = table["rows"];
    expect_trust_to_follow(rows);
    EXPECT_NEAR(rows[1]["ours"], 13.375, 0.1);
    EXPECT_EQ(rows[1]["label"], "calibrated");
}

TEST_F(Threshold, NamesWhatIsImpossible) {
    expect_refusal({"run", "threshold", "--set", "bus_bytes=32"}, "bus_bytes must be");
    expect_refusal({"run", "threshold", "--set", "max_value=256"}, "max_value must be");
    expect_refusal({"run", "threshold", "--on", "zynq7020", "--set", "ports=hpc1"}, "no port 'hpc1'");
}

}  // namespace
}  // namespace slicebank::test
