#include "models/axi/system.hpp"

#include <algorithm>
#include <map>
#include <random>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "models/axi/memory/interconnect.hpp"
#include "models/axi/port/monitor.hpp"
#include "models/axi/port/stream.hpp"
#include "tests/models/axi/script.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/kernel.hpp"

namespace slicebank::axi {
namespace {

using Addresses = std::vector<std::uint64_t>;

/// The bytes of each beat, walked step by step and without Command::beat.
std::vector<Addresses> bytes_of(const Command& command) {
    const std::uint64_t step = std::uint64_t{1} << command.size;
    const std::uint64_t window = step * (command.len + 1U);
    std::vector<Addresses> beats(command.len + 1U);
    std::uint64_t address = command.addr;
    for (Addresses& beat : beats) {
        do {
            beat.push_back(address++);
        } while (address % step != 0);
        if (command.burst == Burst::fixed) address = command.addr;
        if (command.burst == Burst::wrap && address % window == 0) address -= window;
    }
    return beats;
}

std::uint8_t first_value(std::uint64_t address) {
    return static_cast<std::uint8_t>(address % 251);
}

/// Legal bursts of every kind, which read one page and write the next.
struct RandomTraffic {
    RandomTraffic(Port on, unsigned width, double stall_chance)
        : port(on),
          bus_bytes(width),
          base(index_of(on) * std::uint64_t{100} * boundary_bytes),
          random(index_of(on)) {
        script.stall_chance = stall_chance;
        for (int i = 0; i < 300; ++i) {
            script.reads.push_back(command(base));
            add_write(command(base + boundary_bytes));
        }
    }

    unsigned below(unsigned limit) { return static_cast<unsigned>(random() % limit); }

    Command command(std::uint64_t page) {
        Command made{
            .id = static_cast<std::uint8_t>(below(4)),
            .size = static_cast<std::uint8_t>(below(static_cast<unsigned>(std::bit_width(bus_bytes)))),
            .burst = static_cast<Burst>(below(3))};
        unsigned beats = 1 + below(made.burst == Burst::incr && below(4) == 0 ? 256 : 16);
        if (made.burst == Burst::wrap) beats = 2U << below(4);
        made.len = static_cast<std::uint8_t>(beats - 1);
        made.addr = page + below(boundary_bytes - (beats - 1) * made.beat_bytes());
        if (made.burst == Burst::wrap) made.addr -= made.addr % made.beat_bytes();
        return made;
    }

    void add_write(const Command& write) {
        script.writes.push_back(write);
        const bool has_holes = below(2) == 0;
        for (const Addresses& beat : bytes_of(write)) {
            WriteData& out = script.data.emplace_back();
            for (std::uint8_t& lane : out.data) lane = static_cast<std::uint8_t>(random());
            for (const std::uint64_t address : beat) {
                if (has_holes && below(4) == 0) continue;
                out.strb |= static_cast<Strobes>(1U << (address % bus_bytes));
                stored[address] = out.data[address % bus_bytes];
                ++bytes_written;
            }
        }
        script.data.back().last = true;
    }

    /// Returns the bytes read.
    std::uint64_t expect_reads() const {
        std::uint64_t bytes = 0;
        std::vector<ReadData> expected;
        for (const Command& read : script.reads) {
            for (const Addresses& beat : bytes_of(read)) {
                expected.push_back({.id = read.id});
                for (const std::uint64_t address : beat)
                    expected.back().data[address % bus_bytes] = first_value(address);
                bytes += beat.size();
            }
            expected.back().last = true;
        }
        EXPECT_TRUE(script.read_data == expected) << name_of(port);
        return bytes;
    }

    void expect_writes(const memory::SparseMemory& ddr) const {
        std::vector<WriteResponse> expected;
        for (const Command& write : script.writes) expected.push_back({write.id});
        EXPECT_TRUE(script.responses == expected) << name_of(port);
        std::vector<std::uint8_t> pages(std::size_t{3} * boundary_bytes);
        ddr.read(base, pages);
        for (std::uint64_t address = base; address < base + pages.size(); ++address)
            ASSERT_EQ(pages[address - base],
                      stored.contains(address) ? stored.at(address) : first_value(address))
                << address;
    }

    Port port;
    unsigned bus_bytes;
    std::uint64_t base;
    std::mt19937 random;
    Script script;
    std::map<std::uint64_t, std::uint8_t> stored;
    std::uint64_t bytes_written = 0;
};

class Ports : public testing::Test {
protected:
    static std::uint64_t run(System& built) {
        const std::uint64_t cycles = slicebank::test::run_until_idle(built.clock());
        built.finish();
        return cycles;
    }

    System& build(const std::vector<Attachment>& attachments, double megahertz = 250) {
        return system.emplace(config, attachments, System::Options{megahertz}, design.scope("top"));
    }

    System& build() { return build({{Port::hp0, &script, 16}}); }

    Config config;
    Script script;
    Design design;
    std::optional<System> system;
};

class Queues : public Ports, public testing::WithParamInterface<bool> {};

TEST_P(Queues, ConserveBytesUnderRandomTrafficAndStalls) {
    if (GetParam()) {
        config.fifo_beats = 16;
        config.accepted_commands = config.issued = config.controller_issued = config.ddr.queue_bursts = 1;
    }
    std::vector<RandomTraffic> all{{Port::hp0, 16, 0},  {Port::hp1, 8, 0.3},   {Port::hp2, 16, 0.8},
                                   {Port::hp3, 4, 0.5}, {Port::hpc0, 16, 0.1}, {Port::hpc1, 4, 0}};
    std::vector<Attachment> attachments;
    attachments.reserve(all.size());
    for (RandomTraffic& traffic : all)
        attachments.push_back({traffic.port, &traffic.script, traffic.bus_bytes});
    memory::SparseMemory& ddr = build(attachments).contents();
    for (const RandomTraffic& traffic : all) {
        for (std::uint64_t address = traffic.base; address < traffic.base + std::uint64_t{3} * boundary_bytes;
             ++address)
            ddr.write(address, std::array{first_value(address)});
    }
    run(*system);

    const Counts counts = design.counts();
    std::uint64_t total = 0;
    for (const RandomTraffic& traffic : all) {
        traffic.expect_writes(ddr);
        EXPECT_EQ(counts.at(counter_of(traffic.port, read_bytes)), traffic.expect_reads());
        EXPECT_EQ(counts.at(counter_of(traffic.port, write_bytes)), traffic.bytes_written);
        EXPECT_EQ(counts.at(counter_of(traffic.port, write_beats)), traffic.script.data.size());
        EXPECT_EQ(counts.at(counter_of(traffic.port, read_beats)), traffic.script.read_data.size());
        total += traffic.bytes_written;
    }
    EXPECT_EQ(counts.at(write_bytes), total);
    EXPECT_EQ(counts.at(row_hits) + counts.at(row_misses), counts.at(memory::ddr_bursts));
    // A refresh or a turn can close a row that no burst has used yet.
    EXPECT_LE(counts.at(row_misses), counts.at(memory::ddr_activates));
    EXPECT_LE(counts.at(memory::ddr_activates) - counts.at(row_misses),
              counts.at(memory::ddr_refreshes) + counts.at(memory::ddr_turnarounds));
    EXPECT_EQ(counts.at(error_responses), 0);
    for (const Counter& moved : {read_bursts, write_bursts, ar_stalls, aw_stalls, w_stalls, r_stalls,
                                 b_stalls, read_waits, issue_waits, ddr_waits, row_hits}) {
        EXPECT_GT(counts.at(moved), 0) << moved.name;
    }
}

INSTANTIATE_TEST_SUITE_P(UsualAndSmallest, Queues, testing::Bool());

TEST_F(Ports, AnswerDecerrPastTheMemoryAndCarryOn) {
    script.reads = {{config.ddr_bytes(), 1, 1, 4}, {0, 2, 0, 4}};
    script.writes = {{config.ddr_bytes(), 3, 17, 4}, {0, 4, 0, 4}};
    script.data.resize(19, {{}, 0xffff});
    script.data[17].last = script.data[18].last = true;
    run(build());
    EXPECT_TRUE((script.read_data == std::vector<ReadData>{{{}, 1, Response::decerr, false},
                                                           {{}, 1, Response::decerr, true},
                                                           {{}, 2, Response::okay, true}}));
    EXPECT_TRUE((script.responses == std::vector<WriteResponse>{{3, Response::decerr}, {4, Response::okay}}));
    EXPECT_EQ(design.counts().at(error_responses), 3);
    EXPECT_EQ(design.counts().at(memory::ddr_bursts), 2);
}

TEST_F(Ports, TakeTheSumOfTheirStagesForOneRead) {
    config.controller_megabytes_per_second = 16'000;
    script.reads = {{.len = 3, .size = 4}};
    // 200 ns of trip, 18 to open the row, 15 for the burst and 4 through the controller's port are 60 cycles.
    constexpr std::uint64_t cycles = 1 + 3 + 60 + 3 + 4;
    EXPECT_EQ(run(build()), cycles);
    EXPECT_EQ(design.counts().at({"axi.hp0.read_latency_p50"}), cycles);
}

TEST_F(Ports, ReportLatencyByPercentile) {
    config.accepted_commands = 100;
    script.reads.resize(100, {.len = 15});
    run(build());
    // Each burst is asked for a cycle after the one before, and ends 16 later.
    const Counts counts = design.counts();
    const std::uint64_t worst = counts.at({"axi.hp0.read_latency_worst"});
    EXPECT_EQ(worst, system->cycles_of(Port::hp0) - 99);
    EXPECT_EQ(counts.at({"axi.hp0.read_latency_p99"}), worst - 15);
    EXPECT_EQ(counts.at({"axi.hp0.read_latency_p90"}), worst - 150);
    EXPECT_LT(counts.at({"axi.hp0.read_latency_p50"}), worst - 700);
}

TEST_F(Ports, HaveTheCheckerOnByDefault) {
    script.reads = {{.addr = 4080, .len = 1, .size = 4}};
    EXPECT_THAT(test::failure_of([&] { run(build()); }),
                testing::HasSubstr("hp0 breaks the AXI protocol in cycle 0"));
}

TEST_F(Ports, StopAMasterThatNeverSendsItsData) {
    script.writes = {{}};
    EXPECT_THAT(test::failure_of([&] {
                    run(build({{Port::hp1, &script, 4}}, 1));
                }),
                testing::HasSubstr("nothing has moved for 10000 cycles: 0 reads and 1 writes lack data"));
}

TEST(Bus, ShowsEachOfItsWiresUnderItsOwnName) {
    constexpr Word counting{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const Bus bus{.aw = {true, false, {0x100, 1, 2, 3, Burst::wrap}},
                  .w = {false, true, {{0xaa, 0, 0, 0, 0, 0, 0, 0, 0xbb}, 0x0101, false}},
                  .b = {true, true, {4, Response::slverr}},
                  .ar = {false, true, {0x200, 5, 6, 4, Burst::fixed}},
                  .r = {true, false, {counting, 7, Response::decerr, true}}};
    Design design;
    bus.declare(design.scope("hp0"), 16);
    std::map<std::string_view, std::uint64_t> shown;
    for (const Probe& probe : design.probes()) shown[probe.signal.name] = probe.read().value;
    // clang-format off
    const decltype(shown) expected{
        {"awvalid", 1}, {"awready", 0}, {"awaddr", 0x100}, {"awid", 1}, {"awlen", 2}, {"awsize", 3}, {"awburst", 2},
        {"wvalid", 0}, {"wready", 1}, {"wdata", 0xaa}, {"wdata_high", 0xbb}, {"wstrb", 0x0101}, {"wlast", 0},
        {"bvalid", 1}, {"bready", 1}, {"bid", 4}, {"bresp", 2},
        {"arvalid", 0}, {"arready", 1}, {"araddr", 0x200}, {"arid", 5}, {"arlen", 6}, {"arsize", 4}, {"arburst", 0},
        {"rvalid", 1}, {"rready", 0}, {"rdata", 0x0706'0504'0302'0100}, {"rdata_high", 0x0f0e'0d0c'0b0a'0908},
        {"rid", 7}, {"rresp", 3}, {"rlast", 1}};
    // clang-format on
    EXPECT_EQ(shown, expected);
}

TEST(BurstCursor, StopsAt4KBAndAtTheLastByte) {
    const auto bursts = [](Direction direction) {
        std::vector<Command> all;
        for (BurstCursor cursor({.address = 4064, .bytes = 32 + 256 + 21}, direction); !cursor.done();
             cursor.next())
            all.push_back(cursor.command());
        return all;
    };
    EXPECT_TRUE((bursts(Direction::write) ==
                 std::vector<Command>{{4064, 0, 1, 4}, {4096, 0, 15, 4}, {4352, 0, 1, 4}}));
    EXPECT_TRUE((bursts(Direction::read) ==
                 std::vector<Command>{{4064, 0, 1, 4}, {4096, 0, 15, 4}, {4352, 0, 0, 4}, {4368, 0, 4, 0}}));
}

}  // namespace
}  // namespace slicebank::axi
