#include "models/fpga/netlist/attributes.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include <boost/multiprecision/cpp_int.hpp>
#include <fmt/format.h>

#include "models/core/error.hpp"

namespace slicebank::fpga {
namespace {

using boost::multiprecision::cpp_int;

constexpr unsigned init_bits = 256;

class Reader {
public:
    explicit Reader(std::span<const std::string> words) {
        for (const std::string& word : words) {
            const std::size_t equals = word.find('=');
            if (equals == std::string::npos)
                throw Error(fmt::format("{} is not NAME=VALUE.", in_quotes(word)));
            if (!unread_.emplace(word.substr(0, equals), word.substr(equals + 1)).second) {
                throw Error(
                    fmt::format("the attribute {} is given twice.", in_quotes(word.substr(0, equals))));
            }
        }
    }

    /// `spellings` are in the order of the enumeration's values, or false and true.
    template <class T>
    void choice(const std::string& name, T& field, const std::vector<std::string_view>& spellings) {
        const auto text = take(name);
        if (!text) return;
        const auto found = std::ranges::find(spellings, *text);
        if (found == spellings.end()) {
            throw Error(
                fmt::format("{} must be {}, not {}.", name, fmt::join(spellings, " or "), in_quotes(*text)));
        }
        field = static_cast<T>(found - spellings.begin());
    }

    template <class T>
    void number(const std::string& name, T& field, unsigned bits = 1) {
        const auto text = take(name);
        if (!text) return;
        const bool hex = text->starts_with("0X");
        const std::string digits = text->substr(hex ? 2 : 0);
        const bool valid =
            !digits.empty() && digits.size() <= init_bits &&
            digits.find_first_not_of(hex ? "0123456789ABCDEF" : "0123456789") == std::string::npos;
        cpp_int value;
        if (valid) {
            for (const char digit : digits)
                value = value * (hex ? 16 : 10) + (digit <= '9' ? digit - '0' : digit - 'A' + 10);
        }
        if (!valid || (value != 0 && msb(value) >= bits)) {
            throw Error(fmt::format("{} must be a number of up to {} {}, not {}.", name, bits,
                                    bits == 1 ? "bit" : "bits", in_quotes(*text)));
        }
        field = static_cast<T>(value);
    }

    /// PREFIX_00 and up, joined from the lowest byte.
    std::vector<std::uint8_t> contents(std::string_view prefix, std::size_t size) {
        std::vector<std::uint8_t> bytes(size);
        for (std::size_t part = 0; part < size / (init_bits / 8); ++part) {
            cpp_int value;
            number(fmt::format("{}_{:02X}", prefix, part), value, init_bits);
            export_bits(value, &bytes[part * (init_bits / 8)], 8, false);
        }
        return bytes;
    }

    /// For a feature that is not modelled, and so must be off.
    void only(const std::string& name, std::string_view spelling) {
        if (const auto text = take(name); text && *text != spelling) {
            throw Error(fmt::format("{}={} is not modelled; only {} is.", name, in_quotes(*text), spelling));
        }
    }

    void finish() const {
        if (unread_.empty()) return;
        const std::string& name = unread_.begin()->first;
        throw Error(fmt::format("there is no attribute {}; {}", in_quotes(name), suggest(name, known_)));
    }

private:
    std::optional<std::string> take(const std::string& name) {
        known_.push_back(name);
        auto entry = unread_.extract(name);
        return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
    }

    std::map<std::string, std::string> unread_;
    std::vector<std::string> known_;
};

void read_port(Reader& reader, char letter, RamAttributes::Port& port, unsigned output_bits) {
    const auto suffixed = [=](std::string_view name) { return fmt::format("{}_{}", name, letter); };
    reader.number(suffixed("READ_WIDTH"), port.read_width, 16);
    reader.number(suffixed("WRITE_WIDTH"), port.write_width, 16);
    reader.choice(suffixed("WRITE_MODE"), port.write_mode, {"WRITE_FIRST", "READ_FIRST", "NO_CHANGE"});
    reader.number(fmt::format("DO{}_REG", letter), port.do_reg);
    reader.choice(suffixed("RSTREG_PRIORITY"), port.rstreg_priority, {"RSTREG", "REGCE"});
    reader.number(suffixed("INIT"), port.init, output_bits);
    reader.number(suffixed("SRVAL"), port.srval, output_bits);
    reader.only(suffixed("RAM_EXTENSION"), "NONE");

    const bool a = letter == 'A';
    reader.number(a ? "IS_CLKARDCLK_INVERTED" : "IS_CLKBWRCLK_INVERTED", port.is_clk_inverted);
    reader.number(a ? "IS_ENARDEN_INVERTED" : "IS_ENBWREN_INVERTED", port.is_en_inverted);
    reader.number(a ? "IS_RSTRAMARSTRAM_INVERTED" : "IS_RSTRAMB_INVERTED", port.is_rstram_inverted);
    reader.number(a ? "IS_RSTREGARSTREG_INVERTED" : "IS_RSTREGB_INVERTED", port.is_rstreg_inverted);
}

}  // namespace

DspAttributes dsp_attributes(std::span<const std::string> words) {
    Reader reader(words);
    DspAttributes dsp;
    reader.number("AREG", dsp.areg, 16);
    reader.number("BREG", dsp.breg, 16);
    reader.number("ACASCREG", dsp.acascreg, 16);
    reader.number("BCASCREG", dsp.bcascreg, 16);
    reader.number("CREG", dsp.creg);
    reader.number("DREG", dsp.dreg);
    reader.number("ADREG", dsp.adreg);
    reader.number("MREG", dsp.mreg);
    reader.number("PREG", dsp.preg);
    reader.number("OPMODEREG", dsp.opmodereg);
    reader.number("ALUMODEREG", dsp.alumodereg);
    reader.number("INMODEREG", dsp.inmodereg);
    reader.number("CARRYINREG", dsp.carryinreg);
    reader.number("CARRYINSELREG", dsp.carryinselreg);
    reader.choice("A_INPUT", dsp.a_input, {"DIRECT", "CASCADE"});
    reader.choice("B_INPUT", dsp.b_input, {"DIRECT", "CASCADE"});
    reader.choice("USE_DPORT", dsp.use_dport, {"FALSE", "TRUE"});
    reader.choice("USE_MULT", dsp.use_mult, {"NONE", "MULTIPLY", "DYNAMIC"});
    reader.choice("USE_SIMD", dsp.use_simd, {"ONE48", "TWO24", "FOUR12"});
    reader.choice("USE_PATTERN_DETECT", dsp.use_pattern_detect, {"NO_PATDET", "PATDET"});
    reader.choice("AUTORESET_PATDET", dsp.autoreset_patdet, {"NO_RESET", "RESET_MATCH", "RESET_NOT_MATCH"});
    reader.choice("SEL_PATTERN", dsp.sel_pattern, {"PATTERN", "C"});
    reader.choice("SEL_MASK", dsp.sel_mask, {"MASK", "C", "ROUNDING_MODE1", "ROUNDING_MODE2"});
    reader.number("PATTERN", dsp.pattern, 48);
    reader.number("MASK", dsp.mask, 48);
    reader.number("IS_ALUMODE_INVERTED", dsp.is_alumode_inverted, 4);
    reader.number("IS_INMODE_INVERTED", dsp.is_inmode_inverted, 5);
    reader.number("IS_OPMODE_INVERTED", dsp.is_opmode_inverted, 7);
    reader.number("IS_CARRYIN_INVERTED", dsp.is_carryin_inverted);
    reader.number("IS_CLK_INVERTED", dsp.is_clk_inverted);
    reader.finish();
    return dsp;
}

RamAttributes ram_attributes(RamPrimitive primitive, std::span<const std::string> words) {
    Reader reader(words);
    RamAttributes ram{primitive};
    reader.choice("RAM_MODE", ram.ram_mode, {"TDP", "SDP"});
    read_port(reader, 'A', ram.a, 9 * pin_bytes(primitive));
    read_port(reader, 'B', ram.b, 9 * pin_bytes(primitive));
    reader.choice("SIM_DEVICE", ram.sim_device, {"VIRTEX6", "7SERIES"});
    reader.choice("RDADDR_COLLISION_HWCONFIG", ram.rdaddr_collision_hwconfig,
                  {"DELAYED_WRITE", "PERFORMANCE"});
    ram.init_data = reader.contents("INIT", capacity_bytes(primitive));
    ram.init_parity = reader.contents("INITP", capacity_bytes(primitive) / 8);
    reader.only("SIM_COLLISION_CHECK", "ALL");
    reader.only("EN_ECC_READ", "FALSE");
    reader.only("EN_ECC_WRITE", "FALSE");
    reader.only("INIT_FILE", "NONE");
    reader.finish();
    return ram;
}

}  // namespace slicebank::fpga
