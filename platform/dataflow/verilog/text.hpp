// Words and declarations as Verilog has them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platform/dataflow/hardware/bounds.hpp"
#include "platform/dataflow/verilog/names.hpp"

namespace slicebank::dataflow {

/// A signal or a number.
struct Operand {
    std::string name;
    unsigned bits = 1;
    bool is_signed = false;
    std::optional<Wide> number = std::nullopt;

    static Operand of(Wide number);

    /// A signed expression for it times 2^`places`, rounded down, that loses no high bit in any context.
    std::string shifted(int places = 0) const;
    std::string sign() const;
};

/// Such as "signed [17:0] ", with a blank at its end unless it is empty.
std::string type_of(unsigned bits, bool is_signed);

/// Of exactly so many bits.
std::string literal(Wide number, unsigned bits);

/// The bits of a signed word that holds both.
unsigned bits_for(Bounds bounds);

/// The body of a module, paragraph by paragraph. Each has its declarations, and then what a clock edge does.
class VerilogText {
public:
    /// `keeps_all` asks synthesis to leave every register of the fabric as it is.
    VerilogText(VerilogNames& names, bool keeps_all) : names_(names), keeps_all_(keeps_all) {}

    bool keeps_all() const { return keeps_all_; }
    std::string name(std::string wanted) { return names_.take(std::move(wanted)); }

    void line(std::string_view text);
    Operand wire(std::string wanted, unsigned bits, bool is_signed, std::string_view value);

    /// Where a register is to be. One in `flip_flops` is neither to be taken into a slice nor into LUTs.
    enum class Home { fabric, flip_flops, slice };

    /// Declares it, for `load` to give it its next value.
    Operand reg(std::string wanted, unsigned bits, bool is_signed, Home home = Home::fabric);
    void load(const Operand& reg, std::string_view value, Home home = Home::fabric);
    Operand loaded(std::string wanted, const Operand& like, std::string_view value, Home home = Home::fabric);

    void end_paragraph();
    const std::string& text() const { return text_; }

private:
    void clock(std::vector<std::string>& loads, std::string_view attribute);

    VerilogNames& names_;
    bool keeps_all_;
    std::string text_;
    std::vector<std::string> loads_;
    std::vector<std::string> kept_loads_;
};

}  // namespace slicebank::dataflow
