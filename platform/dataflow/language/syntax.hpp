// The notation of an equations file. See docs/dataflow.md.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "models/core/error.hpp"

namespace slicebank::dataflow {

/// Counted from 1.
struct Place {
    std::size_t line = 1;
    std::size_t column = 1;
};

/// An Error that starts "FILE:LINE:COLUMN: ".
Error error_at(std::string_view file, Place place, std::string_view cause);

/// One step of a formula in postfix order. Operators are calls, under their symbols.
struct Term {
    /// Only `open_loops` makes a `feedback`. Its one argument is the samples of the delay.
    enum class Kind { number, name, call, feedback };

    Kind kind;
    Place place;
    std::string text;
    double number = 0;
    std::size_t arguments = 0;
};

using Formula = std::vector<Term>;

struct Definition {
    enum class Kind { input, constant, equation, fed_back };

    Kind kind;
    Term name;
    /// The value. For an input, the two ends of its range, one after the other.
    Formula formula;
};

struct Program {
    std::vector<Definition> definitions;
    std::vector<Term> outputs;
};

/// Lines end with '\n'. Throws an Error with the line and column.
Program parse(std::string_view text, std::string_view file);

}  // namespace slicebank::dataflow
