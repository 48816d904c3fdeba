#include "platform/commands/explore/listing.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "platform/report/json.hpp"
#include "platform/report/layout.hpp"
#include "platform/workloads/registry.hpp"

namespace slicebank {
namespace {

Json describe(const Parameter& parameter) {
    return {{"name", parameter.name},
            {"unit", parameter.unit},
            {"description", parameter.description},
            {"allowed", parameter.allowed()}};
}

/// "stage12.theta168" becomes "stage*.theta*", so that like instances are listed once.
std::string without_numbers(const std::string& scope) {
    std::string glob;
    for (const char letter : scope) {
        const bool digit = std::isdigit(static_cast<unsigned char>(letter)) != 0;
        if (!digit || !glob.ends_with('*')) glob += digit ? '*' : letter;
    }
    return glob;
}

void describe_design(Json& json, const Design& design) {
    for (const auto& [counter, value] : design.counts()) {
        const Json entry{
            {"name", counter.name}, {"unit", counter.unit}, {"description", counter.description}};
        if (std::count(json["counters"].begin(), json["counters"].end(), entry) == 0)
            json["counters"].push_back(entry);
    }
    std::set<std::pair<std::string, std::string_view>> listed;
    for (const Probe& probe : design.probes()) {
        const auto& [name, bits, description, unit] = probe.signal;
        const std::string scope = without_numbers(design.scope_of(probe));
        if (!listed.emplace(scope, name).second) continue;
        json["signals"].push_back(
            {{"scope", scope}, {"name", name}, {"bits", bits}, {"unit", unit}, {"description", description}});
    }
}

Json describe(const Workload& workload) {
    Json json{{"name", workload.name},
              {"description", workload.description},
              {"default_device", workload.default_device},
              {"devices", workload.devices()}};
    for (const auto& [parameter, only_on, needs_model] : workload.settings) {
        Json setting = describe(*parameter);
        setting["default"] = parameter->default_value ? json_of(*parameter->default_value) : Json();
        if (only_on) setting["only_on"] = name_of(*only_on);
        json["settings"].push_back(setting);
    }
    json["files"] = workload.file_names;
    workload.show_design([&](const Design& design) { describe_design(json, design); });
    return json;
}

Json describe(const Device& device) {
    Json json{{"name", device.name()},
              {"description", device.description()},
              {"kind", name_of(device.kind())},
              {"file", std::filesystem::weakly_canonical(device.file())},
              {"constants", Json::array()}};
    for (const Settings::Entry& entry : device.constants().entries()) {
        const Device::Origin& origin = device.origin(*entry.parameter);
        Json constant = describe(*entry.parameter);
        constant.update(
            {{"value", json_of(*entry.value)}, {"basis", name_of(origin.basis)}, {"source", origin.source}});
        if (!origin.fitted_to.empty()) constant["fitted_to"] = origin.fitted_to;
        if (!origin.base.empty()) constant["base"] = origin.base;
        json["constants"].push_back(constant);
    }
    return json;
}

Json overview() {
    Json json;
    for (const Workload& workload : workloads()) {
        json["workloads"].push_back({{"name", workload.name},
                                     {"description", workload.description},
                                     {"default_device", workload.default_device},
                                     {"devices", workload.devices()}});
    }
    for (const std::string& name : Device::names()) {
        const Device device = Device::load(name);
        json["devices"].push_back(
            {{"name", name}, {"description", device.description()}, {"kind", name_of(device.kind())}});
    }
    return json;
}

std::string text(const Json& value) {
    return value.is_string() ? value.get<std::string>() : dump_line(value);
}

template <class MakeRow>
std::string section(std::string_view title, const Json& items, std::string_view alignment, MakeRow make_row) {
    if (items.empty()) return "";
    std::vector<Row> rows;
    for (const Json& item : items) rows.push_back(make_row(item));
    return fmt::format("\n{}\n{}", title, join(align(rows, alignment), "  "));
}

std::string heading(const Json& json) {
    return fmt::format("{}: {}\n", text(json["name"]), text(json["description"]));
}

std::string with_unit(const Json& item, const char* key) {
    return text(item[key]) + (text(item["unit"]).empty() ? "" : " ") + text(item["unit"]);
}

std::string signals_text(const Json& signals) {
    std::vector<std::pair<std::string, std::string>> scopes;
    for (const Json& signal : signals) {
        if (scopes.empty() || scopes.back().first != signal["scope"])
            scopes.emplace_back(signal["scope"], "");
        scopes.back().second += text(signal["name"]) + " ";
    }
    std::string all = "\nSignals (for --signals; --json describes each)\n";
    for (const auto& [scope, names] : scopes)
        all += "  " + scope + "\n" + join(wrap(names, screen_columns - 6), "      ");
    return all;
}

std::string workload_text(const Json& json) {
    const auto setting = [](const Json& item) -> Row {
        return {text(item["name"]) + (item["default"].is_null() ? "" : "=" + text(item["default"])),
                fmt::format("{} ({}{})", text(item["description"]), with_unit(item, "allowed"),
                            item.contains("only_on") ? "; " + text(item["only_on"]) + " only" : "")};
    };
    const auto counter = [](const Json& item) -> Row {
        return {item["name"], fmt::format("{}: {}", text(item["unit"]), text(item["description"]))};
    };
    return heading(json) +
           join(wrap(fmt::format("Runs on {} by default, and on any of {}.", text(json["default_device"]),
                                 fmt::join(json["devices"].get<Row>(), ", ")),
                     screen_columns)) +
           (json["files"].empty()
                ? ""
                : join(wrap(fmt::format("Writes {}.", fmt::join(json["files"].get<Row>(), ", ")),
                            screen_columns))) +
           section("Settings (for --set), with their defaults", json["settings"], "lw", setting) +
           section("Counters (for --trigger and baselines)", json["counters"], "lw", counter) +
           signals_text(json["signals"]);
}

std::string device_text(const Json& json) {
    const auto constant = [](const Json& item) -> Row {
        return {
            item["name"], with_unit(item, "value"),
            fmt::format("{} ({}{}{}{})", text(item["description"]),
                        item.contains("base") ? "from " + text(item["base"]) + ", " : "", text(item["basis"]),
                        text(item["source"]).empty() ? "" : ": ", text(item["source"]))};
    };
    return heading(json) + fmt::format("Defined in {}\n", text(json["file"])) +
           section("Constants (for --set device.NAME=VALUE)", json["constants"], "llw", constant);
}

/// A row for each workload, and a column for each kind of device.
std::string table_text(const Json& json) {
    Row kinds{""};
    std::map<std::string, std::string> kind_of;
    for (const Json& device : json["devices"]) kind_of[device["name"]] = device["kind"];
    for (const DeviceKind kind : device_kinds) kinds.emplace_back(name_of(kind));
    std::vector<Row> rows{kinds};
    for (const Json& workload : json["workloads"]) {
        Row& row = rows.emplace_back(kinds.size(), "-");
        row[0] = workload["name"];
        for (const std::string& device : workload["devices"].get<Row>()) {
            std::string& cell =
                row[static_cast<std::size_t>(std::ranges::find(kinds, kind_of[device]) - kinds.begin())];
            if (device == workload["default_device"]) cell = device;
            if (cell == "-") cell = "yes";
        }
    }
    return fmt::format("\nWhat runs on which kind of device, with each default\n{}",
                       join(align(rows, std::string(kinds.size(), 'l')), "  "));
}

std::string overview_text(const Json& json) {
    const auto entry = [](const Json& item) -> Row { return {item["name"], item["description"]}; };
    const auto device = [](const Json& item) -> Row {
        return {item["name"], item["kind"], item["description"]};
    };
    return (section("Workloads", json["workloads"], "lw", entry) +
            section("Devices", json["devices"], "llw", device) + table_text(json))
               .substr(1) +
           "\n'slicebank list NAME' shows one of them in full.\n";
}

}  // namespace

std::string listing(const std::optional<std::string>& name, bool as_json) {
    const auto shown = [&](const Json& json, auto to_text) { return as_json ? dump(json) : to_text(json); };
    if (!name) return shown(overview(), overview_text);
    std::vector<std::string> known = Device::names();
    for (const Workload& workload : workloads()) {
        if (boost::iequals(workload.name, *name)) return shown(describe(workload), workload_text);
        known.push_back(workload.name);
    }
    if (Device::find_file(*name)) return shown(describe(Device::load(*name)), device_text);
    throw Error(
        fmt::format("there is no workload or device {}; {}", in_quotes(*name), suggest(*name, known)));
}

}  // namespace slicebank
