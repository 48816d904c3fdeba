// Whatever blocks do to each other, any number of threads gives what one does.
#include <bit>

#include <gmock/gmock.h>

#include "tests/models/gpu/untimed/trial.hpp"

namespace slicebank::gpu::test {
namespace {

constexpr Shape many_blocks{.blocks = 300, .threads = 64};
constexpr std::size_t y = Trial::buffer_words;

/// Blocks take long enough to be shared out, and unequally long.
Trial after_some_work(const std::string& body, const std::string& outside = "") {
    return {
        "and.b32 i, b, 7; mad.lo.u32 i, i, 200, 1000; work: sub.u32 i, i, 1; setp.ne.u32 p, i, 0; @p bra "
        "work;" +
            body,
        many_blocks, outside};
}

TEST(Threads, KeepTheOrderOfAtomics) {
    const Outcome tickets =
        after_some_work("atom.global.add.u32 r0, [y], 1; st.global.u32 [out], r0;").on_threads();
    for (std::uint32_t thread = 0; thread < 300 * 64; ++thread) ASSERT_EQ(tickets.words[thread], thread);

    const Outcome sums =
        after_some_work("cvt.rn.f32.u32 r0, g; mul.f32 r0, r0, 0.37; red.global.add.f32 [y], r0;")
            .on_threads();
    float sum = 0;
    for (unsigned thread = 0; thread < 300 * 64; ++thread) {
        const volatile float term = static_cast<float>(thread) * 0.37F;
        sum += term;
    }
    EXPECT_EQ(std::bit_cast<float>(sums.words[y]), sum);
}

TEST(Threads, ShowABlockItsOwnReductions) {
    const Outcome outcome = after_some_work(
                                "red.global.add.u32 [out], 3; ld.global.u32 r0, [out]; add.u32 r0, r0, 4; "
                                "st.global.u32 [out], r0;")
                                .on_threads();
    EXPECT_EQ(std::ranges::count(outcome.words, 7), 300 * 64);
}

TEST(Threads, ShowTheLastBlockAllReductionsBeforeAFence) {
    const Outcome outcome =
        after_some_work(R"(red.global.add.u32 [y], 1; membar.gl; bar.sync 0; setp.ne.u32 p, t, 0; @p ret;
        atom.global.add.u32 r0, [x], 1; setp.ne.u32 p, r0, 299; @p ret; ld.global.u32 r0, [y]; st.global.u32 [x+4], r0;)")
            .on_threads();
    EXPECT_EQ(outcome.words[1], 300 * 64);
}

TEST(Threads, GiveRacingBlocksOneOutcome) {
    const auto last_word_of = [](const char* body) { return after_some_work(body).on_threads().words[y]; };
    EXPECT_EQ(last_word_of("st.global.u32 [y], b;"), 299);
    EXPECT_EQ(last_word_of("ld.global.u32 r0, [y]; add.u32 r0, r0, 1; st.global.u32 [y], r0;"), 300);
    // Only late blocks race, on an allocation that the early ones just read.
    EXPECT_EQ(last_word_of("ld.global.u32 r0, [y]; st.global.u32 [out], r0; setp.eq.u32 p, b, 250; @p "
                           "st.global.u32 [y], b;"),
              250);
    // Each reads what the one before it wrote.
    const Outcome chain =
        after_some_work("ld.global.u32 r0, [out]; add.u32 r0, r0, 1; st.global.u32 [out+256], r0;")
            .on_threads();
    EXPECT_EQ(chain.words[300UL * 64], 300);
    // The lanes of a warp go to two allocations.
    EXPECT_EQ(last_word_of("setp.lt.u32 p, t, 5; selp.u64 d0, y, out, p; ld.global.u32 r0, [d0]; add.u32 r0, "
                           "r0, 1; st.global.u32 [d0], r0;"),
              300);
}

TEST(Threads, KeepTheOrderOfStoresThatSeemToChangeNothing) {
    const auto flag_after = [](const std::string& test) {
        return after_some_work(test + " selp.u32 r0, 1, 0, p; st.global.u32 [y], r0;").on_threads().words[y];
    };
    EXPECT_EQ(flag_after("setp.eq.u32 p, b, 298;"), 0);
    EXPECT_EQ(flag_after("setp.ne.u32 p, b, 298;"), 1);
    EXPECT_EQ(flag_after("setp.eq.u32 p, b, 299;"), 1);
    EXPECT_EQ(flag_after("setp.eq.u32 p, g, 19199;"), 1);
}

TEST(Threads, ShareWordsByTheByte) {
    const Outcome outcome =
        after_some_work("cvt.u64.u32 d0, b; add.u64 d0, d0, y; st.global.u8 [d0], 1;").on_threads();
    EXPECT_EQ(std::ranges::count(outcome.words, 0x0101'0101), 300 / 4);
}

TEST(Threads, LeaveNothingOfEarlierBlocks) {
    const Outcome outcome =
        after_some_work(
            R"(.local .b32 own; ld.local.u32 r0, [own]; add.u32 r0, r0, r1; st.global.u32 [out], r0;
        add.u32 r1, b, 1; st.local.u32 [own], r1; st.global.u32 [out+131072], r1;)")
            .on_threads();
    EXPECT_EQ(std::count(outcome.words.begin(), outcome.words.begin() + 300L * 64, 0), 300 * 64);
    EXPECT_EQ(outcome.words[131'072 / 4 + 299 * 64], 300) << outcome.fault;
}

TEST(Threads, PrintAndWarnInTheOrderOfTheBlocks) {
    Trial trial = after_some_work(
        R"(ld.shared.u32 r0, [tile]; st.global.u32 [out], b; setp.ne.u32 p, t, 0; @p ret;
           { .param .b64 text; .param .b64 values; .param .b32 count; mov.u64 d0, format; st.param.b64 [text], d0;
             st.param.b64 [values], out; call (count), vprintf, (text, values); })",
        ".global .b8 format[4] = {37, 100, 32, 0}; .extern .func (.param .b32 n) vprintf(.param .b64 f, "
        ".param .b64 v);");
    trial.traces = true;
    const Outcome outcome = trial.on_threads();
    std::string expected;
    for (unsigned block = 0; block < 300; ++block) expected += fmt::format("{} ", block);
    EXPECT_EQ(outcome.printed, expected);
    ASSERT_EQ(outcome.warnings.size(), 300);
    EXPECT_THAT(outcome.warnings[123], testing::HasSubstr("block (123,0,0)"));
    EXPECT_EQ(outcome.trace.size(), 300 * 2);
}

TEST(Threads, GetTheSameAddressesFromMalloc) {
    const Outcome outcome =
        after_some_work(
            R"(setp.ne.u32 p, t, 0; @p ret;
           { .param .b64 bytes; .param .b64 got; st.param.b64 [bytes], 64; call (got), malloc, (bytes); ld.param.b64 d0, [got]; }
           st.u32 [d0], b; ld.u32 r0, [d0]; st.global.u64 [out], d0; st.global.u32 [out+8], r0; and.b32 r0, b, 1; setp.ne.u32 p, r0, 0; @p ret;
           { .param .b64 given; st.param.b64 [given], d0; call free, (given); })",
            ".extern .func (.param .b64 p) malloc(.param .b64 n); .extern .func free(.param .b64 p);")
            .on_threads();
    EXPECT_EQ(outcome.fault, "");
    EXPECT_EQ(outcome.words[299 * 64 + 2], 299);
}

TEST(Threads, StopAtTheFirstFault) {
    const Outcome outcome =
        after_some_work("st.global.u32 [out], 1; setp.ge.u32 p, b, 170; @p st.global.u32 [x+-4], 1;")
            .on_threads();
    EXPECT_THAT(outcome.fault, testing::HasSubstr("block (170,0,0)"));
    EXPECT_EQ(outcome.counts.at("gpu.blocks"), 170);
    EXPECT_EQ(std::ranges::count(outcome.words, 1), 171 * 64);
}

TEST(Threads, LetResidentBlocksWaitForEachOther) {
    Trial trial = after_some_work(
        R"(mov.u32 r2, 0; round: add.u32 r2, r2, 24; bar.sync 0; setp.ne.u32 p, t, 0; @p bra met;
        red.global.add.u32 [y], 1; watch: ld.acquire.gpu.global.u32 r0, [y]; setp.lt.u32 p, r0, r2; @p bra watch;
        met: bar.sync 0; setp.lt.u32 p, r2, 72; @p bra round; st.global.u32 [out], r2;)");
    trial.shape.blocks = 24;
    const Outcome outcome = trial.on_threads();
    EXPECT_EQ(std::ranges::count(outcome.words, 72), 24 * 64 + 1);
    EXPECT_THAT(outcome.warnings, testing::IsEmpty());

    // As on a card, one more than fit never starts.
    trial.body =
        "red.global.add.u32 [y], 1; watch: ld.volatile.global.u32 r0, [y]; setp.lt.u32 p, r0, 1600; @p bra "
        "watch;";
    trial.shape.blocks = 25;
    trial.cycle_limit = 100'000;
    EXPECT_THAT(trial.on_threads().fault, testing::HasSubstr("is still running"));
}

TEST(Threads, PassASumFromBlockToBlock) {
    const Outcome outcome =
        after_some_work(R"(setp.ne.u32 p, t, 0; @p ret; mov.u32 r0, 0; setp.eq.u32 p, b, 0; @p bra pass;
        watch: ld.volatile.global.u32 r0, [out+-256]; setp.eq.u32 p, r0, 0; @p bra watch;
        pass: add.u32 r0, r0, 2; st.volatile.global.u32 [out], r0;)")
            .on_threads();
    EXPECT_EQ(outcome.words[299UL * 64], 600);
}

}  // namespace
}  // namespace slicebank::gpu::test
