#include "models/gpu/sm/load_store_unit.hpp"

#include "models/core/rounding.hpp"
#include "models/gpu/ahead/known_access.hpp"
#include "models/gpu/banks/repeats.hpp"
#include "models/gpu/memory/coalescer.hpp"
#include "models/gpu/memory/l1.hpp"
#include "models/gpu/sm/bank_socket.hpp"

namespace slicebank::gpu {
namespace {

constexpr std::uint64_t kib = 1024;

/// With only the lowest lane at each address.
SharedRequest without_repeats(const SharedRequest& all) {
    SharedRequest request = all;
    request.lanes = first_of_each(all.addresses, all.lanes);
    return request;
}

}  // namespace

LoadStoreUnit::LoadStoreUnit(const Config& config, memory::Level& l2, BankSocket* socket)
    : config_(config),
      socket_(socket),
      own_banks_(config.banks, config.bank_timing),
      banks_(socket != nullptr ? socket->banks() : own_banks_),
      port_(config.memory.port_bytes, l2),
      l1_({.bytes = 0,
           .latency = config.latencies.l1,
           .whole_lines = config.memory.l1_whole_lines,
           .replacement = config.memory.l1_replacement},
          {static_cast<double>(memory::line_bytes * config.memory.l1_tag_banks), 0}, port_),
      constant_cache_({.bytes = config.memory.constant_cache_kib * kib,
                       .latency = config.latencies.constant,
                       .whole_lines = true},
                      {memory::line_bytes, 0}, port_),
      address_cycles_(divide_up(warp_size, config.rates.load_store)) {}

LoadStoreUnit::Service LoadStoreUnit::serve(const ptx::Traffic& traffic, std::uint64_t cycle, SharedUse* use,
                                            GlobalUse& global_use) {
    Service service;
    free_at_ = cycle;
    if (traffic.shared.lanes != 0 && traffic.shared.route > Route::matrix) [[unlikely]]
        return serve_asynchronous(traffic, cycle, *use, global_use);
    // Generic addresses can take the lanes of one warp into several memories.
    if (traffic.shared.lanes != 0) service = serve_shared(traffic, free_at_, *use);
    if (traffic.global.lanes != 0)
        service.result = service.result.or_later(serve_global(traffic, free_at_, global_use), port_);
    if (traffic.constant.lanes != 0) {
        service.result = service.result.or_later(serve_constant(traffic.constant, free_at_), port_);
    } else {
        take_addresses(cycle);
    }
    return service;
}

Arrival LoadStoreUnit::serve(const KnownAccess& shared, std::uint64_t address, std::uint64_t cycle,
                             SharedUse& use) {
    const BankCost& cost = shared.in_banks.cost;
    const unsigned pass_cycles = config_.bank_timing.pass_cycles;
    const SharedRequest& request =
        banks_.start(shared.in_banks, static_cast<std::uint32_t>(address - shared.origin), cycle);
    banks_free_at_ = banks_.free_at();
    use.add(request, cost, pass_cycles);
    leave_banks(cycle, std::uint64_t{cost.excessive()} * pass_cycles);
    take_addresses(cycle);
    return after_banks(shared.pattern.purpose.access, cost, cycle).result;
}

Arrival LoadStoreUnit::serve(const KnownAccess& global, std::uint64_t address, std::uint64_t cycle,
                             GlobalUse& use) {
    const std::uint64_t moved_by = address / memory::line_bytes - global.origin / memory::line_bytes;
    Lanes<memory::Sectors> room;
    const std::span lines(room.data(), global.lines.size());
    for (std::size_t i = 0; i < lines.size(); ++i)
        lines[i] = {global.lines[i].line + moved_by, global.lines[i].mask};
    free_at_ = cycle;
    const std::uint64_t done =
        serve_lines(lines, global.pattern.purpose.access, config_.memory.l1_holds_global,
                    l1_passes(global.data_passes, lines, config_.memory.l1_tag_banks), cycle);
    count_global(global.use, use);
    take_addresses(cycle);
    return {done, Stall::memory};
}

// The data of a copy takes each pass once, on its way from L1 or the port into the banks. Those passes are
// charged now, though they come later.
[[gnu::noinline]] LoadStoreUnit::Service LoadStoreUnit::serve_asynchronous(const ptx::Traffic& traffic,
                                                                           std::uint64_t cycle,
                                                                           SharedUse& use,
                                                                           GlobalUse& global_use) {
    std::uint64_t read = cycle;
    if (traffic.global.lanes != 0)
        read = serve_global(traffic, cycle, global_use).cycle() + config_.latencies.shared;
    const std::uint64_t looked_up = free_at_;
    const std::uint64_t in_banks = serve_shared(traffic, cycle, use).result.cycle();
    free_at_ = std::max(free_at_, looked_up);
    if (traffic.shared.route == Route::stream && !traffic.bulk.empty())
        read = serve_bulk(traffic, cycle) + config_.tensor.bulk_latency;
    return {{std::max(read, in_banks), Stall::memory}};
}

/// A bulk copy goes past L1.
std::uint64_t LoadStoreUnit::serve_bulk(const ptx::Traffic& traffic, std::uint64_t cycle) {
    std::uint64_t done = cycle;
    for (const auto& [address, bytes] : traffic.bulk) {
        for_each_line(address, bytes, [&](memory::Sectors sectors) {
            done = std::max(done, traffic.shared.access == Access::store ? port_.read(sectors, cycle)
                                                                         : port_.write(sectors, cycle));
        });
    }
    return done;
}

// A short queue lies between this stage and the banks, so it works ahead while they are the slower.
void LoadStoreUnit::take_addresses(std::uint64_t cycle) {
    if (address_cycles_ == 1) return;
    const std::uint64_t lead = std::min<std::uint64_t>(cycle, 4UL * address_cycles_);
    addresses_taken_at_ = std::max(addresses_taken_at_, cycle - lead) + address_cycles_;
    free_at_ = std::max(free_at_, addresses_taken_at_);
}

BankCost LoadStoreUnit::take_banks(const SharedRequest& request, std::uint64_t cycle, bool follows) {
    if (socket_ != nullptr) [[unlikely]] {
        const auto [cost, free_at] = socket_->book(request, cycle, follows);
        banks_free_at_ = free_at;
        return cost;
    }
    const BankCost cost = follows ? banks_.follow(request) : banks_.start(request, cycle);
    banks_free_at_ = banks_.free_at();
    return cost;
}

LoadStoreUnit::Service LoadStoreUnit::serve_shared(const ptx::Traffic& traffic, std::uint64_t cycle,
                                                   SharedUse& use) {
    const std::uint64_t conflicted_before = use.conflict_cycles;
    const Service service = [&] {
        if (traffic.atomic_form == ptx::AtomicForm::native) return serve_once(traffic.shared, cycle, use);
        if (traffic.atomic_form == ptx::AtomicForm::looped) return serve_looped(traffic.shared, cycle, use);
        return serve_once(without_repeats(traffic.shared), cycle, use);
    }();
    leave_banks(cycle, use.conflict_cycles - conflicted_before);
    return service;
}

/// For an access that came to them in `cycle`.
void LoadStoreUnit::leave_banks(std::uint64_t cycle, std::uint64_t conflict_cycles) {
    free_at_ = banks_free_at_;
    last_conflicted_ = std::min(conflict_cycles, free_at_ - cycle);
    bank_cycles_ = {bank_cycles_.busy + (free_at_ - cycle), bank_cycles_.conflicted + last_conflicted_};
}

// In each round the lanes that are left load, and one at each address wins its swap. The banks take the
// rounds without a gap; it is the warp that waits out their latencies.
LoadStoreUnit::Service LoadStoreUnit::serve_looped(const SharedRequest& all, std::uint64_t cycle,
                                                   SharedUse& use) {
    const Config::Latencies& latency = config_.latencies;
    const BankTiming& timing = config_.bank_timing;
    SharedRequest request = all;
    std::uint64_t rounds = 0;
    for (; request.lanes != 0; ++rounds) {
        const SharedRequest load{request.addresses, request.lanes, Access::load, request.bytes};
        const SharedRequest swap = without_repeats(request);
        use.add(load, take_banks(load, cycle, rounds > 0), timing.pass_cycles);
        use.add(swap, take_banks(swap, cycle, true), timing.atomic_pass_cycles);
        request.lanes &= ~swap.lanes;
    }
    const std::uint64_t done =
        banks_free_at_ + rounds * (latency.shared + latency.alu + latency.atomic + latency.branch);
    return {{done, Stall::shared}, done};
}

LoadStoreUnit::Service LoadStoreUnit::serve_once(const SharedRequest& request, std::uint64_t cycle,
                                                 SharedUse& use) {
    const BankCost cost = take_banks(request, cycle);
    use.add(request, cost, config_.bank_timing.cycles_a_pass(request.access));
    return after_banks(request.access, cost, cycle);
}

/// Of the access that has just taken them, from `cycle` on.
LoadStoreUnit::Service LoadStoreUnit::after_banks(Access access, const BankCost& cost,
                                                  std::uint64_t cycle) const {
    const Config::Latencies& latency = config_.latencies;
    const bool atomic = access == Access::atomic;
    const unsigned pass_cycles = config_.bank_timing.cycles_a_pass(access);
    const bool locks = atomic && latency.lock_retry != 0;
    const unsigned retries = locks ? cost.turns - 1 : 0;
    const unsigned replays = cost.excessive() - std::min(cost.excessive(), retries);
    const std::uint64_t last_pass =
        std::max(banks_free_at_ - pass_cycles, cycle + std::uint64_t{retries} * latency.lock_retry +
                                                   std::uint64_t{replays} * latency.conflict);
    const std::uint64_t done = last_pass + (atomic ? latency.atomic : latency.shared);
    return {{done, Stall::shared}, locks ? done : 0};
}

Arrival LoadStoreUnit::serve_global(const ptx::Traffic& traffic, std::uint64_t cycle, GlobalUse& use) {
    const GlobalRequest& request = traffic.global;
    const bool cached = request.access != Access::atomic && !traffic.coherent &&
                        (traffic.local || config_.memory.l1_holds_global);
    Lanes<memory::Sectors> room;
    const std::span<const memory::Sectors> lines = coalesce(request, room);
    const unsigned tag_banks = config_.memory.l1_tag_banks;
    const std::uint64_t passes =
        request.access == Access::atomic
            ? lines.size()
            : l1_passes(l1_data_passes(request, lines.size(), tag_banks), lines, tag_banks);
    std::uint64_t done = serve_lines(lines, request.access, cached, passes, cycle);
    const unsigned touched = sectors_in(lines);
    count_global({1, touched, ideal_sectors(request, touched)}, use);
    if (request.access == Access::atomic) {
        // Lanes at one address take turns.
        const unsigned turns = lane_count(request.lanes) - distinct_addresses(request);
        free_at_ += turns;
        done = port_.later(done, 0, turns);
    }
    return {done, Stall::memory};
}

std::uint64_t LoadStoreUnit::serve_lines(std::span<const memory::Sectors> lines, Access access, bool cached,
                                         std::uint64_t passes, std::uint64_t cycle) {
    const std::uint64_t pass_cycles = config_.bank_timing.pass_cycles;
    const std::uint64_t end = free_at_ += passes * pass_cycles;
    std::uint64_t done = cycle;
    std::uint64_t lines_left = lines.size();
    for (const memory::Sectors sectors : lines) {
        // The last line goes in the last pass.
        const std::uint64_t turn = end - std::min(lines_left--, passes) * pass_cycles;
        if (access != Access::store)
            done = port_.later(done,
                               cached ? port_.read_through(l1_, sectors, turn) : port_.read(sectors, turn));
        if (access != Access::load) cached ? l1_.write(sectors, turn) : port_.write(sectors, turn);
    }
    return done;
}

void LoadStoreUnit::count_global(const GlobalUse& one, GlobalUse& use) {
    ++global_requests_;
    global_sectors_ += one.sectors;
    use += one;
}

Arrival LoadStoreUnit::serve_constant(const GlobalRequest& request, std::uint64_t cycle) {
    const unsigned passes = distinct_addresses(request);
    ++constant_requests_;
    constant_passes_ += passes;
    free_at_ += std::uint64_t{passes} * config_.bank_timing.pass_cycles;
    std::uint64_t done = cycle;
    Lanes<memory::Sectors> room;
    for (const memory::Sectors sectors : coalesce(request, room))
        done = port_.later(done, port_.read_through(constant_cache_, sectors, cycle));
    return {port_.later(done, 0, std::uint64_t{passes - 1} * config_.bank_timing.pass_cycles), Stall::memory};
}

void LoadStoreUnit::prepare(std::uint64_t shared_taken, std::uint64_t cycle) {
    port_.restart(cycle);
    l1_.resize(l1_bytes_beside(shared_taken, config_));
    l1_.restart(cycle);
    constant_cache_.invalidate();
    constant_cache_.restart(cycle);
    free_at_ = addresses_taken_at_ = cycle;
}

void LoadStoreUnit::declare(const Scope& scope) const {
    scope.count(global_requests, global_requests_);
    scope.count(global_sectors, global_sectors_);
    scope.count(constant_requests, constant_requests_);
    scope.count(constant_passes, constant_passes_);
    l1_.declare(scope, l1_counters);
    constant_cache_.declare(scope, constant_counters);
}

}  // namespace slicebank::gpu
