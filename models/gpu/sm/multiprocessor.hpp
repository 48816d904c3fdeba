#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <boost/circular_buffer.hpp>
#include <boost/container/static_vector.hpp>

#include "models/gpu/ahead/block_runner.hpp"
#include "models/gpu/ahead/known_uses.hpp"
#include "models/gpu/grid.hpp"
#include "models/gpu/sm/block_launcher.hpp"
#include "models/gpu/sm/scheduler.hpp"

namespace slicebank::gpu {

/// Some quanta in which no multiprocessor can see what another does: no answer comes from the second-level
/// cache so soon, and no new block.
struct Window {
    static constexpr unsigned most_quanta = 4;

    std::uint64_t start;
    unsigned quanta;
    /// If not, the device is too quick for that, and they run only in their turns.
    bool side_by_side;
    bool keeps_views;

    std::uint64_t end_of(unsigned quantum) const { return start + (quantum + 1) * quantum_cycles; }
    std::uint64_t end() const { return end_of(quanta - 1); }
};

/// A streaming multiprocessor: resident blocks, their warp schedulers and one load-store unit. The scoreboard
/// holds back each instruction until its operands are there. See docs/gpu.md.
///
/// It takes a window in two parts. In `run_ahead` it touches nothing outside itself, and may be on any
/// thread. Then all multiprocessors `publish`, and take their turns for each quantum.
class Multiprocessor {
public:
    /// Its counters and wires after one cycle.
    struct View {
        struct Issue {
            bool valid = false;
            unsigned warp = 0;
            unsigned line = 0;
        };

        Activity activity;
        SharedBanks::View banks;
        std::array<Issue, max_schedulers> issues;
        unsigned blocks = 0;
        unsigned queued = 0;

        void declare(const Scope& scope, const Config& config) const;
    };

    /// What one of the host's threads keeps warm, whichever multiprocessor it works on.
    struct alignas(64) HostThread {
        explicit HostThread(const Config& config) : catalogue(config) {}

        Catalogue catalogue;
        /// A runner for the next block. It may be null.
        std::unique_ptr<BlockRunner> spare;
        Breakdown breakdown;
        /// By how much each instruction's executions exceed those of the one before. A stretch changes two.
        std::vector<Executions> rises;
        RequestLog requests;
        KnownUses known_uses;

        void begin(const ptx::Kernel& kernel);
        /// Adds to the grid's `breakdown` and `requests`.
        void finish(Grid& grid);
    };

    /// The references outlive it.
    Multiprocessor(const Config& config, unsigned number, ptx::GlobalMemory& contents, memory::Level& l2,
                   BankSocket* banks = nullptr);

    /// Makes ready for a launch whose first blocks start in `cycle`. The references last until `finish`.
    void prepare(Grid& grid, const Ordering& ordering, const Timetable& timetable, std::uint64_t cycle);

    /// Takes the grid's next block as a further resident. Each block that ends is followed by the next.
    void add_block();

    bool has_work_before(std::uint64_t cycle) const;

    /// Clocks the window's cycles, up to the first instruction that is due in its turn.
    void run_ahead(const Window& window, HostThread& thread) noexcept;

    /// Makes the writes and gives the warnings that it has held back.
    void publish();

    /// Sends that quantum's requests to the second-level cache and takes new blocks, and clocks what it could
    /// not clock ahead. Throws a Fault.
    void take_turn(unsigned quantum, HostThread& thread, std::vector<Handover>& handovers);

    /// Prepares the host's caches for that turn.
    void foresee_turn(unsigned quantum) const;

    /// When its blocks so far had ended, with their writes taken.
    std::uint64_t drained_at() const {
        return is_set_up_ ? std::max(active_until_, load_store_.drained_at()) : 0;
    }
    std::uint64_t written_at() const { return is_set_up_ ? load_store_.port().written_at() : 0; }

    std::optional<ptx::Diagnostic> diagnose_running_warp(const std::string& description) const;

    /// Adds to the grid's `shared_use`, and drops any blocks that it still has where they are.
    void finish();

    /// `cycle` lies in the last window. If that kept no views, it is the last cycle.
    View view(std::uint64_t cycle);

    /// The counters that a View does not hold.
    void declare(const Scope& scope) const { load_store_.declare(scope); }

    /// Brings the counts of what was executed up to date. Views and `finish` do so themselves.
    void settle();

    /// All its counters, as far as it has run and settled.
    void declare_counters(const Scope& scope) const;

private:
    struct ResidentBlock {
        /// Null if the block has executed all its instructions at its start.
        std::unique_ptr<BlockRunner> runner;
        std::uint64_t index = 0;
        std::uint64_t started_at = 0;
        std::uint64_t ended_at = 0;
        unsigned warps_left = 0;
        /// At a plain barrier.
        unsigned warps_waiting = 0;
        /// As it ended, it was known that no block would follow it.
        bool is_last = false;
    };

    struct alignas(64) ResidentWarp {
        /// Its stretch from its next instruction on, and the number of the first that is not counted yet.
        const Timing* next = nullptr;
        const Timing* end = nullptr;
        std::uint32_t uncounted = 0;
        std::uint8_t lanes = 0;
        Outcome outcome = Outcome::goes_on;
        ptx::Warp::State state = ptx::Warp::State::exited;
        /// Of its next instruction, which has been executed already if it is due at any time.
        Due due = Due::any_time;
        Scoreboard::Row arrivals = nullptr;
        Scheduler* scheduler = nullptr;
        /// Its first cycle that is not yet counted as an issue or a stall.
        std::uint64_t counted_until = 0;
        ResidentBlock* block = nullptr;
        /// Within the multiprocessor, and within its block.
        std::uint16_t number = 0;
        std::uint16_t index = 0;
    };

    struct Queued {
        ResidentWarp* warp;
        /// Before the cycle in which it joined the queue.
        LoadStoreUnit::BankCycles bank_cycles;
    };

    struct LastIssue {
        std::uint64_t cycle = asleep;
        const ResidentWarp* warp = nullptr;
        std::uint32_t source = 0;
    };

    /// How much it had held back at the end of a quantum.
    struct Mark {
        std::size_t requests = 0;
        std::size_t ended = 0;
    };

    // Issue, in multiprocessor.cpp.
    void run_until(std::uint64_t end);
    void issue(unsigned scheduler, std::uint64_t cycle);
    void issue_several(ResidentWarp& warp, std::uint64_t cycle);
    bool dispatch(ResidentWarp& warp, std::uint64_t cycle, std::uint64_t busy_cycles);
    void compute(ResidentWarp& warp, std::uint64_t cycle);
    void multiply(ResidentWarp& warp, std::uint64_t cycle);
    void access_memory(std::uint64_t cycle);
    void serve_traffic(ResidentWarp& warp, const Timing& timing, std::uint64_t cycle);
    void note_completion(ResidentWarp& warp, const Timing& timing, std::uint64_t served, std::uint64_t cycle);
    void execute(ResidentWarp& warp, std::uint64_t cycle);
    void execute_now(ResidentWarp& warp, std::uint64_t cycle);
    void stop(ResidentWarp& warp, std::uint64_t cycle);
    std::uint64_t fetch(ResidentWarp& warp, std::uint64_t cycle);
    void take(ResidentWarp& warp, Stretch stretch);
    void count_stretch(ResidentWarp& warp);
    void refill(ResidentWarp& warp);
    void resume(ResidentWarp& warp, std::uint64_t cycle);
    /// The wait is charged to the line of `at`.
    void hold(ResidentWarp& warp, const Timing& at, std::uint64_t until, Stall reason);
    LineCycles& cycles_at(const Timing& at) { return line_cycles_[at.source]; }
    /// Those that a copy releases wait for its `completion`.
    void release_barrier(ResidentBlock& block, std::uint64_t cycle, std::uint64_t completion = 0);
    void count_lifetime(const ResidentWarp& warp);
    void retire(ResidentWarp& warp);
    std::span<ResidentWarp> warps_of(const ResidentBlock& block);
    Record& record_of(const ResidentWarp& warp) { return records_[warp.number]; }
    void expect(ResidentWarp& warp, const Timing& timing, Arrival arrival) {
        scoreboard_.expect(warp.arrivals, timing, arrival, load_store_.port());
    }
    SharedUse& shared_use_of(std::uint32_t source);
    std::uint64_t next_issue() const;
    View present_view(std::uint64_t cycle);

    // Windows and blocks, in windows.cpp.
    void set_up();
    void work_on(HostThread& thread);
    void open_window();
    void prefetch() const;
    void clock_until(std::uint64_t end);
    void stop_ahead_of(std::uint64_t cycle);
    void keep_promises();
    Mark mark_of(unsigned quantum) const;
    void hand_over(std::size_t end);
    void start(ResidentBlock& block);

    const Config& config_;
    unsigned number_;
    ptx::GlobalMemory& contents_;
    Grid* grid_ = nullptr;
    const Ordering* ordering_ = nullptr;
    const Timetable* timetable_ = nullptr;
    /// A multiple of four, for `next_event`. Those that the device lacks stay asleep.
    std::vector<Scheduler> schedulers_;
    std::array<LastIssue, max_schedulers> last_issues_;
    std::vector<ResidentBlock> blocks_;
    std::vector<ResidentWarp> warps_;
    /// One for each warp. They keep their room from launch to launch.
    std::vector<Record> records_;
    Scoreboard scoreboard_;
    /// Warps whose memory instruction has issued, in turn for the load-store unit.
    boost::circular_buffer<Queued> queue_;
    std::uint64_t queue_wake_ = asleep;
    ptx::SharedPath* shared_path_;
    LoadStoreUnit load_store_;
    BlockLauncher launcher_;
    ptx::Traffic traffic_;
    /// The copy of `traffic_` has released warps, which go on when it is known when it completes.
    bool has_released_ = false;
    Activity activity_;
    unsigned blocks_running_ = 0;
    std::uint64_t active_until_ = 0;
    /// For each source line, its place in `shared_use_` counted from 1, or 0.
    std::vector<std::uint32_t> shared_lines_;
    std::vector<SharedUse> shared_use_;

    bool is_set_up_ = false;
    Window window_{};
    /// It clocks no cycle from this one on before it has its turn.
    std::uint64_t horizon_ = asleep;
    /// One for each quantum that it has clocked ahead.
    boost::container::static_vector<Mark, Window::most_quanta> marks_;
    std::exception_ptr failure_;
    std::vector<View> views_;
    HostThread* thread_ = nullptr;
    /// Of its breakdown.
    LineCycles* line_cycles_ = nullptr;
    /// Null unless it is taking its turn.
    std::vector<Handover>* handovers_ = nullptr;
    /// Warps that need a register for which there is only a promise.
    std::vector<ResidentWarp*> parked_;
    std::vector<ResidentBlock*> ended_;
    std::size_t handed_over_ = 0;
    /// They have their indices, and start in a later window.
    std::vector<ResidentBlock*> starting_;
    Effects effects_;
};

}  // namespace slicebank::gpu
