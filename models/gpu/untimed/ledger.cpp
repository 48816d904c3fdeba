#include "models/gpu/untimed/ledger.hpp"

#include <functional>
#include <tuple>
#include <utility>

#include "models/core/instruction_set.hpp"
#include "models/core/rounding.hpp"
#include "models/gpu/banks/repeats.hpp"
#include "models/gpu/memory/coalescer.hpp"
#include "models/gpu/ptx/semantics/addresses.hpp"

namespace slicebank::gpu::untimed {
namespace {

/// Which of two equally bad requests a line keeps must not depend on the order in which they are counted.
void keep_worst(SharedUse& use, const SharedRequest& request, unsigned excessive) {
    if (excessive < use.worst_excessive) return;
    const auto order = [](const SharedRequest& each) {
        return std::tuple(~lane_count(each.lanes), each.addresses[lowest_lane(each.lanes)], each.lanes,
                          each.access, each.bytes, each.route);
    };
    const auto comes_first = [&] {
        if (const auto relation = order(request) <=> order(use.worst); std::is_neq(relation))
            return std::is_lt(relation);
        const LaneMask differing = request.lanes & ptx::lanes_where([&](unsigned lane) {
                                       return request.addresses[lane] != use.worst.addresses[lane];
                                   });
        return differing != 0 &&
               request.addresses[lowest_lane(differing)] < use.worst.addresses[lowest_lane(differing)];
    };
    if (excessive == use.worst_excessive && use.worst.lanes != 0 && !comes_first()) return;
    use.worst = request;
    use.worst_excessive = excessive;
}

/// The lower halves of its least request's addresses, which differ wherever the whole ones do.
Lanes<std::uint32_t> addresses_of(const Ledger::Entry& pattern, std::uint32_t alignment) {
    Lanes<std::uint32_t> addresses;
    for (unsigned lane = 0; lane < warp_size; ++lane)
        addresses[lane] = (static_cast<std::uint32_t>(pattern.least_address) +
                           static_cast<std::uint32_t>(pattern.offsets[lane])) &
                          -alignment;
    return addresses;
}

void add_executed(Executed& executed, const ptx::Instruction& instruction, const Executions& executions) {
    executed.warp_instructions += executions.of_ptx(instruction);
    executed.thread_instructions += executions.lanes * instruction.weight;
    executed.add_products(instruction.tensor, executions.lanes / warp_size);
    const ptx::Unit unit = instruction.unit;
    if (unit != ptx::Unit::none && unit != ptx::Unit::memory && unit != ptx::Unit::tensor)
        executed.add_operations(instruction, executions.lanes);
}

}  // namespace

Ledger::Ledger(const Config& config)
    : config_(config),
      phase_masks_(config.banks),
      bank_phase_bits_(static_cast<unsigned>(std::popcount(phase_mask(ptx::Space::shared)))),
      patterns_(1U << pattern_bits) {}

void Ledger::count(const ptx::Traffic& traffic, std::uint32_t source, bool in_reference_form) {
    if (traffic.global.lanes != 0) {
        Lanes<memory::Sectors> room;
        const unsigned touched = sectors_in(coalesce(traffic.global, room));
        count_global(source, touched, ideal_sectors(traffic.global, touched), 1);
    }
    if (traffic.constant.lanes != 0) {
        ++counts_.constant_requests;
        counts_.constant_passes += distinct_addresses(traffic.constant);
    }
    const SharedRequest& request = traffic.shared;
    if (request.lanes == 0) return;
    if (in_reference_form || request.route == Route::stream) {
        requests_.add(source, request, traffic.atomic_form);
        return count_shared(request, traffic.atomic_form, source, 1);
    }
    const auto bytes = static_cast<std::uint8_t>(request.bytes);
    const Purpose purpose{
        source, ptx::Space::shared, request.access, request.route, traffic.atomic_form, bytes, bytes};
    const std::uint32_t address = request.addresses[lowest_lane(request.lanes)];
    const auto find = [&](auto /*bytes*/) {
        return &pattern_of(request.addresses, request.lanes, address, purpose);
    };
    count(*vectorised(find), address);
}

[[gnu::noinline]] void Ledger::list(Entry& pattern) {
    pattern.is_listed = true;
    listed_.push_back(&pattern);
}

[[gnu::noinline]] void Ledger::add_rows(Entry& pattern, std::uint64_t last) {
    pattern.uses_by_row.resize(last + 1);
}

void Ledger::log_rows(Entry& pattern, const SharedRequest& least, std::uint64_t uses) {
    const Purpose& purpose = pattern.purpose;
    const std::uint64_t first = pattern.least_address >> bank_phase_bits_;
    std::uint64_t* const rows = &pattern.uses_by_row[first];
    requests_.add(purpose.source, least, purpose.atomic_form, *rows);
    uses -= std::exchange(*rows, 0);
    for (std::uint32_t row = 1; uses != 0; ++row) {
        if (rows[row] == 0) continue;
        SharedRequest request = least;
        for (std::uint32_t& address : request.addresses) address += row << bank_phase_bits_;
        requests_.add(purpose.source, request, purpose.atomic_form, rows[row]);
        uses -= std::exchange(rows[row], 0);
    }
}

[[gnu::noinline]] void Ledger::retire(Entry& pattern) {
    const Purpose& purpose = pattern.purpose;
    const std::uint64_t times = std::exchange(pattern.uses, 0);
    if (purpose.space == ptx::Space::shared) {
        const SharedRequest least{addresses_of(pattern, purpose.machine_bytes), pattern.lanes, purpose.access,
                                  purpose.machine_bytes, purpose.route};
        log_rows(pattern, least, times);
        return count_shared(least, purpose.atomic_form, purpose.source, times);
    }
    Lanes<std::uint32_t> addresses = addresses_of(pattern, 1);
    if (purpose.space == ptx::Space::constant) {
        counts_.constant_requests += times;
        counts_.constant_passes += times * lane_count(first_of_each(addresses, pattern.lanes));
        return;
    }
    if (purpose.space == ptx::Space::local) {
        for (unsigned lane = 0; lane < warp_size; ++lane)
            addresses[lane] =
                static_cast<std::uint32_t>(ptx::interleaved(lane, addresses[lane], purpose.bytes));
    }
    const unsigned bytes = lane_count(first_of_each(addresses, pattern.lanes)) * purpose.bytes;
    for (std::uint32_t& address : addresses) address /= memory::sector_bytes;
    count_global(purpose.source, lane_count(first_of_each(addresses, pattern.lanes)),
                 divide_up(bytes, memory::sector_bytes), times);
}

void Ledger::count_global(std::uint32_t source, unsigned sectors, unsigned ideal, std::uint64_t times) {
    counts_.global_requests += times;
    counts_.global_sectors += times * sectors;
    breakdown_.global_use[source] += {times, times * sectors, times * ideal};
}

void Ledger::count_shared(const SharedRequest& request, ptx::AtomicForm form, std::uint32_t source,
                          std::uint64_t times) {
    if (source >= uses_.size()) uses_.resize(std::size_t{source} + 1);
    SharedUse& use = uses_[source];
    if (use.requests == 0) lines_used_.push_back(source);
    for_each_round(request, form, [&](const SharedRequest& round) { count_passes(round, use, times); });
}

void Ledger::count_passes(const SharedRequest& request, SharedUse& use, std::uint64_t times) {
    BankCost cost;
    if (times == 1) {
        cost = counts_.banks.add(request, config_.banks);
    } else {
        SharedBanks::Counters once;
        cost = once.add(request, config_.banks);
        counts_.banks.add(once, times);
    }
    use.requests += times;
    use.wavefronts += times * cost.wavefronts;
    use.ideal += times * cost.ideal;
    use.conflict_cycles += times * cost.excessive() * config_.bank_timing.cycles_a_pass(request.access);
    keep_worst(use, request, cost.excessive());
}

void Ledger::retire_all() {
    for (Entry* pattern : listed_) {
        if (pattern->uses != 0) retire(*pattern);
    }
}

void Ledger::report(UntimedCounts& counts, Grid& grid) {
    retire_all();
    for (const std::uint32_t line : lines_used_) {
        const SharedUse& own = uses_[line];
        SharedUse& all = grid.shared_use[line];
        all.requests += own.requests;
        all.wavefronts += own.wavefronts;
        all.ideal += own.ideal;
        all.conflict_cycles += own.conflict_cycles;
        keep_worst(all, own.worst, own.worst_excessive);
    }
    breakdown_.for_each_executed(*grid.launch.kernel,
                                 std::bind_front(add_executed, std::ref(counts.executed)));
    breakdown_.drain_into(grid.breakdown);
    grid.requests.take(requests_);
    for (const auto count : {&UntimedCounts::global_requests, &UntimedCounts::global_sectors,
                             &UntimedCounts::constant_requests, &UntimedCounts::constant_passes})
        counts.*count += counts_.*count;
    counts.banks.add(counts_.banks, 1);
    discard();
}

void Ledger::discard() {
    for (Entry* pattern : listed_) {
        if (std::exchange(pattern->uses, 0) != 0) pattern->uses_by_row.clear();
        pattern->is_listed = false;
    }
    listed_.clear();
    for (const std::uint32_t line : lines_used_) uses_[line] = {};
    lines_used_.clear();
    counts_ = {};
    warp_instructions_ = 0;
    breakdown_.clear();
    requests_ = {};
}

}  // namespace slicebank::gpu::untimed
