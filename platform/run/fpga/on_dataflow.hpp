// Any dataflow graph on an FPGA: what the `datapath` and `kinematics` workloads share.
#pragma once

#include "platform/dataflow/hardware/host.hpp"
#include "platform/run/workload.hpp"

namespace slicebank::dataflow {

Parameter style_parameter(Style by_default);
Style style_of(const Job& job, const Parameter& parameter);

/// A workload's own files, and then the drawing, the power chart and the Verilog of its pipeline.
std::vector<std::string> with_design_files(std::vector<std::string> own);

/// Simulates the stream through the graph's pipeline, whose signals are under `scope`. Fills in the report's
/// cycles, counters, resources and power, adds the design's results, and makes its files. Fed from
/// a Zynq's DDR, its power has one phase.
void run_on_fpga(Job& job, const std::string& scope, const Graph& graph, const Netlist& netlist,
                 const Stream& stream, Outcome& outcome);

/// The names of the design's results.
Workload::Results design_results();

/// Shows `inspect` the graph's pipeline with the widest words, and its port, for the listing.
void show_pipeline(const std::string& scope, const Graph& graph,
                   const std::function<void(const Design&)>& inspect);

/// Throws an Error if a file with a row for each of the job's points would be too large to hold.
void limit_rows(const Job& job, std::uint64_t points, std::size_t columns);

}  // namespace slicebank::dataflow
