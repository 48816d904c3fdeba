// Runs the design on an Ultra96, checks its results, and prints its counters and power. Writes gain.vcd.
#include <array>
#include <cstdint>
#include <iostream>

#include <systemc>

#include "gain.hpp"

int sc_main(int /*argc*/, char** /*argv*/) {
    using example::Gain;
    constexpr unsigned gain = 3;
    constexpr unsigned offset = 1000;

    const sc_core::sc_time period(10, sc_core::SC_NS);
    sc_core::sc_clock clk("clk", period, 0.5, period);
    slicebank::api::Board board("ultra96", clk, "ultra96");
    Gain design("gain", board, gain, offset);
    design.clk(clk);

    std::array<std::uint32_t, Gain::samples> x{};
    for (unsigned i = 0; i < x.size(); ++i) x[i] = i * i;
    board.write_memory(Gain::x_address, x.data(), sizeof x);
    board.record({"gain.vcd"});
    sc_core::sc_start(10'000 * period);
    board.finish_recording();

    std::array<std::uint32_t, Gain::samples> y{};
    board.read_memory(Gain::y_address, y.data(), sizeof y);
    unsigned right = 0;
    for (unsigned i = 0; i < y.size(); ++i) right += y[i] == gain * x[i] + offset ? 1U : 0U;

    std::cout << right << " of " << y.size() << " results are right, after " << board.cycles() << " cycles\n";
    for (const auto& [counter, count] : board.counters()) std::cout << counter << ' ' << count << '\n';
    const slicebank::api::Power power = board.power();
    for (const auto& [part, watts] : power.watts_by_part) std::cout << part << ' ' << watts << " W\n";
    std::cout << "total " << power.watts << " W, " << power.basis << '\n';
    return right == y.size() ? 0 : 1;
}
