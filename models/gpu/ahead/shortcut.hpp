// The fast form of a plain ld or st for the timed engine. It leaves faults, warnings and all that is rare to
// the instruction's behaviour.
#pragma once

#include "models/gpu/ahead/catalogue.hpp"
#include "models/gpu/ptx/state/warp.hpp"

namespace slicebank::gpu {

struct Shortcut {
    /// Whether the instruction is of a kind whose requests can be known.
    static bool suits(const ptx::Instruction& instruction) {
        const ptx::Reference& reference = instruction.reference;
        return instruction.role == ptx::Role::transfer && !reference.coherent && !reference.in_frame;
    }

    /// Finds the `request`, and executes the instruction if it can. The warp's paths stay where they are.
    static void take(Shortcut& shortcut);

    Catalogue& catalogue;
    ptx::Warp& warp;
    const ptx::Instruction& instruction;
    /// At least one.
    LaneMask lanes;
    /// Null unless writes to global memory are held back.
    ptx::PendingWrites* pending;

    /// Its access is null if that is not known.
    KnownRequest request = {};
    bool has_executed = false;
};

/// `Shortcut::take`, for the host's instruction set.
auto vectorised_shortcut() -> void (*)(Shortcut&);

}  // namespace slicebank::gpu
