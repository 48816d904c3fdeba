#include "models/core/declare/family.hpp"

namespace slicebank {
namespace {

constexpr std::string_view placeholder = "NAME";

/// What stands for the placeholder in `name`. Empty if that is no member's.
std::string_view own_part(const Parameter& family, std::string_view name) {
    if (!family.name.ends_with(".NAME")) return {};
    const std::string_view prefix =
        std::string_view(family.name).substr(0, family.name.size() - placeholder.size());
    return name.starts_with(prefix) ? name.substr(prefix.size()) : "";
}

}  // namespace

const Parameter* parameter_named(const Parameter& parameter, std::string_view name) {
    if (parameter.name == name) return &parameter;
    if (own_part(parameter, name).empty()) return nullptr;
    static std::map<std::string, Parameter> members;
    const auto [member, is_new] = members.try_emplace(std::string(name), parameter);
    if (is_new) member->second.name = name;
    return &member->second;
}

std::map<std::string, std::string> members_of(const Settings& settings, const Parameter& family) {
    std::map<std::string, std::string> values;
    for (const Settings::Entry& entry : settings.entries()) {
        const std::string_view part = own_part(family, entry.parameter->name);
        if (entry.value && !part.empty()) values.emplace(part, to_string(*entry.value));
    }
    return values;
}

}  // namespace slicebank
