#include "platform/workloads/lines/on_fpga.hpp"

#include "models/axi/port/monitor.hpp"
#include "platform/run/fpga/on_stream.hpp"
#include "platform/workloads/edges/settings.hpp"
#include "platform/workloads/hough/hardware/readout.hpp"
#include "platform/workloads/hough/on_fpga.hpp"
#include "platform/workloads/hough/settings.hpp"
#include "platform/workloads/lines/core.hpp"

namespace slicebank::lines {
namespace {

/// The core at work. What a frame gave is checked once it is back, and votes that stay behind as it ends.
class CheckedRun {
public:
    CheckedRun(Job& job, const sw::ColourImage& image, std::uint64_t frames, Report& report)
        : job_(job),
          image_(image),
          report_(report),
          options_{edges::options_of(job.settings), hough::array_options(job.settings), frames,
                   hough::reads_back(job.settings)},
          core_(edges::raster_of(image), options_, [this](std::size_t bytes) { end_frame(bytes); }),
          transform_{sw::Votes(image.width, image.height)} {
        core_.declare(design_.scope("lines"));
    }

    Found run() && {
        const std::vector<std::uint8_t> output = stream::run_on_fpga(job_, core_, task(), report_);
        sw::Edges found = core_.detector().seen();
        stream::Bytes rest = output;
        for (std::size_t number = 1; const auto& [bytes, dropped] : totals_) {
            transform_.lines = hough::lines_of(rest.first(bytes), core_.geometry());
            transform_.lines_dropped = dropped;
            if (options_.reads_back) {
                found.thin = edge_map_of(rest.first(bytes), edges::raster_of(image_));
                hough::votes_of(rest.first(bytes), core_.geometry(), transform_.votes);
                if (!frame_) frame_ = hough::make_frame(found.thin, job_.settings, report_);
            }
            hough::note_difference(report_, number++, options_.frames,
                                   first_difference(frame_.value(), transform_));
            rest = rest.subspan(bytes);
        }
        if (stream::is_fed_from_ddr(job_)) report_.headline_counters.push_back(axi::r_stalls);
        if (options_.reads_back) {
            const std::uint64_t reading = options_.frames * hough::readout_edges(core_.geometry());
            report_.results.insert(report_.results.begin(),
                                   {"read_back_cycles", static_cast<std::int64_t>(reading), "cycles"});
        }
        hough::describe_array(report_, core_.array(), core_.geometry());
        return {std::move(found), std::move(frame_.value()), std::move(transform_)};
    }

private:
    struct FrameTotals {
        std::size_t result_bytes;
        std::uint64_t lines_dropped;
    };

    stream::Task task() const {
        const std::size_t pixels = image_.pixels.size();
        const std::uint64_t passes = options_.frames * edges::Detector::passes;
        const std::uint64_t line_bytes =
            hough::most_line_bytes(core_.geometry(), pixels, options_.voting.threshold);
        const std::uint64_t read_back = options_.reads_back ? edge_map_bytes(edges::raster_of(image_)) +
                                                                  hough::readout_bytes(core_.geometry())
                                                            : 0;
        return {.name = "lines",
                .input = stream::bytes_of(std::span(image_.pixels)),
                .passes = passes,
                .most_output_bytes = options_.frames * (line_bytes + read_back),
                .rough_cycles = passes * pixels,
                .headline_counters = edges::Detector::headline_counters()};
    }

    void end_frame(std::size_t result_bytes) {
        const std::uint64_t dropped = design_.counts()[hough::lines_dropped];
        totals_.push_back({result_bytes, dropped - dropped_});
        dropped_ = dropped;
        if (options_.reads_back) return;
        if (!frame_) frame_ = hough::make_frame(core_.detector().seen().thin, job_.settings, report_);
        hough::read_votes(core_.array(), core_.geometry(), transform_.votes);
        hough::note_difference(report_, totals_.size(), options_.frames,
                               hough::vote_difference(frame_->reference, transform_.votes));
    }

    Job& job_;
    const sw::ColourImage& image_;
    Report& report_;
    Core::Options options_;
    Core core_;
    Design design_{false};
    std::optional<hough::Frame> frame_;
    hough::Transform transform_;
    std::vector<FrameTotals> totals_;
    std::uint64_t dropped_ = 0;
};

}  // namespace

Found run_on_fpga(Job& job, const sw::ColourImage& image, std::uint64_t frames, Report& report) {
    return CheckedRun(job, image, frames, report).run();
}

}  // namespace slicebank::lines
