#include "platform/report/html/gpu_view.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

#include "platform/report/fixes_json.hpp"
#include "platform/report/html/page.hpp"
#include "platform/report/layout.hpp"

namespace slicebank {
namespace {

constexpr std::size_t most_quoted_lines = 200;
constexpr std::size_t most_maps = 4;
constexpr std::size_t longest_text = 240;
constexpr unsigned context_lines = 2;

using LinesByNumber = std::map<unsigned, const Report::SourceLine*>;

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
        if (!profile->warp_cycles.empty()) view["mostly"] = profile->warp_cycles.front().name;
        if (profile->sampling) view["doubt"] = doubt_text(*profile->sampling, profile->cycles);
    }
    return view;
}

Json counts_view(const Report::SourceLine& line, std::uint64_t most_excessive) {
    const Report::SharedAccesses& shared = line.shared;
    const auto ratio = [](std::uint64_t part, std::uint64_t whole) {
        return static_cast<double>(part) / static_cast<double>(std::max<std::uint64_t>(whole, 1));
    };
    return {{"kind", shared.excessive() > 0 ? "hot" : "clean"},
            {"heat", fmt::format("{:.2f}", ratio(shared.excessive(), most_excessive))},
            {"requests", with_separators(shared.requests)},
            {"excessive", with_separators(shared.excessive())},
            {"factor", fmt::format("{:.3g} ×", ratio(shared.wavefronts, shared.ideal))}};
}

/// The lines that access shared memory, each among its neighbours. Without the text, their counts alone.
Json source_view(const Report::Source& source, const LinesByNumber& accesses, std::uint64_t most_excessive) {
    Lines text;
    if (!source.text.empty()) boost::split(text, source.text, boost::is_any_of("\n"));
    std::set<std::size_t> shown;
    for (const auto& [number, line] : accesses) {
        shown.insert(number);
        const std::size_t last = std::min(std::size_t{number} + context_lines, text.size());
        for (std::size_t near = std::max(number, context_lines + 1) - context_lines; near <= last; ++near)
            shown.insert(near);
    }
    Json view{{"file", source.file}, {"caveat", source.caveat}};
    for (const std::size_t number : shown) {
        const bool has_text = number >= 1 && number <= text.size();
        Json row{{"number", number},
                 {"follows_gap", !text.empty() && number != *shown.begin() && !shown.contains(number - 1)},
                 {"code", has_text ? shortened(boost::trim_right_copy(text[number - 1]), longest_text) : ""}};
        if (const auto access = accesses.find(static_cast<unsigned>(number)); access != accesses.end())
            row.update(counts_view(*access->second, most_excessive));
        view["rows"].push_back(std::move(row));
    }
    return view;
}

/// The file with the worst line comes first.
Json source_views(const Report& report, std::span<const Report::SourceLine> lines) {
    std::vector<std::string> files;
    std::map<std::string, LinesByNumber> accesses;
    for (const Report::SourceLine& line : lines) {
        if (!accesses.contains(line.file)) files.push_back(line.file);
        accesses[line.file][line.line] = &line;
    }
    Json views;
    for (const std::string& file : files) {
        const auto source = std::ranges::find(report.sources, file, &Report::Source::file);
        views.push_back(source_view(source == report.sources.end() ? Report::Source{file} : *source,
                                    accesses.at(file), lines.front().shared.excessive()));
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
    for (const Report::Kernel& kernel : report.kernels) view["kernels"].push_back(kernel_view(kernel));
    if (report.source_lines.empty()) return view;
    view["fixes"] = fixes_view(report);

    const std::span all(report.source_lines);
    const std::span quoted = all.first(std::min(all.size(), most_quoted_lines));
    Json& shared = view["shared"] = {{"sources", source_views(report, quoted)},
                                     {"banks", banks_view(report.bank_accesses)}};
    if (quoted.size() < all.size()) shared["left_out"] = with_separators(all.size() - quoted.size());
    for (const Report::SourceLine& line : all.first(std::min(all.size(), most_maps))) {
        if (line.worst) shared["maps"].push_back(map_view(line, *line.worst, report.bank_accesses.size()));
    }
    return view;
}

}  // namespace slicebank
