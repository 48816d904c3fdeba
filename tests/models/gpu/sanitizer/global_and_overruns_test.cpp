#include <random>

#include "tests/models/gpu/sanitizer/inspection.hpp"

namespace slicebank::gpu::test {
namespace {

TEST(Overruns, NameTheArrayThatWasMeantAndTheOneReached) {
    EXPECT_THAT(Inspection{"st.shared.u32 [own+3844], t;"}.on(false),
                testing::ElementsAre(testing::EndsWith(
                    "thread (63,0,0) of block (0,0,0) in kernel test writes offset 4096 of "
                    "shared 'a', which has 4096 bytes, and so reaches offset 0 of shared 'b'.")));
    EXPECT_EQ(Inspection{"st.shared.u32 [own+3840], t;"}.lines(), Texts{});
    EXPECT_EQ(Inspection{"mov.u64 d0, b; cvta.shared.u64 d0, d0;\nld.u32 r0, [d0+-4];"}.lines(), Texts{"2"});
    EXPECT_EQ(Inspection{"again: ld.shared.u32 r0, [own]; add.u32 own, own, 256; add.u32 i, i, 1;"
                         "setp.le.u32 p, i, 16; @p bra again;"}
                  .lines(),
              Texts{"1"});
}

TEST(Overruns, IncludeAWideAccessThatStartsInside) {
    const auto lines = [](unsigned bytes) {
        return Inspection{fmt::format(".shared .align 16 .b8 odd[{}]; .shared .align 4 .b8 next[64];"
                                      "ld.shared.v4.u32 {{r0, r1, r2, r3}}, [odd]; ld.shared.u32 r4, [next];",
                                      bytes)}
            .lines();
    };
    EXPECT_EQ(lines(16), Texts{});
    EXPECT_EQ(lines(12), Texts{"1"});
}

TEST(Overruns, AreNotClaimedOfAPointerThatMayBeToEitherArray) {
    for (const std::string choice :
         {"selp.u32 r1, r1, r2, p;", "@p mov.u32 r1, r2;", "sub.u32 r2, r2, r1; mad.lo.u32 r1, r2, w, r1;"}) {
        EXPECT_EQ(Inspection{"mov.u32 r1, a; mov.u32 r2, b; setp.eq.u32 p, w, 0;" + choice +
                             "ld.shared.u32 r0, [r1];"}
                      .lines(),
                  Texts{})
            << choice;
    }
}

TEST(Unwritten, IsWhatNoStoreHasCoveredBefore) {
    const auto lines = [](const std::string& body) { return Inspection{body, 64, 8}.lines(); };
    EXPECT_EQ(lines("ld.global.u32 r0, [in];\nld.global.u32 r0, [out]; st.global.u32 [out], r0;\nld.u32 r1, "
                    "[out]; add.u32 r0, r0, r1;"),
              Texts{"2"});
    EXPECT_EQ(lines("st.global.u32 [out], t;\nld.global.u32 r0, [out+4];"), Texts{"2"});
    EXPECT_EQ(lines("st.global.u8 [out+1], t;\nld.global.u8 r0, [out];"), Texts{"2"});
    EXPECT_EQ(lines("red.global.add.u32 [x], 1;"), Texts{"1"});
    EXPECT_EQ(lines("atom.global.cas.b32 r1, [out], 0, 1;"), Texts{"1"});
    EXPECT_EQ(lines("atom.global.exch.b32 r1, [out], 1; ld.global.u32 r0, [out];"), Texts{});
    EXPECT_EQ(lines("cp.async.ca.shared.global [own], [out], 4, 0; cp.async.wait_all;\n"
                    "cp.async.ca.shared.global [own], [out], 4;"),
              Texts{"2"});
    const std::string pair = "st.global.u32 [out], t; ld.global.v2.u32 ";
    EXPECT_EQ(lines(pair + "{r0, r1}, [out];"), Texts{});
    EXPECT_EQ(lines(pair + "{r1, r0}, [out];"), Texts{"1"});
}

TEST(Unwritten, IsNotWhatAnotherBlockHasHandedOver) {
    const Inspection chain{
        "setp.eq.u32 p, g, 0; @p bra give; wait: ld.acquire.gpu.u32 r1, [in+-12]; setp.eq.u32 p, r1, 0;"
        "@p bra wait; ld.global.u32 r0, [out+-16]; give: st.global.u32 [out], r0; st.release.gpu.u32 [in+4], "
        "1;",
        1, 100};
    for (const bool is_timed : {false, true}) EXPECT_EQ(chain.on(is_timed, 3), Texts{});
}

TEST(Sanitizer, FindsTheSameOnAnyNumberOfThreadsThoughBlocksRace) {
    const Inspection inspection{
        "st.global.u32 [out], t;\nmul.lo.u32 r1, g, 37; and.b32 r1, r1, 8191; mad.wide.u32 d0, r1, 16, x;"
        "ld.global.u32 r0, [d0];\nsetp.gt.u32 p, g, 5000; @p st.shared.u32 [a], t;\n"
        "again: add.u32 i, i, 1; setp.lt.u32 p, i, 200; @p bra again;",
        64, 128};
    for (const bool is_timed : {false, true}) {
        const Texts alone = inspection.on(is_timed);
        EXPECT_EQ(Inspection::lines_in(alone), (Texts{"2", "3+3"}));
        for (const unsigned jobs : {2U, 5U}) EXPECT_EQ(inspection.on(is_timed, jobs), alone);
    }
}

TEST(WrittenMemory, FollowsWritesAndCopiesAtAnyAlignment) {
    constexpr std::uint64_t bytes = 333;
    constexpr std::array<std::uint64_t, 2> starts{4096, 8192};
    std::mt19937 random(2);
    for (int trial = 0; trial < 200; ++trial) {
        sanitizer::WrittenMemory memory;
        std::array<std::array<bool, bytes>, 2> expected{};
        for (const std::uint64_t start : starts) memory.add(start, bytes);
        for (int step = 0; step < 8; ++step) {
            const std::size_t to = random() % 2;
            const std::uint64_t count = std::min(bytes, random() % (bytes + 30));
            const std::uint64_t offset = random() % (bytes - count + 1);
            const std::uint64_t from = random() % (bytes - count + 1);
            const bool copies = random() % 2 == 0;
            memory.copy(starts.at(to) + offset, copies ? starts.at(1 - to) + from : 0, count);
            for (std::uint64_t i = 0; i < count; ++i)
                expected.at(to).at(offset + i) = !copies || expected.at(1 - to).at(from + i);
            const sanitizer::WrittenMemory::Marks& marks = *memory.range_at(starts.at(to)).marks;
            for (unsigned i = 0; i < bytes; ++i)
                ASSERT_EQ(marks.is_complete() || bit(marks.word(i / 64), i % 64), expected.at(to).at(i));
        }
    }
}

}  // namespace
}  // namespace slicebank::gpu::test
