#include "models/gpu/sanitizer/sanitizer.hpp"

#include <algorithm>
#include <functional>
#include <thread>
#include <utility>

#include "models/gpu/ptx/semantics/atomics.hpp"
#include "models/gpu/sanitizer/block_watcher.hpp"

namespace slicebank::gpu::sanitizer {
namespace {

bool may_wait(const ptx::Kernel& kernel) {
    const auto waits = [](const ptx::Instruction& instruction) {
        if (instruction.role == ptx::Role::call || instruction.reference.space == ptx::Space::shared)
            return false;
        return instruction.role == ptx::Role::update ? ptx::uses_old_value(instruction) : instruction.polls;
    };
    return std::ranges::any_of(kernel.routines, [&](const ptx::Routine& routine) {
        return std::ranges::any_of(routine.instructions, waits);
    });
}

}  // namespace

void Draft::note(const Sighting& sighting) {
    const Hazard& hazard = sighting.hazard;
    const std::uint32_t other = hazard.other.instruction == nullptr ? 0 : hazard.other.instruction->source;
    Sighting& kept =
        sightings.try_emplace({hazard.kind, hazard.own.instruction->source, other}, sighting).first->second;
    if (sighting.block < kept.block) kept = sighting;
}

Sanitizer::Sanitizer() = default;
Sanitizer::~Sanitizer() = default;

std::vector<Finding> Sanitizer::take_findings(const ptx::Launch& launch, ptx::GlobalMemory& contents) {
    is_timed_ = false;
    std::vector<Finding> findings;
    for (const auto& [key, sighting] : std::exchange(final_.sightings, {}))
        findings.push_back(finding_of(sighting.hazard, launch, sighting.block, contents));
    return findings;
}

std::vector<Finding> Sanitizer::leaks() const {
    std::vector<Finding> findings;
    findings.reserve(heap_.size());
    for (const auto& [address, leak] : heap_) findings.push_back({Finding::Kind::leak, leak});
    return findings;
}

std::unique_ptr<ptx::Watcher> Sanitizer::watch(ptx::Block& block) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = dossiers_.try_emplace(block.launch.kernel);
    if (is_new) entry->second = {sites_of(*block.launch.kernel), may_wait(*block.launch.kernel)};
    return std::make_unique<BlockWatcher>(*this, entry->second, block);
}

void Sanitizer::fork(Apart apart) {
    apart_ = apart;
    is_timed_ |= apart == Apart::multiprocessors;
    ++era_;
}

void Sanitizer::join(bool stands) {
    for (Draft* const draft : open_drafts_) {
        if (stands) {
            draft->marks.commit();
            for (const auto& [key, sighting] : draft->sightings) final_.note(sighting);
        }
        draft->marks.clear();
        draft->sightings.clear();
    }
    open_drafts_.clear();
    apart_.reset();
    ++era_;
}

Draft& Sanitizer::draft_for(const ptx::Block& block) {
    if (!apart_) return final_;
    const std::size_t party = apart_ == Apart::multiprocessors
                                  ? block.placement.multiprocessor
                                  : std::hash<std::thread::id>{}(std::this_thread::get_id());
    const std::scoped_lock lock(mutex_);
    Draft& draft = drafts_[party];
    if (std::exchange(draft.era, era_) != era_) open_drafts_.push_back(&draft);
    return draft;
}

std::shared_ptr<const Verdict> Sanitizer::verdict_on(const Dossier& dossier, const Log::Digest& digest) {
    const std::scoped_lock lock(mutex_);
    const auto found = dossier.verdicts.find(digest);
    return found == dossier.verdicts.end() ? nullptr : found->second;
}

void Sanitizer::keep(Dossier& dossier, const Log::Digest& digest, std::shared_ptr<const Verdict> verdict) {
    constexpr std::size_t most_bytes = 4U << 20U;
    constexpr std::size_t bytes_of_entry = 160;
    const std::scoped_lock lock(mutex_);
    if (verdict_bytes_ > most_bytes) {
        for (auto& [kernel, each] : dossiers_) each.verdicts.clear();
        verdict_bytes_ = 0;
    }
    verdict_bytes_ += bytes_of_entry + verdict->hazards.size() * sizeof(Hazard) +
                      verdict->comparisons.size() * sizeof(Verdict::Comparison);
    dossier.verdicts[digest] = std::move(verdict);
}

std::unique_ptr<RaceFinder> Sanitizer::borrow_finder() {
    const std::scoped_lock lock(mutex_);
    if (spare_finders_.empty()) return std::make_unique<RaceFinder>();
    std::unique_ptr<RaceFinder> finder = std::move(spare_finders_.back());
    spare_finders_.pop_back();
    return finder;
}

void Sanitizer::give_back(std::unique_ptr<RaceFinder> finder) {
    const std::scoped_lock lock(mutex_);
    spare_finders_.push_back(std::move(finder));
}

void Sanitizer::allocate(std::uint64_t address, std::uint64_t bytes, ptx::Diagnostic leak) {
    memory.add(address, bytes);
    heap_.insert_or_assign(address, std::move(leak));
}

void Sanitizer::release(std::uint64_t address) {
    if (heap_.erase(address) != 0) memory.remove(address);
}

}  // namespace slicebank::gpu::sanitizer
