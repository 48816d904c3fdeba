#include <map>

#include <fmt/core.h>

#include "tests/support/cli.hpp"
#include "tests/support/trust.hpp"

namespace slicebank::test {
namespace {

class Traffic : public Cli {
protected:
    static Words command(const std::string& device, const Words& settings) {
        return Words{"run", "traffic", "--on", device, "--json", "--set", "bytes=131072"} +
               set_flags(settings);
    }

    /// Without the part that varies.
    Json traffic(const std::string& device, const Words& settings, const Words& more = {}) const {
        const Finished run = slicebank(command(device, settings) + more);
        EXPECT_EQ(run.status, 0) << run.err;
        Json report = Json::parse(run.out);
        report.erase("host");
        return report;
    }

    static double rate(const Json& report) { return report["results"]["megabytes_per_second"]; }
};

TEST_F(Traffic, MovesEveryByteOfOddStreamsOnEveryPort) {
    for (const char* addresses : {"addresses=sequential", "addresses=random"}) {
        const Json counters = traffic("zcu102", {"ports=HPC1, hp0+hp1 hp2,hp3,hpc0", "bytes=20011",
                                                 "burst_bytes=192", addresses})["counters"];
        EXPECT_EQ(counters["axi.read_bytes"], 6 * 20'011);
        EXPECT_EQ(counters["axi.hpc1.write_bytes"], 20'011);
        EXPECT_EQ(counters["axi.write_bytes"], 6 * 20'011);
    }
}

TEST_F(Traffic, LevelsOffOnceTheBeatsInFlightCoverTheRoundTrip) {
    const auto with = [&](const std::string& burst, const std::string& outstanding) {
        return traffic("zcu102", {"direction=read", "burst_bytes=" + burst, "outstanding=" + outstanding});
    };
    const Json one = with("64", "1");
    EXPECT_EQ(one["results"]["limit"], "latency");
    EXPECT_NEAR(rate(with("64", "4")) / rate(one), 4, 0.2);
    const Json covered = with("256", "8");
    EXPECT_EQ(covered["results"]["limit"], "port");
    EXPECT_NEAR(rate(covered), 4750, 50);
    EXPECT_NEAR(rate(with("4096", "8")), rate(covered), 50);
}

// discuss.pynq.io/t/2696: longer bursts brought no gain.
TEST_F(Traffic, NamesTheLimitAtEachBurstLengthAndCountInFlight) {
    for (const unsigned beats : {1U, 4U, 16U, 64U, 256U}) {
        double before = 0;
        for (const unsigned outstanding : {1U, 2U, 4U, 8U}) {
            SCOPED_TRACE(fmt::format("{} of {} beats", outstanding, beats));
            const Json report =
                traffic("zcu102", {"direction=read", fmt::format("burst_bytes={}", 16 * beats),
                                   fmt::format("outstanding={}", outstanding)});
            EXPECT_GT(rate(report), 0.99 * before);
            before = rate(report);
            // A round trip is some 80 cycles.
            const unsigned in_flight = beats * outstanding;
            const std::string limit = report["results"]["limit"];
            EXPECT_THAT(limit, testing::AnyOf("latency", "port"));
            EXPECT_TRUE(in_flight > 32 || limit == "latency");
            EXPECT_TRUE(in_flight < 512 || (limit == "port" && rate(report) > 4700)) << rate(report);
        }
    }
}

// github.com/gpgpu-sim/gpgpu-sim_distribution/issues/323: a changed configuration lost its accesses.
TEST_F(Traffic, MovesTheSameBytesOnABusOfAnyWidth) {
    for (const unsigned width : {4U, 8U, 16U}) {
        const Json counters = traffic("ultra96", {fmt::format("bus_bytes={}", width)})["counters"];
        EXPECT_EQ(counters["axi.read_bytes"], 131'072);
        EXPECT_EQ(counters["axi.write_bytes"], 131'072);
        EXPECT_EQ(counters["axi.write_beats"], 131'072 / width);
        EXPECT_EQ(counters["ddr.bursts"], 2 * 131'072 / 64);
    }
}

TEST_F(Traffic, SlowsDownAndStarvesWritesOnceReadsFillTheQueue) {
    const Words three{"ports=hp0,hp1,hp3"};
    EXPECT_GT(rate(traffic("zcu102", three + Words{"direction=read", "burst_bytes=128"})), 13'000);
    const Json full = traffic("zcu102", three + Words{"burst_bytes=256", "bytes=1048576"});
    EXPECT_NEAR(rate(full), 7200, 500);
    EXPECT_LT(full["results"]["write_mb_per_s"].get<double>(), 50);
    EXPECT_EQ(full["counters"]["axi.write_bytes"], 3 * 1'048'576);
}

TEST_F(Traffic, ReadsFromTheCpusCacheThroughHpcAndSaysSo) {
    const Words reads{"ports=hpc0", "direction=read"};
    const Json half = traffic("ultra96", reads + Words{"device.cpu_cached_bytes=65536"});
    const Json none = traffic("ultra96", reads + Words{"device.cpu_cached_bytes=0"});
    EXPECT_EQ(2 * half["counters"]["ddr.bursts"].get<int>(), none["counters"]["ddr.bursts"]);
    EXPECT_LT(rate(half), rate(none) / 2);
    EXPECT_THAT(half["notes"].dump(), HasSubstr("CPU's cache"));
    EXPECT_THAT(none["notes"].dump(), Not(HasSubstr("CPU's cache")));
}

TEST_F(Traffic, NamesEachLimit) {
    const auto limit = [&](const std::string& device, const Words& settings) {
        return traffic(device,
                       Words{"direction=read", "device.clock_mhz=300"} + settings)["results"]["limit"];
    };
    EXPECT_EQ(limit("zcu102", {"bus_bytes=4"}), "datapath");
    EXPECT_EQ(limit("zcu102", {"burst_bytes=16"}), "port");
    EXPECT_EQ(limit("zcu102", {"ports=hp0,hp1"}), "port");
    EXPECT_EQ(limit("zcu102", {"ports=hp1,hp2"}), "shared controller port");
    EXPECT_EQ(limit("zcu102", {"ports=hp1,hp2", "device.hp2_controller_port=3"}), "port");
    EXPECT_EQ(limit("ultra96", {"ports=hp1,hp2"}), "DDR");
    EXPECT_EQ(limit("ultra96", {"burst_bytes=4096", "outstanding=1"}), "latency");
}

TEST_F(Traffic, BlamesANarrowBusThoughTheDesignIdlesAfterItsReads) {
    const Finished run = slicebank({"run", "hough", "--on", "zynq7020", "--set", "bus_bytes=2", "--json"});
    const Json report = Json::parse(run.out);
    EXPECT_LT(report["counters"]["axi.read_beats"].get<double>(), 0.9 * report["cycles"].get<double>());
    EXPECT_EQ(report["results"]["limit"], "datapath");
}

TEST_F(Traffic, SaysWhereBoardsAreKnownToDiffer) {
    const auto notes = [&](const Words& settings) { return traffic("ultra96", settings)["notes"].dump(); };
    EXPECT_THAT(notes({"ports=hp0,hp1,hp3"}), HasSubstr("starve the writes"));
    EXPECT_THAT(notes({"ports=hpc0", "direction=read", "bytes=1024"}), HasSubstr("up to 2 KiB"));
    EXPECT_THAT(notes({"ports=hpc0", "direction=read", "bytes=4096"}), Not(HasSubstr("A board")));
}

TEST_F(Traffic, BlamesThePortWhenMoreInFlightWouldNotHelp) {
    const auto expect_port = [&](const std::string& device, const Words& settings, const char* cause) {
        const Json report = traffic(device, settings);
        EXPECT_EQ(report["results"]["limit"], "port") << testing::PrintToString(settings);
        EXPECT_THAT(report["notes"].dump(), HasSubstr(cause));
    };
    expect_port("zcu102", {"direction=write", "burst_bytes=16", "device.clock_mhz=250"}, "issue limit");
    expect_port("zcu102", {"direction=read", "burst_bytes=16", "device.clock_mhz=100"}, "issue limit");
    expect_port("ultra96", {"burst_bytes=16", "outstanding=14"}, "issue limit");
    const Words small{"direction=read", "burst_bytes=32", "device.clock_mhz=250"};
    expect_port("ultra96", small, "issue limit");
    expect_port("ultra96", small + Words{"outstanding=19"}, "issue limit");
    EXPECT_EQ(traffic("ultra96", small + Words{"outstanding=8"})["results"]["limit"], "latency");
    for (const char* direction : {"direction=read", "direction=write"}) {
        const Words shallow{direction, "device.fifo_beats=32"};
        expect_port("zcu102", shallow, "FIFOs");
        expect_port("zcu102", shallow + Words{"outstanding=5"}, "FIFOs");
        EXPECT_EQ(traffic("zcu102", shallow + Words{"outstanding=1"})["results"]["limit"], "latency");
    }
}

TEST_F(Traffic, LetsWriteDataRunAheadOfItsAddressesAndSaysSo) {
    const Words one{"direction=write", "outstanding=1", "bytes=65536"};
    EXPECT_GT(rate(traffic("ultra96", one + Words{"burst_bytes=1024"})), 0.98 * 1600);
    EXPECT_LT(rate(traffic("ultra96", one + Words{"burst_bytes=64"})), 0.3 * 1600);
    for (const char* workload : {"traffic", "threshold"})
        EXPECT_THAT(slicebank({"list", workload}).out, testing::ContainsRegex("data\\s+runs\\s+ahead"));
}

TEST_F(Traffic, SaysWhenARunIsTooShortToBeSteady) {
    const auto notes = [&](const std::string& device, const Words& settings) {
        return traffic(device, settings)["notes"].dump();
    };
    const Words three{"ports=hp0,hp1,hp3", "device.clock_mhz=300"};
    EXPECT_THAT(notes("ultra96", three + Words{"direction=write", "bytes=1024"}),
                HasSubstr("less than 100 us"));
    const Words reads = three + Words{"direction=read", "burst_bytes=64", "banks=same"};
    EXPECT_THAT(notes("zcu102", reads), HasSubstr("less than 100 us"));
    EXPECT_THAT(notes("zcu102", reads + Words{"bytes=1048576"}), HasSubstr("in the second"));
    EXPECT_THAT(notes("ultra96", {"bytes=4096", "burst_bytes=4096", "direction=write", "device.clock_mhz=1"}),
                HasSubstr("a single burst"));
    for (const char* device : {"ultra96", "zcu102", "zynq7020"})
        EXPECT_THAT(notes(device, {"bytes=1048576"}), Not(HasSubstr("too short"))) << device;
}

// Thread 801467 of forums.xilinx.com, a beat in nine cycles, and github.com/dgschwend/zynqnet/issues/14.
TEST_F(Traffic, StartsAtFullRateAndThenStallsBehindASlowDrain) {
    const Words fast{"direction=write", "bytes=4000000", "burst_bytes=256", "device.clock_mhz=150"};
    EXPECT_THAT(rate(traffic("ultra96", fast)), testing::AllOf(testing::Gt(2300), testing::Le(2400)));
    const Words slow = fast + Words{"device.controller_port_rate=266.7"};
    const Finished run =
        slicebank(command("ultra96", slow) + Words{"--vcd", "w.vcd", "--trigger", "axi.w_stalls"});
    const Json report = Json::parse(run.out);
    EXPECT_NEAR(rate(report), 266.7, 1);
    EXPECT_EQ(report["results"]["limit"], "port");
    EXPECT_THAT(run.err, HasSubstr("axi.w_stalls first changes in cycle 128;"));
}

TEST_F(Traffic, CountsTheSameAtAnyBatchSizeTracedOrUnchecked) {
    const Words mix{"ports=hp0,hp1,hp2,hpc0", "burst_bytes=48", "bytes=30001", "device.clock_mhz=250"};
    const Json plain = traffic("ultra96", mix);
    for (const char* cycles : {"0", "1", "2"})
        EXPECT_EQ(traffic("ultra96", mix, {"--block-cycles", cycles}), plain);
    EXPECT_EQ(traffic("ultra96", mix, {"--vcd", "w.vcd", "--cycles", "100:200"}), plain);
    EXPECT_EQ(traffic("ultra96", mix + Words{"check_protocol=false"})["counters"], plain["counters"]);
}

TEST_F(Traffic, ShowsTheFiveChannelsAndTriggersOnTheDdr) {
    const Finished run =
        slicebank(command("ultra96", {}) + Words{"--vcd", "w.vcd", "--trigger", "ddr.refreshes"});
    EXPECT_THAT(run.err, HasSubstr("ddr.refreshes first changes in cycle 39"));
    const std::string waveform = read("w.vcd");
    for (const char* name :
         {"arvalid", "arready", "arid", "araddr", "rdata", "rdata_high", "rresp", "rlast", "awlen", "awsize",
          "awburst", "wvalid", "wready", "wstrb", "bvalid", "bid", "bresp"}) {
        EXPECT_THAT(waveform, HasSubstr(std::string(" ").append(name).append(" ")));
    }
    EXPECT_EQ(shell({"vcd2fst", "w.vcd", "w.fst"}).status, 0);
}

TEST_F(Traffic, SpendsEnergyOnBytesAndRows) {
    const auto joules = [&](const Words& settings, const char* part) {
        const Json report = traffic("zynq7020", settings);
        return report["power"]["parts"][part].get<double>() * report["seconds"].get<double>();
    };
    EXPECT_NEAR(joules({}, "axi") / joules({"direction=read"}, "axi"), 2, 1e-9);
    EXPECT_GT(joules({"direction=read", "addresses=random"}, "ddr"), 1.1 * joules({"direction=read"}, "ddr"));
}

TEST_F(Traffic, TellsItsLimitWithinTheScreen) {
    const Finished run =
        slicebank({"run", "traffic", "--on", "zcu102", "--set", "ports=hp1,hp2", "--set", "direction=read"});
    EXPECT_THAT(run.out, HasSubstr("limit: shared controller port"));
    EXPECT_THAT(run.out + slicebank({"list", "traffic"}).out, Not(testing::ContainsRegex("[^\n]{81}")));
}

TEST_F(Traffic, NamesWhatIsImpossible) {
    expect_refusal(command("zynq7020", {"ports=hp0,hpc0"}),
                   "zynq7020 has no port 'hpc0'; its ports are hp0, hp1, hp2, hp3.");
    expect_refusal(command("ultra96", {"ports=hp4"}), "no port 'hp4'");
    expect_refusal(command("ultra96", {"ports=hp1,HP1"}), "hp1 twice");
    expect_refusal(command("ultra96", {"ports=,"}), "ports is empty");
    expect_refusal(command("ultra96", {"bus_bytes=3"}), "bus_bytes must be 1, 2, 4, 8 or 16, not 3.");
    expect_refusal(command("zynq7020", {"bus_bytes=16"}), "at most 8 bytes wide");
    expect_refusal(command("ultra96", {"burst_bytes=24"}), "whole beats of 16 bytes, not 24.");
    expect_refusal(command("zynq7020", {"burst_bytes=4096"}), "1 to 256 whole beats");
    expect_refusal(command("ultra96", {"burst_bytes=8192"}), "burst_bytes must be");
    expect_refusal(command("ultra96", {"device.port_bytes=12"}), "port_bytes must be");
    expect_refusal(command("ultra96", {"device.ddr_row_bytes=1000"}), "ddr_row_bytes must be");
    expect_refusal(command("virtex6", {}), "no mapping onto virtex6; it runs on ultra96, zcu102, zynq7020.");
    expect_refusal(command("ultra96", {}) + Words{"--input", "photo.png"}, "leave out --input");
}

TEST_F(Traffic, StaysNearTheMeasuredBoardsAndShowsItsMisses) {
    const std::map<std::string, Json> rows = checked_rows(slicebank({"validate", "axi", "--json"}));
    for (const auto& [group, most] : {std::pair{"Ultra96, 1 port", 10},
                                      {"Ultra96, 2 ports", 10},
                                      {"Ultra96, 3+ ports", 15},
                                      {"Ultra96, 16-32 B", 12},
                                      {"Ultra96, held out, 16-48 B", 12},
                                      {"ZCU102, held out, 16-48 B", 12},
                                      {"ZCU102, 1 port", 10},
                                      {"ZCU102, 2 ports", 10},
                                      {"ZCU102, 3+ ports", 12},
                                      {"ZCU102, mixed writes", 12},
                                      {"ZCU102, held out", 12},
                                      {"Ultra96, held out", 12},
                                      {"ZCU102, 16-32 B", 12}}) {
        EXPECT_LE(rows.at(std::string(group) + ", median")["ours"].get<double>(), most) << group;
    }
    for (const char* stream :
         {"hp read, 4,096 B", "hp read, 1,048,576 B", "hp write, 4,096 B", "hp write, 1,048,576 B"})
        EXPECT_NEAR(rows.at(stream)["error_percent"], 0, 15) << stream;
    EXPECT_EQ(rows.at("miss: ZCU102 16 B reads, four ports")["outside"], 2062);
    EXPECT_EQ(rows.at("ZCU102, held out, median")["label"], "predicted");
    EXPECT_EQ(rows.at("hpc read, 524,288 B")["label"], "predicted");
    for (const char* stream :
         {"hpc read, 64 B", "hpc read, 524,288 B", "hpc read, 1,048,576 B", "hpc write, 524,288 B"})
        EXPECT_NEAR(rows.at(stream)["error_percent"], 0, 15) << stream;
    for (const auto& [quantity, row] : rows) {
        if (!quantity.starts_with("miss:")) continue;
        EXPECT_EQ(row["label"], "calibrated") << quantity;
    }
    EXPECT_EQ(rows.at("Ultra96, 3+ ports, median")["label"], "predicted");
    EXPECT_EQ(rows.at("Ultra96, 16-32 B, median")["label"], "calibrated");
    EXPECT_EQ(rows.at("ZCU102, 3+ ports, median")["label"], "calibrated");
    EXPECT_EQ(rows.at("hp read, 100 MHz")["outside"], 0.35);
    EXPECT_EQ(rows.at("hp read, 100 MHz")["label"], "predicted");
    EXPECT_EQ(rows.at("hp write, 100 MHz")["label"], "predicted");
    EXPECT_NEAR(rows.at("hp write, 100 MHz")["error_percent"], 0, 15);
    EXPECT_EQ(rows.at("traffic's data intact")["ours"], 576 + 96);
}

}  // namespace
}  // namespace slicebank::test
