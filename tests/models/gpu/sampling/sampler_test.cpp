#include <fmt/core.h>
#include <gtest/gtest.h>

#include "models/gpu/sampling/estimate.hpp"
#include "models/gpu/untimed/untimed_gpu.hpp"
#include "tests/models/gpu/sm/bench.hpp"

namespace slicebank::gpu::test {
namespace {

/// 48 blocks of 128 threads to a wave.
Config four_wide() {
    Config config = small_config();
    config.multiprocessors = 4;
    config.limits.blocks = 12;
    return config;
}

struct Timed {
    std::uint64_t cycles;
    Sampling sampling;
    Counts counts;
    std::vector<std::uint32_t> words;

    double error_against(const Timed& full) const {
        return std::abs(static_cast<double>(cycles) / static_cast<double>(full.cycles) - 1);
    }
    double uncertainty() const {
        return static_cast<double>(sampling.uncertain_cycles) / static_cast<double>(cycles);
    }
};

constexpr unsigned many_blocks = 4000;

/// `body` starts with %rd1 the thread's own word. With no threads, the launch is timed in full.
Timed time_with(unsigned threads, const std::string& body, unsigned blocks = many_blocks) {
    Bench bench(four_wide(), threads);
    UntimedGpu untimed(bench.gpu.config(), bench.gpu.contents(), std::max(threads, 1U));
    untimed.counts().declare(bench.design.scope("untimed"));
    if (threads != 0) bench.sampled_with = &untimed;
    const std::uint64_t cycles =
        bench.run("mad.lo.u32 %r3, %r1, 128, %r0; mad.wide.u32 %rd1, %r3, 4, %rd0;" + body,
                  {.blocks = blocks, .threads = 128, .shared_bytes = 2048});
    return {cycles, bench.gpu.grid().sampling, bench.design.counts(), bench.words(std::size_t{128} * blocks)};
}

/// Times it both ways, and expects all that holds for any kernel. Returns the sampled run and its error.
std::pair<Timed, double> against_full(const std::string& body) {
    const Timed full = time_with(0, body);
    const Timed sampled = time_with(1, body);
    EXPECT_TRUE(sampled.words == full.words);
    for (const Counter& exact : {blocks_run, warp_instructions, shared_wavefronts, global_sectors})
        EXPECT_EQ(sampled.counts.at(exact), full.counts.at(exact)) << exact.name;
    std::uint64_t accounted = sampled.counts.at(issue_cycles);
    for (const Counter& stall : stall_counters) accounted += sampled.counts.at(stall);
    EXPECT_EQ(accounted, sampled.counts.at(warp_cycles));
    EXPECT_LE(sampled.error_against(full), sampled.uncertainty());
    return {sampled, sampled.error_against(full)};
}

/// As many rounds of arithmetic as `count` leaves in %r4.
std::string rounds(const std::string& count) {
    return count +
           R"(again: mad.lo.u32 %r3, %r3, %r3, 7; sub.s32 %r4, %r4, 1; setp.gt.s32 %p0, %r4, 0; @%p0 bra again;
        st.global.u32 [%rd1], %r3;)";
}

TEST(Sampling, IsCloseOnRegularKernels) {
    const std::array<std::string, 4> bodies{
        rounds("mov.u32 %r4, 10;"), "st.global.u32 [%rd1], %r3;",
        "ld.global.u32 %r4, [%rd1+2097152]; add.u32 %r4, %r4, %r3; st.global.u32 [%rd1], %r4;",
        "mad.lo.u32 %r4, %r0, 16, %r2; st.shared.u32 [%r4], %r3; bar.sync 0;" +
            repeated("ld.shared.u32 %r5, [%r4];", 8)};
    for (const std::string& body : bodies) {
        SCOPED_TRACE(body);
        const auto [sampled, error] = against_full(body);
        EXPECT_LT(error, 0.03);
        EXPECT_LT(sampled.uncertainty(), 0.05);
        EXPECT_LT(sampled.sampling.blocks_timed, many_blocks / 3);
    }
}

TEST(Sampling, TimesMoreWhenBlocksDiffer) {
    const std::uint64_t if_alike = time_with(1, rounds("mov.u32 %r4, 10;")).sampling.blocks_timed;
    for (const std::string count :
         {"shr.u32 %r4, %r1, 7;",
          "sub.u32 %r4, %r1, 1000; setp.lt.u32 %p1, %r4, 800; selp.u32 %r4, 40, 2, %p1;"}) {
        SCOPED_TRACE(count);
        const auto [sampled, error] = against_full(rounds(count));
        EXPECT_LT(error, 0.03);
        EXPECT_GT(sampled.sampling.blocks_timed, if_alike);
    }
}

TEST(Sampling, ScalesTheCountsOfItsSamplesAsItDoesTheirCycles) {
    const std::array samples{Sample{.demand = {100}, .cycles = 100}, Sample{.demand = {300}, .cycles = 300}};
    for (const double demand : {50.0, 180.0, 900.0}) {
        const Estimate each = estimate({demand}, samples);
        EXPECT_NEAR(each.cycles, demand, 0.01 * demand);
        EXPECT_NEAR(100 * each.weights[0] + 300 * each.weights[1], each.cycles, 1e-6);
    }
}

TEST(Sampling, AllowsForOneLongBlockWhetherItIsTimedOrNot) {
    for (const unsigned block : {3U, 2000U})
        against_full(rounds(fmt::format("setp.eq.u32 %p1, %r1, {}; selp.u32 %r4, 6000, 4, %p1;", block)));
}

TEST(Sampling, IsTheSameOnAnyThreads) {
    const std::string body = rounds("shr.u32 %r4, %r1, 8;");
    const Timed alone = time_with(1, body);
    const Timed together = time_with(3, body);
    EXPECT_EQ(together.cycles, alone.cycles);
    EXPECT_EQ(together.counts, alone.counts);
}

TEST(Sampling, TimesAllOfAShortGridOrOfBlocksThatWaitForEachOther) {
    const std::string chain = R"(setp.ne.u32 %p0, %r0, 0; @%p0 ret; setp.eq.u32 %p0, %r1, 0; @%p0 bra go;
        wait: ld.volatile.global.u32 %r4, [%rd1+-512]; setp.eq.u32 %p1, %r4, 0; @%p1 bra wait;
        go: st.volatile.global.u32 [%rd1], 1;)";
    for (const auto& [body, blocks] : {std::pair{rounds("mov.u32 %r4, 3;"), 300U}, {chain, 700U}}) {
        const Timed sampled = time_with(1, body, blocks);
        EXPECT_EQ(sampled.cycles, time_with(0, body, blocks).cycles);
        EXPECT_EQ(sampled.sampling.blocks_timed, blocks);
        EXPECT_EQ(sampled.sampling.uncertain_cycles, 0);
    }
}

TEST(Sampling, StopsAtAFaultInAnUntimedBlock) {
    EXPECT_THROW(time_with(1, "setp.eq.u32 %p0, %r1, 1500; @%p0 trap;"), ptx::Fault);
}

}  // namespace
}  // namespace slicebank::gpu::test
