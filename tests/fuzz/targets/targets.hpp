// The project's parsers, as the fuzzer and the mutation tests drive them. See docs/testing.md.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace slicebank::fuzz {

using Seeds = std::vector<std::string>;

struct Target {
    std::string_view name;
    /// Parses an input, and uses the result a little.
    void (*feed)(std::string_view input);
    /// Inputs that it accepts.
    Seeds (*seeds)();
    /// What each refusal holds, to say which input is meant.
    std::string_view mention;
};

std::span<const Target> targets();

struct Outcome {
    enum class Kind { accepted, refused, faulty };

    Kind kind;
    std::string message;
};

/// An input is refused only by an Error of one line that names it. Any other exception is a fault.
Outcome outcome_of(const Target& target, std::string_view input);

}  // namespace slicebank::fuzz
