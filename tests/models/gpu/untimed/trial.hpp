// Runs a few lines of PTX on either engine, and keeps all that must not depend on which.
#pragma once

#include <array>
#include <cstring>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "models/gpu/untimed/untimed_gpu.hpp"
#include "tests/models/gpu/sm/bench.hpp"

namespace slicebank::gpu::test {

struct Outcome {
    /// Both buffers.
    std::vector<std::uint32_t> words;
    std::map<std::string, std::uint64_t> counts;
    std::vector<std::uint64_t> accesses_by_bank;
    /// Requests, wavefronts, ideal ones, cycles of conflict, and the excess of the worst request.
    std::vector<std::array<std::uint64_t, 5>> lines;
    /// The warps, executing warps and lanes of each instruction, and then each line's use of global memory.
    std::vector<std::array<std::uint64_t, 3>> breakdown;
    /// The source line, lanes, sum of addresses and count of each different request to shared memory.
    std::vector<std::array<std::uint64_t, 4>> requests;
    std::string printed;
    std::vector<std::string> warnings;
    std::string fault;
    /// Of an untimed run: the lanes of each line's worst request, and each block's accesses to lines.
    std::vector<std::uint32_t> worst;
    std::vector<std::array<std::uint64_t, 4>> trace;
};

inline void expect_alike(const Outcome& got, const Outcome& expected) {
    EXPECT_EQ(got.fault, expected.fault);
    EXPECT_TRUE(got.words == expected.words);
    EXPECT_EQ(got.counts, expected.counts);
    EXPECT_EQ(got.accesses_by_bank, expected.accesses_by_bank);
    EXPECT_EQ(got.lines, expected.lines);
    EXPECT_EQ(got.breakdown, expected.breakdown);
    EXPECT_TRUE(got.requests == expected.requests);
}

inline void expect_same(const Outcome& got, const Outcome& expected) {
    expect_alike(got, expected);
    EXPECT_EQ(got.printed, expected.printed);
    EXPECT_EQ(got.warnings, expected.warnings);
    EXPECT_EQ(got.worst, expected.worst);
    EXPECT_TRUE(got.trace == expected.trace);
}

inline Config four_multiprocessors() {
    Config config = small_config();
    config.multiprocessors = 4;
    return config;
}

struct Trial {
    static constexpr std::size_t buffer_words = 1U << 16U;

    /// It starts with `t` the thread, `b` the block, `g` the thread in the grid, `tile` shared memory, `x` a
    /// zeroed buffer, `out` its word number `g`, and `y` another buffer.
    std::string body;
    Shape shape;
    std::string outside;
    Config config = four_multiprocessors();
    /// By default, the PTX runs as it is written.
    ptx::Target target;
    std::uint64_t cycle_limit = 10'000'000;
    bool traces = false;

    Outcome timed() const {
        Gpu gpu(config);
        Design design;
        gpu.declare(design.scope("gpu"));
        Outcome outcome = run(gpu.contents(), [&](const ptx::Launch& launch, Outcome& /*outcome*/) {
            gpu.launch(launch);
            while (gpu.cycles_ahead() > 0) gpu.run(gpu.cycles_ahead());
        });
        if (!outcome.fault.empty()) return outcome;
        take(design.counts(), gpu.accesses_by_bank(), gpu.grid(), outcome);
        expect_cycles_to_add_up(gpu.grid().breakdown, design.counts());
        return outcome;
    }

    Outcome untimed(unsigned threads = 1, UntimedGpu::Options options = {}) const {
        ptx::GlobalMemory contents;
        UntimedGpu gpu(config, contents, threads);
        Design design;
        gpu.counts().declare(design.scope("gpu"));
        Grid grid;
        Outcome outcome = run(contents, [&](const ptx::Launch& launch, Outcome& so_far) {
            grid = {launch, occupancy_of(launch, config),
                    std::vector<SharedUse>(launch.kernel->source_lines.size())};
            if (traces) {
                options.trace = [&](const BlockTrace& stretch) {
                    for (const auto& [sectors, access] : stretch.accesses)
                        so_far.trace.push_back(
                            {stretch.block, sectors.line, sectors.mask, static_cast<unsigned>(access)});
                };
            }
            gpu.run(grid, options);
        });
        const auto& by_bank = gpu.counts().banks.accesses.by_bank;
        take(design.counts(), {by_bank.begin(), by_bank.begin() + config.banks.banks}, grid, outcome);
        for (const SharedUse& use : grid.shared_use)
            for_each_lane(use.worst.lanes,
                          [&](unsigned lane) { outcome.worst.push_back(use.worst.addresses[lane]); });
        return outcome;
    }

    Outcome in_reference_form() const {
        return untimed(1, {.observe = [](const auto&... /*step*/) {}});
    }

    /// Expects the same of any number of threads.
    Outcome on_threads() const {
        Outcome alone = untimed();
        for (const unsigned threads : {2U, 5U}) {
            SCOPED_TRACE(threads);
            expect_same(untimed(threads), alone);
        }
        return alone;
    }

private:
    static void expect_cycles_to_add_up(const Breakdown& breakdown, const Counts& counts) {
        LineCycles sum;
        for (const LineCycles& line : breakdown.cycles) {
            EXPECT_LE(line.conflict_stalls, line.stalls[static_cast<std::size_t>(Stall::banks)]);
            sum += line;
        }
        EXPECT_EQ(sum.issuing, counts.at(issue_cycles));
        EXPECT_EQ(sum.conflict_stalls, counts.at(conflict_stalls));
        for (std::size_t i = 0; i < sum.stalls.size(); ++i)
            EXPECT_EQ(sum.stalls[i], counts.at(stall_counters[i]));
    }

    template <class Launcher>
    Outcome run(ptx::GlobalMemory& contents, Launcher launcher) const {
        const std::array buffers{contents.allocate(4 * buffer_words), contents.allocate(4 * buffer_words)};
        ptx::Module module(fmt::format(R"(.version 8.0 .target sm_75 .address_size 64
            .extern .shared .align 16 .b8 tile[]; {}
            .visible .entry test(.param .u64 first, .param .u64 second) {{
                .reg .pred p, q; .reg .b16 h<4>; .reg .b32 t, b, g, i, r<8>; .reg .b64 x, y, out, d<4>;
                mov.u32 t, %tid.x; mov.u32 b, %ctaid.x; mov.u32 g, %ntid.x; mad.lo.u32 g, g, b, t;
                ld.param.u64 x, [first]; ld.param.u64 y, [second]; mad.wide.u32 out, g, 4, x;
                {}
                ret; }})",
                                       outside, body),
                           "test.ptx", contents, target);
        Outcome outcome;
        const auto arguments = std::as_bytes(std::span(buffers));
        ptx::Launch launch{module.find_kernel("test"),
                           {shape.blocks},
                           {shape.threads},
                           shape.shared_bytes,
                           {arguments.begin(), arguments.end()}};
        launch.print = [&](std::string_view text) { outcome.printed += text; };
        launch.warn = [&](const ptx::Diagnostic& warning) { outcome.warnings.push_back(warning.message()); };
        launch.cycle_limit = cycle_limit;
        try {
            launcher(launch, outcome);
        } catch (const ptx::Fault& fault) {
            outcome.fault = fault.what();
        }
        outcome.words.resize(2 * buffer_words);
        for (std::size_t i = 0; i < buffers.size(); ++i)
            std::memcpy(&outcome.words[i * buffer_words], contents.at(buffers[i], 4 * buffer_words).data(),
                        4 * buffer_words);
        return outcome;
    }

    static void take(const Counts& counts, std::vector<std::uint64_t> by_bank, const Grid& grid,
                     Outcome& outcome) {
        Design design;
        const UntimedCounts untimed;
        untimed.declare(design.scope("gpu"));
        for (const auto& [counter, none] : design.counts())
            outcome.counts[std::string(counter.name)] = counts.at(counter);
        outcome.accesses_by_bank = std::move(by_bank);
        for (const SharedUse& use : grid.shared_use)
            outcome.lines.push_back(
                {use.requests, use.wavefronts, use.ideal, use.conflict_cycles, use.worst_excessive});
        for (const Executions& each : grid.breakdown.instructions)
            outcome.breakdown.push_back({each.warps, each.executing, each.lanes});
        for (const GlobalUse& use : grid.breakdown.global_use)
            outcome.breakdown.push_back({use.requests, use.sectors, use.ideal_sectors});
        for (std::uint32_t line = 0; line < grid.requests.lines(); ++line) {
            for (const auto& [request, form, times] : grid.requests.entries(line)) {
                const std::uint64_t sum = std::reduce(request.addresses.begin(), request.addresses.end());
                outcome.requests.push_back({line, request.lanes, sum, times});
            }
        }
    }
};

}  // namespace slicebank::gpu::test
