// Every socket, behind the checker of the base protocol.
#include <array>
#include <random>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include "models/axi/memory/memory_module.hpp"
#include "models/axi/port/port_module.hpp"
#include "models/smp/modules.hpp"
#include "slicebank/api/board.hpp"
#include "slicebank/api/shared_memory.hpp"
#include "tests/platform/api/initiator.hpp"
#include "tests/support/files.hpp"

namespace slicebank::test {
namespace {

using sc_core::SC_NS;
using sc_core::sc_time;
using sc_core::sc_time_stamp;
using Style = CheckedInitiator::Style;
using tlm::TLM_OK_RESPONSE;
using tlm::TLM_READ_COMMAND;
using tlm::TLM_WRITE_COMMAND;

struct Traffic {
    unsigned threads;
    unsigned accesses;
    /// Each thread has a region of its own, of this size.
    unsigned region_bytes;
    bool has_enables = true;
    bool only_blocks = false;
    std::uint64_t read_bytes = 0;
    std::uint64_t written_bytes = 0;

    /// Random accesses in both styles, which must act as on a plain array.
    void check(CheckedInitiator& initiator) {
        std::vector<std::function<void()>> scripts;
        for (unsigned thread = 0; thread < threads; ++thread)
            scripts.emplace_back([&, thread] { play(initiator, thread); });
        run_scripts(scripts);
    }

    void play(CheckedInitiator& initiator, unsigned thread) {
        std::mt19937 random(thread);
        Bytes expected(region_bytes);
        for (unsigned access = 0; access < accesses; ++access)
            access_once(initiator, random, thread * region_bytes, expected);
        Bytes held(region_bytes);
        if (only_blocks) return;
        EXPECT_EQ(initiator.debug(TLM_READ_COMMAND, std::uint64_t{thread} * region_bytes, held),
                  region_bytes);
        EXPECT_EQ(held, expected);
    }

    void access_once(CheckedInitiator& initiator, std::mt19937& random, unsigned base, Bytes& expected) {
        Bytes data(1 + random() % (random() % 4 == 0 ? region_bytes : 40));
        const std::size_t offset = random() % (region_bytes + 1 - data.size());
        Bytes enables(has_enables && random() % 3 == 0 ? 1 + random() % 5 : 0);
        for (unsigned char& each : enables) each = random() % 2 == 0 ? 0 : 0xff;
        for (unsigned char& each : data) each = static_cast<unsigned char>(random());
        const bool reads = random() % 2 == 0;
        Bytes afterwards = data;
        for (std::size_t i = 0; i < data.size(); ++i) {
            if (!enables.empty() && enables[i % enables.size()] == 0) continue;
            (reads ? afterwards[i] : expected[offset + i]) = reads ? expected[offset + i] : data[i];
            if (!reads) ++written_bytes;
        }
        if (reads) read_bytes += data.size();
        EXPECT_EQ(initiator.send({reads ? TLM_READ_COMMAND : TLM_WRITE_COMMAND, base + offset, data,
                                  only_blocks || random() % 4 == 0 ? Style::blocking : Style::four_phase,
                                  sc_time(static_cast<double>(random() % 3 * 13), SC_NS),
                                  [&](Payload& payload) {
                                      payload.set_byte_enable_ptr(enables.empty() ? nullptr : enables.data());
                                      payload.set_byte_enable_length(static_cast<unsigned>(enables.size()));
                                  }}),
                  TLM_OK_RESPONSE);
        EXPECT_EQ(data, afterwards);
    }
};

void expect_errors(CheckedInitiator& initiator, std::uint64_t end) {
    for (const Style style : {Style::blocking, Style::four_phase}) {
        Bytes data(8, 7);
        for (const std::uint64_t address : {end - 4, ~std::uint64_t{0} - 3}) {
            EXPECT_EQ(initiator.send({TLM_WRITE_COMMAND, address, data, style}),
                      tlm::TLM_ADDRESS_ERROR_RESPONSE);
            EXPECT_EQ(initiator.send({TLM_READ_COMMAND, address, data, style}),
                      tlm::TLM_ADDRESS_ERROR_RESPONSE);
        }
        EXPECT_EQ(
            initiator.send(
                {TLM_READ_COMMAND, 0, data, style, {}, [](Payload& sent) { sent.set_streaming_width(4); }}),
            tlm::TLM_BURST_ERROR_RESPONSE);
        EXPECT_EQ(initiator.send({tlm::TLM_IGNORE_COMMAND, 0, data, style}), TLM_OK_RESPONSE);
        EXPECT_EQ(initiator.debug(TLM_READ_COMMAND, end - 4, data), 4);
        EXPECT_EQ(data, (Bytes{0, 0, 0, 0, 7, 7, 7, 7}));
        EXPECT_EQ(initiator.send({TLM_READ_COMMAND, end - 8, data, style}), TLM_OK_RESPONSE);
    }
}

sc_time ten_ns() {
    return {10, SC_NS};
}

class PortSocket : public testing::TestWithParam<unsigned> {};

TEST_P(PortSocket, ActsAsAMemoryAndCountsEachByteOnce) {
    api::Board board("board", ten_ns(), "ultra96");
    CheckedInitiator initiator("initiator", board.add_socket("hp1", GetParam()));
    Traffic traffic{100, 8, 5000};  // more threads than it takes requests
    traffic.check(initiator);
    EXPECT_EQ(board.counters().at("axi.hp1.read_bytes"), traffic.read_bytes);
    EXPECT_EQ(board.counters().at("axi.hp1.write_bytes"), traffic.written_bytes);
}

INSTANTIATE_TEST_SUITE_P(BusBytes, PortSocket, testing::Values(4, 8, 16));

TEST(PortSocketErrors, ComeBackAndChangeNothing) {
    api::Board board("board", ten_ns(), "zynq7020");
    CheckedInitiator initiator("initiator", board.add_socket("hp0", 8));
    run_scripts({[&] { expect_errors(initiator, 1U << 30U); }});
    EXPECT_EQ(board.counters().at("axi.errors"), 8);
    tlm::tlm_dmi dmi;
    EXPECT_FALSE(initiator.ask_for_pointer(0, dmi));
}

// Two boards, so that the two do not meet in one DDR.
TEST(PortSocketTiming, IsThatOfThePins) {
    sc_core::sc_clock clk("clk", ten_ns(), 0.5, ten_ns() / 2);
    api::Board with_socket("with_socket", clk, "ultra96");
    api::Board with_pins("with_pins", clk, "ultra96");
    CheckedInitiator initiator("initiator", with_socket.add_socket("hp0", 16));
    api::AxiPorts& pins = with_pins.add_port("hp0", 16);
    fpga::Wire<1> asks;
    fpga::Wire<1> valid;
    fpga::Wire<1> last;
    pins.arvalid(asks);
    pins.rvalid(valid);
    pins.rlast(last);
    with_pins.tie(pins.arlen, 255);
    const sc_time start(1232, SC_NS);
    sc_time by_socket;
    sc_time by_pins;
    run_scripts({[&] {
                     Bytes data(4096);
                     initiator.send({TLM_READ_COMMAND, 0, data, Style::blocking, start});
                     by_socket = sc_time_stamp();
                 },
                 [&] {
                     sc_core::wait(start);
                     asks = true;
                     sc_core::wait(clk.posedge_event());
                     asks = false;
                     while (!valid || !last) sc_core::wait(clk.posedge_event());
                     by_pins = sc_time_stamp();
                     sc_core::wait(ten_ns());
                 }});
    EXPECT_GT(by_socket - start, 256 * ten_ns());
    EXPECT_EQ(by_socket, by_pins);
    EXPECT_EQ(with_socket.counters(), with_pins.counters());
}

TEST(PortSocketTiming, FollowsTheRisingEdgesOfAClockThatFallsFirst) {
    sc_core::sc_clock clk("clk", ten_ns(), 0.3, sc_time(1, SC_NS), false);
    api::Board board("board", clk, "ultra96");
    CheckedInitiator initiator("initiator", board.add_socket("hp0", 4));
    run_scripts({[&] {
        Bytes data(4);
        initiator.send({TLM_READ_COMMAND, 0, data});
        EXPECT_EQ(sc_time_stamp() % ten_ns(), sc_time(8, SC_NS));
    }});
}

TEST(ProcessorSocket, ActsAsAMemory) {
    api::Board board("board", ten_ns(), "zynq7020");
    CheckedInitiator initiator("initiator", board.add_processor_socket());
    Traffic{4, 100, 40'000}.check(initiator);
    run_scripts({[&] { expect_errors(initiator, 1U << 30U); }});
}

TEST(ProcessorSocket, SharesTheDdrWithThePortsAndNeverWaits) {
    api::Board board("board", ten_ns(), "ultra96");
    board.write_memory(100'000, "early", 5);
    CheckedInitiator processor("cpu", board.add_processor_socket());
    CheckedInitiator dma("dma", board.add_socket("hp0", 4));
    run_scripts({[&] {
        tlm::tlm_dmi dmi;
        EXPECT_FALSE(processor.ask_for_pointer(1ULL << 31U, dmi));
        ASSERT_TRUE(processor.ask_for_pointer(1234, dmi));
        EXPECT_EQ(dmi.get_end_address() + 1 - dmi.get_start_address(), 1ULL << 31U);
        dmi.get_dmi_ptr()[100'000] = 'E';
        Bytes data(5);
        dma.send({TLM_READ_COMMAND, 100'000, data});
        EXPECT_EQ(std::string(data.begin(), data.end()), "Early");
        dma.send({TLM_WRITE_COMMAND, 7, data});
        EXPECT_EQ(dmi.get_dmi_ptr()[11], 'y');

        const auto before = std::pair(sc_time_stamp(), sc_core::sc_delta_count());
        Payload payload;
        describe(payload, TLM_READ_COMMAND, 0, data);
        sc_time delay = ten_ns();
        processor.socket->b_transport(payload, delay);
        EXPECT_EQ(std::pair(sc_time_stamp(), sc_core::sc_delta_count()), before);
        EXPECT_EQ(delay, ten_ns() + 5 * dmi.get_read_latency());
        EXPECT_EQ(dmi.get_read_latency(), sc_time(234, sc_core::SC_PS));  // 64 bytes in 15 ns
        EXPECT_TRUE(payload.is_dmi_allowed());
    }});
    EXPECT_EQ(board.counters().at("processor.read_bytes"), 5);
}

TEST(BoardWithoutAClock, LetsTheSimulationRunOutWhileItRecords) {
    const Scratch folder;
    api::Board board("board", ten_ns(), "ultra96");
    CheckedInitiator initiator("initiator", board.add_socket("hp0", 4));
    board.record({folder / "wave.vcd"});
    Bytes data(64);
    sc_core::sc_spawn([&] { initiator.send({TLM_READ_COMMAND, 0, data}); });
    sc_core::sc_start();
    board.finish_recording();
    EXPECT_EQ(board.cycles(), board.counters().at("axi.hp0.read_latency_worst"));
    EXPECT_THAT(contents(folder / "wave.vcd"), testing::HasSubstr(" rlast "));
}

TEST(BoardWithoutAClock, LetsTheSimulationRunOutWhileOthersRecordToo) {
    const Scratch folder;
    api::Board first("first", ten_ns(), "ultra96");
    api::Board second("second", ten_ns(), "ultra96");
    api::Board third("third", sc_time(7, SC_NS), "ultra96");
    for (api::Board* board : {&first, &second, &third}) {
        board->add_flip_flops("state", 1);
        board->record({folder / (std::string(board->name()) + ".vcd"), {}, 0, 1000});
    }
    sc_core::sc_spawn([] { sc_core::wait(95, SC_NS); });
    sc_core::sc_start();
    EXPECT_EQ(first.cycles(), 9);
    EXPECT_EQ(second.cycles(), 9);
    EXPECT_EQ(third.cycles(), 13);
}

TEST(MemorySocket, KeepsTheProtocol) {
    axi::MemoryModule memory("memory", {}, {axi::Port::hp0});
    CheckedInitiator initiator("initiator", memory.socket(axi::Port::hp0));
    Traffic{100, 8, 500}.check(initiator);
}

TEST(PortInitiator, KeepsTheProtocol) {
    axi::MemoryModule memory("memory", {}, {axi::Port::hp0});
    axi::PortModule port("port", {}, 4, ten_ns());
    ProtocolChecker checker;
    port.socket.bind(checker.from_initiator);
    checker.to_target.bind(memory.socket(axi::Port::hp0));
    run_scripts({[&] {
        axi::Bus bus;
        bus.r.ready = bus.b.ready = bus.w.payload.last = true;
        bus.w.payload.strb = 0b0110;
        bus.ar.payload.size = bus.aw.payload.size = 2;
        for (unsigned cycle = 0; cycle < 400; ++cycle, sc_core::wait(ten_ns())) {
            bus.ar.valid = bus.aw.valid = bus.w.valid = cycle < 20;
            port.port.drive(bus);
            port.port.tick(bus);
        }
    }});
    EXPECT_EQ(checker.broken(), std::set<TlmRule>{});
    EXPECT_EQ(checker.completed(), 40);
}

TEST(BlockRamSocket, KeepsTheProtocol) {
    api::Board board("board", ten_ns(), "virtex6");
    CheckedInitiator initiator("initiator", board.add_ramb18e1("ram", {.a = {.read_width = 18}}).debug);
    run_scripts({[&] {
        Bytes data{1, 2, 3};
        Bytes back(3);
        EXPECT_EQ(initiator.debug(TLM_WRITE_COMMAND, 2046, data), 2);
        EXPECT_EQ(initiator.debug(TLM_READ_COMMAND, 2045, back), 3);
        EXPECT_EQ(back, (Bytes{0, 1, 2}));
        for (const Style style : {Style::blocking, Style::four_phase})
            EXPECT_NE(initiator.send({TLM_READ_COMMAND, 0, back, style}), TLM_OK_RESPONSE);
        tlm::tlm_dmi dmi;
        EXPECT_FALSE(initiator.ask_for_pointer(0, dmi));
    }});
}

/// Sends a copy of each payload on, as a bridge between two buses does.
class CopyingBridge : public sc_core::sc_module {
public:
    tlm_utils::simple_target_socket<CopyingBridge> in{"in"};
    tlm_utils::simple_initiator_socket<CopyingBridge> out{"out"};

    explicit CopyingBridge(const sc_core::sc_module_name& instance) : sc_module(instance) {
        in.register_b_transport(this, &CopyingBridge::pass_on);
    }

private:
    void pass_on(Payload& payload, sc_time& delay) {
        Bytes data(payload.get_data_length());
        Payload copy;
        copy.set_data_ptr(data.data());
        copy.deep_copy_from(payload);
        out->b_transport(copy, delay);
        payload.update_original_from(copy);
    }
};

TEST(SharedMemorySocket, ActsAsAMemory) {
    api::SharedMemory banks("banks", "gtx580");
    CheckedInitiator initiator("initiator", banks.socket);
    Traffic{.threads = 8, .accesses = 40, .region_bytes = 600, .has_enables = false}.check(initiator);
    run_scripts({[&] { expect_errors(initiator, 49'152); }});
}

TEST(SharedMemorySocket, TakesACoarseTimeResolutionOnlyIfThatHoldsItsPeriod) {
    sc_core::sc_set_time_resolution(1, SC_NS);
    EXPECT_THAT([] { const api::SharedMemory refused("refused", "a100"); },
                testing::ThrowsMessage<std::exception>(
                    testing::HasSubstr("709 ps, which a time resolution of 1 ns")));
    api::SharedMemory banks("banks", "a100", {{"clock_mhz", 500}});
    CheckedInitiator initiator("initiator", banks.socket);
    run_scripts({[&] {
        Bytes data(1024);
        Payload payload;
        describe(payload, TLM_READ_COMMAND, 0, data);
        sc_time delay;
        initiator.socket->b_transport(payload, delay);
        EXPECT_EQ(sc_time_stamp(), sc_time(8 * 2, SC_NS));
    }});
}

TEST(SharedMemorySocket, TakesAPassForEachConflictAndGivesAnAtomicsOldValuesThroughABridge) {
    api::Board board("board", ten_ns(), "ultra96");
    api::SharedMemory banks("banks", "a100", {{"clock_mhz", 1000}});
    banks.count_on(board);
    CopyingBridge bridge("bridge");
    bridge.out.bind(banks.socket);
    CheckedInitiator initiator("initiator", bridge.in);
    run_scripts({[&] {
        api::WarpAccess warp;
        for (unsigned lane = 0; lane < 32; ++lane) warp.addresses.at(lane) = 128 * lane;
        Bytes data(128, 5);
        const auto send = [&] {
            Payload payload;
            describe(payload, TLM_WRITE_COMMAND, 0, data);
            payload.set_extension(&warp);
            sc_time delay;
            initiator.socket->b_transport(payload, delay);
            payload.clear_extension(&warp);
            return payload.get_response_status();
        };
        EXPECT_EQ(send(), TLM_OK_RESPONSE);
        EXPECT_EQ(std::pair(warp.wavefronts, warp.ideal), std::pair(32U, 1U));
        EXPECT_EQ(sc_time_stamp(), sc_time(32, SC_NS));
        EXPECT_EQ(board.counters("banks").at("shared.excessive"), 31);

        warp.atomic = true;
        data.assign(128, 1);
        send();
        EXPECT_EQ(warp.old, Bytes(128, 5));
        send();
        EXPECT_EQ(warp.old, Bytes(128, 6));
    }});
}

/// So that lines are written back.
constexpr std::size_t small_cache_bytes = 96;

TEST(SequentCache, WorksOnAnOrdinaryMemory) {
    smp::CacheModule cache("cache", small_cache_bytes);
    axi::MemoryModule memory("memory", {}, {axi::Port::hp0});
    ProtocolChecker checker;
    cache.bus_socket.bind(checker.from_initiator);
    checker.to_target.bind(memory.socket(axi::Port::hp0));
    CheckedInitiator initiator("initiator", cache.socket);
    Traffic{.threads = 3, .accesses = 100, .region_bytes = 200, .has_enables = false, .only_blocks = true}
        .check(initiator);
    EXPECT_EQ(checker.broken(), std::set<TlmRule>{});
    EXPECT_GT(checker.completed(), 300);
}

TEST(SequentCache, ReportsAnErrorResponse) {
    smp::CacheModule cache("cache", small_cache_bytes);
    axi::MemoryModule memory("memory", {}, {axi::Port::hp0});
    cache.bus_socket.bind(memory.socket(axi::Port::hp0));
    run_scripts({[&] {
        Bytes data(4);
        sc_time delay;
        EXPECT_THAT([&] { cache.access(TLM_READ_COMMAND, 1ULL << 40U, data, delay); },
                    testing::ThrowsMessage<std::exception>(testing::HasSubstr("TLM_ADDRESS_ERROR_RESPONSE")));
    }});
}

TEST(SequentBus, KeepsTheProtocolForRequestsAndSnoops) {
    smp::BusModule bus("bus", {});
    std::array<smp::CacheModule, 2> caches{smp::CacheModule("first", small_cache_bytes),
                                           smp::CacheModule("second", small_cache_bytes)};
    std::array<ProtocolChecker, 2> checkers{ProtocolChecker("requests"), ProtocolChecker("snoops")};
    caches[0].bus_socket.bind(checkers[0].from_initiator);
    checkers[0].to_target.bind(bus.requests);
    bus.snoops.bind(checkers[1].from_initiator);
    checkers[1].to_target.bind(caches[0].snoop_socket);
    bus.attach(caches[1]);
    run_scripts({[&] {
        for (unsigned turn = 0; turn < 50; ++turn) {
            Bytes data(1, static_cast<unsigned char>(turn));
            sc_time delay;
            caches.at(turn % 2).access(TLM_WRITE_COMMAND, turn % 7 * 48ULL, data, delay);
            data[0] = 99;
            caches.at(1 - turn % 2).access(TLM_READ_COMMAND, turn % 7 * 48ULL, data, delay);
            EXPECT_EQ(data[0], turn);
            sc_core::wait(delay);
        }
    }});
    for (ProtocolChecker& checker : checkers) {
        EXPECT_EQ(checker.broken(), std::set<TlmRule>{});
        EXPECT_GE(checker.completed(), 50);
    }
}

}  // namespace
}  // namespace slicebank::test
