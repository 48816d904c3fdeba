#include "platform/commands/regression/expectation.hpp"

#include <fmt/core.h>

#include "models/core/error.hpp"

namespace slicebank::regression {

std::optional<std::string> flaw_in(const Json& expected) {
    if (expected.is_primitive()) return std::nullopt;
    const std::string usage =
        R"("expect" must be an object of plain values and limits, such as {"cycles": 97, "counters.bram.reads": {"min": 1, "max": 9}}.)";
    if (!is_limit(expected) || expected.empty()) return usage;
    for (const auto& item : expected.items()) {
        if (item.key() != "min" && item.key() != "max")
            return fmt::format("a limit has no {}. {}", in_quotes(item.key()), usage);
        if (!item.value().is_number())
            return fmt::format(R"("{}" must be a number, without quotes.)", item.key());
    }
    if (expected.size() == 2 && number_of(expected["min"]) > number_of(expected["max"]))
        return fmt::format(R"("min" is above "max", so no value lies in {}.)", expectation_text(expected));
    return std::nullopt;
}

std::string expectation_text(const Json& expected) {
    if (!is_limit(expected)) return dump_line(expected);
    if (!expected.contains("min")) return "at most " + dump_line(expected["max"]);
    if (!expected.contains("max")) return "at least " + dump_line(expected["min"]);
    return fmt::format("{} to {}", dump_line(expected["min"]), dump_line(expected["max"]));
}

std::optional<std::string> miss_of(const Json& expected, const Figures::Figure& figure) {
    const Json& got = figure.value;
    if (!is_limit(expected)) {
        const bool is_equal =
            expected.is_number() && got.is_number() ? number_of(expected) == number_of(got) : expected == got;
        return is_equal ? std::nullopt : std::optional(change_text(expected, got));
    }
    if (!got.is_number()) return "a limit needs a number";
    const long double value = number_of(got);
    for (const auto& item : expected.items()) {
        const long double bound = number_of(item.value());
        const long double room = item.key() == "max" ? bound - value : value - bound;
        if (room < 0) return change_text(item.value(), got);
        if (room < value * figure.uncertainty)
            return fmt::format("sampling may be {:.2g} % off, which could break the limit",
                               100 * figure.uncertainty);
    }
    return std::nullopt;
}

}  // namespace slicebank::regression
