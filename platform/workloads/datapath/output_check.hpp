#pragma once

#include <map>
#include <optional>
#include <string>

#include "platform/dataflow/language/reference.hpp"
#include "platform/report/report.hpp"

namespace slicebank::datapath {

/// Holds each sample's outputs against the Reference.
class OutputCheck {
public:
    /// A user's own samples may well sit on a threshold, so that their ties are no fault of the design.
    OutputCheck(const dataflow::Graph& graph, double allowed, bool are_own_samples = false);

    void take(std::span<const double> inputs, std::span<const double> outputs);

    /// The result differs if an output is off by more than allowed, or far too many samples tie.
    /// `spare_bits` are those that the words were given, and `sure_of` the error that holds for all inputs,
    /// if it is known to be more.
    void account(Report& report, unsigned spare_bits, std::optional<double> sure_of = {}) const;

private:
    std::string remedy(unsigned spare_bits, std::optional<double> sure_of) const;

    const dataflow::Graph& graph_;
    dataflow::Reference reference_;
    double allowed_;
    bool are_own_samples_;
    std::int64_t warm_up_;
    std::int64_t samples_ = 0;
    std::int64_t unchecked_ = 0;
    /// The samples after the warm-up in which each comparison was the first to tie.
    std::map<dataflow::NodeId, std::int64_t> ties_;
    double worst_ = 0;
    std::optional<std::string> first_miss_;
};

}  // namespace slicebank::datapath
