#include "platform/devices/fpga.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "models/fpga/block_ram/block_ram.hpp"
#include "models/fpga/dsp48e1/dsp48e1.hpp"
#include "models/fpga/fabric/luts.hpp"
#include "models/fpga/fabric/register.hpp"
#include "platform/devices/field_table.hpp"

namespace slicebank::fpga_device {
namespace {

struct Constants {
    double clock_mhz;
    double max_clock_mhz;
    unsigned slices;
    unsigned dsp_generation;
    unsigned rams;
    unsigned flip_flops;
    unsigned luts;
    fpga::Costs costs;
};

std::vector<Field> fields_of(Constants& constants) {
    constexpr Parameter::Real frequency{1, 100'000};
    constexpr Parameter::Real capacity{0, 1e9};
    std::vector<Field> fields{
        {"clock_mhz", &constants.clock_mhz, "MHz", "the logic clock", frequency},
        {"max_clock_mhz", &constants.max_clock_mhz, "MHz", "the fastest clock at which a design fits",
         frequency},
        {fpga::dsp_slices.name, &constants.slices, "", "DSP48E1 slices on the device", capacity},
        {"dsp_generation",
         &constants.dsp_generation,
         "",
         "2 if its slices are DSP48E2",
         {1, 2},
         Field::Default{1}},
        {fpga::ram_blocks.name, &constants.rams, "", "RAMB18 blocks on the device", capacity},
        {fpga::flip_flops.name, &constants.flip_flops, "", "flip-flops on the device", capacity},
        {fpga::luts.name, &constants.luts, "", "LUTs on the device; 0 for half as many as flip-flops",
         capacity, Field::Default{0}},
    };
    std::ranges::copy(fpga::fields_of(constants.costs), std::back_inserter(fields));
    return fields;
}

const FieldTable<Constants>& table() {
    static const FieldTable<Constants> all(fields_of);
    return all;
}

double seconds(const Device& device, std::uint64_t cycles) {
    return static_cast<double>(cycles) / (clock_mhz(device) * 1e6);
}

template <class Key>
double amount_of(const std::map<Key, std::uint64_t>& amounts, const Key& key) {
    const auto found = amounts.find(key);
    return found == amounts.end() ? 0 : static_cast<double>(found->second);
}

/// Where the model departs from the device.
void note_stand_ins(Report& report, const Constants& has, const Design& design, const Counts& counts) {
    if (has.dsp_generation == 2)
        report.notes.emplace_back("A DSP48E1 stands in for the device's DSP48E2, whose multiplier is wider.");
    if (!design.resources().contains(fpga::luts)) {
        report.notes.emplace_back("LUTs are not counted: the power assumes one for each flip-flop.");
    } else if (!counts.contains(fpga::lut_toggles)) {
        report.notes.emplace_back(
            "The LUTs are an estimate, and are taken to change as often as the flip-flops.");
    }
}

}  // namespace

std::vector<const Parameter*> constants() {
    return table().parameters();
}

double clock_mhz(const Device& device) {
    return table().read(device).clock_mhz;
}

fpga::Costs costs(const Device& device) {
    return table().read(device).costs;
}

Energy energy(const Device& device, const Design& design, const Counts& counts, std::uint64_t cycles) {
    Energy spent(seconds(device, cycles));
    costs(device).charge(spent, design, counts, cycles);
    return spent;
}

Energy energy_of_part(const Device& device, const fpga::Resources& resources, const Counts& counts,
                      std::uint64_t cycles) {
    Energy spent(seconds(device, cycles));
    costs(device).charge_counted(spent, resources, counts, cycles);
    return spent;
}

void account(Report& report, const Device& device, const Design& design, const Counts& counts,
             std::uint64_t cycles) {
    report.cycles = cycles;
    report.clock_mhz = clock_mhz(device);
    report.seconds = seconds(device, cycles);
    report.counters = counts;
    report.energy = energy(device, design, counts, cycles);

    const Constants has = table().read(device);
    const auto need = [&](const Resource& resource, std::uint64_t available) {
        const auto used = static_cast<std::uint64_t>(amount_of(design.resources(), resource));
        report.resources.push_back({resource, used, available});
        if (used > available) {
            report.misfits.push_back(
                fmt::format("it needs {} {}, and the device has {}", used, resource.description, available));
        }
    };
    need(fpga::dsp_slices, has.slices);
    need(fpga::ram_blocks, has.rams);
    need(fpga::flip_flops, has.flip_flops);
    if (design.resources().contains(fpga::luts))
        need(fpga::luts, has.luts > 0 ? has.luts : has.flip_flops / 2);
    note_stand_ins(report, has, design, counts);
    if (has.clock_mhz > has.max_clock_mhz) {
        report.misfits.push_back(
            fmt::format("{} MHz is above the device's {} MHz", has.clock_mhz, has.max_clock_mhz));
    }
}

}  // namespace slicebank::fpga_device
