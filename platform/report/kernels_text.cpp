#include "platform/report/kernels_text.hpp"

#include <algorithm>
#include <map>
#include <span>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "platform/report/layout.hpp"

namespace slicebank {
namespace {

// A workload's report keeps to one screen. That of a user's program says more.
constexpr std::size_t most_source_lines = 3;
constexpr std::size_t most_lines_of_a_program = 12;
constexpr std::size_t most_kernels_of_a_program = 20;
constexpr std::size_t most_drawings = 2;

std::string percent(double fraction) {
    return fmt::format("{:.0f} %", 100 * fraction);
}

std::string kernel_table(const std::vector<Report::Kernel>& kernels) {
    std::vector<Row> rows{{"Kernel", "launches", "us"}};
    if (kernels.front().profile) rows[0].insert(rows[0].end(), {"occupancy", "limit", "bound by"});
    for (const auto& [name, launches, seconds, profile] : kernels) {
        Row& row = rows.emplace_back(
            Row{fmt::format("  {}", name), with_separators(launches), fmt::format("{:.1f}", seconds * 1e6)});
        if (!profile) continue;
        row.insert(row.end(),
                   {percent(profile->occupancy), profile->occupancy_limit, profile->diagnosis.verdict.limit});
    }
    return join(align(rows, std::string_view("lrrrll").substr(0, rows[0].size())));
}

std::string untimed_kernel_table(const std::vector<Report::Kernel>& kernels) {
    std::vector<Row> rows{{"Kernel", "launches", "instructions", "occupancy", "limit"}};
    for (const Report::Kernel& kernel : kernels) {
        const Report::Profile& profile = kernel.profile.value();
        rows.push_back({fmt::format("  {}", kernel.name), with_separators(kernel.launches),
                        with_separators(profile.warp_instructions), percent(profile.occupancy),
                        profile.occupancy_limit});
    }
    return join(align(rows, "lrrrl"));
}

/// No line may break before a per cent sign.
std::string running_text(const std::string& text, std::string_view indent = "") {
    if (text.empty()) return "";
    return join(wrap(boost::replace_all_copy(text, " %", "%"), screen_columns - indent.size()), indent);
}

std::string stall_sentence(const Diagnosis::Costs& costs, std::string_view indent = "") {
    std::string text;
    for (const auto& [kind, cycles] : costs.ranked_cycles()) {
        if (const double fraction = fraction_of(cycles, costs.warp_cycles()); fraction >= 0.005)
            text +=
                fmt::format("{}{} {:.0f}%", text.empty() ? "Warp cycles: " : ", ", kind.name, 100 * fraction);
    }
    return running_text(text, indent);
}

std::string traffic_sentence(const Diagnosis& diagnosis) {
    std::string text;
    for (const Diagnosis::Level& level : diagnosis.levels) {
        const std::uint64_t bytes = level.read_bytes + level.write_bytes;
        const Quantity amount = with_prefix(static_cast<double>(bytes), "B");
        text += fmt::format("{}{} {:.4g} {}", text.empty() ? "Traffic: " : ", ", level.title,
                            std::stod(amount.number), amount.unit);
        if (level.hit_rate) text += fmt::format(" ({:.0f}% hits)", 100 * *level.hit_rate);
    }
    return running_text(text, "  ");
}

std::string costliest_lines(const Diagnosis& diagnosis) {
    constexpr std::size_t most_lines = 3;
    constexpr std::size_t longest_file_name = 40;
    std::multimap<double, const Diagnosis::Place*, std::greater<>> ranked;
    for (const Diagnosis::Line& line : diagnosis.lines)
        ranked.emplace(line.costs.share_of(diagnosis.total), &line.place);
    std::string text;
    std::size_t shown = 0;
    for (const auto& [share, place] : ranked) {
        if (++shown > most_lines || share < 0.005) break;
        text += fmt::format("{}{}:{} {:.0f}%", text.empty() ? "Costliest lines: " : ", ",
                            shortened(place->file, longest_file_name), place->line, 100 * share);
    }
    return running_text(text, "  ");
}

std::string time_and_energy(const Report::Kernel& kernel) {
    const Report::Profile& profile = kernel.profile.value();
    const auto quantity = [](double value, std::string_view unit) {
        const Quantity shown = with_prefix(value, unit);
        return fmt::format("{} {}", shown.number, shown.unit);
    };
    const std::string doubt =
        profile.sampling ? fmt::format(" (+/- {})", with_separators(profile.sampling->uncertain_cycles)) : "";
    return fmt::format("{} cycles{}, {}, {}", with_separators(profile.cycles), doubt,
                       quantity(kernel.seconds, "s"), quantity(profile.joules, "J"));
}

std::string kernel_paragraph(const Report::Kernel& kernel, bool is_untimed) {
    const Report::Profile& profile = kernel.profile.value();
    const std::string costs =
        fmt::format("{} launch{}, {}, {} excessive wavefronts", with_separators(kernel.launches),
                    kernel.launches == 1 ? "" : "es",
                    is_untimed ? with_separators(profile.warp_instructions) + " warp instructions"
                               : time_and_energy(kernel),
                    with_separators(profile.shared.excessive()));
    const std::string achieved = is_untimed ? "" : percent(profile.achieved_occupancy) + " achieved, of ";
    return fmt::format("Kernel {}\n{}{}  Occupancy: {}{} allowed by {}\n{}{}{}",
                       shortened(kernel.name, screen_columns - 7),
                       running_text(profile.diagnosis.verdict.text, "  "),
                       join(wrap(costs, screen_columns - 2), "  "), achieved, percent(profile.occupancy),
                       profile.occupancy_limit, stall_sentence(profile.diagnosis.total, "  "),
                       traffic_sentence(profile.diagnosis), costliest_lines(profile.diagnosis));
}

/// The longest first, if there are too many to show.
std::string kernel_paragraphs(const Report& report) {
    std::vector<const Report::Kernel*> kernels = report.ranked_kernels();
    const std::size_t shown = std::min(kernels.size(), most_kernels_of_a_program);
    if (shown == kernels.size()) std::ranges::sort(kernels);
    std::string text;
    for (const Report::Kernel* kernel : std::span(kernels).first(shown))
        text += kernel_paragraph(*kernel, report.is_untimed);
    if (shown < kernels.size())
        text += fmt::format("and {} shorter kernels; --json lists all\n", kernels.size() - shown);
    return text;
}

std::string line_table(std::span<const Report::SourceLine> lines, std::size_t most) {
    constexpr std::size_t longest_file_name = 22;
    const std::span shown = lines.first(std::min(lines.size(), most));
    std::vector<Row> rows{{"Shared memory", "requests", "wavefronts", "ideal", "excessive", "lost cycles"}};
    for (const Report::SourceLine& line : shown) {
        const Report::SharedAccesses& shared = line.shared;
        rows.push_back({fmt::format("  {}:{}{}", shortened(line.file, longest_file_name), line.line,
                                    line.fused ? " *" : ""),
                        with_separators(shared.requests), with_separators(shared.wavefronts),
                        with_separators(shared.ideal), with_separators(shared.excessive()),
                        with_separators(line.conflict_cycles)});
    }
    std::string text = join(align(rows, "lrrrrr"));
    if (shown.size() < lines.size())
        text += fmt::format("  and {} more; --json lists all\n", lines.size() - shown.size());
    if (std::ranges::any_of(shown, &Report::SourceLine::fused))
        text += "  * fused: machine code makes one wide access of neighbouring ones\n";
    return text;
}

std::string drawings(std::span<const Report::SourceLine> lines) {
    std::string text;
    for (const Report::SourceLine& line : lines.first(std::min(lines.size(), most_drawings))) {
        if (line.worst && line.shared.excessive() > 0)
            text +=
                fmt::format("\nThe worst warp of {}:{}\n{}", line.file, line.line, line.worst->explanation);
    }
    return text;
}

}  // namespace

std::string verdict_text(const Report& report) {
    constexpr std::size_t longest_name = 60;
    const std::vector<const Report::Kernel*> kernels = report.ranked_kernels();
    // A program's only kernel has a paragraph of its own, which starts with that.
    if (kernels.size() < (report.program.empty() ? 1U : 2U)) return "";
    const std::string standing = report.standing_of_first_kernel();
    const Report::Kernel& first = *kernels.front();
    return running_text(fmt::format("Kernel {}{} {}", shortened(first.name, longest_name),
                                    standing.empty() ? ":" : " " + standing + ".",
                                    first.profile.value().diagnosis.verdict.text)) +
           "\n";
}

std::string kernels_text(const Report& report) {
    if (report.kernels.empty()) return "";
    const bool in_full = !report.program.empty();
    const auto table = report.is_untimed ? untimed_kernel_table : kernel_table;
    std::string text = in_full ? kernel_paragraphs(report) : table(report.kernels);
    if (!in_full) text += stall_sentence(report.costs_of_kernels);
    if (!report.source_lines.empty())
        text += fmt::format(
            "\n{}", line_table(report.source_lines, in_full ? most_lines_of_a_program : most_source_lines));
    return text + (in_full ? drawings(report.source_lines) : "") +
           fixes_text(report.conflicted_arrays, in_full) + "\n";
}

std::string findings_text(const Report& report) {
    std::string text;
    for (const bool faults : {false, true}) {
        for (const Report::Finding& finding : report.findings) {
            const char* const lesser = finding.is_error ? "Error" : "Warning";
            if (finding.is_fault == faults)
                text += fmt::format("{}: {}\n", faults ? "Fault" : lesser, finding.message);
        }
    }
    return text;
}

}  // namespace slicebank
