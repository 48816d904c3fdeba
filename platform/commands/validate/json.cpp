#include "platform/report/json.hpp"

#include <cmath>

#include "platform/commands/validate/table.hpp"

namespace slicebank::validate {
namespace {

constexpr int table_format = 1;

/// Counts stay integers.
Json number(std::optional<double> value) {
    if (!value) return nullptr;
    const bool whole = *value == std::round(*value) && std::abs(*value) < 1e15;
    return whole ? Json(std::llround(*value)) : Json(*value);
}

Json figures_of(const Comparison& row) {
    return {{"quantity", row.quantity},       {"unit", row.unit},
            {"outside", number(row.outside)}, {"source", row.source},
            {"ours", number(row.ours)},       {"error_percent", number(error_percent(row))},
            {"naive", number(row.naive)},     {"label", name_of(row.label)}};
}

Json line_of(std::string_view topic, const Verdict& verdict) {
    const Claim& claim = verdict.claim;
    return {{"topic", topic},
            {"model", claim.model},
            {"error_percent", verdict.error_percent},
            {"statistic", name_of(claim.statistic)},
            {"figures", number(verdict.count)},
            {"label", name_of(verdict.label)},
            {"against", claim.against},
            {"caveat", claim.caveat},
            {"headline", claim.is_headline}};
}

}  // namespace

std::string to_json(const Table& table) {
    Json rows = Json::array();
    Json summary = Json::array();
    for (const Section& section : table) {
        for (const Verdict& verdict : section.summary) summary.push_back(line_of(section.topic, verdict));
        for (const Comparison& row : section.rows) {
            Json& entry = rows.emplace_back(Json{{"topic", section.topic}});
            entry.update(figures_of(row));
            entry["note"] = row.note;
            for (const Comparison& point : row.points) entry["points"].push_back(figures_of(point));
        }
    }
    return dump({{"format", table_format}, {"summary", summary}, {"rows", rows}});
}

}  // namespace slicebank::validate
