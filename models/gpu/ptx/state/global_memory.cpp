#include "models/gpu/ptx/state/global_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <utility>

#include <fmt/core.h>

#include "models/core/error.hpp"

namespace slicebank::gpu::ptx {

namespace {

/// Pages are left alone until they are written. Huge ones spare a large array most of its faults.
std::shared_ptr<void> private_bytes(std::size_t bytes) {
    constexpr std::size_t large = std::size_t{8} << 20U;
    if (bytes >= large) {
        void* const pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED) return nullptr;
        madvise(pages, bytes, MADV_HUGEPAGE);
        return {pages, [bytes](void* start) { munmap(start, bytes); }};
    }
    return {std::calloc(std::max<std::size_t>(bytes, 1), 1), std::free};
}

/// With the gap behind it.
std::uint64_t addresses_for(std::size_t bytes) {
    return (bytes / GlobalMemory::gap + 2) * GlobalMemory::gap;
}

[[noreturn]] void fail_to_hold(std::size_t bytes) {
    throw Error(fmt::format("this machine cannot hold {} more bytes of GPU memory.", bytes));
}

}  // namespace

std::uint64_t GlobalMemory::allocate(std::size_t bytes) {
    const std::uint64_t address = find_room(bytes);
    return add(address, bytes, provide ? provide(address, bytes) : private_bytes(bytes));
}

/// The first that fits, going round from the last allocation.
std::uint64_t GlobalMemory::find_room(std::size_t bytes) const {
    if (bytes >= end_address - first_address) fail_to_hold(bytes);
    const std::uint64_t needed = addresses_for(bytes);
    for (std::uint64_t address : {next_address_, first_address}) {
        while (address + needed <= end_address) {
            const Allocation* last = at_or_below(address + needed - 1);
            const std::uint64_t end = last == nullptr ? 0 : last->address + addresses_for(last->bytes.size());
            if (end <= address) return address;
            address = end;
        }
    }
    fail_to_hold(bytes);
}

std::uint64_t GlobalMemory::add(std::uint64_t address, std::size_t bytes, std::shared_ptr<void> storage) {
    if (!storage) fail_to_hold(bytes);
    const std::span contents(static_cast<std::byte*>(storage.get()), bytes);
    reach(allocations_.emplace(address, Allocation{address, contents, std::move(storage)}).first->second);
    bytes_allocated_ += bytes;
    next_address_ = address + addresses_for(bytes);
    return address;
}

bool GlobalMemory::release(std::uint64_t address) {
    constexpr std::size_t most_remembered = 1U << 18U;
    const auto entry = allocations_.extract(address);
    if (!entry) return false;
    reached_.erase(address);
    bytes_allocated_ -= entry.mapped().bytes.size();
    freed_.push_front({address, entry.mapped().bytes.size(), entry.mapped().number});
    if (freed_.size() > most_remembered) freed_.pop_back();
    return true;
}

std::optional<GlobalMemory::Freed> GlobalMemory::freed_at(std::uint64_t address) const {
    const auto found =
        std::ranges::find_if(freed_, [&](const Freed& each) { return address - each.address < each.bytes; });
    return found == freed_.end() ? std::nullopt : std::optional(*found);
}

std::uint64_t GlobalMemory::allocate_on_heap(std::size_t bytes) {
    constexpr std::uint64_t least_bytes = 64;
    ++heap_calls_;
    const std::uint64_t taken = std::max(bytes, least_bytes);
    if (taken > heap_bytes - std::min(heap_bytes, heap_taken_)) return 0;
    const std::uint64_t address = add(find_room(bytes), bytes, private_bytes(bytes));
    heap_taken_ += heap_[address] = taken;
    return address;
}

bool GlobalMemory::release_on_heap(std::uint64_t address) {
    ++heap_calls_;
    const auto entry = heap_.extract(address);
    if (entry) heap_taken_ -= entry.mapped();
    return entry && release(address);
}

const GlobalMemory::Allocation* GlobalMemory::at_or_below(std::uint64_t address) const {
    const auto found = allocations_.lower_bound(address);
    if (found == allocations_.end()) return nullptr;
    if (!std::atomic_ref(found->second.was_reached).load(std::memory_order_relaxed)) reach(found->second);
    return &found->second;
}

[[gnu::noinline]] void GlobalMemory::reach(const Allocation& allocation) const {
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    std::atomic_ref(allocation.was_reached).store(true, std::memory_order_relaxed);
    reached_.insert(allocation.address);
}

GlobalMemory::Allocation* GlobalMemory::peek(std::uint64_t address) {
    const auto found = allocations_.find(address);
    return found == allocations_.end() ? nullptr : &found->second;
}

std::vector<std::uint64_t> GlobalMemory::take_reached() {
    std::vector<std::uint64_t> addresses(reached_.begin(), reached_.end());
    for (const std::uint64_t address : addresses) allocations_.at(address).was_reached = false;
    reached_.clear();
    return addresses;
}

// NOLINTNEXTLINE(readability-make-member-function-const): the contents can be changed through the result
std::span<std::byte> GlobalMemory::at(std::uint64_t address, std::size_t bytes) {
    const Allocation* found = at_or_below(address);
    if (found == nullptr || bytes > found->bytes.size() ||
        address - found->address > found->bytes.size() - bytes)
        throw Error(
            fmt::format("the {} bytes at {:#x} are not in one allocation of the GPU.", bytes, address));
    return found->bytes.subspan(address - found->address, bytes);
}

}  // namespace slicebank::gpu::ptx
