// What random netlists and Yosys's models do not show.
#include <random>
#include <vector>

#include <gmock/gmock.h>

#include "models/fpga/block_ram/block_ram.hpp"
#include "tests/models/fpga/netlist/builder.hpp"

namespace slicebank::fpga::netlist {
namespace {

using testing::ElementsAre;

class NetlistCells : public testing::TestWithParam<Form> {
protected:
    /// Each value is the first input after the clock for a cycle. Returns the first output.
    static std::vector<std::uint64_t> outputs_of(Simulator& simulator,
                                                 const std::vector<std::uint64_t>& values) {
        std::vector<std::uint64_t> seen;
        for (const std::uint64_t value : values) {
            simulator.inputs()[1] = value;
            simulator.settle();
            seen.push_back(simulator.outputs()[0]);
            simulator.tick();
        }
        return seen;
    }

    std::vector<std::uint64_t> outputs_for(const std::vector<std::uint64_t>& values) const {
        Simulator simulator(built.netlist, GetParam());
        return outputs_of(simulator, values);
    }

    Builder built;
    Bus in = built.input("in", 40);

    Bus field(std::ptrdiff_t first, std::ptrdiff_t bits) const {
        return {in.begin() + first, in.begin() + first + bits};
    }
};

INSTANTIATE_TEST_SUITE_P(Both, NetlistCells, testing::Values(Form::words, Form::reference));

TEST_P(NetlistCells, AClearActsAtOnceAndOutlastsItsPulse) {
    built.add("FDCE", {{"C", built.clock}, {"CE", {low}}, {"CLR", {in[0]}}, {"Q", built.output("q", 1)}},
              {{"INIT", "1"}});
    Simulator simulator(built.netlist, GetParam());
    std::vector<std::uint64_t> seen;
    for (const unsigned clear : {0U, 1U, 0U}) {
        simulator.inputs()[1] = clear;
        simulator.settle();
        seen.push_back(simulator.outputs()[0]);
    }
    EXPECT_THAT(seen, ElementsAre(1, 0, 0));
}

TEST_P(NetlistCells, ACounterMayClearItself) {
    const Bus q = built.output("q", 2);
    const Bus next = built.wires(2);
    const Bus full = built.wires();
    built.add("INV", {{"I", {q[0]}}, {"O", {next[0]}}});
    built.add("LUT2", {{"I0", {q[0]}}, {"I1", {q[1]}}, {"O", {next[1]}}}, {{"INIT", "0110"}});
    built.add("LUT2", {{"I0", {q[0]}}, {"I1", {q[1]}}, {"O", full}}, {{"INIT", "1000"}});
    for (const std::size_t i : {0U, 1U})
        built.add("FDCE",
                  {{"C", built.clock}, {"CE", {high}}, {"D", {next[i]}}, {"CLR", full}, {"Q", {q[i]}}});
    EXPECT_THAT(outputs_for({0, 0, 0, 0, 0}), ElementsAre(0, 1, 2, 0, 1));
}

TEST_P(NetlistCells, UndefinedStateStartsAtZeroAndATiedClockHoldsIt) {
    const Bus q = built.output("q", 3);
    built.add("FDSE", {{"C", built.clock}, {"CE", {low}}, {"S", {high}}, {"Q", {q[0]}}}, {{"INIT", "x"}});
    built.add("FDSE", {{"C", {low}}, {"S", {high}}, {"Q", {q[1]}}}, {{"INIT", "x"}});
    EXPECT_THAT(outputs_for({0, 0}), ElementsAre(0, 1));
}

TEST_P(NetlistCells, AClearNeedsNoClock) {
    built.add("FDCE", {{"C", {low}}, {"CLR", {in[0]}}, {"Q", built.output("q", 1)}}, {{"INIT", "1"}});
    EXPECT_THAT(outputs_for({0, 1, 0}), ElementsAre(1, 0, 0));
}

TEST_P(NetlistCells, ASliceWithATiedClockLoadsNothing) {
    built.add("DSP48E1", {{"CLK", {low}}, {"A", in}, {"CEA2", {high}}, {"ACOUT", built.output("a", 30)}});
    EXPECT_THAT(outputs_for({5, 6, 7}), ElementsAre(0, 0, 0));
}

TEST_P(NetlistCells, ARamPortWithATiedClockReadsNothingHoweverItIsEnabled) {
    built.add("RAMB18E1", {{"CLKBWRCLK", {low}}, {"ENBWREN", {in[0]}}, {"DOBDO", built.output("q", 16)}},
              {{"READ_WIDTH_B", binary(18)},
               {"IS_ENBWREN_INVERTED", "1"},
               {"INIT_B", binary(5)},
               {"INIT_00", binary(9)}});
    EXPECT_THAT(outputs_for({0, 1, 0}), ElementsAre(5, 5, 5));
}

TEST_P(NetlistCells, AClockBufferMayHaveItsEnableInverted) {
    built.add("BUFGCE", {{"I", {in[0]}}, {"CE", {in[1]}}, {"O", built.output("q", 1)}},
              {{"IS_CE_INVERTED", "1"}});
    EXPECT_THAT(outputs_for({0, 1, 2, 3}), ElementsAre(0, 1, 0, 0));
}

TEST_P(NetlistCells, ACarrySeesAnInverterBeforeItsSelect) {
    const Bus both = built.wires();
    const Bus select = built.wires();
    built.add("LUT2", {{"I0", {in[0]}}, {"I1", {in[1]}}, {"O", both}}, {{"INIT", "1000"}});
    built.add("INV", {{"I", both}, {"O", select}});
    built.add("MUXCY", {{"S", select}, {"CI", {in[2]}}, {"DI", {in[3]}}, {"O", built.output("q", 1)}});
    EXPECT_THAT(outputs_for({0b01'00, 0b10'00, 0b01'11, 0b10'11}), ElementsAre(1, 0, 0, 1));
}

TEST_P(NetlistCells, FindsAFallingClockBehindBuffers) {
    const Bus wires = built.wires(2);
    built.add("BUFGCE", {{"I", {in[3]}}, {"CE", {high}}, {"O", {wires[0]}}});
    built.add("INV", {{"I", {wires[0]}}, {"O", {wires[1]}}});
    built.add("FDRE", {{"C", {wires[1]}}, {"CE", {low}}, {"Q", built.wires()}});
    built.add("FDRE_1", {{"C", {in[3]}}, {"CE", {low}}, {"Q", built.wires()}});
    const Clock clock = Simulator(built.netlist, GetParam()).clock().value_or(Clock{});
    EXPECT_EQ(clock.port, 1);
    EXPECT_EQ(clock.bit, 3);
    EXPECT_TRUE(clock.falling);
}

TEST_P(NetlistCells, LogicAloneHasNoClock) {
    built.add("INV", {{"I", {in[0]}}, {"O", built.output("q", 1)}});
    EXPECT_FALSE(Simulator(built.netlist, GetParam()).clock());
    EXPECT_THAT(outputs_for({0, 1}), ElementsAre(1, 0));
}

TEST_P(NetlistCells, ASliceMayFeedItsOwnRegisteredInput) {
    const Bus p = built.output("p", 48);
    built.add("DSP48E1",
              {{"CLK", built.clock},
               {"A", in},
               {"B", constant_bus(3, 18)},
               {"C", p},
               {"CEC", {high}},
               {"OPMODE", constant_bus(0b011'01'01, 7)},
               {"P", p}},
              {{"AREG", "0"},
               {"ACASCREG", "0"},
               {"BREG", "0"},
               {"BCASCREG", "0"},
               {"MREG", "0"},
               {"PREG", "0"},
               {"OPMODEREG", "0"},
               {"CARRYINSELREG", "0"}});
    EXPECT_THAT(outputs_for({1, 2, 10}), ElementsAre(3, 9, 39));
}

TEST_P(NetlistCells, OnePortOfALutRamMayAddressAnotherAndFeedItsData) {
    const Bus first = built.wires();
    const Bus second = built.output("q", 1);
    built.add("RAM64M",
              {{"WCLK", built.clock},
               {"WE", {in[1]}},
               {"ADDRA", {in[0]}},
               {"DOA", first},
               {"ADDRB", first},
               {"DOB", second},
               {"DIA", second},
               {"DIB", second}},
              {{"INIT_A", "01"}, {"INIT_B", "10"}});
    Simulator simulator(built.netlist, GetParam());
    EXPECT_THAT(outputs_of(simulator, {0, 1, 3, 0, 2}), ElementsAre(1, 0, 0, 0, 0));
    EXPECT_EQ(simulator.lut_writes_of_cell(0), 2 * 4);
}

TEST_P(NetlistCells, EachBitOfAWideLutRamHasItsOwnContents) {
    const Bus q = built.output("q", 2);
    built.add("RAM64X2S", {{"A4", {in[0]}}, {"O0", {q[0]}}, {"O1", {q[1]}}},
              {{"INIT_00", binary(1U << 16U)}, {"INIT_01", "1"}});
    EXPECT_THAT(outputs_for({0, 1}), ElementsAre(2, 1));
}

TEST_P(NetlistCells, AWriteReachesOneOfTheLutsOfADeepRam) {
    built.add("RAM256X1S",
              {{"WCLK", built.clock}, {"WE", {in[8]}}, {"A", field(0, 8)}, {"O", built.output("q", 1)}});
    Simulator simulator(built.netlist, GetParam());
    outputs_of(simulator, {0x100, 0x1c0, 0x40, 0x180});
    EXPECT_EQ(simulator.lut_writes_of_cell(0), 3);
}

TEST_P(NetlistCells, ABlockRamHasItsContentsAndCountsCollisions) {
    Bus address = constant_bus(0, 4);
    address.insert(address.end(), in.begin(), in.begin() + 10);
    built.add("RAMB18E1",
              {{"CLKARDCLK", built.clock},
               {"CLKBWRCLK", built.clock},
               {"ENARDEN", {high}},
               {"ENBWREN", {in[10]}},
               {"WEBWE", {high, high}},
               {"ADDRARDADDR", address},
               {"DOADO", built.output("q", 16)}},
              {{"READ_WIDTH_A", binary(18)},
               {"WRITE_WIDTH_B", binary(18)},
               {"INIT_A", "x101"},
               {"INIT_01", binary(0xbeef'1234)},
               {"RAM_MODE", binary('T' << 16 | 'D' << 8 | 'P')},
               {"SIM_COLLISION_CHECK", "NONE"}});
    Simulator simulator(built.netlist, GetParam());
    EXPECT_THAT(outputs_of(simulator, {16, 17, 1024, 0}), ElementsAre(5, 0x1234, 0xbeef, 0));
    Design design;
    simulator.declare(0, design.scope("ram"));
    EXPECT_EQ(design.counts().at(bram_collisions), 1);
    EXPECT_THAT(design.finding_messages().at(0), testing::StartsWith("ram: collision at cycle 2"));
}

TEST_P(NetlistCells, TwoCascadedRamsActAsOneOfTwiceTheDepth) {
    const Bus link = built.wires();
    for (const std::string half : {"LOWER", "UPPER"}) {
        Cell& ram = built.add("RAMB36E1",
                              {{"CLKARDCLK", built.clock},
                               {"ADDRARDADDR", field(0, 16)},
                               {"DIADI", {in[16]}},
                               {"WEA", Bus(4, in[17])},
                               {"ENARDEN", {in[18]}},
                               {"REGCEAREGCE", {in[19]}}},
                              {{"READ_WIDTH_A", "1"},
                               {"WRITE_WIDTH_A", "1"},
                               {"WRITE_MODE_A", "READ_FIRST"},
                               {"RAM_EXTENSION_A", half}});
        ram.pins[half == "LOWER" ? "CASCADEOUTA" : "CASCADEINA"] = link;
        if (half == "UPPER") ram.pins["DOADO"] = built.output("q", 1);
    }

    std::mt19937_64 random(3);
    std::vector<bool> memory(1U << 16U);
    std::vector<std::uint64_t> inputs;
    std::vector<std::uint64_t> latched;
    std::vector<std::uint64_t> registered{0};
    for (std::uint64_t read = 0; inputs.size() < 500;) {
        const std::uint64_t pins = inputs.emplace_back(random() & 0xf'c001U);
        latched.push_back(read);
        registered.push_back(bit(pins, 19) ? read : registered.back());
        if (bit(pins, 18)) read = memory[pins & 0xffffU] ? 1 : 0;
        if (bit(pins, 18) && bit(pins, 17)) memory[pins & 0xffffU] = bit(pins, 16);
    }
    registered.pop_back();
    EXPECT_EQ(outputs_for(inputs), latched);

    for (Cell& ram : built.netlist.cells) ram.parameters["DOA_REG"] = "1";
    EXPECT_EQ(outputs_for(inputs), registered);

    for (Cell& ram : built.netlist.cells) ram.parameters["IS_ENARDEN_INVERTED"] = "1";
    for (std::uint64_t& pins : inputs) pins ^= 1U << 18U;
    EXPECT_EQ(outputs_for(inputs), registered);
}

TEST_P(NetlistCells, LogicMayBeVeryDeep) {
    constexpr unsigned depth = 20'001;
    Bus net = built.output("q", 1);
    for (unsigned i = 1; i <= depth; ++i) {
        const Bus before = i == depth ? Bus{in[0]} : built.wires();
        built.add("LUT2", {{"I0", before}, {"I1", {in[1]}}, {"O", net}}, {{"INIT", "0110"}});
        net = before;
    }
    EXPECT_THAT(outputs_for({0, 1, 2, 3}), ElementsAre(0, 1, 1, 0));
}

TEST(NetlistFootprints, CountTheLutsOfMemories) {
    EXPECT_EQ(footprint_of("RAM32M").luts, 4);
    EXPECT_EQ(footprint_of("RAM128X1D").luts, 4);
    EXPECT_EQ(footprint_of("RAM32X2S").luts, 1);
    EXPECT_EQ(footprint_of("CARRY4").luts, 0);
    EXPECT_EQ(footprint_of("FDCE_1").flip_flops, 1);
    EXPECT_EQ(footprint_of("RAMB36E1").ramb18, 2);
}

}  // namespace
}  // namespace slicebank::fpga::netlist
