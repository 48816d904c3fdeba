#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "platform/banks/addresses.hpp"
#include "platform/banks/drawing.hpp"
#include "platform/banks/query.hpp"
#include "platform/banks/stride.hpp"

namespace slicebank::banks {
namespace {

using gpu::Access;

constexpr std::size_t collisions_told = 8;

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// "lanes 0, 8, 16-23".
std::string listed(std::string_view noun, const Numbers& numbers) {
    std::string text = fmt::format("{}{} ", noun, numbers.size() == 1 ? "" : "s");
    for (std::size_t first = 0; first < numbers.size();) {
        std::size_t last = first;
        while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
        text += fmt::format("{}{}", first == 0 ? "" : ", ", numbers[first]);
        const bool is_run = last - first >= 2;
        if (is_run) text += fmt::format("-{}", numbers[last]);
        first = (is_run ? last : first) + 1;
    }
    return text;
}

std::string heading(const Analysis& analysis, std::string_view device) {
    constexpr std::array kinds{"load", "store", "atomic"};
    const gpu::BankLayout& layout = analysis.layout;
    return fmt::format(
        "{}-byte {} by {} on {}: {} of {} bytes{}", analysis.request.bytes,
        analysis.request.route == gpu::Route::lanes
            ? kinds.at(static_cast<std::size_t>(analysis.request.access))
            : op_of(analysis.request),
        counted(gpu::lane_count(analysis.request.lanes), "lane"), device, counted(layout.banks, "bank"),
        layout.row_bytes(),
        layout.generation == gpu::kepler ? fmt::format(", in {}-byte mode", layout.bank_bytes) : "");
}

Lines figures(const Analysis& analysis) {
    const gpu::BankCost& cost = analysis.cost;
    const std::string verdict = analysis.collisions.empty()
                                    ? "no conflict"
                                    : fmt::format("{}-way conflict", analysis.collisions[0].passes);
    return align({{"wavefronts", std::to_string(cost.wavefronts), "passes through the banks"},
                  {"ideal", std::to_string(cost.ideal), "one for each group of lanes"},
                  {"excessive", std::to_string(cost.excessive()), verdict}},
                 "lrl");
}

std::string_view why_lanes_take_turns(const Analysis& analysis) {
    if (analysis.request.access == Access::atomic) return "atomics on one word take turns";
    if (gpu::is_copy(analysis.request.route)) return "copies to one word take turns";
    if (analysis.request.access == Access::store) return "stores to different bytes of a word take turns";
    return "only one word is broadcast in a pass";
}

std::string describe(const Collision& collision, const Analysis& analysis) {
    const Numbers lanes = lanes_in(collision.lanes);
    const std::string_view row = analysis.layout.row_bytes() == gpu::word_bytes ? "word" : "row";
    const std::string wanted = collision.rows == 1 ? fmt::format("the same {}", row)
                                                   : fmt::format("{} different {}s", collision.rows, row);
    const std::string turns =
        collision.passes > collision.rows
            ? fmt::format(", and {}: {} passes", why_lanes_take_turns(analysis), collision.passes)
            : "";
    return fmt::format("{} need{} {} of {}{}{}.", listed("Lane", lanes), lanes.size() == 1 ? "s" : "", wanted,
                       collision.banks.size() > 1 ? "each of " : "", listed("bank", collision.banks), turns);
}

Lines collisions(const Analysis& analysis) {
    const std::size_t told = std::min(analysis.collisions.size(), collisions_told);
    Lines sentences;
    for (std::size_t i = 0; i < told; ++i) sentences.push_back(describe(analysis.collisions[i], analysis));
    if (const std::size_t more = analysis.collisions.size() - told; more > 0) {
        sentences.push_back(
            fmt::format("The drawing shows {}, and --json lists all.", counted(more, "more collision")));
    }
    if (analysis.collisions.empty()) sentences.emplace_back("No lanes collide.");
    return sentences;
}

std::string groups(const Analysis& analysis) {
    const unsigned size = gpu::group_size(analysis.request, analysis.layout);
    if (size == gpu::warp_size) return "";
    std::string text =
        fmt::format("Lanes are served {} at a time, and collide only inside their group.", size);
    if (analysis.layout.generation == gpu::tesla && analysis.request.bytes > gpu::word_bytes) {
        text += " Each 4 bytes are an access of their own.";
    }
    return text;
}

std::string pairing(const Analysis& analysis) {
    const gpu::SharedRequest& request = analysis.request;
    if (!gpu::can_pair(request, analysis.layout)) return "";
    const auto by_one = gpu::first_unpaired_lane(request, 1);
    const auto by_two = gpu::first_unpaired_lane(request, 2);
    if (!by_one || !by_two) {
        return fmt::format(
            "The load is paired, which doubles the lanes in a group: for every lane, lane xor {} has the "
            "same address or is inactive.",
            by_one ? 2 : 1);
    }
    return fmt::format(
        "The load is not paired: that needs every lane to share its address with lane xor 1 (lanes {} and {} "
        "do not), or every lane with lane xor 2 (lanes {} and {} do not).",
        *by_one, *by_one + 1, *by_two, *by_two + 2);
}

std::string turns(const Analysis& analysis) {
    if (analysis.cost.turns == 1) return "";
    return fmt::format("Up to {} lanes take turns at one {}.", analysis.cost.turns,
                       analysis.layout.has_locks() ? "lock; words 1,024 apart have the same lock" : "word");
}

std::string paragraph(const Lines& sentences) {
    std::string text;
    for (const std::string& sentence : sentences) {
        if (!sentence.empty()) text += join(wrap(sentence, screen_columns));
    }
    return text;
}

}  // namespace

std::string to_text(const Answer& answer) {
    const Analysis& analysis = answer.analysis;
    const std::string top =
        fmt::format("{}\n{}\n", paragraph({heading(analysis, answer.device)}), join(figures(analysis), "  "));
    if (analysis.passes.empty()) return top + "No lane is active.\n";
    const std::string basis =
        fmt::format("Basis: {}; {}.", name_of(analysis.evidence.basis), analysis.evidence.reason);
    return fmt::format("{}{}{}\n{}\n{}", top, join(drawing(analysis)),
                       analysis.collisions.empty() ? "" : "X collides, o does not.\n",
                       paragraph(collisions(analysis)),
                       paragraph({describe_stride(analysis.request, analysis.layout, answer.suggests_padding),
                                  groups(analysis), pairing(analysis), turns(analysis), basis}));
}

}  // namespace slicebank::banks
