#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "models/core/declare/design.hpp"
#include "models/gpu/banks/rules.hpp"
#include "models/gpu/banks/tally.hpp"
#include "models/gpu/banks/wavefronts.hpp"

namespace slicebank::gpu {

inline constexpr Counter shared_requests{"shared.requests", "requests",
                                         "warp-wide accesses to shared memory"};
inline constexpr Counter shared_wavefronts{"shared.wavefronts", "passes", "passes through the banks"};
inline constexpr Counter shared_ideal{"shared.ideal", "passes", "the passes needed if no lanes conflicted"};
inline constexpr Counter shared_excessive{"shared.excessive", "passes", "the passes that conflicts added"};
inline constexpr Counter shared_bank_accesses{"shared.bank_accesses", "rows",
                                              "reads and writes of single banks, summed over the banks"};
inline constexpr Counter shared_bytes{"shared.bytes", "bytes", "moved between lanes and shared memory"};
inline constexpr Counter shared_assumed{
    "shared.assumed", "requests", "requests whose cost rests on an assumed rule, such as most GPUs' atomics"};

struct BankTiming {
    unsigned pass_cycles = 1;
    /// An atomic's pass reads, changes and writes.
    unsigned atomic_pass_cycles = 2;

    unsigned cycles_a_pass(Access access) const {
        return access == Access::atomic ? atomic_pass_cycles : pass_cycles;
    }
};

/// The banks of one multiprocessor. They take one request at a time, and serve one wavefront per pass.
class SharedBanks {
public:
    /// A request is counted whole when it starts.
    struct Counters {
        std::uint64_t requests = 0;
        std::uint64_t wavefronts = 0;
        std::uint64_t ideal = 0;
        std::uint64_t excessive = 0;
        std::uint64_t bytes = 0;
        std::uint64_t assumed = 0;
        BankTotals accesses;

        /// Counts a request, and returns what it costs.
        BankCost add(const SharedRequest& request, const BankLayout& layout);
        /// Counts all but the `accesses` of one whose cost is known.
        void add(const SharedRequest& request, const BankCost& cost, bool is_assumed);
        /// Counts that many times all that `other` holds.
        void add(const Counters& other, std::uint64_t times = 1);

        void declare(const Scope& scope) const;
    };

    /// A request with what it adds to the counters, which a move by whole rows does not change.
    struct Counted {
        Counted() = default;
        Counted(const SharedRequest& asked, const BankLayout& layout);

        SharedRequest request;
        BankCost cost;
        unsigned passes = 0;
        unsigned accesses = 0;
        bool is_assumed = false;
        std::array<std::uint8_t, max_banks> by_bank{};
    };

    struct Wires {
        /// Counts a request's passes from 1; 0 when idle.
        unsigned pass = 0;
        Wavefront wavefront;

        void declare(const Scope& scope, const BankLayout& layout) const;
    };

    /// All that can be seen from outside: counters and wires. A plain value, so that it can be kept.
    struct View {
        Counters counters;
        Wires wires;

        void declare(const Scope& scope, const BankLayout& layout) const {
            counters.declare(scope);
            wires.declare(scope, layout);
        }

        /// How often each bank was read or written; zero past the last.
        std::span<const std::uint64_t> accesses_by_bank() const { return counters.accesses.by_bank; }
    };

    /// Throws an Error for a layout out of range, or a pass of no cycles.
    SharedBanks(BankLayout layout, BankTiming timing);

    /// The first cycle in which another request can start.
    std::uint64_t free_at() const { return free_at_; }

    /// Takes a request whose first pass is in `cycle`, which is not before `free_at()`, and counts it.
    BankCost start(const SharedRequest& request, std::uint64_t cycle);

    /// Likewise one that was counted before, and now lies whole rows further on. Returns it as it is now.
    const SharedRequest& start(const Counted& counted, std::uint32_t moved_by, std::uint64_t cycle);

    /// Likewise a request that comes straight after the last.
    BankCost follow(const SharedRequest& request);

    const Counters& counters() const { return view_.counters; }

    /// With the wires as they are in `cycle`, which is not before the last start. Cheap when idle.
    const View& view(std::uint64_t cycle);

private:
    struct Started {
        SharedRequest request;
        std::uint64_t cycle;
    };

    /// The last that was started, and those that follow it.
    std::vector<Started> started_;
    BankLayout layout_;
    BankTiming timing_;
    std::uint64_t free_at_ = 0;
    View view_;
    // Played out only when someone looks at the wires.
    std::vector<Wavefront> wavefronts_;
    const Started* played_out_ = nullptr;
};

}  // namespace slicebank::gpu
