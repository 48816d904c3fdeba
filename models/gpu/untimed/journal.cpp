#include "models/gpu/untimed/journal.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace slicebank::gpu::untimed {

std::shared_ptr<void> untouched_pages(std::size_t bytes) {
    void* const pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    return {pages, [bytes](void* start) { munmap(start, bytes); }};
}

void Claims::begin(unsigned store_bytes) {
    grain_shift = static_cast<unsigned>(std::countr_zero(std::min(store_bytes, 4U)));
    watches_all = true;
    watched.clear();
}

const SparseArray<std::uint64_t>& Claims::written_in(const Key& key) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = written_.try_emplace(key, key.second);
    if (is_new) words_ += key.second;
    return entry->second;
}

bool Claims::is_bulky() const {
    constexpr std::size_t most_words = 1U << 20U;
    constexpr std::size_t most_allocations = 4096;
    return words_ > most_words || written_.size() > most_allocations;
}

void Claims::drop() {
    written_.clear();
    words_ = 0;
}

[[gnu::noinline]] Journal::Marks* Journal::marks_in(const ptx::GlobalMemory::Allocation& allocation,
                                                    bool for_writing) {
    if (for_writing) {
        written_.insert(allocation.address);
    } else if (!claims_.watches_all && !claims_.watched.contains(allocation.address)) {
        read_unmarked_.insert(allocation.address);
        return nullptr;
    }
    const Claims::Key key{allocation.address, (allocation.bytes.size() >> claims_.grain_shift) / 64 + 1};
    auto found = marks_.find(key);
    if (found == marks_.end())
        found =
            marks_.emplace(key, Marks{SparseArray<Marks::Word>(key.second), &claims_.written_in(key)}).first;
    return &found->second;
}

/// Later blocks mostly go on from there.
[[gnu::always_inline]] inline void Journal::Marks::prefetch_after(std::uint64_t grain) const {
    const auto line_after = [](const auto& word, std::uintptr_t lines) {
        return std::bit_cast<const void*>(std::bit_cast<std::uintptr_t>(&word) + 64 * lines);
    };
    __builtin_prefetch(line_after((*claimed)[grain / 64], 2), 1);
    __builtin_prefetch(line_after(words[grain / 64], 4), 1);
}

[[gnu::noinline]] void Journal::list(Marks& marks, std::size_t index) {
    touched_.push_back({&marks, index});
}

// A grain is claimed before it is written, so no two logs overlap, and each holds the true old bytes.
[[gnu::noinline]] bool Journal::write(Marks& marks, std::uint64_t offset, unsigned bytes, std::byte* place) {
    bool is_first = false;
    for_each_word(offset, bytes, [&](std::size_t index, std::uint64_t bits) {
        Marks::Word& word = touch(marks, index);
        const std::uint64_t fresh = bits & ~word.written;
        if (fresh == 0) return;
        is_first = true;
        word.written |= fresh;
        const std::atomic_ref claimed((*marks.claimed)[index]);
        has_failed_ |= (claimed.fetch_or(fresh, std::memory_order_relaxed) & fresh) != 0;
    });
    if (!is_first) return !has_failed_;
    marks.prefetch_after(offset >> claims_.grain_shift);
    const Entry entry{place, bytes};
    has_failed_ |= logged_ + bytes + sizeof entry > most_bytes;
    if (has_failed_) return false;
    // The log outgrows the host's nearer caches, and stores that miss would hold up all that follow.
    constexpr std::size_t lead = 4096;
    for (std::size_t ahead = logged_ + lead;
         ahead < std::min(logged_ + lead + bytes + sizeof entry, most_bytes); ahead += 64)
        __builtin_prefetch(&log_[ahead], 1);
    std::memcpy(&log_[logged_], place, bytes);
    std::memcpy(&log_[logged_ + bytes], &entry, sizeof entry);
    logged_ += bytes + sizeof entry;
    return true;
}

bool Journal::has_raced() const {
    return std::ranges::any_of(touched_, [](const Touched& touched) {
        const Marks::Word& word = touched.marks->words[touched.index];
        return (word.read & ~word.written & (*touched.marks->claimed)[touched.index]) != 0;
    });
}

void Journal::undo() {
    while (logged_ != 0) {
        Entry entry{};
        std::memcpy(&entry, &log_[logged_ - sizeof entry], sizeof entry);
        logged_ -= entry.bytes + sizeof entry;
        std::memcpy(entry.place, &log_[logged_], entry.bytes);
    }
}

void Journal::clear() {
    for (const auto& [marks, index] : touched_) {
        if (std::exchange(marks->words[index], {}).written != 0)
            std::atomic_ref((*marks->claimed)[index]).store(0, std::memory_order_relaxed);
    }
    touched_.clear();
    logged_ = charged_ = 0;
    has_failed_ = false;
    written_.clear();
    read_unmarked_.clear();
}

}  // namespace slicebank::gpu::untimed
