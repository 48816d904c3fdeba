// State spaces, atomics, special registers, calls and printf.
#include <gmock/gmock.h>

#include "tests/models/gpu/ptx/rig.hpp"

namespace slicebank::gpu::ptx::test {
namespace {

TEST(Spaces, ExtendWhatTheyLoadAndCutWhatTheyStore) {
    const auto loaded = [](std::string_view load) {
        return results(
            fmt::format("mov.b64 d, 0x8786858483828180; st.global.u64 [base+4096], d; {}", load))[0];
    };
    EXPECT_EQ(loaded("ld.global.s8 r, [base+4097];"), 0xffff'ff81);
    EXPECT_EQ(loaded("ld.global.nc.u8 r, [base+4097];"), 0x81);
    EXPECT_EQ(loaded("add.u64 d1, base, 4100; ld.global.s16 r, [d1+-2];"), 0xffff'8382);
    EXPECT_EQ(loaded("ld.global.s32 d, [base+4096]; mov.b64 {_, r}, d;"), 0xffff'ffff);
    EXPECT_EQ(loaded("ld.global.u32 d, [base+4096]; mov.b64 {_, r}, d;"), 0);
    EXPECT_EQ(loaded("ld.global.v4.u8 {h0, h1, h2, h3}, [base+4100]; mov.b32 r, {h3, h1};"), 0x0085'0087);
    EXPECT_EQ(loaded("st.global.u8 [base+4098], d; ld.global.u32 r, [base+4096];"), 0x8380'8180);
    EXPECT_EQ(loaded("st.global.v2.u16 [base+4096], {1, d}; ld.global.u32 r, [base+4096];"), 0x8180'0001);
}

TEST(Spaces, GiveEachBlockItsSharedMemoryAndEachThreadItsLocal) {
    const Snippet snippet{.body = R"(
            .shared .u32 sum; .local .u32 own[2]; mov.u32 r1, tile; mad.lo.u32 r1, t, 4, r1;
            st.shared.u32 [sum], 0; st.shared.u32 [r1], t; st.local.u32 [own+4], t; bar.sync 0;
            red.shared.add.u32 [sum], 1; bar.sync 0;
            ld.shared.u32 r, [sum]; ld.shared.u32 r1, [tile+12]; ld.local.u32 r2, [own+4];
            mad.lo.u32 r, r, 10, r1; mad.lo.u32 r, r, 100, r2;)",
                          .outside = ".extern .shared .align 16 .b8 tile[];",
                          .block = {40},
                          .grid = {3},
                          .dynamic_shared_bytes = 160};
    Rig rig;
    EXPECT_EQ(rig.run(snippet), per_thread([](unsigned t) { return 40'300 + t; }, 40));
    EXPECT_THAT(rig.warnings, testing::IsEmpty());
}

TEST(Spaces, AreAllReachedByOneGenericLoad) {
    const std::string pointers = R"(
        .shared .u32 common; .local .u32 own;
        st.shared.u32 [common], 11; st.local.u32 [own], t; rem.u32 r1, t, 5;
        cvta.global.u64 d, variable;
        setp.eq.u32 p, r1, 1; @p cvta.shared.u64 d, common;
        setp.eq.u32 p, r1, 2; mov.u64 d1, own; @p cvta.local.u64 d, d1;
        setp.eq.u32 p, r1, 3; @p cvta.const.u64 d, table+4;
        setp.eq.u32 p, r1, 4; @p cvta.param.u64 d, bytes;)";
    const std::string outside = ".global .u32 variable = 22; .const .u32 table[3] = {33, 44};";
    EXPECT_EQ(results(pointers + "ld.u32 r, [d];", outside), per_thread([](unsigned t) {
                  return std::array{22U, 11U, t, 44U, 0x0403'0201U}[t % 5];
              }));
    EXPECT_EQ(results(pointers + "isspacep.shared p, d; @p cvta.to.shared.u64 d, d; @p ld.shared.u32 r, [d];",
                      outside),
              per_thread([](unsigned t) { return t % 5 == 1 ? 11 : 0; }));
}

TEST(Spaces, KeepAVariablesDefinitionOnEitherSideOfItsDeclaration) {
    const std::string definition = ".visible .global .u32 seven = 7;";
    const std::string declaration = ".extern .global .u32 seven;";
    EXPECT_EQ(results("ld.global.u32 r, [seven];", declaration + definition), in_all(7));
    EXPECT_EQ(results("ld.global.u32 r, [seven];", definition + declaration), in_all(7));
}

TEST(Spaces, HoldTheKernelsArguments) {
    EXPECT_EQ(results("ld.param.s8 r, [bytes+7];"), in_all(~0U));
    EXPECT_EQ(results("ld.param.v2.u16 {h0, h1}, [bytes]; mov.b32 r, {h1, h0};"), in_all(0x0201'0403));
    EXPECT_EQ(results("mov.u64 d, bytes; mad.wide.u32 d, t, 1, d; ld.param.u8 r, [d];", "", 7),
              per_thread([](unsigned t) { return t + 1; }, 7));
}

TEST(Spaces, StartWithTheirInitialValues) {
    const std::string outside = R"(
        .global .align 4 .f32 reals[] = {0f3f800000, -2.5};
        .const .s16 padded[2][2] = {-1};
        .global .u64 pointer = generic(reals)+4;
        .global .align 8 .u8 pieces[8] = {0xFF(reals), 0xFF00(reals), 0xFF0000(reals), 0xFF000000(reals),
            0xFF00000000(reals), 0xFF0000000000(reals), 0xFF000000000000(reals), 0xFF00000000000000(reals)};)";
    EXPECT_EQ(results("ld.const.u32 r, [padded]; ld.const.u16 r1, [padded+6]; add.u32 r, r, r1;", outside),
              in_all(0xffff));
    EXPECT_EQ(results("ld.global.u64 d, [pointer]; ld.u32 r, [d];", outside), in_all(0xc020'0000));
    EXPECT_EQ(results("ld.global.u64 d, [pieces]; ld.u32 r, [d];", outside), in_all(0x3f80'0000));
}

TEST(Atomics, UpdateAtTheirEdgesAndGiveTheOldValue) {
    struct Case {
        const char* operation;
        std::uint32_t before;
        const char* operands;
        std::uint32_t after;
    };
    const std::vector<Case> cases{{"add.u32", ~0U, "2", 1},
                                  {"inc.u32", 4, "5", 5},
                                  {"inc.u32", 5, "5", 0},
                                  {"dec.u32", 0, "5", 5},
                                  {"dec.u32", 6, "5", 5},
                                  {"dec.u32", 5, "5", 4},
                                  {"min.s32", 1, "-1", ~0U},
                                  {"min.u32", 1, "-1", 1},
                                  {"max.s32", 1, "-1", 1},
                                  {"max.u32", 1, "-1", ~0U},
                                  {"and.b32", 6, "3", 2},
                                  {"or.b32", 6, "3", 7},
                                  {"xor.b32", 6, "3", 5},
                                  {"exch.b32", 6, "3", 3},
                                  {"cas.b32", 6, "6, 9", 9},
                                  {"cas.b32", 6, "5, 9", 6},
                                  {"add.f32", 0x3f80'0000, "0.5", 0x3fc0'0000},
                                  {"add.noftz.f16x2", 0x3c00'0001, "r3", 0x4000'0002},
                                  {"add.noftz.bf16x2", 0x3f80'0001, "r3", 0x4000'0002}};
    for (const auto& [operation, before, operands, after] : cases) {
        for (const char* address : {"add.u64 d, base, 4;", "cvta.shared.u64 d, word;"}) {
            const std::string body = fmt::format(
                ".shared .u32 word; {} mov.u32 r3, {}; st.u32 [d], r3; atom.acq_rel.cta.{} r1, [d], {}; "
                "ld.u32 r2, [d];"
                "st.global.v2.u32 [base], {{r1, r2}}; exit;",
                address, before, operation, operands);
            EXPECT_EQ(results(fmt::format("setp.ne.u32 p, t, 0; @p exit; {}", body), "", 2),
                      (Words{before, after}))
                << operation;
        }
    }
}

TEST(Atomics, TakeLanesInTurnAtEveryWidth) {
    EXPECT_EQ(results("atom.global.add.u32 r, [base+4096], 1;"), per_thread([](unsigned t) { return t; }));
    EXPECT_EQ(results("red.global.add.u64 [base+4096], 0x80000000; ld.global.u32 r, [base+4100];"),
              in_all(16));
    EXPECT_EQ(results("red.global.min.s64 [base+4096], -1; ld.global.u32 r, [base+4100];"), in_all(~0U));
    EXPECT_EQ(results("red.global.add.f64 [base+4096], 0.5; ld.global.u32 r, [base+4100];"),
              in_all(0x4030'0000));
    EXPECT_EQ(results("cvt.u16.u32 h1, t; add.u16 h2, h1, 1; atom.global.cas.b16 h, [base+4098], h1, h2; "
                      "ld.global.u32 r, [base+4096];"),
              in_all(32U << 16U));
}

TEST(Atomics, FlushSubnormalFloatsInGlobalMemoryOnly) {
    EXPECT_EQ(results("red.global.add.f32 [base+4096], 0f00000001; ld.global.u32 r, [base+4096];"),
              in_all(0));
    EXPECT_EQ(results(".shared .f32 sum; st.shared.u32 [sum], 0; red.shared.add.f32 [sum], 0f00000001; "
                      "ld.shared.u32 r, [sum];"),
              in_all(32));
}

TEST(SpecialRegisters, DescribeTheLastThreadOfALaunch) {
    const std::vector<std::pair<const char*, std::uint32_t>> cases{{"tid.x", 4},
                                                                   {"tid.y", 3},
                                                                   {"tid.z", 2},
                                                                   {"ntid.x", 5},
                                                                   {"ntid.y", 4},
                                                                   {"ntid.z", 3},
                                                                   {"ctaid.x", 1},
                                                                   {"ctaid.y", 2},
                                                                   {"ctaid.z", 3},
                                                                   {"nctaid.x", 2},
                                                                   {"nctaid.y", 3},
                                                                   {"nctaid.z", 4},
                                                                   {"laneid", 27},
                                                                   {"warpid", 1},
                                                                   {"lanemask_eq", 0x0800'0000},
                                                                   {"lanemask_lt", 0x07ff'ffff},
                                                                   {"lanemask_le", 0x0fff'ffff},
                                                                   {"lanemask_gt", 0xf000'0000},
                                                                   {"lanemask_ge", 0xf800'0000},
                                                                   {"dynamic_smem_size", 24}};
    for (const auto& [name, value] : cases)
        EXPECT_EQ(Rig().run({fmt::format("mov.u32 r, %{};", name), "", {5, 4, 3}, {2, 3, 4}, 24})[4], value)
            << name;
    EXPECT_EQ(
        results("mov.u64 d1, %clock64; mov.u32 r1, %globaltimer_lo; cvt.u32.u64 r2, d1; sub.u32 r, r1, r2;"),
        in_all(1));
}

/// `r = callee(argument)`, as nvcc writes it.
std::string call_of(std::string_view callee, std::string_view argument, std::string_view prototype = "") {
    return fmt::format(
        "{{ .param .b32 in; st.param.b32 [in], {}; .param .b32 back; shape: .callprototype (.param .b32 _) _ "
        "(.param .b32 _);"
        "call (back), {}, (in){}; ld.param.b32 r, [back]; }}",
        argument, callee, prototype);
}

/// A function from `x` to `r`.
std::string function_of(std::string_view name, std::string_view body) {
    return fmt::format(
        ".func (.param .b32 result) {}(.param .b32 given) {{ .reg .b32 x, y, r; .reg .b64 d; .reg .pred p;"
        "ld.param.b32 x, [given]; {} st.param.b32 [result], r; ret; }}",
        name, body);
}

TEST(Calls, RecurseToEachLanesOwnDepthAndKeepRegistersAndLocals) {
    const std::string sum = function_of("sum", fmt::format(R"(
        .local .u32 kept; mov.u64 d, kept; cvta.local.u64 d, d; st.u32 [d], x;
        mov.u32 r, 0; setp.eq.u32 p, x, 0; @p bra done;
        sub.u32 y, x, 1; {} ld.u32 y, [d]; add.u32 r, r, y; add.u32 r, r, x; done:)",
                                                           call_of("sum", "y")));
    EXPECT_EQ(results(call_of("sum", "t"), sum), per_thread([](unsigned t) { return t * (t + 1); }));
    EXPECT_EQ(results(call_of("sum", "t") + "activemask.b32 r;", sum), in_all(all_lanes));
}

TEST(Calls, FollowEachLanesPointer) {
    const std::string outside = function_of("twice", "add.u32 r, x, x;") +
                                function_of("square", "mul.lo.u32 r, x, x;") +
                                ".global .u64 table[2] = {twice, square};";
    EXPECT_EQ(
        results(fmt::format(
                    "and.b32 r1, t, 1; mov.u64 d, table; mad.wide.u32 d, r1, 8, d; ld.global.u64 d, [d]; {}",
                    call_of("d", "t", ", shape")),
                outside),
        per_thread([](unsigned t) { return t % 2 == 0 ? 2 * t : t * t; }));
}

TEST(Calls, ReturnToTheirOwnSitesFromABarrier) {
    EXPECT_EQ(results(fmt::format("setp.lt.u32 p, t, 9; @p bra low; {} add.u32 r, r, 100; bra end; low: {}",
                                  call_of("wait", "1"), call_of("wait", "t")),
                      function_of("wait", "barrier.sync 0; mov.u32 r, x;"), 64),
              per_thread([](unsigned t) { return t < 9 ? t : 101; }, 64));
}

TEST(Calls, ReachTheHeapWhichGivesNullWhenItIsFull) {
    const std::string allocate =
        "{{ .param .b64 size; st.param.b64 [size], {}; .param .b64 got; call (got), malloc, (size); "
        "ld.param.b64 d, [got]; }}";
    EXPECT_EQ(
        results(fmt::format(fmt::runtime(allocate), 8) + "st.u32 [d+4], t; ld.u32 r, [d+4]; { .param .b64 "
                                                         "old; st.param.b64 [old], d; call free, (old); }"),
        per_thread([](unsigned t) { return t; }));
    EXPECT_EQ(results(fmt::format(fmt::runtime(allocate), 1U << 20U) + "set.ne.u32.u64 r, d, 0;"),
              per_thread([](unsigned t) { return t < 8 ? ~0U : 0; }));
}

/// `stores` fill in the arguments at `list`.
std::string printed(std::string_view format, std::string_view stores, unsigned threads = 1) {
    std::string bytes;
    for (const char letter : format) bytes += fmt::format("{},", int{letter});
    Rig rig;
    rig.run({fmt::format(R"(.local .align 8 .b8 list[64]; {}
        .param .b64 a; .param .b64 b; .param .b32 c; mov.u64 d, list; cvta.local.u64 d, d;
        st.param.b64 [a], format; st.param.b64 [b], d; call (c), vprintf, (a, b);)",
                         stores),
             fmt::format(".global .b8 format[] = {{{}0}}; .global .b8 word[3] = {{104, 105}};", bytes),
             {threads}});
    return rig.printed;
}

TEST(Printf, FormatsAsTheHostDoes) {
    EXPECT_EQ(printed("%d,", "st.local.u32 [list], t;", 3), "0,1,2,");
    EXPECT_EQ(printed("%-3d|%llx|%c|%+.2f|%5s",
                      "st.local.u32 [list], -1; st.local.u64 [list+8], -2; st.local.u32 [list+16], 65;"
                      "st.local.f64 [list+24], 2.5; st.local.u64 [list+32], word;"),
              "-1 |fffffffffffffffe|A|+2.50|   hi");
    EXPECT_EQ(
        printed("%*u %hhd %.*f", "st.local.v4.u32 [list], {4, 7, 0x1ff, -1}; st.local.f64 [list+16], 0.5;"),
        "   7 -1 0.500000");
    EXPECT_EQ(printed("%s %6p %p", "st.local.u64 [list+8], 16;"), "(null)   0x10 (nil)");
    EXPECT_EQ(printed("100%% %n %y %", ""), "100% %n %y %");
}

}  // namespace
}  // namespace slicebank::gpu::ptx::test
