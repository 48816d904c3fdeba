// What a topic's rows show of each model, in a line. See docs/validation.md.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/commands/validate/comparison.hpp"

namespace slicebank::validate {

enum class Statistic {
    mean,
    median,
    /// For rows that count the cases which agree: the share that does not.
    tally
};

/// Says which of a topic's rows are the evidence for a model. Its error and label follow from those.
struct Claim {
    /// At most 23 columns for a headline. The summary is sorted by it.
    std::string_view model;
    /// At most 29 columns for a headline.
    std::string_view against;
    /// A pattern for the quantities, as the shell's with `extglob`. A row with points stands for those.
    const char* rows;
    /// Leaves out the figures of other labels.
    std::optional<Label> only = std::nullopt;
    Statistic statistic = Statistic::mean;
    /// Sentences on what the agreement does not show.
    std::string_view caveat = {};
    /// The others are left out where one screen has to hold all topics.
    bool is_headline = true;
};

using Claims = std::vector<Claim>;

struct Verdict {
    Claim claim;
    Comparisons figures;
    /// How many figures, or cases of a tally.
    double count;
    /// Its size, to a tenth.
    double error_percent;
    /// The weakest of its figures'.
    Label label;
};

using Summary = std::vector<Verdict>;

/// Without the claims for which `rows` have no figure.
Summary judge(const Claims& claims, const Comparisons& rows);

/// Of ours, against the outside figure. Empty if either is missing, or if only the outside figure is 0.
std::optional<double> error_percent(const Comparison& row);

/// `values` must not be empty.
double median_of(std::vector<double> values);

std::string_view name_of(Statistic statistic);

}  // namespace slicebank::validate
