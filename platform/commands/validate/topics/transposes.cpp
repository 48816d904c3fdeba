#include <cmath>

#include <fmt/core.h>

#include "platform/commands/validate/label.hpp"
#include "platform/commands/validate/published.hpp"
#include "platform/commands/validate/runs.hpp"
#include "platform/commands/validate/topics/topics.hpp"
#include "platform/devices/gpu.hpp"

namespace slicebank::validate {

Comparisons transpose_rows() {
    const Published profile("transpose");
    const std::vector<Numbers> reports =
        run_all(std::array{Run{"transpose", "a4500", {"tiles=256", "padded=false"}},
                           Run{"transpose", "a4500", {"tiles=256", "padded=true"}}});
    const std::string note =
        "8192 x 8192 words. The kernels are ours, with the sample's tiles and launch shape. "
        "Naive is their bytes over DRAM's peak bandwidth.";
    const Device card = Device::load("a4500");
    const gpu::Config config = gpu_device::config(card);
    const double dram_cycles =
        std::round(2.0 * 8192 * 8192 * 4 / config.memory.dram_gb_per_s * config.clock_mhz / 1e3);
    Comparisons rows;
    for (const auto& [tile, report] : {std::pair{"plain", reports[0]}, {"padded", reports[1]}}) {
        for (const char* count : {"requests", "wavefronts", "excessive"}) {
            rows.push_back(profile.at("RTX A4500", tile, count)
                               .beside(fmt::format("{}, {}", tile, count),
                                       report.at(fmt::format("counters.shared.{}", count)), Label::exact));
        }
        rows.push_back(profile.at("RTX A4500", tile, "cycles")
                           .beside(fmt::format("{}, cycles", tile), report.at("cycles"),
                                   label_for(card, fmt::format("transposes/a4500/{}", tile)), note,
                                   dram_cycles));
    }
    return rows;
}

Claims transpose_claims() {
    return {{.model = "GPU time, RTX A4500", .against = "NVIDIA's profiled transposes", .rows = "*, cycles"}};
}

}  // namespace slicebank::validate
