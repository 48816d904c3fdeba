#include "platform/commands/explore/compare_figures.hpp"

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

/// The largest of the counters whose names begin so, with its share of `all` or else of their sum.
std::string largest_of(const Json& counters, std::string_view prefix, std::optional<double> all = {}) {
    std::string name;
    double most = 0;
    double sum = 0;
    for (const auto& counter : counters.items()) {
        if (!counter.key().starts_with(prefix)) continue;
        const auto count = counter.value().get<double>();
        sum += count;
        if (count > most) name = counter.key();
        most = std::max(most, count);
    }
    return most > 0 ? fmt::format("{}, {:.0f} %", name, 100 * most / all.value_or(sum)) : "";
}

/// Of a run that does not name its limit.
std::string limit_of(const Json& counters, const KindTraits::Limit& limit) {
    if (limit.prefix.empty()) return std::string(limit.always);
    if (limit.total == nullptr) return largest_of(counters, limit.prefix);
    return largest_of(counters, limit.prefix, counters.at(std::string(limit.total->name)).get<double>());
}

/// A resource's capacity is the device's constant of that name, or of that name after "installed_".
std::optional<std::uint64_t> capacity_of(const Device& device, const std::string& resource) {
    for (const Settings::Entry& constant : device.constants().entries()) {
        const std::string& name = constant.parameter->name;
        if (!constant.value || (name != resource && name != fmt::format("installed_{}", resource))) continue;
        const auto* amount = std::get_if<std::int64_t>(&*constant.value);
        // For one that a file may leave out, 0 means that it is not stated.
        if (amount != nullptr && (*amount > 0 || !constant.parameter->default_value)) return *amount;
    }
    return std::nullopt;
}

/// On a GPU, the most that any kernel takes.
std::vector<CompareTable::Use> resources_of(const Json& report, const Device& device) {
    std::vector<CompareTable::Use> uses;
    const Json parts = report.value("resources", Json::object());
    for (const auto& part : parts.items())
        uses.push_back({part.key(), part.value().get<std::uint64_t>(), capacity_of(device, part.key())});
    if (!device.traits().simulates_ptx) return uses;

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

std::vector<CompareTable::Omission> omissions_of(const Json& report) {
    Json all = report.value("left_out", Json::object());
    const Json on_host = report.at("host").value("left_out", Json::object());
    all.update(on_host);
    std::vector<CompareTable::Omission> omissions;
    for (const auto& item : all.items())
        omissions.push_back(
            {item.key(), item.value().is_null() ? std::nullopt : std::optional(item.value().get<double>()),
             on_host.contains(item.key())});
    return omissions;
}

}  // namespace

CompareTable::Run figures_of(const Json& report, const Device& device) {
    using Sentences = std::vector<std::string>;
    const Json results = report.value("results", Json::object());
    CompareTable::Run run{
        .device = device.name(),
        .description = device.description(),
        .seconds = report.at("seconds").get<double>(),
        .resources = resources_of(report, device),
        .limit = results.value("limit", limit_of(report.at("counters"), device.traits().limit)),
        .misfits = report.value("misfits", Sentences{}),
        .notes = report.value("notes", Sentences{})};
    run.throughput = throughput_of(results, run.seconds / report.at("settings").value("frames", 1.0));
    run.left_out = omissions_of(report);
    // A stall's name alone can mislead: busy banks are no conflicts.
    run.limit = report.value("/verdict/limit"_json_pointer, run.limit);
    if (report.contains("cycles")) run.cycles = report["cycles"].get<std::uint64_t>();
    run.time_margin += report.value("/sampling/uncertainty"_json_pointer, 0.0);
    if (report.contains("mismatch")) run.mismatch = report["mismatch"].get<std::string>();
    if (report.contains("unchecked")) run.unchecked = report["unchecked"].get<std::string>();
    if (report.contains("power")) {
        run.watts = report["power"].at("watts").get<double>();
        run.joules = report["power"].at("joules").get<double>();
    }
    return run;
}

}  // namespace slicebank
