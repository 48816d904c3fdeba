#include "platform/report/diagnosis_json.hpp"

namespace slicebank {
namespace {

void put_place(Json& json, const Diagnosis::Place& place, const Quotes& quotes) {
    json["file"] = place.file;
    json["line"] = place.line;
    if (quotes.is_ambiguous(place.file)) json["path"] = place.path;
}

void put_global_use(Json& json, const Diagnosis::Costs& costs) {
    json["global_requests"] = costs.global_requests;
    json["sectors"] = costs.sectors;
    json["ideal_sectors"] = costs.ideal_sectors;
}

void put_stalls(Json& json, const Counts& cycles) {
    for (const auto& [kind, count] : cycles)
        (kind == Diagnosis::issuing ? json["issue_cycles"] : json["stalls"][std::string(kind.name)]) = count;
}

/// There are many of these, so a memory that it does not use is left out.
void put_costs(Json& json, const Diagnosis::Costs& costs) {
    json["warp_instructions"] = costs.warp_instructions;
    json["thread_instructions"] = costs.thread_instructions;
    if (costs.requests > 0) {
        json["requests"] = costs.requests;
        json["wavefronts"] = costs.wavefronts;
        json["ideal"] = costs.ideal;
        json["excessive"] = costs.excessive();
    }
    if (costs.global_requests > 0) put_global_use(json, costs);
    if (!costs.cycles.empty()) json["warp_cycles"] = costs.warp_cycles();
    put_stalls(json, costs.cycles);
}

Json line_json(const Diagnosis::Line& line, const Quotes& quotes) {
    Json json;
    put_place(json, line.place, quotes);
    if (const std::optional<std::string> text = quotes.text_at(line.place)) json["text"] = *text;
    put_costs(json, line.costs);
    for (const Diagnosis::Call& call : line.calls) {
        Json& entry = json["calls"].emplace_back();
        for (const Diagnosis::Place& place : call.from)
            put_place(entry["from"].emplace_back(), place, quotes);
        put_costs(entry, call.costs);
    }
    return json;
}

Json roofline_json(const Diagnosis::Roofline& roofline) {
    Json json;
    json["kind"] = roofline.name;
    json["operations"] = roofline.operations;
    json["operations_per_second"] = roofline.per_second;
    json["peak_operations_per_second"] = roofline.peak_per_second;
    for (const Diagnosis::Roofline::Slope& slope : roofline.slopes) {
        Json& level = json[std::string(slope.name)];
        level["bytes"] = slope.bytes;
        level["peak_bytes_per_second"] = slope.peak_bytes_per_second;
        if (slope.bytes > 0) level["intensity"] = fraction_of(roofline.operations, slope.bytes);
    }
    return json;
}

}  // namespace

Json json_of(const Diagnosis::Verdict& verdict) {
    Json json;
    json["limit"] = verdict.limit;
    json["text"] = verdict.text;
    if (verdict.place) {
        json["file"] = verdict.place->file;
        json["line"] = verdict.place->line;
    }
    return json;
}

Json json_of(const Diagnosis& diagnosis, const Quotes& quotes) {
    Json json;
    json["verdict"] = json_of(diagnosis.verdict);
    json["thread_instructions"] = diagnosis.total.thread_instructions;
    put_global_use(json, diagnosis.total);
    put_stalls(json, diagnosis.total.cycles);
    for (const Diagnosis::Load& load : diagnosis.loads)
        json["utilization"][std::string(load.name)] = load.fraction;
    for (const Diagnosis::Level& level : diagnosis.levels) {
        Json& entry = json["memory"][std::string(level.name)];
        entry["read_bytes"] = level.read_bytes;
        entry["write_bytes"] = level.write_bytes;
        if (level.hit_rate) entry["hit_rate"] = *level.hit_rate;
    }
    if (diagnosis.roofline) json["roofline"] = roofline_json(*diagnosis.roofline);
    Json& lines = json["lines"] = Json::array();
    for (const Diagnosis::Line& line : diagnosis.lines) lines.push_back(line_json(line, quotes));
    return json;
}

}  // namespace slicebank
