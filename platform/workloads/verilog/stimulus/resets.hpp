// The inputs that reset a design, which noise must leave alone.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platform/workloads/verilog/stimulus/levels.hpp"

namespace slicebank::verilog {

struct Reset {
    const Pin* pin;
    bool is_active_low;

    void set(Levels row, bool active) const { row[pin->first_word] = active != is_active_low ? 1 : 0; }
    bool is_active(ConstLevels row) const { return (row[pin->first_word] != 0) != is_active_low; }
};

/// Those of a list such as "rst,!ready_n" or "none". With no list, those that clear or preset flip-flops at
/// once, and those with a name such as rst, i_reset, rst_n or aresetn.
std::vector<Reset> find_resets(const fpga::netlist::Netlist& netlist, const Pins& inputs,
                               const std::optional<std::string>& list);

/// Whether the design itself, and no input, clears or presets some flip-flop at once.
bool has_inner_reset(const fpga::netlist::Netlist& netlist);

/// Whether the name is one such as clk, i_clock or aclk.
bool names_a_clock(std::string_view name);

}  // namespace slicebank::verilog
