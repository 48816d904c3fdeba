#include "platform/banks/fixes/layout.hpp"

#include <gtest/gtest.h>

#include "platform/banks/fixes/search.hpp"

namespace slicebank::banks {
namespace {

bool keeps_whole(const Layout& layout, const Shape& shape, unsigned bytes) {
    const std::uint32_t elements = bytes / shape.element_bytes;
    for (std::uint32_t i = 0; i < shape.rows * shape.columns; ++i) {
        const std::uint32_t row = i / shape.columns;
        const auto place = [&](std::uint32_t column) {
            return row * layout.pitch(shape) + layout.column_of(shape, row, column);
        };
        const std::uint32_t column = i % shape.columns;
        const std::uint32_t first = place(column - column % elements);
        if (first % elements != 0 || place(column) != first + column % elements) return false;
    }
    return true;
}

TEST(Layouts, KnowTheWidestAccessThatStaysAlignedAndWhole) {
    constexpr Shape shape{4, 64, 8, 4, 2};
    for (const std::vector<Layout>& layouts : {swizzles({}, shape, 128), paddings({}, shape, 128, {})}) {
        EXPECT_GT(layouts.size(), 10);
        for (const Layout& layout : layouts) {
            const unsigned widest = layout.widest_kept(shape);
            EXPECT_TRUE(keeps_whole(layout, shape, widest));
            EXPECT_TRUE(widest == 16 || !keeps_whole(layout, shape, 2 * widest));
        }
    }
}

TEST(Layouts, SwizzleByTheLastIndexButOne) {
    Layout by_row;
    by_row.xors.push_back({Layout::Index::row, 1, 4, 1});
    // Two lanes read column 0 of `float a[2][3][32]`, in the first row and in another.
    const auto excessive_with = [&](std::uint32_t plane, std::uint32_t row) {
        Problem problem{.shape = {4, 32, 6, 3, 2}, .lines = 1};
        const gpu::SharedRequest request{.addresses = {0, 128 * (3 * plane + row)}, .lanes = 3};
        problem.probes.push_back({request, gpu::ptx::AtomicForm::native, 0, 4, 1, {}, 0});
        return try_layout(problem, by_row, Fusion::lost).total.excessive;
    };
    EXPECT_EQ(excessive_with(1, 0), 1);
    EXPECT_EQ(excessive_with(1, 1), 0);
}

}  // namespace
}  // namespace slicebank::banks
