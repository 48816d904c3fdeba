#include <random>

#include "tests/models/gpu/sanitizer/inspection.hpp"

namespace slicebank::gpu::test {
namespace {

/// With `order` in its place the text is clean, and without it has just those findings.
void expect_needed(const std::string& text, const std::string& order, const Texts& lines,
                   unsigned threads = 64) {
    SCOPED_TRACE(text);
    const auto with = [&](const std::string& part) {
        return Inspection{std::string(text).replace(text.find("ORDER"), 5, part), threads}.lines();
    };
    EXPECT_EQ(with(order), Texts{});
    EXPECT_EQ(with(""), lines);
}

/// Of the word of the thread whose number differs in those bits.
std::string then_read(unsigned bits) {
    return fmt::format("ORDER\nxor.b32 r1, own, {}; ld.shared.u32 r0, [r1];", 4 * bits);
}

std::string exchange_with(unsigned bits) {
    return "st.shared.u32 [own], t;" + then_read(bits);
}

TEST(Races, NameBothThreadsBothLinesAndTheArray) {
    EXPECT_EQ(
        (Inspection{"setp.eq.u32 p, t, 3; @p st.shared.u32 [b+8], t;\n"
                    "setp.eq.u32 p, t, 40; @p ld.shared.u32 r0, [b+8];"}
             .on(false)),
        Texts{
            "test.ptx:2: thread (40,0,0) of block (0,0,0) in kernel test reads offset 8 of shared 'b', which "
            "thread (3,0,0) writes at test.ptx:1, with no barrier between them."});
}

TEST(Races, NeedABarrierThatHoldsBothThreads) {
    expect_needed(exchange_with(32), "bar.sync 0;", {"1+2"});
    expect_needed(exchange_with(32), "bar.red.popc.u32 r2, 0, p;", {"1+2"});
    expect_needed(exchange_with(32), "barrier.cluster.arrive; barrier.cluster.wait;", {"1+2"});
    expect_needed(exchange_with(1), "bar.warp.sync -1;", {"1+2"});
    expect_needed("bar.warp.sync -1;" + exchange_with(32) + "bar.warp.sync -1;", "bar.sync 0;", {"1+2"});

    const std::string halves = "and.b32 r2, t, 16; shl.b32 r2, 0xffff, r2; bar.warp.sync r2;";
    expect_needed(exchange_with(8), halves, {"1+2"});
    const std::string pairs = "shr.u32 r2, t, 6; bar.sync r2, 64;";
    expect_needed(exchange_with(32), pairs, {"1+2"}, 128);
    for (const auto& [order, distance] : {std::pair{halves, 16U}, {pairs, 64U}})
        expect_needed("st.shared.u32 [own], t;" + order + then_read(distance), "bar.sync 9;", {"1+2"}, 128);
}

TEST(Races, AreFoundWhicheverAccessComesFirst) {
    expect_needed("ld.shared.u32 r0, [a]; ORDER\nst.shared.u32 [own], t;", "bar.sync 0;", {"1+2"});
    expect_needed("st.shared.u32 [own], t; ORDER\nxor.b32 r1, own, 128; st.shared.u32 [r1], t;",
                  "bar.sync 0;", {"1+2"});
    EXPECT_EQ(Inspection{"st.shared.u32 [a], t;"}.lines(), Texts{"1+1"});
}

TEST(Races, GoByTheByteAndFollowGenericAddresses) {
    const std::string bytes =
        "mov.u32 r1, a; add.u32 r1, r1, t; st.shared.u8 [r1], t; ld.shared.u8 r0, [r1]; ORDER\n";
    expect_needed(bytes + "ld.shared.v4.u32 {r0, r1, r2, r3}, [a+16];", "bar.sync 0;", {"1+2"});
    expect_needed(bytes + "mov.u64 d0, a; cvta.shared.u64 d0, d0; ld.u16 r0, [d0+62];", "bar.sync 0;",
                  {"1+2"});
}

TEST(Races, LeaveOutStoresOfOneValueUntilABlockDiffers) {
    const std::string all_store = "st.shared.u32 [a], r1; ld.shared.u32 r0, [a];";
    EXPECT_EQ((Inspection{"mov.u32 r1, %ctaid.x;" + all_store, 64, 20}.lines()), Texts{});
    EXPECT_THAT((Inspection{"setp.eq.u32 p, g, 1000; selp.u32 r1, 1, 0, p;" + all_store, 64, 20}.on(false)),
                testing::ElementsAre(testing::HasSubstr("thread (40,0,0) of block (15,0,0)")));
}

TEST(Races, TakeAShuffleToFollowLoadsButNotStores) {
    const std::string shuffle = "shfl.sync.bfly.b32 r0, r0, 1, 31, -1;";
    expect_needed("xor.b32 r1, own, 4; ld.shared.u32 r0, [r1]; ORDER\nst.shared.u32 [own], r0;", shuffle,
                  {"1+2"});
    expect_needed("st.shared.u32 [own], t;" + shuffle + then_read(1), "bar.warp.sync -1;", {"1+2"});
}

TEST(Races, FollowAnArrivalOneWayOnly) {
    const std::string roles = "setp.eq.u32 p, w, 0; and.b32 r1, own, 127; @p st.shared.u32 [r1], t;";
    const std::string handover = "@p bar.arrive 1, 64; @!p bar.sync 1, 64;";
    expect_needed(roles + "ORDER\n@!p ld.shared.u32 r0, [r1];", handover, {"1+2"});
    expect_needed(roles + handover + "\n@!p ld.shared.u32 r0, [r1]; ORDER\n@p st.shared.u32 [r1], 99;",
                  "@!p bar.arrive 2, 64; @p bar.sync 2, 64;", {"2+3"});
}

TEST(Races, AreNoneAmongAtomicsWhichOrderNothingAsCounters) {
    const std::string count = "atom.shared.add.u32 r0, [b], 1;";
    expect_needed("setp.eq.u32 p, t, 0; @p st.shared.u32 [b], 0; ORDER\n" + count, "bar.sync 0;", {"1+2"});
    expect_needed(count + "ORDER\nld.shared.u32 r0, [b];", "bar.sync 0;", {"1+2"});
    expect_needed(count + "ORDER\nsetp.eq.u32 p, t, 63; @p st.shared.u32 [b], 0;", "bar.sync 0;", {"1+2"});
    expect_needed("st.shared.u32 [own], t;" + count + count + then_read(32), "bar.sync 0;", {"1+2"});
    EXPECT_EQ(Inspection{"ld.shared.u32 r1, [b]; again: mov.u32 r2, r1; add.u32 r3, r1, t;"
                         "atom.shared.cas.b32 r1, [b], r2, r3; setp.ne.u32 p, r1, r2; @p bra again;"}
                  .lines(),
              Texts{});
}

TEST(Races, AreNoneBehindALockOrAFlag) {
    for (const std::string unlock : {"atom.shared.exch.b32 r1, [b], 0;", "st.volatile.shared.u32 [b], 0;"}) {
        expect_needed("ORDER ld.shared.u32 r0, [a]; add.u32 r0, r0, 1; st.shared.u32 [a], r0;" + unlock,
                      "lock: atom.shared.cas.b32 r1, [b], 0, 1; setp.ne.u32 p, r1, 0; @p bra lock;", {"1+1"});
    }
    expect_needed(
        "setp.eq.u32 p, t, 40; @p st.shared.u32 [a], t; @p st.volatile.shared.u32 [b], 1;\n"
        "ORDER ld.shared.u32 r0, [a];",
        "poll: ld.volatile.shared.u32 r1, [b]; setp.eq.u32 q, r1, 0; @q bra poll;", {"1+2"});
    expect_needed(
        "st.volatile.shared.u32 [own], t; ORDER\nxor.b32 r1, own, 4; ld.volatile.shared.u32 r0, [r1];",
        "bar.warp.sync -1;", {"1+2"});
}

TEST(Races, LetOneLaneAcquireForThoseThatItShufflesWith) {
    expect_needed(
        "setp.eq.u32 p, t, 0; @p st.shared.u32 [a], t; @p st.release.cta.shared.u32 [b], 1; setp.eq.u32 p, "
        "w, 0;"
        "@p bra end; setp.ne.u32 p, t, 32; @p bra told; poll: ld.acquire.cta.shared.u32 r1, [b];"
        "setp.eq.u32 q, r1, 0; @q bra poll; told: ORDER\nld.shared.u32 r0, [a];",
        "shfl.sync.idx.b32 r1, r1, 0, 31, -1;", {"1+2"});
}

std::string set_up_for(unsigned arrivals) {
    return fmt::format("setp.eq.u32 p, t, 0; @p mbarrier.init.shared.b64 [bar], {}; bar.sync 0;", arrivals);
}

const std::string await_phase = "wait: mbarrier.try_wait.parity.shared.b64 q, [bar], 0; @!q bra wait;";

TEST(Races, FollowThePhasesOfAnMbarrier) {
    const std::string arrive = "mbarrier.arrive.shared.b64 d0, [bar];";
    expect_needed(set_up_for(64) + "st.shared.u32 [own], t;" + arrive + then_read(32), await_phase, {"1+2"});
    expect_needed(set_up_for(64) + arrive + "st.shared.u32 [own], t;" + await_phase + then_read(32),
                  "bar.sync 0;", {"1+2"});
    expect_needed("setp.eq.u32 p, t, 0; @p mbarrier.init.shared.b64 [bar], 64; ORDER\n" + arrive,
                  "bar.sync 0;", {"1+2"});
}

TEST(Races, NeedBothTheWaitForACopyAndABarrier) {
    const std::string copy = "cp.async.ca.shared.global [own], [in], 4;";
    const std::string read = "\nxor.b32 r1, own, 128; ld.shared.u32 r0, [r1];";
    expect_needed(copy + "cp.async.wait_all; ORDER" + read, "bar.sync 0;", {"1+2"});
    expect_needed(copy + "ORDER bar.sync 0;" + read, "cp.async.wait_all;", {"1+2"});
    expect_needed(copy + "ORDER\nld.shared.u32 r0, [own];", "cp.async.wait_all;", {"1+2"});
    expect_needed(copy + "ORDER\nst.shared.u32 [own], t;", "cp.async.wait_all;", {"1+2"});
    expect_needed(copy + "cp.async.commit_group; ORDER cp.async.wait_group 1; bar.sync 0;" + read,
                  "cp.async.commit_group;", {"1+2"});
    expect_needed("ld.shared.u32 r0, [a]; ORDER\n" + copy + "cp.async.wait_all;", "bar.sync 0;", {"1+2"});
    expect_needed(set_up_for(64) + copy + "cp.async.mbarrier.arrive.noinc.shared.b64 [bar]; ORDER" + read,
                  await_phase, {"1+2"});
}

TEST(Races, FollowBulkCopiesInBothDirections) {
    const std::string fetch =
        "@p mbarrier.arrive.expect_tx.shared.b64 d0, [bar], 256;"
        "@p cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [a], [y], 256, [bar];";
    expect_needed(set_up_for(1) + fetch + "ORDER\nld.shared.u32 r0, [own];", await_phase, {"1+2"});
    // Another warp's wait is not enough.
    expect_needed(set_up_for(1) + fetch + "setp.eq.u32 q, w, 1; @q bra read;" + await_phase +
                      "read: ORDER\nld.shared.u32 r0, [own];",
                  "bar.sync 0;", {"1+2"});
    expect_needed(
        "st.shared.u32 [own], t; ORDER\nsetp.eq.u32 p, t, 0; @p cp.async.bulk.global.shared::cta.bulk_group "
        "[x], [a], 256;",
        "bar.sync 0;", {"1+2"});
}

TEST(Races, SeeTheRowsOfMatrices) {
    expect_needed(
        "st.shared.u32 [own], t; ORDER\nand.b32 r1, t, 7; shl.b32 r1, r1, 4;"
        "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {r0}, [r1];",
        "bar.sync 0;", {"1+2"});
    expect_needed(
        "st.shared.u32 [own], t; ORDER\nmov.u64 d0, 0x1000080000; "
        "wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16 "
        "{r0, r1}, d0, d0, 0, 1, 1, 0, 0; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;",
        "bar.sync 0;", {"1+2"}, 128);
}

TEST(Races, OutlastAnIntervalThatIsTooLongForItsLog) {
    const std::string long_loop =
        "membar.cta; again: xor.b32 r1, i, t; and.b32 r1, r1, 63; shl.b32 r1, r1, 4;"
        "ld.shared.v4.u32 {r0, r2, r3, r4}, [r1+4096]; add.u32 i, i, 1; setp.lt.u32 p, i, 1500; @p bra "
        "again;";
    expect_needed("st.shared.u32 [own], t;" + long_loop + then_read(32), "bar.sync 0;", {"1+2"});
    expect_needed(long_loop + "bar.warp.sync -1; ORDER\nsetp.eq.u32 p, t, 63; @p st.shared.u8 [b+37], t;",
                  "bar.sync 0;", {"1+2"});
}

TEST(Races, AreFoundAfterATableThatAllWarpsReadAgainAndAgain) {
    const std::string loop =
        "again: xor.b32 r1, i, t; and.b32 r1, r1, 63; shl.b32 r1, r1, 4;"
        "ld.shared.v4.u32 {r0, r2, r3, r4}, [r1+4096]; add.u32 i, i, 1; setp.lt.u32 p, i, 9000; @p bra "
        "again;";
    expect_needed(loop + "bar.warp.sync -1; ORDER\nsetp.eq.u32 p, t, 0; @p st.shared.u8 [b+37], t;",
                  "bar.sync 0;", {"1+2"});
}

TEST(Races, AreFoundInALoopThatRepeatsItsAccesses) {
    const std::string loop =
        "again: st.shared.u32 [own], i; add.u32 i, i, 1; setp.lt.u32 p, i, 9000; @p bra again;";
    expect_needed(loop + then_read(32), "bar.sync 0;", {"1+2"});
    // The store after the first round's barrier is not the one before it.
    expect_needed("outer: mov.u32 i, 0;" + loop +
                      "add.u32 r2, r2, 1; setp.eq.u32 q, r2, 1; @q bar.warp.sync -1; @q bra outer;" +
                      then_read(1),
                  "bar.warp.sync -1;", {"1+2"});
}

/// Each statement has a few threads load or store, or is a barrier of the block or of every warp.
struct Move {
    enum class Kind : std::uint8_t { load, store, warp_barrier, block_barrier } kind;
    unsigned first, count, word, stride;
};

/// By comparing every two accesses.
bool has_race(const std::vector<Move>& moves) {
    const auto meet = [](const Move& a, const Move& b, bool are_warps_ordered) {
        for (unsigned i = 0; i < a.count * b.count; ++i) {
            const unsigned one = a.first + i % a.count;
            const unsigned other = b.first + i / a.count;
            if (a.word + one * a.stride == b.word + other * b.stride &&
                (are_warps_ordered ? one / warp_size != other / warp_size : one != other))
                return true;
        }
        return false;
    };
    for (std::size_t i = 0; i < moves.size(); ++i) {
        bool are_warps_ordered = false;
        for (std::size_t k = i; k < moves.size() && moves[i].kind <= Move::Kind::store &&
                                moves[k].kind != Move::Kind::block_barrier;
             ++k) {
            are_warps_ordered |= moves[k].kind == Move::Kind::warp_barrier;
            const bool writes = moves[i].kind == Move::Kind::store || moves[k].kind == Move::Kind::store;
            if (moves[k].kind <= Move::Kind::store && writes && meet(moves[i], moves[k], are_warps_ordered))
                return true;
        }
    }
    return false;
}

TEST(Races, AreThoseThatComparingAllAccessesFinds) {
    constexpr int trials = 200;
    std::mt19937 random(18);
    const auto below = [&](unsigned end) { return static_cast<unsigned>(random() % end); };
    int racy = 0;
    for (int trial = 0; trial < trials; ++trial) {
        std::vector<Move> moves;
        std::string text;
        for (unsigned i = 0; i < 6; ++i) {
            const Move move{static_cast<Move::Kind>(below(13) / 4), 24 + below(10), 1 + below(6), below(3),
                            below(5) == 0 ? 0U : 1U};
            const std::string access = fmt::format(
                "sub.u32 r1, t, {}; setp.lt.u32 p, r1, {}; mad.lo.u32 r1, t, {}, {}; add.u32 r2, t, {}; @p ",
                move.first, move.count, 4 * move.stride, 4 * move.word, 100 * i);
            const std::array<std::string, 4> texts{access + "ld.shared.u32 r0, [r1];\n",
                                                   access + "st.shared.u32 [r1], r2;\n",
                                                   "bar.warp.sync -1;\n", "bar.sync 0;\n"};
            text += texts.at(static_cast<std::size_t>(moves.emplace_back(move).kind));
        }
        racy += has_race(moves) ? 1 : 0;
        ASSERT_EQ(!Inspection{text}.on(trial % 2 == 0).empty(), has_race(moves)) << text;
    }
    EXPECT_GT(racy, trials / 10);
    EXPECT_LT(racy, trials * 9 / 10);
}

}  // namespace
}  // namespace slicebank::gpu::test
