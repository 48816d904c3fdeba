// Turns a layout into code that a user can paste.
#pragma once

#include <optional>
#include <string>

#include "platform/banks/fixes/declaration.hpp"
#include "platform/banks/fixes/search.hpp"
#include "platform/report/fixes.hpp"

namespace slicebank::banks {

/// An array, as its user knows it.
struct Subject {
    std::string name;
    bool is_dynamic = false;
    /// Only one whose elements and indices are those of the problem's shape.
    std::optional<Declaration> declaration;
    /// The length of its rows is not in the source, and was taken from the addresses.
    bool has_guessed_rows = false;
};

/// Fills in a fix's kind, sentences and code.
Fix put_in_words(const Subject& subject, const Problem& problem, FixKind kind, const Solution& solution);
Fix put_in_words(const Subject& subject, const Shape& shape, const LongerElements& grown);

}  // namespace slicebank::banks
