// What both engines work out of a warp's request before they look for its pattern.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "models/gpu/patterns/pattern.hpp"
#include "models/gpu/ptx/semantics/addresses.hpp"

namespace slicebank::gpu::patterns {

/// Where a request's first lane goes. The space is not generic, and the address counts from its start.
struct Target {
    ptx::Space space;
    std::uint64_t address;
};

template <class Address>
[[gnu::always_inline]] inline Target target_of(const Lanes<Address>& bases, LaneMask lanes,
                                               std::uint64_t offset, ptx::Space space) {
    std::uint64_t address{static_cast<Address>(bases[lowest_lane(lanes)] + offset)};
    if (space == ptx::Space::generic) {
        space = ptx::space_at(address);
        address -= ptx::window_of(space);
    }
    return {space, address};
}

/// Of a plain ld, st or atom.
inline Purpose purpose_of(const ptx::Instruction& instruction, ptx::Space space) {
    const ptx::Reference& reference = instruction.reference;
    return {instruction.source,
            space,
            reference.access,
            Route::lanes,
            reference.atomic_form,
            reference.bytes,
            std::max(reference.bytes, reference.fused_bytes)};
}

/// The bits of a first address that make its phase. A move by whole rows of the banks changes no request's
/// cost, nor does one by multiples of `period` bytes outside shared memory.
template <unsigned period>
class PhaseMasks {
public:
    /// Where the banks are no power of two, no move is tried.
    explicit PhaseMasks(const BankLayout& layout)
        : of_banks_(std::has_single_bit(layout.banks)
                        ? std::max(layout.banks * layout.row_bytes(), widest_access) - 1
                        : ~0U) {}

    std::uint32_t of(ptx::Space space) const {
        if (space == ptx::Space::shared) return of_banks_;
        return space == ptx::Space::generic ? 0 : period - 1;
    }

private:
    static constexpr unsigned widest_access = 16;

    std::uint32_t of_banks_;
};

}  // namespace slicebank::gpu::patterns
