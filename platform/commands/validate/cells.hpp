// How the text and the page write a row's numbers, and explain its label.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "platform/commands/validate/comparison.hpp"

namespace slicebank::validate {

/// A count in full, and anything else to five digits.
std::string number_cell(std::optional<double> value);

std::string error_cell(const Comparison& row);

/// With its unit.
std::string quantity_cell(const Comparison& row);

/// Rows with the same source and note share a number.
class Footnotes {
public:
    /// Such as "[3]", or empty for a row that has neither.
    std::string mark(const Comparison& row);

    const std::vector<std::string>& texts() const { return texts_; }

private:
    std::vector<std::string> texts_;
};

inline constexpr std::array label_meanings{
    std::pair{Label::exact, "has to be equal; it guards the model, and is no prediction"},
    std::pair{Label::predicted, "the outside figure played no part in setting the model"},
    std::pair{Label::calibrated, "it did, so the agreement is no evidence"},
    std::pair{Label::not_measured, "one of the two figures does not exist"}};

}  // namespace slicebank::validate
