// The check of every run: the RTL under Verilator gets the same inputs, and must give the same outputs.
#pragma once

#include <cstdint>

#include "platform/workloads/verilog/circuit.hpp"
#include "platform/workloads/verilog/synthesis/yosys.hpp"

namespace slicebank::verilog {

/// Sets the report's `mismatch` to the first cycle and pin that differ, or its `unchecked` to why the check
/// cannot run.
void check_against_rtl(const Rtl& rtl, const Circuit& circuit, const Trace& trace, std::uint64_t cpu_seconds,
                       Report& report);

}  // namespace slicebank::verilog
