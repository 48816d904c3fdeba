// Parts joined directly, through the installed headers alone.
#include <array>
#include <deque>
#include <random>
#include <stdexcept>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "slicebank/api/board.hpp"

namespace slicebank::api {
namespace {

using fpga::Net;
using fpga::Wire;

class Joined : public testing::Test {
protected:
    static constexpr unsigned product = 0b000'01'01;
    static constexpr unsigned product_and_pcin = 0b001'01'01;

    static fpga::DspAttributes without_registers() {
        return {.areg = 0,
                .acascreg = 0,
                .breg = 0,
                .bcascreg = 0,
                .mreg = false,
                .preg = false,
                .opmodereg = false};
    }

    /// Each period has its rising edge in the middle.
    void pass(int periods) { sc_core::sc_start(periods * clock.period()); }

    template <class Call>
    static void expect_refusal(Call call, const std::string& words) {
        EXPECT_THAT(call, testing::ThrowsMessage<std::exception>(testing::HasSubstr(words)));
    }

    sc_core::sc_clock clock{"clock", 10, sc_core::SC_NS, 0.5, 4, sc_core::SC_NS};
    Board board{"board", clock, "virtex6"};
    Fabric& fabric = board.fabric();
    Wire<30> x{"x"};
    Wire<48> y{"y"};
};

TEST_F(Joined, SlicesMakeAFilterThatEqualsADirectConvolution) {
    constexpr std::array h{3, -1, 4, -1, 5};
    fpga::Dsp48e1Ports* below = nullptr;
    for (const int coefficient : h) {
        const fpga::DspAttributes later{
            .areg = 2, .acascreg = 2, .a_input = fpga::DspAttributes::Input::cascade};
        auto& slice = board.add_dsp48e1(sc_core::sc_gen_unique_name("tap"),
                                        below == nullptr ? fpga::DspAttributes{} : later);
        board.tie(slice.opmode, product_and_pcin);
        board.tie(slice.b, coefficient);
        if (below == nullptr) {
            slice.a(x);
        } else {
            fabric.join(slice.acin, below->acout);
            fabric.join(slice.pcin, below->pcout);
        }
        below = &slice;
    }
    below->p(y);

    constexpr std::size_t latency = h.size() + 2;
    std::mt19937 random(1);
    std::vector<std::int64_t> samples(latency + h.size());
    for (int cycle = 0; cycle < 100; ++cycle) {
        samples.push_back(static_cast<std::int16_t>(random()));
        x = static_cast<std::uint64_t>(samples.back());
        pass(1);
        std::int64_t sum = 0;
        for (std::size_t tap = 0; tap < h.size(); ++tap)
            sum += h.at(tap) * samples[samples.size() - latency - tap];
        ASSERT_EQ(sc_dt::sc_int<48>(y.read().to_int64()).to_int64(), sum) << "cycle " << cycle;
    }
    EXPECT_EQ(board.counters().at("dsp.operations"), 100 * h.size());
}

TEST_F(Joined, ARegisterAndLogicMakeACounterThatIsCountedItself) {
    Wire<1> counting("counting", true);
    const Register count = fabric.add_register("count", 3);
    fabric.load(count,
                fabric.add_logic(
                    3, [](std::uint64_t now) { return now + 1; }, count),
                fabric.read<1>(counting));
    fabric.drive<48>(y, count);
    pass(10);
    EXPECT_EQ(y.read(), 10 % 8);
    counting = false;
    pass(5);
    EXPECT_EQ(y.read(), 10 % 8);
    EXPECT_EQ(board.resources().at("flip_flops"), 3);
    EXPECT_EQ(board.counters().at("fabric.toggles"), 10 + 5 + 2);
}

TEST_F(Joined, FieldsAndATieMakeUpOnePin) {
    auto& slice = board.add_dsp48e1("slice");
    const Net word = fabric.read<30>(x);
    fabric.join(slice.a, word.field(0, 4), 12);
    fabric.join(slice.a, word.field(8, 8).field(4, 4));
    board.tie(slice.a, 0xf77f);
    fabric.drive<48>(y, fabric.net(slice.acout));
    x = 0xabcd;
    pass(1);
    EXPECT_EQ(y.read(), 0xd77a);
}

TEST_F(Joined, PathsWithoutARegisterSettleInAnyOrderAndFollowTheirWires) {
    auto& last = board.add_dsp48e1("last", without_registers());
    auto& middle = board.add_dsp48e1("middle", without_registers());
    auto& first = board.add_dsp48e1("first", without_registers());
    for (fpga::Dsp48e1Ports* slice : {&first, &middle, &last}) {
        board.tie(slice->opmode, product);
        board.tie(slice->b, 3);
    }
    Wire<30> between("between");
    first.a(x);
    fabric.join(middle.a, fabric.add_logic(
                              30, [](std::uint64_t p) { return p + 1; }, fabric.net(first.p)));
    fabric.drive<30>(between, fabric.net(middle.p).field(0, 30));
    last.a(between);
    last.p(y);
    // Steps of a tenth of a period: most have no edge.
    for (unsigned step = 0; step < 60; ++step) {
        x = step;
        sc_core::sc_start(1, sc_core::SC_NS);
        ASSERT_EQ(y.read(), 9 * (3 * step + 1));
    }
}

TEST_F(Joined, ARamCountsThroughItsOwnOutputAndReportsItsCollisions) {
    const auto add_counter = [&](const char* name, fpga::WriteMode mode) -> auto& {
        auto& ram =
            board.add_ramb18e1(name, {.a = {.read_width = 18}, .b = {.write_width = 18, .write_mode = mode}});
        for (fpga::InPin<1>* enable : {&ram.enarden, &ram.enbwren}) board.tie(*enable, 1);
        board.tie(ram.webwe, 0b11);
        fabric.join(ram.dibdi, fabric.add_logic(
                                   16, [](std::uint64_t old) { return old + 1; }, fabric.net(ram.doado)));
        return ram;
    };
    fabric.drive<48>(y, fabric.net(add_counter("good", fpga::WriteMode::read_first).doado));
    add_counter("bad", fpga::WriteMode::write_first);
    pass(20);
    EXPECT_EQ(y.read(), 10);  // a count takes one edge to write, and one to read
    EXPECT_EQ(board.counters().at("bram.collisions"), 20);
    EXPECT_EQ(sc_core::sc_report_handler::get_count("slicebank", sc_core::SC_WARNING), 1);
}

TEST_F(Joined, AnInvertedClockActsHalfAPeriodLater) {
    auto& rising = board.add_dsp48e1("rising");
    auto& falling = board.add_dsp48e1("falling", {.is_clk_inverted = true});
    board.tie(rising.a, 7);
    fabric.join(falling.a, rising.acout);
    falling.acout(x);
    sc_core::sc_start(8, sc_core::SC_NS);
    EXPECT_EQ(x.read(), 0);
    sc_core::sc_start(2, sc_core::SC_NS);
    EXPECT_EQ(x.read(), 7);
}

TEST_F(Joined, EachPortOfARamActsOnItsOwnEdge) {
    auto& ram = board.add_ramb18e1(
        "ram", {.a = {.read_width = 18}, .b = {.read_width = 18, .is_clk_inverted = true}, .init_data = {7}});
    for (fpga::InPin<1>* enable : {&ram.enarden, &ram.enbwren}) board.tie(*enable, 1);
    fabric.drive<30>(x, fabric.net(ram.doado));
    fabric.drive<48>(y, fabric.net(ram.dobdo));
    sc_core::sc_start(8, sc_core::SC_NS);
    EXPECT_EQ(x.read(), 7);
    EXPECT_EQ(y.read(), 0);
    sc_core::sc_start(2, sc_core::SC_NS);
    EXPECT_EQ(y.read(), 7);
}

TEST_F(Joined, ALoopNeedsARegister) {
    fpga::DspAttributes with_m = without_registers();
    with_m.mreg = true;
    for (const auto& [name, with] : {std::pair{"cut", with_m}, {"loop", without_registers()}}) {
        auto& slice = board.add_dsp48e1(name, with);
        board.tie(slice.opmode, product);
        fabric.join(slice.a, fabric.net(slice.p).field(0, 30));
    }
    expect_refusal([&] { pass(1); }, "loop.P depends on itself");
}

TEST_F(Joined, APinTakesAWireOrAJoin) {
    auto& slice = board.add_dsp48e1("slice");
    fabric.join(slice.a, slice.acout);
    slice.a(x);
    expect_refusal([&] { pass(1); }, "bit 0 of slice.A is driven twice");
}

TEST_F(Joined, WhatCannotBeBuiltIsRefusedByName) {
    Board other("other", clock, "virtex6");
    auto& foreign = other.add_dsp48e1("foreign");
    auto& slice = board.add_dsp48e1("slice");
    const Net p = fabric.net(slice.p);
    fabric.join(slice.b, p.field(0, 4), 2);
    expect_refusal([&] { fabric.join(slice.b, p.field(0, 4)); }, "bit 2 of slice.B is driven twice");
    expect_refusal([&] { fabric.join(slice.a, p); }, "48 bits do not fit slice.A");
    expect_refusal([&] { fabric.join(slice.clk, p.field(0, 1)); }, "slice has no input 'CLK'");
    expect_refusal([&] { fabric.drive<30>(x, p); }, "48 bits do not fit x");
    expect_refusal([&] { p.field(40, 9); }, "no field of 9 from bit 40");
    expect_refusal([&] { fabric.join(slice.a, Net()); }, "before one was assigned");
    expect_refusal([&] { fabric.join(slice.c, other.fabric().net(foreign.p)); }, "another board");
    expect_refusal([&] { fabric.join(slice.pcin, foreign.pcout); }, "foreign.PCOUT is not a pin of");
    expect_refusal([&] { fabric.add_register("wide", 65); }, "1 to 64 bits");
    expect_refusal([&] { fabric.add_logic(0, [] { return 1; }); }, "1 to 64 bits");
    pass(1);
    expect_refusal([&] { fabric.join(slice.c, p); }, "before the simulation starts");
}

}  // namespace
}  // namespace slicebank::api
