#include "platform/report/html/gpu_view.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "platform/report/fixes_json.hpp"
#include "platform/report/html/page.hpp"
#include "platform/report/html/profile_view.hpp"
#include "platform/report/layout.hpp"

namespace slicebank {
namespace {

constexpr std::size_t most_kernels = 200;
constexpr std::size_t most_maps = 4;
constexpr std::size_t longest_text = 240;

Json kernel_view(const Report::Kernel& kernel) {
    Json view{{"name", shortened(kernel.name, longest_text)},
              {"launches", with_separators(kernel.launches)},
              {"time", figure_text(kernel.seconds, "s")}};
    if (const auto& profile = kernel.profile) {
        view.update({{"energy", figure_text(profile->joules, "J")},
                     {"registers", profile->registers_per_thread},
                     {"occupancy", percent_text(profile->achieved_occupancy)},
                     {"occupancy_limit",
                      fmt::format("{}, by {}", percent_text(profile->occupancy), profile->occupancy_limit)},
                     {"excessive", with_separators(profile->shared.excessive())},
                     {"instructions", with_separators(profile->warp_instructions)}});
        view["limit"] = profile->diagnosis.verdict.limit;
        view["sentence"] = profile->diagnosis.verdict.text;
        if (profile->sampling) view["doubt"] = doubt_text(*profile->sampling, profile->cycles);
    }
    return view;
}

/// Simulated ones are ranked, and the first lead to their profiles.
Json kernel_views(const Report& report) {
    const std::vector<const Report::Kernel*> ranked = report.ranked_kernels();
    Json views;
    for (std::size_t i = 0; i < std::min(report.kernels.size(), most_kernels); ++i) {
        Json& view = views.emplace_back(kernel_view(i < ranked.size() ? *ranked[i] : report.kernels[i]));
        if (i < std::min(ranked.size(), most_profiles)) view["rank"] = i + 1;
    }
    return views;
}

/// In the drawing's units, of which a lane or a bank takes ten.
Json map_view(const Report::SourceLine& line, const Report::Conflict& access, std::size_t banks) {
    constexpr std::size_t pitch = 10;
    constexpr std::size_t ticks_apart = 8;
    constexpr std::size_t margin = 44;
    const std::size_t lanes = access.addresses.size();
    Json view{{"place", fmt::format("{}:{}", line.file, line.line)},
              {"width", banks * pitch},
              {"outer_width", banks * pitch + margin},
              {"outer_height", lanes * pitch + margin},
              {"middle_x", banks * pitch / 2},
              {"middle_y", lanes * pitch / 2}};
    for (std::size_t lane = 0; lane < lanes; ++lane) view["lanes"].push_back(lane * pitch + pitch / 2);
    for (std::size_t lane = 0; lane < lanes; lane += ticks_apart)
        view["lane_ticks"].push_back({{"at", lane * pitch + pitch}, {"label", lane}});
    for (std::size_t bank = 0; bank < banks; bank += ticks_apart)
        view["bank_ticks"].push_back({{"at", bank * pitch + pitch / 2}, {"label", bank}});

    unsigned passes = 0;
    for (const auto& [lane, bank, pass, collides] : access.visits) {
        passes = std::max(passes, pass);
        view["visits"].push_back({{"x", bank * pitch},
                                  {"y", lane * pitch},
                                  {"kind", collides ? "collides" : "served"},
                                  {"hint", fmt::format("lane {}, address {}, bank {}, pass {}", lane,
                                                       access.addresses.at(lane).value_or(0), bank, pass)}});
    }
    view["summary"] = fmt::format("{} of {} bytes{}, in {} pass{}", access.op, access.bytes,
                                  access.stride_bytes ? fmt::format(", stride {}", *access.stride_bytes) : "",
                                  passes, passes == 1 ? "" : "es");
    return view;
}

Json banks_view(const std::vector<std::uint64_t>& accesses) {
    const auto most = static_cast<double>(std::max<std::uint64_t>(std::ranges::max(accesses), 1));
    Json view;
    for (std::size_t bank = 0; bank < accesses.size(); ++bank)
        view.push_back(bar_view(std::to_string(bank), with_separators(accesses[bank]),
                                static_cast<double>(accesses[bank]) / most));
    return view;
}

}  // namespace

std::string doubt_text(const Report::Sampling& sampling, std::uint64_t cycles) {
    return fmt::format("± {:.1f} %", 100 * static_cast<double>(sampling.uncertain_cycles) /
                                         std::max(static_cast<double>(cycles), 1.0));
}

Json gpu_view(const Report& report) {
    if (report.kernels.empty()) return {};
    Json view{{"is_simulated", report.cycles || report.is_untimed}, {"is_untimed", report.is_untimed}};
    view["kernels"] = kernel_views(report);
    if (report.kernels.size() > most_kernels)
        view["more_kernels"] = with_separators(report.kernels.size() - most_kernels);
    view["profiles"] = profile_views(report);
    if (report.source_lines.empty()) return view;
    view["fixes"] = fixes_view(report);

    const std::span all(report.source_lines);
    Json& shared = view["shared"] = {{"banks", banks_view(report.bank_accesses)}};
    for (const Report::SourceLine& line : all.first(std::min(all.size(), most_maps))) {
        if (line.worst) shared["maps"].push_back(map_view(line, *line.worst, report.bank_accesses.size()));
    }
    return view;
}

}  // namespace slicebank
