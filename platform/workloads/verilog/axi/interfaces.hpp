// The AXI interfaces among a design's ports, found by the endings of their names.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "platform/workloads/verilog/stimulus/levels.hpp"

namespace slicebank::verilog {

/// A port of the design, in the simulator's row. One that the design lacks has no levels, and ignores writes.
class BusPin {
public:
    BusPin() = default;
    BusPin(const Pin& pin, Levels row) : pin_(&pin), row_(row), levels_(pin.in(row)) {}
    BusPin(const Pin& pin, ConstLevels row) : pin_(&pin), levels_(pin.of(row)) {}

    const Pin* pin() const { return pin_; }
    bool exists() const { return pin_ != nullptr; }
    std::size_t bits() const { return exists() ? pin_->bits : 0; }
    std::size_t bytes() const { return (bits() + 7) / 8; }

    std::uint64_t value(std::uint64_t if_lacking = 0) const {
        return exists() ? levels_.front() : if_lacking;
    }
    bool is_high(bool if_lacking = false) const { return value(if_lacking ? 1 : 0) != 0; }
    bool bit_at(std::size_t position) const { return (levels_[position / 64] >> position % 64 & 1U) != 0; }
    ConstLevels levels() const { return levels_; }
    /// The lowest first.
    std::span<const std::uint8_t> as_bytes() const {
        return {reinterpret_cast<const std::uint8_t*>(levels_.data()), bytes()};
    }

    void set(std::uint64_t value) const;
    /// Those that are left over become 0.
    void set_bytes(std::span<const std::uint8_t> bytes) const;
    void set_lowest_bits(std::size_t count) const;

private:
    const Pin* pin_ = nullptr;
    Levels row_;
    ConstLevels levels_;
};

/// A design's pins, with the rows that hold their levels.
class Connector {
public:
    Connector(const Pins& inputs, Levels input_row, const Pins& outputs, ConstLevels output_row)
        : inputs_(inputs), input_row_(input_row), outputs_(outputs), output_row_(output_row) {}

    /// The beginnings of the names of the inputs or outputs that end so, in any case.
    std::vector<std::string> input_prefixes(std::string_view ending) const;
    std::vector<std::string> output_prefixes(std::string_view ending) const;

    BusPin input(const std::string& prefix, std::string_view ending) const;
    BusPin output(const std::string& prefix, std::string_view ending) const;

private:
    const Pins& inputs_;
    Levels input_row_;
    const Pins& outputs_;
    ConstLevels output_row_;
};

}  // namespace slicebank::verilog
