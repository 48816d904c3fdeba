#include "platform/dataflow/verilog/text.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

namespace slicebank::dataflow {

Operand Operand::of(Wide number) {
    const unsigned bits = bits_for({-std::abs(number), std::abs(number)});
    return {literal(number, bits), bits, true, number};
}

std::string Operand::shifted(int places) const {
    if (number) {
        const Operand moved = of(fpga::Shift(places)(*number));
        return *moved.number < 0 ? fmt::format("({})", moved.name) : moved.name;
    }
    if (places > 0) return fmt::format("$signed({{{}{}, {}'b0}})", is_signed ? "" : "1'b0, ", name, places);
    const std::string whole = is_signed ? name : fmt::format("$signed({{1'b0, {}}})", name);
    return places == 0 ? whole : fmt::format("({} >>> {})", whole, -places);
}

std::string Operand::sign() const {
    if (number) return *number < 0 ? "1'b1" : "1'b0";
    return is_signed ? fmt::format("{}[{}]", name, bits - 1) : "1'b0";
}

std::string type_of(unsigned bits, bool is_signed) {
    if (bits == 1 && !is_signed) return "";
    return fmt::format("{}[{}:0] ", is_signed ? "signed " : "", bits - 1);
}

std::string literal(Wide number, unsigned bits) {
    return fmt::format("{}{}'sd{}", number < 0 ? "-" : "", bits, std::abs(number));
}

unsigned bits_for(Bounds bounds) {
    const auto digits = [](Wide end) {
        return std::bit_width(static_cast<std::uint64_t>(end < 0 ? ~end : end));
    };
    return 1 + static_cast<unsigned>(std::max(digits(bounds.least), digits(bounds.most)));
}

void VerilogText::line(std::string_view text) {
    text_ += fmt::format("    {}\n", text);
}

Operand VerilogText::wire(std::string wanted, unsigned bits, bool is_signed, std::string_view value) {
    Operand made{name(std::move(wanted)), bits, is_signed};
    line(fmt::format("wire {}{} = {};", type_of(bits, is_signed), made.name, value));
    return made;
}

Operand VerilogText::reg(std::string wanted, unsigned bits, bool is_signed, Home home) {
    Operand made{name(std::move(wanted)), bits, is_signed};
    const bool is_kept = home == Home::flip_flops || (keeps_all_ && home == Home::fabric);
    line(fmt::format("{}reg {}{} = 0;", is_kept ? "(* keep *) " : "", type_of(bits, is_signed), made.name));
    return made;
}

void VerilogText::load(const Operand& reg, std::string_view value, Home home) {
    (keeps_all_ && home != Home::slice ? kept_loads_ : loads_)
        .push_back(fmt::format("{} <= {};", reg.name, value));
}

Operand VerilogText::loaded(std::string wanted, const Operand& like, std::string_view value, Home home) {
    Operand made = reg(std::move(wanted), like.bits, like.is_signed, home);
    load(made, value, home);
    return made;
}

void VerilogText::clock(std::vector<std::string>& loads, std::string_view attribute) {
    if (loads.empty()) return;
    const std::string head = fmt::format("{}always @(posedge clk) if (enable)", attribute);
    if (loads.size() == 1) {
        line(fmt::format("{} {}", head, loads.front()));
    } else {
        line(head + " begin");
        for (const std::string& load : loads) line("    " + load);
        line("end");
    }
    loads.clear();
}

void VerilogText::end_paragraph() {
    clock(loads_, "");
    clock(kept_loads_, "(* keep *) ");
    text_ += '\n';
}

}  // namespace slicebank::dataflow
