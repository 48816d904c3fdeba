#include "platform/commands/validate/table.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "models/core/error.hpp"
#include "platform/commands/validate/topics/topics.hpp"

namespace slicebank::validate {

Table compare(const std::optional<std::string>& topic) {
    Table table;
    std::vector<std::string> names;
    for (const auto& [name, title, make_rows, claims] : topics) {
        names.emplace_back(name);
        if (topic && *topic != name) continue;
        const Comparisons rows = make_rows();
        table.push_back({name, title, rows, judge(claims(), rows)});
    }
    if (topic && table.empty())
        throw Error(fmt::format("validate has no topic {}; {}", in_quotes(*topic), suggest(*topic, names)));
    return table;
}

Summary summary_of(const Table& table) {
    Summary summary;
    for (const Section& section : table)
        summary.insert(summary.end(), section.summary.begin(), section.summary.end());
    std::ranges::stable_sort(summary, {}, [](const Verdict& verdict) { return verdict.claim.model; });
    return summary;
}

std::size_t broken_rows(const Table& table) {
    std::size_t broken = 0;
    for (const Section& section : table) {
        for (const Comparison& row : section.rows) {
            if (row.label == Label::exact && row.ours != row.outside) ++broken;
        }
    }
    return broken;
}

std::string_view name_of(Label label) {
    constexpr std::array names{"exact", "predicted", "calibrated", "not measured"};
    return names.at(static_cast<std::size_t>(label));
}

}  // namespace slicebank::validate
