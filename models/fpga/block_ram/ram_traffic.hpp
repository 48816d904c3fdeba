// A RAM's accesses by its size and width, on which their energy depends.
#pragma once

#include <algorithm>
#include <cstdint>

#include "models/core/declare/design.hpp"
#include "slicebank/fpga/block_ram_attributes.hpp"

namespace slicebank::fpga {

constexpr Counter ramb36_accesses{"bram.ramb36_accesses", "accesses", "the reads and writes of RAMB36s"};
constexpr Counter bram_bytes{"bram.bytes", "bytes",
                             "reads and writes, times the bytes of the RAM's widest port for each"};

/// Each byte lane takes part in every access. A port narrower than a byte has one lane.
inline void declare_traffic(const Scope& scope, const RamAttributes& ram,
                            unsigned RamAttributes::Port::*width, const std::uint64_t& accesses) {
    const unsigned lanes = std::max({1U, ram.a.*width / 9, ram.b.*width / 9});
    for (unsigned lane = 0; lane < lanes; ++lane) scope.count(bram_bytes, accesses);
    if (ram.primitive == RamPrimitive::ramb36e1) scope.count(ramb36_accesses, accesses);
}

}  // namespace slicebank::fpga
