#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "models/gpu/sanitizer/clocks.hpp"
#include "models/gpu/sanitizer/hazard.hpp"
#include "models/gpu/sanitizer/sites.hpp"

namespace slicebank::gpu::sanitizer {

/// What an interval's log shows. It holds for any log with the same digest whose values compare alike.
struct Verdict {
    /// Two threads stored to one place with no order between them, which is harmless if they stored the same.
    struct Comparison {
        std::uint32_t slot;
        std::uint32_t other_slot;
        bool were_equal;
    };

    void add(const Hazard& hazard);
    bool holds_for(const Log& log) const;

    /// One of each kind for a line, or for a pair of lines.
    std::vector<Hazard> hazards;
    std::vector<Comparison> comparisons;
};

/// Finds the accesses of an interval that clash, and of which neither happens before the other. So it finds
/// a race in whatever order the threads happened to run.
class RaceFinder {
public:
    /// In a log of that many events, it pays to look for repeats.
    static constexpr std::size_t long_log = 1U << 14U;

    /// `sites` lasts until the next call.
    void begin(std::span<const Site> sites, unsigned warps, std::size_t shared_bytes);

    /// For a whole interval. True if a quick look shows that each place is used by one thread, only read, or
    /// only used atomically.
    bool is_plainly_safe(const Log& log);

    /// An interval may come in several parts. Only for one that comes whole do the comparisons mean anything.
    void take(const Log& log, Verdict& verdict);

private:
    using Index = std::uint32_t;

    /// Some lanes' access. Visits form lists, the latest first, which several cells may share.
    struct Visit {
        const ptx::Instruction* instruction;
        Index next;
        std::uint32_t time;
        LaneMask lanes;
        std::uint32_t value;
        std::uint32_t slot;
        std::uint8_t warp;
        Use use;
        /// For a copy that landed at an mbarrier: its lane among the copies, from 1.
        std::uint8_t copier;
    };

    /// The last store to some bytes with those of the same value, and what has come since. 0 ends a list.
    struct alignas(16) Cell {
        /// The rest is of an earlier interval unless this is the present one.
        std::uint32_t interval;
        Index stores;
        Index loads;
        Index atomics;

        bool operator==(const Cell& other) const = default;
    };

    Use use_of(const Event& event) const;
    bool is_own(const Event& event, const Words& offsets, unsigned grain_shift);
    bool is_repeat(const Event& event, const Words& offsets);
    bool is_well_read(const Event& event, const Words& offsets) const;
    void note_readers(const Event& event, const Words& offsets);
    void refine(unsigned grain_shift);
    void take(const Event& event, const Words& offsets, const Words* values);
    void take_access(const Event& event, const Words& offsets, const Words* values);
    void land(const Event& event, const Words& offsets);
    void check_barrier(const Event& event);
    void touch_cells(std::uint32_t first, std::uint32_t count);
    void touch(Cell& cell);
    void store(Cell& cell);
    void check_stores(const Cell& cell);
    bool check(Index list, bool reports);
    LaneMask racing_lanes(const Visit& earlier) const;
    void report(const Visit& earlier, LaneMask lanes);
    void remember(Index& list);
    Index keep(Index list, bool keeps_all, std::vector<Visit>& kept);
    void compact();
    Cell& cell_at(std::uint32_t number);

    std::span<const Site> sites_;
    std::size_t shared_bytes_ = 0;
    Clocks clocks_;
    /// A cell stands for as many bytes as the narrowest access so far.
    unsigned grain_shift_ = 0;
    bool has_cells_ = false;
    std::uint32_t interval_ = 0;
    std::vector<Cell> cells_;
    std::vector<Visit> visits_;
    std::size_t compact_at_ = 0;
    /// By warp, the lanes of the list that is being kept.
    std::array<LaneMask, 256> seen_{};
    /// Hashes of the accesses of a long interval.
    std::vector<std::uint64_t> repeats_;
    /// While a long interval has had only loads: the warp that has read each cell, from 1, or that several
    /// have.
    std::vector<std::uint16_t> readers_;
    bool has_only_loads_ = true;
    /// For the quick look: who has written each cell, on top of `owners_from_`.
    std::vector<std::uint32_t> owners_;
    std::uint32_t owners_from_ = 0;

    // The access under way. The visits from `first_own_` on are of its other lanes.
    Visit own_{};
    unsigned lane_ = 0;
    std::uint32_t offset_ = 0;
    Index first_own_ = 0;
    const Words* first_values_ = nullptr;
    Verdict* verdict_ = nullptr;
};

}  // namespace slicebank::gpu::sanitizer
