#include "platform/dataflow/hardware/synthesis.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "models/core/rounding.hpp"
#include "models/fpga/arithmetic/multiplier.hpp"
#include "platform/dataflow/hardware/bounds.hpp"
#include "platform/dataflow/hardware/delay_line.hpp"

namespace slicebank::dataflow {
namespace {

class Estimate {
public:
    explicit Estimate(const Netlist& netlist) : netlist_(netlist), bounds_(bounds_of(netlist)) {
        const std::vector<std::vector<Stretch>> plans = plan_lines(netlist);
        for (std::size_t i = 0; i < plans.size(); ++i) {
            const Cell& cell = netlist.cells[i];
            for (const Stretch& stretch : plans[i]) add_stretch(stretch, cell.format.bits());
            if (cell.is_gated) ++total_.logic_luts;
            if (cell.operands.empty()) continue;
            total_.logic_luts += add_operator(cell);
            if (!bounds_[i].fit(cell.format)) total_.logic_luts += saturation(cell);
        }
    }

    const Footprint& total() const { return total_; }

private:
    bool is_constant(const Wire& wire) const { return netlist_.cells[wire.cell].op == Op::constant; }

    void add_stretch(const Stretch& stretch, unsigned bits) {
        if (stretch.kind == Stretch::Kind::flip_flops)
            total_.line_flip_flops += std::uint64_t{bits} * stretch.length;
        total_.line_flip_flops += stretch.address_bits(bits);
        if (stretch.kind == Stretch::Kind::ram) total_.logic_luts += 6;
        total_.memory_luts += stretch.memory_luts(bits);
        total_.ram_blocks += stretch.ram_blocks(bits);
    }

    /// An unsigned word saturates through the set and reset of its flip-flops.
    static std::uint64_t saturation(const Cell& cell) {
        return cell.format.is_signed ? cell.format.digits : 2;
    }

    /// One LUT for each bit in which two words overlap. The carry chain alone adds a constant.
    std::uint64_t adder(const Cell& cell) const {
        const Wire& a = cell.operands[0];
        const Wire& b = cell.operands[1];
        if (is_constant(b)) return 1;
        if (is_constant(a)) return cell.op == Op::subtract ? b.format.bits() : 1;
        const auto top = [](Format format) { return static_cast<int>(format.bits()) - format.fraction; };
        const bool extends = a.format.is_signed || b.format.is_signed || cell.op == Op::subtract;
        const int high =
            extends ? std::max(top(a.format), top(b.format)) : std::min(top(a.format), top(b.format));
        const int low = std::min({a.format.fraction, b.format.fraction, cell.format.fraction});
        return static_cast<std::uint64_t>(std::max(high + low, 1));
    }

    std::uint64_t comparator(const Cell& cell) const {
        const Wire& a = cell.operands[0];
        const Wire& b = cell.operands[1];
        const unsigned bits = std::max(a.format.bits(), b.format.bits());
        return is_constant(a) || is_constant(b) ? divide_up(bits, 2U) : bits;
    }

    /// A choice of a constant is a set or a reset.
    std::uint64_t multiplexer(const Cell& cell) const {
        const std::size_t last = cell.operands.size() - 1;
        return is_constant(cell.operands[last]) || is_constant(cell.operands[last - 1]) ? 1
                                                                                        : cell.format.bits();
    }

    /// Each stage has a subtractor and a multiplexer, and holds the remainder and the divisor.
    std::uint64_t add_divider(const Cell& cell) {
        const Wire& a = cell.operands[0];
        const Wire& b = cell.operands[1];
        const std::uint64_t digits = cell.format.digits;
        const std::uint64_t width = b.format.bits();
        const int zeros = std::clamp(cell.format.fraction + b.format.fraction - a.format.fraction, 0,
                                     static_cast<int>(digits));
        std::uint64_t& shared = divisor_stages_[{b.cell, b.tap}];
        total_.operator_flip_flops += width * (digits + std::max(shared, digits) - shared) + 3;
        shared = std::max(shared, digits);
        total_.memory_luts += 2 * digits - static_cast<std::uint64_t>(zeros);
        const auto negation = [](Format format) { return format.is_signed ? 2 * format.bits() : 0; };
        return digits * 2 * width + width + negation(a.format) + negation(b.format) +
               negation(cell.format) / 2;
    }

    /// From stage to stage, the root and the remainder each gain a bit.
    std::uint64_t add_root(const Cell& cell) {
        const std::uint64_t digits = cell.format.digits;
        total_.operator_flip_flops += digits * (digits + 1) + 6;
        total_.memory_luts += std::min<std::uint64_t>(cell.operands[0].format.digits, 2 * digits);
        return digits * (digits + 3);
    }

    /// A slice has room for one more register on each input.
    void add_multiplier(const Cell& cell) {
        const Wire& a = cell.operands[0];
        const Wire& b = cell.operands[1];
        const unsigned slices = fpga::Multiplier::slices(a.format, b.format);
        const int dropped = a.format.fraction + b.format.fraction - cell.format.fraction;
        constexpr int part = fpga::MultiplyAdd::cascade_shift;
        if (slices > 1)
            total_.operator_flip_flops += static_cast<unsigned>(std::clamp(part - dropped, 0, part));
        if (slices < 4) return;
        total_.operator_flip_flops += static_cast<unsigned>(std::clamp(2 * part - dropped, 0, part));
        for (const Wire& wire : cell.operands)
            total_.operator_flip_flops += is_constant(wire) ? 0 : wire.format.bits() * 3 / 2;
    }

    /// Returns its LUTs of logic.
    std::uint64_t add_operator(const Cell& cell) {
        constexpr std::uint64_t bits_in_lut = 64;
        const std::uint64_t bits = cell.format.bits();
        switch (cell.op) {
            case Op::add:
            case Op::subtract: return adder(cell);
            case Op::less:
            case Op::at_most: return comparator(cell);
            case Op::minimum:
            case Op::maximum: return comparator(cell) + multiplexer(cell);
            case Op::select: return multiplexer(cell);
            case Op::absolute: return cell.operands[0].format.is_signed ? 2 * bits : 0;
            case Op::small_product:
                return cell.operands[0].format.bits() == 1 ? 1 : cell.operands[0].format.bits() * bits;
            case Op::table: return bits * divide_up(cell.table.size(), bits_in_lut);
            case Op::accumulate: {
                const auto counter =
                    static_cast<std::uint64_t>(std::bit_width(static_cast<std::uint64_t>(cell.number - 1)));
                total_.operator_flip_flops += bits + counter;
                return 2 * bits + counter;
            }
            case Op::divide: return add_divider(cell);
            case Op::root: return add_root(cell);
            case Op::multiply: add_multiplier(cell); return 0;
            default: return 0;
        }
    }

    const Netlist& netlist_;
    std::vector<Bounds> bounds_;
    /// By the cell and tap of a divisor.
    std::map<std::pair<std::size_t, unsigned>, std::uint64_t> divisor_stages_;
    Footprint total_;
};

}  // namespace

Footprint footprint_of(const Netlist& netlist) {
    return Estimate(netlist).total();
}

}  // namespace slicebank::dataflow
