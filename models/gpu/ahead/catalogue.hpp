#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "models/gpu/ahead/known_access.hpp"
#include "models/gpu/config.hpp"
#include "models/gpu/patterns/request.hpp"

namespace slicebank::gpu {

/// The accesses that one of the host's threads has come to know in a launch. They never change or move, so
/// any thread may time a record that names them.
class Catalogue {
public:
    /// `config` outlives it.
    explicit Catalogue(const Config& config);

    /// Forgets all, and takes those of that kernel.
    void begin(const ptx::Kernel& kernel);

    /// That of an instruction's request to `space`, whose first lane is at `address`, and whose others lie
    /// from there as in `addresses`. Null if it is irregular, or there is no room.
    template <class Address>
    const KnownAccess* find(const ptx::Instruction& instruction, ptx::Space space,
                            const Lanes<Address>& addresses, LaneMask lanes, std::uint64_t address) {
        const std::uint32_t phase = static_cast<std::uint32_t>(address) & phase_masks_.of(space);
        const std::uint32_t site = instruction.number << 3U | static_cast<std::uint32_t>(space);
        const std::uint64_t hash =
            (std::uint64_t{site * 0x9e37'79b9U + phase} << 32U | lanes) * 0xd6e8'feb8'6659'fd93;
        Slot& latest = latest_[hash >> (64 - latest_bits)];
        if (latest.mark == site && latest.access != nullptr) {
            const patterns::Pattern& pattern = latest.access->pattern;
            if (pattern.phase == phase && pattern.lanes == lanes &&
                pattern.fits(addresses, addresses[lowest_lane(lanes)]))
                return latest.access;
        }
        const patterns::Purpose purpose = patterns::purpose_of(instruction, space);
        const KnownAccess* const found =
            look_up(patterns::Sought<Address>{addresses, lanes, phase, purpose}, address);
        if (found != nullptr) latest = {found, site};
        return found;
    }

private:
    static constexpr unsigned latest_bits = 11;
    static constexpr unsigned bucket_bits = 10;
    static constexpr std::size_t most = 3072;
    /// A line whose addresses depend on the data must leave room for the others.
    static constexpr std::uint16_t most_of_a_line = 256;

    struct Slot {
        const KnownAccess* access = nullptr;
        /// More of its hash, or what it was last found for.
        std::uint32_t mark = 0;
    };

    struct alignas(64) Bucket : std::array<Slot, 4> {};

    template <class Address>
    const KnownAccess* look_up(const patterns::Sought<Address>& request, std::uint64_t address) {
        const std::uint64_t hash = request.hash();
        const auto mark = static_cast<std::uint32_t>(hash >> 16U);
        for (Slot& slot : buckets_[hash >> (64 - bucket_bits)]) {
            if (slot.access == nullptr) {
                if (room_by_line_[request.purpose.source] == 0 || known_.size() == most) return nullptr;
                patterns::Pattern pattern;
                pattern.learn(request);
                slot = {add(pattern, address), mark};
                return slot.access;
            }
            if (slot.mark == mark && slot.access->pattern.is_of(request)) return slot.access;
        }
        return nullptr;
    }

    const KnownAccess* add(const patterns::Pattern& pattern, std::uint64_t address);

    const Config* config_;
    patterns::PhaseMasks<memory::line_bytes> phase_masks_;
    /// An instruction mostly repeats its pattern, which then takes no search.
    std::vector<Slot> latest_;
    std::vector<Bucket> buckets_;
    std::deque<KnownAccess> known_;
    std::vector<std::uint16_t> room_by_line_;
};

}  // namespace slicebank::gpu
