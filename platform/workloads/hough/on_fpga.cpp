#include "platform/workloads/hough/on_fpga.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "models/stream/testbench.hpp"
#include "platform/devices/fpga.hpp"
#include "platform/run/fpga/in_form.hpp"
#include "platform/run/fpga/on_stream.hpp"
#include "platform/run/simulation.hpp"
#include "platform/workloads/hough/hardware/frames.hpp"
#include "platform/workloads/hough/hardware/readout.hpp"
#include "platform/workloads/hough/settings.hpp"

namespace slicebank::hough {
namespace {

/// The array at work on a frame. Voting, reading back and clearing are counted apart.
class FrameRun {
public:
    FrameRun(Job& job, const Frame& frame, Array::Options options, std::uint64_t repeats, Report& report)
        : job_(job),
          frame_(frame),
          repeats_(repeats),
          reads_back_(reads_back(job.settings)),
          report_(report),
          geometry_(frame.width, frame.height),
          sequencer_(geometry_, options),
          design_(job.waveform.has_value()),
          transform_{sw::Votes(frame.width, frame.height)} {
        sequencer_.declare(design_.scope("hough"));
        counted_ = design_.counts();
    }

    void feed_directly() {
        stream::InForm built(sequencer_, "hough", job_.stepping);
        stream::Testbench testbench(built, items());
        sequencer_.start_frame(frame_.points.size());
        Simulation simulation(testbench, fpga_device::clock_mhz(job_.device), job_.stepping, design_);
        simulation.set_up(job_, {rough_cycles(), fpga_device::energy});
        for (std::uint64_t number = 1; number <= repeats_ && !report_.mismatch; ++number) {
            if (number > 1) sequencer_.start_frame(frame_.points.size());
            end_voting(simulation.run());
            if (reads_back_) {
                sequencer_.start_reading();
                add_to(reading_, simulation.run());
            }
            check(number, testbench.take_output());
            sequencer_.start_clearing();
            add_to(clearing_, simulation.run());
        }
        simulation.finish(report_);
        fpga_device::account(report_, job_.device, design_, voting_.counts, voting_.cycles);
        const auto seconds_of = [&](const Work& work) {
            return 1e-6 * static_cast<double>(work.cycles) / report_.clock_mhz;
        };
        if (reads_back_) report_.left_out.push_back({"reading the votes back", seconds_of(reading_)});
        report_.left_out.push_back({"clearing the votes", seconds_of(clearing_)});
        report_.headline_counters = {
            fpga::bram_collisions, fpga::bram_reads,     fpga::bram_writes, fpga::dsp_operations,
            fpga::dsp_toggles,     fpga::fabric_toggles, bypasses,          queue_waits};
    }

    // What a frame gave is checked when it has come back from the DDR, and votes that stay behind as it ends.
    void feed_from_ddr() {
        std::vector<std::pair<std::size_t, std::uint64_t>> bytes_and_dropped;
        CpuTimer checking;
        const auto end_phase = [&](const Frames::PhaseTotals& totals) {
            if (totals.phase == Frames::Phase::clearing) return add_to(clearing_, totals.edges);
            if (totals.phase == Frames::Phase::reading) {
                bytes_and_dropped.back().first += totals.result_bytes;
                return add_to(reading_, totals.edges);
            }
            checking.resume();
            end_voting(totals.edges);
            bytes_and_dropped.emplace_back(totals.result_bytes, transform_.lines_dropped);
            if (!reads_back_)
                note_difference(report_, bytes_and_dropped.size(), repeats_,
                                vote_difference(frame_.reference, transform_.votes));
            checking.pause();
        };
        Frames frames(sequencer_, frame_.points.size(), repeats_, end_phase, reads_back_);
        const std::uint64_t frame_bytes = most_line_bytes(geometry_, frame_.points.size(), frame_.threshold) +
                                          (reads_back_ ? readout_bytes(geometry_) : 0);
        const std::vector<std::uint8_t> output = stream::run_on_fpga(
            job_, frames, {"hough", items(), repeats_, repeats_ * frame_bytes, rough_cycles()}, report_);
        report_.simulation_cpu_seconds -= checking.seconds();
        stream::Bytes rest = output;
        std::uint64_t number = 0;
        for (const auto& [bytes, dropped] : bytes_and_dropped) {
            transform_.lines_dropped = dropped;
            check(++number, rest.first(bytes));
            rest = rest.subspan(bytes);
        }
        report_.notes.push_back(
            fmt::format("Cycles and energy include {}clearing, during which the port goes on.",
                        reads_back_ ? "reading the votes back, and " : ""));
    }

    Transform finish() && {
        if (reads_back_) {
            report_.results.insert(
                report_.results.begin(),
                {"read_back_cycles", static_cast<std::int64_t>(reading_.cycles), "cycles"});
        }
        report_.results.insert(
            report_.results.begin(),
            {{"clear_cycles", static_cast<std::int64_t>(clearing_.cycles), "cycles"},
             {"clear_joules",
              fpga_device::energy(job_.device, design_, clearing_.counts, clearing_.cycles).joules(), "J"}});
        describe_array(report_, sequencer_.array(), geometry_);
        return std::move(transform_);
    }

private:
    struct Work {
        std::uint64_t cycles = 0;
        Counts counts;
    };

    stream::Bytes items() const { return stream::bytes_of(std::span(frame_.points)); }

    std::uint64_t rough_cycles() const {
        return repeats_ * (frame_.points.size() + last_stage + geometry_.addresses() +
                           (reads_back_ ? readout_edges(geometry_) : 0));
    }

    void add_to(Work& work, std::uint64_t cycles) {
        const Counts now = design_.counts();
        add_increase(work.counts, std::exchange(counted_, now), now);
        work.cycles += cycles;
    }

    void end_voting(std::uint64_t cycles) {
        const std::uint64_t dropped_before = voting_.counts[lines_dropped];
        add_to(voting_, cycles);
        transform_.lines_dropped = voting_.counts[lines_dropped] - dropped_before;
        if (!reads_back_) sequencer_.read_votes(transform_.votes);
    }

    void check(std::uint64_t number, stream::Bytes results) {
        transform_.lines = lines_of(results, geometry_);
        if (reads_back_) votes_of(results, geometry_, transform_.votes);
        note_difference(report_, number, repeats_, first_difference(frame_, transform_));
    }

    Job& job_;
    const Frame& frame_;
    std::uint64_t repeats_;
    bool reads_back_;
    Report& report_;
    Geometry geometry_;
    Sequencer sequencer_;
    Design design_;
    Counts counted_;
    Work voting_;
    Work reading_;
    Work clearing_;
    Transform transform_;
};

}  // namespace

Transform run_on_fpga(Job& job, const Frame& frame, Array::Options options, std::uint64_t repeats,
                      Report& report) {
    CpuTimer building;
    building.resume();
    FrameRun run(job, frame, options, repeats, report);
    building.pause();
    if (stream::is_fed_from_ddr(job)) {
        run.feed_from_ddr();
    } else {
        run.feed_directly();
    }
    report.simulation_cpu_seconds += building.seconds();
    return std::move(run).finish();
}

// Without the bypass, a cell can reach the threshold twice.
std::uint64_t most_line_bytes(const Geometry& geometry, std::size_t points, std::uint32_t threshold) {
    return 2 * sizeof(Slot) * sw::hough_angles * std::min(geometry.addresses(), points / threshold);
}

void note_difference(Report& report, std::uint64_t frame, std::uint64_t frames,
                     const std::optional<std::string>& difference) {
    if (report.mismatch || !difference) return;
    report.mismatch = frames > 1 ? fmt::format("in frame {}, {}", frame, *difference) : *difference;
}

void describe_array(Report& report, const Array& array, const Geometry& geometry) {
    report.results.insert(report.results.begin(),
                          {{"deepest_queue", static_cast<std::int64_t>(array.deepest_queue()), "lines"},
                           {"rho_bits", std::int64_t{geometry.rho_bits}, "bits"}});
}

}  // namespace slicebank::hough
