#include <fmt/core.h>

#include "platform/commands/validate/label.hpp"
#include "platform/commands/validate/published.hpp"
#include "platform/commands/validate/runs.hpp"
#include "platform/commands/validate/topics/topics.hpp"
#include "platform/report/layout.hpp"

namespace slicebank::validate {
namespace {

constexpr const char* fpga = "XC6VLX240T-1";
constexpr const char* gpu = "GTX 680";
constexpr const char* cpu = "Xeon X7460";

constexpr int side = 512;
constexpr std::size_t few_points = 33'232;
constexpr std::size_t all_points = std::size_t{side} * side;

/// The paper's image is not available, so the points are spread evenly. Neither design's time depends on
/// where they lie.
Run frame_on(const std::string& device, std::size_t points) {
    sw::GreyImage image(side, side);
    for (std::size_t i = 0; i < points; ++i) image.pixels[i * all_points / points] = 255;
    Run run{"hough", device, {"edges=given"}, std::move(image)};
    if (device == "virtex6") run.settings.emplace_back("output=paper");
    return run;
}

Comparisons design_rows(const Published& paper, const Numbers& on_fpga) {
    return {paper.at(fpga, "design", "dsp")
                .beside("Virtex-6 DSP48E1", on_fpga.at("resources.dsp48e1"), Label::exact),
            paper.at(fpga, "design", "ramb18")
                .beside("Virtex-6 RAMB18", on_fpga.at("resources.ramb18"), Label::exact),
            paper.at(fpga, "design", "slices_as_printed")
                .beside("Virtex-6 flip-flops", on_fpga.at("resources.flip_flops"),
                        label_for(Device::load("virtex6"), "hough/virtex6/flip-flops"),
                        "Printed as slices, but out of a total that is most likely the flip-flops.")};
}

Comparisons timing_rows(const Published& paper, std::size_t points, const Numbers& on_fpga,
                        const Numbers& on_gpu) {
    const auto named = [&](std::string_view quantity) {
        return fmt::format("{}, m={}", quantity, with_separators(std::uint64_t{points}));
    };
    const auto time_on = [&](const char* device) {
        return paper.at(device, fmt::format("m={}", points), "time");
    };
    const auto speed_up = [&](const char* device, const char* over) {
        return Figure{time_on(over).seconds() / time_on(device).seconds(), "x", time_on(device).source};
    };
    Figure cycles = paper.at(fpga, "design", "overhead");
    cycles = {cycles.value + static_cast<double>(points), "", cycles.source};
    const double fpga_seconds = on_fpga.at("seconds");
    const double gpu_seconds = on_gpu.at("seconds");
    const double cpu_seconds = time_on(cpu).seconds();

    const std::string laid_out =
        "m is the number of points. The pipeline follows the paper's 3 + 4 + 90 clocks.";
    const std::string fitted =
        "One constant, the GTX 680's atomic_pass_cycles, is fitted to the time for 262,144 points. "
        "A naive time is in proportion to that.";
    const std::string over_cpu =
        "There is no model of that CPU, so our speed-ups over it divide the paper's CPU time by ours. The "
        "outside ones are ratios of the paper's times; its text claims over 300 and over 68. A naive one "
        "divides by the naive time.";
    const Label fpga_label = label_for(Device::load("virtex6"), fmt::format("hough/virtex6/time/{}", points));
    const Label gpu_label = label_for(Device::load("gtx680"), fmt::format("hough/gtx680/{}", points));
    const double in_proportion = paper.at(gpu, fmt::format("m={}", all_points), "time").seconds() *
                                 static_cast<double>(points) / all_points;
    return {
        cycles.beside(named("Virtex-6 cycles"), on_fpga.at("cycles"), fpga_label, laid_out),
        time_on(fpga).beside(named("Virtex-6"), fpga_seconds, fpga_label, laid_out),
        time_on(gpu).beside(named("GTX 680"), gpu_seconds, gpu_label, fitted, in_proportion),
        time_on(cpu).beside(named("Xeon X7460"), std::nullopt, Label::not_measured, over_cpu),
        speed_up(fpga, gpu).beside(named("FPGA over GPU"), gpu_seconds / fpga_seconds,
                                   weaker(fpga_label, gpu_label), fitted),
        speed_up(fpga, cpu).beside(named("FPGA over CPU"), cpu_seconds / fpga_seconds, fpga_label, over_cpu),
        speed_up(gpu, cpu).beside(named("GPU over CPU"), cpu_seconds / gpu_seconds, gpu_label, over_cpu,
                                  cpu_seconds / in_proportion)};
}

}  // namespace

Comparisons hough_rows() {
    const Published paper("hough");
    const std::vector<Numbers> reports =
        run_all(std::array{frame_on("virtex6", few_points), frame_on("virtex6", all_points),
                           frame_on("gtx680", few_points), frame_on("gtx680", all_points)});
    const auto on_fpga = std::span(reports).first(2);
    const auto on_gpu = std::span(reports).last(2);

    Comparisons rows = design_rows(paper, on_fpga[0]);
    append(rows, timing_rows(paper, few_points, on_fpga[0], on_gpu[0]));
    append(rows, timing_rows(paper, all_points, on_fpga[1], on_gpu[1]));
    const Figure no_conflict{0, "", paper.at(gpu, "design", "histogram_copies").source};
    const std::string native = "Native CPU code, on the same points: every vote and line has to agree";
    append(rows, {no_conflict.beside("GTX 680 excessive wavefronts",
                                     on_gpu[0].at("counters.shared.excessive"), Label::exact),
                  agreement("Virtex-6 equals CPU", on_fpga, native),
                  agreement("GTX 680 equals CPU", on_gpu, native)});
    return rows;
}

Claims hough_claims() {
    return {{.model = "FPGA time, Hough array",
             .against = "a paper's Virtex-6",
             .rows = "Virtex-6, m=*",
             .caveat = "The pipeline is laid out after the paper's clocks."},
            {.model = "GPU time, GTX 680",
             .against = "a paper's Hough transform",
             .rows = "GTX 680, m=*",
             .only = Label::predicted,
             .caveat = "The paper gives two times. One sets a constant, and this is the other."}};
}

}  // namespace slicebank::validate
