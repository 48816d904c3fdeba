#include "platform/report/html/listing_view.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "platform/report/html/page.hpp"
#include "platform/report/layout.hpp"

namespace slicebank {
namespace {

using Costs = Diagnosis::Costs;

/// A line that ran, or whose inlined calls did.
struct Listed {
    const Diagnosis::Line* own = nullptr;
    Costs inlined = {};
};

/// By line number.
using ListedFile = std::map<std::size_t, Listed>;

std::map<Diagnosis::Place, Listed> listed_lines(const Diagnosis& diagnosis) {
    std::map<Diagnosis::Place, Listed> all;
    for (const Diagnosis::Line& line : diagnosis.lines) {
        all[line.place].own = &line;
        for (const Diagnosis::Call& call : line.calls) {
            // A chain may pass one line several times.
            for (const Diagnosis::Place& place : std::set(call.from.begin(), call.from.end()))
                all[place].inlined += call.costs;
        }
    }
    return all;
}

/// Its greatest share of the kernel's time or of its waste, with what it calls.
double interest_of(const Listed& line, const Costs& total) {
    Costs costs = line.inlined;
    if (line.own != nullptr) costs += line.own->costs;
    return std::max({costs.share_of(total), fraction_of(costs.excessive(), total.excessive()),
                     fraction_of(costs.wasted_sectors(), total.wasted_sectors())});
}

/// Each with its neighbours within its function, and with any short gap filled.
std::set<std::size_t> numbers_to_show(const ListedFile& lines, const Quotes::File& source) {
    constexpr std::size_t context = 2;
    constexpr std::size_t short_gap = 3;
    const auto ends_function = [&](std::size_t number) { return source.line(number).starts_with('}'); };
    std::set<std::size_t> shown;
    for (const auto& [number, line] : lines) {
        shown.insert(number);
        if (number > source.lines.size()) continue;
        std::size_t first = number;
        while (first > 1 && first + context > number && !ends_function(first - 1)) --first;
        if (const auto before = shown.lower_bound(first);
            before != shown.begin() && *std::prev(before) + short_gap + 1 >= first)
            first = *std::prev(before);
        std::size_t last = number;
        while (last < std::min(number + context, source.lines.size()) && !ends_function(last)) ++last;
        for (std::size_t near = first; near <= last; ++near) shown.insert(near);
    }
    return shown;
}

std::string chain_text(const Diagnosis::Call& call) {
    constexpr std::size_t longest_chain = 160;
    std::string text;
    for (const Diagnosis::Place& place : call.from)
        text += fmt::format("{}{}", text.empty() ? "called from " : " ← ", place.text());
    return shortened(text, longest_chain);
}

class Lister {
public:
    explicit Lister(const Diagnosis& diagnosis) : diagnosis_(diagnosis) {}

    Json rows_of(const ListedFile& lines, const Quotes::File& source) {
        rows_ = Json::array();
        last_chain_ = nullptr;
        const std::set<std::size_t> shown = numbers_to_show(lines, source);
        for (const std::size_t number : shown) {
            const auto listed = lines.find(number);
            const Diagnosis::Line* const own = listed == lines.end() ? nullptr : listed->second.own;
            Json& row = own != nullptr ? add_line(*own) : rows_.emplace_back();
            row["number"] = number;
            row["code"] = source.line(number);
            row["follows_gap"] =
                !source.lines.empty() && number != *shown.begin() && !shown.contains(number - 1);
            if (own != nullptr) add_calls(own->calls);
            if (listed != lines.end() && listed->second.inlined.warp_instructions > 0)
                add_aside("the code inlined here", &listed->second.inlined);
        }
        return std::move(rows_);
    }

private:
    Json& add_line(const Diagnosis::Line& line) {
        const Costs& costs = line.costs;
        Json& row = rows_.emplace_back(costs_view(costs));
        const bool wastes_sectors = costs.sectors > 0 && costs.sectors >= 2 * costs.ideal_sectors;
        row["kind"] = fmt::format("{}{}",
                                  costs.excessive() > 0 ? "hot"
                                  : wastes_sectors      ? "sparse"
                                                        : "",
                                  diagnosis_.verdict.place == line.place ? " blamed" : "");
        return row;
    }

    void add_aside(const std::string& text, const Costs* costs) {
        Json& row = rows_.emplace_back(costs != nullptr ? costs_view(*costs) : Json());
        row["kind"] = "aside";
        row["code"] = "↳ " + text;
    }

    /// The lines of a function that has one caller name it only once.
    void add_calls(const std::vector<Diagnosis::Call>& calls) {
        constexpr std::size_t most_calls = 3;
        if (calls.size() == 1) {
            const auto* const before = std::exchange(last_chain_, &calls.front().from);
            if (before == nullptr || *before != calls.front().from)
                add_aside(chain_text(calls.front()), nullptr);
            return;
        }
        last_chain_ = nullptr;
        for (std::size_t i = 0; i < std::min(calls.size(), most_calls); ++i)
            add_aside(chain_text(calls[i]), &calls[i].costs);
        if (calls.size() > most_calls)
            add_aside(fmt::format("and from {} more", calls.size() - most_calls), nullptr);
    }

    Json costs_view(const Costs& costs) const {
        Json view;
        view["executed"] = with_separators(costs.warp_instructions);
        if (costs.warp_instructions > 0)
            view["lanes"] =
                fmt::format("{:.0f}", fraction_of(costs.thread_instructions, costs.warp_instructions));
        if (costs.requests > 0) {
            view["passes"] = with_separators(costs.wavefronts);
            view["excess"] = with_separators(costs.excessive());
        }
        if (costs.global_requests > 0) {
            view["used"] = with_separators(costs.ideal_sectors);
            view["fetched"] = with_separators(costs.sectors);
        }
        if (costs.warp_cycles() > 0) put_cycles(view, costs);
        return view;
    }

    /// The bar of the kernel's costliest line takes the whole width.
    void put_cycles(Json& view, const Costs& costs) const {
        const std::uint64_t all = costs.warp_cycles();
        const std::uint64_t full_width = std::max(all, heaviest_);
        const auto ranked = costs.ranked_cycles();
        std::string hint = with_separators(all) + " warp cycles";
        for (const auto& [kind, cycles] : ranked) {
            if (fraction_of(cycles, all) >= 0.01)
                hint += fmt::format(", {} {}", kind.name, percent_text(fraction_of(cycles, all)));
            if (fraction_of(cycles, full_width) >= 0.005)
                view["parts"].push_back(part_view(kind, fraction_of(cycles, full_width)));
        }
        view["share"] = percent_text(fraction_of(all, diagnosis_.total.warp_cycles()));
        view["why"] = ranked.front().first.name;
        view["details"] = hint;
    }

    static std::uint64_t heaviest_of(const Diagnosis& diagnosis) {
        std::uint64_t most = 0;
        for (const Diagnosis::Line& line : diagnosis.lines) most = std::max(most, line.costs.warp_cycles());
        return most;
    }

    const Diagnosis& diagnosis_;
    std::uint64_t heaviest_ = heaviest_of(diagnosis_);
    Json rows_;
    const std::vector<Diagnosis::Place>* last_chain_ = nullptr;
};

}  // namespace

Json part_view(const Counter& kind, double fraction) {
    Json view;
    view["stall"] = kind.name;
    view["width"] = fmt::format("{:.1f}", 100 * fraction);
    return view;
}

Json listing_view(const Diagnosis& diagnosis, const Quotes& quotes, std::size_t most_lines) {
    const std::map<Diagnosis::Place, Listed> all = listed_lines(diagnosis);
    std::multimap<double, const std::pair<const Diagnosis::Place, Listed>*, std::greater<>> ranked;
    for (const auto& line : all) ranked.emplace(interest_of(line.second, diagnosis.total), &line);

    // The kernel's own file comes first, and then the one with the most interesting line.
    std::vector<Diagnosis::Place> order;
    std::map<std::string, ListedFile> files;
    std::size_t taken = 0;
    for (auto line = ranked.begin(); line != ranked.end() && taken < most_lines; ++line, ++taken) {
        const auto& [place, listed] = *line->second;
        if (!files.contains(place.path)) order.push_back(place);
        files[place.path][place.line] = listed;
    }
    std::set<std::string> outermost;
    for (const Diagnosis::Line& line : diagnosis.lines)
        outermost.insert(line.calls.empty() ? line.place.path : line.calls.front().from.back().path);
    std::stable_partition(order.begin(), order.end(),
                          [&](const Diagnosis::Place& place) { return outermost.contains(place.path); });

    Json view;
    view["has_cycles"] = !diagnosis.total.cycles.empty();
    view["has_shared"] = diagnosis.total.requests > 0;
    view["has_global"] = diagnosis.total.global_requests > 0;
    view["left_out"] = taken < all.size() ? with_separators(all.size() - taken) : "";
    Lister lister(diagnosis);
    for (const Diagnosis::Place& place : order) {
        const Quotes::File& source = quotes.file(place.path);
        Json& file = view["files"].emplace_back();
        file["file"] = quotes.is_ambiguous(place.file) ? place.path : place.file;
        file["caveat"] = source.caveat;
        file["rows"] = lister.rows_of(files.at(place.path), source);
    }
    return view;
}

}  // namespace slicebank
