// A design after synthesis: its netlist, with the names and places of its source.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "platform/workloads/verilog/synthesis/rtlil.hpp"
#include "platform/workloads/verilog/synthesis/yosys_json.hpp"

namespace slicebank::verilog {

struct Gates {
    /// Gives a file the name by which the user knows it.
    using FileNames = std::function<std::string(const std::string&)>;

    /// `rtl`, if there is one, is the same flat module before synthesis. It tells where logic comes from that
    /// synthesis has made anew. Throws an Error for an inout port.
    Gates(std::string its_top, JsonModule mapped, const JsonModule* rtl, const FileNames& file_names);

    std::string top;
    /// Each cell's `source` is its origin's place.
    netlist::Netlist netlist;
    /// One for each cell.
    std::vector<Origin> origins;
    /// One for each output port.
    std::vector<bool> is_signed;
    /// Those that the user has named, dotted from below the top. A bit that is gone is `no_net`.
    std::vector<netlist::Port> wires;
    /// Yosys's.
    std::vector<std::string> warnings;
};

}  // namespace slicebank::verilog
