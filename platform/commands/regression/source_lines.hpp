// The source lines of two runs, side by side. Between the runs, the user has usually edited the file.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "platform/report/json.hpp"

namespace slicebank::regression {

struct SourceLine {
    std::string file;
    std::int64_t number;
    /// Empty where the source was not found.
    std::string text;
    /// Without those that are 0.
    std::map<std::string, std::int64_t> counts;

    std::int64_t count(const std::string& name) const;
};

/// From a list of objects with "file" and "line". Their other whole numbers are the counts, by dotted path.
std::vector<SourceLine> lines_in(const Json& list);

/// All that a report has on each line, over all kernels, in the order of files and lines.
std::vector<SourceLine> lines_of(const Json& report);

/// How telling it is that a count of a line has grown, the most telling first. `none` is for all that depends
/// on timing, or only follows from another count.
enum class Cost { conflicts, traffic_or_area, work, none };

Cost cost_of(const std::string& count);

/// One line in two runs, or in one of them alone.
struct LinePair {
    std::optional<SourceLine> before;
    std::optional<SourceLine> after;

    const SourceLine& latest() const { return after ? *after : *before; }
    std::int64_t count_before(const std::string& name) const { return before ? before->count(name) : 0; }
    std::int64_t count_after(const std::string& name) const { return after ? after->count(name) : 0; }
    std::int64_t growth(const std::string& name) const { return count_after(name) - count_before(name); }

    /// The counts that either has, the most telling first.
    std::vector<std::string> names() const;

    /// "tile.cu:14", and then "(was 12)", "(new)" or "(gone)" where that is so.
    std::string place() const;
};

/// Finds each line again by its text or, if that was edited or is unknown, by its neighbours and its counts.
std::vector<LinePair> pair_lines(const std::vector<SourceLine>& before, const std::vector<SourceLine>& after);

/// By the most telling count that changed, then with the worse before the better, then by how much.
void sort_by_change(std::vector<LinePair>& pairs);

}  // namespace slicebank::regression
