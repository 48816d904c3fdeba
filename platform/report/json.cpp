#include "platform/report/json.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "platform/report/diagnosis_json.hpp"
#include "platform/report/fixes_json.hpp"
#include "platform/report/layout.hpp"
#include "platform/report/report.hpp"

namespace slicebank {
namespace {

constexpr int report_format = 1;

Json power_of(const Energy& energy) {
    Json parts = Json::object();
    for (const auto& [name, joules] : energy.parts()) parts[name] = energy.watts(joules);
    return {{"watts", energy.watts(energy.joules())},
            {"joules", energy.joules()},
            {"basis", name_of(energy.basis())},
            {"parts", parts}};
}

Json json_of(const Report::Instance& instance) {
    Json json{
        {"resources", Json::object()}, {"counters", Json::object()}, {"power", power_of(instance.energy)}};
    for (const auto& [resource, amount] : instance.resources)
        json["resources"][std::string(resource.name)] = amount;
    for (const auto& [counter, value] : instance.counters)
        json["counters"][std::string(counter.name)] = value;
    return json;
}

/// The object's own insertion would look through all earlier keys.
Json instances_of(const Report& report) {
    Json::object_t instances;
    for (const Report::Instance& instance : report.instances)
        instances.emplace_back(instance.name, json_of(instance));
    return instances;
}

void add_netlist_parts(Json& json, const Report& report) {
    if (!report.instances.empty()) json["instances"] = instances_of(report);
    for (const Report::DesignLine& line : report.design_lines) {
        Json entry{{"file", line.file}, {"line", line.line}};
        entry.update(json_of(line.cells));
        json["source_lines"].push_back(std::move(entry));
    }
}

Json json_of(const Report::SharedAccesses& shared) {
    return {{"requests", shared.requests},
            {"wavefronts", shared.wavefronts},
            {"ideal", shared.ideal},
            {"excessive", shared.excessive()}};
}

Json json_of(const Report::Sampling& sampling, std::uint64_t cycles) {
    return {{"blocks", sampling.blocks},
            {"blocks_timed", sampling.blocks_timed},
            {"uncertain_cycles", sampling.uncertain_cycles},
            {"uncertainty",
             static_cast<double>(sampling.uncertain_cycles) / std::max(static_cast<double>(cycles), 1.0)}};
}

/// Of a kernel or a launch.
Json without_time(Json json) {
    for (const char* key : {"cycles", "seconds", "joules", "activity_joules", "achieved_occupancy"})
        json.erase(key);
    return json;
}

Json json_of(const Report::SourceLine& line) {
    Json json{{"file", line.file}, {"line", line.line}};
    json.update(json_of(line.shared));
    json["conflict_cycles"] = line.conflict_cycles;
    json["fused"] = line.fused;
    if (!line.worst || line.shared.excessive() == 0) return json;
    Json& worst = json["worst"] = {{"op", line.worst->op}, {"bytes", line.worst->bytes}};
    for (const auto& address : line.worst->addresses)
        worst["addresses"].push_back(address ? Json(*address) : Json());
    if (line.worst->stride_bytes) worst["stride_bytes"] = *line.worst->stride_bytes;
    return json;
}

Json json_of(const Report::Finding::Place& place) {
    return {{"file", place.file}, {"line", place.line}, {"block", place.block}, {"thread", place.thread}};
}

Json json_of(const Report::Finding& finding) {
    Json json{{"kind", finding.kind}, {"severity", finding.severity()}, {"kernel", finding.kernel}};
    if (finding.place) json.update(json_of(*finding.place));
    if (finding.other) json["other"] = json_of(*finding.other);
    json["message"] = finding.message;
    return json;
}

/// A line each, so that a long list never stands in memory as a tree.
std::string launches_text(const Report& report) {
    constexpr std::size_t longest_name = 200;
    std::string text;
    for (const Report::Launch& launch : report.launches) {
        Json json{{"kernel", shortened(report.kernels.at(launch.kernel).name, longest_name)},
                  {"grid", launch.grid},
                  {"block", launch.block},
                  {"dynamic_shared_bytes", launch.dynamic_shared_bytes},
                  {"completed", launch.completed},
                  {"cycles", launch.cycles},
                  {"seconds", launch.seconds},
                  {"joules", launch.joules},
                  {"warp_instructions", launch.warp_instructions}};
        json.update(json_of(launch.shared));
        if (report.sampling) json["uncertain_cycles"] = launch.uncertain_cycles;
        if (report.is_untimed) json = without_time(std::move(json));
        text.append(text.empty() ? "\n    " : ",\n    ").append(dump_line(json));
    }
    return text;
}

Json json_of(const Report::Kernel& kernel, const Quotes& quotes) {
    Json json{{"name", kernel.name}, {"launches", kernel.launches}, {"seconds", kernel.seconds}};
    if (!kernel.profile) return json;
    const Report::Profile& profile = *kernel.profile;
    json.update({{"cycles", profile.cycles},
                 {"joules", profile.joules},
                 {"activity_joules", profile.activity_joules},
                 {"warp_instructions", profile.warp_instructions}});
    json.update(json_of(profile.shared));
    json.update({{"registers_per_thread", profile.registers_per_thread},
                 {"shared_bytes_per_block", profile.shared_bytes_per_block},
                 {"occupancy", profile.occupancy},
                 {"achieved_occupancy", profile.achieved_occupancy},
                 {"occupancy_limit", profile.occupancy_limit}});
    for (const auto& [name, fraction] : profile.warp_cycles) json["warp_cycles"][name] = fraction;
    if (profile.sampling) json["sampling"] = json_of(*profile.sampling, profile.cycles);
    json.update(json_of(profile.diagnosis, quotes));
    return json;
}

/// What was measured goes under "host", with all else that varies.
void add_omissions(Json& json, const Report& report) {
    for (const auto& [work, seconds, is_measured] : report.left_out) {
        json["left_out"][work] = seconds && !is_measured ? Json(*seconds) : Json();
        if (seconds && is_measured) json["host"]["left_out"][work] = *seconds;
    }
}

void add_gpu_parts(Json& json, const Report& report) {
    if (const std::vector<const Report::Kernel*> ranked = report.ranked_kernels(); !ranked.empty()) {
        json["verdict"]["kernel"] = ranked.front()->name;
        json["verdict"].update(json_of(ranked.front()->profile.value().diagnosis.verdict));
    }
    const Quotes quotes(report.sources);
    for (const Report::Kernel& kernel : report.kernels) {
        Json entry = json_of(kernel, quotes);
        json["kernels"].push_back(report.is_untimed ? without_time(std::move(entry)) : std::move(entry));
    }
    if (report.bank_accesses.empty()) return;
    json["source_lines"] = Json::array();
    for (const Report::SourceLine& line : report.source_lines) {
        Json& entry = json["source_lines"].emplace_back(json_of(line));
        if (const std::optional<std::string> text = quotes.text_at({line.file, line.line}))
            entry["text"] = *text;
    }
    add_fixes_json(json, report);
    json["bank_accesses"] = report.bank_accesses;
}

}  // namespace

Json json_of(const Value& value) {
    return std::visit([](const auto& held) { return Json(held); }, value);
}

// NOLINTNEXTLINE(misc-no-recursion): a report nests a few levels.
void for_each_path(const Json& json, const PathVisitor& visit, ListKeys keys, const std::string& path) {
    if (json.is_primitive() || json.empty()) return visit(path, json);
    for (const auto& item : json.items()) {
        const bool is_named = keys == ListKeys::names && json.is_array() && item.value().contains("name");
        const std::string key = is_named ? item.value().at("name").get<std::string>() : item.key();
        for_each_path(item.value(), visit, keys, path.empty() ? key : fmt::format("{}.{}", path, key));
    }
}

std::string dump(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string dump_line(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json parse_json(const std::string& text) {
    return Json::parse(text);
}

Json try_parse_json(const std::string& text, const Json::parser_callback_t& keep) {
    return Json::parse(text, keep, false);
}

std::string as_utf8(const std::string& text) {
    const bool is_ascii = std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
    return is_ascii ? text : parse_json(dump_line(text)).get<std::string>();
}

std::string to_json(const Report& report) {
    Json json{{"format", report_format},
              {"workload", report.workload},
              {"device", report.device},
              {"settings", Json::object()}};
    for (const auto& [name, value] : report.settings) json["settings"][name] = json_of(value);
    if (report.cycles) json["cycles"] = *report.cycles;
    if (!report.is_untimed) json["seconds"] = report.seconds;
    if (report.sampling) json["sampling"] = json_of(*report.sampling, report.cycles.value_or(0));
    for (const Report::Use& use : report.resources)
        json["resources"][std::string(use.resource.name)] = use.used;
    if (!report.resources.empty()) json["fits"] = report.misfits.empty();
    if (!report.misfits.empty()) json["misfits"] = report.misfits;
    json["counters"] = Json::object();
    for (const auto& [counter, value] : report.counters) json["counters"][std::string(counter.name)] = value;
    add_gpu_parts(json, report);
    for (const Report::Result& result : report.results) json["results"][result.name] = json_of(result.value);
    if (report.energy) json["power"] = power_of(*report.energy);
    for (const auto& [phase, first_cycle, cycles, watts] : report.power_windows) {
        if (phase.empty()) continue;
        json["power"]["windows"].push_back(
            {{"phase", phase}, {"first_cycle", first_cycle}, {"cycles", cycles}, {"watts", watts}});
    }
    json["matches_reference"] = report.unchecked ? Json() : Json(!report.mismatch);
    if (report.unchecked) json["unchecked"] = *report.unchecked;
    if (report.mismatch) json["mismatch"] = *report.mismatch;
    if (!report.notes.empty()) json["notes"] = report.notes;
    json["host"] = Json::object();
    if (report.cycles || report.is_untimed)
        json["host"]["simulation_cpu_seconds"] = report.simulation_cpu_seconds;
    if (report.reused_launches) json["host"]["reused_launches"] = *report.reused_launches;
    if (!report.is_untimed) add_omissions(json, report);
    if (report.program.empty()) {
        add_netlist_parts(json, report);
        return dump(json);
    }

    json["program"] = report.program;
    if (!report.instances.empty()) {
        json["instances"] = instances_of(report);
        return dump(json);
    }
    json["findings"] = Json::array();
    for (const Report::Finding& finding : report.findings) json["findings"].push_back(json_of(finding));
    json["launches"] = Json::array();
    std::string text = dump(json);
    return std::move(text.insert(text.rfind(']'), launches_text(report)));
}

}  // namespace slicebank
