#include "platform/commands/regression/source_lines.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "platform/commands/regression/figures.hpp"
#include "platform/commands/regression/line_matching.hpp"

namespace slicebank::regression {
namespace {

using LinesByPlace = std::map<std::pair<std::string, std::int64_t>, SourceLine>;

/// So far below the type's limit that no sum or difference leaves it.
bool is_count(const Json& value) {
    constexpr long double most = 1e18;
    return value.is_number_integer() && number_of(value) > 0 && number_of(value) < most;
}

void add_lines(LinesByPlace& lines, const Json& list) {
    constexpr std::int64_t most = std::int64_t{1} << 62U;
    for (const Json& entry : list) {
        if (!member(entry, "line").is_number_integer()) continue;
        const SourceLine blank{text_in(entry, "file"), entry["line"].get<std::uint32_t>(),
                               text_in(entry, "text")};
        SourceLine& line = lines.try_emplace({blank.file, blank.number}, blank).first->second;
        for (const auto& item : entry.items()) {
            if (item.key() == "line" || item.key() == "worst" || item.value().is_array()) continue;
            const auto add = [&](const std::string& path, const Json& value) {
                if (is_count(value))
                    line.counts[path] = std::min(line.count(path) + value.get<std::int64_t>(), most);
            };
            for_each_path(item.value(), add, ListKeys::indices, item.key());
        }
    }
}

std::vector<SourceLine> in_order(const LinesByPlace& lines) {
    std::vector<SourceLine> ordered;
    ordered.reserve(lines.size());
    for (const auto& [place, line] : lines) ordered.push_back(line);
    return ordered;
}

struct Versions {
    std::vector<SourceLine> before;
    std::vector<SourceLine> after;
};

/// If just one file has gone and one has come, it is taken to have been renamed.
void join_renamed(std::map<std::string, Versions>& files) {
    const auto is_gone = [](const auto& file) { return file.second.after.empty(); };
    const auto is_new = [](const auto& file) { return file.second.before.empty(); };
    if (std::ranges::count_if(files, is_gone) != 1 || std::ranges::count_if(files, is_new) != 1) return;
    const auto gone = std::ranges::find_if(files, is_gone);
    std::ranges::find_if(files, is_new)->second.before = gone->second.before;
    files.erase(gone);
}

std::tuple<Cost, bool, std::int64_t> rank_of(const LinePair& pair) {
    for (const std::string& name : pair.names()) {
        if (const std::int64_t growth = pair.growth(name); growth != 0)
            return {cost_of(name), growth < 0, -std::abs(growth)};
    }
    return {Cost::none, true, 0};
}

}  // namespace

std::int64_t SourceLine::count(const std::string& name) const {
    const auto found = counts.find(name);
    return found == counts.end() ? 0 : found->second;
}

Cost cost_of(const std::string& count) {
    if (count == "excessive") return Cost::conflicts;
    if (count == "sectors" || count.starts_with("resources.")) return Cost::traffic_or_area;
    const bool is_work =
        count == "warp_instructions" || count == "requests" || count.starts_with("counters.");
    return is_work ? Cost::work : Cost::none;
}

std::vector<std::string> LinePair::names() const {
    std::set<std::string> all;
    for (const std::optional<SourceLine>* line : {&before, &after}) {
        if (!*line) continue;
        for (const auto& [name, count] : (*line)->counts) all.insert(name);
    }
    std::vector<std::string> ordered(all.begin(), all.end());
    std::ranges::stable_sort(ordered, std::less{}, cost_of);
    return ordered;
}

std::string LinePair::place() const {
    const std::string now = fmt::format("{}:{}", latest().file, latest().number);
    if (!before || !after) return now + (after ? " (new)" : " (gone)");
    if (before->file != after->file) return fmt::format("{} (was {}:{})", now, before->file, before->number);
    return before->number == after->number ? now : fmt::format("{} (was {})", now, before->number);
}

std::vector<SourceLine> lines_in(const Json& list) {
    LinesByPlace lines;
    add_lines(lines, list);
    return in_order(lines);
}

std::vector<SourceLine> lines_of(const Json& report) {
    LinesByPlace lines;
    for (const Json& kernel : member(report, "kernels")) add_lines(lines, member(kernel, "lines"));
    // These are sums over all kernels already.
    for (const SourceLine& shared : lines_in(member(report, "source_lines"))) {
        SourceLine& line = lines.try_emplace({shared.file, shared.number}, shared).first->second;
        if (line.text.empty()) line.text = shared.text;
        for (const auto& [name, count] : shared.counts) line.counts[name] = count;
    }
    return in_order(lines);
}

std::vector<LinePair> pair_lines(const std::vector<SourceLine>& before,
                                 const std::vector<SourceLine>& after) {
    std::map<std::string, Versions> files;
    for (const SourceLine& line : before) files[line.file].before.push_back(line);
    for (const SourceLine& line : after) files[line.file].after.push_back(line);
    join_renamed(files);

    std::vector<LinePair> pairs;
    for (const auto& [name, file] : files) {
        const std::vector<std::optional<std::size_t>> origins = origins_of(file.after, file.before);
        std::vector<bool> lives_on(file.before.size());
        for (std::size_t index = 0; index < origins.size(); ++index) {
            LinePair& pair = pairs.emplace_back(LinePair{std::nullopt, file.after[index]});
            if (!origins[index]) continue;
            pair.before = file.before[*origins[index]];
            lives_on[*origins[index]] = true;
        }
        for (std::size_t index = 0; index < lives_on.size(); ++index) {
            if (!lives_on[index]) pairs.push_back({file.before[index], std::nullopt});
        }
    }
    return pairs;
}

void sort_by_change(std::vector<LinePair>& pairs) {
    std::multimap<std::tuple<Cost, bool, std::int64_t>, LinePair> ranked;
    for (const LinePair& pair : pairs) ranked.emplace(rank_of(pair), pair);
    pairs.clear();
    for (auto& [rank, pair] : ranked) pairs.push_back(std::move(pair));
}

}  // namespace slicebank::regression
