#include "models/gpu/sanitizer/written_memory.hpp"

#include <bit>
#include <iterator>
#include <new>

namespace slicebank::gpu::sanitizer {
namespace {

std::uint64_t count_of(std::uint64_t bits) {
    return bits == ~std::uint64_t{0} ? 64 : static_cast<std::uint64_t>(std::popcount(bits));
}

}  // namespace

// The host provides the pages of a large one only as they are used. One word more lets `copy` read ahead.
WrittenMemory::Marks::Marks(std::uint64_t bytes)
    : bytes_(bytes),
      unwritten_(bytes),
      words_(static_cast<std::uint64_t*>(std::calloc(bytes / 64 + 2, sizeof(std::uint64_t))), std::free) {
    if (!words_) throw std::bad_alloc();
}

void WrittenMemory::Marks::set(std::uint64_t index, std::uint64_t bits) {
    unwritten_ -= count_of(bits & ~word(index));
    words_.get()[index] |= bits;
}

void WrittenMemory::Marks::clear(std::uint64_t index, std::uint64_t bits) {
    unwritten_ += count_of(bits & word(index));
    words_.get()[index] &= ~bits;
}

void WrittenMemory::add(std::uint64_t address, std::uint64_t bytes) {
    allocations_.insert_or_assign(address, Marks(bytes));
    ++version_;
}

void WrittenMemory::remove(std::uint64_t address) {
    version_ += allocations_.erase(address);
}

[[gnu::noinline]] WrittenMemory::Range WrittenMemory::range_at(std::uint64_t address) {
    const auto after = allocations_.upper_bound(address);
    std::uint64_t start = 0;
    if (after != allocations_.begin()) {
        auto& [first, marks] = *std::prev(after);
        if (address - first < marks.bytes_) return {first, marks.bytes_, &marks};
        start = first + marks.bytes_;
    }
    return {start, (after == allocations_.end() ? ~std::uint64_t{0} : after->first) - start};
}

void WrittenMemory::write(std::uint64_t address, std::uint64_t bytes) {
    const Range range = range_at(address);
    if (range.marks == nullptr || range.marks->is_complete()) return;
    Marks& marks = *range.marks;
    const std::uint64_t offset = address - range.start;
    if (offset == 0 && bytes >= range.bytes) {
        marks.unwritten_ = 0;
        return marks.words_.reset();
    }
    for_each_word(offset, std::min(bytes, range.bytes - offset),
                  [&](std::uint64_t index, std::uint64_t bits) { marks.set(index, bits); });
}

bool WrittenMemory::copy(std::uint64_t to, std::uint64_t from, std::uint64_t bytes) {
    const Range source = range_at(from);
    const Range target = range_at(to);
    if (source.marks == nullptr || source.marks->is_complete() || target.marks == nullptr) {
        write(to, bytes);
        return false;
    }
    Marks& marks = *target.marks;
    if (!marks.words_) {
        marks = Marks(target.bytes);
        for_each_word(0, target.bytes,
                      [&](std::uint64_t index, std::uint64_t bits) { marks.set(index, bits); });
    }
    std::uint64_t next = from - source.start;
    std::uint64_t lost = 0;
    bytes = std::min({bytes, source.bytes - next, target.bytes - (to - target.start)});
    for_each_word(to - target.start, bytes, [&](std::uint64_t index, std::uint64_t bits) {
        const std::uint64_t ahead = source.marks->word(next / 64 + 1) << 1U << (63 - next % 64);
        const std::uint64_t written = (source.marks->word(next / 64) >> next % 64 | ahead)
                                      << std::countr_zero(bits);
        lost |= marks.word(index) & bits & ~written;
        marks.clear(index, bits & ~written);
        marks.set(index, bits & written);
        next += count_of(bits);
    });
    return lost != 0;
}

std::uint64_t PendingMarks::word(const WrittenMemory::Marks& marks, std::uint64_t index) {
    for (; indexed_ < entries_.size(); ++indexed_) {
        const Entry& entry = entries_[indexed_];
        words_[entry.marks][entry.index] |= entry.bits;
    }
    const auto& words = words_[&marks];
    const auto found = words.find(index);
    return found == words.end() ? 0 : found->second;
}

void PendingMarks::commit() const {
    for (const auto& [marks, index, bits] : entries_) marks->set(index, bits);
}

void PendingMarks::clear() {
    entries_.clear();
    if (!words_.empty()) words_.clear();
    indexed_ = 0;
}

}  // namespace slicebank::gpu::sanitizer
