#include "platform/banks/fixes/layout.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "models/core/rounding.hpp"

namespace slicebank::banks {
namespace {

constexpr std::uint32_t widest_access = 16;

/// The fewest elements that make whole words. To move by less changes no bank.
std::uint32_t least_step(const Shape& shape) {
    return gpu::word_bytes / std::gcd(shape.element_bytes, gpu::word_bytes);
}

/// The fewest elements that lead back to the same bank.
std::uint32_t elements_of_period(const Shape& shape, unsigned period) {
    return period / std::gcd(shape.element_bytes, period);
}

}  // namespace

std::uint32_t Layout::column_of(const Shape& shape, std::uint32_t row, std::uint32_t column) const {
    std::uint32_t moved = column;
    for (const Gap& gap : gaps) moved += column / gap.every * gap.elements;
    for (const Xor& term : xors) {
        std::uint32_t index = column;
        if (term.index == Index::row) index = row % shape.plane_rows;
        if (term.index == Index::plane) index = row / shape.plane_rows % shape.planes;
        moved ^= (index >> std::countr_zero(term.divisor) & (term.modulus - 1)) * term.unit;
    }
    return moved;
}

bool Layout::reads(Index index) const {
    return std::ranges::count(xors, index, &Xor::index) > 0;
}

std::uint32_t Layout::pitch(const Shape& shape) const {
    std::uint32_t elements = shape.columns + padding;
    for (const Gap& gap : gaps) elements += divide_up(shape.columns, gap.every) * gap.elements;
    for (const Xor& term : xors) elements = round_up(elements, term.modulus * term.unit);
    if (shape.rows > 1) return elements;
    // What follows the array keeps its alignment.
    return shape.columns +
           round_up(elements - shape.columns, widest_access / std::gcd(shape.element_bytes, widest_access));
}

std::uint32_t Layout::extra_bytes(const Shape& shape) const {
    return (pitch(shape) - shape.columns) * shape.rows * shape.element_bytes;
}

unsigned Layout::widest_kept(const Shape& shape) const {
    std::uint32_t together = shape.rows > 1 ? std::gcd(shape.columns, pitch(shape)) : 0;
    for (const Gap& gap : gaps) together = std::gcd(together, std::gcd(gap.every, gap.elements));
    for (const Xor& term : xors) together = std::gcd(together, term.unit);
    return std::gcd(together * shape.element_bytes, widest_access);
}

bool Layout::is_transparent() const {
    return gaps.empty() && !reads(Index::column);
}

std::vector<Layout> paddings(const Layout& base, const Shape& shape, unsigned period,
                             const std::set<std::uint32_t>& strides) {
    const std::uint32_t step = least_step(shape);
    const std::uint32_t cycle = elements_of_period(shape, period);
    std::vector<Layout> all;
    for (std::uint32_t padding = step; shape.rows > 1 && base.padding == 0 && padding < cycle;
         padding += step)
        all.emplace_back(base).padding = padding;

    std::set<std::uint32_t> distances = strides;
    for (std::uint32_t every = 2 * step; every < shape.columns; every *= 2) distances.insert(every);
    for (const Layout::Gap& gap : base.gaps) distances.erase(gap.every);
    for (const std::uint32_t every : distances) {
        if (every >= shape.columns) break;
        for (std::uint32_t free = step; free < cycle && free <= every;
             free += strides.contains(every) ? step : free)
            all.emplace_back(base).gaps.push_back({every, free});
    }
    return all;
}

std::vector<Layout> swizzles(const Layout& base, const Shape& shape, unsigned period) {
    const std::uint32_t span = std::min(elements_of_period(shape, period), std::bit_ceil(shape.columns));
    std::vector<Layout> all;
    const auto add = [&](Layout::Index index, std::uint32_t values) {
        for (std::uint32_t unit = least_step(shape); unit < span; unit *= 2) {
            for (std::uint32_t modulus = 2; modulus * unit <= span; modulus *= 2) {
                // Of the column, it reads only bits above those that it changes, so no two columns meet.
                std::uint32_t divisor = index == Layout::Index::column ? modulus * unit : 1;
                // Each bit that it reads must vary.
                for (; divisor * modulus / 2 < values; divisor *= 2)
                    all.emplace_back(base).xors.push_back({index, divisor, modulus, unit});
            }
        }
    };
    add(Layout::Index::row, shape.plane_rows);
    add(Layout::Index::column, shape.columns);
    add(Layout::Index::plane, shape.planes);
    return all;
}

}  // namespace slicebank::banks
