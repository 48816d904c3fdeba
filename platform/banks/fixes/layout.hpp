// The ways in which an array's elements can be laid out. See docs/fixes.md.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "models/gpu/banks/rules.hpp"

namespace slicebank::banks {

/// An array as its kernel indexes it. One with a single index has a single row.
struct Shape {
    std::uint32_t element_bytes = 1;
    std::uint32_t columns = 1;
    std::uint32_t rows = 1;
    /// Of three or more indices: the values that the last but one takes. Otherwise `rows`.
    std::uint32_t plane_rows = 1;
    /// The values that the index before that takes, if there is one and they are known.
    std::uint32_t planes = 1;

    std::uint32_t bytes() const { return element_bytes * columns * rows; }
};

/// Where each element of a row goes, and how long the rows become.
struct Layout {
    /// After `every` elements, that many stay free.
    struct Gap {
        std::uint32_t every;
        std::uint32_t elements;
    };

    /// An array's last three indices.
    enum class Index : std::uint8_t { plane, row, column };

    /// The column is XORed with `index / divisor % modulus * unit`. All three are powers of two.
    struct Xor {
        Index index;
        std::uint32_t divisor;
        std::uint32_t modulus;
        std::uint32_t unit;
    };

    /// Elements that stay free at the end of each row.
    std::uint32_t padding = 0;
    std::vector<Gap> gaps;
    std::vector<Xor> xors;

    /// `row` counts through all indices but the last.
    std::uint32_t column_of(const Shape& shape, std::uint32_t row, std::uint32_t column) const;

    bool reads(Index index) const;
    /// The elements that a row takes.
    std::uint32_t pitch(const Shape& shape) const;
    std::uint32_t extra_bytes(const Shape& shape) const;

    /// The widest access, of up to 16 bytes, that stays aligned and in one piece.
    unsigned widest_kept(const Shape& shape) const;

    /// Whether a compiler can still tell that neighbours in a row are neighbours. It cannot once it has to
    /// follow a column's upper bits.
    bool is_transparent() const;
};

// Each gives `base` with one more term. `period` is the bytes after which the banks repeat.

/// `strides` are distances, in elements, after which a gap is worth trying besides the powers of two.
std::vector<Layout> paddings(const Layout& base, const Shape& shape, unsigned period,
                             const std::set<std::uint32_t>& strides);
std::vector<Layout> swizzles(const Layout& base, const Shape& shape, unsigned period);

}  // namespace slicebank::banks
