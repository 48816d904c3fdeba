#include "platform/workloads/hough/settings.hpp"

#include "platform/workloads/hough/peaks.hpp"

namespace slicebank::hough {
namespace {

const Parameter threshold{"threshold", "votes",
                          "the count at which a cell is a line; if not set, chosen from the CPU's votes",
                          Parameter::Integer{1, low_bits(fpga::ReadFirstRam::word_bits)}};
const Parameter bypass{"bypass", "",
                       "use the register that mends a stale read; without it, repeated votes are lost",
                       Parameter::Flag{}, true};
const Parameter output{"output", "",
                       "a line that meets a full slot waits in a queue, or is dropped as in the paper",
                       Parameter::Choice{{"queued", "paper"}}, "queued"};
const Parameter read_back{"read_back", "",
                          "the votes, and the edge map of lines, leave the logic as results do; if not set, "
                          "they are inspected in no time",
                          Parameter::Flag{}};
const Parameter copies{"copies", "", "of an angle's histogram in shared memory; 32 give each lane a bank",
                       Parameter::Integer{1, 32}, std::int64_t{sw::GpuHoughOptions{}.copies}};
const Parameter merge{"merge", "", "each lane starts to sum the copies at its own, or all at the first",
                      Parameter::Choice{{"rotated", "straight"}}, "rotated"};

}  // namespace

std::vector<Workload::Setting> voting_settings() {
    return {{&threshold},
            {&bypass, DeviceKind::fpga},
            {&output, DeviceKind::fpga},
            {&read_back, DeviceKind::fpga},
            {&copies, DeviceKind::gpu},
            {&merge, DeviceKind::gpu}};
}

Frame make_frame(const sw::GreyImage& edge_map, Settings& settings, Report& report) {
    std::vector<sw::Point> points = sw::points_of(edge_map);
    sw::Votes reference = sw::vote_by_definition(points, edge_map.width, edge_map.height);
    if (!settings.find<std::int64_t>(threshold)) {
        settings.set(threshold.name, std::to_string(choose_threshold(reference)));
        report.notes.emplace_back(
            "No threshold was set, so it comes from a run on the CPU, which is not timed.");
    }
    return {edge_map.width, edge_map.height, std::move(points),
            static_cast<std::uint32_t>(settings.get<std::int64_t>(threshold)), std::move(reference)};
}

Array::Options array_options(const Settings& settings) {
    return {static_cast<std::uint32_t>(settings.get<std::int64_t>(threshold)), settings.get<bool>(bypass),
            settings.get<std::string>(output) == "queued"};
}

bool reads_back(const Settings& settings) {
    return settings.find<bool>(read_back).value_or(false);
}

sw::GpuHoughOptions gpu_options(const Settings& settings) {
    return {static_cast<unsigned>(settings.get<std::int64_t>(copies)),
            settings.get<std::string>(merge) == "rotated"};
}

}  // namespace slicebank::hough
