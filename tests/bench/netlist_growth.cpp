// netlist_growth MODULES CELLS makes a netlist of that many modules, each with its cells wired at random. It
// prints the CPU time that a cell takes to lay out, in microseconds, and to clock once, in nanoseconds.
#include <ctime>
#include <iostream>
#include <random>
#include <string>
#include <utility>

#include <systemc>

#include "tests/models/fpga/netlist/random_netlist.hpp"

namespace {

namespace netlist = slicebank::fpga::netlist;

double cpu_seconds() {
    return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

/// The modules share only the inputs.
netlist::Netlist modules_of(unsigned modules, unsigned cells) {
    netlist::Netlist whole;
    netlist::Net offset = 0;
    for (unsigned seed = 0; seed < modules; ++seed) {
        netlist::RandomNetlist random(seed);
        random.feed_no_more_clears();
        for (unsigned i = 0; i < cells; ++i) random.add_fabric();
        netlist::Netlist part = random.finish();
        const netlist::Bus& own = part.outputs[0].nets;
        for (netlist::Cell& cell : part.cells) {
            for (auto& pin : cell.pins) {
                for (netlist::Net& net : pin.second) net += net < own.front() ? 0 : offset;
            }
            whole.cells.push_back(std::move(cell));
        }
        whole.inputs = part.inputs;
        offset += static_cast<netlist::Net>(own.size());
    }
    return whole;
}

}  // namespace

int sc_main(int argc, char** argv) {
    if (argc != 3) return 2;
    const netlist::Netlist design =
        modules_of(static_cast<unsigned>(std::stoul(argv[1])), static_cast<unsigned>(std::stoul(argv[2])));
    const auto cells = static_cast<double>(design.cells.size());

    const double start = cpu_seconds();
    netlist::Simulator simulator(design);
    const double laid_out = cpu_seconds();
    constexpr int cycles = 2000;
    std::mt19937_64 noise(1);
    for (int cycle = 0; cycle < cycles; ++cycle) {
        simulator.inputs()[1] = noise();
        simulator.tick();
    }
    std::cout << 1e6 * (laid_out - start) / cells << ' ' << 1e9 * (cpu_seconds() - laid_out) / cycles / cells
              << '\n';
    return 0;
}
