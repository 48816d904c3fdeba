// What Yosys's `write_json` writes.
#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "models/fpga/netlist/netlist.hpp"

namespace slicebank::verilog {

namespace netlist = fpga::netlist;

constexpr std::size_t most_cells = 500'000;
constexpr std::size_t most_json_megabytes = 1000;

/// Stands for x in a wire's bits. On pins and ports, x is low.
constexpr netlist::Net no_net = std::numeric_limits<netlist::Net>::max();

struct JsonModule {
    /// A port, a wire or a memory.
    struct Item {
        std::string name;
        std::string src = {};
        std::string hdlname = {};
        netlist::Bus nets = {};
        std::string direction = {};
        bool is_signed = false;
    };

    /// The cell's `source` is its whole attribute `src`.
    struct Part {
        netlist::Cell cell;
        std::string hdlname = {};
        /// The names of those pins.
        std::vector<std::string> outputs = {};
    };

    std::string name;
    bool is_top = false;
    bool is_blackbox = false;
    std::vector<Item> ports = {};
    std::vector<Item> wires = {};
    std::vector<Item> memories = {};
    std::vector<Part> parts = {};
};

/// Throws an Error that names `file`, if the text is no such JSON or is beyond the limit of cells.
std::vector<JsonModule> read_modules(std::string_view text, const std::string& file);

}  // namespace slicebank::verilog
