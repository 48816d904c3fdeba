// The Verilog of a pipeline, under Verilator, in cases that words of a useful length hardly ever meet.
#include <span>
#include <string>

#include <gmock/gmock.h>

#include "platform/dataflow/hardware/datapath.hpp"
#include "platform/dataflow/verilog/bench.hpp"
#include "platform/dataflow/verilog/module.hpp"
#include "tests/platform/dataflow/rig.hpp"
#include "tests/support/program.hpp"

namespace slicebank::dataflow {
namespace {

/// The samples break each promise.
constexpr const char* ties_and_overflows = R"(
input x, y in [-1, 1]
output below = x < y; output at_most = x <= y
output flipped = ((x > 0) - (y > 0)) * x
output quotient = x / (y - 2)
output root = sqrt(within(x - y, 0, 2))
output both_ends = within(x + y, -0.4, 0.4)
output top_end = within(abs(x) + abs(y), 0, 0.9)
output fast = within(x / (y + 1.5), -0.4, 0.4)
output steep = within(sqrt(abs(y)), 0, 0.4)
)";

TEST(ShortWords, TieAndSaturateInVerilogAsInTheSimulation) {
    constexpr std::size_t samples = 500;
    const Equations graph(ties_and_overflows);
    const Netlist netlist = lower(graph, uniform_words(graph, 5), Style::compact);
    const Simulation done = simulate(graph, netlist, samples, 0);
    EXPECT_GT(done.counts.at(overflows), samples);

    Bench bench(graph, netlist);
    const std::size_t inputs = graph.inputs().size();
    const std::size_t outputs = graph.outputs().size();
    for (std::size_t i = 0; i < samples; ++i) {
        bench.take(std::span(done.inputs).subspan(i * inputs, inputs),
                   std::span(done.outputs).subspan(i * outputs, outputs));
    }
    const test::Scratch scratch;
    scratch.write("top.v", to_verilog(graph, netlist) + bench.verilog());
    const std::string script =
        "verilator --binary --top-module datapath_tb --output-split 0 -MAKEFLAGS 'OPT_FAST=-O0 "
        "OPT_GLOBAL=-O0' "
        "top.v >&2 && obj_dir/Vdatapath_tb";
    const test::Finished run = test::Process({"/bin/sh", "-c", script}, scratch.path()).wait();
    EXPECT_THAT(run.out, testing::HasSubstr("PASS: 500 samples")) << run.err;
}

}  // namespace
}  // namespace slicebank::dataflow
