// The page of one run.
#include <algorithm>
#include <array>
#include <cmath>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <fmt/core.h>

#include "platform/report/html/gpu_view.hpp"
#include "platform/report/html/page.hpp"
#include "platform/report/html/profile_view.hpp"
#include "platform/report/layout.hpp"
#include "platform/report/netlist_tables.hpp"
#include "platform/report/report.hpp"

namespace slicebank {
namespace {

Json picture_view(const std::string& name, const std::string& bytes) {
    namespace iterators = boost::archive::iterators;
    using Encode = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
    std::string base64(Encode(bytes.data()), Encode(bytes.data() + bytes.size()));
    base64.append((3 - bytes.size() % 3) % 3, '=');
    return {{"name", name}, {"type", name.ends_with(".svg") ? "svg+xml" : "png"}, {"base64", base64}};
}

std::string result_text(const Report::Result& result) {
    const std::string unit = result.unit.empty() ? "" : fmt::format(" {}", result.unit);
    if (const auto* whole = std::get_if<std::int64_t>(&result.value)) return with_separators(*whole) + unit;
    const auto* real = std::get_if<double>(&result.value);
    if (real == nullptr) return to_string(result.value) + unit;
    return result.unit == "MB/s" ? figure_text(*real * 1e6, "B/s") : figure_text(*real, result.unit);
}

Json headline_tiles(const Report& report) {
    Json tiles;
    const auto add = [&](std::string_view name, const std::string& text, const std::string& hint) {
        tiles.push_back({{"name", name}, {"text", text}, {"hint", hint}});
    };
    if (report.is_untimed) {
        add("Time", "untimed", "timing=off gives no cycles");
        for (const Counter& counter : report.headline_counters)
            add(counter.name, with_separators(report.counters.at(counter)), std::string(counter.unit));
        return tiles;
    }
    const std::string origin = report.cycles ? "simulated" : "measured on this machine";
    add("Time", figure_text(report.seconds, "s"),
        report.sampling ? "sampled, " + doubt_text(*report.sampling, report.cycles.value_or(0)) : origin);
    if (report.cycles)
        add("Cycles", with_separators(*report.cycles), fmt::format("at {} MHz", report.clock_mhz));
    if (const auto& energy = report.energy) {
        const std::string basis = fmt::format("basis: {}", name_of(energy->basis()));
        add("Power", figure_text(energy->watts(energy->joules()), "W"), basis);
        add("Energy", figure_text(energy->joules(), "J"), basis);
    }
    const auto limit = std::ranges::find(report.results, "limit", &Report::Result::name);
    const auto cycles = report.costs_of_kernels.ranked_cycles();
    const auto stall =
        std::ranges::find_if(cycles, [](const auto& each) { return each.first != Diagnosis::issuing; });
    if (limit != report.results.end()) {
        add("Limited by", to_string(limit->value), "");
    } else if (stall != cycles.end()) {
        const double share = fraction_of(stall->second, report.costs_of_kernels.warp_cycles());
        add("Largest stall", std::string(stall->first.name),
            fmt::format("{} of warp cycles", percent_text(share)));
    }
    return tiles;
}

Json status_tags(const Report& report) {
    Json tags;
    const auto add = [&](bool is_good, std::string_view if_good, std::string_view if_bad) {
        tags.push_back({{"tone", is_good ? "good" : "bad"}, {"text", is_good ? if_good : if_bad}});
    };
    if (report.unchecked) {
        tags.push_back({{"tone", ""}, {"text", "not checked"}});
    } else if (report.program.empty()) {
        add(!report.mismatch, "agrees with " + report.reference, "differs from " + report.reference);
    } else {
        add(!report.mismatch, "the program ended well", "the program failed");
    }
    if (!report.resources.empty()) add(report.misfits.empty(), "fits the device", "does not fit");
    for (const auto& [name, value] : report.settings)
        tags.push_back({{"tone", ""}, {"text", fmt::format("{}={}", name, to_string(value))}});
    return tags;
}

Json alerts(const Report& report) {
    Json all;
    const auto add = [&](bool is_fault, const std::string& text) {
        all.push_back({{"tone", is_fault ? "bad" : "warning"}, {"text", text}});
    };
    if (report.mismatch) add(true, *report.mismatch);
    if (report.unchecked)
        add(false,
            fmt::format("The result is not checked against {}: {}.", report.reference, *report.unchecked));
    for (const std::string& misfit : report.misfits)
        add(true, fmt::format("The design does not fit: {}.", misfit));
    for (const Report::Finding& finding : report.findings)
        add(finding.is_fault || finding.is_error, finding.message);
    return all;
}

Json power_bars(const Report& report) {
    if (!report.energy) return {};
    const Energy& energy = *report.energy;
    Json view;
    for (const auto& [name, joules] : energy.parts()) {
        const double share = fraction_of(joules, energy.joules());
        view["bars"].push_back(
            bar_view(name, figure_text(energy.watts(joules), "W"), share, percent_text(share)));
    }
    return view;
}

Json resource_bars(const Report& report) {
    Json view;
    for (const auto& [resource, used, available] : report.resources) {
        const double share = static_cast<double>(used) / std::max(static_cast<double>(available), 0.5);
        view["bars"].push_back(bar_view(
            resource.description, fmt::format("{} of {}", with_separators(used), with_separators(available)),
            share, percent_text(share)));
    }
    return view;
}

/// A count of cycles whose name says that something was held up. Those of single ports are in their totals.
bool is_stall(const Counter& counter) {
    constexpr std::array words{"stall",   "wait", "starved", "blocked",
                               "barrier", "idle", "forking", "joining"};
    return counter.unit.ends_with("cycles") && !counter.name.starts_with("axi.hp") &&
           std::ranges::any_of(
               words, [&](const char* word) { return counter.name.find(word) != std::string::npos; });
}

Json warp_stall_bars(const Diagnosis::Costs& costs) {
    Json view{{"caption", "Shares of the cycles of all resident warps."}};
    for (const auto& [kind, cycles] : costs.ranked_cycles()) {
        const double share = fraction_of(cycles, costs.warp_cycles());
        view["bars"].push_back(bar_view(kind.name, percent_text(share), share, kind.description));
    }
    return view;
}

Json stall_bars(const Report& report) {
    if (!report.cycles) return {};
    if (!report.costs_of_kernels.cycles.empty()) return warp_stall_bars(report.costs_of_kernels);
    std::vector<std::pair<Counter, std::uint64_t>> stalls(report.counters.begin(), report.counters.end());
    std::erase_if(stalls, [](const auto& entry) { return !is_stall(entry.first) || entry.second == 0; });
    if (stalls.empty() && !report.design_lines.empty()) return {};
    if (stalls.empty()) return {{"caption", "No stall was counted."}};

    std::ranges::stable_sort(stalls, std::greater{}, [](const auto& entry) { return entry.second; });
    std::uint64_t all_cycles = *report.cycles;
    for (const Report::Use& use : report.resources) {
        if (use.resource.name == "processors") all_cycles *= use.used;
    }
    const auto whole = static_cast<double>(std::max(all_cycles, stalls.front().second));
    Json view{{"caption", "Cycles, summed over ports or processors. Reasons can overlap."}};
    for (const auto& [counter, cycles] : stalls)
        view["bars"].push_back(bar_view(counter.name, with_separators(cycles),
                                        static_cast<double>(cycles) / whole,
                                        fmt::format("cycles {}", counter.description)));
    return view;
}

/// From the counters axi.PORT.read_bytes and axi.PORT.write_bytes.
Json port_bars(const Report& report) {
    constexpr std::string_view prefix = "axi.";
    const double seconds = fraction_of(report.cycles.value_or(0), report.clock_mhz * 1e6);
    std::vector<std::pair<std::string, double>> rates;
    double most = 0;
    for (const auto& [counter, bytes] : report.counters) {
        if (!counter.name.starts_with("axi.hp")) continue;
        const std::string_view port =
            counter.name.substr(prefix.size(), counter.name.rfind('.') - prefix.size());
        for (const std::string_view way : {"read", "write"}) {
            if (counter.name != fmt::format("{}{}.{}_bytes", prefix, port, way)) continue;
            rates.emplace_back(fmt::format("{} {}", port, way), fraction_of(bytes, seconds));
            most = std::max(most, rates.back().second);
        }
    }
    Json view;
    for (const auto& [name, rate] : rates)
        view["bars"].push_back(bar_view(name, figure_text(rate, "B/s"), fraction_of(rate, most)));
    return view;
}

Json counter_pairs(const Counts& counts) {
    Json view;
    for (const auto& [counter, count] : counts)
        view["pairs"].push_back({{"name", counter.name},
                                 {"text", with_separators(count)},
                                 {"hint", fmt::format("{}: {}", counter.unit, counter.description)}});
    return view;
}

Json instances_view(const Report& report) {
    Json view;
    for (const auto& [name, counters, resources, energy] : report.instances) {
        std::string uses;
        for (const auto& [resource, amount] : resources)
            uses += fmt::format("{}{} {}", uses.empty() ? "" : ", ", with_separators(amount), resource.name);
        view["rows"].push_back(
            {{"name", name},
             {"depth", std::to_string(std::ranges::count(name, '.'))},
             {"watts", figure_text(energy.watts(energy.joules()), "W")},
             {"share", percent_text(fraction_of(energy.joules(), report.energy.value().joules()))},
             {"uses", uses},
             {"counted", counter_pairs(counters)}});
    }
    return view;
}

/// For power.js.
Json power_windows_data(const Report& report) {
    const auto seconds = [&](std::uint64_t cycle) {
        return static_cast<double>(cycle) / (report.clock_mhz * 1e6);
    };
    Json windows;
    for (const auto& [phase, first_cycle, cycles, watts] : report.power_windows)
        windows.push_back({{"phase", phase},
                           {"start", seconds(first_cycle)},
                           {"end", seconds(first_cycle + cycles)},
                           {"watts", watts}});
    return windows;
}

}  // namespace

std::string to_html(const Report& report, std::span<const File> files) {
    Json view{{"command", report.program.empty() ? "run" : report.workload},
              {"subject", report.program.empty()
                              ? report.workload
                              : std::filesystem::path(report.program.front()).filename().string()},
              {"device", report.device},
              {"input", report.input},
              {"tags", status_tags(report)},
              {"verdict", verdict_view(report)},
              {"alerts", alerts(report)},
              {"tiles", headline_tiles(report)},
              {"notes", report.notes},
              {"power", power_bars(report)},
              {"resources", resource_bars(report)},
              {"stalls", stall_bars(report)},
              {"ports", port_bars(report)},
              {"instances", report.program.empty() ? Json() : instances_view(report)},
              {"netlist", netlist_view(report)},
              {"has_windows", !report.power_windows.empty()},
              {"gpu", gpu_view(report)}};
    if (!report.input_picture.empty())
        view["gallery"]["pictures"].push_back(picture_view("input", report.input_picture));
    for (const File& file : files) {
        if (!file.preview.empty())
            view["gallery"]["pictures"].push_back(picture_view(file.name, file.preview));
    }
    for (const Report::Result& result : report.results)
        view["results"]["pairs"].push_back(
            {{"name", result.name}, {"text", result_text(result)}, {"hint", ""}});
    view["counters"] = counter_pairs(report.counters);

    Page page{fmt::format("{} on {}", view["subject"].get<std::string>(), report.device), "run.html",
              std::move(view)};
    if (!report.power_windows.empty()) {
        page.scripts = {"power.js"};
        page.data = script_json(power_windows_data(report));
    }
    return render(page);
}

}  // namespace slicebank
