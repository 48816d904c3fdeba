// Threads write global memory in place, in the hope that their blocks do not race. These find out whether
// they did, and can take all writes back.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include "models/gpu/ptx/state/global_memory.hpp"

namespace slicebank::gpu::untimed {

/// Zeroed memory, whose pages the host provides only when they are used. calloc may clear them all at once.
std::shared_ptr<void> untouched_pages(std::size_t bytes);

template <class T>
class SparseArray {
public:
    explicit SparseArray(std::size_t size) : pages_(untouched_pages(size * sizeof(T))) {}

    T& operator[](std::size_t index) const { return static_cast<T*>(pages_.get())[index]; }

private:
    std::shared_ptr<void> pages_;
};

/// What all threads' journals share. Memory is marked in grains of 1, 2 or 4 bytes, with a bit for each.
class Claims {
public:
    /// An allocation's address, and the words that hold its bits.
    using Key = std::pair<std::uint64_t, std::size_t>;

    /// For a launch whose smallest store has that many bytes.
    void begin(unsigned store_bytes);

    /// The grains that any thread has written. Threads may ask at once.
    const SparseArray<std::uint64_t>& written_in(const Key& key);

    /// Whether its bits take so much room that they are better dropped, with the journals' own.
    bool is_bulky() const;
    void drop();

    unsigned grain_shift = 0;
    /// Reads are marked in all allocations at first, and then in those that have been written.
    bool watches_all = true;
    std::set<std::uint64_t> watched;

private:
    std::mutex mutex_;
    std::map<Key, SparseArray<std::uint64_t>> written_;
    std::size_t words_ = 0;
};

/// What one thread has read and written in a batch of blocks. Aligned so as to share no line with another's.
class alignas(64) Journal {
public:
    /// Its bits for one allocation.
    struct Marks {
        struct Word {
            std::uint64_t read;
            std::uint64_t written;
        };

        SparseArray<Word> words;
        const SparseArray<std::uint64_t>* claimed;

        void prefetch_after(std::uint64_t grain) const;
    };

    /// `claims` outlives it.
    explicit Journal(Claims& claims) : claims_(claims) {}

    /// Null for reads that need no marks.
    Marks* marks_in(const ptx::GlobalMemory::Allocation& allocation, bool for_writing);

    void read(Marks& marks, std::uint64_t offset, unsigned bytes) {
        for_each_word(offset, bytes,
                      [&](std::size_t index, std::uint64_t bits) { touch(marks, index).read |= bits; });
    }

    /// Comes before the write to `place`, which must be left undone if it returns false: another thread has
    /// written there, or the journal is full.
    bool write(Marks& marks, std::uint64_t offset, unsigned bytes, std::byte* place);

    /// For what else is kept until the batch is judged.
    void charge(std::size_t bytes) { charged_ += bytes; }

    /// Past the first a batch had better end, and past the second it has failed.
    bool is_long() const { return bytes() > long_bytes; }
    bool has_failed() const { return has_failed_ || bytes() > most_bytes; }

    /// For when all threads have stopped. Whether it has read what another has written.
    bool has_raced() const;
    const std::set<std::uint64_t>& allocations_written() const { return written_; }
    const std::set<std::uint64_t>& allocations_read_unmarked() const { return read_unmarked_; }

    void undo();
    /// Empties it for the next batch.
    void clear();
    /// For an empty one, before the claims are dropped.
    void drop() { marks_.clear(); }

private:
    static constexpr std::size_t long_bytes = 4U << 20U;
    static constexpr std::size_t most_bytes = 24U << 20U;

    /// In the log, it follows the bytes that it describes.
    struct Entry {
        std::byte* place;
        std::size_t bytes;
    };

    struct Touched {
        Marks* marks;
        std::size_t index;
    };

    template <class Visit>
    void for_each_word(std::uint64_t offset, unsigned bytes, Visit visit) const {
        constexpr std::uint64_t ones = ~std::uint64_t{0};
        const std::uint64_t first = offset >> claims_.grain_shift;
        const std::uint64_t last = (offset + bytes - 1) >> claims_.grain_shift;
        std::uint64_t bits = ones << first % 64;
        for (std::size_t index = first / 64; index < last / 64; ++index)
            visit(index, std::exchange(bits, ones));
        visit(last / 64, bits & ones >> (63 - last % 64));
    }

    Marks::Word& touch(Marks& marks, std::size_t index) {
        Marks::Word& word = marks.words[index];
        if ((word.read | word.written) == 0) list(marks, index);
        return word;
    }

    void list(Marks& marks, std::size_t index);
    std::size_t bytes() const { return logged_ + charged_ + touched_.size() * sizeof(Touched); }

    Claims& claims_;
    std::map<Claims::Key, Marks> marks_;
    std::vector<Touched> touched_;
    /// The bytes that writes have replaced.
    SparseArray<std::byte> log_{most_bytes};
    std::size_t logged_ = 0;
    std::size_t charged_ = 0;
    bool has_failed_ = false;
    std::set<std::uint64_t> written_;
    std::set<std::uint64_t> read_unmarked_;
};

}  // namespace slicebank::gpu::untimed
