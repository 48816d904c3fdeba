#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "platform/workloads/verilog/stimulus/levels.hpp"

namespace slicebank::verilog {

/// A bit of an input, and its active edge.
struct ClockPin {
    const Pin* pin;
    std::size_t bit;
    bool falling;
};

/// A value change dump (IEEE 1364, clause 18). Takes the scope that has the most of the ports, and a row just
/// before each active edge, or with no clock at each time. Throws an Error with the line of the first fault.
Stimulus read_vcd_stimulus(const std::filesystem::path& file, std::string_view text, const Pins& inputs,
                           const Pins& outputs, std::optional<ClockPin> clock);

}  // namespace slicebank::verilog
