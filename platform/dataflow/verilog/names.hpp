#pragma once

#include <set>
#include <string>
#include <vector>

#include "platform/dataflow/language/graph.hpp"

namespace slicebank::dataflow {

/// The identifiers of one Verilog module, which begin with its ports.
class VerilogNames {
public:
    explicit VerilogNames(const Graph& graph);

    /// `wanted`, with '_' appended for as long as that is a keyword or is taken.
    std::string take(std::string wanted);

    /// In the graph's order, without `clk`, `enable`, `in_valid` and `out_valid`.
    const std::vector<std::string>& inputs() const { return inputs_; }
    const std::vector<std::string>& outputs() const { return outputs_; }

private:
    std::set<std::string> taken_;
    std::vector<std::string> inputs_;
    std::vector<std::string> outputs_;
};

}  // namespace slicebank::dataflow
