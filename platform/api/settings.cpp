#include "slicebank/api/settings.hpp"

#include <algorithm>
#include <array>

#include "models/core/clock/period.hpp"
#include "platform/api/command_link.hpp"
#include "platform/api/names.hpp"

namespace slicebank::api {
namespace {

template <class T, class Domain>
T declare_setting(const std::string& name, const T& by_default, const Domain& domain,
                  const std::string& description) {
    constexpr std::array<std::string_view, 7> columns{"device", "status", "cycles", "seconds",
                                                      "fits",   "notes",  "pareto"};
    require_plain_name("setting", name);
    if (std::ranges::count(columns, name) > 0)
        throw Error(fmt::format("{} cannot name a setting, since a sweep has a column of that name.",
                                in_quotes(name)));
    if (sc_core::sc_start_of_simulation_invoked() ||
        sc_core::sc_get_status() == sc_core::SC_START_OF_SIMULATION)
        throw Error(fmt::format("the setting {} must come before the simulation starts.", in_quotes(name)));
    Parameter setting{name, "", description, domain};
    setting.default_value = setting.parse(to_string(Value(by_default)));
    CommandLink* const link = CommandLink::get();
    return link != nullptr ? std::get<T>(link->value_of(setting)) : by_default;
}

}  // namespace

bool flag_setting(const std::string& name, bool by_default, const std::string& description) {
    return declare_setting(name, by_default, Parameter::Flag{}, description);
}

std::int64_t integer_setting(const std::string& name, std::int64_t by_default, std::int64_t least,
                             std::int64_t most, const std::string& description) {
    return declare_setting(name, by_default, Parameter::Integer{least, most}, description);
}

double real_setting(const std::string& name, double by_default, double least, double most,
                    const std::string& description) {
    return declare_setting(name, by_default, Parameter::Real{least, most}, description);
}

std::string choice_setting(const std::string& name, const std::string& by_default,
                           const std::vector<std::string>& choices, const std::string& description) {
    return declare_setting(name, by_default, Parameter::Choice{choices}, description);
}

std::string text_setting(const std::string& name, const std::string& by_default,
                         const std::string& description) {
    return declare_setting(name, by_default, Parameter::Text{"any text"}, description);
}

sc_core::sc_time clock_period(const sc_core::sc_time& by_default) {
    const CommandLink* const link = CommandLink::get();
    if (link == nullptr || !link->request.overrides.contains("clock_mhz")) return by_default;
    try {
        return period_of(link->request.overrides.at("clock_mhz"));
    } catch (const Error& refusal) {
        link->refuse(refusal.what());
    }
}

}  // namespace slicebank::api
