#include "platform/report/fixes_json.hpp"

#include <algorithm>

namespace slicebank {
namespace {

Json json_of(const Fix& fix) {
    return {{"kind", fix.kind},
            {"text", fix.text},
            {"excessive", fix.excessive},
            {"summary", fix.summary},
            {"extra_bytes", fix.extra_bytes},
            {"occupancy", fix.occupancy}};
}

Json json_of(const ConflictedArray& array) {
    Json json{{"name", array.name}, {"kernels", array.kernels}};
    if (array.place)
        json.update(
            {{"file", array.place->file}, {"line", array.place->line}, {"declaration", array.declaration}});
    json.update({{"dynamic", array.is_dynamic},
                 {"bytes", array.bytes},
                 {"occupancy", array.occupancy},
                 {"wavefronts", array.wavefronts},
                 {"excessive", array.excessive},
                 {"estimated", array.is_estimate},
                 {"fixes", Json::array()}});
    for (const Fix& fix : array.fixes) {
        Json& entry = json["fixes"].emplace_back(json_of(fix));
        entry["wavefronts"] = fix.wavefronts;
        if (!fix.declaration.empty()) entry["declaration"] = fix.declaration;
        if (!fix.function.empty()) entry["function"] = fix.function;
    }
    if (!array.verdict.empty()) json["verdict"] = array.verdict;
    return json;
}

/// A line has the fixes of the arrays on which it conflicts, and those that would make it conflict.
void add_to_line(Json& json, const Report::SourceLine& line, const ConflictedArray& array) {
    const auto own = array.lines.find({line.file, line.line});
    if (own == array.lines.end()) return;
    const std::uint64_t others = line.shared.excessive() - std::min(line.shared.excessive(), own->second);
    if (own->second != 0 && array.fixes.empty()) json["no_fix"][array.name] = array.verdict;
    for (const Fix& fix : array.fixes) {
        const std::uint64_t left = fix.lines.at(own->first);
        if (own->second == 0 && left == 0) continue;
        json["fixes"]
            .emplace_back(json_of(fix))
            .update(
                {{"excessive", others + left}, {"array", array.name}, {"array_excessive", fix.excessive}});
    }
}

}  // namespace

void add_fixes_json(Json& json, const Report& report) {
    for (const ConflictedArray& array : report.conflicted_arrays) {
        for (std::size_t i = 0; i < report.source_lines.size(); ++i)
            add_to_line(json["source_lines"][i], report.source_lines[i], array);
        json["conflicted_arrays"].push_back(json_of(array));
    }
}

Json fixes_view(const Report& report) {
    constexpr std::size_t most_arrays = 50;
    const std::span all(report.conflicted_arrays);
    Json view;
    for (const ConflictedArray& array : all.first(std::min(all.size(), most_arrays))) {
        Json entry{
            {"heading", array.heading()}, {"declaration", array.declaration}, {"no_fix", array.verdict}};
        for (const Fix& fix : array.fixes) {
            entry["cures"].push_back({{"kind", fix.kind == "pad" ? "Pad" : "Swizzle"},
                                      {"summary", fix.summary},
                                      {"effect", array.effect_of(fix)},
                                      {"code", fix.text}});
        }
        view["arrays"].push_back(std::move(entry));
    }
    if (all.size() > most_arrays) view["more_arrays"] = all.size() - most_arrays;
    return view;
}

}  // namespace slicebank
