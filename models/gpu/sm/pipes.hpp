// The arithmetic units of a multiprocessor.
#pragma once

#include "models/gpu/config.hpp"
#include "models/gpu/ptx/instruction.hpp"

namespace slicebank::gpu {

/// The lanes that all units of a kind start in a cycle; 0 for a kind that has no such rate.
inline unsigned lanes_of(ptx::Unit unit, const Config& config) {
    const Config::Rates& rates = config.rates;
    switch (unit) {
        case ptx::Unit::integer: return rates.integer;
        case ptx::Unit::shift: return rates.shift;
        case ptx::Unit::multiply: return rates.multiply;
        case ptx::Unit::float32: return rates.float32;
        case ptx::Unit::float64: return rates.float64;
        case ptx::Unit::conversion: return rates.conversion;
        case ptx::Unit::special: return rates.special;
        case ptx::Unit::shuffle: return rates.shuffle;
        default: return 0;
    }
}

/// The unit that takes a kind of instruction. From Volta on, some share one: Nsight Compute's pipes ALU, FMA
/// and XU. Where the rates differ, at least a part of the lanes is apart.
inline ptx::Unit pipe_of(ptx::Unit kind, const Config& config) {
    const ptx::Unit host = kind == ptx::Unit::shift        ? ptx::Unit::integer
                           : kind == ptx::Unit::multiply   ? ptx::Unit::float32
                           : kind == ptx::Unit::conversion ? ptx::Unit::special
                                                           : kind;
    return config.banks.generation >= volta && lanes_of(kind, config) == lanes_of(host, config) ? host : kind;
}

}  // namespace slicebank::gpu
