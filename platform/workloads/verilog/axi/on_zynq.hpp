// A design with AXI interfaces, on the ports and the DDR of a Zynq. See docs/verilog.md.
#pragma once

#include <string>
#include <vector>

#include "platform/workloads/verilog/driver.hpp"

namespace slicebank::verilog {

/// What `run_on_zynq` may write.
std::vector<std::string> bus_file_names();

/// Binds the streams and masters whose handshake the driver leaves alone, simulates, and fills in the trace,
/// the report's totals and the files. Does nothing and returns false if there is none.
bool run_on_zynq(Job& job, Circuit& circuit, Driver& driver, Trace& trace, Outcome& outcome);

}  // namespace slicebank::verilog
