#include "models/gpu/sanitizer/race_finder.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "models/core/instruction_set.hpp"
#include "models/gpu/config.hpp"
#include "models/gpu/ptx/semantics/addresses.hpp"
#include "models/gpu/ptx/state/watcher.hpp"

namespace slicebank::gpu::sanitizer {
namespace {

constexpr unsigned repeat_bits = 17;
constexpr std::size_t least_visits_kept = 1U << 12U;
/// Threads are numbered below this, and it stands for all atomics.
constexpr std::uint32_t atomic_owner = max_warps * warp_size;
constexpr std::uint16_t several_warps = 0xffff;

unsigned grain_shift_of(const Log& log) {
    std::uint32_t sizes = 16;
    for (const Event& event : log.events) sizes |= event.bytes;
    return static_cast<unsigned>(std::countr_zero(sizes));
}

Access access_of(Use use) {
    return is_store(use) ? Access::store : use == Use::update ? Access::atomic : Access::load;
}

bool is_plain(const ptx::Instruction& instruction) {
    return instruction.role == ptx::Role::transfer || instruction.role == ptx::Role::update;
}

/// The lanes of a warp carry it out in step, so it is as good as a barrier among them.
bool is_of_whole_warp(const ptx::Instruction& instruction) {
    return instruction.reference.route == Route::matrix || instruction.reference.of_fragment ||
           instruction.tensor.products != 0;
}

/// An mbarrier's own offset is the channel of its arrivals, and this that of its completed phases.
std::uint32_t channel_of_phases(std::uint32_t barrier) {
    return barrier < ptx::Watcher::named_barriers ? barrier + 1 : barrier;
}

}  // namespace

void Verdict::add(const Hazard& hazard) {
    const auto is_alike = [&](const Hazard& known) {
        return known.kind == hazard.kind && known.own.instruction->source == hazard.own.instruction->source &&
               (known.other.instruction == nullptr ||
                known.other.instruction->source == hazard.other.instruction->source);
    };
    if (std::ranges::none_of(hazards, is_alike)) hazards.push_back(hazard);
}

bool Verdict::holds_for(const Log& log) const {
    return std::ranges::all_of(comparisons, [&](const Comparison& each) {
        return (log.value(each.slot) == log.value(each.other_slot)) == each.were_equal;
    });
}

void RaceFinder::begin(std::span<const Site> sites, unsigned warps, std::size_t shared_bytes) {
    sites_ = sites;
    shared_bytes_ = shared_bytes;
    clocks_.reset(warps);
    has_cells_ = false;
    if (++interval_ == 0) cells_.assign(cells_.size(), {interval_++, 0, 0, 0});
    has_only_loads_ = true;
    repeats_.clear();
    visits_.resize(1);
    compact_at_ = least_visits_kept;
}

Use RaceFinder::use_of(const Event& event) const {
    if (is_plain(*event.instruction)) return sites_[event.instruction->number].use;
    return event.access == Access::load ? Use::load : Use::store;
}

bool RaceFinder::is_plainly_safe(const Log& log) {
    const auto only_loads = [](const Event& event) { return event.access == Access::load; };
    if (std::ranges::all_of(log.events, only_loads)) return true;
    if (std::ranges::any_of(log.events, [](const Event& event) { return event.barrier != Event::none; }))
        return false;

    const unsigned shift = grain_shift_of(log);
    owners_.resize(std::max(owners_.size(), (shared_bytes_ >> shift) + 1));
    owners_from_ += 2 * atomic_owner;
    if (owners_from_ == 0) std::ranges::fill(owners_, std::exchange(owners_from_, 2 * atomic_owner));
    bool is_safe = true;
    vectorised([&](auto /*bytes*/) {
        for (const bool of_loads : {false, true}) {
            log.for_each([&](const Event& event, const Words& offsets, const Words* /*values*/) {
                if (is_safe && event.bytes != 0 && only_loads(event) == of_loads)
                    is_safe = is_own(event, offsets, shift);
            });
        }
    });
    return is_safe;
}

/// Whether no other thread has written those cells. A write makes them the thread's own.
bool RaceFinder::is_own(const Event& event, const Words& offsets, unsigned grain_shift) {
    std::uint32_t* const owners = owners_.data();
    const std::uint32_t from = owners_from_;
    const Use use = use_of(event);
    const unsigned step = use == Use::update || use == Use::poll ? 0 : 1;
    const std::uint32_t first = from + (step == 0 ? atomic_owner : event.warp * warp_size);
    const bool writes = event.access != Access::load;
    std::uint32_t strangers = 0;
    for (std::uint32_t part = 0; part < event.bytes >> grain_shift; ++part) {
        ptx::for_lanes(event.lanes, [&](unsigned lane) {
            std::uint32_t& owner = owners[(offsets[lane] >> grain_shift) + part];
            strangers |= owner >= from ? owner ^ (first + step * lane) : 0;
            if (writes) owner = first + step * lane;
        });
    }
    return strangers == 0;
}

void RaceFinder::refine(unsigned grain_shift) {
    const bool had_cells = std::exchange(has_cells_, true);
    if (had_cells && grain_shift >= grain_shift_) return;
    const std::size_t count = (shared_bytes_ >> grain_shift) + 1;
    cells_.resize(std::max(cells_.size(), count));
    for (std::size_t i = had_cells ? count : 0; i-- > 0;)
        cells_[i] = cells_[i >> (grain_shift_ - grain_shift)];
    grain_shift_ = grain_shift;
    readers_.clear();
}

void RaceFinder::take(const Log& log, Verdict& verdict) {
    verdict_ = &verdict;
    first_values_ = log.values.begin();
    refine(grain_shift_of(log));
    const bool is_long = log.events.size() >= long_log;
    if (is_long) repeats_.resize(std::size_t{1} << repeat_bits);
    if (is_long && has_only_loads_) readers_.resize((shared_bytes_ >> grain_shift_) + 1);
    log.for_each([&](const Event& event, const Words& offsets, const Words* values) {
        if (is_long && (is_well_read(event, offsets) || is_repeat(event, offsets))) return;
        if (has_only_loads_) note_readers(event, offsets);
        if (visits_.size() > compact_at_) compact();
        first_own_ = static_cast<Index>(visits_.size());
        take(event, offsets, values);
    });
}

// With nothing written yet, a load can race only with a later store. That store also races with one of any
// two warps that have read the place, short of a partial barrier.
bool RaceFinder::is_well_read(const Event& event, const Words& offsets) const {
    if (readers_.empty() || event.kind != Event::Kind::access || event.lanes == 0) return false;
    if (readers_[offsets[lowest_lane(event.lanes)] >> grain_shift_] != several_warps) return false;
    if (use_of(event) != Use::load || is_of_whole_warp(*event.instruction)) return false;
    unsigned common = several_warps;
    for (std::uint32_t part = 0; part < event.bytes >> grain_shift_; ++part) {
        ptx::for_lanes(event.lanes,
                       [&](unsigned lane) { common &= readers_[(offsets[lane] >> grain_shift_) + part]; });
    }
    return common == several_warps;
}

void RaceFinder::note_readers(const Event& event, const Words& offsets) {
    if (event.kind == Event::Kind::shuffle || event.kind == Event::Kind::warp_barrier) return;
    has_only_loads_ = event.kind == Event::Kind::access && use_of(event) == Use::load;
    if (!has_only_loads_) readers_.clear();
    if (readers_.empty()) return;
    const auto own = static_cast<std::uint16_t>(event.warp + 1);
    for (std::uint32_t part = 0; part < event.bytes >> grain_shift_; ++part) {
        for_each_lane(event.lanes, [&](unsigned lane) {
            std::uint16_t& reader = readers_[(offsets[lane] >> grain_shift_) + part];
            reader = reader == 0 || reader == own ? own : several_warps;
        });
    }
}

// An access that a warp makes again, with no barrier between, races with nothing new. The second time still
// counts, since it may store another value.
bool RaceFinder::is_repeat(const Event& event, const Words& offsets) {
    if (event.kind != Event::Kind::access || !is_plain(*event.instruction)) return false;
    const Site& site = sites_[event.instruction->number];
    if (site.acquires || site.releases) return false;
    constexpr std::uint64_t odd = 0x9e37'79b9'7f4a'7c15;
    std::uint64_t key = vectorised([&](auto /*bytes*/) {
        std::uint32_t sum = 0;
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            const std::uint32_t mixed = (offsets[lane] << 5U | lane) * 0x85eb'ca6bU;
            sum += (mixed ^ mixed >> 15U) * 0xc2b2'ae35U;
        }
        return sum;
    });
    for (const std::uint32_t part :
         {event.instruction->number, event.lanes, clocks_.now(event.warp), std::uint32_t{event.warp}})
        key = (std::rotl(key, 32) ^ part) * odd;
    std::uint64_t& seen = repeats_[key >> (64 - repeat_bits)];
    // The lowest bit tells that it has come twice.
    key &= ~std::uint64_t{1};
    return std::exchange(seen, (seen | 1U) == (key | 1U) ? key | 1U : key) == (key | 1U);
}

void RaceFinder::take(const Event& event, const Words& offsets, const Words* values) {
    switch (event.kind) {
        case Event::Kind::access: return take_access(event, offsets, event.has_values() ? values : nullptr);
        case Event::Kind::shuffle: return clocks_.shuffle(event.warp, event.lanes);
        case Event::Kind::warp_barrier: return clocks_.meet(event.warp, event.lanes);
        case Event::Kind::arrive:
            check_barrier(event);
            return clocks_.release(event.warp, event.lanes, event.barrier);
        case Event::Kind::pass:
            check_barrier(event);
            return clocks_.acquire(event.warp, event.lanes, channel_of_phases(event.barrier));
        case Event::Kind::end_phase: return clocks_.copy(event.barrier, channel_of_phases(event.barrier));
        case Event::Kind::land: return land(event, offsets);
    }
}

[[gnu::flatten]] void RaceFinder::take_access(const Event& event, const Words& offsets, const Words* values) {
    const Site& site = sites_[event.instruction->number];
    const bool is_collective = is_of_whole_warp(*event.instruction);
    if (is_collective) clocks_.meet(event.warp, all_lanes);
    own_ = {.instruction = event.instruction,
            .warp = static_cast<std::uint8_t>(event.warp),
            .use = use_of(event)};
    const std::uint32_t cells = event.bytes >> grain_shift_;
    for_each_lane(event.lanes, [&](unsigned lane) {
        lane_ = lane;
        own_.lanes = 1U << lane;
        own_.time = clocks_.now(event.warp);
        if (values != nullptr) {
            own_.value = (*values)[lane];
            own_.slot = static_cast<std::uint32_t>(values - first_values_) * warp_size + lane;
        }
        touch_cells(offsets[lane] >> grain_shift_, cells);
        if (site.acquires) clocks_.acquire(event.warp, own_.lanes, offsets[lane]);
        if (site.releases) clocks_.release(event.warp, own_.lanes, offsets[lane]);
    });
    if (is_collective) clocks_.meet(event.warp, all_lanes);
}

/// The copy was checked as it started. From now on it is a store that only its waiters know of.
void RaceFinder::land(const Event& event, const Words& offsets) {
    const bool is_tracked = event.barrier != Event::none;
    const unsigned copier = event.barrier / 8 % warp_size;
    for_each_lane(event.lanes, [&](unsigned lane) {
        const auto index = static_cast<Index>(visits_.size());
        visits_.push_back({.instruction = event.instruction,
                           .time = clocks_.now(is_tracked ? clocks_.warp_of_copies() : event.warp),
                           .lanes = 1U << lane,
                           .slot = Event::none,
                           .warp = static_cast<std::uint8_t>(event.warp),
                           .use = Use::store,
                           .copier = static_cast<std::uint8_t>(is_tracked ? copier + 1 : 0)});
        for (std::uint32_t part = 0; part < event.bytes >> grain_shift_; ++part)
            cell_at((offsets[lane] >> grain_shift_) + part) = {interval_, index, 0, 0};
    });
    if (!is_tracked) return;
    for (const std::uint32_t channel : {event.barrier, channel_of_phases(event.barrier)})
        clocks_.release(clocks_.warp_of_copies(), 1U << copier, channel);
}

/// An mbarrier's use must come after the store that set it up.
void RaceFinder::check_barrier(const Event& event) {
    if (event.instruction == nullptr) return;
    const Cell& cell = cell_at(event.barrier >> grain_shift_);
    own_ = {
        .instruction = event.instruction, .warp = static_cast<std::uint8_t>(event.warp), .use = Use::update};
    for_each_lane(cell.stores == 0 ? 0 : event.lanes, [&](unsigned lane) {
        lane_ = lane;
        check_stores(cell);
    });
}

RaceFinder::Cell& RaceFinder::cell_at(std::uint32_t number) {
    offset_ = number << grain_shift_;
    Cell& cell = cells_[number];
    if (cell.interval != interval_) cell = {interval_, 0, 0, 0};
    return cell;
}

/// Neighbours with one history go on sharing it.
void RaceFinder::touch_cells(std::uint32_t first, std::uint32_t count) {
    Cell before = cell_at(first);
    touch(cells_[first]);
    for (std::uint32_t number = first + 1; number < first + count; ++number) {
        Cell& cell = cell_at(number);
        if (std::exchange(before, cell) == cell) {
            cell = cells_[number - 1];
        } else {
            touch(cell);
        }
    }
}

void RaceFinder::touch(Cell& cell) {
    if (is_store(own_.use)) return store(cell);
    check_stores(cell);
    if (own_.use != Use::poll) check(own_.use == Use::load ? cell.atomics : cell.loads, true);
    remember(own_.use == Use::load ? cell.loads : cell.atomics);
}

void RaceFinder::store(Cell& cell) {
    const bool races = check(cell.stores, false) || check(cell.loads, false) || check(cell.atomics, false);
    if (races && cell.stores != 0 && cell.atomics == 0 && visits_[cell.stores].slot != Event::none) {
        // Nobody can tell whether a store that changes nothing came sooner or later.
        const Visit& last = visits_[cell.stores];
        const bool changes_nothing = last.value == own_.value;
        verdict_->comparisons.push_back({last.slot, own_.slot, changes_nothing});
        if (changes_nothing) return remember(cell.stores);
    }
    if (races) {
        for (const Index list : {cell.stores, cell.loads, cell.atomics}) check(list, true);
    }
    cell = {interval_, static_cast<Index>(visits_.size()), 0, 0};
    visits_.push_back(own_);
}

/// They all stored the same, so it is enough to know of one.
void RaceFinder::check_stores(const Cell& cell) {
    if (cell.stores == 0) return;
    for (Index at = cell.stores; at != 0; at = visits_[at].next) {
        if (racing_lanes(visits_[at]) != visits_[at].lanes) return;
    }
    report(visits_[cell.stores], visits_[cell.stores].lanes);
}

/// Returns whether any of the list races. A store `reports` all of them, as it is the last to see them.
bool RaceFinder::check(Index list, bool reports) {
    bool races = false;
    for (Index at = list; at != 0; at = visits_[at].next) {
        const LaneMask lanes = racing_lanes(visits_[at]);
        if (lanes == 0) continue;
        races = true;
        if (reports) report(visits_[at], lanes);
        if (!reports || !is_store(own_.use)) break;
    }
    return races;
}

LaneMask RaceFinder::racing_lanes(const Visit& earlier) const {
    if (earlier.copier != 0) {
        const LaneMask copier = 1U << (earlier.copier - 1U);
        return clocks_.unknown(clocks_.warp_of_copies(), copier, earlier.time, own_.warp, lane_) != 0
                   ? earlier.lanes
                   : 0;
    }
    const LaneMask lanes = clocks_.unknown(earlier.warp, earlier.lanes, earlier.time, own_.warp, lane_);
    if (lanes == 0 || !clash(earlier.use, own_.use)) return 0;
    if (earlier.use != Use::load || earlier.warp != own_.warp) return lanes;
    return lanes & ~clocks_.shuffled(earlier.warp, lanes, earlier.time, lane_);
}

[[gnu::noinline]] void RaceFinder::report(const Visit& earlier, LaneMask lanes) {
    verdict_->add(
        {Hazard::Kind::race,
         {own_.instruction, own_.warp * warp_size + lane_, access_of(own_.use)},
         {earlier.instruction, earlier.warp * warp_size + lowest_lane(lanes), access_of(earlier.use)},
         offset_});
}

void RaceFinder::remember(Index& list) {
    Visit& head = visits_[list];
    if (list >= first_own_ && head.time == own_.time) {
        head.lanes |= own_.lanes;
        return;
    }
    // What races with the thread's last access of a kind races with this one too.
    const bool replaces =
        list != 0 && head.warp == own_.warp && head.lanes == own_.lanes && head.use == own_.use;
    const Index next = replaces ? head.next : list;
    list = static_cast<Index>(visits_.size());
    visits_.push_back(own_);
    visits_.back().next = next;
}

// Each thread's last access of a kind is enough. Of many readers it keeps a few, of more than one warp if
// there are such, which still shows every race but for some in kernels with partial barriers.
RaceFinder::Index RaceFinder::keep(Index list, bool keeps_all, std::vector<Visit>& kept) {
    constexpr unsigned most_readers = 3;
    const std::size_t first = kept.size();
    bool is_of_one_warp = true;
    for (Index at = list; at != 0; at = visits_[at].next) {
        Visit visit = visits_[at];
        const bool is_poll = visit.use == Use::poll;
        if (!is_poll) visit.lanes &= ~seen_[visit.warp];
        const bool is_stranger = kept.size() > first && kept[first].warp != visit.warp;
        const bool has_room =
            keeps_all || kept.size() - first < most_readers || (is_stranger && is_of_one_warp);
        if (visit.lanes == 0 || !has_room) continue;
        is_of_one_warp &= !is_stranger;
        if (!is_poll) seen_[visit.warp] |= visit.lanes;
        visit.next = static_cast<Index>(kept.size() + 1);
        kept.push_back(visit);
    }
    if (kept.size() == first) return 0;
    kept.back().next = 0;
    for (const Visit& visit : std::span(kept).subspan(first)) seen_[visit.warp] = 0;
    return static_cast<Index>(first);
}

void RaceFinder::compact() {
    std::vector<Visit> kept(1);
    const std::size_t count = (shared_bytes_ >> grain_shift_) + 1;
    Cell before{};
    Cell after{};
    for (Cell& cell : std::span(cells_).first(count)) {
        if (cell.interval != interval_) continue;
        if (std::exchange(before, cell) != cell)
            after = {interval_, keep(cell.stores, true, kept), keep(cell.loads, false, kept),
                     keep(cell.atomics, false, kept)};
        cell = after;
    }
    visits_.assign(kept.begin(), kept.end());
    compact_at_ = 2 * kept.size() + std::max(least_visits_kept, count);
}

}  // namespace slicebank::gpu::sanitizer
