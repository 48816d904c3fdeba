#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "models/gpu/ahead/known_access.hpp"
#include "models/gpu/ptx/state/warp.hpp"

namespace slicebank::gpu {

enum class Outcome : std::uint8_t { goes_on, waits, exits };

/// Neighbouring instructions that a warp executed with as many lanes each.
struct Stretch {
    /// An `Instruction::number`.
    std::uint32_t first = 0;
    std::uint16_t count = 0;
    std::uint8_t lanes = 0;
    /// Of the last.
    Outcome outcome = Outcome::goes_on;
};

/// What a warp has executed and is yet to be timed for: a queue of stretches, each followed by its accesses.
class Record {
public:
    bool empty() const { return read_ == written_; }
    void clear() { read_ = written_ = weight_ = 0; }

    /// About the bytes that it has taken since `clear`. Whether an access was known depends on the host's
    /// thread, and so must not show in this.
    std::size_t weight() const { return weight_; }

    /// Of an access that could be known.
    template <class Address>
    static std::uint32_t weight_if_known(const WarpRequest<Address>& request);

    std::size_t bytes_used() const { return written_; }
    void reserve(std::size_t bytes);

    [[gnu::always_inline]] void prefetch() const { prefetch_at(0); }

    /// Adds a stretch whose end is not known yet. `close` takes the result.
    std::uint32_t open() {
        put(Stretch{});
        weight_ += sizeof(Stretch);
        return written_ - static_cast<std::uint32_t>(sizeof(Stretch));
    }
    void close(std::uint32_t place, const Stretch& stretch) {
        std::memcpy(&bytes_[place], &stretch, sizeof stretch);
    }

    Stretch take_stretch() { return take<Stretch>(); }

    void add(const KnownRequest& request) {
        put(request);
        weight_ += request.access->weight;
    }
    void add(const ptx::Traffic& traffic, bool could_be_known);

    /// Returns the next access if it is a known one, and else puts it in `traffic`.
    KnownRequest take_access(ptx::Traffic& traffic) {
        const auto request = take<KnownRequest>();
        if (request.access == nullptr) take_traffic(request.address, traffic);
        return request;
    }

private:
    [[gnu::always_inline]] void prefetch_at(std::uintptr_t lead) const {
        __builtin_prefetch(
            std::bit_cast<const void*>(std::bit_cast<std::uintptr_t>(bytes_.data()) + read_ + lead));
    }

    template <class Value>
    void put(const Value& value) {
        if (written_ + sizeof value > bytes_.size()) [[unlikely]]
            reserve(written_ + std::min(written_, 1024U) + sizeof value);
        std::memcpy(&bytes_[written_], &value, sizeof value);
        written_ += sizeof value;
    }

    template <class Value>
    Value take() {
        Value value;
        std::memcpy(&value, &bytes_[read_], sizeof value);
        read_ += sizeof value;
        prefetch_at(64);
        return value;
    }

    /// Returns its `weight_if_known`.
    template <class Address>
    std::uint32_t put_request(const WarpRequest<Address>& request);
    template <class Address>
    void take_request(WarpRequest<Address>& request);
    void take_traffic(std::uint64_t packed_head, ptx::Traffic& traffic);

    std::vector<std::byte> bytes_;
    std::uint32_t read_ = 0;
    std::uint32_t written_ = 0;
    std::uint32_t weight_ = 0;
};

}  // namespace slicebank::gpu
