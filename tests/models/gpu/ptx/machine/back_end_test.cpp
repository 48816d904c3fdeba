#include <bit>

#include <gtest/gtest.h>

#include "tests/models/gpu/ptx/rig.hpp"

namespace slicebank::gpu::ptx::test {
namespace {

class BackEnd : public testing::Test {
protected:
    BackEnd() { rig.target = {.generation = 8}; }

    const Kernel& compile(const std::string& body, const std::string& outside = "") {
        return *rig.load(text_of({body, outside})).kernel;
    }

    /// A letter for each Load, Store and Float instruction that is issued.
    static std::string shape_of(const Kernel& kernel) {
        std::string shape;
        for (const Instruction& each : kernel.routines.front().instructions) {
            if (each.unit == Unit::memory) shape += each.reference.access == Access::load ? 'L' : 'S';
            if (each.unit == Unit::float32) shape += 'F';
        }
        return shape;
    }

    /// Keeps that many loaded words through a barrier.
    static std::string holding(unsigned words) {
        std::string text = fmt::format(".reg .b32 v<{}>;", words);
        for (unsigned i = 0; i < words; ++i) text += fmt::format("ld.global.b32 v{}, [out+{}];", i, 4 * i);
        text += "bar.sync 0;";
        for (unsigned i = 0; i < words; ++i) text += fmt::format("mad.lo.s32 r, r, 3, v{};", i);
        return text;
    }

    Rig rig;
};

TEST_F(BackEnd, ContractsAProductThatIsOnlyAddedAndNamesNoRounding) {
    // (1 + 2^-13)^2 - (1 + 2^-12) is 2^-26, which rounding the product loses.
    const auto difference = [&](const std::string& product, const std::string& rest) {
        const std::string body =
            fmt::format("mov.b32 r1, 0x3f800400; mov.b32 r2, 0x3f800800; {} r3, r1, r1; {}", product, rest);
        return std::bit_cast<float>(rig.run({body}).front());
    };
    EXPECT_EQ(difference("mul.f32", "sub.f32 r, r3, r2;"), 0x1p-26F);
    EXPECT_EQ(difference("mul.f32", "sub.f32 r, r2, r3;"), -0x1p-26F);
    EXPECT_EQ(difference("mul.rn.f32", "sub.f32 r, r3, r2;"), 0);
    EXPECT_EQ(difference("mul.f32", "sub.rn.f32 r, r3, r2;"), 0);
    EXPECT_EQ(difference("mul.f32", "sub.f32 r, r3, r2; st.global.f32 [out+1024], r3;"), 0);
    EXPECT_EQ(difference("mul.f32", "bar.sync 0; sub.f32 r, r3, r2;"), 0x1p-26F);
    EXPECT_EQ(difference("mul.f32", "setp.ne.u32 p, t, 0; @p bra end; sub.f32 r, r3, r2;"), 0);
    rig.target = {};
    EXPECT_EQ(difference("mul.f32", "sub.f32 r, r3, r2;"), 0);
}

TEST_F(BackEnd, UnrollsAShortCountedLoopUnlessToldNotTo) {
    const auto loop = [](const std::string& pragma) {
        return fmt::format(
            "mov.b32 r1, 0; top: {} fma.rn.f32 r, r, r, t; add.s32 r1, r1, 1; "
            "setp.lt.s32 p, r1, 6; @p bra top;",
            pragma);
    };
    EXPECT_EQ(shape_of(compile(loop(""))), "FFFFFFS");
    EXPECT_EQ(shape_of(compile(loop(".pragma \"nounroll\";"))), "FS");
}

TEST_F(BackEnd, KeepsTheRoundsOfALoopWhateverItsCounterIsComparedWith) {
    const auto rounds = [&](const std::string& comparison) {
        return rig.run({fmt::format(
            "mov.b32 r1, 0; add.s32 r2, t, 20; top: add.s32 r, r, 1; add.s32 r1, r1, 1; {} @p bra top;",
            comparison)});
    };
    EXPECT_EQ(rounds("setp.lt.s32 p, r1, 6;"), in_all(6));
    EXPECT_EQ(rounds("setp.gt.s32 p, 6, r1;"), in_all(6));
    EXPECT_EQ(rounds("setp.gt.s32 p, r2, r1;"), per_thread([](unsigned t) { return t + 20; }));
    EXPECT_EQ(rounds("sub.s32 r2, r2, 3; setp.lt.s32 p, r1, r2;"),
              per_thread([](unsigned t) { return (t + 23) / 4; }));
}

TEST_F(BackEnd, KeepsLanesTogetherInEachRoundOfALoopThatAsksForThem) {
    EXPECT_EQ(rig.run({"mov.b32 r1, 0; top: activemask.b32 r2; popc.b32 r2, r2; add.s32 r, r, r2; "
                       "add.s32 r1, r1, 1; setp.le.s32 p, r1, t; @p bra top;"}),
              per_thread([](unsigned t) { return (t + 1) * (64 - t) / 2; }));
}

TEST_F(BackEnd, RunsAllOfAnArmThatChangesItsOwnCondition) {
    EXPECT_EQ(rig.run({"setp.lt.u32 p, t, 16; @p bra joined; setp.lt.u32 p, t, 24; selp.b32 r, 3, 5, p; "
                       "joined: @p add.s32 r, r, 10;"}),
              per_thread([](unsigned t) { return t < 16   ? 10
                                                 : t < 24 ? 13
                                                          : 5; }));
}

TEST_F(BackEnd, UnrollsAsTheTableOfLinesShows) {
    const auto shape_with = [&](const LineTable& lines) {
        rig.target.lines = lines;
        return shape_of(
            compile("mov.b32 r1, 0; top:\n fma.rn.f32 r, r, r, t; add.s32 r1, r1, 1;\n"
                    "setp.lt.s32 p, r1, 6; @p bra top;"));
    };
    EXPECT_EQ(shape_with({{3, 2}, {4, 2}}), "FS");
    EXPECT_EQ(shape_with({{3, 8}, {4, 4}}), "FFFFFS");
    EXPECT_EQ(shape_with({{3, 6}}), "FFFFFFS");
}

TEST_F(BackEnd, KeepsAFrameInRegistersIfPtxasDid) {
    const auto shape_with = [&](std::uint32_t frame_bytes) {
        rig.target.allocations["test"] = {.registers = 32, .frame_bytes = frame_bytes};
        return shape_of(
            compile(".local .align 4 .b8 table[16]; mov.u64 d, table; and.b32 r1, t, 3;"
                    "mad.wide.u32 d1, r1, 4, d; st.local.b32 [d1], t; ld.local.b32 r, [d1];"));
    };
    EXPECT_EQ(shape_with(16), "SLS");
    EXPECT_EQ(shape_with(0), "S");
}

TEST_F(BackEnd, StartsLoadsEarlyButNotPastAStoreOrABarrier) {
    const auto two_loads = [&](const std::string& between) {
        return shape_of(
            compile(fmt::format("ld.global.f32 r1, [out]; add.f32 r3, r1, r1; {} "
                                "ld.global.f32 r2, [out+512]; add.f32 r, r3, r2;",
                                between)));
    };
    EXPECT_EQ(two_loads(""), "LLFFS");
    EXPECT_EQ(two_loads("st.global.f32 [base], r3;"), "LFSLFS");
    EXPECT_EQ(two_loads("bar.sync 0;"), "LFLFS");
}

TEST_F(BackEnd, StartsNoMoreLoadsThanTheRegistersHold) {
    std::string sum = ".reg .b32 v<64>;";
    for (unsigned i = 0; i < 64; ++i)
        sum += fmt::format("ld.global.f32 v{0}, [out+{1}]; add.f32 r, r, v{0};", i, 4 * i);
    const auto loads_ahead = [&](unsigned registers) {
        rig.target.allocations["test"] = {registers};
        return shape_of(compile(sum)).find('F');
    };
    EXPECT_LT(loads_ahead(24), 24);
    EXPECT_GT(loads_ahead(24), 8);
    EXPECT_EQ(loads_ahead(96), 64);
}

TEST_F(BackEnd, MakesAnOperandOfAConstantAtAFixedAddress) {
    const std::string table = ".const .align 4 .b8 table[256];";
    EXPECT_EQ(shape_of(compile("ld.const.f32 r1, [table+8]; add.f32 r, r1, t;", table)), "FS");
    EXPECT_EQ(shape_of(compile("mov.u64 d, table; mad.wide.u32 d1, t, 4, d; ld.const.f32 r1, [d1]; "
                               "add.f32 r, r1, t;",
                               table)),
              "LFS");
}

TEST_F(BackEnd, TakesTheRegistersOfPtxasWhereItHasThem) {
    const MachineRegisters estimated = compile(holding(40)).machine_registers;
    EXPECT_TRUE(estimated.is_estimate);
    EXPECT_NEAR(estimated.count, 48, 4);
    rig.target.allocations["test"] = {.registers = 32, .frame_bytes = 48};
    const MachineRegisters known = compile(holding(40)).machine_registers;
    EXPECT_FALSE(known.is_estimate);
    EXPECT_EQ(known.count, 32);
    EXPECT_EQ(known.spilled_bytes, 48);
}

TEST_F(BackEnd, LeavesRegistersForTheBlocksThatTheLaunchBoundsAskFor) {
    const auto registers_with = [&](const std::string& bounds) {
        std::string text = text_of({holding(100)});
        return rig.load(text.insert(text.find('{'), bounds)).kernel->machine_registers.count;
    };
    EXPECT_GT(registers_with(".maxntid 256 "), 100);
    EXPECT_EQ(registers_with(".maxntid 256 .minnctapersm 4 "), 65'536 / 256 / 4);
    EXPECT_EQ(registers_with(".maxnreg 40 "), 40);
}

TEST_F(BackEnd, SpillsWhatDoesNotFitAndKeepsTheResult) {
    const std::string filled = "add.s32 r1, t, 7; st.global.b32 [out], r1; bar.sync 0;" + holding(60);
    const Words roomy = Rig().run({filled});
    const std::size_t accesses = shape_of(compile(filled)).size();
    rig.target.registers_per_thread = 32;
    const Kernel& tight = compile(filled);
    EXPECT_EQ(tight.machine_registers.count, 32);
    EXPECT_GE(tight.machine_registers.spilled_bytes, 4 * (60 - 32));
    EXPECT_EQ(shape_of(tight).size(), accesses + tight.machine_registers.spilled_bytes / 2);
    EXPECT_EQ(rig.run({filled}), roomy);
}

TEST_F(BackEnd, LanesRejoinAfterAnyNumberOfAtomicsInACountedLoop) {
    EXPECT_EQ(rig.run({"setp.ge.u32 p, t, 16; @p bra joined; mov.b32 r1, 0; "
                       "top: atom.global.add.u32 r2, [base+4096], 1; add.s32 r3, r3, r2; add.s32 r1, r1, 1; "
                       "setp.lt.s32 q, r1, 1000; @q bra top; "
                       "joined: st.global.b32 [out+1024], r3; activemask.b32 r;"}),
              in_all(~0U));
}

}  // namespace
}  // namespace slicebank::gpu::ptx::test
