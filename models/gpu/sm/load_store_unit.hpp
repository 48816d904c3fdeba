#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "models/gpu/breakdown.hpp"
#include "models/gpu/config.hpp"
#include "models/gpu/memory/port.hpp"
#include "models/gpu/ptx/state/block.hpp"
#include "models/gpu/sm/scoreboard.hpp"
#include "models/memory/cache.hpp"

namespace slicebank::gpu {

class BankSocket;
struct KnownAccess;

inline constexpr Counter global_requests{"global.requests", "requests",
                                         "warp-wide accesses to global and local memory"};
inline constexpr Counter global_sectors{"global.sectors", "sectors",
                                        "the 32-byte sectors that those touch, after coalescing"};
inline constexpr Counter constant_requests{"constant.requests", "requests", "warp-wide loads of constants"};
inline constexpr Counter constant_passes{"constant.passes", "passes", "one for each address of such a load"};

/// What one source line asked of shared memory.
struct SharedUse {
    std::uint64_t requests = 0;
    std::uint64_t wavefronts = 0;
    std::uint64_t ideal = 0;
    /// For how long its excessive wavefronts held the banks.
    std::uint64_t conflict_cycles = 0;

    /// The first of its requests with the most excessive wavefronts, and how many those are.
    SharedRequest worst;
    unsigned worst_excessive = 0;

    std::uint64_t excessive() const { return wavefronts - ideal; }

    void add(const SharedRequest& request, const BankCost& cost, unsigned pass_cycles) {
        ++requests;
        wavefronts += cost.wavefronts;
        ideal += cost.ideal;
        conflict_cycles += std::uint64_t{cost.excessive()} * pass_cycles;
        keep_if_worse(request, cost.excessive());
    }

    void keep_if_worse(const SharedRequest& request, unsigned its_excessive) {
        if (its_excessive <= worst_excessive && worst.lanes != 0) return;
        worst = request;
        worst_excessive = its_excessive;
    }

    SharedUse& operator+=(const SharedUse& other) {
        requests += other.requests;
        wavefronts += other.wavefronts;
        ideal += other.ideal;
        conflict_cycles += other.conflict_cycles;
        keep_if_worse(other.worst, other.worst_excessive);
        return *this;
    }
};

/// A multiprocessor's way to all memories: the banks, the first-level and constant caches, and its port to
/// the second level. They share one data path, so it serves one warp's access at a time.
class LoadStoreUnit {
public:
    struct Service {
        Arrival result;
        /// Until when the warp stays in a lock loop; 0 if there is none.
        std::uint64_t locked_until = 0;
    };

    /// All outlive it. Without a `socket`, it has banks of its own.
    LoadStoreUnit(const Config& config, memory::Level& l2, BankSocket* socket = nullptr);
    LoadStoreUnit(const LoadStoreUnit&) = delete;
    LoadStoreUnit& operator=(const LoadStoreUnit&) = delete;

    std::uint64_t free_at() const { return free_at_; }

    /// `cycle` is not before `free_at()`. A shared access is added to `use`, which may else be null.
    Service serve(const ptx::Traffic& traffic, std::uint64_t cycle, SharedUse* use, GlobalUse& global_use);

    /// Likewise for a known access whose first lane is at `address`, if the banks are its own.
    Arrival serve(const KnownAccess& shared, std::uint64_t address, std::uint64_t cycle, SharedUse& use);
    Arrival serve(const KnownAccess& global, std::uint64_t address, std::uint64_t cycle, GlobalUse& use);

    /// Cycles in which the banks were busy, and those of them that conflicts added.
    struct BankCycles {
        std::uint64_t busy = 0;
        std::uint64_t conflicted = 0;
    };

    /// The passes that conflicts add are taken to be a request's last.
    BankCycles bank_cycles_before(std::uint64_t cycle) const {
        const std::uint64_t to_come = std::max(banks_free_at_, cycle) - cycle;
        return {bank_cycles_.busy - to_come, bank_cycles_.conflicted - std::min(to_come, last_conflicted_)};
    }

    /// When all accesses so far have been served and all their writes taken.
    std::uint64_t drained_at() const { return std::max(free_at_, port_.written_at()); }

    Port& port() { return port_; }
    const Port& port() const { return port_; }

    /// Empties the caches, which are not kept coherent, for a kernel whose blocks can take that much shared
    /// memory. From `cycle` on, nothing of the past shows.
    void prepare(std::uint64_t shared_taken, std::uint64_t cycle);

    const SharedBanks::View& banks(std::uint64_t cycle) { return banks_.view(cycle); }
    const SharedBanks::Counters& bank_counters() const { return banks_.counters(); }

    /// All but the banks, which are seen through their view.
    void declare(const Scope& scope) const;

private:
    void take_addresses(std::uint64_t cycle);
    BankCost take_banks(const SharedRequest& request, std::uint64_t cycle, bool follows = false);
    Service serve_shared(const ptx::Traffic& traffic, std::uint64_t cycle, SharedUse& use);
    Service serve_once(const SharedRequest& request, std::uint64_t cycle, SharedUse& use);
    Service after_banks(Access access, const BankCost& cost, std::uint64_t cycle) const;
    void leave_banks(std::uint64_t cycle, std::uint64_t conflict_cycles);
    Service serve_looped(const SharedRequest& all, std::uint64_t cycle, SharedUse& use);
    Service serve_asynchronous(const ptx::Traffic& traffic, std::uint64_t cycle, SharedUse& use,
                               GlobalUse& global_use);
    std::uint64_t serve_bulk(const ptx::Traffic& traffic, std::uint64_t cycle);
    Arrival serve_global(const ptx::Traffic& traffic, std::uint64_t cycle, GlobalUse& use);
    /// Returns when the data is there.
    std::uint64_t serve_lines(std::span<const memory::Sectors> lines, Access access, bool cached,
                              std::uint64_t passes, std::uint64_t cycle);
    void count_global(const GlobalUse& one, GlobalUse& use);
    Arrival serve_constant(const GlobalRequest& request, std::uint64_t cycle);

    const Config& config_;
    BankSocket* socket_;
    SharedBanks own_banks_;
    SharedBanks& banks_;
    std::uint64_t banks_free_at_ = 0;
    Port port_;
    memory::Cache l1_;
    memory::Cache constant_cache_;
    std::uint64_t free_at_ = 0;
    unsigned address_cycles_;
    std::uint64_t addresses_taken_at_ = 0;
    BankCycles bank_cycles_;
    std::uint64_t last_conflicted_ = 0;
    std::uint64_t global_requests_ = 0;
    std::uint64_t global_sectors_ = 0;
    std::uint64_t constant_requests_ = 0;
    std::uint64_t constant_passes_ = 0;
};

inline constexpr memory::Cache::Counters l1_counters{{"l1.hits", "sectors", "read from a first-level cache"},
                                                     {"l1.misses", "sectors", "sought there in vain"},
                                                     {"l1.writes", "sectors", "written through it"}};
inline constexpr memory::Cache::Counters constant_counters{
    {"constant.hits", "sectors", "read from a constant cache"},
    {"constant.misses", "sectors", "sought there in vain"}};

}  // namespace slicebank::gpu
