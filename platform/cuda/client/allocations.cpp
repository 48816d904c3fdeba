#include "platform/cuda/client/allocations.hpp"

#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <iterator>
#include <span>
#include <utility>

namespace slicebank::cudart {
namespace {

constexpr std::uint64_t device_addresses = memory_end - memory_start;
constexpr std::size_t pitch_alignment = 512;

std::byte* view_of(std::uint64_t address, MemoryType type) {
    return pointer_to(type == MemoryType::device ? address + device_addresses : address);
}

void set_committed(Allocations::Allocation& allocation, bool is_committed) {
    if (std::exchange(allocation.is_committed, is_committed) == is_committed || !allocation.pool) return;
    Pool& pool = *allocation.pool;
    pool.used_bytes += is_committed ? allocation.bytes : -allocation.bytes;
    pool.most_used_bytes = std::max(pool.most_used_bytes, pool.used_bytes);
    pool.most_reserved_bytes = std::max(pool.most_reserved_bytes, pool.used_bytes);
}

std::span<std::byte> bytes_of(Pool& pool, PoolAttribute attribute) {
    const auto of = [](auto& field) { return std::as_writable_bytes(std::span(&field, 1)); };
    switch (attribute) {
        case PoolAttribute::release_threshold: return of(pool.release_threshold);
        case PoolAttribute::reserved:
        case PoolAttribute::used: return of(pool.used_bytes);
        case PoolAttribute::most_reserved: return of(pool.most_reserved_bytes);
        case PoolAttribute::most_used: return of(pool.most_used_bytes);
        default: break;
    }
    require(attribute >= PoolAttribute::first_reuse && attribute <= PoolAttribute::last_reuse);
    return of(pool.reuses.at(static_cast<std::size_t>(attribute) - 1));
}

}  // namespace

void read_attribute(Pool& pool, PoolAttribute attribute, std::byte* value) {
    require(value != nullptr);
    const std::span<const std::byte> field = bytes_of(pool, attribute);
    std::memcpy(value, field.data(), field.size());
}

void write_attribute(Pool& pool, PoolAttribute attribute, const std::byte* value) {
    require(value != nullptr);
    require(attribute != PoolAttribute::reserved && attribute != PoolAttribute::used);
    const std::span<std::byte> field = bytes_of(pool, attribute);
    std::uint64_t number = 0;
    std::memcpy(&number, value, field.size());
    if (attribute > PoolAttribute::release_threshold) {
        // A high-water mark can only be reset, which brings it down to what is in use.
        require(number == 0);
        number = pool.used_bytes;
    }
    std::memcpy(field.data(), &number, field.size());
}

PitchedSize::PitchedSize(std::size_t width, std::size_t height)
    : pitch((width + pitch_alignment - 1) / pitch_alignment * pitch_alignment) {
    require(pitch >= width && !__builtin_mul_overflow(pitch, height, &bytes), Status::memory_allocation);
}

void* Allocations::allocate(std::uint64_t bytes, MemoryType type, unsigned flags) {
    const Purpose mapped = type == MemoryType::managed ? Purpose::managed : Purpose::pinned;
    return allocate({0, bytes, type, false, flags}, type == MemoryType::device ? Purpose::device : mapped);
}

void* Allocations::allocate(std::uint64_t bytes, Purpose purpose) {
    return allocate({0, bytes, MemoryType::device}, purpose);
}

void* Allocations::allocate(Allocation allocation, Purpose purpose) {
    if (allocation.bytes == 0) return nullptr;
    allocation.address = connection_.ask(Call::allocate, allocation.bytes, purpose).take<std::uint64_t>();
    adopt(allocation);
    return pointer_to(allocation.address);
}

void* Allocations::allocate(std::uint64_t bytes, const std::shared_ptr<Pool>& pool) {
    require(pool->max_bytes == 0 || bytes <= pool->max_bytes - pool->used_bytes, Status::memory_allocation);
    void* const pointer = allocate(bytes, MemoryType::device);
    if (pointer == nullptr) return nullptr;
    Allocation& allocation = starting_at(pointer, false);
    allocation.is_committed = false;
    allocation.pool = pool;
    commit(pointer);
    return pointer;
}

std::shared_ptr<void> Allocations::reserve(std::uint64_t bytes) {
    require(bytes != 0);
    require(bytes <= static_cast<std::uint64_t>(connection_.device().dram_bytes), Status::memory_allocation);
    const auto address = connection_.ask(Call::allocate, bytes, Purpose::graph).take<std::uint64_t>();
    std::shared_ptr<void> reservation(pointer_to(address), [this, address](void* /*pointer*/) {
        const auto found = by_address_.find(address);
        if (found != by_address_.end() && !found->second.is_committed) drop(address);
    });
    adopt({address, bytes, MemoryType::device, false, 0, pool_of_graphs, reservation, false});
    return reservation;
}

void Allocations::commit(void* pointer) {
    set_committed(starting_at(pointer, false), true);
}

void Allocations::adopt(const Allocation& allocation) {
    if (by_address_.contains(allocation.address)) return;
    std::byte* const view = view_of(allocation.address, allocation.type);
    if (mmap(view, mapped_bytes(allocation.bytes), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED_NOREPLACE,
             connection_.memory_file(), static_cast<off_t>(allocation.address - memory_start)) != view) {
        connection_.refuse("the program has no room to map the simulated GPU's memory.");
    }
    by_address_[allocation.address] = allocation;
    if (allocation.type != MemoryType::device) accesses_.exposed.insert(allocation.address);
}

void Allocations::disown(std::uint64_t address) {
    const auto found = by_address_.find(address);
    if (found != by_address_.end() && found->second.is_variable) drop(address);
}

Allocations::Allocation& Allocations::starting_at(const void* pointer, bool pinned) {
    const auto found = by_address_.find(address_of(pointer));
    require(found != by_address_.end() && !found->second.is_variable &&
            (found->second.type == MemoryType::host) == pinned);
    return found->second;
}

void Allocations::release(void* pointer, bool pinned) {
    if (pointer == nullptr) return;
    Allocation& allocation = starting_at(pointer, pinned);
    require(allocation.is_committed);
    set_committed(allocation, false);
    if (allocation.reservation.expired()) drop(allocation.address);
}

void Allocations::release_all() {
    connection_.ask(Call::abandon);
    for (auto next = by_address_.begin(); next != by_address_.end();) {
        const Allocation& allocation = next++->second;
        if (!allocation.is_variable || allocation.type != MemoryType::managed) drop(allocation.address);
    }
}

void Allocations::drop(std::uint64_t address) {
    Allocation allocation = std::move(by_address_.extract(address).mapped());
    set_committed(allocation, false);
    accesses_.reached.erase(address);
    accesses_.exposed.erase(address);
    munmap(view_of(address, allocation.type), mapped_bytes(allocation.bytes));
    if (!allocation.is_variable) connection_.ask(Call::release, address);
}

bool Allocations::is_untouched(const void* pointer, std::uint64_t bytes) const {
    const auto start = static_cast<off_t>(address_of(pointer) - memory_start);
    const off_t data = lseek(connection_.memory_file(), start, SEEK_DATA);
    return data < 0 ? errno == ENXIO : static_cast<std::uint64_t>(data - start) >= bytes;
}

const Allocations::Allocation* Allocations::find(const void* pointer) const {
    const auto after = by_address_.upper_bound(address_of(pointer));
    if (after == by_address_.begin()) return nullptr;
    const Allocation& allocation = std::prev(after)->second;
    return address_of(pointer) - allocation.address < allocation.bytes ? &allocation : nullptr;
}

std::byte* Allocations::reach(const void* pointer, std::uint64_t bytes, bool must_be_allocated) const {
    const std::uint64_t address = address_of(pointer);
    const Allocation* allocation = find(pointer);
    if (allocation == nullptr) {
        require(!must_be_allocated && address != 0 && address - memory_start >= device_addresses);
        return pointer_to(address);
    }
    require(bytes <= allocation->address + allocation->bytes - address);
    accesses_.reached.insert(allocation->address);
    return view_of(address, allocation->type);
}

void Allocations::note_write(const void* to, const void* from, std::uint64_t bytes) const {
    constexpr std::size_t most_held = 4096;
    if (!connection_.device().sanitizes || find(to) == nullptr) return;
    accesses_.writes.push_back({address_of(to), find(from) == nullptr ? 0 : address_of(from), bytes});
    if (accesses_.writes.size() < most_held) return;
    Message request = Message::of(Call::note_accesses);
    take_accesses().put_into(request);
    connection_.ask(request);
}

HostAccesses Allocations::take_accesses() const {
    accesses_.has_threads = __libc_single_threaded == 0;
    return std::exchange(accesses_, {});
}

}  // namespace slicebank::cudart
