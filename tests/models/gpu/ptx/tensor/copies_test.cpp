// Asynchronous copies and mbarriers, without timing.
#include <numeric>

#include <gmock/gmock.h>

#include "models/gpu/ptx/asynchronous/tensor_map.hpp"
#include "tests/models/gpu/ptx/tensor/matrices.hpp"

namespace slicebank::gpu::ptx::test {
namespace {

using testing::HasSubstr;

/// Each word of its data is its index plus 100.
class Copies : public testing::Test {
protected:
    Copies() { std::iota(rig.words.begin(), rig.words.end(), 100); }

    static std::string own_word(const std::string& rest) {
        return "mov.u32 r1, tile; mad.lo.u32 r1, t, 4, r1; st.shared.b32 [r1], 7;" + rest;
    }
    static std::string set_up(unsigned arrivals) {
        return fmt::format("setp.eq.u32 q, t, 0; @q mbarrier.init.shared.b64 [bar], {}; bar.sync 0;",
                           arrivals);
    }
    static Words from(unsigned first, unsigned threads = warp_size) {
        return per_thread([&](unsigned t) { return first + t; }, threads);
    }

    /// Of 50 x 40 words, in rows of 64.
    void place_map(TensorMap map) {
        map = {rig.data,
               {50, 40},
               {256},
               map.box,
               map.element_strides,
               2,
               TensorMap::Element::uint32,
               0,
               map.swizzle,
               map.fills_with_nan};
        std::memcpy(&rig.words[15'360], &map, sizeof map);
    }

    std::string load_box(unsigned bytes, int x, int y, unsigned offset = 0) const {
        return set_up(1) +
               fmt::format(
                   "@q mbarrier.arrive.expect_tx.shared.b64 _, [bar], {};"
                   "@q cp.async.bulk.tensor.2d.shared::cluster.global.tile.mbarrier::complete_tx::bytes "
                   "[tile+{}], [data+61440, {{{}, {}}}], [bar];",
                   bytes, offset, x, y) +
               wait;
    }

    const std::string wait = "wait: mbarrier.try_wait.parity.shared.b64 p, [bar], 0; @!p bra wait;";
    TensorRig rig;
};

TEST_F(Copies, ArriveWithTheWaitForTheirGroup) {
    const std::string two = own_word(
        "st.shared.b32 [r1+128], 7; cp.async.ca.shared.global [r1], [own], 4; cp.async.commit_group;"
        "cp.async.ca.shared.global [r1+128], [own+128], 4; cp.async.commit_group;");
    EXPECT_EQ(rig.run(two + "cp.async.wait_group 1; ld.shared.b32 r, [r1];"), from(100));
    EXPECT_EQ(rig.run(two + "cp.async.wait_group 0; ld.shared.b32 r, [r1+128];"), from(132));
    EXPECT_THAT(rig.warnings, testing::IsEmpty());
    EXPECT_EQ(rig.run(two + "cp.async.wait_group 1; bar.sync 0; ld.shared.b32 r, [r1+128];"), in_all(7));
    EXPECT_THAT(rig.warnings.at(0).message(),
                HasSubstr("reads offset 128 of shared memory, before anybody has waited for the copy"));
}

TEST_F(Copies, NeedACommitUnlessAllAreWaitedFor) {
    const std::string copy = own_word("cp.async.ca.shared.global [r1], [own], 4;");
    EXPECT_EQ(rig.run(copy + "cp.async.wait_group 0; ld.shared.b32 r, [r1];"), in_all(7));
    EXPECT_EQ(rig.run(copy + "cp.async.wait_all; ld.shared.b32 r, [r1];"), from(100));
    EXPECT_EQ(
        rig.run(
            copy +
            "setp.lt.u32 p, t, 5; @p cp.async.commit_group; cp.async.wait_group 0; ld.shared.b32 r, [r1];"),
        per_thread([](unsigned t) { return t < 5 ? 100 + t : 7; }));
}

TEST_F(Copies, FillWithZerosWhatTheyDoNotRead) {
    const std::string last =
        "mov.u32 r1, tile; mad.lo.u32 r1, t, 16, r1; and.b32 r2, t, 15; setp.lt.u32 p, t, 9;";
    const std::string second_word = "cp.async.wait_all; ld.shared.b32 r, [r1+4];";
    rig.words[1] = 0x0403'0201;
    EXPECT_EQ(rig.run(last + "cp.async.cg.shared.global.L2::128B [r1], [data], 16, r2;" + second_word),
              per_thread([](unsigned t) { return 0x0403'0201 & low_bits(8 * (std::max(t % 16, 4U) - 4)); }));
    EXPECT_EQ(rig.run(last +
                      "createpolicy.fractional.L2::evict_last.b64 d, 0.5; selp.b64 d1, 0, data, p;"
                      "cp.async.ca.shared::cta.global.L2::cache_hint [r1], [d1], 8, p, d;" +
                      second_word),
              per_thread([](unsigned t) { return t < 9 ? 0 : 0x0403'0201; }));
    EXPECT_THAT(rig.fault_of("cp.async.ca.shared.global [tile], [data], 4, 5;"),
                HasSubstr("asks for 5 bytes in a copy of 4"));
    EXPECT_THAT(rig.fault_of("cp.async.cg.shared.global [tile], [data+8], 16;"),
                HasSubstr("reads 16 bytes misaligned"));
}

TEST_F(Copies, ReadWhatWasStoredBeforeThem) {
    EXPECT_EQ(rig.run(own_word("mul.lo.u32 r2, t, t; div.u32 r2, r2, 1; st.global.b32 [own], r2; "
                               "cp.async.ca.shared.global [r1], [own], 4;"
                               "st.global.b32 [own], 0; cp.async.wait_all; ld.shared.b32 r, [r1];")),
              per_thread([](unsigned t) { return t * t; }));
}

TEST_F(Copies, TakeLittleMemoryIfNobodyWaits) {
    EXPECT_EQ(
        rig.run(own_word("mov.u32 r2, 0; again: cp.async.ca.shared.global [r1], [own], 4; add.s32 r2, r2, 1;"
                         "setp.lt.u32 p, r2, 1500; @p bra again; ld.shared.b32 r, [r1];")),
        from(100));
}

TEST_F(Copies, AreTrackedByAnMbarrier) {
    const std::string copy = own_word("cp.async.ca.shared.global [r1], [own], 4;");
    const std::string read_neighbour = "xor.b32 r1, r1, 128; ld.shared.b32 r, [r1];";
    const Words swapped = per_thread([](unsigned t) { return 100 + (t ^ 32U); }, 64);
    EXPECT_EQ(rig.run(set_up(64) + copy + "cp.async.mbarrier.arrive.noinc.shared.b64 [bar];" + wait +
                          read_neighbour,
                      64),
              swapped);
    EXPECT_EQ(rig.run(set_up(64) + copy +
                          "cp.async.mbarrier.arrive.shared.b64 [bar]; mbarrier.arrive.shared.b64 d, [bar];"
                          "test: mbarrier.test_wait.shared.b64 p, [bar], d; @!p bra test;" +
                          read_neighbour,
                      64),
              swapped);
    EXPECT_EQ(rig.run(set_up(64) + copy + "mbarrier.arrive.shared.b64 d, [bar];" + wait + read_neighbour, 64),
              in_all(7, 64));
}

TEST_F(Copies, MbarriersCountArrivalsAndPhases) {
    EXPECT_EQ(rig.run(set_up(100) +
                      "mbarrier.arrive.noComplete.shared.b64 d, [bar], 2; mbarrier.pending_count.b64 r, d;"),
              per_thread([](unsigned t) { return 100 - 2 * t; }));
    const std::string parity = "mbarrier.try_wait.parity.shared.b64 p, [bar], 0; selp.b32 r, 1, 0, p;";
    EXPECT_EQ(rig.run(set_up(33) + "mbarrier.arrive.shared.b64 _, [bar];" + parity), in_all(0));
    EXPECT_EQ(rig.run(set_up(32) + "mbarrier.arrive.shared.b64 _, [bar];" + parity), in_all(1));
    EXPECT_EQ(rig.run(set_up(32) +
                      "@!q mbarrier.arrive_drop.shared.b64 _, [bar]; @q mbarrier.arrive.shared.b64 _, [bar];"
                      "@q mbarrier.arrive.shared.b64 _, [bar];" +
                      parity),
              in_all(0));
}

TEST_F(Copies, MbarriersExpectLessByAllThatWasDropped) {
    EXPECT_EQ(
        rig.run(set_up(5) +
                "@q mbarrier.arrive_drop.shared.b64 _, [bar], 3; @q mbarrier.arrive.shared.b64 _, [bar], 2;"
                "@q mbarrier.arrive.noComplete.shared.b64 d, [bar], 1; mbarrier.pending_count.b64 r, d;")
            .front(),
        2);
}

TEST_F(Copies, AWarpCanWaitForItsOwnLanes) {
    EXPECT_EQ(rig.run(set_up(31) + "@!q bra others;" + wait +
                      "mov.u32 r, 1; others: @!q mbarrier.arrive.shared.b64 _, [bar];"),
              per_thread([](unsigned t) { return t == 0 ? 1 : 0; }));
}

TEST_F(Copies, AWarpCanWaitLongForALaneThatPolls) {
    EXPECT_EQ(rig.run(set_up(1) +
                      "@!q bra others; mov.u32 r2, 0; polls: ld.volatile.global.b32 r3, [data];"
                      "add.s32 r2, r2, r3; setp.lt.u32 p, r2, 1000000; @p bra polls;"
                      "mbarrier.arrive.shared.b64 _, [bar]; bra arrived; others:" +
                      wait + "arrived: mov.u32 r, 1;"),
              in_all(1));
}

TEST_F(Copies, MisusedMbarriersEndTheLaunch) {
    EXPECT_THAT(rig.fault_of(set_up(65) + "mbarrier.arrive.shared.b64 _, [bar];" + wait, 64),
                HasSubstr("cannot complete: it lacks 1 of 65 arrivals"));
    EXPECT_THAT(
        rig.fault_of(set_up(1) + "test: mbarrier.test_wait.parity.shared.b64 p, [bar], 0; @!p bra test;"),
        HasSubstr("cannot complete"));
    EXPECT_THAT(rig.fault_of(wait), HasSubstr("which nobody has set up"));
    EXPECT_THAT(rig.fault_of(set_up(0)), HasSubstr("for 0 arrivals"));
    EXPECT_THAT(rig.fault_of(set_up(1) + "mbarrier.arrive.shared.b64 _, [bar], 2;"),
                HasSubstr("awaits only 1"));
    EXPECT_THAT(rig.fault_of("mbarrier.init.b64 [data], 1;"), HasSubstr("needs an address in shared memory"));
}

TEST_F(Copies, InBulkCountTheirBytes) {
    const auto copy = [&](unsigned expected) {
        return own_word("") + set_up(1) +
               fmt::format(
                   "@q mbarrier.arrive.expect_tx.shared.b64 _, [bar], {};"
                   "@q cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [data+16], "
                   "128, [bar];",
                   expected);
    };
    EXPECT_EQ(rig.run(copy(128) + wait + "ld.shared.b32 r, [r1];"), from(104));
    EXPECT_EQ(rig.run(copy(128) + "bar.sync 0; ld.shared.b32 r, [r1];"), in_all(7));
    EXPECT_THAT(rig.fault_of(copy(144) + wait), HasSubstr("lacks 0 of 1 arrivals, and 16 bytes"));
}

TEST_F(Copies, InBulkStoreAndReduce) {
    rig.run(
        own_word("setp.eq.u32 q, t, 0; bar.sync 0; fence.proxy.async; @q "
                 "cp.async.bulk.global.shared::cta.bulk_group [data], [tile], 16;"
                 "@q cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [data+32], [tile], 16;"
                 "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;"));
    EXPECT_THAT(Words(rig.words.begin(), rig.words.begin() + 13),
                testing::ElementsAre(7, 7, 7, 7, 104, 105, 106, 107, 115, 116, 117, 118, 112));
}

TEST_F(Copies, OfBoxesSwizzleAndFillWhatLiesOutside) {
    for (unsigned swizzle = 0; swizzle < 4; ++swizzle) {
        std::iota(rig.words.begin(), rig.words.end(), 100);
        const unsigned width = swizzle == 0 ? 12 : 4U << swizzle;
        place_map(
            {.box = {width, 16}, .element_strides = {1, 1}, .swizzle = static_cast<std::uint8_t>(swizzle)});
        rig.run(load_box(64 * width, 44, -3) + empty_tile(64 * width));
        for (unsigned i = 0; i < 16 * width; ++i) {
            const unsigned offset = 4 * i ^ (i / 32 % (1U << swizzle)) << 4U;
            const bool is_inside = i % width < 6 && i / width >= 3;
            ASSERT_EQ(rig.words[offset / 4], is_inside ? 144 + i % width + (i / width - 3) * 64 : 0)
                << "word " << i << ", swizzle " << swizzle;
        }
    }
}

TEST_F(Copies, OfBoxesSkipRowsAndStoreOnlyWhatLiesInside) {
    place_map({.box = {8, 4}, .element_strides = {1, 2}, .swizzle = 1});
    rig.run(load_box(64, 0, 0) +
            "@q cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [data+61440, {48, 37}], [tile];");
    EXPECT_EQ(rig.words[37 * 64 + 49], 101U);
    EXPECT_EQ(rig.words[39 * 64 + 49], 101U + 128);
    for (const unsigned kept : {37U * 64 + 50, 38U * 64 + 49}) EXPECT_EQ(rig.words[kept], 100 + kept);
}

TEST_F(Copies, OfBoxesTakeTheRowOfALastPartialStride) {
    place_map({.box = {8, 7}, .element_strides = {1, 2}});
    EXPECT_EQ(rig.run(own_word("") + load_box(128, 0, 0) + "ld.shared.b32 r, [r1];"),
              per_thread([](unsigned t) { return 100 + t / 8 * 2 * 64 + t % 8; }));
}

TEST_F(Copies, OfBoxesSwizzleByTheAddressInSharedMemory) {
    place_map({.box = {32, 1}, .element_strides = {1, 1}, .swizzle = 3});
    EXPECT_EQ(rig.run(own_word("") + load_box(128, 0, 0, 3 * 128) + "ld.shared.b32 r, [r1+384];"),
              per_thread([](unsigned t) { return 100 + (t ^ 3 * 4); }));
}

TEST_F(Copies, OfBoxesNameWhatIsWrongWithThem) {
    EXPECT_THAT(rig.fault_of(load_box(16, 0, 0)), HasSubstr("no tensor map"));
    place_map({.box = {8, 4}, .element_strides = {1, 1}});
    EXPECT_THAT(rig.fault_of(load_box(128, 1, 0)), HasSubstr("not at a multiple of 16 bytes"));
    place_map({.box = {256, 256}, .element_strides = {1, 1}});
    EXPECT_THAT(rig.fault_of(load_box(128, 0, 0)), HasSubstr("writes 262144 bytes out of range"));
}

TEST_F(Copies, FollowAMapThatTheKernelChanges) {
    place_map({.box = {8, 4}, .element_strides = {1, 1}});
    EXPECT_EQ(
        rig.run("tensormap.replace.tile.box_dim.global.b1024.b32 [data+61440], 0, 32; add.s64 d, data, 64;"
                "tensormap.replace.tile.global_address.b1024.b64 [data+61440], d;" +
                load_box(512, 0, 1) + "mov.u32 r1, tile; mad.lo.u32 r1, t, 4, r1; ld.shared.b32 r, [r1];"),
        from(180));
}

TEST_F(Copies, WithRandomMapsEndInAResultOrAFault) {
    std::mt19937 random(6);
    unsigned faults = 0;
    constexpr unsigned rounds = 300;
    for (unsigned round = 0; round < rounds; ++round) {
        place_map({.box = {8, 4}, .element_strides = {1, 1}});
        const std::uint64_t byte = random() % 3 == 0 ? 255 : random() % 16;
        rig.put(8 * (61'440 + random() % 112), 8, byte);
        faults += rig.fault_of(
                         "cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.tile.bulk_group [data+61440, "
                         "{44, 38}], [tile];")
                          .empty()
                      ? 0U
                      : 1U;
    }
    EXPECT_THAT(faults, testing::AllOf(testing::Gt(10U), testing::Lt(rounds - 10)));
}

TEST(Clusters, HaveOneBlock) {
    TensorRig rig;
    EXPECT_EQ(
        rig.run(
            "setp.eq.u32 q, t, 63; mapa.shared::cluster.u32 r1, tile, 0; @q st.shared::cluster.b32 [r1], 5;"
            "barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned; ld.shared.b32 r, [tile];"
            "mov.u32 r1, %cluster_nctaid.y; mov.u32 r2, %nclusterid.x; mov.u32 r3, %cluster_ctarank; "
            "mad.lo.u32 r, r, r1, r2; add.s32 r, r, r3;",
            64),
        in_all(6, 64));
    EXPECT_THAT(rig.fault_of("mapa.shared::cluster.u32 r, tile, 1;"),
                HasSubstr("names block 1 of a cluster that has only one"));
    EXPECT_THAT(refusal_of(".version 8.0 .target sm_90 .entry test() .reqnctapercluster 2, 1, 1 {}"),
                HasSubstr("has clusters of 2 blocks"));
}

TEST(Elect, ChoosesTheLowestLaneOfItsMask) {
    EXPECT_EQ(TensorRig().run(
                  "setp.lt.u32 q, t, 4; @q bra end; elect.sync r1|p, 0xfffffff0; selp.b32 r, 99, r1, p;"),
              per_thread([](unsigned t) { return t < 4    ? 0
                                                 : t == 4 ? 99
                                                          : 4; }));
}

}  // namespace
}  // namespace slicebank::gpu::ptx::test
