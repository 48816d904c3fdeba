#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "models/core/logic.hpp"

namespace slicebank::gpu::sanitizer {

/// Which bytes of some allocations have been written. All other addresses count as written.
class WrittenMemory {
public:
    /// One allocation's marks: a bit for each byte.
    class Marks {
    public:
        explicit Marks(std::uint64_t bytes);

        bool is_complete() const { return unwritten_ == 0; }
        std::uint64_t word(std::uint64_t index) const { return words_.get()[index]; }
        void set(std::uint64_t index, std::uint64_t bits);
        void clear(std::uint64_t index, std::uint64_t bits);

    private:
        friend class WrittenMemory;

        std::uint64_t bytes_;
        std::uint64_t unwritten_;
        /// Null if one write has covered all.
        std::unique_ptr<std::uint64_t, void (*)(void*)> words_;
    };

    /// An allocation, or without marks what lies between two.
    struct Range {
        std::uint64_t start = 0;
        std::uint64_t bytes = 0;
        Marks* marks = nullptr;
    };

    /// Calls `visit(index, bits)` for each word that holds marks of those bytes.
    template <class Visit>
    static void for_each_word(std::uint64_t offset, std::uint64_t bytes, Visit visit) {
        for (const std::uint64_t end = offset + bytes; offset < end; offset += 64 - offset % 64)
            visit(offset / 64, low_bits(static_cast<unsigned>(std::min<std::uint64_t>(end - offset, 64)))
                                   << offset % 64);
    }

    void add(std::uint64_t address, std::uint64_t bytes);
    void remove(std::uint64_t address);

    /// It is good until `version` changes. Several threads may ask at once.
    Range range_at(std::uint64_t address);
    std::uint64_t version() const { return version_; }

    void write(std::uint64_t address, std::uint64_t bytes);
    /// The target becomes as written as the source is. Returns whether any of it has lost its mark.
    bool copy(std::uint64_t to, std::uint64_t from, std::uint64_t bytes);

private:
    std::map<std::uint64_t, Marks> allocations_;
    std::uint64_t version_ = 0;
};

/// Marks that only their maker sees yet.
class PendingMarks {
public:
    void set(WrittenMemory::Marks& marks, std::uint64_t index, std::uint64_t bits) {
        if (entries_.size() > indexed_ && entries_.back().marks == &marks && entries_.back().index == index) {
            entries_.back().bits |= bits;
        } else {
            entries_.push_back({&marks, index, bits});
        }
    }

    std::uint64_t word(const WrittenMemory::Marks& marks, std::uint64_t index);

    void commit() const;
    void clear();

private:
    struct Entry {
        WrittenMemory::Marks* marks;
        std::uint64_t index;
        std::uint64_t bits;
    };

    std::vector<Entry> entries_;
    /// Few kernels read what they have just written for the first time, so this is made only then.
    std::unordered_map<const WrittenMemory::Marks*, std::unordered_map<std::uint64_t, std::uint64_t>> words_;
    std::size_t indexed_ = 0;
};

}  // namespace slicebank::gpu::sanitizer
