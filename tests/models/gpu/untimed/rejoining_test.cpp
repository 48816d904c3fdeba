// Where lanes join again after some of them have polled.
#include <gmock/gmock.h>

#include "tests/models/gpu/untimed/trial.hpp"

namespace slicebank::gpu::test {
namespace {

/// After `apart`, the first warp stores to a shared array, lanes t and t + 16 at one bank. The second warp
/// counts to 3,000 and then does `later`.
Trial with_conflict_after(const std::string& apart, const std::string& later = "") {
    return {fmt::format(R"(mov.u32 i, 0; setp.lt.u32 p, t, 32; @p bra lead;
        delay: add.u32 i, i, 1; ld.volatile.global.u32 r0, [y+64]; setp.lt.u32 p, i, 3000; @p bra delay; {} ret;
        lead: {}
        joined: and.b32 r0, t, 15; shr.u32 r1, t, 4; mad.lo.u32 r0, r1, 32, r0; mov.u32 r4, cells;
        mad.lo.u32 r5, r0, 4, r4; st.volatile.shared.u32 [r5], t; activemask.b32 r0; st.global.u32 [out], r0;
        red.global.add.u32 [x+4096], 1;)",
                        later, apart),
            {.threads = 64},
            ".shared .align 4 .b8 cells[256]; .shared .align 4 .b8 flag[4];"};
}

void expect_joined(const Trial& trial) {
    SCOPED_TRACE(trial.body);
    for (const Outcome& outcome : {trial.timed(), trial.untimed()}) {
        EXPECT_EQ(outcome.fault, "");
        EXPECT_EQ(outcome.words[0], all_lanes);
        EXPECT_EQ(outcome.words[31], all_lanes);
        EXPECT_THAT(outcome.warnings, testing::Each(testing::Not(testing::HasSubstr("a card may join"))));
    }
}

TEST(Rejoining, WaitsForLanesThatPollForAnotherWarp) {
    const std::string half = "setp.ge.u32 p, t, 16; @p bra joined; poll: ";
    const std::string again = "setp.eq.u32 p, r0, 0; @p bra poll;";
    for (const char* poll : {"ld.volatile.global.u32 r0, [y];", "atom.global.add.u32 r0, [y], 0;",
                             "nanosleep.u32 20; ld.acquire.gpu.global.u32 r0, [y];"})
        expect_joined(
            with_conflict_after(fmt::format("{}{}{}", half, poll, again), "st.volatile.global.u32 [y], 1;"));
    for (const char* poll : {"ld.volatile.shared.u32 r0, [flag];", "atom.shared.or.b32 r0, [flag], 0;"})
        expect_joined(
            with_conflict_after(fmt::format("{}{}{}", half, poll, again), "red.shared.or.b32 [flag], 1;"));
}

TEST(Rejoining, WaitsInNestedBranchesAndForAnyNumberOfTickets) {
    expect_joined(with_conflict_after(
        "setp.ge.u32 p, t, 24; @p bra joined; setp.ge.u32 p, t, 8; @p bra other;"
        "one: ld.volatile.global.u32 r0, [y]; setp.eq.u32 p, r0, 0; @p bra one; bra joined;"
        "other: ld.volatile.global.u32 r0, [y]; setp.eq.u32 p, r0, 0; @p bra other;",
        "st.volatile.global.u32 [y], 1;"));
    expect_joined(with_conflict_after(
        "setp.ne.u32 p, t, 0; @p bra joined;"
        "draw: atom.shared.add.u32 r0, [flag], 1; setp.lt.u32 p, r0, 70000; @p bra draw;"));
}

TEST(Rejoining, ComesAsSoonAsALaneHasDoneWhatOthersWaitFor) {
    expect_joined(
        with_conflict_after("lock: atom.global.cas.b32 r0, [y], 0, 1; setp.ne.u32 p, r0, 0; @p bra lock;"
                            "atom.global.exch.b32 r0, [y], 0;"));
    expect_joined(
        with_conflict_after("turn: ld.volatile.global.u32 r0, [y]; setp.ne.u32 p, r0, t; @p bra turn;"
                            "add.u32 r0, t, 1; st.volatile.global.u32 [y], r0;"));
    for (const char* test : {"eq", "ne"}) {
        expect_joined(
            with_conflict_after(fmt::format("setp.{}.u32 p, t, 9; @p bra set; poll: ld.volatile.global.u32 "
                                            "r0, [y]; setp.eq.u32 p, r0, 0; @p bra poll;"
                                            "bra joined; set: st.volatile.global.u32 [y], 1;",
                                            test)));
    }
}

TEST(Rejoining, GivesWayInTheEndToASignalThatTheTextHides) {
    const Trial trial = with_conflict_after(
        "setp.ge.u32 p, t, 16; @p bra joined;"
        "poll: ld.volatile.shared.u32 r0, [flag+-128]; setp.eq.u32 p, r0, 0; @p bra poll;");
    const Outcome outcome = trial.untimed();
    EXPECT_EQ(outcome.fault, "");
    EXPECT_THAT(outcome.warnings, testing::Contains(testing::HasSubstr("a card may join them first")));
}

}  // namespace
}  // namespace slicebank::gpu::test
