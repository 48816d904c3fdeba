// The reference form against Yosys's models of the cells, under Verilator.
#include <random>
#include <sstream>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/models/fpga/netlist/random_netlist.hpp"
#include "tests/support/program.hpp"

namespace slicebank::fpga::netlist {
namespace {

// Yosys writes the carries of a CARRY4 and of a slice as vectors that depend on themselves. Unless they are
// split, Verilator 5.006 now and then reads one at the wrong time.
constexpr std::string_view oracle_settings = R"(`verilator_config
split_var -module "DSP48E1" -var "int_carry_*"
split_var -module "CARRY4" -var "CO"
)";

constexpr std::string_view oracle_main = R"(#include "Vtop.h"
int main() {
    Vtop top;
    for (unsigned long in; scanf("%lx", &in) == 1; puts("")) {
        top.clk = 0, top.in = in, top.eval();
        for (size_t word = 0; word < sizeof top.out / 4; ++word) printf("%x ", top.out[word]);
        top.clk = 1, top.eval();
    }
})";

std::string concatenation(const Bus& bus) {
    std::vector<std::string> names;
    // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot compile std::views
    for (auto net = bus.rbegin(); net != bus.rend(); ++net) names.push_back(fmt::format("n{}", *net));
    return fmt::format("{{{}}}", fmt::join(names, ",\n"));
}

std::string verilog_of(const Netlist& netlist) {
    const Bus& out = netlist.outputs[0].nets;
    std::string text =
        fmt::format("module top(input clk, input [63:0] in, output [{}:0] out);\n", out.size() - 1);
    for (Net net = 0; net <= out.back(); ++net) text += fmt::format("wire n{};\n", net);
    text += fmt::format("assign n0 = 0, n1 = 1, {} = clk, {} = in, out = {};\n",
                        concatenation(netlist.inputs[0].nets), concatenation(netlist.inputs[1].nets),
                        concatenation(out));
    for (const Cell& cell : netlist.cells) {
        std::vector<std::string> parameters;
        std::vector<std::string> pins;
        for (const auto& [name, value] : cell.parameters) {
            parameters.push_back(value.front() <= '1' ? fmt::format(".{}({}'b{})", name, value.size(), value)
                                                      : fmt::format(".{}(\"{}\")", name, value));
        }
        for (const auto& [name, bus] : cell.pins)
            pins.push_back(fmt::format(".{}({})", name, concatenation(bus)));
        text += fmt::format("{} #({}) {}({});\n", cell.type, fmt::join(parameters, ","), cell.name,
                            fmt::join(pins, ","));
    }
    return text + "endmodule\n";
}

Netlist every_type_of_cell() {
    RandomNetlist random(7);
    for (int round = 0; round < 2; ++round) {
        for (const CellShape& shape : fabric_shapes) random.add(shape);
        for (int i = 0; i < 20; ++i) random.add(fabric_shapes.at(7 + random.below(4)));
    }
    // Verilator iterates on these, and a clear would catch the glitches.
    random.feed_no_more_clears();
    for (int i = 0; i < 3; ++i) {
        random.add_chain(3);
        random.add_slice(true);
    }
    return random.finish();
}

TEST(NetlistOracle, EveryCellActsAsYosysModelsIt) {
    const Netlist netlist = every_type_of_cell();
    std::vector<std::uint64_t> inputs(4000);
    std::ranges::generate(inputs, std::mt19937_64(7));
    const test::Scratch scratch;
    scratch.write("top.v", verilog_of(netlist));
    scratch.write("split.vlt", oracle_settings);
    scratch.write("main.cpp", oracle_main);
    scratch.write("inputs", fmt::format("{:x}", fmt::join(inputs, "\n")));
    const std::string script =
        "verilator --cc --exe --no-timing --x-assign 0 --x-initial 0 --output-split 0 -Wno-fatal -Wno-lint "
        "-Wno-style --top-module top split.vlt top.v -v \"$0\" main.cpp >&2 && "
        "make -s -C obj_dir -f Vtop.mk OPT_FAST=-O0 OPT_GLOBAL=-O0 >&2 && obj_dir/Vtop <inputs";
    const test::Finished oracle =
        test::Process({"/bin/sh", "-c", script, YOSYS_XILINX_CELLS}, scratch.path()).wait();
    ASSERT_EQ(oracle.status, 0) << oracle.err;

    Simulator simulator(netlist, Form::reference);
    std::istringstream rows(oracle.out);
    const Bus& nets = netlist.outputs[0].nets;
    for (const std::uint64_t input : inputs) {
        simulator.inputs()[1] = input;
        simulator.settle();
        for (std::size_t first = 0; first < nets.size(); first += 32) {
            std::uint64_t expected = 0;
            ASSERT_TRUE(rows >> std::hex >> expected);
            ASSERT_EQ(simulator.outputs()[first / 64] >> first % 64 & low_bits(32), expected)
                << "cycle " << simulator.cycles() << ", nets from " << nets[first];
        }
        simulator.tick();
    }
}

}  // namespace
}  // namespace slicebank::fpga::netlist
