#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "models/gpu/ptx/state/block.hpp"
#include "models/gpu/sanitizer/race_finder.hpp"
#include "models/gpu/sanitizer/sanitizer.hpp"

namespace slicebank::gpu::sanitizer {

/// Checks a block's accesses to global memory as they come. Those to shared memory it only logs, and has
/// judged at the end of their interval.
class BlockWatcher final : public ptx::Watcher {
public:
    /// All three outlive it.
    BlockWatcher(Sanitizer& sanitizer, Sanitizer::Dossier& dossier, ptx::Block& block);

    void start(std::uint64_t block) override;
    void meet_all() override;
    void fail() override { judge_part(); }

    void access(const ptx::Instruction& instruction, std::span<const ptx::Member> members) override;
    void access(const ptx::Execution& execution, unsigned lane, ptx::Space space, Access access,
                ptx::Traffic::Range range) override;
    void read_rows(const ptx::Execution& execution, std::span<const std::uint32_t> offsets) override;

    void meet(const ptx::Warp& warp, LaneMask lanes, bool orders_stores) override;
    void arrive(const ptx::Warp& warp, std::uint32_t barrier) override;
    void pass(const ptx::Warp& warp, std::uint32_t barrier) override;
    void arrive_in_phase(const ptx::Execution& execution, unsigned lane, std::uint32_t barrier) override;
    void end_phase(std::uint32_t barrier) override;
    void pass_phase(const ptx::Execution& execution, LaneMask lanes, std::uint32_t barrier,
                    const ptx::PhaseInFlight& copies) override;
    void finish_copy(const ptx::Warp& warp, LaneMask lanes, const ptx::LaneCopies& copy) override;
    void overtake_copy(const ptx::Execution& execution, unsigned lane, Access access,
                       std::uint32_t offset) override;

    void allocate(const ptx::Execution& execution, unsigned lane, std::uint64_t address,
                  std::uint64_t bytes) override;
    void release(std::uint64_t address) override { sanitizer_.release(address); }

private:
    using Addresses = ptx::Row<std::uint64_t>;

    struct Job {
        BlockWatcher& watcher;
        const ptx::Instruction& instruction;
        std::span<const ptx::Member> members;
    };

    /// A warp's access to global memory.
    struct Request {
        const ptx::Instruction& instruction;
        unsigned warp;
        Access access;
        unsigned bytes;
    };

    struct KnownVerdict {
        Log::Digest digest{};
        std::shared_ptr<const Verdict> verdict;
    };

    static void take_all(Job& job);
    void note(const Hazard& hazard) { draft().note({index_, hazard}); }
    Draft& draft();

    void take_shared(const ptx::Instruction& instruction, const ptx::Warp& warp, LaneMask lanes);
    std::size_t events_of_whole_interval() const;
    void clear_log();
    Event& log(const Event& event);
    void log(const Event& event, const Words& offsets);
    void log_landing(const ptx::LaneCopies& copy, unsigned warp, LaneMask lanes, std::uint32_t barrier);
    void look_for_copies(const Event& store);
    void note_overtaking(const Hazard::Party& own, std::uint32_t offset);
    void judge_part();
    std::shared_ptr<const Verdict> judge_whole();
    std::unique_ptr<RaceFinder> begin_finder() const;
    void find_overruns(Verdict& verdict) const;

    void take_global(const Request& request, LaneMask lanes, const Addresses& addresses);

    // In global_accesses.cpp.
    /// For lanes whose bytes follow each other. Returns false if they must be taken singly.
    bool take_dense(const Request& request, std::uint64_t offset, unsigned lanes,
                    WrittenMemory::Marks& marks);
    void take_singly(const Request& request, LaneMask lanes, const Addresses& addresses,
                     const WrittenMemory::Range& range);
    void check_elements(const Request& request, unsigned lane, std::uint64_t offset,
                        const WrittenMemory::Range& range);
    void mark(WrittenMemory::Marks& marks, std::uint64_t offset, std::uint64_t bytes);
    std::uint64_t unmarked(const WrittenMemory::Marks& marks, std::uint64_t index, std::uint64_t bits);
    /// The bytes are aligned, and at most 16.
    bool has_any_marks(const WrittenMemory::Marks& marks, std::uint64_t offset, unsigned bytes);
    void note_unwritten(const Hazard::Party& own, std::uint64_t offset, const WrittenMemory::Range& range);

    Sanitizer& sanitizer_;
    Sanitizer::Dossier& dossier_;
    ptx::Block& block_;
    void (*take_all_)(Job&);
    std::uint64_t index_ = 0;
    Draft* draft_ = nullptr;
    std::uint64_t draft_era_ = 0;

    Log log_;
    /// A longer interval is judged in parts, which takes longer.
    std::size_t most_events_ = 0;
    /// For each warp, the rows that some of its registers last gave, from 1.
    std::vector<std::array<std::uint32_t, 4>> recent_rows_;
    /// A bit for each warp that has logged something since it last met whole: at a barrier, and at all.
    std::uint64_t since_barrier_ = 0;
    std::uint64_t since_shuffle_ = 0;
    /// Set while an interval is judged in parts.
    std::unique_ptr<RaceFinder> finder_;
    std::array<KnownVerdict, 16> known_;

    /// Where some instructions last went.
    std::array<WrittenMemory::Range, 16> ranges_{};
    std::uint64_t ranges_version_ = 0;
    /// The lines at which this block has read what was unwritten.
    std::vector<std::uint32_t> unwritten_lines_;
};

}  // namespace slicebank::gpu::sanitizer
