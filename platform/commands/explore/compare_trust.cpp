#include "platform/commands/explore/compare_trust.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "models/axi/port/monitor.hpp"
#include "platform/devices/gpu.hpp"
#include "platform/devices/gpu_accuracy.hpp"
#include "platform/io/input_file.hpp"
#include "platform/io/installation.hpp"

namespace slicebank {
namespace {

using Trust = CompareTable::Trust;

/// For each device, the label of "time" and perhaps of "power", and the "topic" of `validate` that has them.
/// Tests hold each label against the rows that "time_rows" or "power_rows" matches.
Json outside_figures(const std::string& workload) {
    return parse_json(read_file(data_folder() / "traces" / "trust.json", 1)).value(workload, Json::object());
}

template <class Test>
bool has_constant(const Device& device, Test test) {
    return std::ranges::any_of(device.constants().entries(), [&](const Settings::Entry& constant) {
        return test(device.origin(*constant.parameter));
    });
}

std::optional<Trust> validated(const Json& figures, const std::string& figure) {
    if (!figures.contains(figure)) return std::nullopt;
    const auto label = figures[figure].get<std::string>();
    const char* meaning = label == "calibrated" ? "went into the model, some or all"
                                                : "played no part in the model, which may miss them";
    return Trust{label, fmt::format("outside figures for the {} {}. See 'slicebank validate {}'.", figure,
                                    meaning, figures.at("topic").get<std::string>())};
}

/// Of a device whose timing is approximate, with no outside figure for this workload.
Trust approximate_timing(const Device& device, bool is_altered) {
    if (is_altered) return {"assumed", "the timing is approximate, and rests on constants that you gave."};
    const bool is_fitted =
        has_constant(device, [](const Device::Origin& origin) { return origin.basis == Basis::fitted; });
    const Trust& fitted = device.traits().trust.fitted_timing;
    if (is_fitted && !fitted.label.empty()) return fitted;
    return {"not measured",
            "the timing is approximate, and no published figure checks it for this workload."};
}

Trust modelled_power(const std::string& basis) {
    if (basis.empty()) return {"not measured", ""};
    if (basis == name_of(Basis::fitted)) return {"calibrated", "the power rests on fitted coefficients."};
    if (basis == name_of(Basis::assumed))
        return {"assumed",
                "the power rests on assumed coefficients, and can be off by a factor of 3 or more."};
    return {"not measured", "the power follows from published coefficients, and no board has confirmed it."};
}

/// Assumed, unless a GPU's family has a larger measured error. docs/reports.md lists them.
double time_margin_of(const Device& device) {
    if (is_native(device.kind())) return 1.5;
    const double measured =
        device.traits().simulates_ptx ? gpu_device::time_error(gpu_device::config(device)) : 0;
    return 1 + std::max(measured, 0.25);
}

}  // namespace

std::vector<std::string> devices_with_outside_figures(const std::string& workload) {
    const Json figures = outside_figures(workload);
    std::vector<std::string> devices;
    for (const auto& device : figures.items()) devices.push_back(device.key());
    return devices;
}

void add_trust(CompareTable::Run& run, const std::string& workload, const Device& device,
               const Json& report) {
    const std::string power_basis = report.value("/power/basis"_json_pointer, "");
    run.power_trust = modelled_power(power_basis);
    run.time_margin *= time_margin_of(device);
    run.power_margin = power_basis == name_of(Basis::assumed) ? 3 : 1.5;
    if (is_native(device.kind())) {
        run.time_trust = {"measured here", "the time is from this machine, and varies from run to run."};
        return;
    }
    // Outside figures speak for a device only as it comes with the program.
    const bool is_altered =
        device.file() == device.name() ||
        has_constant(device, [](const Device::Origin& origin) { return origin.overridden; });
    const Json figures =
        is_altered ? Json::object() : outside_figures(workload).value(device.name(), Json::object());
    run.power_trust = validated(figures, "power").value_or(run.power_trust);
    const std::optional<Trust> outside = validated(figures, "time");
    run.time_trust = run.cycles_trust = outside.value_or(approximate_timing(device, is_altered));
    // A Zynq that is fed directly is a plain FPGA.
    const bool uses_ports = report.at("counters").contains(axi::read_bytes.name);
    const KindTraits::Trust& of_kind =
        traits_of(uses_ports ? device.kind() : mapping_for(device.kind())).trust;
    if (!of_kind.cycles.label.empty()) run.cycles_trust = of_kind.cycles;
    if (!of_kind.time.label.empty() && !outside) run.time_trust = of_kind.time;
    if (!run.resources.empty()) run.resources_trust = of_kind.resources;
}

}  // namespace slicebank
