// The levels of a design's ports, cycle by cycle, in the rows that the simulator takes and gives.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/fpga/netlist/netlist.hpp"

namespace slicebank::verilog {

using Levels = std::span<std::uint64_t>;
using ConstLevels = std::span<const std::uint64_t>;

/// Of the inputs of a whole run, and again of its outputs.
constexpr std::uint64_t most_levels_megabytes = 1000;

/// A port's place in a row.
struct Pin {
    std::string name;
    std::size_t bits;
    std::size_t first_word;
    bool is_signed = false;

    std::size_t words() const { return (bits + 63) / 64; }
    Levels in(Levels row) const { return row.subspan(first_word, words()); }
    ConstLevels of(ConstLevels row) const { return row.subspan(first_word, words()); }

    /// Clears the bits past its width.
    void trim(Levels row) const;

    /// Takes a whole number, negative or not, in decimal or as 0x1f, 0b101 or 8'h1f. Throws an Error if the
    /// text is none, or does not fit.
    void set(Levels row, std::string_view text) const;

    /// In decimal.
    void append_to(std::string& text, ConstLevels row) const;
};

struct Pins {
    explicit Pins(const std::vector<fpga::netlist::Port>& ports);

    /// By its name, or else by that in another case if only one has it. Null if there is none.
    const Pin* find(std::string_view name) const;
    /// Throws an Error that starts with `asker` if there is none.
    const Pin& input_named(std::string_view name, std::string_view asker) const;

    std::vector<Pin> all;
    std::size_t words = 0;
};

class Rows {
public:
    explicit Rows(std::size_t words) : words_(words) {}

    std::size_t size() const { return size_; }
    /// New rows are 0. Throws an Error beyond the limit.
    void resize(std::size_t rows);
    Levels add();

    Levels at(std::size_t first, std::size_t count = 1) {
        return Levels(levels_).subspan(first * words_, count * words_);
    }
    ConstLevels at(std::size_t first, std::size_t count = 1) const {
        return ConstLevels(levels_).subspan(first * words_, count * words_);
    }

private:
    std::size_t words_;
    std::size_t size_ = 0;
    std::vector<std::uint64_t> levels_;
};

/// Of a whole run: row n has the levels just before edge n.
struct Trace {
    Rows inputs;
    Rows outputs;
};

/// What a file says of the inputs.
struct Stimulus {
    Rows rows;
    /// The pins that it has.
    std::vector<const Pin*> given = {};
    /// Of its header.
    std::size_t line = 1;
    std::vector<std::string> notes = {};
};

/// A header, and a line for each row.
std::string to_csv(const Pins& pins, const Rows& rows);

}  // namespace slicebank::verilog
