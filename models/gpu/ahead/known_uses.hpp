#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "models/gpu/ahead/known_access.hpp"
#include "models/gpu/request_log.hpp"

namespace slicebank::gpu {

/// Counts the known requests to shared memory on their way to a log, which takes each only once for many.
class KnownUses {
public:
    void add(const KnownRequest& request, RequestLog& log) {
        const std::uint64_t key = std::bit_cast<std::uintptr_t>(request.access) << 16U ^ request.address;
        Slot& slot = slots_[key * 0x9e37'79b9'7f4a'7c15 >> (64 - slot_bits)];
        if (slot.request.access != request.access || slot.request.address != request.address) [[unlikely]]
            replace(slot, request, log);
        ++slot.times;
    }

    /// Leaves it empty.
    void drain_into(RequestLog& log);

private:
    static constexpr unsigned slot_bits = 12;

    struct Slot {
        KnownRequest request;
        std::uint64_t times = 0;

        void log_in(RequestLog& log) const;
    };

    void replace(Slot& slot, const KnownRequest& request, RequestLog& log);

    std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << slot_bits);
    std::vector<Slot*> taken_;
};

}  // namespace slicebank::gpu
