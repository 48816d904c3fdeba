#include "platform/workloads/hough/hough.hpp"

#include "platform/io/image_file.hpp"
#include "platform/io/terminal.hpp"
#include "platform/run/fpga/on_stream.hpp"
#include "platform/run/gpu/on_gpu.hpp"
#include "platform/run/input_image.hpp"
#include "platform/run/mappings.hpp"
#include "platform/run/on_host.hpp"
#include "platform/workloads/hough/hardware/sequencer.hpp"
#include "platform/workloads/hough/on_fpga.hpp"
#include "platform/workloads/hough/outcome.hpp"
#include "platform/workloads/hough/settings.hpp"
#include "sw/hough/sobel.hpp"

namespace slicebank::hough {
namespace {

const Parameter edges{"edges", "",
                      "find the points with a Sobel filter, or take every pixel whose grey is not 0",
                      Parameter::Choice{{"sobel", "given"}}, "sobel"};
const Parameter edge_percent{"edge_percent", "%", "the most pixels that the Sobel filter keeps",
                             Parameter::Real{0.001, 100}, 4.0};
const Parameter frames{"frames", "", "how often the image goes through the array, which is cleared each time",
                       Parameter::Integer{1, 10'000}, std::int64_t{1}};

constexpr const char* name = "hough";

sw::GreyImage find_edges(const sw::ColourImage& photograph, const Settings& settings) {
    sw::GreyImage grey = sw::to_grey(photograph);
    if (settings.get<std::string>(edges) == "sobel")
        return sw::sobel_edges(grey, settings.get<double>(edge_percent));
    for (std::uint8_t& pixel : grey.pixels) pixel = pixel != 0 ? 255 : 0;
    return grey;
}

Transform run_on_host(const Job& job, const Frame& frame, Report& report) {
    sw::Votes votes =
        timed_on_host(report, [&] { return sw::vote_by_symmetry(frame.points, frame.width, frame.height); });
    return with_picked_lines(std::move(votes), frame, job, report);
}

Transform run_kernel(const Job& job, const Frame& frame, Report& report) {
    sw::GpuVotes cast{sw::Votes(0, 0)};
    run_on_gpu(job, name, report, [&](sw::Gpu& gpu) {
        cast = sw::vote_on_gpu(gpu, frame.points, frame.width, frame.height, gpu_options(job.settings));
    });
    describe_kernel(report, cast);
    return with_picked_lines(std::move(cast.votes), frame, job, report);
}

Transform run_array(Job& job, const Frame& frame, Report& report) {
    return run_on_fpga(job, frame, array_options(job.settings),
                       static_cast<std::uint64_t>(job.settings.get<std::int64_t>(frames)), report);
}

const Mappings<Transform(Job&, const Frame&, Report&)> mappings{
    .fpga = run_array, .gpu = run_kernel, .host = run_on_host};

Outcome run(Job& job) {
    Outcome outcome;
    show_step("finding the points");
    sw::ColourImage photograph = input_image(job, outcome.report);
    const sw::GreyImage edge_map = find_edges(photograph, job.settings);
    show_step("voting on the CPU");
    const Frame frame = make_frame(edge_map, job.settings, outcome.report);
    const Transform transform = mappings.on(job.device)(job, frame, outcome.report);
    add_lines(outcome, job, std::move(photograph), edge_map, frame, transform);
    return outcome;
}

void show_design(const std::function<void(const Design&)>& inspect) {
    Sequencer sequencer(Geometry(512, 512), {.threshold = 1});
    stream::show_design(name, sequencer, inspect);
    show_gpu_design(name, inspect);
}

}  // namespace

Workload workload() {
    std::vector<Workload::Setting> settings = voting_settings();
    settings.insert(settings.begin() + 1, {{&edges}, {&edge_percent}, {&frames, DeviceKind::fpga}});
    return {.name = name,
            .description = "finds the straight lines in an image, by the Hough transform",
            .default_device = "virtex6",
            .mappings = mappings.kinds(),
            .settings = stream::with_settings(settings),
            .file_names = file_names(),
            .run = run,
            .show_design = show_design,
            .check_input = read_image,
            .check_settings = stream::check_settings,
            .results = {{.names = {"points", "lines", "lines_dropped", "lines_drawn"}},
                        {{"deepest_queue", "rho_bits", "clear_cycles", "clear_joules", "read_back_cycles"},
                         DeviceKind::fpga},
                        {{"blocks_per_angle", "histogram_bytes"}, DeviceKind::gpu}}};
}

}  // namespace slicebank::hough
