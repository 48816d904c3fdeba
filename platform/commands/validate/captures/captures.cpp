// The rows of traces/captures: each card is simulated, and set beside what the kit measured on it.
#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/core.h>

#include "platform/commands/validate/captures/rows.hpp"
#include "platform/commands/validate/runs.hpp"
#include "platform/commands/validate/topics/topics.hpp"
#include "platform/io/installation.hpp"
#include "platform/run/gpu/pinned.hpp"
#include "sw/capture/ptx_hash.hpp"
#include "sw/capture/workloads.hpp"

namespace slicebank::validate {
namespace {

namespace fs = std::filesystem;
namespace kit = sw::capture;

/// Why there is nothing to set a simulation beside, if so.
std::optional<std::string> obstacle(const Capture::Workload& workload) {
    if (!workload.run.content) return workload.run.not_measured;
    const auto known = std::ranges::find(kit::workloads(), workload.name, &kit::Workload::name);
    if (known == kit::workloads().end()) return "The kit no longer has this workload.";
    const std::string ptx = known->all_ptx(pinned_ptx);
    for (const Capture::Kernel& kernel : workload.run.content->kernels) {
        if (kernel.ptx_hash != kit::ptx_hash(ptx, kernel.name)) return has_changed(kernel);
    }
    return std::nullopt;
}

Run run_of(const Capture::Workload& workload, const CapturedCard& card) {
    std::vector<std::string> words;
    boost::split(words, workload.name, [](char letter) { return letter == ' '; });
    Run run{words.front(), card.device().name(), card.settings()};
    run.settings.insert(run.settings.end(), words.begin() + 1, words.end());
    return run;
}

Comparisons kernel_rows(const Capture::Workload& workload, const Capture::Kernel& kernel,
                        const Numbers& report, const CapturedCard& card) {
    const std::string settings =
        workload.name.substr(std::min(workload.name.find(' '), workload.name.size()));
    const auto named = [&](std::string_view what) {
        return fmt::format("{}{}, {}", kernel.name, settings, what);
    };
    const auto path = [&](std::string_view key) { return fmt::format("kernels.{}.{}", kernel.name, key); };
    if (!report.has(path("launches")) || report.at(path("launches")) != kernel.launches)
        return {
            absent(card, named("time"), "The simulation launches it more or less often than the card did.")};

    const double seconds = report.at(path("seconds"));
    const Label label = card.label_of(kernel.name);
    const double naive_us = 1e6 * card.naive_seconds(kernel.launches, report.at(path("warp_instructions")));
    Comparisons rows{card.row(named("time"), "us", 1e6 * kernel.seconds, 1e6 * seconds, label,
                              "Naive is the launches, and an instruction for each scheduler and cycle.",
                              naive_us)};
    if (const auto* energy = of_kernel(workload.energy, kernel.name)) {
        const double joules = report.at(path("joules")) - card.constant("idle_watts") * seconds;
        rows.push_back(
            card.row(named("energy"), "uJ", 1e6 * energy->joules, 1e6 * joules, label,
                     "Both are less what the card draws idle. Naive is the power limit, for the naive time.",
                     (card.constant("power_limit_watts") - card.constant("idle_watts")) * naive_us));
    }
    const auto* passes = of_kernel(workload.conflicts, kernel.name);
    if (passes != nullptr && passes->wavefronts + report.at(path("wavefronts")) > 0) {
        rows.push_back(card.row(named("wavefronts"), "", passes->wavefronts, report.at(path("wavefronts")),
                                label, "The card's assembler may fuse or drop accesses of the PTX."));
        rows.push_back(card.row(named("excessive"), "",
                                static_cast<double>(passes->wavefronts) - passes->ideal,
                                report.at(path("excessive")), Label::exact));
    }
    return rows;
}

Comparisons workload_rows(const Capture::Workload& workload, const Numbers& report,
                          const CapturedCard& card) {
    const Capture::Results& results = workload.run.content.value();
    Comparisons rows{card.row(workload.name + " equals CPU", "runs", 2,
                              report.at("matches_reference") + (results.matches_reference ? 1 : 0),
                              Label::exact,
                              "The card's run and the simulated one, each against the native CPU code.")};
    for (const Capture::Kernel& kernel : results.kernels)
        append(rows, kernel_rows(workload, kernel, report, card));
    if (!workload.energy.content)
        rows.push_back(absent(card, workload.name + ", energy", workload.energy.not_measured));
    if (!workload.conflicts.content)
        rows.push_back(absent(card, workload.name + ", conflicts", workload.conflicts.not_measured));
    return rows;
}

Comparisons idle_rows(const Capture& capture, const CapturedCard& card) {
    double watts = 0;
    double readings = 0;
    for (const Capture::Workload& workload : capture.workloads) {
        if (!workload.energy.content) continue;
        for (const auto& [kernel, energy] : *workload.energy.content) {
            watts += energy.idle_watts;
            ++readings;
        }
    }
    if (readings == 0) return {};
    return {card.row("idle_watts", "W", watts / readings, card.constant("idle_watts"),
                     card.label_of("idle_watts"))};
}

Comparisons rows_of(const Capture& capture) {
    if (!capture.card.content) {
        return {{"an unknown card", "", std::nullopt, capture.file.filename(), std::nullopt,
                 Label::not_measured, capture.card.not_measured}};
    }
    const CapturedCard card(capture);
    Comparisons rows = pattern_rows(capture, card);
    append(rows, family_rows(capture, card));
    append(rows, card.latency_rows());
    append(rows, idle_rows(capture, card));
    for (const Capture::Suite& suite : capture.suites) append(rows, benchmark_rows(suite, card));

    std::vector<const Capture::Workload*> simulated;
    std::vector<Run> runs;
    for (const Capture::Workload& workload : capture.workloads) {
        if (const auto reason = obstacle(workload)) {
            rows.push_back(absent(card, workload.name, *reason));
        } else {
            simulated.push_back(&workload);
            runs.push_back(run_of(workload, card));
        }
    }
    const std::vector<Numbers> reports = run_all(runs);
    for (std::size_t i = 0; i < reports.size(); ++i)
        append(rows, workload_rows(*simulated[i], reports[i], card));
    return rows;
}

/// All are read before any is simulated, so that a damaged one is refused at once.
std::vector<Capture> all_captures() {
    const fs::path folder = data_folder() / "traces" / "captures";
    if (!fs::exists(folder)) return {};
    std::vector<fs::path> files(fs::directory_iterator(folder), {});
    std::ranges::sort(files);
    std::vector<Capture> captures;
    for (const fs::path& file : files) {
        const std::string name = file.filename();
        if (boost::iends_with(name, ".json") && !name.starts_with('.'))
            captures.push_back(read_capture(file));
    }
    return captures;
}

}  // namespace

Comparisons capture_rows() {
    Comparisons rows;
    for (const Capture& capture : all_captures()) append(rows, rows_of(capture));
    if (!rows.empty()) return rows;
    for (const char* quantity : {"wavefronts of patterns", "latencies", "kernels' results",
                                 "kernels' conflicts", "kernels' times", "kernels' energy"}) {
        rows.push_back({quantity, "", std::nullopt, "There is no capture in traces/captures", std::nullopt,
                        Label::not_measured, "sw/capture/run makes one on a machine with an NVIDIA GPU."});
    }
    return rows;
}

Claims capture_claims() {
    return {{.model = "GPU time, H100",
             .against = "whole kernels, in our capture",
             .rows = "H100*: @(products *4096|dedispersions *)",
             .only = Label::predicted,
             .caveat = "They set no constant, but were in view when the model changed. Before that, the "
                       "products were 9 % off and the other kernels 28 %."},
            {.model = "GPU power, H100",
             .against = "matrix products, on a card",
             .rows = "H100*: products *, power",
             .only = Label::predicted,
             .caveat =
                 "The error was 24 % before the costs of L1 and the banks were fitted to a microbenchmark."},
            {.model = "GPU time, workloads",
             .against = "our kernels on captured cards",
             .rows = "*, time",
             .only = Label::predicted,
             .is_headline = false},
            {.model = "GPU energy, workloads",
             .against = "our kernels on captured cards",
             .rows = "*, energy",
             .only = Label::predicted,
             .is_headline = false},
            {.model = "GPU banks, captured",
             .against = "the counters of captured cards",
             .rows = "*: patterns, hardware counters",
             .statistic = Statistic::tally,
             .is_headline = false}};
}

}  // namespace slicebank::validate
