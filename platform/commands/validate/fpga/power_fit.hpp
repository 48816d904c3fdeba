// The power model applied to designs of which only the size is known, and fitted to such designs.
#pragma once

#include <functional>
#include <optional>

#include "models/fpga/costs.hpp"
#include "platform/commands/validate/fpga/designs.hpp"

namespace slicebank::validate {

/// At a typical activity: 12.5 % of all bits toggle, each slice works on every cycle, and each RAM is a
/// RAMB36 whose two ports of 36 bits are enabled on 25 % of the cycles.
PartWatts typical_watts(const fpga::Costs& costs, const DesignSize& size);

/// The median of the origins' medians, so that an author of many reports counts once. A figure of 0 is one
/// that the report lacks. Empty if all do.
std::optional<double> typical_of(const std::vector<VivadoReport>& reports,
                                 const std::function<double(const VivadoReport&)>& figure);

/// Scales each part's dynamic costs so that the part meets the typical report. Of `costs`, only the
/// proportions within a part remain.
fpga::Costs fitted_to(const std::vector<VivadoReport>& reports, fpga::Costs costs);

}  // namespace slicebank::validate
