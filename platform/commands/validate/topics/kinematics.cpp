#include "sw/kinematics/kinematics.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "platform/commands/validate/label.hpp"
#include "platform/commands/validate/published.hpp"
#include "platform/commands/validate/runs.hpp"
#include "platform/commands/validate/topics/topics.hpp"
#include "platform/devices/gpu.hpp"
#include "platform/devices/gpu_energy.hpp"

namespace slicebank::validate {
namespace {

constexpr const char* virtex5 = "XC5VLX155";
constexpr const char* gtx280 = "GTX 280";
constexpr double billion = 1e9;

/// A machine at work on a long stream.
struct SteadyState {
    double points_per_second;
    double latency_seconds;
    /// Above those at rest.
    double watts;

    double seconds_for_a_billion() const { return latency_seconds + billion / points_per_second; }
};

Label label_on(const std::string& device, std::string_view figure) {
    return label_for(Device::load(device), fmt::format("kinematics/{}/{}", device, figure));
}

Run solving(const char* device, unsigned points) {
    return {"kinematics", device, {fmt::format("points={}", points)}};
}

SteadyState pipeline_state(const Numbers& run) {
    const double clock = run.at("seconds") / run.at("cycles");
    const double latency = run.at("results.depth") * clock;
    return {run.at("results.points") / (run.at("seconds") - latency + clock), latency,
            run.at("results.power_full") - run.at("results.power_reset")};
}

/// What a longer launch adds to a shorter one has no start and no end in it.
SteadyState kernel_state(const Numbers& single, const Numbers& shorter, const Numbers& longer) {
    const auto added = [&](const char* path) { return longer.at(path) - shorter.at(path); };
    return {added("results.points") / added("seconds"), single.at("seconds"),
            added("power.joules") / added("seconds") - longer.at("power.parts.idle")};
}

/// Each lane does one of the paper's operators in a cycle, and the board takes its rated power.
SteadyState naive_kernel_state(const Published& paper) {
    constexpr double rated_watts = 236;
    const Device card = Device::load("gtx280");
    const gpu::Config config = gpu_device::config(card);
    const double operations = config.multiprocessors * config.rates.float32 * config.clock_mhz * 1e6;
    return {operations / paper.at(virtex5, "design", "operators").value, config.launch_us / 1e6,
            rated_watts - gpu_device::idle_watts(card)};
}

Comparisons size_rows(const Published& paper, const Numbers& run) {
    const auto row = [&](const char* quantity, const char* published, const char* path) {
        return paper.at(virtex5, "design", published)
            .beside(quantity, run.at(path), label_on("virtex5", fmt::format("size/{}", published)),
                    "Their graph and word lengths are not published, so ours is another design for the same "
                    "task. Its LUTs are an estimate, and its operators include comparisons and choices.");
    };
    const auto phase = [&](const char* quantity, const char* published, const char* path,
                           const char* figure) {
        return paper.at(virtex5, published, "power")
            .beside(quantity, run.at(path), label_on("virtex5", figure),
                    "Estimates of XPower, from which the device's static, clock and toggle constants come.");
    };
    return {row("Virtex-5 stages", "latency", "results.depth"),
            row("Virtex-5 operators", "operators", "results.operators"),
            row("Virtex-5 DSP48E", "dsp", "resources.dsp48e1"),
            row("Virtex-5 flip-flops", "ff", "resources.flip_flops"),
            row("Virtex-5 LUTs", "lut", "results.estimated_luts"),
            phase("Virtex-5 in reset", "reset", "results.power_reset", "power/reset"),
            phase("Virtex-5 full", "full pipeline peak", "results.power_full", "power/full"),
            phase("Virtex-5 drained", "clocked idle", "results.power_idle", "power/drained")};
}

/// One line of the paper's table for 10^9 points.
class BillionPoints {
public:
    BillionPoints(const Published& paper, std::string name, const char* device, const char* which_case,
                  SteadyState state, std::optional<SteadyState> naive = std::nullopt)
        : paper_(paper),
          name_(std::move(name)),
          device_(device),
          case_(which_case),
          state_(state),
          naive_(naive) {}

    Comparison throughput(Label label, const char* note) const {
        return row("throughput", "throughput", label, note,
                   [](SteadyState state) { return state.points_per_second / 1e6; });
    }

    Comparison latency(Label label, const char* note) const {
        return row("latency", "latency", label, note,
                   [](SteadyState state) { return state.latency_seconds; });
    }

    Comparison power(Label label, const char* note) const {
        return row("power", "power", label, note, [](SteadyState state) { return state.watts; });
    }

    Comparison energy(Label label) const {
        return row("energy", "energy", label, extrapolated,
                   [](SteadyState state) { return state.watts * state.seconds_for_a_billion(); });
    }

    Comparison system_energy(const Figure& around, Label label) const {
        return row("system energy", "system_energy", label, extrapolated, [&](SteadyState state) {
            return (state.watts + around.value) * state.seconds_for_a_billion();
        });
    }

private:
    static constexpr const char* extrapolated =
        "Extrapolated to 10^9 points from the simulated steady state. A system adds the paper's 110 W for a "
        "PC, or its 5 W for a board.";

    Comparison row(const char* title, const char* quantity, Label label, const char* note,
                   const std::function<double(SteadyState)>& figure) const {
        return paper_.at(device_, case_, quantity)
            .beside(fmt::format("{} {}", name_, title), figure(state_), label, note,
                    naive_ ? std::optional(figure(*naive_)) : std::nullopt);
    }

    const Published& paper_;
    std::string name_;
    const char* device_;
    const char* case_;
    SteadyState state_;
    std::optional<SteadyState> naive_;
};

Comparisons table_rows(const Published& paper, SteadyState on_fpga, SteadyState on_gpu) {
    const Figure pc = paper.at("host PC", "idle", "power");
    SteadyState on_bus = on_gpu;
    on_bus.points_per_second =
        std::min(on_gpu.points_per_second, paper.at(gtx280, "design", "pcie_rate").value * billion /
                                               sw::kinematics::Batch::result_bytes);
    const BillionPoints hosted(paper, "FPGA", virtex5, "1e9 points in host", on_fpga);
    const BillionPoints embedded(paper, "embedded", virtex5, "1e9 points embedded", on_fpga);
    const BillionPoints card(paper, "GPU", gtx280, "1e9 points", on_gpu, naive_kernel_state(paper));
    const BillionPoints bus(paper, "bus-limited", gtx280, "1e9 points bus limited", on_bus);
    const char* const kernel =
        "The difference of two simulated launches; power is that above idle. Our kernel is not theirs: it "
        "has fewer products, a status, and the IEEE division and roots that their card lacked. Naive is one "
        "of their operators a lane and cycle, at the rated power.";
    const Label fpga_rate = label_on("virtex5", "throughput");
    const Label fpga_power = weaker(label_on("virtex5", "power/full"), label_on("virtex5", "power/reset"));
    const Label gpu_rate = label_on("gtx280", "throughput");
    const Label gpu_power = label_on("gtx280", "power");
    const Label bus_rate = label_on("gtx280", "bus");
    return {
        hosted.throughput(fpga_rate, "One result a clock, at the paper's 170 MHz."),
        hosted.latency(label_on("virtex5", "latency"), "Our pipeline is shorter."),
        hosted.power(fpga_power, "Ours is full less reset. The paper's own trace gives 6.3 W for that."),
        hosted.energy(weaker(fpga_rate, fpga_power)),
        hosted.system_energy(pc, weaker(fpga_rate, fpga_power)),
        embedded.system_energy(paper.at("embedded board", "overhead", "power"),
                               weaker(fpga_rate, fpga_power)),
        card.throughput(gpu_rate, kernel),
        card.latency(label_on("gtx280", "latency"),
                     "A launch of one point. Of it, 40 us are the device's launch_us, from the paper."),
        card.power(gpu_power, kernel),
        card.energy(weaker(gpu_rate, gpu_power)),
        card.system_energy(pc, weaker(gpu_rate, gpu_power)),
        bus.throughput(
            bus_rate,
            "Not simulated: the paper's 8 GB/s over our 25 bytes a result. As there, power stays the same."),
        bus.energy(weaker(bus_rate, gpu_power)),
        bus.system_energy(pc, weaker(bus_rate, gpu_power)),
        paper.at("Core 2 Quad Q6600", "1e9 points", "throughput")
            .beside("Q6600 throughput", std::nullopt, Label::not_measured, "There is no model of that CPU.")};
}

}  // namespace

Comparisons kinematics_rows() {
    constexpr unsigned gpu_threads = 30 * 512;
    const Published paper("kinematics");
    const std::vector<Numbers> runs =
        run_all(std::array{solving("gtx280", 1), solving("gtx280", 4 * gpu_threads),
                           solving("gtx280", 12 * gpu_threads), solving("virtex5", 100'000)});
    Comparisons rows = size_rows(paper, runs[3]);
    const Comparisons table =
        table_rows(paper, pipeline_state(runs[3]), kernel_state(runs[0], runs[1], runs[2]));
    append(rows, table);
    rows.push_back(
        agreement("within 1/16 mm", runs, "Forward kinematics: 99.9 % of each run's poses have to pass"));
    return rows;
}

Claims kinematics_claims() {
    return {{.model = "GPU time, GTX 280",
             .against = "a paper's inverse kinematics",
             .rows = "GPU throughput",
             .caveat = "Our kernel is not the paper's."},
            {.model = "FPGA power, Virtex-5",
             .against = "XPower's estimates in a paper",
             .rows = "Virtex-5 @(in reset|full|drained)",
             .is_headline = false},
            {.model = "FPGA size, kinematics",
             .against = "a paper's Virtex-5",
             .rows = "Virtex-5 @(DSP48E|flip-flops|LUTs)",
             .caveat = "Ours is another design for the same task.",
             .is_headline = false}};
}

}  // namespace slicebank::validate
