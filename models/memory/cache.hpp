#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "models/core/declare/design.hpp"
#include "models/memory/level.hpp"
#include "models/memory/link.hpp"
#include "models/memory/replacement.hpp"

namespace slicebank::memory {

/// A sectored, set-associative cache.
class Cache final : public Level {
public:
    struct Shape {
        /// With less than one set, every access goes straight to the level below.
        std::uint64_t bytes;
        unsigned latency;
        /// A write-back cache takes in written sectors without fetching them. The other kind passes them on.
        bool write_back = false;
        /// A miss fetches the whole line.
        bool whole_lines = false;
        Replacement replacement = Replacement::lru;
    };

    /// All in sectors. One without a name is left out.
    struct Counters {
        Counter hits;
        Counter misses;
        Counter writes;
    };

    /// A read up to where it would ask the level below.
    struct Lookup {
        Sectors missing;
        /// When to ask for those.
        std::uint64_t turn;
        /// When the data of a hit is there, unless the line is still on its way.
        std::uint64_t hit_at;
        /// When the line has come. Whoever fetches the missing sectors raises it.
        std::uint64_t& filled_at;
    };

    /// What an access asks of the level below.
    struct Exchange {
        Sectors missing;
        Sectors evicted;
    };

    /// `link` is the cache's own bandwidth. `below` outlives it.
    Cache(Shape shape, Link link, Level& below);

    std::uint64_t read(Sectors sectors, std::uint64_t cycle) override;
    std::uint64_t write(Sectors sectors, std::uint64_t cycle) override;
    void foresee(std::uint64_t line) const override;

    bool has_lines() const { return !sets_.empty(); }

    /// For a cache that has lines.
    Lookup look_up(Sectors sectors, std::uint64_t cycle);

    /// Leaves the tags of a write-back cache as a read or a write would, but takes no time and counts
    /// nothing.
    Exchange warm(Sectors sectors, bool writes);

    /// Forgets everything. For a cache that does not write back.
    void invalidate();

    /// Likewise, and takes another size.
    void resize(std::uint64_t bytes);

    /// From `cycle` on, nothing of the past shows but its tags.
    void restart(std::uint64_t cycle);

    /// Adds a word for each line that it holds. After a restart, caches with the same words behave the same.
    void save(std::vector<std::uint64_t>& words) const;
    void restore(std::span<const std::uint64_t> words);

    void declare(const Scope& scope, const Counters& counters) const;

private:
    static constexpr std::size_t ways = 8;

    /// From the lowest bit: the valid sectors, the dirty ones, the way, and the line's number plus 1.
    using Tag = std::uint64_t;
    static constexpr unsigned dirty_shift = 4;
    static constexpr unsigned way_shift = 8;
    static constexpr unsigned number_shift = 11;
    static constexpr Tag way_mask = (ways - 1) << way_shift;

    struct alignas(64) Set {
        Set();

        /// The latest to come in or, under LRU, to be used is the first. Empty ways are the last.
        std::array<Tag, ways> tags;
        /// By way.
        std::array<std::uint64_t, ways> filled_at{};
    };

    struct Claim {
        Tag& tag;
        std::uint64_t& filled_at;
        Sectors evicted;
    };

    std::size_t set_of(std::uint64_t number) const;
    /// The line of that number, emptied if it is new.
    Claim claim(std::uint64_t number);
    /// Returns the sectors to fetch.
    Sectors fill(Tag& tag, Sectors sectors) const;

    Shape shape_;
    Link link_;
    Level* below_;
    std::vector<Set> sets_;
    /// 2^64 over their number, rounded down: a product is far quicker than a division.
    std::uint64_t reciprocal_ = 0;
    /// A bit for each set that holds a line.
    std::vector<std::uint64_t> used_;
    std::minstd_rand random_;
    std::uint64_t last_fill_ = 0;
    std::uint64_t hits_ = 0;
    std::uint64_t misses_ = 0;
    std::uint64_t writes_ = 0;
};

}  // namespace slicebank::memory
