#include "platform/report/fixes.hpp"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "platform/report/layout.hpp"

namespace slicebank {
namespace {

std::string counted(const ConflictedArray& array, std::uint64_t count) {
    return (array.is_estimate ? "about " : "") + with_separators(count);
}

std::string indented(const std::string& text, std::string_view indent) {
    return join(wrap(text, screen_columns - indent.size()), indent);
}

std::string array_in_full(const ConflictedArray& array) {
    std::string text = indented("Array " + array.heading(), "");
    for (const Fix& fix : array.fixes) {
        text += indented(fmt::format("{}: {} {}", fix.kind == "pad" ? "Pad" : "Swizzle", fix.summary,
                                     array.effect_of(fix)),
                         "  ");
        text += "      " + boost::replace_all_copy(fix.text, "\n", "\n      ") + "\n";
    }
    return array.verdict.empty() ? text : text + indented(array.verdict, "  ");
}

std::string array_in_brief(const ConflictedArray& array) {
    constexpr std::size_t longest_name = 16;
    const std::string name = shortened(array.name, longest_name);
    if (array.fixes.empty()) return fmt::format("  No padding or swizzle of {} helps.\n", name);
    const Fix& best = *std::ranges::min_element(array.fixes, {}, &Fix::wavefronts);
    return fmt::format("  To {} {} would leave {}; --json has the code.\n", best.kind, name,
                       counted(array, best.excessive));
}

}  // namespace

std::string ConflictedArray::heading() const {
    constexpr std::size_t longest_name = 60;
    return fmt::format("{}{} of {}{} has {} excessive wavefronts.", shortened(name, longest_name),
                       place ? fmt::format(" ({}:{})", place->file, place->line) : "",
                       shortened(kernels.front(), longest_name),
                       kernels.size() > 1 ? fmt::format(" and {} more", kernels.size() - 1) : "",
                       counted(*this, excessive));
}

std::string ConflictedArray::effect_of(const Fix& fix) const {
    const std::string counts =
        fmt::format("That leaves {} excessive, and {} of {} wavefronts", counted(*this, fix.excessive),
                    counted(*this, fix.wavefronts), with_separators(wavefronts));
    if (fix.extra_bytes == 0) return counts + ", at no cost in memory or occupancy.";
    return fmt::format(
        "{}. It takes {} more bytes a block, and occupancy {} {:.0f}%.", counts,
        with_separators(std::uint64_t{fix.extra_bytes}),
        fix.occupancy == occupancy ? "stays at" : fmt::format("falls from {:.0f}% to", 100 * occupancy),
        100 * fix.occupancy);
}

std::string fixes_text(std::span<const ConflictedArray> arrays, bool in_full) {
    constexpr std::size_t most_arrays = 6;
    if (arrays.empty()) return "";
    if (!in_full) return array_in_brief(arrays.front());
    std::string text;
    for (const ConflictedArray& array : arrays.first(std::min(arrays.size(), most_arrays)))
        text.append("\n").append(array_in_full(array));
    if (arrays.size() > most_arrays)
        text +=
            fmt::format("and {} more arrays with conflicts; --json lists all\n", arrays.size() - most_arrays);
    return text;
}

}  // namespace slicebank
