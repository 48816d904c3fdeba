// A barrier in eight bytes of shared memory, which counts arrivals and the bytes of copies.
#pragma once

#include <cstdint>

#include "models/gpu/ptx/asynchronous/asynchronous.hpp"
#include "models/gpu/ptx/asynchronous/in_flight.hpp"

namespace slicebank::gpu::ptx {

/// One lane's view of one. Whatever the PTX manual leaves undefined throws a Fault.
class Mbarrier {
public:
    /// NVIDIA leaves the bits opaque, so these are our own. An arrival's result is the same.
    struct State {
        std::uint64_t pending : 20;
        std::uint64_t expected : 20;
        /// In two's complement.
        std::uint64_t byte_count : 22;
        std::uint64_t is_valid : 1;
        std::uint64_t parity : 1;

        std::int64_t bytes() const { return sign_extend(byte_count, 22); }
    };

    /// For the constructors of Address.
    static constexpr Reference in(Space space) {
        return {.space = space, .access = Access::atomic, .bytes = sizeof(State)};
    }

    Mbarrier(Execution& execution, unsigned lane, const Address& address);

    void initialise(std::uint32_t arrivals);
    void invalidate();
    State state() const;
    std::uint32_t offset() const { return offset_; }

    /// Negative for bytes that have been copied.
    void expect_bytes(std::int64_t bytes);
    /// Those that drop out are not expected in later phases.
    void arrive(std::uint32_t count, bool drops);

    /// The copies that the phase of that parity tracks.
    PhaseInFlight& copies(std::uint64_t parity) const;

private:
    [[noreturn]] void fail(const std::string& description) const;
    /// Starts the next phase if this one is complete.
    void update(State next);
    void store(State next);

    Execution& execution_;
    unsigned lane_;
    std::uint32_t offset_;
};

}  // namespace slicebank::gpu::ptx
