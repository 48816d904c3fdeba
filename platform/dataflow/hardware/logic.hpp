// The cells whose result takes no clock: adders, comparators, multiplexers and tables. A product is
// here for its value alone, unless it is a small one.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "platform/dataflow/hardware/netlist.hpp"

namespace slicebank::dataflow {

/// Calls `use` with the cell's logic, as a function from three words to a Wide, and returns what that does.
template <class Use>
auto with_logic(const Cell& cell, Use use) {
    const bool compares = cell.op == Op::less || cell.op == Op::at_most;
    const auto aligning = [&](std::size_t operand) {
        const int fraction = compares ? static_cast<int>(cell.number) : cell.format.fraction;
        return fpga::Shift(operand < cell.operands.size() ? fraction - cell.operands[operand].format.fraction
                                                          : 0);
    };
    const fpga::Shift x = aligning(0);
    const fpga::Shift y = aligning(1);
    const fpga::Shift z = aligning(2);
    switch (cell.op) {
        case Op::input: return use([](Wide a, Wide /*b*/, Wide /*c*/) { return a; });
        case Op::add: return use([=](Wide a, Wide b, Wide /*c*/) { return x(a) + y(b); });
        case Op::subtract: return use([=](Wide a, Wide b, Wide /*c*/) { return x(a) - y(b); });
        case Op::minimum: return use([=](Wide a, Wide b, Wide /*c*/) { return std::min(x(a), y(b)); });
        case Op::maximum: return use([=](Wide a, Wide b, Wide /*c*/) { return std::max(x(a), y(b)); });
        case Op::absolute: return use([=](Wide a, Wide /*b*/, Wide /*c*/) { return x(std::abs(a)); });
        case Op::select: return use([=](Wide a, Wide b, Wide c) { return a != 0 ? y(b) : z(c); });
        case Op::multiply:
        case Op::small_product:
            return use([cut = fpga::Shift(cell.format.fraction - cell.operands[0].format.fraction -
                                          cell.operands[1].format.fraction)](Wide a, Wide b, Wide /*c*/) {
                return cut(a * b);
            });
        case Op::less:
        case Op::at_most:
            return use([=, equal = Wide{cell.op == Op::at_most ? 1 : 0}](Wide a, Wide b, Wide /*c*/) {
                return Wide{x(a) < y(b) + equal ? 1 : 0};
            });
        case Op::low_bits:
            return use([mask = cell.format.most()](Wide a, Wide /*b*/, Wide /*c*/) { return a & mask; });
        case Op::table:
            return use([&cell](Wide a, Wide /*b*/, Wide /*c*/) {
                const Wide entry =
                    std::clamp<Wide>((a >> cell.step_bits) - cell.number, 0, std::ssize(cell.table) - 1);
                return Wide{cell.table[static_cast<std::size_t>(entry)]};
            });
        default: throw std::logic_error("this cell has more than logic");
    }
}

}  // namespace slicebank::dataflow
