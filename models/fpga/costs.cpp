#include "models/fpga/costs.hpp"

#include "models/fpga/block_ram/block_ram.hpp"
#include "models/fpga/block_ram/ram_traffic.hpp"
#include "models/fpga/dsp48e1/dsp48e1.hpp"
#include "models/fpga/fabric/luts.hpp"
#include "models/fpga/fabric/register.hpp"

namespace slicebank::fpga {
namespace {

template <class Key>
double amount_in(const std::map<Key, std::uint64_t>& amounts, const Key& key) {
    const auto found = amounts.find(key);
    return found == amounts.end() ? 0 : static_cast<double>(found->second);
}

double luts_per_flip_flop(const Resources& resources) {
    const double clocked = amount_in(resources, flip_flops);
    return resources.contains(luts) && clocked > 0 ? amount_in(resources, luts) / clocked : 1;
}

}  // namespace

void Costs::charge(Energy& spent, const Design& design, const Counts& counts, std::uint64_t cycles) const {
    spent.add_steady("static", static_watts);
    charge_counted(spent, design.resources(), counts, cycles);
    if (counts.contains(lut_toggles)) return;
    spent.add_events("luts", amount_in(counts, fabric_toggles) * luts_per_flip_flop(design.resources()),
                     lut_toggle_pj);
}

void Costs::charge_counted(Energy& spent, const Resources& resources, const Counts& counts,
                           std::uint64_t cycles) const {
    const auto counted = [&](const Counter& counter) { return amount_in(counts, counter); };
    const double clocked = amount_in(resources, flip_flops) + amount_in(resources, memory_luts);
    spent.add_events("clock", clocked * static_cast<double>(cycles), clock_pj);
    spent.add_events("dsp", counted(dsp_operations), dsp_operation_pj);
    spent.add_events("dsp", counted(dsp_toggles), dsp_toggle_pj);
    spent.add_events("bram", counted(bram_reads) + counted(bram_writes), ram_access_pj);
    spent.add_events("bram", counted(ramb36_accesses), ramb36_access_pj);
    spent.add_events("bram", counted(bram_bytes), ram_byte_pj);
    spent.add_events("fabric", counted(fabric_toggles), fabric_toggle_pj);
    spent.add_events("luts", counted(lut_toggles), lut_toggle_pj);
    // These drive no wire of the general routing, so they cost as little as a flip-flop's clock pin.
    spent.add_events("luts", counted(carry_toggles) + counted(lut_writes), clock_pj);
}

std::vector<Field> fields_of(Costs& costs) {
    constexpr Parameter::Real cost{0, 1e6};
    constexpr Field::Default nothing{0};
    return {
        {"static_watts", &costs.static_watts, "W", "leakage of the whole device", cost},
        {"clock_pj", &costs.clock_pj, "pJ", "clocking one flip-flop of the fabric once", cost},
        {"fabric_toggle_pj", &costs.fabric_toggle_pj, "pJ", "one flip-flop's change, with its wire", cost},
        {"lut_toggle_pj", &costs.lut_toggle_pj, "pJ", "one LUT's change, with its wire", cost, nothing},
        {"dsp_operation_pj", &costs.dsp_operation_pj, "pJ", "one operation of a DSP slice", cost},
        {"dsp_toggle_pj", &costs.dsp_toggle_pj, "pJ", "one bit's change in a DSP slice's registers", cost},
        {"ram_access_pj", &costs.ram_access_pj, "pJ", "one read or write at a RAM port", cost},
        {"ramb36_access_pj", &costs.ramb36_access_pj, "pJ", "what a read or write costs more in a RAMB36",
         cost, nothing},
        {"ram_byte_pj", &costs.ram_byte_pj, "pJ", "what each byte of a RAM port's width adds", cost, nothing},
    };
}

}  // namespace slicebank::fpga
