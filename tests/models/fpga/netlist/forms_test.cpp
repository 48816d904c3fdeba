// The word form against the reference, on every net and cycle.
#include <random>

#include <gtest/gtest.h>

#include "models/core/instruction_set.hpp"
#include "tests/models/fpga/netlist/random_netlist.hpp"

namespace slicebank::fpga::netlist {
namespace {

Netlist mixed_netlist(std::uint64_t seed, unsigned cells) {
    RandomNetlist random(seed);
    for (unsigned i = 0; i < cells; ++i) {
        switch (random.below(100)) {
            case 0: random.add_chain(1 + random.below(20)); break;
            case 1: random.add_slice(false); break;
            case 2: random.add_block_ram(); break;
            default: random.add_fabric();
        }
    }
    return random.finish();
}

std::vector<std::uint64_t> row_of(const Simulator& simulator) {
    return {simulator.outputs().begin(), simulator.outputs().end()};
}

void expect_same_counts(const Netlist& netlist, const Simulator& words, const Simulator& reference) {
    for (const Net net : netlist.outputs[0].nets)
        ASSERT_EQ(words.toggles(net), reference.toggles(net)) << net;
    for (std::size_t cell = 0; cell < netlist.cells.size(); ++cell) {
        Design ours;
        Design theirs;
        words.declare(cell, ours.scope("cell"));
        reference.declare(cell, theirs.scope("cell"));
        ASSERT_EQ(ours.counts(), theirs.counts()) << cell;
        ASSERT_EQ(ours.finding_messages(), theirs.finding_messages());
        ASSERT_EQ(words.lut_writes_of_cell(cell), reference.lut_writes_of_cell(cell));
    }
}

void expect_same_forms(std::uint64_t seed, unsigned cells, unsigned cycles) {
    SCOPED_TRACE(seed);
    const Netlist netlist = mixed_netlist(seed, cells);
    Simulator words(netlist);
    Simulator reference(netlist, Form::reference);
    std::mt19937_64 random(seed);
    for (unsigned cycle = 0; cycle < cycles; ++cycle) {
        do {
            words.inputs()[1] = reference.inputs()[1] = random();
            words.settle();
            reference.settle();
            ASSERT_EQ(row_of(words), row_of(reference)) << "cycle " << cycle;
        } while (random() % 8 == 0);
        words.tick();
        reference.tick();
        if (cycle < 2 || cycle % 61 == 1 || cycle + 1 == cycles)
            expect_same_counts(netlist, words, reference);
    }
}

TEST(NetlistForms, AgreeOnRandomNetlistsInEveryInstructionSet) {
    std::uint64_t seed = 0;
    for (const InstructionSet set : supported_instruction_sets()) {
        SCOPED_TRACE(name_of(set));
        select_instruction_set(name_of(set));
        for (unsigned cells = 1; cells < 400; cells += 1 + cells / 3) expect_same_forms(++seed, cells, 200);
        expect_same_forms(++seed, 5000, 70);
    }
}

TEST(NetlistForms, CountTheTogglesThatTheOutputsShow) {
    const Netlist netlist = mixed_netlist(1, 200);
    const Bus& nets = netlist.outputs[0].nets;
    constexpr std::size_t cycles = 1000;
    const std::size_t width = netlist.outputs[0].words();
    std::vector<std::uint64_t> inputs(2 * cycles);
    std::vector<std::uint64_t> outputs(width * cycles);
    std::ranges::generate(inputs, std::mt19937_64(1));
    Simulator simulator(netlist);
    simulator.run(cycles, inputs, outputs);
    EXPECT_EQ(simulator.cycles(), cycles);
    EXPECT_EQ(simulator.inputs().back(), inputs.back());

    std::uint64_t total = 0;
    for (std::size_t i = 0; i < nets.size(); ++i) {
        std::uint64_t seen = 0;
        for (std::size_t word = width + i / 64; word < outputs.size(); word += width)
            seen += (outputs[word] ^ outputs[word - width]) >> i % 64 & 1U;
        ASSERT_EQ(simulator.toggles(nets[i]), seen) << i;
        total += seen;
    }
    std::uint64_t by_cells = 0;
    for (std::size_t cell = 0; cell < netlist.cells.size(); ++cell)
        by_cells += simulator.toggles_of_cell(cell);
    EXPECT_EQ(by_cells, total);
    EXPECT_GT(total, nets.size() * cycles / 20);

    simulator.settle();
    EXPECT_EQ(simulator.level(std::span(nets).first(64)), simulator.outputs()[0]);
}

}  // namespace
}  // namespace slicebank::fpga::netlist
