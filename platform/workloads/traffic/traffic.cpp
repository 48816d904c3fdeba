#include "platform/workloads/traffic/traffic.hpp"

#include <cmath>
#include <deque>
#include <optional>

#include <fmt/core.h>

#include "models/axi/port/monitor.hpp"
#include "models/core/rounding.hpp"
#include "platform/report/layout.hpp"
#include "platform/run/fpga/on_ports.hpp"
#include "platform/workloads/traffic/generator.hpp"

namespace slicebank::traffic {
namespace {

constexpr std::int64_t mebibyte = 1 << 20;

const Parameter direction{"direction", "", "the streams on each port",
                          Parameter::Choice{{"read", "write", "both"}}, "both"};
const Parameter bytes{"bytes", "bytes", "to move, per port and direction",
                      Parameter::Integer{1, std::int64_t{1} << 36}, mebibyte};
const Parameter outstanding{
    "outstanding", "bursts",
    "in flight per stream, though write data runs ahead; as many as the port takes if not set",
    Parameter::Integer{1, 1 << 16}};
const Parameter addresses{"addresses", "", "the order of the bursts within a stream's region",
                          Parameter::Choice{{"sequential", "random"}}, "sequential"};
const Parameter banks{"banks", "", "in which the streams of different ports of the controller start",
                      Parameter::Choice{{"different", "same"}}, "different"};

constexpr const char* name = "traffic";

/// A stream goes round in its region, so that a long run needs no more memory than a short one.
constexpr std::uint64_t region_bytes = mebibyte;

/// Streams that start in one bank drift apart in time, unless they take turns at one port of the controller.
/// To start them apart spares a run that wait.
std::uint64_t head_start(const Settings& settings, const axi::Config& config, axi::Port port) {
    constexpr std::uint64_t page_bytes = 4096;
    if (settings.get<std::string>(banks) == "same") return 0;
    return round_up(std::uint64_t{config.controller_port_of(port)} * config.ddr.row_bytes, page_bytes) %
           region_bytes;
}

/// The regions lie far apart, as in the measurements.
axi::Stream stream_of(const Settings& settings, const on_ports::Layout& layout, axi::Port port,
                      axi::Direction way) {
    const bool writes = way == axi::Direction::write;
    const bool unused = settings.get<std::string>(direction) == (writes ? "read" : "write");
    const std::uint64_t spacing = layout.config.ddr_mebibytes / 16 * region_bytes;
    return {.address =
                (2 * index_of(port) + (writes ? 1 : 0)) * spacing + head_start(settings, layout.config, port),
            .bytes = unused ? 0 : static_cast<std::uint64_t>(settings.get<std::int64_t>(bytes)),
            .word_bytes = layout.word_bytes,
            .burst_beats = layout.burst_beats,
            .outstanding = static_cast<unsigned>(settings.find<std::int64_t>(outstanding).value_or(1 << 16)),
            .region_bytes = region_bytes,
            .scattered = settings.get<std::string>(addresses) == "random"};
}

void report_rates(Report& report, const on_ports::Layout& layout, const std::deque<Generator>& generators,
                  const Window& window) {
    const auto add = [&](std::string figure, std::uint64_t moved) {
        const double microseconds = static_cast<double>(window.last_cycle.value() + 1) / report.clock_mhz;
        report.results.push_back({std::move(figure), static_cast<double>(moved) / microseconds, "MB/s"});
    };
    add("megabytes_per_second", window.bytes.read + window.bytes.write);
    add("read_mb_per_s", window.bytes.read);
    add("write_mb_per_s", window.bytes.write);
    for (std::size_t i = 0; i < generators.size() && generators.size() > 1; ++i)
        add(fmt::format("{}_mb_per_s", name_of(layout.ports[i])), generators[i].bytes_in_window());
}

/// Why the rates may not be those of a long run. Streams that start in one bank can keep a constant, low rate
/// for tens of microseconds before they drift apart, so two equal halves are not enough.
std::optional<std::string> why_not_steady(const Window& window, double megahertz) {
    constexpr double least_microseconds = 100;
    constexpr double most_drift = 0.05;
    const double whole = static_cast<double>(window.last_cycle.value() + 1) / megahertz;
    const double first = static_cast<double>(window.middle_cycle.value() + 1) / megahertz;
    if (whole < least_microseconds)
        return fmt::format("it is measured over less than {} us", least_microseconds);
    if (window.middle_cycle == window.last_cycle) return "it is measured over a single burst";
    const std::uint64_t later_bytes = window.bytes.read + window.bytes.write - window.bytes_to_middle;
    const double early = static_cast<double>(window.bytes_to_middle) / first;
    const double late = static_cast<double>(later_bytes) / (whole - first);
    if (std::abs(late / early - 1) <= most_drift) return std::nullopt;
    return fmt::format("it is {:.0f} MB/s in the first half and {:.0f} in the second", early, late);
}

Outcome run(Job& job) {
    if (job.input) throw Error("traffic makes its own data; leave out --input.");
    const on_ports::Layout layout = on_ports::layout_of(job);
    const auto each = static_cast<std::uint64_t>(job.settings.get<std::int64_t>(bytes));
    Window window;
    std::deque<Generator> generators;
    std::uint64_t asked = 0;
    on_ports::Run run{name, {}, each / layout.word_bytes};
    for (const axi::Port port : layout.ports) {
        const axi::PerDirection<axi::Stream> streams{
            stream_of(job.settings, layout, port, axi::Direction::read),
            stream_of(job.settings, layout, port, axi::Direction::write)};
        run.masters.push_back(&generators.emplace_back(streams, window));
        asked += streams.read.bytes + streams.write.bytes;
    }

    Outcome outcome;
    Report& report = outcome.report;
    report.input = fmt::format("{} bytes a stream", with_separators(each));
    run.load = [&](memory::SparseMemory& ddr) {
        for (const Generator& generator : generators) generator.load(ddr);
    };
    run.unload = [&](const memory::SparseMemory& ddr) {
        for (const Generator& generator : generators) {
            if (!report.mismatch) report.mismatch = generator.first_difference(ddr);
        }
    };
    on_ports::simulate(job, layout, run, report);
    const std::uint64_t moved = report.counters.at(axi::read_bytes) + report.counters.at(axi::write_bytes);
    if (moved != asked) report.mismatch = fmt::format("{} bytes were moved, not {}", moved, asked);
    report_rates(report, layout, generators, window);
    if (const auto cause = why_not_steady(window, report.clock_mhz))
        report.notes.push_back(
            fmt::format("The run is too short for a steady rate: {}. Raise bytes.", *cause));
    return outcome;
}

void show_design(const std::function<void(const Design&)>& inspect) {
    Window window;
    Generator generator({}, window);
    on_ports::show_design(name, generator, inspect);
}

}  // namespace

Workload workload() {
    std::vector<Workload::Setting> settings = on_ports::settings();
    settings.insert(settings.begin() + 1, {{&direction}, {&bytes}, {&outstanding}, {&addresses}, {&banks}});
    std::vector<std::string> rates{"megabytes_per_second", "read_mb_per_s", "write_mb_per_s"};
    for (const std::string_view port : axi::port_names) rates.push_back(fmt::format("{}_mb_per_s", port));
    return {.name = name,
            .description = "reads and writes DDR flat out, through any mix of AXI ports and bursts",
            .default_device = "ultra96",
            .mappings = {DeviceKind::zynq},
            .settings = settings,
            .file_names = {},
            .run = run,
            .show_design = show_design,
            .check_settings = on_ports::layout_of,
            .results = {{std::move(rates)}}};
}

}  // namespace slicebank::traffic
