// Which lane holds which element, for each form of ldmatrix, mma, wmma and wgmma, as the PTX manual has it.
#include <gmock/gmock.h>

#include "tests/models/gpu/ptx/tensor/matrices.hpp"

namespace slicebank::gpu::ptx::test {
namespace {

using testing::HasSubstr;

/// The halves of shared memory hold their own numbers.
void number_halves(TensorRig& rig) {
    for (std::size_t i = 0; i < 1024; ++i) rig.put(16 * i, 16, i);
}

TEST(Ldmatrix, GivesEachLaneItsPairOfTheRowsThatLanesName) {
    const std::string rows = fill_tile(2048) + "mov.u32 r1, tile; mad.lo.u32 r1, t, 48, r1;";
    TensorRig rig;
    number_halves(rig);
    const auto half = [](unsigned row, unsigned column) { return row * 24 + column; };
    EXPECT_EQ(rig.run(rows + "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {x0, x1, r, x2}, [r1];"),
              per_thread([&](unsigned t) { return half(16 + t / 4, t % 4 * 2) * 0x10001 + 0x10000; }));
    EXPECT_EQ(
        rig.run(
            rows +
            "cvt.u64.u32 d, r1; cvta.shared.u64 d, d; ldmatrix.sync.aligned.m8n8.x2.trans.b16 {x0, r}, [d];"),
        per_thread(
            [&](unsigned t) { return half(8 + t % 4 * 2, t / 4) | half(9 + t % 4 * 2, t / 4) << 16U; }));
    EXPECT_EQ(rig.run(rows + "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {x0}, [r1]; "
                             "movmatrix.sync.aligned.m8n8.trans.b16 r, x0;"),
              rig.run(rows + "ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {r}, [r1];"));
}

TEST(Stmatrix, UndoesLdmatrix) {
    for (const char* trans : {"", ".trans"}) {
        TensorRig rig;
        number_halves(rig);
        rig.run(fill_tile(2048) +
                fmt::format("mov.u32 r1, tile; mad.lo.u32 r1, t, 16, r1;"
                            "ldmatrix.sync.aligned.m8n8.x4{0}.shared.b16 {{x0, x1, x2, x3}}, [r1];"
                            "stmatrix.sync.aligned.m8n8.x4{0}.shared.b16 [r1+1024], {{x0, x1, x2, x3}};",
                            trans) +
                empty_tile(2048));
        for (std::size_t i = 0; i < 1024; ++i)
            ASSERT_EQ(rig.get(16 * i, 16), i >= 512 && i < 768 ? i - 512 : i);
    }
}

TEST(Ldmatrix, ReadsOnlyTheAddressesOfItsRows) {
    const std::string far = "setp.lt.u32 p, t, 8; selp.b32 r1, 0, 0x7001, p; st.shared.b32 [tile], t;";
    EXPECT_EQ(TensorRig().fault_of(far + "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {r}, [r1];"), "");
    EXPECT_THAT(TensorRig().fault_of(far + "ldmatrix.sync.aligned.m8n8.x2.shared.b16 {r, r2}, [r1];"),
                HasSubstr("thread (8,0,0) of block (0,0,0) in kernel test reads 16 bytes misaligned"));
    EXPECT_THAT(TensorRig().fault_of("ldmatrix.sync.aligned.m8n8.x1.b16 {r}, [data];"),
                HasSubstr("outside shared memory"));
}

TEST(MatrixInstructions, WaitForTheWholeWarp) {
    const std::string transpose = "movmatrix.sync.aligned.m8n8.trans.b16 r, t;";
    // Lane 0 spins until the others have gone ahead of it.
    EXPECT_EQ(TensorRig().run("st.shared.b32 [tile], 0; setp.ne.u32 p, t, 0; @p bra on; spin: "
                              "ld.volatile.shared.b32 r1, [tile];"
                              "setp.eq.u32 q, r1, 0; @q bra spin; on: st.volatile.shared.b32 [tile], 1;" +
                              transpose),
              TensorRig().run(transpose));
    EXPECT_THAT(TensorRig().fault_of(transpose, 16), HasSubstr("needs all 32 lanes, with only 0x0000ffff"));
}

struct Form {
    Shape shape;
    std::string a;
    std::string b;
    std::string sum;

    Element of_a() const { return element_named(a).value(); }
    Element of_b() const { return element_named(b).value(); }
    Element of_sum() const { return element_named(sum).value(); }
    std::string size() const { return fmt::format("m{}n{}k{}", shape.m, shape.n, shape.k); }
    const char* operation() const { return a == "b1" ? ".and.popc" : ""; }
};

/// Registers that lie in global memory one after the other, each for all threads.
class RegisterImage {
public:
    RegisterImage(TensorRig& rig, bool wide, unsigned threads = warp_size, unsigned first_byte = 0)
        : rig_(rig), bits_(wide ? 64 : 32), threads_(threads), first_byte_(first_byte) {}

    /// Makes a vector of `count` elements a thread, and returns its text.
    template <class Value>
    std::string add(Element element, unsigned count, Value value_of) {
        const unsigned bits = bits_of(element);
        const unsigned first = std::exchange(next_, next_ + count * bits / bits_);
        for (unsigned i = 0; i < count * threads_; ++i)
            rig_.put(place(first, i / count, i % count * bits), bits,
                     encoded(value_of(i / count, i % count), element));
        return registers(first, next_ - first, letter());
    }

    /// Of the vector that was added last.
    template <class Value>
    void expect(Element element, unsigned count, Value value_of) const {
        const unsigned bits = bits_of(element);
        for (unsigned i = 0; i < count * threads_; ++i) {
            ASSERT_EQ(rig_.get(place(next_ - count * bits / bits_, i / count, i % count * bits), bits),
                      encoded(value_of(i / count, i % count), element))
                << "element " << i % count << " of thread " << i / count;
        }
    }

    std::string around(const std::string& statement) const {
        std::string loads = fmt::format("mad.wide.u32 d2, t, {}, data;", bits_ / 8);
        std::string stores;
        for (unsigned i = 0; i < next_; ++i) {
            loads += fmt::format("ld.global.b{} {}{}, [d2+{}];", bits_, letter(), i, place(i, 0, 0) / 8);
            stores += fmt::format("st.global.b{} [d2+{}], {}{};", bits_, place(i, 0, 0) / 8, letter(), i);
        }
        return loads + statement + stores;
    }

private:
    char letter() const { return bits_ == 64 ? 'y' : 'x'; }
    std::size_t place(unsigned first, unsigned thread, unsigned bit) const {
        return 8 * first_byte_ + ((first + bit / bits_) * threads_ + thread) * bits_ + bit % bits_;
    }

    TensorRig& rig_;
    unsigned bits_;
    unsigned threads_;
    unsigned first_byte_;
    unsigned next_ = 0;
};

int element_of_a(const Matrix& a, const Form& form, unsigned thread, unsigned i) {
    const unsigned share = std::max(32 / bits_of(form.of_a()), 1U);
    const unsigned halves = form.shape.m == 8 ? 1 : 2;
    return a(thread / 32 * 16 + thread % 32 / 4 + i / share % halves * 8,
             (i / share / halves * 4 + thread % 4) * share + i % share);
}

TEST(Mma, MultipliesInEachShapeAndType) {
    std::mt19937 random(2);
    for (const Form& form :
         std::vector<Form>{{{16, 8, 8}, "f16", "f16", "f16"},    {{16, 8, 16}, "f16", "f16", "f16"},
                           {{16, 8, 16}, "f16", "f16", "f32"},   {{16, 8, 8}, "bf16", "bf16", "f32"},
                           {{16, 8, 16}, "bf16", "bf16", "f32"}, {{16, 8, 4}, "tf32", "tf32", "f32"},
                           {{16, 8, 8}, "tf32", "tf32", "f32"},  {{16, 8, 16}, "e5m2", "e4m3", "f16"},
                           {{16, 8, 32}, "e4m3", "e5m2", "f32"}, {{8, 8, 16}, "s8", "u8", "s32"},
                           {{16, 8, 16}, "u8", "s8", "s32"},     {{16, 8, 32}, "s8", "s8", "s32"},
                           {{8, 8, 32}, "s4", "u4", "s32"},      {{16, 8, 32}, "u4", "s4", "s32"},
                           {{16, 8, 64}, "s4", "s4", "s32"},     {{8, 8, 128}, "b1", "b1", "s32"},
                           {{16, 8, 256}, "b1", "b1", "s32"},    {{8, 8, 4}, "f64", "f64", "f64"},
                           {{16, 8, 4}, "f64", "f64", "f64"},    {{16, 8, 16}, "f64", "f64", "f64"}}) {
        const Shape shape = form.shape;
        const std::string opcode = fmt::format("mma.sync.aligned.{0}.row.col.{1}.{2}.{3}.{1}{4}", form.size(),
                                               form.sum, form.a, form.b, form.operation());
        SCOPED_TRACE(opcode);
        const Matrix a(shape.m, shape.k, form.of_a(), random);
        const Matrix b(shape.k, shape.n, form.of_b(), random);
        const Matrix c(shape.m, shape.n, form.of_sum(), random);
        const unsigned share = std::max(32 / bits_of(form.of_a()), 1U);
        TensorRig rig;
        RegisterImage image(rig, form.a == "f64");
        const std::string left = image.add(form.of_a(), shape.m * shape.k / 32, [&](unsigned t, unsigned i) {
            return element_of_a(a, form, t, i);
        });
        const std::string right = image.add(form.of_b(), shape.k / 4, [&](unsigned t, unsigned i) {
            return b((i / share * 4 + t % 4) * share + i % share, t / 4);
        });
        const std::string sums = image.add(form.of_sum(), shape.m / 4, [&](unsigned t, unsigned i) {
            return c(t / 4 + i / 2 * 8, t % 4 * 2 + i % 2);
        });
        rig.run(image.around(fmt::format("{0} {1}, {2}, {3}, {1};", opcode, sums, left, right)));
        image.expect(form.of_sum(), shape.m / 4, [&](unsigned t, unsigned i) {
            return c(t / 4 + i / 2 * 8, t % 4 * 2 + i % 2) + dot(a, b, t / 4 + i / 2 * 8, t % 4 * 2 + i % 2);
        });
    }
}

void expect_four_products(bool a_by_rows, bool b_by_rows, const std::string& sum) {
    std::mt19937 random(3);
    // The products' matrices lie side by side.
    const Matrix a(32, 4, Element::f16, random);
    const Matrix b(4, 32, Element::f16, random);
    const auto first = [](unsigned t) { return t / 4 % 4 * 8; };
    const auto at = [&](unsigned t, unsigned i) { return first(t) + t / 16 * 4 + i; };
    TensorRig rig;
    RegisterImage image(rig, false);
    const std::string left = image.add(Element::f16, 4, [&](unsigned t, unsigned i) {
        return a_by_rows ? a(at(t, t % 4), i) : a(at(t, i), t % 4);
    });
    const std::string right = image.add(Element::f16, 4, [&](unsigned t, unsigned i) {
        return b_by_rows ? b(t % 4, at(t, i)) : b(i, at(t, t % 4));
    });
    const std::string sums =
        image.add(*element_named(sum), 8, [](unsigned t, unsigned i) { return static_cast<int>(t + i); });
    rig.run(image.around(fmt::format("mma.sync.aligned.m8n8k4.{0}.{1}.{2}.f16.f16.{2} {3}, {4}, {5}, {3};",
                                     a_by_rows ? "row" : "col", b_by_rows ? "row" : "col", sum, sums, left,
                                     right)));
    image.expect(*element_named(sum), 8, [&](unsigned t, unsigned i) {
        return static_cast<int>(t + i) +
               (sum == "f16" ? dot(a, b, at(t, t % 4), first(t) + i)
                             : dot(a, b, at(t, (t & 1U) + (i & 2U)), first(t) + (i & 5U) + (t & 2U)));
    });
}

TEST(Mma, MakesVoltasFourProducts) {
    expect_four_products(true, false, "f32");
    expect_four_products(false, true, "f16");
}

/// A matrix in memory, whose lines are 64 bytes longer than they need be.
struct Stored {
    std::size_t first_byte;
    Element element;
    unsigned rows;
    unsigned columns;
    bool by_rows;

    unsigned stride() const { return (by_rows ? columns : rows) + 512 / bits_of(element); }
    const char* layout() const { return by_rows ? "row" : "col"; }
    std::size_t bit_of(unsigned i) const {
        return 8 * first_byte + std::size_t{by_rows ? i / columns * stride() + i % columns
                                                    : i % columns * stride() + i / columns} *
                                    bits_of(element);
    }
    void put(TensorRig& rig, const Matrix& matrix) const {
        for (unsigned i = 0; i < rows * columns; ++i)
            rig.put(bit_of(i), bits_of(element), encoded(matrix.values[i], element));
    }
};

void expect_wmma(const Form& form, bool turned, bool in_shared) {
    std::mt19937 random(4);
    const auto [m, n, k] = form.shape;
    const bool turns_factors = turned && bits_of(form.of_a()) >= 8;
    const std::array places{
        Stored{0, form.of_a(), m, k, !turns_factors}, Stored{4096, form.of_b(), k, n, turns_factors},
        Stored{8192, form.of_sum(), m, n, turned}, Stored{12288, form.of_sum(), m, n, !turned}};
    const std::array matrices{Matrix(m, k, form.of_a(), random), Matrix(k, n, form.of_b(), random),
                              Matrix(m, n, form.of_sum(), random)};
    TensorRig rig(80);
    const unsigned held = form.a == "f64" ? 64 : 32;
    const std::string base = in_shared ? "tile" : "data";
    const std::string space = in_shared ? ".shared" : "";
    std::array<std::string, 4> fragments;
    std::array<std::string, 4> accesses;
    for (unsigned i = 0; i < 4; ++i) {
        const Stored& place = places.at(i);
        if (i < 3) place.put(rig, matrices.at(i));
        const unsigned count =
            i < 2 && form.a == "f16" ? 8 : place.rows * place.columns * bits_of(place.element) / 32 / held;
        fragments.at(i) = registers(i * (held == 64 ? 2 : 8), count, held == 64 ? 'y' : 'x');
        const std::string address = fmt::format("[{}+{}]", base, place.first_byte);
        accesses.at(i) =
            fmt::format("wmma.{}.{}.sync.aligned.{}.{}{}.{} {}, {}, {};", i < 3 ? "load" : "store", "abcd"[i],
                        place.layout(), form.size(), space, i < 2 ? form.a : form.sum,
                        i < 3 ? fragments.at(i) : address, i < 3 ? address : fragments.at(i), place.stride());
    }
    const std::string product =
        fmt::format("wmma.mma{0}.sync.aligned.{1}.{2}.{3}.{4}{5}.{4} {6}, {7}, {8}, {9};", form.operation(),
                    places[0].layout(), places[1].layout(), form.size(), form.sum,
                    form.a == "f16" ? "" : "." + form.a + "." + form.b, fragments[3], fragments[0],
                    fragments[1], fragments[2]);
    SCOPED_TRACE(accesses[0] + product);
    const std::string body = accesses[0] + accesses[1] + accesses[2] + product + accesses[3];
    rig.run(in_shared ? fill_tile(16384) + body + empty_tile(16384) : body);
    for (unsigned i = 0; i < m * n; ++i) {
        ASSERT_EQ(rig.get(places[3].bit_of(i), bits_of(form.of_sum())),
                  encoded(matrices[2].values[i] + dot(matrices[0], matrices[1], i / n, i % n), form.of_sum()))
            << "element " << i;
    }
}

TEST(Wmma, LoadsMultipliesAndStoresInEachShapeTypeLayoutAndSpace) {
    std::vector<Form> forms{{{16, 16, 8}, "tf32", "tf32", "f32"},
                            {{8, 8, 4}, "f64", "f64", "f64"},
                            {{8, 8, 32}, "s4", "s4", "s32"},
                            {{8, 8, 128}, "b1", "b1", "s32"}};
    for (const Shape shape : {Shape{16, 16, 16}, {32, 8, 16}, {8, 32, 16}})
        forms.insert(forms.end(), {{shape, "f16", "f16", "f16"},
                                   {shape, "f16", "f16", "f32"},
                                   {shape, "bf16", "bf16", "f32"},
                                   {shape, "u8", "u8", "s32"}});
    for (const Form& form : forms) {
        for (unsigned variant = 0; variant < 4; ++variant)
            expect_wmma(form, bit(variant, 0), bit(variant, 1));
    }
}

TEST(Wmma, HasTheFragmentsThatWereMeasured) {
    TensorRig rig;
    number_halves(rig);
    const auto fragment = [&](const char* matrix, unsigned reg) {
        return rig.run(
            fmt::format("wmma.load.{}.sync.aligned.row.m16n16k16.f16 {}, [data]; and.b32 r, x{}, 0xffff;",
                        matrix, registers(0, 8), reg));
    };
    for (unsigned reg = 0; reg < 8; ++reg) {
        EXPECT_EQ(fragment("a", reg), per_thread([&](unsigned t) {
                      return (t / 4 + reg % 2 * 8) * 16 + t % 4 * 2 + reg / 2 % 2 * 8;
                  }));
        EXPECT_EQ(fragment("b", reg), per_thread([&](unsigned t) {
                      return (t % 4 * 2 + reg % 2 * 8) * 16 + t / 4 + reg / 2 % 2 * 8;
                  }));
    }
}

TEST(Wmma, TakesAMatrixWithoutAStrideToBePacked) {
    TensorRig rig;
    number_halves(rig);
    for (const auto& [matrix, stride] : {std::pair{"a.sync.aligned.row", ", 16"},
                                         {"a.sync.aligned.col", ", 32"},
                                         {"b.sync.aligned.row", ", 8"},
                                         {"b.sync.aligned.col", ", 16"}}) {
        const std::string load = fmt::format("wmma.load.{}.m32n8k16.f16 {}, [data]", matrix, registers(0, 8));
        EXPECT_EQ(rig.run(load + "; mov.b32 r, x7;"), rig.run(load + stride + "; mov.b32 r, x7;")) << matrix;
    }
}

/// A matrix of wgmma in one of the manual's canonical layouts. `span` is 16 without a swizzle.
struct Canonical {
    unsigned start;
    unsigned span;
    bool transposed;
    /// The swizzle's pattern starts that many times 128 bytes late, and the matrix with it.
    unsigned base_offset;
    static constexpr unsigned leading = 4096;
    static constexpr unsigned stride = 1024;

    unsigned leading_offset() const { return span == 16 ? 128 : transposed ? 2 * stride : leading; }

    std::uint64_t descriptor() const {
        const std::uint64_t mode = span == 16 ? 0 : span == 128 ? 1 : span == 64 ? 2 : 3;
        return (start + 128 * base_offset) >> 4U | std::uint64_t{leading_offset() >> 4U} << 16U |
               std::uint64_t{stride >> 4U} << 32U | std::uint64_t{base_offset} << 49U | mode << 62U;
    }

    void put(TensorRig& rig, unsigned mn, unsigned k, Element element, int value) const {
        const unsigned bits = bits_of(element);
        unsigned offset = mn % 8 * span + mn / 8 * stride +
                          k * bits / 128 * (span == 16 ? leading_offset() : 16) + k * bits / 8 % 16;
        if (transposed && span == 16)
            offset = mn % 8 * 2 + mn / 8 * stride + k % 8 * 16 + k / 8 * leading_offset();
        if (transposed && span != 16)
            offset = mn * 2 % span + mn * 2 / span * leading_offset() + k % 8 * span + k / 8 * stride;
        offset += start;
        offset ^= offset >> 3U & (span - 16);
        rig.put(8 * (offset + 128 * base_offset) + k * bits % 8, bits, encoded(value, element));
    }
};

void expect_wgmma(const Form& form, unsigned span, bool transposed, bool a_in_registers,
                  unsigned base_offset = 0) {
    std::mt19937 random(5);
    const Shape shape = form.shape;
    const Matrix a(64, shape.k, form.of_a(), random);
    const Matrix b(shape.k, shape.n, form.of_b(), random);
    // A row of 128 bytes holds four steps along k, of which this is the second.
    const unsigned step = span == 128 && !transposed ? 32 : 0;
    const Canonical left{step, span, transposed, base_offset};
    const Canonical right{8192 + step, span, transposed, base_offset};
    TensorRig rig;
    for (unsigned i = 0; i < 64 * shape.k; ++i)
        left.put(rig, i / shape.k, i % shape.k, form.of_a(), a.values[i]);
    for (unsigned i = 0; i < shape.k * shape.n; ++i)
        right.put(rig, i % shape.n, i / shape.n, form.of_b(), b.values[i]);
    RegisterImage image(rig, false, 128, 16384);
    const std::string in_registers = image.add(
        form.of_a(), shape.k / 2, [&](unsigned t, unsigned i) { return element_of_a(a, form, t, i); });
    const std::string sums = image.add(form.of_sum(), shape.n / 2,
                                       [](unsigned /*t*/, unsigned i) { return static_cast<int>(i + 1); });
    const bool is_floating = !is_integer(form.of_a());
    std::string choices = is_floating ? ", 1, -1" : "";
    for (unsigned i = a_in_registers ? 1 : 0; i < 2 && bits_of(form.of_a()) == 16; ++i)
        choices += transposed ? ", 1" : ", 0";
    const std::string product = fmt::format("wgmma.mma_async.sync.aligned.{}.{}.{}.{}{} {}, {}, {}, {}{};",
                                            form.size(), form.sum, form.a, form.b, form.operation(), sums,
                                            a_in_registers ? in_registers : std::to_string(left.descriptor()),
                                            right.descriptor(), a_in_registers ? 0 : 1, choices);
    SCOPED_TRACE(product);
    rig.run(fill_tile(16384, 128) +
                image.around("wgmma.fence.sync.aligned;" + product +
                             "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"),
            128);
    image.expect(form.of_sum(), shape.n / 2, [&](unsigned t, unsigned i) {
        return (a_in_registers ? 0 : static_cast<int>(i + 1)) +
               (is_floating ? -1 : 1) *
                   dot(a, b, t / 32 * 16 + t % 32 / 4 + i / 2 % 2 * 8, i / 4 * 8 + t % 4 * 2 + i % 2);
    });
}

TEST(Wgmma, ReadsEachCanonicalLayout) {
    for (const unsigned span : {16U, 32U, 64U, 128U}) {
        for (const bool transposed : {false, true})
            expect_wgmma({{64, 40, 16}, "f16", "f16", "f32"}, span, transposed, false);
    }
}

TEST(Wgmma, StartsItsSwizzleAtTheBaseOffset) {
    expect_wgmma({{64, 16, 16}, "f16", "f16", "f32"}, 128, false, false, 3);
}

TEST(Wgmma, NegatesEachFactorOnItsOwn) {
    const auto sum_of_ones = [](const char* scales) {
        const std::string body = fmt::format(
            "mov.u32 r1, tile; mad.lo.u32 r1, t, 4, r1; st.shared.b32 [r1], 0x3c003c00; bar.sync 0;"
            "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {{r, x1, x2, x3}}, 0, 0, 0, {}, 0, 0;"
            "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;",
            scales);
        return std::bit_cast<float>(TensorRig().run(body, 128).front());
    };
    EXPECT_EQ(sum_of_ones("-1, 1"), -16);
    EXPECT_EQ(sum_of_ones("-1, -1"), 16);
}

TEST(Wgmma, MultipliesEachType) {
    for (const Form& form : std::vector<Form>{{{64, 16, 16}, "f16", "f16", "f16"},
                                              {{64, 8, 16}, "bf16", "bf16", "f32"},
                                              {{64, 16, 8}, "tf32", "tf32", "f32"},
                                              {{64, 16, 32}, "e4m3", "e5m2", "f32"},
                                              {{64, 16, 32}, "s8", "u8", "s32"},
                                              {{64, 8, 256}, "b1", "b1", "s32"}}) {
        for (const bool a_in_registers : {false, true}) expect_wgmma(form, 128, false, a_in_registers);
    }
}

TEST(Wgmma, WaitsForTheOtherWarpsOfItsGroup) {
    // The last warp comes late, and the first then spoils the matrix.
    const std::string body =
        "shl.b32 r1, t, 2; mov.u32 r2, tile; add.s32 r1, r1, r2; st.shared.b32 [r1], 0x3c003c00; bar.sync 0;"
        "shr.u32 r2, t, 5; mul.lo.u32 r2, r2, 50; late: sub.s32 r2, r2, 1; setp.gt.s32 p, r2, 0; @p bra late;"
        "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {r, x1, x2, x3}, 0, 0, 0, 1, 1, 0, 0;"
        "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; st.shared.b32 [r1], 0;";
    EXPECT_EQ(TensorRig().run(body, 128), in_all(0x4180'0000, 128));
    EXPECT_THAT(TensorRig().fault_of(body, 64), HasSubstr("has only 2 of its 4 warps"));
}

}  // namespace
}  // namespace slicebank::gpu::ptx::test
