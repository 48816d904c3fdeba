// Accesses that the timed engine serves by their patterns, against those that it takes lane by lane.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/models/gpu/sm/bench.hpp"

namespace slicebank::gpu::test {
namespace {

struct Seen {
    std::uint64_t cycles;
    Counts counts;
    std::vector<std::uint64_t> accesses_by_bank;
    std::vector<std::uint32_t> words;

    bool operator==(const Seen& other) const = default;
};

Seen seen_on(const Config& config, const std::string& body, Shape shape, unsigned threads = 1) {
    Bench bench(config, threads);
    const std::uint64_t cycles = bench.run(body, shape);
    return {cycles, bench.design.counts(), bench.gpu.accesses_by_bank(), bench.words(1U << 16U)};
}

/// Each of 40 rounds has another stride, mask and start. `kind` follows the opcodes of its accesses.
std::string strided_rounds(std::string_view kind) {
    return fmt::format(R"(mov.u32 %r5, 0; mov.u32 %r7, %r0;
        again: rem.u32 %r3, %r5, 7; mad.lo.u32 %r4, %r3, %r0, %r5; shl.b32 %r4, %r4, 3; add.u32 %r6, %r4, %r2;
        and.b32 %r3, %r5, %r0; and.b32 %r3, %r3, 9; setp.eq.u32 %p1, %r3, 0; mad.wide.u32 %rd1, %r4, 5, %rd0;
        @%p1 st{0}.shared.v2.u32 [%r6], {{%r7, %r5}}; @%p1 ld{0}.shared.u32 %r7, [%r6+4];
        @%p1 st{0}.global.u32 [%rd1], %r7; ld{0}.global.v2.u32 {{%r8, %r9}}, [%rd1+8]; add.u32 %r7, %r7, %r8;
        add.u32 %r5, %r5, 1; setp.lt.u32 %p0, %r5, 40; @%p0 bra again;)",
                       kind);
}

// Without a first-level cache, .cg changes nothing but that an access is never known.
TEST(KnownAccesses, TakeTheCyclesAndCountsOfOthers) {
    for (const BankLayout banks : {BankLayout{hopper}, BankLayout{kepler}, BankLayout{maxwell, 70}}) {
        Config config = small_config();
        config.banks = banks;
        config.memory.l1_holds_global = false;
        config.memory.l1_tag_banks = 4;
        config.rates.load_store = 16;
        const Seen known = seen_on(config, strided_rounds(""), {});
        EXPECT_GT(known.counts.at(shared_excessive), 10);
        EXPECT_TRUE(known == seen_on(config, strided_rounds(".cg"), {}));
    }
}

// Each thread of the host finds room for others among these 1,200 patterns.
TEST(KnownAccesses, LeaveARaceToEndTheSameOnAnyThreads) {
    Config config = small_config();
    config.multiprocessors = 6;
    const std::string body = R"(mov.u32 %r5, 0; mov.u32 %r7, %r1; and.b32 %r8, %r0, 31;
        mul.lo.u32 %r8, %r8, %r8; shr.u32 %r8, %r8, 1;
        again: mad.lo.u32 %r3, %r1, 200, %r5; mul.lo.u32 %r4, %r3, %r8; mad.wide.u32 %rd1, %r4, 4, %rd0;
        ld.global.u32 %r6, [%rd1+1048576]; ld.shared.u32 %r6, [%r2]; mad.lo.u32 %r7, %r7, 3, %r6;
        add.u32 %r7, %r7, %r0; st.shared.u32 [%r2], %r7;
        add.u32 %r5, %r5, 1; setp.lt.u32 %p0, %r5, 200; @%p0 bra again;
        mad.lo.u32 %r3, %r1, 128, %r0; mad.wide.u32 %rd1, %r3, 4, %rd0; st.global.u32 [%rd1], %r7;)";
    const Shape shape{.blocks = 6, .threads = 128};
    const Seen alone = seen_on(config, body, shape);
    for (const unsigned threads : {2U, 3U, 6U}) EXPECT_TRUE(seen_on(config, body, shape, threads) == alone);
}

TEST(Stretches, AreCountedAsFarAsTheyHaveIssued) {
    Bench bench;
    bench.launch(repeated("add.u32 %r3, %r3, %r0;", 200));
    while (bench.count(issue_cycles) < 50) bench.gpu.tick();
    const std::uint64_t so_far = bench.count(warp_instructions);
    while (bench.count(issue_cycles) < 60) bench.gpu.tick();
    EXPECT_EQ(bench.count(warp_instructions), so_far + 10);
    EXPECT_EQ(bench.count(thread_instructions), warp_size * (so_far + 10));

    bench.gpu.stop();
    while (bench.gpu.cycles_ahead() > 0) bench.gpu.run(bench.gpu.cycles_ahead());
    std::uint64_t by_instruction = 0;
    for (const Executions& each : bench.gpu.grid().breakdown.instructions) by_instruction += each.warps;
    EXPECT_EQ(by_instruction, bench.count(warp_instructions));
    EXPECT_LT(by_instruction, 100);
}

TEST(Stretches, HaveNoLimitToTheirLength) {
    Bench bench;
    bench.run(repeated("add.u32 %r0, %r0, 1;", 66'000) + "st.global.u32 [%rd0], %r0;", {.threads = 1});
    EXPECT_EQ(bench.words(1).front(), 66'000);
    EXPECT_EQ(bench.count(warp_instructions), 66'006);
}

}  // namespace
}  // namespace slicebank::gpu::test
