#include "platform/workloads/lines/lines.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "platform/io/terminal.hpp"
#include "platform/run/fpga/on_stream.hpp"
#include "platform/run/gpu/on_gpu.hpp"
#include "platform/run/gpu/pinned.hpp"
#include "platform/run/input_image.hpp"
#include "platform/run/mappings.hpp"
#include "platform/run/on_host.hpp"
#include "platform/workloads/edges/edges.hpp"
#include "platform/workloads/edges/results.hpp"
#include "platform/workloads/edges/settings.hpp"
#include "platform/workloads/hough/hough.hpp"
#include "platform/workloads/hough/outcome.hpp"
#include "platform/workloads/hough/settings.hpp"
#include "platform/workloads/lines/core.hpp"
#include "platform/workloads/lines/on_fpga.hpp"
#include "sw/lines/lines_gpu.hpp"

namespace slicebank::lines {
namespace {

constexpr const char* name = "lines";

// Of hough's settings, these two choose its own points. With no default, they stay out of the report.
const Parameter idle_edges{"edges", "", "no effect: the points are the colour edges",
                           Parameter::Choice{{"sobel", "given"}}};
const Parameter idle_edge_percent{"edge_percent", "%", "no effect, likewise", Parameter::Real{0.001, 100}};
const std::array idle_settings{&idle_edges, &idle_edge_percent};

const Parameter& hough_setting(std::string_view called) {
    const std::vector<Workload::Setting> all = hough::workload().settings;
    return *std::ranges::find(all, called, [](const auto& setting) -> std::string_view {
                return setting.parameter->name;
            })->parameter;
}

/// For devices that leave it to the host to pick the lines from their votes.
Found with_lines(Job& job, sw::Edges edges, sw::Votes votes, Report& report) {
    show_step("voting on the CPU");
    hough::Frame frame = hough::make_frame(edges.thin, job.settings, report);
    hough::Transform transform = hough::with_picked_lines(std::move(votes), frame, job, report);
    return {std::move(edges), std::move(frame), std::move(transform)};
}

Found run_on_host(Job& job, const sw::ColourImage& image, Report& report) {
    show_step("finding the lines");
    sw::Edges edges =
        timed_on_host(report, [&] { return sw::find_edges(image, edges::options_of(job.settings)); });
    sw::Votes votes = timed_on_host(
        report, [&] { return sw::vote_by_symmetry(sw::points_of(edges.thin), image.width, image.height); });
    return with_lines(job, std::move(edges), std::move(votes), report);
}

Found run_kernels(Job& job, const sw::ColourImage& image, Report& report) {
    const sw::GpuEdgeLayout layout = edges::layout_of(job.settings);
    sw::GpuLines found{{0, 0}, {sw::Votes(0, 0)}};
    run_on_gpu(job, name, report, [&](sw::Gpu& gpu) {
        for (const char* const file : {"edges.ptx", "hough.ptx"}) gpu.load(pinned_ptx(file), file);
        found = sw::find_lines_on_gpu(gpu, image, edges::options_of(job.settings), layout,
                                      hough::gpu_options(job.settings));
    });
    hough::describe_kernel(report, found.cast);
    return with_lines(job, std::move(found.edges), std::move(found.cast.votes), report);
}

Found run_pipeline(Job& job, const sw::ColourImage& image, Report& report) {
    // The array needs its threshold before there is an edge map.
    if (!job.settings.find<std::int64_t>(hough_setting("threshold"))) {
        show_step("choosing the threshold on the CPU");
        hough::make_frame(sw::find_edges(image, edges::options_of(job.settings)).thin, job.settings, report);
    }
    const auto frames = static_cast<std::uint64_t>(job.settings.get<std::int64_t>(hough_setting("frames")));
    return run_on_fpga(job, image, frames, report);
}

const Mappings<Found(Job&, const sw::ColourImage&, Report&)> mappings{
    .fpga = run_pipeline, .gpu = run_kernels, .host = run_on_host};

Outcome run(Job& job) {
    for (const Parameter* const idle : idle_settings) {
        if (job.settings.entry(*idle).given)
            tell(fmt::format("note: {} has no effect on lines, whose points are its colour edges.",
                             idle->name));
    }
    Outcome outcome;
    sw::ColourImage image = input_image(job, outcome.report);
    const Found found = mappings.on(job.device)(job, image, outcome.report);
    edges::add_edges(outcome, job, image, found.edges);
    hough::add_lines(outcome, job, std::move(image), found.edges.thin, found.frame, found.transform);
    return outcome;
}

void show_design(const std::function<void(const Design&)>& inspect) {
    Core core({512, 512}, {.voting = {.threshold = 1}});
    stream::show_design(name, core, inspect);
    show_gpu_design(name, inspect);
}

}  // namespace

Workload workload() {
    const Workload detecting = edges::workload();
    const Workload voting = hough::workload();
    Workload both{
        .name = name,
        .description = "finds the straight lines in a colour image: its edges feed the Hough transform",
        .default_device = "zynq7020",
        .mappings = mappings.kinds(),
        .settings = edges::settings(),
        .file_names = voting.file_names,
        .run = run,
        .show_design = show_design,
        .check_input = detecting.check_input,
        .check_settings = detecting.check_settings,
        .results = detecting.results};
    for (const Workload::Setting& setting : voting.settings) {
        const auto* const idle = std::ranges::find(idle_settings, setting.parameter->name, &Parameter::name);
        both.settings.push_back(idle == idle_settings.end() ? setting : Workload::Setting{*idle});
    }
    both.results.insert(both.results.end(), voting.results.begin(), voting.results.end());
    both.file_names.emplace_back(edges::edges_file);
    return both;
}

}  // namespace slicebank::lines
