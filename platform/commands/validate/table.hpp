#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/commands/validate/comparison.hpp"
#include "platform/commands/validate/summary.hpp"

namespace slicebank::validate {

struct Section {
    std::string_view topic;
    std::string_view title;
    Comparisons rows;
    Summary summary;
};

using Table = std::vector<Section>;

/// Makes the comparisons of one topic, or of all. Throws an Error for an unknown topic or a run that fails.
Table compare(const std::optional<std::string>& topic);

/// Of all its sections, sorted by model.
Summary summary_of(const Table& table);

/// The rows labelled exact whose figures differ.
std::size_t broken_rows(const Table& table);

std::string_view name_of(Label label);

/// In 80 columns: the summary, and then the rows, with sources and notes numbered below.
std::string to_text(const Table& table);

std::string to_json(const Table& table);

/// One page that needs no other file.
std::string to_html(const Table& table);

}  // namespace slicebank::validate
