#include <gmock/gmock.h>

#include "tests/models/fpga/netlist/builder.hpp"
#include "tests/support/failure.hpp"

namespace slicebank::fpga::netlist {
namespace {

using testing::StartsWith;

class NetlistRefuses : public testing::Test {
protected:
    std::string failure() const {
        return test::failure_of([this] { const Simulator simulator(built.netlist); });
    }

    std::string failure_with(const std::string& type, const decltype(Cell::parameters)& parameters = {}) {
        built.netlist.cells.clear();
        built.add(type, {}, parameters);
        return failure();
    }

    void add_flip_flop(const Bus& clock) {
        built.add("FDRE", {{"C", clock}, {"CE", {low}}, {"Q", built.wires()}});
    }

    void add_xor(Net first, Net second, Net out) {
        built.add("LUT2", {{"I0", {first}}, {"I1", {second}}, {"O", {out}}}, {{"INIT", "0110"}});
    }

    Builder built;
    Bus in = built.input("in", 2);
    Bus wires = built.wires(3);
};

TEST_F(NetlistRefuses, ALoopAtItsFirstCellWithASource) {
    add_xor(in[0], wires[1], wires[0]);
    add_xor(in[0], wires[2], wires[1]);
    add_xor(in[0], wires[1], wires[2]);
    built.netlist.cells[1].source.clear();
    EXPECT_EQ(failure(), "top.v:3: a loop of logic, through 2 cells, has no register in it.");
}

TEST_F(NetlistRefuses, ALoopThroughASlice) {
    built.add("DSP48E1", {{"C", wires}, {"P", wires}, {"OPMODE", constant_bus(0b011'00'00, 7)}},
              {{"CREG", "0"}, {"PREG", "0"}});
    EXPECT_THAT(failure(), StartsWith("top.v:1: a loop of logic, through 1 cell,"));
}

TEST_F(NetlistRefuses, NoLoopThroughAnInputThatALutIgnores) {
    built.add("LUT2", {{"I0", {in[0]}}, {"I1", {wires[0]}}, {"O", {wires[0]}}}, {{"INIT", "0101"}});
    EXPECT_EQ(failure(), "no failure");
}

TEST_F(NetlistRefuses, ASecondClock) {
    add_flip_flop(built.clock);
    built.add("RAMB18E1", {{"CLKARDCLK", built.clock}, {"CLKBWRCLK", {in[1]}}});
    EXPECT_EQ(failure(), "top.v:2: several clocks are not supported: 'in[1]' (top.v:2) and 'clk' (top.v:1).");
}

TEST_F(NetlistRefuses, BothEdges) {
    add_flip_flop(built.clock);
    built.add("DSP48E1", {{"CLK", built.clock}}, {{"IS_CLK_INVERTED", "1"}});
    EXPECT_THAT(failure(), StartsWith("top.v:2: both edges of the clock 'clk' are used"));
}

TEST_F(NetlistRefuses, AGatedClock) {
    add_xor(built.clock[0], in[0], wires[0]);
    add_flip_flop({wires[0]});
    EXPECT_THAT(failure(), StartsWith("top.v:2: a gated or derived clock is not supported"));
}

TEST_F(NetlistRefuses, SeveralDrivers) {
    add_xor(in[0], in[1], wires[0]);
    add_xor(in[0], in[1], wires[0]);
    EXPECT_EQ(failure(), "top.v:2: a net has several drivers: a LUT2 (top.v:2) and a LUT2 (top.v:1).");
    built.netlist.cells[1].pins["O"] = {in[0]};
    EXPECT_EQ(failure(), "top.v:2: a net has several drivers: a LUT2 and an input port.");
}

TEST_F(NetlistRefuses, AnOpenEnable) {
    built.add("SRL16E", {{"CLK", built.clock}});
    EXPECT_THAT(failure(), StartsWith("top.v:1: connect CE of this SRL16E"));
}

TEST_F(NetlistRefuses, CellsThatAreNotModelled) {
    EXPECT_THAT(failure_with("LDCE"), StartsWith("top.v:1: a latch is not supported"));
    EXPECT_THAT(failure_with("IOBUF"), StartsWith("top.v:1: a three-state driver"));
    EXPECT_EQ(failure_with("MMCME2_BASE"), "top.v:1: there is no model of the cell 'MMCME2_BASE'.");
    built.netlist.cells[0].source.clear();
    EXPECT_THAT(failure(), StartsWith("cell 'cell1': there is no model"));
}

TEST_F(NetlistRefuses, PinsAndParametersThatAreNotModelled) {
    EXPECT_THAT(failure_with("RAMB36E1", {{"EN_ECC_READ", "TRUE"}}),
                StartsWith("top.v:1: in a RAMB36E1, EN_ECC_READ"));
    EXPECT_THAT(failure_with("RAMB18E1", {{"READ_WIDTH_A", "101"}}),
                StartsWith("top.v:1: in a RAMB18E1, READ_WIDTH_A"));
    EXPECT_THAT(failure_with("DSP48E1", {{"AREG", "11"}}), StartsWith("top.v:1: in a DSP48E1, AREG must be"));
    EXPECT_THAT(failure_with("RAMB36E1", {{"RAM_EXTENSION_A", "UPPER"}, {"READ_WIDTH_A", "10"}}),
                StartsWith("top.v:1: a cascaded RAMB36E1 must be 1 bit wide"));
    EXPECT_EQ(failure_with("LUT2", {{"INIT", "four"}}),
              "top.v:1: INIT of a LUT2 must be a number, not 'four'.");
    EXPECT_EQ(failure_with("LUT2", {{"INTI", "1"}}),
              "top.v:1: the parameter 'INTI' of a LUT2 is not supported.");
    built.netlist.cells[0].pins["I2"] = in;
    EXPECT_EQ(failure(), "top.v:1: a LUT2 has no pin 'I2'.");
}

}  // namespace
}  // namespace slicebank::fpga::netlist
