// Random kernels give the same results and count the same instructions, with the back end and without.
#include <random>

#include <gtest/gtest.h>

#include "tests/models/gpu/ptx/rig.hpp"

namespace slicebank::gpu::ptx::test {
namespace {

/// Writes integer code on `variables` registers, in which each thread has 16 words of shared memory and 16 of
/// global memory to itself.
class Author {
public:
    Author(std::uint32_t seed, unsigned variables) : dice_(seed), variables_(variables) {}

    std::string kernel() {
        std::string text = fmt::format(
            ".reg .b32 v<{}>, mine; .reg .b64 far; .shared .align 16 .b8 tile[2048];\n"
            "mov.u32 mine, tile; mad.lo.u32 mine, t, 64, mine; mad.wide.u32 far, t, 64, base;\n",
            variables_);
        for (unsigned i = 0; i < 16; ++i) text += fmt::format("st.shared.u32 [mine+{}], t;\n", 4 * i);
        for (unsigned i = 0; i < variables_; ++i) {
            const unsigned addend = below(9);
            text += fmt::format("mad.lo.u32 v{}, t, {}, {};\n", i, below(3), addend);
        }
        text += statements(0);
        for (unsigned i = 0; i < variables_; ++i) text += fmt::format("mad.lo.u32 r, r, 31, v{};\n", i);
        for (unsigned i = 0; i < 16; ++i)
            text += fmt::format(
                "ld.shared.u32 r0, [mine+{}]; ld.global.u32 r1, [far+{}]; mad.lo.u32 r, r, 31, r0; xor.b32 "
                "r, r, r1;\n",
                4 * i, 1024 + 4 * i);
        return text;
    }

private:
    unsigned below(unsigned limit) { return static_cast<unsigned>(dice_() % limit); }
    const char* one_of(std::initializer_list<const char*> words) {
        return words.begin()[below(static_cast<unsigned>(words.size()))];
    }
    std::string variable() { return fmt::format("v{}", below(variables_)); }
    std::string source() {
        return below(3) == 0 ? std::to_string(static_cast<int>(below(9)) - 2) : variable();
    }

    std::string comparison() {
        const char* relation = one_of({"lt.s32", "ge.u32", "ne.s32"});
        const std::string left = variable();
        return fmt::format("setp.{} c, {}, {};\n", relation, left, source());
    }

    std::string simple() {
        const std::string d = variable();
        const std::string a = variable();
        const std::string b = source();
        const unsigned offset = 4 * below(8);
        switch (below(12)) {
            case 0: return fmt::format("mov.u32 {}, {};", d, b);
            case 1: return fmt::format("mad.lo.u32 {}, {}, {}, {};", d, a, b, variable());
            case 2:
                return fmt::format(
                    "{{ .reg .b32 x, y; add.s32 x, {1}, {3}; shl.b32 y, x, 2; shl.b32 x, {1}, 2; mad.lo.u32 "
                    "{0}, x, {2}, y; }}",
                    d, a, b, offset);
            case 3: return fmt::format("ld.shared.u32 {}, [mine+{}];", d, offset);
            case 4: return fmt::format("st.shared.u32 [mine+{}], {};", offset, a);
            case 5:
                return fmt::format(
                    "{{ .reg .b32 x; and.b32 x, {}, 28; add.s32 x, x, mine; add.s32 x, x, 4; ld.shared.u32 "
                    "{}, [x+{}]; }}",
                    a, d, offset);
            case 6:
                return fmt::format("{{ .reg .b64 x; add.s64 x, far, 1024; st.global.u32 [x+{}], {}; }}",
                                   offset, a);
            case 7: return fmt::format("ld.u32 {}, [far+{}];", d, 1024 + offset);
            case 8:
                return fmt::format("{{ .reg .pred c; {} @c add.s32 {}, {}, {}; }}", comparison(), d, a, b);
            default:
                return fmt::format(
                    "{} {}, {}, {};",
                    one_of({"add.s32", "add.s32", "sub.s32", "mul.lo.s32", "xor.b32", "min.s32"}), d, a, b);
        }
    }

    // NOLINTBEGIN(misc-no-recursion): as code nests

    /// Its counter starts from a constant or from the thread's number, and may wrap round.
    std::string loop(unsigned depth) {
        const unsigned label = labels_++;
        const int step = (below(2) == 0 ? 1 : -1) * static_cast<int>(1 + below(4));
        const int first = static_cast<int>(below(80)) - 40;
        const int bound = first + step * static_cast<int>(1 + below(depth == 0 ? 20 : 6));
        const std::string start =
            below(2) == 0 ? fmt::format("mov.u32 i, {};", first)
                          : fmt::format("and.b32 i, t, 7; mad.lo.s32 i, i, {}, {};", -step, first);
        const bool inverted = below(2) == 0;
        const char* relation = below(3) == 0 ? (inverted ? "eq" : "ne")
                               : step > 0    ? (inverted ? "ge" : "le")
                                             : (inverted ? "lt" : "gt");
        const std::string body = statements(depth + 1);
        const std::string end =
            inverted ? fmt::format("@c bra E{0}; bra L{0}; E{0}:", label) : fmt::format("@c bra L{};", label);
        return fmt::format(
            "{{ .reg .b32 i; .reg .pred c; {0}\nL{1}: {2} add.s32 {3}, {3}, i; add.s32 i, i, {4}; "
            "setp.{5}.s32 c, i, {6}; {7} }}",
            start, label, body, variable(), step, relation, bound, end);
    }

    std::string choice(unsigned depth) {
        const unsigned label = labels_++;
        std::string text = "{ .reg .pred c; " + comparison();
        text += fmt::format("@c bra L{}; {}", label, statements(depth + 1));
        return text + (below(2) == 0
                           ? fmt::format("L{}: }}", label)
                           : fmt::format("bra E{0}; L{0}: {1} E{0}: }}", label, statements(depth + 1)));
    }

    std::string statements(unsigned depth) {
        std::string text;
        for (unsigned left = 1 + below(depth == 0 ? 16 : 6); left > 0; --left) {
            const unsigned kind = below(depth == 0 ? 5 : 14);
            text += depth > 2 || kind > 1 ? simple() : kind == 0 ? loop(depth) : choice(depth);
            text += '\n';
            if (depth == 0 && below(8) == 0)
                text += fmt::format("shfl.sync.bfly.b32 {0}, {0}, 1, 31, -1;\n", variable());
        }
        return text;
    }

    // NOLINTEND(misc-no-recursion)

    std::mt19937 dice_;
    unsigned variables_;
    unsigned labels_ = 0;
};

TEST(Equivalence, TheBackEndChangesNoResultAndNoCountOfRandomKernels) {
    unsigned spilling = 0;
    unsigned shorter = 0;
    for (std::uint32_t seed = 0; seed < 600; ++seed) {
        const std::string body = Author(seed, seed % 4 == 0 ? 24 : 4).kernel();
        Rig plain;
        Rig machine;
        machine.target = {.generation = std::array{2U, 8U, 9U}.at(seed % 3),
                          .registers_per_thread = seed % 8 == 0 ? 20U : 255U};
        ASSERT_EQ(machine.run({body}), plain.run({body})) << "seed " << seed << "\n" << body;
        ASSERT_EQ(machine.thread_instructions, plain.thread_instructions) << "seed " << seed << "\n" << body;
        spilling += machine.module.value().find_kernel("test")->machine_registers.spilled_bytes > 0 ? 1U : 0U;
        shorter += machine.steps < plain.steps ? 1U : 0U;
    }
    EXPECT_GT(spilling, 20U);
    EXPECT_GT(shorter, 300U);
}

TEST(Equivalence, TheBackEndTellsApartWhatSharesAMnemonic) {
    for (const char* body :
         {"add.s32 r1, t, 0xfff0; add.u16x2 r, r1, 0x10001;",
          "add.s32 r1, t, 0xfff0; add.s16x2 r2, t, t; add.s16x2 r3, r1, t; xor.b32 r, r2, r3;",
          "cvt.rn.f32.u32 r1, t; min.f32 r2, r1, 9.0; min.f32 r3, r1, 9.0, 0.0; sub.f32 r, r2, r3;"}) {
        Rig machine;
        machine.target = {.generation = 12};
        EXPECT_EQ(machine.run({body}), results(body)) << body;
    }
}

}  // namespace
}  // namespace slicebank::gpu::ptx::test
