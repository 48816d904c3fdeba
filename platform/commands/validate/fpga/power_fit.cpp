#include "platform/commands/validate/fpga/power_fit.hpp"

#include <cmath>
#include <initializer_list>

#include <fmt/core.h>

#include "models/core/error.hpp"
#include "models/fpga/block_ram/block_ram.hpp"
#include "models/fpga/block_ram/ram_traffic.hpp"
#include "models/fpga/dsp48e1/dsp48e1.hpp"
#include "models/fpga/fabric/luts.hpp"
#include "models/fpga/fabric/register.hpp"
#include "platform/commands/validate/summary.hpp"

namespace slicebank::validate {

PartWatts typical_watts(const fpga::Costs& costs, const DesignSize& size) {
    constexpr std::uint64_t cycles = 1000;
    constexpr double toggle_rate = 0.125;
    constexpr double enable_rate = 0.25;
    constexpr double slice_bits = 139;  // of A, B, M and P
    constexpr double port_bytes = 4;
    const auto whole = [](double amount) { return static_cast<std::uint64_t>(std::llround(amount)); };
    const auto events = [&](double a_cycle) { return whole(a_cycle * cycles); };

    Design design(false);
    design.scope("design").use(fpga::flip_flops, whole(size.flip_flops));
    const double accesses = 2 * enable_rate * size.ram_tiles;
    const Counts counts{{fpga::fabric_toggles, events(toggle_rate * size.flip_flops)},
                        {fpga::lut_toggles, events(toggle_rate * size.luts)},
                        {fpga::dsp_operations, events(size.slices)},
                        {fpga::dsp_toggles, events(toggle_rate * slice_bits * size.slices)},
                        {fpga::bram_reads, events(accesses)},
                        {fpga::ramb36_accesses, events(accesses)},
                        {fpga::bram_bytes, events(port_bytes * accesses)}};
    Energy spent(cycles / (1e6 * size.megahertz));
    costs.charge(spent, design, counts, cycles);
    PartWatts watts;
    for (const auto& [part, joules] : spent.parts()) watts[part] = spent.watts(joules);
    return watts;
}

std::optional<double> typical_of(const std::vector<VivadoReport>& reports,
                                 const std::function<double(const VivadoReport&)>& figure) {
    std::map<std::string, std::vector<double>> by_origin;
    for (const VivadoReport& report : reports) {
        if (const double value = figure(report); value > 0) by_origin[report.origin].push_back(value);
    }
    std::vector<double> medians;
    medians.reserve(by_origin.size());
    for (const auto& [origin, values] : by_origin) medians.push_back(median_of(values));
    return medians.empty() ? std::nullopt : std::optional(median_of(medians));
}

fpga::Costs fitted_to(const std::vector<VivadoReport>& reports, fpga::Costs costs) {
    const auto scale = [&](const std::string& part, std::initializer_list<Coefficient*> of_part) {
        const std::optional<double> factor = typical_of(reports, [&](const VivadoReport& report) {
            const double ours = typical_watts(costs, report.size).at(part);
            return report.has_main_clock && ours > 0 ? report.watts.at(part) / ours : 0;
        });
        if (!factor)
            throw Error(fmt::format("the costs of the part '{}' cannot be fitted to any report.", part));
        for (Coefficient* cost : of_part) cost->value *= *factor;
    };
    scale("clock", {&costs.clock_pj});
    scale("fabric", {&costs.fabric_toggle_pj});
    scale("luts", {&costs.lut_toggle_pj});
    scale("dsp", {&costs.dsp_operation_pj, &costs.dsp_toggle_pj});
    scale("bram", {&costs.ram_access_pj, &costs.ramb36_access_pj, &costs.ram_byte_pj});
    return costs;
}

}  // namespace slicebank::validate
