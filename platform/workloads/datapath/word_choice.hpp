// The words for a user's equations: what is tried, in which order, and what the report then says.
#pragma once

#include <optional>

#include "platform/dataflow/hardware/netlist.hpp"
#include "platform/report/report.hpp"
#include "platform/workloads/datapath/samples_file.hpp"

namespace slicebank::datapath {

struct Request {
    /// The error of each output.
    double allowed;
    dataflow::Style style;
    unsigned spare_bits;
    const std::optional<SamplesFile>& samples;
};

struct Choice {
    dataflow::WordLengths words;
    /// The error that holds for all inputs, where the target holds only for most.
    std::optional<double> sure_of = std::nullopt;
    /// The most that any inputs can make of the error, if the equations are a linear filter.
    std::optional<double> bound = std::nullopt;
};

/// Notes in the report where the target is not sure. Throws an Error if it is out of reach.
Choice words_for(const dataflow::Graph& graph, const Request& request, Report& report);

}  // namespace slicebank::datapath
