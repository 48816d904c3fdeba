#include "platform/banks/fixes/declaration.hpp"

#include <algorithm>
#include <random>

#include <gtest/gtest.h>

namespace slicebank::banks {
namespace {

using Numbers = std::vector<std::uint32_t>;

/// The bytes of an element of `a` and then its extents, for a kernel with code on the source's last line.
Numbers shape_of(const std::string& source, std::uint32_t bytes, const std::string& symbol = "k()::a",
                 const std::string& included = "") {
    const auto last = static_cast<unsigned>(std::ranges::count(source, '\n')) + 1;
    const auto found = find_declaration({source, included}, {symbol, "a", 0, bytes}, {last});
    if (!found) return {};
    Numbers numbers = found->extents;
    numbers.insert(numbers.begin(), found->element_bytes);
    return numbers;
}

TEST(Declarations, GiveTypesAndExtents) {
    EXPECT_EQ(shape_of("void k() { __shared__ unsigned short b[3], a[2][8u << 1]; }", 64),
              (Numbers{2, 2, 16}));
    EXPECT_EQ(shape_of("#define N 4 // rows\r\nconst int m = N * 2, n = m + 1;\r\n__shared__ float4 a[m][n];",
                       1152),
              (Numbers{16, 8, 9}));
    EXPECT_EQ(
        shape_of("typedef double real; void k() { __shared__ alignas(16) real a[][64 / sizeof(real)]; }",
                 256),
        (Numbers{8, 4, 8}));
    EXPECT_EQ(shape_of("void k() { extern __shared__ __nv_bfloat16 a[][K + 8]; }", 0, "a", "#define K 64\n"),
              (Numbers{2, 0, 72}));
    EXPECT_EQ(
        shape_of("template <class T, const int R = 1, int C = 2>\nvoid k() { { __shared__ T a[R][C]; } }", 96,
                 "k<unsigned char, 3, 32u>(int*)::a"),
        (Numbers{1, 3, 32}));
}

TEST(Declarations, AreCheckedAndCompletedByTheSizeInThePtx) {
    EXPECT_EQ(shape_of("__shared__ Point a[4][8];", 384), (Numbers{12, 4, 8}));
    EXPECT_EQ(shape_of("__shared__ int a[X][Y];", 1024), (Numbers{4, 0, 0}));
    // As after -DN=16.
    EXPECT_EQ(shape_of("#define N 32\n__shared__ int a[N][N];", 1024), (Numbers{4, 16, 16}));
    EXPECT_EQ(shape_of("__shared__ int a[32][32];", 1024), Numbers{});
    EXPECT_EQ(shape_of("#define N (N + N)\n__shared__ int a[N][4];", 64), (Numbers{4, 4, 4}));
}

TEST(Declarations, AreThoseThatTheKernelSees) {
    EXPECT_EQ(shape_of("void j() { __shared__ int a[2][8]; }\nvoid k() { __shared__ int a[8][2]; }", 64),
              (Numbers{4, 8, 2}));
    EXPECT_EQ(shape_of("__shared__ int a[16];\nvoid j() { __shared__ int a[2][8]; }\nvoid k() {}", 64),
              (Numbers{4, 16}));
    EXPECT_EQ(
        shape_of("/* __shared__ int a[16]; */ #define A __shared__ int a[16];\n\"__shared__ int a[16];\"",
                 64),
        Numbers{});
}

TEST(Declarations, AreSoughtInAnyTextWithoutHarm) {
    const std::vector<std::string> pieces{
        "__shared__ ", "a[",     "a[",   "]", "]",        ";",        ";",  "{",  "}",
        "(",           ")",      "<",    ">", "template", "#define ", "N ", "=",  "const ",
        "typedef ",    "sizeof", "int ", "4", "\n",       "\"",       "/*", "\\", ","};
    std::mt19937 random(1);
    for (int round = 0; round < 20'000; ++round) {
        std::string text;
        for (int i = 0; i < 16; ++i) text += pieces[random() % pieces.size()];
        const Numbers shape = shape_of(text, 64, "k<4>()::a");
        std::uint32_t bytes = 1;
        for (const std::uint32_t number : shape) bytes *= std::max(number, 1U);
        EXPECT_EQ(64 % bytes, 0) << text;
    }
}

}  // namespace
}  // namespace slicebank::banks
