#include "platform/dataflow/hardware/bounds.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "platform/dataflow/hardware/logic.hpp"

namespace slicebank::dataflow {
namespace {

/// For logic that has its extremes where each operand is at an end, or at 0.
Bounds at_corners(const Cell& cell, const std::array<Bounds, 3>& in) {
    const auto marks = [](Bounds of) {
        return std::array{of.least, of.most, std::clamp<Wide>(0, of.least, of.most)};
    };
    const Wire& first = cell.operands.front();
    const Wire& last = cell.operands.back();
    const bool is_square = cell.operands.size() == 2 && first.cell == last.cell && first.lag == last.lag &&
                           (cell.op == Op::multiply || cell.op == Op::small_product);
    return with_logic(cell, [&](auto logic) {
        const Wide start = logic(in[0].least, in[1].least, in[2].least);
        Bounds found{start, start};
        for (const Wide a : marks(in[0])) {
            for (const Wide b : marks(in[1])) {
                for (const Wide c : {in[2].least, in[2].most}) {
                    const Wide result = logic(a, is_square ? a : b, c);
                    found = {std::min(found.least, result), std::max(found.most, result)};
                }
            }
        }
        return found;
    });
}

Bounds results_of(const Cell& cell, const std::array<Bounds, 3>& in) {
    const Format format = cell.format;
    switch (cell.op) {
        case Op::input: return {to_word(cell.range.least, format), to_word(cell.range.most, format)};
        case Op::constant: return {cell.number, cell.number};
        case Op::less:
        case Op::at_most:
        case Op::low_bits: return {0, format.most()};
        case Op::table: return {*std::ranges::min_element(cell.table), *std::ranges::max_element(cell.table)};
        case Op::divide: return {format.least() - 1, format.most() + 1};
        case Op::root: {
            const double radicand = std::ldexp(static_cast<double>(std::max<Wide>(in[0].most, 0)),
                                               2 * format.fraction - cell.operands[0].format.fraction);
            return {0, static_cast<Wide>(std::min(std::sqrt(radicand) + 0x1p-10, 0x1p32))};
        }
        case Op::accumulate: {
            const fpga::Shift cut(format.fraction - cell.operands[0].format.fraction);
            const auto [least, most] = std::pair(cut(in[0].least), cut(in[0].most));
            return {std::min(least, least * cell.number), std::max(most, most * cell.number)};
        }
        default: return at_corners(cell, in);
    }
}

}  // namespace

Bounds bounds_on(const Wire& wire, const std::vector<Bounds>& bounds) {
    // What is fed back may be any word.
    if (wire.cell >= bounds.size()) return {wire.format.least(), wire.format.most()};
    const Bounds word{wire.format.saturate(bounds[wire.cell].least),
                      wire.format.saturate(bounds[wire.cell].most)};
    return wire.lag == 0 ? word : Bounds{std::min<Wide>(word.least, 0), std::max<Wide>(word.most, 0)};
}

std::vector<Bounds> bounds_of(const Netlist& netlist) {
    std::vector<Bounds> bounds;
    for (const Cell& cell : netlist.cells) {
        std::array<Bounds, 3> in{};
        for (std::size_t i = 0; i < cell.operands.size(); ++i) in.at(i) = bounds_on(cell.operands[i], bounds);
        bounds.push_back(results_of(cell, in));
    }
    return bounds;
}

}  // namespace slicebank::dataflow
