#pragma once

#include <vector>

#include "platform/dataflow/hardware/netlist.hpp"

namespace slicebank::dataflow {

/// The least and the most of a cell's results, before they are cut to its word.
struct Bounds {
    Wide least = 0;
    Wide most = 0;

    bool fit(Format format) const { return least >= format.least() && most <= format.most(); }
};

/// For each cell, by intervals over whole words, while the inputs keep to their ranges. A cell whose bounds
/// fit its format needs no logic to saturate.
std::vector<Bounds> bounds_of(const Netlist& netlist);

/// Of the word on a wire.
Bounds bounds_on(const Wire& wire, const std::vector<Bounds>& bounds);

}  // namespace slicebank::dataflow
