#pragma once

#include <cstdint>
#include <vector>

#include "models/gpu/grid.hpp"
#include "models/gpu/patterns/request.hpp"
#include "models/gpu/untimed/untimed_gpu.hpp"

namespace slicebank::gpu::untimed {

using patterns::Pattern;
using patterns::Purpose;

/// What one thread has counted since it last reported. A pattern of addresses goes through the banks or the
/// coalescer once, when it leaves the ledger, and counts as often as it was used.
class Ledger {
public:
    struct Entry : Pattern {
        bool is_listed = false;
        /// Its requests that are not yet counted, and the least of their first addresses.
        std::uint64_t uses = 0;
        std::uint64_t least_address = 0;
        /// In shared memory: those requests, by how many whole phases lie below their first address.
        std::vector<std::uint64_t> uses_by_row;
    };

    explicit Ledger(const Config& config);

    /// Before it counts for a kernel.
    void cover(const ptx::Kernel& kernel) {
        if (breakdown_.instructions.empty()) breakdown_.cover(kernel);
    }

    /// Of that many warps, `executing` had a true guard in some of their lanes, and `lanes` in all.
    void count(const ptx::Instruction& instruction, std::uint64_t warps, std::uint64_t executing,
               std::uint64_t lanes) {
        warp_instructions_ += (instruction.predicated ? executing : warps) * instruction.weight;
        breakdown_.instructions[instruction.number].add(warps, executing, lanes);
    }

    /// What an instruction's behaviour has touched. The reference form takes each request by itself.
    void count(const ptx::Traffic& traffic, std::uint32_t source, bool in_reference_form);

    /// The pattern of a request whose first lane is at `address`, and whose others lie from there as in
    /// `addresses`. It is good until the next call. `likely` is null, or an earlier one.
    template <class Address>
    Entry& pattern_of(const Lanes<Address>& addresses, LaneMask lanes, std::uint64_t address,
                      const Purpose& purpose, Entry* likely = nullptr) {
        const patterns::Sought<Address> request{
            addresses, lanes, static_cast<std::uint32_t>(address) & phase_mask(purpose.space), purpose};
        if (likely != nullptr && likely->is_of(request)) return *likely;
        Entry& pattern = patterns_[request.hash() >> (64 - pattern_bits)];
        if (pattern.is_of(request)) return pattern;
        if (pattern.uses != 0) retire(pattern);
        pattern.learn(request);
        return pattern;
    }

    std::uint32_t phase_mask(ptx::Space space) const { return phase_masks_.of(space); }

    /// A request of a regular pattern.
    void count(Entry& pattern, std::uint64_t address) {
        pattern.least_address = pattern.uses++ == 0 ? address : std::min(pattern.least_address, address);
        if (!pattern.is_listed) list(pattern);
        if (pattern.purpose.space != ptx::Space::shared) return;
        const std::uint64_t row = address >> bank_phase_bits_;
        if (row >= pattern.uses_by_row.size()) [[unlikely]]
            add_rows(pattern, row);
        ++pattern.uses_by_row[row];
    }

    std::uint64_t warp_instructions() const { return warp_instructions_; }

    /// The part of `report` that touches nothing outside it.
    void retire_all();

    /// Both leave it empty.
    void report(UntimedCounts& counts, Grid& grid);
    void discard();

private:
    static constexpr unsigned pattern_bits = 10;

    void list(Entry& pattern);
    static void add_rows(Entry& pattern, std::uint64_t last);
    void retire(Entry& pattern);
    /// Logs that many uses, of which `least` has the least address.
    void log_rows(Entry& pattern, const SharedRequest& least, std::uint64_t uses);
    void count_global(std::uint32_t source, unsigned sectors, unsigned ideal, std::uint64_t times);
    void count_shared(const SharedRequest& request, ptx::AtomicForm form, std::uint32_t source,
                      std::uint64_t times);
    void count_passes(const SharedRequest& request, SharedUse& use, std::uint64_t times);

    const Config& config_;
    patterns::PhaseMasks<memory::sector_bytes> phase_masks_;
    unsigned bank_phase_bits_;
    UntimedCounts counts_;
    std::uint64_t warp_instructions_ = 0;
    Breakdown breakdown_;
    RequestLog requests_;
    std::vector<Entry> patterns_;
    /// Those that may have uses.
    std::vector<Entry*> listed_;
    /// By source line, and the lines that have any.
    std::vector<SharedUse> uses_;
    std::vector<std::uint32_t> lines_used_;
};

}  // namespace slicebank::gpu::untimed
