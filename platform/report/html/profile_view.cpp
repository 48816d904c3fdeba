#include "platform/report/html/profile_view.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "platform/report/html/listing_view.hpp"
#include "platform/report/html/page.hpp"
#include "platform/report/html/roofline_view.hpp"
#include "platform/report/layout.hpp"

namespace slicebank {
namespace {

constexpr std::size_t longest_title = 120;

Json load_bars(const std::vector<Diagnosis::Load>& loads) {
    constexpr std::size_t most_loads = 7;
    Json view;
    for (std::size_t i = 0; i < std::min(loads.size(), most_loads); ++i)
        view["bars"].push_back(bar_view(loads[i].title, percent_text(loads[i].fraction), loads[i].fraction));
    return view;
}

Json warp_cycles_view(const Diagnosis::Costs& total) {
    Json view;
    for (const auto& [kind, cycles] : total.ranked_cycles()) {
        const double share = fraction_of(cycles, total.warp_cycles());
        if (share < 0.005) break;
        Json& part = view["parts"].emplace_back(part_view(kind, share));
        part["share"] = percent_text(share);
        part["meaning"] = kind.description;
    }
    return view;
}

Json level_rows(const std::vector<Diagnosis::Level>& levels, double seconds) {
    Json rows;
    for (const Diagnosis::Level& level : levels) {
        Json& row = rows.emplace_back();
        row["level"] = level.title;
        row["read"] = figure_text(static_cast<double>(level.read_bytes), "B");
        row["written"] = figure_text(static_cast<double>(level.write_bytes), "B");
        row["rate"] = figure_text(fraction_of(level.read_bytes + level.write_bytes, seconds), "B/s");
        row["hits"] = level.hit_rate ? percent_text(*level.hit_rate) : "";
    }
    return rows;
}

}  // namespace

Json profile_views(const Report& report) {
    // The longest kernels get the most lines.
    constexpr std::size_t lines_of_the_first = 480;
    constexpr std::size_t least_lines = 40;
    const Quotes quotes(report.sources);
    const std::vector<const Report::Kernel*> kernels = report.ranked_kernels();
    Json views;
    for (std::size_t rank = 0; rank < std::min(kernels.size(), most_profiles); ++rank) {
        const Report::Kernel& kernel = *kernels[rank];
        const Diagnosis& diagnosis = kernel.profile.value().diagnosis;
        Json& view = views.emplace_back();
        view["rank"] = rank + 1;
        view["is_open"] = rank == 0;
        view["kernel"] = shortened(kernel.name, longest_title);
        view["limit"] = diagnosis.verdict.limit;
        view["sentence"] = diagnosis.verdict.text;
        view["loads"] = load_bars(diagnosis.loads);
        view["cycles"] = warp_cycles_view(diagnosis.total);
        view["levels"] = level_rows(diagnosis.levels, kernel.seconds);
        view["roofline"] = diagnosis.roofline ? roofline_view(*diagnosis.roofline) : Json();
        view["listing"] =
            listing_view(diagnosis, quotes, std::max(lines_of_the_first / (rank + 1), least_lines));
    }
    return views;
}

Json verdict_view(const Report& report) {
    const std::vector<const Report::Kernel*> kernels = report.ranked_kernels();
    if (kernels.empty()) return {};
    const Diagnosis::Verdict& verdict = kernels.front()->profile.value().diagnosis.verdict;
    Json view;
    view["kernel"] = shortened(kernels.front()->name, longest_title);
    view["standing"] = report.standing_of_first_kernel();
    view["limit"] = verdict.limit;
    view["sentence"] = verdict.text;
    return view;
}

}  // namespace slicebank
