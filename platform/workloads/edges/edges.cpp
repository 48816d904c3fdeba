#include "slicebank/workloads/edges/edges.hpp"

#include <algorithm>
#include <chrono>

#include <fmt/core.h>

#include "slicebank/io/image_file.hpp"
#include "slicebank/io/terminal.hpp"
#include "slicebank/sw/edges_gpu.hpp"
#include "slicebank/sw/edges_reference.hpp"
#include "slicebank/workloads/input_image.hpp"
#include "slicebank/workloads/on_gpu.hpp"

namespace slicebank::edges {
namespace {

constexpr sw::EdgeOptions usual;

const Parameter sigma{"sigma", "pixels", "the standard deviation of the blur",
                      Parameter::Real{sw::min_sigma, sw::max_sigma}, usual.sigma};
const Parameter k_volume{"k_volume", "", "an edge in colour volume exceeds the mean gradient by this factor",
                         Parameter::Real{0, 1000}, usual.k_volume};
const Parameter k_intensity{"k_intensity", "",
                            "an edge in intensity exceeds the mean gradient by this factor",
                            Parameter::Real{0, 1000}, usual.k_intensity};
const Parameter planes{"planes", "", "the planes whose edges count",
                       Parameter::Choice{{"both", "volume", "intensity"}}, "both"};
const Parameter thinning{"thinning", "rounds", "the most thinning; it ends early when nothing changes",
                         Parameter::Integer{0, 10'000}, std::int64_t{usual.thinning}};
const Parameter gradient{"gradient", "", "read the 3 x 3 windows from shared memory, or from global memory",
                         Parameter::Choice{{"tiled", "untiled"}}, "tiled"};
const Parameter tile{"tile", "", "the gradient's tile holds a plane after a plane, or interleaved pixels",
                     Parameter::Choice{{"planar", "float2", "float4"}}, "planar"};
const Parameter block_width{"block_width", "threads", "of blocks 8 high; at 16, a warp spans two rows",
                            Parameter::Choice{{"32", "16"}}, "32"};
const Parameter reduction{"reduction", "", "add one half to the other, or neighbours at a doubling stride",
                          Parameter::Choice{{"sequential", "doubling"}}, "sequential"};

constexpr const char* name = "edges";
constexpr const char* edges_file = "edges.png";

sw::EdgeOptions options_of(const Settings& settings) {
    return {.sigma = settings.get<double>(sigma),
            .k_volume = settings.get<double>(k_volume),
            .k_intensity = settings.get<double>(k_intensity),
            .use_volume = settings.get<std::string>(planes) != "intensity",
            .use_intensity = settings.get<std::string>(planes) != "volume",
            .thinning = static_cast<int>(settings.get<std::int64_t>(thinning))};
}

sw::GpuEdgeLayout layout_of(const Settings& settings) {
    sw::GpuEdgeLayout layout{.tiled = settings.get<std::string>(gradient) == "tiled",
                             .block_width = settings.get<std::string>(block_width) == "16" ? 16U : 32U,
                             .doubling = settings.get<std::string>(reduction) == "doubling"};
    if (settings.get<std::string>(tile) == "float2") layout.pixel_words = 2;
    if (settings.get<std::string>(tile) == "float4") layout.pixel_words = 4;
    if (!layout.tiled && settings.entry(tile).given) tell("note: tile has no effect with gradient=untiled.");
    return layout;
}

sw::Edges run_on_host(const sw::ColourImage& image, const sw::EdgeOptions& options, Report& report) {
    show_step("finding the edges");
    const auto start = std::chrono::steady_clock::now();
    sw::Edges found = sw::find_edges(image, options);
    report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return found;
}

sw::Edges run_kernels(const Job& job, const sw::ColourImage& image, const sw::EdgeOptions& options,
                      Report& report) {
    const sw::GpuEdgeLayout layout = layout_of(job.settings);
    sw::Edges found(0, 0);
    run_on_gpu(job, name, report,
               [&](sw::Gpu& gpu) { found = sw::find_edges_on_gpu(gpu, image, options, layout); });
    if (job.device.name() == "gtx580") {
        report.notes.push_back(
            fmt::format("This run took {:.3f} ms; the paper has 0.44-0.52 ms for photographs of 512 x 512.",
                        1e3 * report.seconds));
    }
    return found;
}

Outcome run(Job& job) {
    const sw::EdgeOptions options = options_of(job.settings);

    Outcome outcome;
    Report& report = outcome.report;
    const sw::ColourImage image = input_image(job, report);
    const sw::Edges found = job.device.kind() == DeviceKind::host ? run_on_host(image, options, report)
                                                                  : run_kernels(job, image, options, report);
    show_step("checking in double precision");
    const sw::EdgeCheck check = sw::check_edges(image, options, found);
    if (check.mismatch) report.mismatch = fmt::format("against the CPU reference, {}.", *check.mismatch);
    report.results.insert(report.results.begin(),
                          {{"mean_m1_volume", double{found.means[0]}},
                           {"mean_m2_volume", double{found.means[1]}},
                           {"mean_m1_intensity", double{found.means[2]}},
                           {"mean_m2_intensity", double{found.means[3]}},
                           {"before_thinning", std::ranges::count(found.thick.pixels, 255), "pixels"},
                           {"edge_pixels", std::ranges::count(found.thin.pixels, 255), "pixels"},
                           {"differing_pixels", static_cast<std::int64_t>(check.differing_pixels), "pixels"},
                           {"plane_error", check.plane_error}});
    if (job.wants_files) outcome.files.push_back(png_file(edges_file, found.thin));
    return outcome;
}

}  // namespace

Workload workload() {
    return {.name = name,
            .description = "finds the edges in a colour image, from hue, saturation and intensity",
            .default_device = "gtx580",
            .mappings = {DeviceKind::gpu, DeviceKind::host},
            .settings = {{&sigma},
                         {&k_volume},
                         {&k_intensity},
                         {&planes},
                         {&thinning},
                         {&gradient, DeviceKind::gpu},
                         {&tile, DeviceKind::gpu},
                         {&block_width, DeviceKind::gpu},
                         {&reduction, DeviceKind::gpu}},
            .file_names = {edges_file},
            .run = run,
            .show_design = [](const auto& inspect) { show_gpu_design(name, inspect); }};
}

}  // namespace slicebank::edges
