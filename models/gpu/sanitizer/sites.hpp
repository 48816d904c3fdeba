#pragma once

#include <cstdint>
#include <vector>

#include "models/gpu/ptx/kernel.hpp"

namespace slicebank::gpu::sanitizer {

/// What an access to shared memory is, as far as races go.
enum class Use : std::uint8_t {
    load,
    store,
    poll,    ///< a load that expects others to write meanwhile
    signal,  ///< a volatile store to what is polled
    update,  ///< an atomic
};

constexpr bool is_store(Use use) {
    return use == Use::store || use == Use::signal;
}

/// Whether two threads need an order between such accesses.
constexpr bool clash(Use a, Use b) {
    const auto breaks = [](Use plain, Use other) {
        return plain == Use::store || (plain == Use::load && (other == Use::signal || other == Use::update));
    };
    return breaks(a, b) || breaks(b, a) || (a == Use::signal && b == Use::signal);
}

/// An instruction that may reach shared memory.
struct Site {
    Use use = Use::load;
    /// What a thread did before it comes before what another does after it has acquired the same word.
    bool releases = false;
    bool acquires = false;
};

/// By `Instruction::number`.
std::vector<Site> sites_of(const ptx::Kernel& kernel);

}  // namespace slicebank::gpu::sanitizer
