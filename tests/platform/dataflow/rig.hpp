// Equations from text, and their pipeline on a bench.
#pragma once

#include <gtest/gtest.h>

#include "models/fpga/dsp48e1/dsp48e1.hpp"
#include "models/stream/testbench.hpp"
#include "platform/dataflow/hardware/core.hpp"
#include "platform/dataflow/hardware/host.hpp"
#include "platform/dataflow/hardware/size.hpp"
#include "platform/dataflow/language/equations.hpp"
#include "tests/support/failure.hpp"

namespace slicebank::dataflow {

struct Equations : Graph {
    explicit Equations(const std::string& text) { read_equations(*this, text, "f"); }

    std::size_t count(Op op) const {
        return static_cast<std::size_t>(
            std::ranges::count(live(), op, [&](NodeId id) { return (*this)[id].op; }));
    }
};

inline std::string refusal(const std::string& text) {
    return test::failure_of([&] { const Equations equations(text); });
}

struct Simulation {
    std::vector<double> inputs;
    std::vector<double> outputs;
    Counts counts;
    std::map<Resource, std::uint64_t> resources;
    std::uint64_t clocks;
};

/// In blocks of up to `block` cycles, with single ticks between them; 0 only ticks.
inline Simulation simulate(const Graph& graph, const Netlist& netlist, std::uint64_t samples,
                           std::uint64_t block) {
    Simulation done{};
    Host host(netlist, {samples, uniform_samples(graph, 7), [&](auto inputs, auto outputs) {
                            done.inputs.insert(done.inputs.end(), inputs.begin(), inputs.end());
                            done.outputs.insert(done.outputs.end(), outputs.begin(), outputs.end());
                        }});
    Core core(graph, netlist, {samples, 32, 63});
    stream::Testbench bench(core, host.send(Core::most_block_edges), [&](stream::Bytes results) {
        host.receive(results);
        return host.send(Core::most_block_edges);
    });
    Design design;
    core.declare(design.scope("top"));
    while (bench.cycles_ahead() > 0) {
        bench.settle();
        bench.tick();
        if (const std::uint64_t cycles = std::min(block, bench.cycles_ahead()); cycles > 0) bench.run(cycles);
    }
    EXPECT_EQ(size_of(netlist).dsp_slices,
              design.resources().contains(fpga::dsp_slices) ? design.resources().at(fpga::dsp_slices) : 0);
    done.counts = design.counts();
    done.resources = design.resources();
    done.clocks = core.clocks_taken();
    return done;
}

}  // namespace slicebank::dataflow
