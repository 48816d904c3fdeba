#include "platform/dataflow/hardware/size.hpp"

#include <algorithm>

#include "models/core/rounding.hpp"
#include "models/fpga/arithmetic/multiplier.hpp"
#include "platform/dataflow/hardware/synthesis.hpp"

namespace slicebank::dataflow {
namespace {

std::uint64_t luts_as_written(const Cell& cell) {
    constexpr std::uint64_t bits_in_lut = 64;
    const std::uint64_t bits = cell.format.bits();
    const std::uint64_t digits = cell.format.digits;
    const std::uint64_t first = cell.operands.front().format.bits();
    const std::uint64_t last = cell.operands.back().format.bits();
    const std::uint64_t comparator = divide_up(std::max(first, last), 2);
    const std::uint64_t saturation = bits;
    switch (cell.op) {
        case Op::add:
        case Op::subtract: return bits + saturation;
        case Op::accumulate: return 2 * bits + saturation;
        case Op::multiply: return saturation;
        // A stage of a divider or a root is a subtractor and a multiplexer.
        case Op::divide: return first + last + 2 * digits * (last + 1) + bits + saturation;
        case Op::root: return first + digits * (digits + 5) + saturation;
        case Op::less:
        case Op::at_most: return comparator;
        case Op::minimum:
        case Op::maximum: return comparator + bits;
        case Op::table: return bits * divide_up(cell.table.size(), bits_in_lut);
        case Op::low_bits: return 0;
        default: return bits;
    }
}

}  // namespace

Size size_of(const Netlist& netlist) {
    Size size;
    for (const Cell& cell : netlist.cells) {
        if (cell.op == Op::constant) continue;
        size.register_bits += std::uint64_t{cell.format.bits()} * cell.register_stages;
        size.widest_word = std::max(size.widest_word, cell.format.bits());
        if (cell.operands.empty()) continue;
        ++size.operators;
        size.luts += luts_as_written(cell);
        if (cell.op == Op::multiply)
            size.dsp_slices += fpga::Multiplier::slices(cell.operands[0].format, cell.operands[1].format);
    }
    if (netlist.style == Style::as_written) return size;
    const Footprint footprint = footprint_of(netlist);
    size.luts = footprint.logic_luts;
    size.memory_luts = footprint.memory_luts;
    size.ram_blocks = footprint.ram_blocks;
    size.register_bits = footprint.line_flip_flops + footprint.operator_flip_flops;
    return size;
}

}  // namespace slicebank::dataflow
