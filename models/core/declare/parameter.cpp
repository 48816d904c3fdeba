#include "models/core/declare/parameter.hpp"

#include <algorithm>
#include <charconv>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "models/core/declare/family.hpp"
#include "models/core/error.hpp"

namespace slicebank {
namespace {

template <class Range>
std::string describe(const Range& range) {
    return fmt::format("{} to {}", range.least, range.most);
}

std::string describe(const Parameter::Flag& /*flag*/) {
    return "true or false";
}

std::string describe(const Parameter::Choice& choice) {
    return fmt::format("{}", fmt::join(choice.names, " or "));
}

std::string describe(const Parameter::Text& text) {
    return text.form;
}

std::optional<Value> read(const Parameter::Text& /*form*/, std::string_view text) {
    return std::string(text);
}

template <class Range>
std::optional<Value> read(const Range& range, std::string_view text) {
    decltype(range.least) number{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error == std::errc{} && end == text.end() && range.least <= number && number <= range.most) {
        return number;
    }
    return std::nullopt;
}

std::optional<Value> read(const Parameter::Flag& /*flag*/, std::string_view text) {
    if (boost::iequals(text, "true")) return true;
    if (boost::iequals(text, "false")) return false;
    return std::nullopt;
}

std::optional<Value> read(const Parameter::Choice& choice, std::string_view text) {
    for (const auto& name : choice.names) {
        if (boost::iequals(name, text)) return name;
    }
    return std::nullopt;
}

}  // namespace

std::string to_string(const Value& value) {
    return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

std::string Parameter::allowed() const {
    return std::visit([](const auto& kind) { return describe(kind); }, domain);
}

Value Parameter::parse(std::string_view text) const {
    if (auto value = std::visit([&](const auto& kind) { return read(kind, text); }, domain)) return *value;
    std::string_view kind;
    if (std::holds_alternative<Integer>(domain)) kind = "a whole number from ";
    if (std::holds_alternative<Real>(domain)) kind = "a number from ";
    throw Error(fmt::format("{} must be {}{}, not {}.", name, kind, allowed(), in_quotes(text)));
}

Settings::Settings(std::string owner, const std::vector<const Parameter*>& parameters)
    : owner_(std::move(owner)) {
    for (const Parameter* parameter : parameters) entries_.push_back({parameter, parameter->default_value});
}

void Settings::set(std::string_view name, std::string_view text) {
    std::vector<std::string> names;
    for (Entry& candidate : entries_) {
        if (candidate.parameter->name == name) {
            candidate = {candidate.parameter, candidate.parameter->parse(text), true};
            return;
        }
        names.push_back(candidate.parameter->name);
    }
    const auto family = std::ranges::find_if(
        entries_, [&](const Entry& entry) { return parameter_named(*entry.parameter, name) != nullptr; });
    if (family != entries_.end()) {
        const Parameter* const member = parameter_named(*family->parameter, name);
        entries_.push_back({member, member->parse(text), true});
        return;
    }
    throw Error(fmt::format("{0} has no setting {1}; {2} See 'slicebank list {0}'.", owner_, in_quotes(name),
                            suggest(name, names)));
}

const Settings::Entry& Settings::entry(const Parameter& parameter) const {
    const auto found = std::ranges::find(entries_, &parameter, &Entry::parameter);
    if (found == entries_.end()) throw std::logic_error(owner_ + " does not declare " + parameter.name);
    return *found;
}

}  // namespace slicebank
