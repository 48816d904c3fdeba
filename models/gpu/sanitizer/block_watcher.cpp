#include "models/gpu/sanitizer/block_watcher.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "models/core/instruction_set.hpp"
#include "models/gpu/ptx/asynchronous/in_flight.hpp"
#include "models/gpu/ptx/semantics/addresses.hpp"

namespace slicebank::gpu::sanitizer {
namespace {

using ptx::Space;

// An event takes 32 to 288 bytes. A finder of its own costs a block as much as some thousands.
constexpr std::size_t events_a_crowded_block = 2048;
constexpr std::size_t events_a_crowded_warp = 256;
constexpr std::size_t events_a_lone_block = 1U << 18U;

std::uint16_t number_of(const ptx::Warp& warp) {
    return static_cast<std::uint16_t>(warp.index);
}

Words low_words(const ptx::Registers& registers, const ptx::Operand& operand) {
    if (operand.width != ptx::Width::wide) return registers.read<std::uint32_t>(operand);
    const ptx::Row<std::uint64_t>& wide = registers.read<std::uint64_t>(operand);
    Words words;
    for (unsigned lane = 0; lane < warp_size; ++lane) words[lane] = static_cast<std::uint32_t>(wide[lane]);
    return words;
}

ptx::Row<std::uint64_t> addresses_in(const ptx::Registers& registers, const ptx::Operand& base,
                                     std::uint64_t offset) {
    ptx::Row<std::uint64_t> addresses =
        base.width == ptx::Width::wide ? registers.read<std::uint64_t>(base) : registers.get(base);
    for (std::uint64_t& address : addresses) address += offset;
    return addresses;
}

/// A copy's source stands for its value.
Words values_of(const ptx::Instruction& store, const ptx::Registers& registers) {
    constexpr std::uint32_t odd = 0x9e37'79b9;
    const ptx::Reference& reference = store.reference;
    const unsigned count = is_copy(reference.route) ? 2 : store.operand_count;
    const unsigned bits = store.role == ptx::Role::transfer ? 8 * store.how.type.bytes() : 32;
    const auto mask = static_cast<std::uint32_t>(low_bits(bits));
    Words values = ptx::row_of(static_cast<std::uint32_t>(reference.bytes + reference.source_offset * odd));
    for (unsigned i = 1; i < count; ++i) {
        const Words low = low_words(registers, store.operands[i]);
        for (unsigned lane = 0; lane < warp_size; ++lane)
            values[lane] = std::rotl(values[lane] * odd, 15) ^ (low[lane] & mask);
        if (bits <= 32) continue;
        const ptx::Row<std::uint64_t>& wide = registers.read<std::uint64_t>(store.operands[i]);
        for (unsigned lane = 0; lane < warp_size; ++lane)
            values[lane] = std::rotl(values[lane] * odd, 15) ^ static_cast<std::uint32_t>(wide[lane] >> 32U);
    }
    return values;
}

/// Those that read any of their source.
LaneMask copying_lanes(const ptx::Instruction& copy, const ptx::Registers& registers) {
    const ptx::Operand& size = copy.operands[2];
    if (size.type == ptx::pred) return ~registers.predicate(size);
    const Words& bytes = registers.read<std::uint32_t>(size);
    return ptx::lanes_where([&](unsigned lane) { return bytes[lane] != 0; });
}

}  // namespace

BlockWatcher::BlockWatcher(Sanitizer& sanitizer, Sanitizer::Dossier& dossier, ptx::Block& block)
    : sanitizer_(sanitizer),
      dossier_(dossier),
      block_(block),
      take_all_(vectorised_function<take_all, Job>()),
      recent_rows_(block.warps().size()) {
    log_.shared_bytes = static_cast<std::uint32_t>(block.shared.size());
}

void BlockWatcher::start(std::uint64_t block) {
    index_ = block;
    draft_era_ = since_barrier_ = since_shuffle_ = 0;
    clear_log();
    most_events_ = events_of_whole_interval();
    finder_.reset();
    unwritten_lines_.clear();
}

[[gnu::noinline]] Draft& BlockWatcher::draft() {
    if (std::exchange(draft_era_, sanitizer_.era()) != sanitizer_.era())
        draft_ = &sanitizer_.draft_for(block_);
    return *draft_;
}

void BlockWatcher::access(const ptx::Instruction& instruction, std::span<const ptx::Member> members) {
    Job job{*this, instruction, members};
    take_all_(job);
}

void BlockWatcher::take_all(Job& job) {
    const ptx::Instruction& instruction = job.instruction;
    const ptx::Reference& reference = instruction.reference;
    if (reference.space > Space::shared) return;
    const bool copies = is_copy(reference.route);
    for (const auto& [warp, lanes] : job.members) {
        const ptx::Registers& registers = warp->registers;
        LaneMask in_shared = lanes;
        if (reference.space != Space::shared) {
            const Addresses addresses = addresses_in(registers, instruction.operands[0], reference.offset);
            in_shared &=
                reference.space == Space::global ? 0 : ptx::lanes_where<std::uint64_t>([&](unsigned lane) {
                    return addresses[lane] >> 32U == ptx::window_of(Space::shared) >> 32U;
                });
            job.watcher.take_global({instruction, warp->index, reference.access, reference.bytes},
                                    lanes & ~in_shared, addresses);
        } else if (copies) {
            job.watcher.take_global(
                {instruction, warp->index, Access::load, reference.bytes},
                lanes & copying_lanes(instruction, registers),
                addresses_in(registers, instruction.operands[1], reference.source_offset));
        }
        if (in_shared != 0) job.watcher.take_shared(instruction, *warp, in_shared);
    }
}

void BlockWatcher::take_shared(const ptx::Instruction& instruction, const ptx::Warp& warp, LaneMask lanes) {
    const ptx::Reference& reference = instruction.reference;
    Event& event =
        log({&instruction, lanes, reference.bytes, Event::none, number_of(warp), Event::Kind::access,
             reference.access, 0, static_cast<std::uint32_t>(reference.offset)});
    const ptx::Operand& base = instruction.operands[0];
    std::uint32_t& recent = recent_rows_[warp.index][base.index % recent_rows_.front().size()];
    const auto take = [&](const auto& bases) {
        const auto base_of = [&](unsigned lane) {
            return static_cast<std::uint32_t>(bases[lane]) & ptx::spread<std::uint32_t>(lanes, lane);
        };
        if (recent != 0) {
            const Words& known = log_.bases.begin()[recent - 1];
            std::uint32_t differences = 0;
#pragma GCC unroll 16  // only once it is vectorised
            for (unsigned lane = 0; lane < warp_size; ++lane) differences |= base_of(lane) ^ known[lane];
            if (differences == 0) return;
        }
        Words row;
#pragma GCC unroll 16
        for (unsigned lane = 0; lane < warp_size; ++lane) row[lane] = base_of(lane);
        log_.bases.add() = row;
        recent = static_cast<std::uint32_t>(log_.bases.size());
    };
    base.width == ptx::Width::wide ? take(warp.registers.read<std::uint64_t>(base))
                                   : take(warp.registers.read<std::uint32_t>(base));
    event.row = recent - 1;
    if (reference.access != Access::store) return;
    log_.values.add() = values_of(instruction, warp.registers);
    if (block_.in_flight && !is_copy(reference.route)) look_for_copies(event);
}

std::size_t BlockWatcher::events_of_whole_interval() const {
    if (!sanitizer_.is_crowded(dossier_)) return events_a_lone_block;
    return std::max(events_a_crowded_block, events_a_crowded_warp * block_.warps().size());
}

void BlockWatcher::clear_log() {
    log_.clear();
    for (auto& rows : recent_rows_) rows = {};
}

Event& BlockWatcher::log(const Event& event) {
    if (log_.events.size() >= most_events_) [[unlikely]]
        judge_part();
    since_barrier_ |= std::uint64_t{1} << event.warp % 64;
    since_shuffle_ |= std::uint64_t{1} << event.warp % 64;
    return log_.events.add() = event;
}

void BlockWatcher::log(const Event& event, const Words& offsets) {
    Event& added = log(event);
    added.row = static_cast<std::uint32_t>(log_.bases.size());
    Words& row = log_.bases.add();
    for (unsigned lane = 0; lane < warp_size; ++lane)
        row[lane] = offsets[lane] & ptx::spread<std::uint32_t>(event.lanes, lane);
}

void BlockWatcher::access(const ptx::Execution& execution, unsigned lane, Space space, Access access,
                          ptx::Traffic::Range range) {
    const ptx::Instruction& instruction = execution.instruction;
    if (range.bytes == 0) return;
    if (space == Space::shared) {
        log({&instruction, 1U << lane, range.bytes, Event::none, number_of(execution.warp),
             Event::Kind::access, access},
            ptx::row_of(static_cast<std::uint32_t>(range.address)));
        // Threads that set an mbarrier up store the same word. Their copies are taken to differ.
        const bool is_bulk = range.bytes > sizeof(std::uint64_t);
        const std::uint32_t thread = is_bulk ? execution.warp.index * warp_size + lane : 0;
        if (access == Access::store) log_.values.add() = ptx::row_of(instruction.number ^ thread << 20U);
        return;
    }
    const WrittenMemory::Range whole = sanitizer_.memory.range_at(range.address);
    const std::uint64_t offset = range.address - whole.start;
    if (whole.marks == nullptr || whole.marks->is_complete() || range.bytes > whole.bytes - offset) return;
    if (access == Access::store) return mark(*whole.marks, offset, range.bytes);
    constexpr unsigned chunk = 16;
    for (std::uint64_t at = offset; at + chunk <= offset + range.bytes; at += chunk) {
        if (!has_any_marks(*whole.marks, at, chunk))
            return note_unwritten({&instruction, execution.warp.index * warp_size + lane, access}, at, whole);
    }
}

void BlockWatcher::read_rows(const ptx::Execution& execution, std::span<const std::uint32_t> offsets) {
    constexpr std::uint32_t row_bytes = 16;
    const Event* const last = log_.events.size() == 0 ? nullptr : &log_.events.back();
    if (last == nullptr || last->instruction != &execution.instruction ||
        last->warp != execution.warp.index || lane_count(last->lanes) + offsets.size() > warp_size)
        log({&execution.instruction, 0, row_bytes, Event::none, number_of(execution.warp)}, {});
    LaneMask& lanes = log_.events.back().lanes;
    std::ranges::copy(offsets, &log_.bases.back()[lane_count(lanes)]);
    lanes = static_cast<LaneMask>(low_bits(lane_count(lanes) + static_cast<unsigned>(offsets.size())));
}

void BlockWatcher::meet(const ptx::Warp& warp, LaneMask lanes, bool orders_stores) {
    const std::uint64_t own = std::uint64_t{1} << warp.index % 64;
    if (((orders_stores ? since_barrier_ : since_shuffle_) & own) == 0) return;
    log({.lanes = lanes,
         .warp = number_of(warp),
         .kind = orders_stores ? Event::Kind::warp_barrier : Event::Kind::shuffle});
    if (lanes != all_lanes) return;
    since_shuffle_ &= ~own;
    if (orders_stores) since_barrier_ &= ~own;
}

void BlockWatcher::arrive(const ptx::Warp& warp, std::uint32_t barrier) {
    log({nullptr, all_lanes, 0, barrier, number_of(warp), Event::Kind::arrive});
}

void BlockWatcher::pass(const ptx::Warp& warp, std::uint32_t barrier) {
    log({nullptr, all_lanes, 0, barrier, number_of(warp), Event::Kind::pass});
}

void BlockWatcher::arrive_in_phase(const ptx::Execution& execution, unsigned lane, std::uint32_t barrier) {
    const Event* const last = log_.events.size() == 0 ? nullptr : &log_.events.back();
    if (last == nullptr || last->instruction != &execution.instruction || last->kind != Event::Kind::arrive ||
        last->warp != execution.warp.index || last->barrier != barrier)
        log({&execution.instruction, 0, 0, barrier, number_of(execution.warp), Event::Kind::arrive});
    log_.events.back().lanes |= 1U << lane;
}

void BlockWatcher::end_phase(std::uint32_t barrier) {
    log({.barrier = barrier, .kind = Event::Kind::end_phase});
}

void BlockWatcher::pass_phase(const ptx::Execution& execution, LaneMask lanes, std::uint32_t barrier,
                              const ptx::PhaseInFlight& copies) {
    for (const ptx::PhaseInFlight::Tracked& tracked : copies.tracked) {
        for (const ptx::LaneCopies& copy : block_.in_flight->warps[tracked.warp].copies) {
            if (copy.number < tracked.before) log_landing(copy, tracked.warp, tracked.lanes, barrier);
        }
    }
    for (const ptx::PhaseInFlight::Target& target : copies.targets) {
        log({target.instruction, 1U << target.thread % warp_size, target.bytes, barrier,
             static_cast<std::uint16_t>(target.thread / warp_size), Event::Kind::land, Access::store},
            ptx::row_of(target.address));
    }
    log({&execution.instruction, lanes, 0, barrier, number_of(execution.warp), Event::Kind::pass});
}

void BlockWatcher::finish_copy(const ptx::Warp& warp, LaneMask lanes, const ptx::LaneCopies& copy) {
    log_landing(copy, warp.index, lanes, Event::none);
}

void BlockWatcher::log_landing(const ptx::LaneCopies& copy, unsigned warp, LaneMask lanes,
                               std::uint32_t barrier) {
    if ((lanes & copy.lanes) == 0) return;
    log({copy.instruction, lanes & copy.lanes, copy.bytes, barrier, static_cast<std::uint16_t>(warp),
         Event::Kind::land, Access::store},
        copy.targets);
}

/// An engine's fast form shows only the loads that overtake a copy.
[[gnu::noinline]] void BlockWatcher::look_for_copies(const Event& store) {
    if (block_.unwritten.empty()) return;
    Words offsets;
    for_each_lane(store.lanes & log_.locate(store, offsets), [&](unsigned lane) {
        if (block_.unwritten[offsets[lane] / 4] == ptx::Block::awaits_copy)
            note_overtaking({store.instruction, store.warp * warp_size + lane, Access::store}, offsets[lane]);
    });
}

// Threads may well copy the same bytes to the same place.
void BlockWatcher::overtake_copy(const ptx::Execution& execution, unsigned lane, Access access,
                                 std::uint32_t offset) {
    if (!is_copy(execution.instruction.reference.route))
        note_overtaking({&execution.instruction, execution.warp.index * warp_size + lane, access}, offset);
}

void BlockWatcher::note_overtaking(const Hazard::Party& own, std::uint32_t offset) {
    const auto note_with = [&](const ptx::Instruction* copy, unsigned thread) {
        note({Hazard::Kind::overtaking, own, {copy, thread, Access::store}, offset});
    };
    const ptx::InFlight& in_flight = *block_.in_flight;
    for (unsigned warp = 0; warp < in_flight.warps.size(); ++warp) {
        for (const ptx::LaneCopies& copy : in_flight.warps[warp].copies) {
            const LaneMask lanes = copy.lanes & ptx::lanes_where([&](unsigned lane) {
                                       return offset - copy.targets[lane] < copy.bytes;
                                   });
            if (lanes != 0) return note_with(copy.instruction, warp * warp_size + lowest_lane(lanes));
        }
    }
    for (const auto& [barrier, phases] : in_flight.phases) {
        for (const ptx::PhaseInFlight& phase : phases) {
            const auto found = std::ranges::find_if(
                phase.targets, [&](const auto& target) { return offset - target.address < target.bytes; });
            if (found != phase.targets.end()) return note_with(found->instruction, found->thread);
        }
    }
}

void BlockWatcher::allocate(const ptx::Execution& execution, unsigned lane, std::uint64_t address,
                            std::uint64_t bytes) {
    sanitizer_.allocate(
        address, bytes,
        execution.warp.diagnostic(ptx::Diagnostic::Kind::address, execution.instruction, lane,
                                  fmt::format("allocates {} bytes that are never freed", bytes)));
}

void BlockWatcher::meet_all() {
    if (finder_) {
        judge_part();
        sanitizer_.give_back(std::move(finder_));
        most_events_ = events_of_whole_interval();
    } else if (log_.events.size() != 0) {
        const Log::Digest digest = log_.digest(block_.warps().size());
        KnownVerdict& known = known_[digest[0] % known_.size()];
        if (std::exchange(known.digest, digest) != digest)
            known.verdict = sanitizer_.verdict_on(dossier_, digest);
        if (!known.verdict || !known.verdict->holds_for(log_))
            sanitizer_.keep(dossier_, digest, known.verdict = judge_whole());
        for (const Hazard& hazard : known.verdict->hazards) note(hazard);
        clear_log();
    }
    since_barrier_ = since_shuffle_ = 0;
}

std::unique_ptr<RaceFinder> BlockWatcher::begin_finder() const {
    std::unique_ptr<RaceFinder> finder = sanitizer_.borrow_finder();
    finder->begin(dossier_.sites, static_cast<unsigned>(block_.warps().size()), block_.shared.size());
    return finder;
}

std::shared_ptr<const Verdict> BlockWatcher::judge_whole() {
    const auto verdict = std::make_shared<Verdict>();
    find_overruns(*verdict);
    std::unique_ptr<RaceFinder> finder = begin_finder();
    if (!finder->is_plainly_safe(log_)) finder->take(log_, *verdict);
    sanitizer_.give_back(std::move(finder));
    return verdict;
}

[[gnu::noinline]] void BlockWatcher::judge_part() {
    if (!finder_) finder_ = begin_finder();
    // Further parts stay in the host's cache.
    most_events_ = std::min(most_events_, RaceFinder::long_log);
    Verdict verdict;
    find_overruns(verdict);
    finder_->take(log_, verdict);
    for (const Hazard& hazard : verdict.hazards) note(hazard);
    clear_log();
}

void BlockWatcher::find_overruns(Verdict& verdict) const {
    const ptx::Kernel& kernel = *block_.launch.kernel;
    const auto check = [&](const Event& event, const Words& offsets, const Words* /*values*/) {
        if (event.kind != Event::Kind::access || event.instruction->reference.origin.space != Space::shared)
            return;
        const ptx::SharedVariable& variable =
            kernel.shared_variables[event.instruction->reference.origin.number];
        const std::uint32_t size = end_of(variable, block_.launch) - variable.offset;
        const std::uint32_t starts = size + 1 - std::min(size + 1, event.bytes);
        const LaneMask outside = event.lanes & ptx::lanes_where([&](unsigned lane) {
                                     return offsets[lane] - variable.offset >= starts;
                                 });
        if (outside == 0) return;
        const unsigned lane = lowest_lane(outside);
        verdict.add({Hazard::Kind::overrun,
                     {event.instruction, event.warp * warp_size + lane, event.access},
                     {},
                     offsets[lane]});
    };
    vectorised([&](auto /*bytes*/) { log_.for_each(check); });
}

void BlockWatcher::take_global(const Request& request, LaneMask lanes, const Addresses& addresses) {
    const std::uint64_t version = sanitizer_.memory.version();
    if (std::exchange(ranges_version_, version) != version) ranges_ = {};
    WrittenMemory::Range& range = ranges_[request.instruction.number % ranges_.size()];
    while (lanes != 0) {
        const std::uint64_t first = addresses[lowest_lane(lanes)];
        if (first - range.start >= range.bytes) range = sanitizer_.memory.range_at(first);
        const std::uint64_t start = range.start;
        const std::uint64_t starts = range.bytes - std::min<std::uint64_t>(range.bytes, request.bytes - 1U);
        const LaneMask inside = lanes & ptx::lanes_where<std::uint64_t>(
                                            [&](unsigned lane) { return addresses[lane] - start < starts; });
        // A first lane that is not inside is about to fault.
        lanes &= (lanes - 1) & ~inside;
        if (inside == 0 || range.marks == nullptr || range.marks->is_complete()) continue;
        const std::uint64_t base =
            addresses[lowest_lane(inside)] - std::uint64_t{lowest_lane(inside)} * request.bytes;
        std::uint64_t skips = 0;
        for (unsigned lane = 0; lane < warp_size; ++lane)
            skips |= (addresses[lane] ^ (base + std::uint64_t{lane} * request.bytes)) &
                     ptx::spread<std::uint64_t>(inside, lane);
        const bool is_dense = skips == 0 && ((inside + (inside & -inside)) & inside) == 0;
        if (!is_dense ||
            !take_dense(request, addresses[lowest_lane(inside)] - start, lane_count(inside), *range.marks))
            take_singly(request, inside, addresses, range);
    }
}

}  // namespace slicebank::gpu::sanitizer
