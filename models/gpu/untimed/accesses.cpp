#include "models/gpu/untimed/accesses.hpp"

#include <algorithm>
#include <bit>

#include "models/core/instruction_set.hpp"
#include "models/gpu/memory/coalescer.hpp"
#include "models/gpu/patterns/moves.hpp"
#include "models/gpu/patterns/request.hpp"
#include "models/gpu/patterns/shared_words.hpp"

namespace slicebank::gpu::untimed {
namespace {

using patterns::moved;
using patterns::Places;
using ptx::Space;

[[gnu::always_inline]] inline void prefetch_beyond(const std::byte* place) {
    constexpr std::uintptr_t page = 4096;
    for (const std::uintptr_t lead : {page, page + 64})
        __builtin_prefetch(std::bit_cast<const void*>(std::bit_cast<std::uintptr_t>(place) + lead));
}

/// How many of the warps, from the first on, repeat a dense pattern with no gap between them. At least 1.
template <class AddressOf, class IsAlike>
std::size_t end_to_end(std::span<const ptx::Member> members, const Pattern& pattern, AddressOf address_of,
                       IsAlike is_alike) {
    const std::uint64_t first = address_of(members.front());
    const auto bytes = static_cast<unsigned>(pattern.end);
    std::size_t count = 1;
    while (pattern.is_dense && count < members.size() &&
           address_of(members[count]) == first + count * bytes && is_alike(members[count]))
        ++count;
    return count;
}

bool stores_one_word(const Pattern& pattern) {
    return pattern.purpose.access == Access::store && pattern.purpose.bytes == 4 && pattern.lowest == 0 &&
           pattern.end == 4;
}

/// As when every block sets one flag. Such a store only depends on what is there, as a load does.
bool changes_nothing(const ptx::Instruction& store, const ptx::Member& member, const Pattern& pattern,
                     const std::byte* place) {
    if (!stores_one_word(pattern) || store.operand_count != 2) return false;
    const ptx::Row<std::uint64_t> values = member.warp->registers.get(store.operands[1]);
    const auto word = ptx::element_at<std::uint32_t>(place);
    const auto differs = [&](unsigned lane) { return static_cast<std::uint32_t>(values[lane]) != word; };
    return (member.lanes & ptx::lanes_where(differs)) == 0;
}

void trace(std::vector<LineAccess>& accesses, const GlobalRequest& request) {
    Lanes<memory::Sectors> room;
    for (const memory::Sectors sectors : coalesce(request, room))
        accesses.push_back({sectors, request.access});
}

/// Of a bulk copy.
void trace(std::vector<LineAccess>& accesses, const ptx::Traffic& traffic) {
    const Access access = traffic.shared.access == Access::store ? Access::load : Access::store;
    for (const auto& [address, bytes] : traffic.bulk)
        for_each_line(address, bytes, [&](memory::Sectors sectors) {
            accesses.push_back({sectors, access});
        });
}

[[gnu::noinline]] void trace(std::vector<LineAccess>& accesses, const Pattern& pattern,
                             std::uint64_t address) {
    const Purpose& purpose = pattern.purpose;
    if (!pattern.is_dense) {
        GlobalRequest request{{}, pattern.lanes, purpose.access, purpose.bytes};
        for (unsigned lane = 0; lane < warp_size; ++lane)
            request.addresses[lane] = moved(address, pattern.offsets[lane]);
        return trace(accesses, request);
    }
    for_each_line(address, static_cast<unsigned>(pattern.end), [&](memory::Sectors sectors) {
        accesses.push_back({sectors, purpose.access});
    });
}

}  // namespace

void Accesses::accept(const Terms& terms) {
    terms_ = terms;
    serve_ = vectorised_function<serve_all, Job>();
    regions_ = {};
}

void Accesses::serve_all(Job& job) {
    const ptx::Instruction& instruction = job.instruction;
    const ptx::Reference& reference = instruction.reference;
    // Only in a kernel without calls do all lanes have their frames at 0.
    if (reference.in_frame && job.resident.block.launch.kernel->routines.size() > 1) return;
    const ptx::Operand base = instruction.operands[0];
    const Site site{base, reference.offset, reference.space, instruction.unit == ptx::Unit::memory,
                    patterns::purpose_of(instruction, Space::generic)};
    const bool moves_word = instruction.role == ptx::Role::transfer && patterns::moves_one_word(instruction);
    const bool is_wide = base.width == ptx::Width::wide;
    Accesses& accesses = job.accesses;
    for (Ledger::Entry* latest = nullptr; job.served < job.members.size();) {
        if (!accesses.serve_warp(job, site, job.members[job.served], latest)) return;
        if (++job.served == job.members.size() || !moves_word) continue;
        if (site.space == Space::shared && !is_wide) {
            std::vector<std::byte>& shared = job.resident.block.shared;
            accesses.serve_alike<std::uint32_t>(job, site, *latest, {0, shared.size(), shared.data()});
        } else if (site.space == Space::global && is_wide && !accesses.terms_.traces &&
                   !stores_one_word(*latest)) {
            accesses.serve_alike<std::uint64_t>(
                job, site, *latest, accesses.region_of(instruction.rank, reference.access == Access::store));
        }
    }
}

/// Mostly the next warps repeat the pattern of one that has just been served, in the same region. For single
/// words, this serves all that do with a fraction of the work. A narrow address is one of shared memory.
template <class Address>
void Accesses::serve_alike(Job& job, const Site& site, Ledger::Entry& pattern, Region region) {
    constexpr bool is_shared = sizeof(Address) == sizeof(std::uint32_t);
    const ptx::Operand value = job.instruction.operands[1];
    const LaneMask lanes = pattern.lanes;
    const Pattern::Shape shape = pattern.shape;
    const std::uint32_t phase_mask = ledger_.phase_mask(pattern.purpose.space) | 3U;
    const std::uint64_t least = moved(region.start, -pattern.lowest);
    const std::uint64_t room = region.bytes - static_cast<unsigned>(pattern.end - pattern.lowest);
    const bool tracks_words = is_shared && !job.resident.block.unwritten.empty();
    const std::uint64_t written_bytes = tracks_words ? 4 * job.resident.block.written_words : region.bytes;
    const auto first_of = [&](const ptx::Member& member) {
        return member.warp->registers.read<Address>(site.base)[lowest_lane(lanes)];
    };
    const auto address_of = [&](const ptx::Member& member) {
        return std::uint64_t{static_cast<Address>(first_of(member) + site.offset)};
    };
    const auto is_alike = [&](const ptx::Member& member) {
        const std::uint64_t address = address_of(member);
        return member.lanes == lanes && (address & phase_mask) == pattern.phase && address - least <= room &&
               pattern.fits(member.warp->registers.read<Address>(site.base), first_of(member));
    };
    const std::span<const ptx::Member> members = job.members.subspan(job.served);
    std::size_t marked = 0;
    std::size_t served = 0;
    for (; served < members.size() && (served < marked || is_alike(members[served])); ++served) {
        ptx::Registers& registers = members[served].warp->registers;
        const std::uint64_t address = address_of(members[served]);
        const std::uint64_t offset = address - region.start;
        if (is_shared && moved(offset, pattern.end) > written_bytes &&
            !track_words(job.resident.block, pattern, offset))
            break;
        if (!is_shared && region.marks != nullptr && served >= marked) {
            // Warps that go on where the last has ended share one entry in the journal.
            marked = served + end_to_end(members.subspan(served), pattern, address_of, is_alike);
            if (!mark(region, pattern, offset, static_cast<unsigned>(marked - served))) break;
        }
        if (site.is_counted) ledger_.count(pattern, address);
        const Places places{region.contents + offset, pattern.offsets, lanes, shape};
        // Later blocks mostly go on from here, and the host's own prefetching stops at the end of a page.
        if (!is_shared) prefetch_beyond(places.first);
        if (site.purpose.access == Access::load) {
            patterns::gather<std::uint32_t>(registers.row<std::uint32_t>(value), places);
        } else {
            patterns::scatter<std::uint32_t>(registers.read<std::uint32_t>(value), places);
        }
    }
    job.served += served;
}

/// Enters a load or a store in the journal, or several of a dense pattern that lie end to end. Returns false
/// if they must be left undone.
bool Accesses::mark(const Region& region, const Pattern& pattern, std::uint64_t offset,
                    unsigned warps) const {
    Journal& journal = *terms_.journal;
    bool is_free = true;
    pattern.for_each_piece([&](std::int32_t from, unsigned bytes) {
        const std::uint64_t start = moved(offset, from);
        if (pattern.purpose.access == Access::load) return journal.read(*region.marks, start, warps * bytes);
        is_free &= journal.write(*region.marks, start, warps * bytes, region.contents + start);
    });
    return is_free;
}

bool Accesses::serve_warp(Job& job, const Site& site, const ptx::Member& member, Ledger::Entry*& latest) {
    const ptx::Instruction& instruction = job.instruction;
    ptx::Registers& registers = member.warp->registers;
    const bool is_counted = site.is_counted;
    patterns::Target target{};
    const auto find = [&]<class Address>(const ptx::Row<Address>& bases) {
        target = patterns::target_of(bases, member.lanes, site.offset, site.space);
        Purpose purpose = site.purpose;
        if (is_counted) purpose.space = target.space;
        return &ledger_.pattern_of(bases, member.lanes, target.address, purpose, latest);
    };
    latest = site.base.width == ptx::Width::wide ? find(registers.read<std::uint64_t>(site.base))
                                                 : find(registers.read<std::uint32_t>(site.base));
    Ledger::Entry& pattern = *latest;
    const auto [space, address] = target;

    std::byte* contents = nullptr;
    ptx::Row<std::int32_t> spread_offsets;
    if (space == Space::shared) {
        if (!admit_shared(job.resident.block, pattern, address)) return false;
        contents = job.resident.block.shared.data() + address;
    } else if (space == Space::local) {
        const std::uint32_t stride = member.warp->stack.stride();
        if (!pattern.lies_within(address, stride) || (terms_.traces && is_counted)) return false;
        for (unsigned lane = 0; lane < warp_size; ++lane)
            spread_offsets[lane] = pattern.offsets[lane] + static_cast<std::int32_t>(lane * stride);
        contents = member.warp->stack.memory() + address;
    } else if (space != Space::param) {
        const std::optional<std::byte*> admitted = admit_global(job, member, pattern, address);
        if (!admitted) return false;
        contents = *admitted;
    } else {
        return false;
    }
    if (is_counted) ledger_.count(pattern, address);
    if (contents == nullptr) return true;

    const bool is_local = space == Space::local;
    const Places places{contents, is_local ? spread_offsets : pattern.offsets, member.lanes,
                        is_local ? Pattern::Shape::scattered : pattern.shape};
    if (site.purpose.access == Access::atomic) {
        update(registers, instruction, places, space == Space::global);
    } else {
        transfer(registers, instruction, places);
    }
    return true;
}

std::optional<std::byte*> Accesses::admit_global(Job& job, const ptx::Member& member, const Pattern& pattern,
                                                 std::uint64_t address) {
    const Access access = pattern.purpose.access;
    const Region& region = region_at(address, job.instruction.rank, access == Access::store);
    const std::uint64_t offset = address - region.start;
    if (!pattern.lies_within(offset, region.bytes)) return std::nullopt;
    std::byte* place = region.contents + offset;

    const Reductions& reductions = job.resident.reductions;
    if (access == Access::atomic && terms_.is_ahead) {
        if (!put_off(job, member, pattern, address)) return std::nullopt;
        place = nullptr;
    } else {
        const bool must_follow = !reductions.list.empty() &&
                                 (job.instruction.reference.coherent || reductions.reach(region.start));
        if (must_follow) return std::nullopt;
        if (region.marks != nullptr && changes_nothing(job.instruction, member, pattern, place)) {
            terms_.journal->read(*region.marks, offset, pattern.purpose.bytes);
            place = nullptr;
        } else if (region.marks != nullptr && !mark(region, pattern, offset)) {
            return std::nullopt;
        }
    }
    if (terms_.traces && pattern.purpose.space == Space::global)
        trace(job.resident.news.accesses, pattern, address);
    return place;
}

[[gnu::noinline]] bool Accesses::put_off(Job& job, const ptx::Member& member, const Pattern& pattern,
                                         std::uint64_t address) const {
    const ptx::Instruction& instruction = job.instruction;
    Reductions& reductions = job.resident.reductions;
    constexpr unsigned operands_of_reduction = 3;
    if (ptx::uses_old_value(instruction) || instruction.operand_count != operands_of_reduction ||
        reductions.list.size() + warp_size > terms_.most_reductions)
        return false;
    const ptx::GlobalMemory::Allocation& allocation = *contents_.at_or_below(address);
    if (!reductions.reach(allocation.address)) reductions.allocations.push_back(allocation);
    std::byte* const first = allocation.bytes.data() + (address - allocation.address);
    const ptx::Row<std::uint64_t> operands = member.warp->registers.get(instruction.operands[2]);
    std::size_t next = reductions.list.size();
    reductions.list.resize(next + lane_count(member.lanes));
    for_each_lane(member.lanes, [&](unsigned lane) {
        reductions.list[next++] = {&instruction, first + pattern.offsets[lane], operands[lane]};
    });
    return true;
}

const Accesses::Region& Accesses::region_at(std::uint64_t address, unsigned site, bool for_writing) {
    Region& region = region_of(site, for_writing);
    if (address - region.start >= region.bytes) find_region(region, address, for_writing);
    return region;
}

[[gnu::noinline]] void Accesses::find_region(Region& region, std::uint64_t address, bool for_writing) {
    const ptx::GlobalMemory::Allocation* found = contents_.at_or_below(address);
    region = {};
    if (found == nullptr || address - found->address >= found->bytes.size()) return;
    region = {found->address, found->bytes.size(), found->bytes.data(),
              terms_.journal != nullptr ? terms_.journal->marks_in(*found, for_writing) : nullptr};
}

bool Accesses::announce(const GlobalRequest& store) {
    if (terms_.journal == nullptr) return true;
    bool is_free = true;
    for_each_lane(store.lanes, [&](unsigned lane) {
        const Region& region = region_at(store.addresses[lane], 0, true);
        const std::uint64_t offset = store.addresses[lane] - region.start;
        // Any other lane faults.
        if (region.marks != nullptr && offset + store.bytes <= region.bytes)
            is_free &= terms_.journal->write(*region.marks, offset, store.bytes, region.contents + offset);
    });
    return is_free;
}

void Accesses::note(Resident& resident, const ptx::Traffic& traffic) {
    const GlobalRequest& request = traffic.global;
    // A copy on its way makes words unwritten again.
    if (resident.block.in_flight) resident.block.written_words = 0;
    if (terms_.traces && request.lanes != 0) trace(resident.news.accesses, request);
    const bool streams = traffic.shared.lanes != 0 && traffic.shared.route == Route::stream;
    if (terms_.traces && streams) trace(resident.news.accesses, traffic);
    if (terms_.journal == nullptr) return;
    for (const GlobalRequest* each : {&request, &traffic.constant})
        for_each_lane(each->lanes, [&](unsigned lane) { note_read(each->addresses[lane], each->bytes); });
    if (!streams) return;
    for (const auto& [address, bytes] : traffic.bulk) note_read(address, bytes);
}

void Accesses::note_read(std::uint64_t address, unsigned bytes) {
    const Region& region = region_at(address, 0, false);
    const std::uint64_t offset = address - region.start;
    if (region.marks == nullptr || bytes == 0) return;
    terms_.journal->read(*region.marks, offset,
                         static_cast<unsigned>(std::min<std::uint64_t>(bytes, region.bytes - offset)));
}

}  // namespace slicebank::gpu::untimed
