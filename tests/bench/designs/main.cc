// Clocks a verilated design with noise for a quarter of a CPU second. Prints its cycles per CPU second, and a
// hash of its first outputs.
#include <cstdint>
#include <cstdio>
#include <ctime>

#include "Vtop.h"

int main() {
    constexpr unsigned batch = 4096;
    Vtop top;
    std::uint64_t noise = 1;
    std::uint64_t hash = 0;
    std::uint64_t cycles = 0;
    const std::clock_t start = std::clock();
    while (std::clock() - start < CLOCKS_PER_SEC / 4) {
        for (unsigned i = 0; i < batch; ++i, ++cycles) {
            noise = noise * 6364136223846793005U + 1442695040888963407U;
            top.in = static_cast<std::uint32_t>(noise >> 32U);
            top.clk = 0;
            top.eval();
            if (cycles < batch) hash = hash * 31 + top.out;
            top.clk = 1;
            top.eval();
        }
    }
    std::printf("%f %016lx\n", static_cast<double>(cycles) * CLOCKS_PER_SEC / static_cast<double>(std::clock() - start), hash);
}
