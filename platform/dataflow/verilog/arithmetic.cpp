#include "platform/dataflow/verilog/arithmetic.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "models/core/logic.hpp"
#include "models/fpga/arithmetic/multiplier.hpp"

namespace slicebank::dataflow {
namespace {

constexpr const char* divider_module = R"(
// A restoring divider, which finds a bit a clock and rounds toward 0. Its result is there after Q + 1 clocks,
// and has the bit of weight 2^Q set if it is too large.
module datapath_divider #(parameter A = 2, B = 1, Q = 1) (
    input clk,
    input enable,
    input [A-1:0] dividend,
    input [B-1:0] divisor,
    input negative,
    output signed [Q+1:0] quotient
);
    wire [B-1:0] rests [0:Q];
    wire [B-1:0] divisors [0:Q];
    wire [Q-1:0] digits [0:Q];  // the dividend's low bits leave at the top as the quotient's enter
    {0}reg [Q:0] negatives = 0, overflows = 0;
    {0}always @(posedge clk) if (enable) begin
        negatives <= {{negatives, negative}};
        overflows <= {{overflows, dividend[A-1:Q] >= divisor}};
    end

    genvar i;
    generate for (i = 0; i <= Q; i = i + 1) begin : stage
        {0}reg [B-1:0] rest = 0, by = 0;
        {0}reg [Q-1:0] found = 0;
        if (i == 0) begin : start
            {0}always @(posedge clk) if (enable) begin
                rest <= dividend[A-1:Q];
                by <= divisor;
                found <= dividend[Q-1:0];
            end
        end else begin : step
            wire [B:0] trial = {{rests[i-1], digits[i-1][Q-1]}};
            wire [B:0] less = trial - divisors[i-1];
            {0}always @(posedge clk) if (enable) begin
                rest <= less[B] ? trial : less;
                by <= divisors[i-1];
                found <= {{digits[i-1], !less[B]}};
            end
        end
        assign rests[i] = rest;
        assign divisors[i] = by;
        assign digits[i] = found;
    end endgenerate

    wire [Q+1:0] size = {{1'b0, overflows[Q], digits[Q]}};
    assign quotient = (size ^ {{(Q + 2){{negatives[Q]}}}}) + negatives[Q];
endmodule
)";

constexpr const char* root_module = R"(
// A restoring square root, which finds a bit a clock and rounds down. Its result is there after Q + 1 clocks,
// and has the bit of weight 2^Q set if it is too large.
module datapath_root #(parameter A = 3, Q = 1) (
    input clk,
    input enable,
    input [A-1:0] radicand,
    output signed [Q+1:0] root
);
    wire [2*Q-1:0] rests [0:Q];
    wire [Q-1:0] roots [0:Q];
    {0}reg [2*Q-1:0] taken = 0;
    {0}reg [Q:0] overflows = 0;
    {0}always @(posedge clk) if (enable) begin
        taken <= radicand;
        overflows <= {{overflows, |radicand[A-1:2*Q]}};
    end
    assign rests[0] = taken;
    assign roots[0] = 0;

    genvar i;
    generate for (i = 1; i <= Q; i = i + 1) begin : stage
        localparam PLACE = 2 * (Q - i);  // the bits below it are yet to be looked at
        wire [i+1:0] trial = rests[i-1] >> PLACE;
        wire [i+2:0] less = {{1'b0, trial}} - {{roots[i-1], 2'b01}};
        wire [i:0] left = less[i+2] ? trial : less;
        {0}reg [2*Q-i:0] rest = 0;
        {0}reg [i-1:0] found = 0;
        {0}always @(posedge clk) if (enable) begin
            rest <= left << PLACE | rests[i-1] & ~({{(2 * Q){{1'b1}}}} << PLACE);
            found <= {{roots[i-1], !less[i+2]}};
        end
        assign rests[i] = rest;
        assign roots[i] = found;
    end endgenerate

    assign root = {{1'b0, overflows[Q], roots[Q]}};
endmodule
)";

using Home = VerilogText::Home;

class OperatorWriter {
public:
    OperatorWriter(VerilogText& text, const CellInVerilog& written)
        : text_(text), written_(written), cell_(written.cell), in_(written.in), format_(cell_.format) {}

    std::string word() { return cell_.op == Op::accumulate ? accumulator() : saturated(result()); }

private:
    std::string own(std::string_view part) const { return fmt::format("{}_{}", written_.name, part); }
    int fraction(std::size_t operand) const { return cell_.operands[operand].format.fraction; }
    std::string aligned(std::size_t operand) const {
        return in_[operand].shifted(format_.fraction - fraction(operand));
    }

    std::string result() {
        switch (cell_.op) {
            case Op::add: return fmt::format("{} + {}", aligned(0), aligned(1));
            case Op::subtract: return fmt::format("{} - {}", aligned(0), aligned(1));
            case Op::minimum: return fmt::format("{0} < {1} ? {0} : {1}", aligned(0), aligned(1));
            case Op::maximum: return fmt::format("{0} < {1} ? {1} : {0}", aligned(0), aligned(1));
            case Op::select: return fmt::format("{} ? {} : {}", in_[0].name, aligned(1), aligned(2));
            case Op::absolute: return magnitude(0).shifted(format_.fraction - fraction(0));
            case Op::less: return comparison("<");
            case Op::at_most: return comparison("<=");
            case Op::low_bits: return in_[0].name;
            case Op::table: return lookup();
            case Op::small_product: return small_product();
            case Op::multiply: return product();
            case Op::divide: return quotient();
            default: return root();
        }
    }

    std::string saturated(const std::string& value) {
        if (written_.results.fit(format_)) return value;
        const unsigned digits = format_.digits;
        const unsigned bits = std::max(bits_for(written_.results), digits + 2);
        const Operand full = text_.wire(own("full"), bits, true, value);
        if (format_.is_signed) {
            return fmt::format("{0}[{1}:{2}] == {{{3}{{{4}}}}} ? {0} : {{{4}, {{{2}{{~{4}}}}}}}", full.name,
                               bits - 1, digits, bits - digits, full.sign());
        }
        const std::string high = written_.results.most <= format_.most()
                                     ? full.name
                                     : fmt::format("|{0}[{1}:{2}] ? ~0 : {0}", full.name, bits - 2, digits);
        return written_.results.least < 0 ? fmt::format("{} ? 0 : {}", full.sign(), high) : high;
    }

    std::string comparison(std::string_view sign) const {
        const auto common = static_cast<int>(cell_.number);
        return fmt::format("{} {} {}", in_[0].shifted(common - fraction(0)), sign,
                           in_[1].shifted(common - fraction(1)));
    }

    Operand magnitude(std::size_t index) {
        const Operand& of = in_[index];
        if (of.number) return Operand::of(std::abs(*of.number));
        if (!of.is_signed) return of;
        return text_.wire(own(fmt::format("size{}", index)), of.bits, false,
                          fmt::format("({0} ^ {{{1}{{{2}}}}}) + {2}", of.name, of.bits, of.sign()));
    }

    std::string lookup() {
        const Wide first = cell_.number;
        const Wide last = first + std::ssize(cell_.table) - 1;
        if (first == last) return Operand::of(cell_.table.front()).name;
        const auto step = static_cast<int>(cell_.step_bits);
        std::string entry = in_[0].shifted(-step);
        if (written_.first_operand.least >> step < first || written_.first_operand.most >> step > last) {
            entry = fmt::format("{0} < {1} ? {1} : {0} > {2} ? {2} : {0}", entry,
                                Operand::of(first).shifted(), Operand::of(last).shifted());
        }
        const auto bits = static_cast<unsigned>(std::bit_width(cell_.table.size() - 1));
        const Operand address = text_.wire(own("entry"), bits, false, entry);
        std::string value = text_.name(own("rom"));
        text_.line(fmt::format("reg {}{};", type_of(format_.bits(), format_.is_signed), value));
        text_.line(fmt::format("always @* (* rom_style = \"logic\" *) case ({})", address.name));
        for (Wide at = first; at < last; ++at) {
            text_.line(fmt::format("    {}'d{}: {} = {};", bits, to_bits(at, bits), value,
                                   cell_.table[static_cast<std::size_t>(at - first)]));
        }
        text_.line(fmt::format("    default: {} = {};", value, cell_.table.back()));
        text_.line("endcase");
        return value;
    }

    /// As shifts and sums, which synthesis leaves in the fabric.
    std::string small_product() {
        const Operand& flags = in_[0];
        const int cut = format_.fraction - fraction(0) - fraction(1);
        if (flags.bits == 1) return fmt::format("{} ? {} : 0", flags.name, in_[1].shifted(cut));
        std::string sum;
        for (unsigned bit = 0; bit < flags.bits; ++bit) {
            if (bit > 0) sum += flags.is_signed && bit + 1 == flags.bits ? " - " : " + ";
            sum += fmt::format("({}[{}] ? {} : 0)", flags.name, bit, in_[1].shifted(static_cast<int>(bit)));
        }
        return text_.wire(own("product"), flags.bits + in_[1].bits + 1, true, sum).shifted(cut);
    }

    enum class Bits { all, low, high };

    /// Some bits of an operand, as the input register of the slice with that number has them.
    Operand slice_input(const Operand& whole, Bits bits, std::string_view port, unsigned slice) {
        constexpr unsigned low = fpga::MultiplyAdd::cascade_shift;
        if (whole.number) {
            return Operand::of(bits == Bits::low ? static_cast<Wide>(to_bits(*whole.number, low))
                                                 : *whole.number >> (bits == Bits::high ? low : 0));
        }
        Operand part = whole;
        if (bits == Bits::low) part = {fmt::format("{}[{}:0]", whole.name, low - 1), low, false};
        if (bits == Bits::high)
            part = {fmt::format("{}[{}:{}]", whole.name, whole.bits - 1, low), whole.bits - low,
                    whole.is_signed};
        for (unsigned wait = 0; wait < slice; ++wait)
            part = text_.loaded(own(fmt::format("{}{}_wait{}", port, slice, wait)), part, part.name);
        return text_.loaded(own(fmt::format("{}{}", port, slice)), part, part.name, Home::slice);
    }

    /// Those that the cascade shifts out before a slice, which wait for the rest of the product.
    Operand low_bits_of(const Operand& sum, unsigned slice, unsigned clocks) {
        constexpr int low = fpga::MultiplyAdd::cascade_shift;
        Operand done{fmt::format("{}[{}:0]", sum.name, low - 1), low, false};
        for (unsigned wait = 0; wait < clocks; ++wait)
            done = text_.loaded(own(fmt::format("low{}_wait{}", slice, wait)), done, done.name);
        return done;
    }

    /// On the cascade of fpga::Multiplier.
    std::string product() {
        constexpr int low = fpga::MultiplyAdd::cascade_shift;
        const Format a_format = cell_.operands[0].format;
        const Format b_format = cell_.operands[1].format;
        const unsigned count = fpga::Multiplier::slices(a_format, b_format);
        const std::size_t a = fpga::Multiplier::swaps(a_format, b_format) ? 1 : 0;
        int cut = format_.fraction - fraction(0) - fraction(1);
        Operand p;
        std::string finished;
        for (unsigned i = 0; i < count; ++i) {
            const auto half = [](bool is_high) { return is_high ? Bits::high : Bits::low; };
            const Operand left = slice_input(in_[a], count < 4 ? Bits::all : half(i % 2 == 1), "a", i);
            const Operand right =
                slice_input(in_[1 - a], count == 1 ? Bits::all : half(2 * i >= count), "b", i);
            const unsigned bits = left.bits + right.bits + (left.is_signed || right.is_signed ? 0 : 1);
            const Operand m =
                text_.loaded(own(fmt::format("m{}", i)), {"", bits, true},
                             fmt::format("{} * {}", left.shifted(), right.shifted()), Home::slice);
            const bool shifts = i % 2 == 1;
            if (shifts && finished.empty() && cut + low <= 0) {
                cut += low;
            } else if (shifts) {
                finished = fmt::format(", {}{}", low_bits_of(p, i, count - i).name, finished);
            }
            p = text_.loaded(own(fmt::format("p{}", i)), {"", count == 1 ? bits : 48, true},
                             i == 0 ? m.name : fmt::format("{} + {}", m.name, p.shifted(shifts ? -low : 0)),
                             Home::slice);
        }
        if (!finished.empty()) p.name = fmt::format("$signed({{{}{}}})", p.name, finished);
        return p.shifted(cut);
    }

    std::string instance(std::string_view kind, std::string_view parameters, std::string_view ports,
                         std::string_view port) {
        std::string result = text_.name(own(port));
        text_.line(fmt::format("wire {}{};", type_of(format_.digits + 2, true), result));
        text_.line(fmt::format("datapath_{} #({}, .Q({})) {} (", kind, parameters, format_.digits,
                               text_.name(own("unit"))));
        text_.line(fmt::format("    .clk(clk), .enable(enable), {}, .{}({}));", ports, port, result));
        return result;
    }

    /// Of at least `least_bits`.
    Operand scaled(std::string_view part, const Operand& size, int places, unsigned least_bits) {
        const int kept = std::min(places, 62 - (size.number ? static_cast<int>(size.bits) : 0));
        const int bits = std::max(static_cast<int>(size.bits) + kept, static_cast<int>(least_bits));
        return text_.wire(own(part), static_cast<unsigned>(bits), false, size.shifted(kept));
    }

    std::string quotient() {
        const Operand dividend = scaled("dividend", magnitude(0),
                                        format_.fraction + fraction(1) - fraction(0), format_.digits + 1);
        const Operand divisor = magnitude(1);
        return instance("divider", fmt::format(".A({}), .B({})", dividend.bits, divisor.bits),
                        fmt::format(".dividend({}), .divisor({}), .negative({} ^ {})", dividend.name,
                                    divisor.name, in_[0].sign(), in_[1].sign()),
                        "quotient");
    }

    std::string root() {
        Operand size = in_[0];
        if (size.is_signed)
            size = text_.wire(own("size"), size.bits - 1, false,
                              fmt::format("{} ? 0 : {}", size.sign(), size.name));
        const Operand radicand =
            scaled("radicand", size, 2 * format_.fraction - fraction(0), 2 * format_.digits + 1);
        return instance("root", fmt::format(".A({})", radicand.bits),
                        fmt::format(".radicand({})", radicand.name), "root");
    }

    std::string accumulator() {
        const auto count_bits =
            static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(cell_.number - 1) | 1U));
        const Operand sum = text_.reg(own("sum"), format_.bits(), format_.is_signed);
        const Operand taken = text_.reg(own("taken"), count_bits, false);
        const Operand next = text_.wire(
            own("next"), sum.bits, sum.is_signed,
            saturated(fmt::format("({} == 0 ? 0 : {}) + {}", taken.name, sum.shifted(), aligned(0))));
        text_.load(sum, fmt::format("{} ? {} : {}", in_[1].name, next.name, sum.name));
        text_.load(taken, fmt::format("!{0} ? {1} : {1} == {2} ? 0 : {1} + 1", in_[1].name, taken.name,
                                      cell_.number - 1));
        return next.name;
    }

    VerilogText& text_;
    const CellInVerilog& written_;
    const Cell& cell_;
    const std::vector<Operand>& in_;
    Format format_;
};

}  // namespace

std::string write_operator(VerilogText& text, const CellInVerilog& written) {
    return OperatorWriter(text, written).word();
}

std::string operator_modules(const Netlist& netlist) {
    const std::string_view keep = netlist.style == Style::as_written ? "(* keep *) " : "";
    const auto has = [&](Op op) { return std::ranges::count(netlist.cells, op, &Cell::op) > 0; };
    return (has(Op::divide) ? fmt::format(divider_module, keep) : "") +
           (has(Op::root) ? fmt::format(root_module, keep) : "");
}

}  // namespace slicebank::dataflow
