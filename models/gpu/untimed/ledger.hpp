#pragma once

#include <cstdint>
#include <vector>

#include "models/gpu/grid.hpp"
#include "models/gpu/untimed/patterns.hpp"
#include "models/gpu/untimed/untimed_gpu.hpp"

namespace slicebank::gpu::untimed {

/// What one thread has counted since it last reported. A pattern of addresses goes through the banks or the
/// coalescer once, when it leaves the ledger, and counts as often as it was used.
class Ledger {
public:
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
    Pattern& pattern_of(const Lanes<Address>& addresses, LaneMask lanes, std::uint64_t address,
                        const Purpose& purpose, Pattern* likely = nullptr) {
        const Address first = addresses[lowest_lane(lanes)];
        const auto phase = static_cast<std::uint32_t>(address) & phase_mask(purpose.space);
        const std::uint64_t code = purpose.code();
        // An irregular pattern has lost the upper bits of its offsets, so regular addresses could seem to
        // fit.
        const auto fits = [&](const Pattern& pattern) {
            return pattern.is_regular && pattern.phase == phase && pattern.lanes == lanes &&
                   pattern.code == code && pattern.fits(addresses, first);
        };
        if (likely != nullptr && fits(*likely)) return *likely;

        const unsigned last = warp_size - 1 - static_cast<unsigned>(std::countl_zero(lanes));
        const unsigned second = lowest_lane((lanes & (lanes - 1)) | 1U << last);
        const std::uint64_t spread =
            std::uint64_t{addresses[second] - first} << 32U ^ (addresses[last] - first);
        const std::uint64_t hash = code * 0x9e37'79b9'7f4a'7c15 + spread * 0xd6e8'feb8'6659'fd93 +
                                   (std::uint64_t{phase} << 32U | lanes) * 0xc2b2'ae3d'27d4'eb4f;
        Pattern& pattern = patterns_[hash >> (64 - pattern_bits)];
        if (fits(pattern)) return pattern;
        if (pattern.uses != 0) retire(pattern);
        pattern.purpose = purpose;
        pattern.lanes = lanes;
        pattern.code = code;
        pattern.phase = phase;
        pattern.learn(addresses, first);
        return pattern;
    }

    /// The bits of a first address that make its phase.
    std::uint32_t phase_mask(ptx::Space space) const {
        if (space == ptx::Space::shared) return bank_phase_mask_;
        return space == ptx::Space::generic ? 0 : memory::sector_bytes - 1;
    }

    /// A request of a regular pattern.
    void count(Pattern& pattern, std::uint64_t address) {
        pattern.least_address = pattern.uses++ == 0 ? address : std::min(pattern.least_address, address);
        if (!pattern.is_listed) list(pattern);
        if (pattern.purpose.space != ptx::Space::shared) return;
        const std::uint64_t row = address >> bank_phase_bits_;
        if (row >= pattern.uses_by_row.size()) [[unlikely]]
            add_rows(pattern, row);
        ++pattern.uses_by_row[row];
    }

    std::uint64_t warp_instructions() const { return warp_instructions_; }

    /// Both leave it empty.
    void report(UntimedCounts& counts, Grid& grid);
    void discard();

private:
    static constexpr unsigned pattern_bits = 10;

    void list(Pattern& pattern);
    static void add_rows(Pattern& pattern, std::uint64_t last);
    void retire(Pattern& pattern);
    /// Logs that many uses, of which `least` has the least address.
    void log_rows(Pattern& pattern, const SharedRequest& least, std::uint64_t uses);
    void count_global(std::uint32_t source, unsigned sectors, unsigned ideal, std::uint64_t times);
    void count_shared(const SharedRequest& request, ptx::AtomicForm form, std::uint32_t source,
                      std::uint64_t times);
    void count_passes(const SharedRequest& request, SharedUse& use, std::uint64_t times);

    const Config& config_;
    std::uint32_t bank_phase_mask_;
    unsigned bank_phase_bits_;
    UntimedCounts counts_;
    std::uint64_t warp_instructions_ = 0;
    Breakdown breakdown_;
    RequestLog requests_;
    std::vector<Pattern> patterns_;
    /// Those that may have uses.
    std::vector<Pattern*> listed_;
    /// By source line, and the lines that have any.
    std::vector<SharedUse> uses_;
    std::vector<std::uint32_t> lines_used_;
};

}  // namespace slicebank::gpu::untimed
