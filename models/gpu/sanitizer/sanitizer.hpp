#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <tuple>
#include <vector>

#include "models/gpu/ptx/state/watcher.hpp"
#include "models/gpu/sanitizer/finding.hpp"
#include "models/gpu/sanitizer/log.hpp"
#include "models/gpu/sanitizer/sites.hpp"
#include "models/gpu/sanitizer/written_memory.hpp"

namespace slicebank::gpu::sanitizer {

class RaceFinder;
struct Verdict;

/// What some blocks have found and written. Those that run side by side each have a draft of their own, so
/// nothing depends on the host's threads.
struct Draft {
    struct Sighting {
        std::uint64_t block;
        Hazard hazard;
    };

    /// Keeps the first of the lowest block for each kind, line and other line.
    void note(const Sighting& sighting);

    std::map<std::tuple<Hazard::Kind, std::uint32_t, std::uint32_t>, Sighting> sightings;
    /// If not, its blocks mark written memory itself.
    bool holds_back = true;
    PendingMarks marks;
    /// The last in which it was used.
    std::uint64_t era = 0;
};

/// Finds what launches do wrong without a fault, on either engine. See docs/sanitizer.md.
class Sanitizer final : public ptx::Inspector {
public:
    /// What is known of a kernel, over all its launches.
    struct Dossier {
        std::vector<Site> sites;
        /// Its blocks may have to wait for their turns, or for each other.
        bool may_wait = false;
        /// Most blocks repeat the intervals of others.
        std::map<Log::Digest, std::shared_ptr<const Verdict>> verdicts;
    };

    Sanitizer();
    ~Sanitizer() override;

    /// Of the launch that has just ended, by kind and line.
    std::vector<Finding> take_findings(const ptx::Launch& launch, ptx::GlobalMemory& contents);

    /// What kernels have allocated and not freed so far, by address.
    std::vector<Finding> leaks() const;

    /// When a kernel goes, since another may take its place.
    void forget_kernels() { dossiers_.clear(); }

    /// Its owner adds the allocations that start unwritten, and tells it of the host's writes.
    WrittenMemory memory;

    std::unique_ptr<ptx::Watcher> watch(ptx::Block& block) override;
    void fork(Apart apart) override;
    void join(bool stands) override;

    // The rest is for its watchers, of which several may call at once.

    /// It is good until `era` changes, or the block ends.
    Draft& draft_for(const ptx::Block& block);
    std::uint64_t era() const { return era_; }

    /// Whether the launch has many blocks under way at once, so that each must save memory.
    bool is_crowded(const Dossier& dossier) const { return is_timed_ || dossier.may_wait; }

    /// Null if it has none.
    std::shared_ptr<const Verdict> verdict_on(const Dossier& dossier, const Log::Digest& digest);
    void keep(Dossier& dossier, const Log::Digest& digest, std::shared_ptr<const Verdict> verdict);

    /// A finder is large, and few blocks need one at a time.
    std::unique_ptr<RaceFinder> borrow_finder();
    void give_back(std::unique_ptr<RaceFinder> finder);

    /// Only a block that runs alone calls these.
    void allocate(std::uint64_t address, std::uint64_t bytes, ptx::Diagnostic leak);
    void release(std::uint64_t address);

private:
    std::mutex mutex_;
    std::map<const ptx::Kernel*, Dossier> dossiers_;
    std::size_t verdict_bytes_ = 0;
    std::vector<std::unique_ptr<RaceFinder>> spare_finders_;
    Draft final_{.holds_back = false};
    std::optional<Apart> apart_;
    bool is_timed_ = false;
    std::uint64_t era_ = 1;
    /// By multiprocessor or host thread, and those in use since the fork.
    std::map<std::size_t, Draft> drafts_;
    std::vector<Draft*> open_drafts_;
    std::map<std::uint64_t, ptx::Diagnostic> heap_;
};

}  // namespace slicebank::gpu::sanitizer
