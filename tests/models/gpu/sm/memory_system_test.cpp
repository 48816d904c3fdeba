#include <algorithm>

#include <gtest/gtest.h>

#include "models/gpu/memory/coalescer.hpp"
#include "models/gpu/memory/l1.hpp"
#include "models/gpu/sm/scheduler.hpp"
#include "tests/models/gpu/sm/bench.hpp"

namespace slicebank::gpu::test {
namespace {

unsigned passes_of(unsigned bytes, unsigned apart, unsigned tag_banks = 4, LaneMask lanes = all_lanes) {
    GlobalRequest request{.lanes = lanes, .bytes = bytes};
    for (unsigned lane = 0; lane < warp_size; ++lane) request.addresses[lane] = (1U << 20U) + lane * apart;
    Lanes<memory::Sectors> room;
    const std::span<const memory::Sectors> lines = coalesce(request, room);
    return l1_passes(l1_data_passes(request, lines.size(), tag_banks), lines, tag_banks);
}

TEST(L1, TakesAsManyPassesAsItsFullestDataBank) {
    for (const unsigned words : {1U, 2U, 4U, 8U, 16U, 32U}) EXPECT_EQ(passes_of(4, 4 * words), words);
    EXPECT_EQ(passes_of(4, 0), 1);
    EXPECT_EQ(passes_of(1, 1), 1);
    EXPECT_EQ(passes_of(2, 6), 2) << "the lanes reach into a second line";
}

TEST(L1, ServesWideAccessesByPartsOfAWarp) {
    EXPECT_EQ(passes_of(8, 0), 2);
    EXPECT_EQ(passes_of(8, 16), 4);
    EXPECT_EQ(passes_of(16, 16), 4);
    EXPECT_EQ(passes_of(16, 16, 4, 0xff00), 1);
}

TEST(L1, LooksUpALineInEachTagBankAtOnce) {
    EXPECT_EQ(passes_of(4, 4 * 33), 8);
    EXPECT_EQ(passes_of(4, 4 * 33, 2), 16);
    EXPECT_EQ(passes_of(4, 4 * 33, 1), 32);
    EXPECT_EQ(passes_of(4, 4 * 32, 1, 0xf), 4);
}

TEST(L1, KeepsWhatTheNextCarveOutLeaves) {
    Config config = small_config();
    config.memory.l1_kib = 128;
    config.limits.shared_bytes = 96 * 1024;
    EXPECT_EQ(l1_bytes_beside(20'000, config), 128 * 1024);
    config.memory.l1_unified = true;
    for (const auto& [shared, left_kib] :
         {std::pair{0U, 128U}, {1U, 120U}, {8192U, 120U}, {8193U, 112U}, {70'000U, 32U}})
        EXPECT_EQ(l1_bytes_beside(shared, config), left_kib * 1024) << shared;
}

/// Each lane reads a word of every 32nd line of that many, in each of two laps.
std::string two_laps(unsigned lines) {
    std::string lap;
    for (unsigned line = 0; line < lines; line += warp_size)
        lap += "ld.global.u32 %r5, [%rd1+" + std::to_string(line * 128) + "]; add.u32 %r6, %r6, %r5;";
    return "mul.wide.u32 %rd1, %r0, 128; add.u64 %rd1, %rd1, %rd0;" + lap + "bar.sync 0;" + lap +
           "st.global.u32 [%rd0], %r6;";
}

TEST(L1, ShrinksForAllBlocksThatCouldBeResident) {
    Config config = small_config();
    config.memory.l1_kib = 64;
    config.memory.l1_unified = true;
    const auto hits = [&](unsigned shared_bytes) {
        Bench bench(config);
        bench.run(two_laps(256), {.shared_bytes = shared_bytes});
        return bench.count(l1_counters.hits);
    };
    EXPECT_EQ(hits(1024), 256);
    EXPECT_EQ(hits(4096), 0);
}

TEST(LoadStore, TakesTwoCyclesAWarpWithHalfTheLanesUnlessTheBanksAreSlower) {
    Config narrow = small_config();
    narrow.rates.load_store = 16;
    const std::string setup = "and.b32 %r4, %r0, 31; mad.lo.u32 %r3, %r4, 16, %r2;";
    const std::string one_pass = "ld.volatile.shared.u32 %r5, [%r2];";
    const std::string four_passes = "ld.volatile.shared.u32 %r6, [%r3];";
    EXPECT_EQ(cycles_each(setup, one_pass, {.threads = 1024}, narrow), 32 * 2);
    EXPECT_EQ(cycles_each(setup, four_passes, {.threads = 1024}, narrow), 32 * 4);
    EXPECT_EQ(cycles_each(setup, one_pass + four_passes, {.threads = 32}, narrow), 5);
}

Config partitioned() {
    Config config = small_config();
    config.memory.l2_partitions = 2;
    config.latencies.l2_far = 100;
    return config;
}

struct Halves {
    Halves() { l2.declare(design.scope("l2")); }

    std::uint64_t latency(unsigned multiprocessor, std::uint64_t line) {
        now += 1000;
        return l2.seen_from(multiprocessor).read({line, 1}, now) - now;
    }

    L2 l2{partitioned()};
    Design design;
    std::uint64_t now = 0;
};

TEST(L2, FetchesThroughTheHomeOfAnAddressAndKeepsANearCopy) {
    Halves halves;
    constexpr std::uint64_t far_line = 4096 / memory::line_bytes;
    EXPECT_EQ(halves.latency(0, 0), 500 - 50);
    EXPECT_EQ(halves.latency(0, far_line), 500 + 50);
    EXPECT_EQ(halves.latency(0, far_line), 200);
    EXPECT_EQ(halves.latency(1, far_line), 200);
    EXPECT_EQ(halves.latency(1, 0), 200 + 100);
    const Counts counts = halves.design.counts();
    EXPECT_EQ(counts.at(l2_counters.hits), 3);
    EXPECT_EQ(counts.at(l2_counters.misses), 2);
    EXPECT_EQ(counts.at(l2_far_sectors), 2);
}

TEST(L2, WritesAtTheHomeOfAnAddress) {
    Halves halves;
    halves.l2.seen_from(1).write({0, 1}, 0);
    EXPECT_EQ(halves.latency(1, 0), 200 + 100);
    EXPECT_EQ(halves.design.counts().at(memory::dram_read_bytes), 0);
}

TEST(Port, DelaysTheLinesOfABurstByItsWidth) {
    L2 l2(small_config());
    Port port(32, l2.seen_from(0));
    l2.seen_from(0).read({0, memory::Sectors::all}, 0);
    for (const unsigned done : {1200U, 1204U, 1208U})
        EXPECT_EQ(port.read({0, memory::Sectors::all}, 1000), done);
}

TEST(Blocks, StartLaterForEachWarpAndNoFasterThanTheirInterval) {
    const auto cycles_a_block = [](const Config& config, Shape shape) {
        shape.blocks = 200;
        const std::uint64_t more = Bench(config).run("", shape);
        shape.blocks = 100;
        return (more - Bench(config).run("", shape)) / 100;
    };
    constexpr Shape alone{.threads = 4 * warp_size, .shared_bytes = 40'000};
    Config config = small_config();
    config.latencies.block_per_warp = 10;
    EXPECT_EQ(cycles_a_block(config, alone), cycles_a_block(small_config(), alone) + 40);
    config.latencies.block_interval = 70;
    EXPECT_EQ(cycles_a_block(config, {}), 70);
}

/// Each of three warps on one scheduler has four independent instructions. Gives the warps in the order of
/// issue.
std::string order_under(WarpScheduling policy) {
    Scheduler scheduler(policy);
    scheduler.reset(3, 1);
    const std::array<unsigned, 3> ready_from{2, 1, 0};
    for (const unsigned slot : {1U, 0U, 2U}) {
        scheduler.admit(slot);
        scheduler.mark_ready(slot, ready_from[slot], 0);
    }
    scheduler.start({}, 1, 1);
    std::string order;
    while (scheduler.wake() != asleep) {
        const std::uint64_t cycle = scheduler.wake();
        const unsigned slot = scheduler.choose();
        scheduler.start({}, cycle, 1);
        order += static_cast<char>('0' + slot);
        if (std::ranges::count(order, order.back()) < 4) scheduler.mark_ready(slot, cycle + 1, 0);
    }
    return order;
}

TEST(WarpPolicy, DecidesAmongTheReadyWarps) {
    EXPECT_EQ(order_under(WarpScheduling::longest_ready), "210210210210");
    EXPECT_EQ(order_under(WarpScheduling::loose_round_robin), "012012012012");
    EXPECT_EQ(order_under(WarpScheduling::greedy_then_oldest), "111100002222");
}

}  // namespace
}  // namespace slicebank::gpu::test
