#include "slicebank/explore/compare_figures.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace slicebank {
namespace {

std::optional<CompareTable::Throughput> throughput_of(const Json& results, double seconds) {
    if (seconds <= 0) return std::nullopt;
    if (results.contains("pixels")) return {{results["pixels"].get<double>() / seconds, "pixel/s"}};
    if (results.contains("points")) return {{results["points"].get<double>() / seconds, "point/s"}};
    if (results.contains("megabytes_per_second"))
        return {{results["megabytes_per_second"].get<double>() * 1e6, "B/s"}};
    if (results.contains("throughput")) return {{results["throughput"].get<double>(), "B/s"}};
    return std::nullopt;
}

/// On a GPU, what its warps waited for longest.
std::string largest_stall(const Json& counters) {
    constexpr std::string_view prefix = "stall.";
    const auto all = counters.value("gpu.warp_cycles", 0.0);
    std::string name;
    double most = 0;
    for (const auto& counter : counters.items()) {
        if (!counter.key().starts_with(prefix) || counter.value().get<double>() <= most) continue;
        name = counter.key().substr(prefix.size());
        most = counter.value().get<double>();
    }
    return all > 0 && most > 0 ? fmt::format("stall.{}, {:.0f} %", name, 100 * most / all) : "";
}

/// A resource's capacity is the device's constant of that name.
std::optional<std::uint64_t> capacity_of(const Device& device, const std::string& resource) {
    for (const Settings::Entry& constant : device.constants().entries()) {
        if (constant.parameter->name != resource || !constant.value) continue;
        if (const auto* amount = std::get_if<std::int64_t>(&*constant.value)) return *amount;
    }
    return std::nullopt;
}

/// On a GPU, the most that any kernel takes.
std::vector<CompareTable::Use> resources_of(const Json& report, const Device& device) {
    std::vector<CompareTable::Use> uses;
    const Json parts = report.value("resources", Json::object());
    for (const auto& part : parts.items())
        uses.push_back({part.key(), part.value().get<std::uint64_t>(), capacity_of(device, part.key())});
    if (device.kind() != DeviceKind::gpu) return uses;

    const auto most = [&](const char* key) {
        std::uint64_t amount = 0;
        for (const Json& kernel : report.value("kernels", Json::array()))
            amount = std::max(amount, kernel.at(key).get<std::uint64_t>());
        return amount;
    };
    uses.push_back({"registers a thread", most("registers_per_thread")});
    uses.push_back({"shared bytes a block", most("shared_bytes_per_block")});
    return uses;
}

}  // namespace

CompareTable::Run figures_of(const Json& report, const Device& device) {
    using Sentences = std::vector<std::string>;
    const Json results = report.value("results", Json::object());
    CompareTable::Run run{.device = device.name(),
                          .description = device.description(),
                          .seconds = report.at("seconds").get<double>(),
                          .resources = resources_of(report, device),
                          .limit = results.value("limit", largest_stall(report.at("counters"))),
                          .misfits = report.value("misfits", Sentences{}),
                          .notes = report.value("notes", Sentences{})};
    run.throughput = throughput_of(results, run.seconds);
    if (mapping_for(device.kind()) == DeviceKind::gpu)
        run.notes.emplace_back("Copies to and from the card are not counted.");
    if (report.contains("cycles")) run.cycles = report["cycles"].get<std::uint64_t>();
    if (report.contains("mismatch")) run.mismatch = report["mismatch"].get<std::string>();
    if (report.contains("power")) {
        run.watts = report["power"].at("watts").get<double>();
        run.joules = report["power"].at("joules").get<double>();
    }
    return run;
}

}  // namespace slicebank
