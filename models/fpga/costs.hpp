#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "models/core/declare/design.hpp"
#include "models/core/declare/energy.hpp"
#include "models/core/declare/field.hpp"

namespace slicebank::fpga {

using Resources = std::map<Resource, std::uint64_t>;

/// What a device's logic spends. See docs/power.md.
struct Costs {
    Coefficient static_watts;
    Coefficient clock_pj;
    Coefficient fabric_toggle_pj;
    Coefficient lut_toggle_pj;
    Coefficient dsp_operation_pj;
    Coefficient dsp_toggle_pj;
    Coefficient ram_access_pj;
    Coefficient ramb36_access_pj;
    Coefficient ram_byte_pj;

    /// For a whole design. LUTs whose toggles it does not count change as often as its flip-flops, and if it
    /// declares none it has one for each flip-flop.
    void charge(Energy& spent, const Design& design, const Counts& counts, std::uint64_t cycles) const;

    /// For just what is counted, and no static power, so that the pieces of a design add up.
    void charge_counted(Energy& spent, const Resources& resources, const Counts& counts,
                        std::uint64_t cycles) const;
};

std::vector<Field> fields_of(Costs& costs);

}  // namespace slicebank::fpga
