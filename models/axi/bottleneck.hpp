// What held a run back, judged from how busy each stage was.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "models/axi/system.hpp"

namespace slicebank::axi {

struct Bottleneck {
    /// "latency", "port", "shared controller port", "DDR", "datapath" or "logic".
    std::string_view name;
    /// A sentence with the figure that decided.
    std::string reason;
};

/// What the ports cannot see of the design behind them, in cycles.
struct DesignTimes {
    /// In which the run only waited to see whether the design was done.
    std::uint64_t quiet = 0;
    /// In which the design waited for a port.
    std::optional<std::uint64_t> waiting = std::nullopt;
};

/// After the run, whose counters are `counts`.
Bottleneck find_bottleneck(const System& system, const Config& config,
                           std::span<const Attachment> attachments, const Counts& counts,
                           const DesignTimes& design = {});

}  // namespace slicebank::axi
