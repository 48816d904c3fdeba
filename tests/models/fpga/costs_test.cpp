#include "models/fpga/costs.hpp"

#include <gtest/gtest.h>

#include "models/fpga/block_ram/block_ram.hpp"
#include "models/fpga/fabric/luts.hpp"
#include "models/fpga/fabric/register.hpp"

namespace slicebank::fpga {
namespace {

/// Powers of ten, so that each digit of a sum is one kind of event.
constexpr Costs decimal_costs{.static_watts = {},
                              .clock_pj = {1, Basis::assumed},
                              .fabric_toggle_pj = {10, Basis::assumed},
                              .lut_toggle_pj = {100, Basis::assumed},
                              .dsp_operation_pj = {},
                              .dsp_toggle_pj = {},
                              .ram_access_pj = {100, Basis::assumed},
                              .ramb36_access_pj = {10, Basis::assumed},
                              .ram_byte_pj = {1, Basis::assumed}};

double picojoules_of_a_cycle(const Design& design, const Counts& counts) {
    Energy spent(1);
    decimal_costs.charge(spent, design, counts, 1);
    return 1e12 * spent.joules();
}

TEST(FpgaCosts, ChargeARamByItsSizeAndWidth) {
    const auto of_access = [](RamPrimitive primitive, unsigned read_width, unsigned write_width,
                              bool writes) {
        BlockRam ram({.primitive = primitive, .a = {.read_width = read_width, .write_width = write_width}});
        Design design;
        ram.declare(design.scope("ram"));
        ram.inputs.a = {.en = true, .we = writes ? std::uint8_t{0xf} : std::uint8_t{0}};
        ram.tick();
        return picojoules_of_a_cycle(design, design.counts());
    };
    EXPECT_DOUBLE_EQ(of_access(RamPrimitive::ramb18e1, 1, 18, false), 101);
    EXPECT_DOUBLE_EQ(of_access(RamPrimitive::ramb18e1, 1, 18, true), 102);
    EXPECT_DOUBLE_EQ(of_access(RamPrimitive::ramb36e1, 36, 9, false), 114);
    EXPECT_DOUBLE_EQ(of_access(RamPrimitive::ramb36e1, 36, 9, true), 111);
}

TEST(FpgaCosts, ChargeLutsAsCountedOrElseAsEstimatedOrElseOneForEachFlipFlop) {
    Design design;
    const Scope scope = design.scope("logic");
    scope.use(flip_flops, 4);
    EXPECT_DOUBLE_EQ(picojoules_of_a_cycle(design, {{fabric_toggles, 2}}), 224);
    scope.use(luts, 12);
    EXPECT_DOUBLE_EQ(picojoules_of_a_cycle(design, {{fabric_toggles, 2}}), 624);
    EXPECT_DOUBLE_EQ(picojoules_of_a_cycle(design, {{fabric_toggles, 2}, {lut_toggles, 0}}), 24);
    scope.use(memory_luts, 1);
    EXPECT_DOUBLE_EQ(picojoules_of_a_cycle(design, {{lut_toggles, 3}, {carry_toggles, 1}, {lut_writes, 2}}),
                     308);
}

}  // namespace
}  // namespace slicebank::fpga
