#include "platform/workloads/datapath/output_check.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "models/fpga/fabric/fixed_point.hpp"
#include "platform/dataflow/analysis/ties.hpp"
#include "platform/report/layout.hpp"

namespace slicebank::datapath {

OutputCheck::OutputCheck(const dataflow::Graph& graph, double allowed, bool are_own_samples)
    : graph_(graph),
      reference_(graph, ties_of(graph).bands),
      allowed_(allowed),
      are_own_samples_(are_own_samples),
      warm_up_(static_cast<std::int64_t>(warm_up(graph))) {}

void OutputCheck::take(std::span<const double> inputs, std::span<const double> outputs) {
    const std::span<const double> exact = reference_.step(inputs);
    ++samples_;
    if (const auto tie = reference_.tie(); tie && samples_ > warm_up_) ++ties_[*tie];
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        const auto& [output, node] = graph_.outputs()[i];
        const double off = std::abs(outputs[i] - exact[node]);
        if (std::isnan(off)) ++unchecked_;
        if (off > worst_) worst_ = off;
        if (off > allowed_ && !first_miss_) {
            first_miss_ = fmt::format("in point {}, {} is {}, and should be within {} of {}", samples_,
                                      output, outputs[i], allowed_, exact[node]);
        }
    }
}

std::string OutputCheck::remedy(unsigned spare_bits, std::optional<double> sure_of) const {
    constexpr unsigned most = fpga::Format::max_digits;
    constexpr std::string_view otherwise =
        "keep divisors and radicands further from 0, or narrow the inputs' ranges";
    if (sure_of) return fmt::format("try --set error={:.1g}, {}", *sure_of, otherwise);
    if (spare_bits >= most) return fmt::format("words of 32 bits do no better, so {}", otherwise);
    // A gross miss tells nothing of how many bits are wanting.
    const double missing = std::ceil(std::log2(worst_ / allowed_));
    const double wanted = missing <= 4 ? spare_bits + missing + 1 : most;
    return fmt::format("try --set spare_bits={}, {}", std::min<double>(wanted, most), otherwise);
}

void OutputCheck::account(Report& report, unsigned spare_bits, std::optional<double> sure_of) const {
    report.results.insert(report.results.begin(),
                          {{"points", samples_}, {"worst_error", worst_}, {"ties", unchecked_}});
    if (unchecked_ > 0) {
        report.notes.push_back(
            fmt::format("{} outputs hang on a comparison too close to call, and were not checked.",
                        with_separators(unchecked_)));
    }
    report.notes.push_back(fmt::format("Agreeing means within {} of double precision.", allowed_));

    // The few on top leave room for chance in a short run.
    const double most_ties = 5 * dataflow::tie_share * static_cast<double>(samples_) + 3;
    std::int64_t ties = 0;
    for (const auto& [comparison, count] : ties_) ties += count;
    if (first_miss_) {
        report.mismatch = fmt::format("{}; {}", *first_miss_, remedy(spare_bits, sure_of));
    } else if (static_cast<double>(ties) > most_ties && !are_own_samples_) {
        const auto worst =
            std::ranges::max_element(ties_, {}, [](const auto& entry) { return entry.second; });
        report.mismatch = fmt::format(
            "{} is too close to call in {} of {} points, too many to leave unchecked; move its threshold",
            graph_.mention(worst->first), with_separators(worst->second), with_separators(samples_));
    }
}

}  // namespace slicebank::datapath
