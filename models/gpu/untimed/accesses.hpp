#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "models/gpu/untimed/journal.hpp"
#include "models/gpu/untimed/ledger.hpp"
#include "models/gpu/untimed/resident.hpp"

namespace slicebank::gpu::untimed {

/// The terms on which a thread runs blocks.
struct Terms {
    /// They run ahead of their turns, and so must do nothing whose order among blocks could show.
    bool is_ahead = false;
    /// How many reductions each may put off.
    std::size_t most_reductions = 0;
    /// Set if other threads run blocks meanwhile.
    Journal* journal = nullptr;
    bool traces = false;
};

/// The fast form of ld, st and atom, for a warp whose lanes stay within one piece of memory. It leaves all
/// else to the instruction's behaviour: faults, warnings, and what must wait for the block's turn.
class Accesses {
public:
    /// Both outlive it.
    Accesses(ptx::GlobalMemory& contents, Ledger& ledger) : contents_(contents), ledger_(ledger) {}

    /// Also forgets where the allocations are.
    void accept(const Terms& terms);
    const Terms& terms() const { return terms_; }

    /// Executes and counts the access for the first few of `members`, and returns how many those are.
    std::size_t serve(Resident& resident, const ptx::Instruction& instruction,
                      std::span<const ptx::Member> members) {
        Job job{*this, resident, instruction, members};
        serve_(job);
        return job.served;
    }

    /// Enters in the journal a store that a behaviour is about to make. Returns false if it must not.
    bool announce(const GlobalRequest& store);

    /// Enters in the journal and the trace what a behaviour has done.
    void note(Resident& resident, const ptx::Traffic& traffic);

private:
    struct Job {
        Accesses& accesses;
        Resident& resident;
        const ptx::Instruction& instruction;
        std::span<const ptx::Member> members;
        std::size_t served = 0;
    };

    /// What all warps need of the instruction, copied to where no store can change it.
    struct Site {
        ptx::Operand base;
        std::uint64_t offset;
        ptx::Space space;
        bool is_counted;
        Purpose purpose;
    };

    /// Addresses that lie in one piece in the host's memory.
    struct Region {
        std::uint64_t start = 0;
        std::uint64_t bytes = 0;
        std::byte* contents = nullptr;
        Journal::Marks* marks = nullptr;
    };

    static void serve_all(Job& job);
    bool serve_warp(Job& job, const Site& site, const ptx::Member& member, Ledger::Entry*& latest);
    /// Where its first lane lies on the host, or null if no bytes move now. Nothing if it must be left
    /// undone.
    std::optional<std::byte*> admit_global(Job& job, const ptx::Member& member, const Pattern& pattern,
                                           std::uint64_t address);
    bool put_off(Job& job, const ptx::Member& member, const Pattern& pattern, std::uint64_t address) const;
    template <class Address>
    void serve_alike(Job& job, const Site& site, Ledger::Entry& pattern, Region region);
    bool mark(const Region& region, const Pattern& pattern, std::uint64_t offset, unsigned warps = 1) const;
    Region& region_of(unsigned site, bool for_writing) {
        return regions_[site % regions_.size()][for_writing ? 1 : 0];
    }
    const Region& region_at(std::uint64_t address, unsigned site, bool for_writing);
    void find_region(Region& region, std::uint64_t address, bool for_writing);
    void note_read(std::uint64_t address, unsigned bytes);

    ptx::GlobalMemory& contents_;
    Ledger& ledger_;
    Terms terms_;
    void (*serve_)(Job&) = nullptr;
    /// Where some instructions last read, and where they last wrote.
    std::array<std::array<Region, 2>, 64> regions_{};
};

}  // namespace slicebank::gpu::untimed
