// The installed library, against the program's own reading of the device files. tests/package builds on it.
#include "slicebank/api/board.hpp"

#include <array>
#include <memory>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "platform/devices/device.hpp"
#include "tests/support/files.hpp"

namespace slicebank::test {
namespace {

using api::Board;
using fpga::Wire;
using testing::HasSubstr;

class ApiBoard : public testing::Test {
protected:
    template <class Action>
    static std::string refusal(Action action) {
        try {
            action();
        } catch (const std::runtime_error& error) {
            return error.what();
        }
        return "nothing";
    }

    /// Clocks until just before an edge on which `wire` is high.
    void clock_until(const Wire<1>& wire) const {
        for (int edge = 0; edge < 1000 && !wire.read(); ++edge) sc_core::sc_start(period);
        ASSERT_TRUE(wire.read());
    }

    sc_core::sc_time period{10, sc_core::SC_NS};
    sc_core::sc_clock clk{"clk", period, 0.5, period / 2};
};

TEST_F(ApiBoard, HasTheConstantsOfEveryDeviceFile) {
    std::size_t compared = 0;
    for (const std::string& name : Device::names()) {
        const Device device = Device::load(name);
        if (mapping_for(device.kind()) != DeviceKind::fpga) continue;
        const Board::Constants constants = Board(name.c_str(), clk, name).constants();
        EXPECT_EQ(constants.contains("ddr_burst_ns"), device.kind() == DeviceKind::zynq) << name;
        for (const Settings::Entry& entry : device.constants().entries()) {
            const auto found = constants.find(entry.parameter->name);
            if (found == constants.end()) continue;
            const bool* const flag = std::get_if<bool>(&*entry.value);
            const double number =
                flag != nullptr ? static_cast<double>(*flag) : std::stod(to_string(*entry.value));
            EXPECT_EQ(found->second, number) << name << ' ' << found->first;
            ++compared;
        }
    }
    EXPECT_GT(compared, 100U);
}

TEST_F(ApiBoard, PowerIsCountsTimesCoefficients) {
    Board board("board", clk, "virtex6",
                {{"static_watts", 2}, {"dsp_operation_pj", 50}, {"dsp_toggle_pj", 0}});
    board.add_dsp48e1("slice");
    board.add_ramb36e1("ram", {.a = {.read_width = 36}});
    sc_core::sc_start(100 * period);

    EXPECT_EQ(board.cycles(), 100U);
    EXPECT_EQ(board.counters().at("dsp.operations"), 100U);
    EXPECT_EQ(board.resources(), (Board::Counts{{"dsp48e1", 1}, {"ramb18", 2}}));
    const api::Power power = board.power();
    EXPECT_NEAR(power.watts_by_part.at("dsp"), 50e-12 * 100e6, 1e-12);
    EXPECT_NEAR(power.joules, 2.005e-6, 1e-15);
    EXPECT_EQ(power.basis, "assumed");
}

TEST_F(ApiBoard, AWidePortMovesAllLanesUnderItsStrobes) {
    Board board("board", clk, "zcu102");
    api::AxiPorts& port = board.add_port("hpc1", 16);
    Wire<1> write("write", true);
    Wire<1> written;
    Wire<1> read;
    Wire<1> arrived;
    Wire<6> write_id;
    Wire<6> read_id;
    Wire<64> low;
    Wire<64> high;
    port.awvalid(write);
    port.wvalid(write);
    port.bvalid(written);
    port.arvalid(read);
    port.rvalid(arrived);
    port.bid(write_id);
    port.rid(read_id);
    port.rdata(low);
    port.rdata_high(high);
    board.tie(port.awaddr, 0x40);
    board.tie(port.araddr, 0x40);
    board.tie(port.awid, 5);
    board.tie(port.arid, 9);
    board.tie(port.wdata, 0x0706050403020100);
    board.tie(port.wdata_high, 0x0f0e0d0c0b0a0908);
    board.tie(port.wstrb, 0x7ffe);
    board.tie(port.wlast, 1);
    std::array<std::uint8_t, 16> before{};
    before.fill(0xaa);
    board.write_memory(0x40, before.data(), before.size());

    sc_core::sc_start(period);
    write = false;
    clock_until(written);
    EXPECT_EQ(write_id.read(), 5U);
    sc_core::sc_start(period);
    read = true;
    sc_core::sc_start(period);
    read = false;
    clock_until(arrived);

    EXPECT_EQ(low.read(), 0x07060504030201aaULL);
    EXPECT_EQ(high.read(), 0xaa0e0d0c0b0a0908ULL);
    EXPECT_EQ(read_id.read(), 9U);
    EXPECT_EQ(board.counters().at("axi.hpc1.write_bytes"), 14U);
}

TEST_F(ApiBoard, AViolationOfTheProtocolStopsTheRun) {
    Board board("board", clk, "ultra96");
    api::AxiPorts& port = board.add_port("hp0", 4);
    board.tie(port.arvalid, 1);
    board.tie(port.araddr, 0xffc);
    board.tie(port.arlen, 1);
    EXPECT_THAT([&] { sc_core::sc_start(10 * period); },
                testing::ThrowsMessage<std::exception>(HasSubstr("4 KB")));
}

TEST_F(ApiBoard, AWaveformShowsWhatEachEdgeSawAroundItsTrigger) {
    const Scratch folder;
    Board board("board", clk, "virtex6");
    Wire<1> enable;
    board.add_ramb18e1("ram", {.a = {.read_width = 18}}).enarden(enable);
    board.record({.file = folder / "ram.vcd", .signals = {"ram.ENARDEN"}, .trigger = "bram.reads"});
    sc_core::sc_start(150 * period);
    enable = true;
    sc_core::sc_start(200 * period);
    board.finish_recording();

    const std::string vcd = contents(folder / "ram.vcd");
    const std::string code = vcd.substr(vcd.find(" ENARDEN") - 1, 1);
    const std::size_t rise = vcd.find(fmt::format("\n1{}\n", code));
    ASSERT_NE(rise, std::string::npos) << vcd;
    ASSERT_THAT(vcd, testing::AllOf(HasSubstr("\n#1500000\n"), HasSubstr("\n#1505000\n")));
    EXPECT_EQ(vcd.rfind("\n#1500000\n", rise), vcd.find("\n#1500000\n"));
    EXPECT_GT(vcd.find("\n#1505000\n"), rise);
    EXPECT_THAT(vcd, testing::AllOf(HasSubstr("\n#500000\n"), HasSubstr("\n#2500000\n")));
    EXPECT_THAT(vcd, testing::Not(testing::AnyOf(HasSubstr("\n#490000\n"), HasSubstr("\n#2520000\n"))));
}

TEST_F(ApiBoard, AWaveformShowsAChangeJustBeforeAnEdgeInThatCycle) {
    const Scratch folder;
    Board board("board", clk, "virtex6");
    Wire<1> enable;
    board.add_ramb18e1("ram", {.a = {.read_width = 18}}).enarden(enable);
    board.record({.file = folder / "ram.vcd", .signals = {"ram.ENARDEN"}});
    sc_core::sc_start(sc_core::sc_time(34, sc_core::SC_NS));
    enable = true;
    sc_core::sc_start(3 * period);
    board.finish_recording();

    const std::string vcd = contents(folder / "ram.vcd");
    const std::string code = vcd.substr(vcd.find(" ENARDEN") - 1, 1);
    EXPECT_THAT(vcd, HasSubstr(fmt::format("\n1{}\n#35000\n", code)));
}

TEST_F(ApiBoard, AWaveformIsTriggeredInTheLastOfItsCycles) {
    const Scratch folder;
    Board board("board", clk, "virtex6");
    Wire<1> enable;
    board.add_ramb18e1("ram", {.a = {.read_width = 18}}).enarden(enable);
    board.record({.file = folder / "ram.vcd", .to = 4, .trigger = "bram.reads"});
    sc_core::sc_start(3 * period);
    enable = true;
    sc_core::sc_start(3 * period);
    board.finish_recording();
    EXPECT_THAT(contents(folder / "ram.vcd"), testing::EndsWith("\n#39999\n"));
}

TEST_F(ApiBoard, TiesOnlyLevelsThatFit) {
    Board board("board", clk, "virtex6");
    fpga::Dsp48e1Ports& slice = board.add_dsp48e1("slice");
    EXPECT_EQ(refusal([&] { board.tie(slice.b, 1 << 18); }), "262144 does not fit the 18-bit pin slice.B.");
    EXPECT_THAT(refusal([&] { board.tie(slice.b, -(1 << 17) - 1); }), HasSubstr("-131073 does not fit"));
    EXPECT_THAT(refusal([&] { board.tie(slice.cep, 2); }), HasSubstr("does not fit"));
    Wire<48> product;
    slice.p(product);
    board.tie(slice.opmode, 0b000'01'01);
    board.tie(slice.a, 3);
    board.tie(slice.b, -(1 << 17));
    sc_core::sc_start(5 * period);

    EXPECT_EQ(sc_dt::sc_int<48>(product.read()).to_int64(), -3 * (1 << 17));
    EXPECT_THAT(refusal([&] { board.tie(slice.c, 1); }), HasSubstr("before the simulation"));
}

TEST_F(ApiBoard, StoppingCompletesTheWaveform) {
    const Scratch folder;
    Board board("board", clk, "virtex6");
    board.add_dsp48e1("slice");
    EXPECT_THAT(refusal([&] { board.record({}); }), HasSubstr("name of a file"));
    board.record({folder / "slice.vcd"});
    EXPECT_THAT(refusal([&] { board.record({folder / "other.vcd"}); }), HasSubstr("twice"));
    sc_core::sc_start(10 * period);
    sc_core::sc_stop();
    EXPECT_THAT(contents(folder / "slice.vcd"), testing::EndsWith("\n#99999\n"));
}

TEST_F(ApiBoard, CountsAndCostsLogicOfTheUsersOwn) {
    Board board("board", clk, "virtex6", {{"clock_pj", 1}, {"fabric_toggle_pj", 10}});
    sc_core::sc_signal<std::int8_t> level("level", 5);
    board.add_flip_flops("level", level, 4);
    api::FlipFlops& wide = board.add_flip_flops("wide", 96);
    board.add_counter("mine.events") += 2;
    board.add_counter("mine.events") += 3;
    EXPECT_THAT(refusal([&] { board.add_signal("level", level); }),
                HasSubstr("has a signal 'level' already"));
    EXPECT_THAT(refusal([&] { board.add_signal("a b", level); }), HasSubstr("cannot name a signal"));
    EXPECT_THAT(refusal([&] { board.add_signal("long", level, 65); }), HasSubstr("1 to 64 bits"));
    EXPECT_THAT(refusal([&] { board.add_counter("dsp.toggles"); }), HasSubstr("a counter of the models"));
    EXPECT_THAT(refusal([&] { api::integer_setting("taps", 0, 1, 8); }), HasSubstr("from 1 to 8"));
    EXPECT_EQ(api::choice_setting("mode", "b", {"a", "b"}), "b");
    sc_core::sc_start(5 * period);
    level = -6;
    wide.write(~0ULL);
    sc_core::sc_start(5 * period);

    EXPECT_EQ(board.counters(), (Board::Counts{{"fabric.toggles", 4 + 64}, {"mine.events", 5}}));
    EXPECT_EQ(board.resources().at("flip_flops"), 100U);
    EXPECT_NEAR(board.power("board").watts_by_part.at("clock"), 100 * 1e-12 * 100e6, 1e-12);
    EXPECT_NEAR(board.power().watts_by_part.at("fabric"), 68 * 10e-12 / 100e-9, 1e-12);
    EXPECT_THAT(refusal([&] { board.power("boart"); }), HasSubstr("did you mean 'board'?"));
    EXPECT_THAT(refusal([&] { api::flag_setting("late", true); }), HasSubstr("before the simulation"));
}

/// Takes the number of cycles after which the board goes.
class ApiTeardown : public ApiBoard, public testing::WithParamInterface<int> {};

TEST_P(ApiTeardown, GoingOnWithoutTheBoardIsAnError) {
    auto board = std::make_unique<Board>("board", clk, "ultra96");
    board->add_dsp48e1("slice");
    board->tie(board->add_port("hp0", 4).arvalid, 1);
    if (GetParam() > 0) sc_core::sc_start(GetParam() * period);
    board.reset();
    EXPECT_THAT([&] { sc_core::sc_start(100 * period); },
                testing::ThrowsMessage<std::exception>(HasSubstr("'board' was destroyed")));
}

INSTANTIATE_TEST_SUITE_P(After, ApiTeardown, testing::Values(0, 30));

TEST_F(ApiBoard, RefusesWhatItCannotServe) {
    const auto board_of = [&](const char* device, const Board::Constants& overrides) {
        return refusal([&] { Board("refused", clk, device, overrides); });
    };
    EXPECT_THAT(board_of("ultra69", {}), HasSubstr("did you mean 'ultra96'?"));
    EXPECT_THAT(board_of("a100", {}), HasSubstr("no FPGA 'a100'"));
    EXPECT_THAT(board_of("virtex6", {{"clock_mhz", 1}}), HasSubstr("no constant 'clock_mhz'"));
    EXPECT_THAT(board_of("ultra96", {{"ddr_banks", 0}}), HasSubstr("ddr_banks must be 1 to 256"));
    EXPECT_THAT(board_of("ultra96", {{"ddr_banks", 2.5}}), HasSubstr("whole number"));

    Board fpga("fpga", clk, "virtex6");
    EXPECT_THAT(refusal([&] { fpga.add_port("hp0", 4); }), HasSubstr("no AXI ports"));
    EXPECT_THAT(refusal([&] { fpga.write_memory(0, "x", 1); }), HasSubstr("no DDR"));

    Board zynq("zynq", clk, "zynq7020");
    zynq.add_port("hp0", 4);
    EXPECT_THAT(refusal([&] { zynq.add_port("hp0", 4); }), HasSubstr("twice"));
    EXPECT_THAT(refusal([&] { zynq.add_port("hpc0", 4); }), HasSubstr("its ports are hp0, hp1, hp2, hp3."));
    EXPECT_THAT(refusal([&] { zynq.add_port("hp1", 16); }), HasSubstr("not 16"));
    EXPECT_THAT(refusal([&] { zynq.write_memory(~0ULL, "xy", 2); }), HasSubstr("pass the DDR's end"));

    sc_core::sc_clock late("late", period, 0.5, 2 * period);
    Board slow("slow", late, "ultra96");
    EXPECT_THAT(refusal([&] { slow.add_port("hp0", 4); }), HasSubstr("within one period"));

    sc_core::sc_start(period);
    EXPECT_THAT(refusal([&] { zynq.add_dsp48e1("slice"); }), HasSubstr("before the simulation"));
    EXPECT_THAT(refusal([&] { zynq.record({"late.vcd"}); }), HasSubstr("before the simulation"));
}

}  // namespace
}  // namespace slicebank::test
