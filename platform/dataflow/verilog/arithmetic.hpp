// Each operator of a netlist in Verilog, with the clocks and the bits of its model.
#pragma once

#include <span>
#include <string>

#include "platform/dataflow/verilog/text.hpp"

namespace slicebank::dataflow {

/// A cell, with what it reads.
struct CellInVerilog {
    const Cell& cell;
    /// Begins the names of its signals.
    std::string name;
    std::vector<Operand> in;
    Bounds first_operand;
    Bounds results;
};

/// Writes what lies ahead of the cell's register, and returns an expression for the word that it loads.
std::string write_operator(VerilogText& text, const CellInVerilog& written);

/// The modules that the netlist's operators instantiate.
std::string operator_modules(const Netlist& netlist);

}  // namespace slicebank::dataflow
