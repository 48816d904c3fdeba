#include "models/memory/cache.hpp"

#include <algorithm>
#include <bit>

#include "models/core/rounding.hpp"

namespace slicebank::memory {
namespace {

constexpr std::size_t mask_bits = 64;

template <class Visit>
void for_each_set_bit(std::span<const std::uint64_t> masks, Visit visit) {
    for (std::size_t i = 0; i < masks.size(); ++i) {
        for (std::uint64_t left = masks[i]; left != 0; left &= left - 1)
            visit(i * mask_bits + static_cast<std::size_t>(std::countr_zero(left)));
    }
}

}  // namespace

Cache::Set::Set() {
    for (std::size_t way = 0; way < ways; ++way) tags[way] = way << way_shift;
}

Cache::Cache(Shape shape, Link link, Level& below) : shape_(shape), link_(link), below_(&below) {
    resize(shape.bytes);
}

std::uint64_t Cache::read(Sectors sectors, std::uint64_t cycle) {
    if (!has_lines()) return below_->read(sectors, cycle);
    const auto [missing, turn, hit_at, filled_at] = look_up(sectors, cycle);
    if (missing.mask != 0) {
        filled_at = std::max(filled_at, below_->read(missing, turn));
        last_fill_ = std::max(last_fill_, filled_at);
    }
    return std::max(hit_at, filled_at);
}

Cache::Lookup Cache::look_up(Sectors sectors, std::uint64_t cycle) {
    cycle = link_.pass(sectors.bytes(), cycle);
    const auto [tag, filled_at, evicted] = claim(sectors.line);
    if (evicted.mask != 0) filled_at = below_->write(evicted, cycle);
    const unsigned hits = Sectors{sectors.line, static_cast<std::uint8_t>(sectors.mask & tag)}.count();
    hits_ += hits;
    misses_ += sectors.count() - hits;
    return {fill(tag, sectors), cycle, cycle + shape_.latency, filled_at};
}

std::uint64_t Cache::write(Sectors sectors, std::uint64_t cycle) {
    if (!has_lines()) return below_->write(sectors, cycle);
    cycle = link_.pass(sectors.bytes(), cycle);
    writes_ += sectors.count();
    if (!shape_.write_back) return below_->write(sectors, cycle);
    const Sectors evicted = warm(sectors, true).evicted;
    return evicted.mask == 0 ? cycle : below_->write(evicted, cycle);
}

Cache::Exchange Cache::warm(Sectors sectors, bool writes) {
    const Claim line = claim(sectors.line);
    if (writes) line.tag |= Tag{sectors.mask} << dirty_shift | sectors.mask;
    return {fill(line.tag, sectors), line.evicted};
}

void Cache::foresee(std::uint64_t line) const {
    if (!has_lines()) return;
    const Set& set = sets_[set_of(line)];
    __builtin_prefetch(&set.tags);
    __builtin_prefetch(&set.filled_at);
}

void Cache::invalidate() {
    for_each_set_bit(used_, [this](std::size_t set) { sets_[set] = {}; });
    std::ranges::fill(used_, 0);
}

void Cache::resize(std::uint64_t bytes) {
    invalidate();
    // Room to spare costs nothing until it is used, and saves a move if it grows a little.
    sets_.reserve(std::bit_ceil(bytes / line_bytes / ways));
    sets_.resize(bytes / line_bytes / ways);
    reciprocal_ = ~std::uint64_t{0} / std::max<std::size_t>(sets_.size(), 1);
    used_.resize(divide_up(sets_.size(), mask_bits));
}

void Cache::restart(std::uint64_t cycle) {
    link_.restart(cycle);
    random_.seed();
    if (last_fill_ > cycle) for_each_set_bit(used_, [this](std::size_t set) { sets_[set].filled_at = {}; });
    last_fill_ = 0;
}

// The oldest line of a set comes first, so that claiming them in turn gives their order again.
void Cache::save(std::vector<std::uint64_t>& words) const {
    for_each_set_bit(used_, [&](std::size_t set) {
        // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot compile std::views
        for (auto tag = sets_[set].tags.rbegin(); tag != sets_[set].tags.rend(); ++tag) {
            if (*tag >> number_shift != 0) words.push_back(*tag & ~way_mask);
        }
    });
}

void Cache::restore(std::span<const std::uint64_t> words) {
    invalidate();
    for (const Tag word : words) claim((word >> number_shift) - 1).tag |= word;
}

void Cache::declare(const Scope& scope, const Counters& counters) const {
    scope.count(counters.hits, hits_);
    if (!counters.misses.name.empty()) scope.count(counters.misses, misses_);
    if (!counters.writes.name.empty()) scope.count(counters.writes, writes_);
}

// Folding in the higher bits keeps the rows of a matrix from all landing in one set.
inline std::size_t Cache::set_of(std::uint64_t number) const {
    const std::uint64_t sets = sets_.size();
    const auto over_sets = [&](std::uint64_t value) {
        const auto quotient = static_cast<std::uint64_t>(__uint128_t{value} * reciprocal_ >> 64U);
        return quotient + (value - quotient * sets >= sets ? 1 : 0);
    };
    const std::uint64_t folded = number + (over_sets(number) * 0x9e3779b97f4a7c15U >> 40U);
    return folded - over_sets(folded) * sets;
}

[[gnu::always_inline]] inline Cache::Claim Cache::claim(std::uint64_t number) {
    const std::size_t index = set_of(number);
    auto& [tags, filled_at] = sets_[index];
    const auto way_of = [](Tag tag) { return (tag & way_mask) >> way_shift; };
    // The host cannot foresee the place, so the search takes no branch.
    const Tag sought = (number + 1) << number_shift;
    unsigned found = 1;
#pragma GCC unroll 8
    for (std::size_t i = ways; i-- > 0;)
        found += found + ((tags[i] ^ sought) < Tag{1} << number_shift ? 1U : 0U);
    auto place = static_cast<std::size_t>(std::countr_zero(found));

    bool goes_first = shape_.replacement == Replacement::lru;
    Sectors evicted{};
    if (place == ways) {
        if (tags.front() >> number_shift == 0)
            used_[index / mask_bits] |= std::uint64_t{1} << index % mask_bits;
        goes_first = shape_.replacement != Replacement::random || tags.back() >> number_shift == 0;
        place = ways - 1 - (goes_first ? 0 : random_() % ways);
        Tag& tag = tags[place];
        evicted = {(tag >> number_shift) - 1, static_cast<std::uint8_t>(tag >> dirty_shift & Sectors::all)};
        tag = sought | (tag & way_mask);
        filled_at[way_of(tag)] = 0;
    }
    if (goes_first) {
        Tag carried = tags[place];
        for (std::size_t i = 0; i <= place; ++i) std::swap(carried, tags[i]);
        place = 0;
    }
    return {tags[place], filled_at[way_of(tags[place])], evicted};
}

inline Sectors Cache::fill(Tag& tag, Sectors sectors) const {
    const bool misses = (sectors.mask & ~tag) != 0;
    sectors.mask =
        static_cast<std::uint8_t>((misses && shape_.whole_lines ? Sectors::all : sectors.mask) & ~tag);
    tag |= sectors.mask;
    return sectors;
}

}  // namespace slicebank::memory
