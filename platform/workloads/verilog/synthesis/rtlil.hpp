// The elaborated design on its way into synthesis, as text in Yosys's own language RTLIL.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace slicebank::verilog {

constexpr std::uint64_t most_memory_megabits = 128;

/// Where a cell comes from.
struct Origin {
    /// Dotted, from below the top module.
    std::string instance;
    std::string file;
    unsigned line = 0;

    /// "file:line", or empty.
    std::string place() const;
};

/// From an object's name and its attributes `hdlname` and `src`. If Yosys made it anew, there is no line.
Origin origin_of(std::string_view name, std::string_view hdlname, std::string_view src);

struct Rewriting {
    /// Gives x and the words of memories the value 0, and has `case` take the first match, as a simulator
    /// does.
    bool settles_undefined;
    bool keeps_full_case = false;
};

/// Takes a flat module with processes. Puts each part's instance into its `src`, which is all that synthesis
/// hands on. Throws an Error if the memories are beyond the limit.
std::string rewritten(std::string_view rtlil, Rewriting how);

}  // namespace slicebank::verilog
