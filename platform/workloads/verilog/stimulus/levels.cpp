#include "platform/workloads/verilog/stimulus/levels.hpp"

#include <array>
#include <iterator>

#include <fmt/format.h>

#include "models/core/logic.hpp"
#include "platform/io/csv_field.hpp"
#include "platform/report/layout.hpp"
#include "platform/workloads/verilog/synthesis/text.hpp"

namespace slicebank::verilog {
namespace {

/// Returns whether the result still fits. Both numbers have at most 32 bits.
bool multiply_add(Levels number, std::uint64_t factor, std::uint64_t carry) {
    for (std::uint64_t& word : number) {
        const std::uint64_t lower = (word & low_bits(32)) * factor + carry;
        const std::uint64_t upper = (word >> 32U) * factor + (lower >> 32U);
        word = upper << 32U | (lower & low_bits(32));
        carry = upper >> 32U;
    }
    return carry == 0;
}

/// Returns the remainder. The divisor has at most 32 bits.
std::uint64_t divide(Levels number, std::uint64_t divisor) {
    std::uint64_t remainder = 0;
    // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot compile std::views
    for (auto word = number.rbegin(); word != number.rend(); ++word) {
        const std::uint64_t upper = remainder << 32U | *word >> 32U;
        const std::uint64_t lower = (upper % divisor) << 32U | (*word & low_bits(32));
        *word = (upper / divisor) << 32U | lower / divisor;
        remainder = lower % divisor;
    }
    return remainder;
}

void negate(Levels number) {
    for (std::uint64_t& word : number) word = ~word;
    multiply_add(number, 1, 1);
}

bool is_zero(ConstLevels number) {
    return std::ranges::all_of(number, [](std::uint64_t word) { return word == 0; });
}

/// Spreadsheets and NumPy write 12 as 12.0 or 1.200e+01. Digits that they have left out are not made up.
std::optional<std::string> whole_part(std::string_view text) {
    const bool has_exponent = has(text, "e");
    const std::string_view mantissa = take_until(text, 'e');
    const bool is_small = text.starts_with('-');
    text.remove_prefix(is_small || text.starts_with('+') ? 1 : 0);
    if (has_exponent && !is_made_of(text, decimal_digits)) return std::nullopt;
    const std::size_t point = std::min(mantissa.find_first_of(".,"), mantissa.size());
    const std::string_view fraction = mantissa.substr(std::min(point + 1, mantissa.size()));
    const std::uint64_t exponent = leading_number(text);
    // 1,000 may be a thousand.
    if (has(mantissa, ",") && fraction.size() == 3 && !has_exponent) return std::nullopt;
    if (exponent > fraction.size() || (is_small && exponent > 0)) return std::nullopt;
    if (fraction.find_first_not_of('0', exponent) != std::string_view::npos) return std::nullopt;
    return fmt::format("{}{}", mantissa.substr(0, point), fraction.substr(0, exponent));
}

struct Digits {
    std::string text;
    unsigned base;
};

std::optional<Digits> digits_of(std::string_view number) {
    if (is_made_of(number, decimal_digits)) return Digits{std::string(number), 10};
    std::string text = lower_case(number);
    std::erase(text, '_');
    if (text == "true" || text == "false") return Digits{text == "true" ? "1" : "0", 10};
    constexpr std::array<std::pair<std::string_view, unsigned>, 4> prefixes{
        {{"0x", 16}, {"0b", 2}, {"0o", 8}, {"'d", 10}}};
    if (const std::size_t quote = text.find('\''); quote != std::string::npos && quote + 1 < text.size()) {
        text.erase(0, quote);
        if (text[1] == 'h') text[1] = 'x';
        if (text[1] != 'd') text[0] = '0';
    }
    for (const auto& [prefix, base] : prefixes) {
        if (text.starts_with(prefix)) return Digits{text.substr(2), base};
    }
    const std::optional<std::string> whole = whole_part(text);
    return whole ? std::optional(Digits{*whole, 10}) : std::nullopt;
}

}  // namespace

void Pin::trim(Levels row) const {
    in(row).back() &= low_bits(static_cast<unsigned>((bits - 1) % 64 + 1));
}

void Pin::set(Levels row, std::string_view text) const {
    constexpr std::string_view all_digits = "0123456789abcdef";
    const bool is_negative = text.starts_with('-');
    const std::optional<Digits> digits = digits_of(text.substr(is_negative || text.starts_with('+') ? 1 : 0));
    if (!digits || !is_made_of(digits->text, all_digits.substr(0, digits->base))) {
        throw Error(
            fmt::format("{} must be a whole number with all its digits, such as 31, -1 or 0x1f, not {}.",
                        name, in_quotes(text)));
    }
    const Levels number = in(row);
    std::ranges::fill(number, 0);
    bool fits = std::ranges::all_of(
        digits->text, [&](char digit) { return multiply_add(number, digits->base, all_digits.find(digit)); });
    const std::uint64_t highest = number.back();
    trim(row);
    fits = fits && number.back() == highest;
    if (is_negative && !is_zero(number)) {
        negate(number);
        trim(row);
        fits = fits && bit(number.back(), (bits - 1) % 64);
    }
    if (!fits)
        throw Error(fmt::format("{} does not fit into the {}-bit input {}.", in_quotes(text), bits, name));
}

void Pin::append_to(std::string& text, ConstLevels row) const {
    const ConstLevels levels = of(row);
    if (bits <= 64) {
        const fmt::format_int number =
            is_signed ? fmt::format_int(sign_extend(levels[0], static_cast<unsigned>(bits)))
                      : fmt::format_int(levels[0]);
        text.append(number.data(), number.size());
        return;
    }
    std::vector<std::uint64_t> number(levels.begin(), levels.end());
    if (is_signed && bit(number.back(), (bits - 1) % 64)) {
        text += '-';
        negate(number);
        Pin{"", bits, 0}.trim(number);
    }
    std::vector<std::uint64_t> groups;
    do {
        groups.insert(groups.begin(), divide(number, 1'000'000'000));
    } while (!is_zero(number));
    fmt::format_to(std::back_inserter(text), "{}{:09}", groups.front(),
                   fmt::join(groups.begin() + 1, groups.end(), ""));
}

Pins::Pins(const std::vector<fpga::netlist::Port>& ports) {
    for (const fpga::netlist::Port& port : ports) {
        all.push_back({port.name, port.nets.size(), words});
        words += port.words();
    }
}

const Pin* Pins::find(std::string_view name) const {
    if (const auto exact = std::ranges::find(all, name, &Pin::name); exact != all.end()) return &*exact;
    const auto is_alike = [&](const Pin& pin) {
        return pin.name.size() == name.size() && lower_case(pin.name) == lower_case(name);
    };
    return std::ranges::count_if(all, is_alike) == 1 ? &*std::ranges::find_if(all, is_alike) : nullptr;
}

const Pin& Pins::input_named(std::string_view name, std::string_view asker) const {
    if (const Pin* const pin = find(name)) return *pin;
    std::vector<std::string> names(all.size());
    std::ranges::transform(all, names.begin(), &Pin::name);
    throw Error(fmt::format("{} names {}, which is no input of the design; {}", asker, in_quotes(name),
                            suggest(name, names)));
}

void Rows::resize(std::size_t rows) {
    const std::uint64_t most =
        most_levels_megabytes * 1'000'000 / sizeof(std::uint64_t) / std::max<std::size_t>(words_, 1);
    if (rows > most) {
        throw Error(
            fmt::format("with these ports a run may have {} cycles, whose levels take {} MB; shorten it.",
                        with_separators(most), most_levels_megabytes));
    }
    levels_.resize(rows * words_);
    size_ = rows;
}

Levels Rows::add() {
    resize(size_ + 1);
    return at(size_ - 1);
}

std::string to_csv(const Pins& pins, const Rows& rows) {
    if (pins.all.empty()) return "\n";
    std::string text;
    for (const Pin& pin : pins.all) text.append(csv_field(pin.name)) += ',';
    text.back() = '\n';
    for (std::size_t at = 0; at < rows.size(); ++at) {
        for (const Pin& pin : pins.all) {
            pin.append_to(text, rows.at(at));
            text += ',';
        }
        text.back() = '\n';
    }
    return text;
}

}  // namespace slicebank::verilog
