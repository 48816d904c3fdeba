// A line whose text stands once in each version is an anchor, wherever it has moved. The lines that follow an
// anchor in one version are then aligned, in order, with those that follow it in the other.
#include "platform/commands/regression/line_matching.hpp"

#include <algorithm>
#include <bitset>
#include <cctype>

namespace slicebank::regression {
namespace {

using Origins = std::vector<std::optional<std::size_t>>;
using Indices = std::vector<std::size_t>;

/// What is compared of a line.
struct Traits {
    /// Without white space, so that formatting changes nothing.
    std::string text;
    /// A bit for each pair of neighbouring letters, by a hash.
    std::bitset<512> letter_pairs;
    /// Of shared or global memory. A fix of a line seldom changes them.
    std::int64_t requests;
    const SourceLine* line;
};

std::vector<Traits> traits_of(const std::vector<SourceLine>& lines) {
    std::vector<Traits> all;
    all.reserve(lines.size());
    for (const SourceLine& line : lines) {
        Traits& traits =
            all.emplace_back(Traits{"", {}, line.count("requests") + line.count("global_requests"), &line});
        std::size_t previous = 0;
        for (const char letter : line.text) {
            const auto code = static_cast<unsigned char>(letter);
            if (std::isspace(code) != 0) continue;
            traits.text += letter;
            traits.letter_pairs.set((previous * 131 + code) % traits.letter_pairs.size());
            previous = code;
        }
    }
    return all;
}

/// How much speaks for two lines being one; 0 if too little. `shift` is how far their anchor has moved.
int likeness(const Traits& before, const Traits& after, std::int64_t shift) {
    const bool is_in_place = after.line->number - before.line->number == shift;
    const bool runs_as_often = before.requests > 0 && before.requests == after.requests;
    const int circumstances =
        (runs_as_often ? 2 : 0) + (before.line->counts == after.line->counts ? 2 : 0) + (is_in_place ? 1 : 0);
    if (before.text.empty() || after.text.empty()) return circumstances + 2;
    if (before.text == after.text) return circumstances + 24;
    const std::size_t common = (before.letter_pairs & after.letter_pairs).count();
    const auto tenths =
        static_cast<int>(20 * common / (before.letter_pairs.count() + after.letter_pairs.count()));
    if (tenths >= 5) return circumstances + 2 * tenths;
    return is_in_place && runs_as_often ? circumstances : 0;
}

/// The lines between an anchor and the next, in each version.
struct Stretch {
    Indices before;
    Indices after;
    std::int64_t shift = 0;
};

/// Finds the pairs, in order, with the most likeness in all (Needleman and Wunsch).
void align_stretch(const Stretch& stretch, const std::vector<Traits>& before,
                   const std::vector<Traits>& after, Origins& origins) {
    const std::size_t rows = stretch.before.size();
    const std::size_t columns = stretch.after.size();
    const auto score = [&](std::size_t row, std::size_t column) {
        return likeness(before[stretch.before[row]], after[stretch.after[column]], stretch.shift);
    };
    // Past this, lines are only tried in order, so that time and memory grow no faster than the file.
    constexpr std::size_t most_lines = 1000;
    if (std::min(rows, columns) > most_lines) {
        for (std::size_t i = 0; i < std::min(rows, columns); ++i) {
            if (score(i, i) > 0) origins[stretch.after[i]] = stretch.before[i];
        }
        return;
    }
    std::vector<std::vector<int>> best(rows + 1, std::vector<int>(columns + 1));
    for (std::size_t row = rows; row-- > 0;) {
        for (std::size_t column = columns; column-- > 0;) {
            best[row][column] = std::max(std::max(best[row + 1][column], best[row][column + 1]),
                                         best[row + 1][column + 1] + score(row, column));
        }
    }
    for (std::size_t row = 0, column = 0; row < rows && column < columns;) {
        const int here = score(row, column);
        if (here > 0 && best[row][column] == best[row + 1][column + 1] + here) {
            origins[stretch.after[column++]] = stretch.before[row++];
        } else {
            ++(best[row][column] == best[row + 1][column] ? row : column);
        }
    }
}

Origins anchors_of(const std::vector<Traits>& before, const std::vector<Traits>& after) {
    std::map<std::string, Stretch> by_text;
    for (std::size_t index = 0; index < before.size(); ++index)
        by_text[before[index].text].before.push_back(index);
    for (std::size_t index = 0; index < after.size(); ++index)
        by_text[after[index].text].after.push_back(index);
    Origins origins(after.size());
    for (const auto& [text, lines] : by_text) {
        if (!text.empty() && lines.before.size() == 1 && lines.after.size() == 1)
            origins[lines.after.front()] = lines.before.front();
    }
    return origins;
}

}  // namespace

Origins origins_of(const std::vector<SourceLine>& after, const std::vector<SourceLine>& before) {
    const std::vector<Traits> old_traits = traits_of(before);
    const std::vector<Traits> new_traits = traits_of(after);
    Origins origins = anchors_of(old_traits, new_traits);

    // By the anchor's index in `before`. The file's start has none.
    std::map<std::optional<std::size_t>, Stretch> stretches;
    Stretch* current = &stretches[std::nullopt];
    for (std::size_t index = 0; index < after.size(); ++index) {
        if (origins[index]) {
            current = &stretches[origins[index]];
            current->shift = after[index].number - before[*origins[index]].number;
        } else {
            current->after.push_back(index);
        }
    }
    current = &stretches[std::nullopt];
    for (std::size_t index = 0; index < before.size(); ++index) {
        if (stretches.contains(index)) {
            current = &stretches[index];
        } else {
            current->before.push_back(index);
        }
    }
    for (const auto& [anchor, stretch] : stretches) align_stretch(stretch, old_traits, new_traits, origins);

    // What is left may have been both edited and moved, or have lost its anchor.
    std::vector<bool> is_taken(before.size());
    Stretch rest;
    for (std::size_t index = 0; index < after.size(); ++index) {
        if (origins[index]) is_taken[*origins[index]] = true;
        if (!origins[index] && !new_traits[index].text.empty()) rest.after.push_back(index);
    }
    for (std::size_t index = 0; index < before.size(); ++index) {
        if (!is_taken[index] && !old_traits[index].text.empty()) rest.before.push_back(index);
    }
    align_stretch(rest, old_traits, new_traits, origins);
    return origins;
}

}  // namespace slicebank::regression
