#include "platform/cuda/client/copies.hpp"

#include <algorithm>

#include "platform/cuda/client/streams.hpp"

namespace slicebank::cudart {
namespace {

/// From the first byte to the last.
std::size_t span_of(Rows rows, Extent extent) {
    require(rows.pitch >= extent.width, Status::invalid_pitch_value);
    require(extent.depth == 1 || rows.height >= extent.height);
    std::size_t span = 0;
    require(!__builtin_mul_overflow(rows.height, extent.depth - 1, &span) &&
            !__builtin_add_overflow(span, extent.height - 1, &span) &&
            !__builtin_mul_overflow(span, rows.pitch, &span) &&
            !__builtin_add_overflow(span, extent.width, &span));
    return span;
}

template <class Visit>
void for_each_row(Extent extent, Visit visit) {
    for (std::size_t slice = 0; slice < extent.depth; ++slice) {
        for (std::size_t row = 0; row < extent.height; ++row)
            visit([&](Rows rows) { return (slice * rows.height + row) * rows.pitch; });
    }
}

/// `from` has no first row unless it is a copy.
void note_writes(const Client& client, Rows to, Rows from, Extent extent) {
    if (!client.connection.device().sanitizes) return;
    const auto is_dense = [&](Rows rows) {
        return rows.first == nullptr || span_of(rows, extent) == extent.size();
    };
    if (is_dense(to) && is_dense(from)) return client.memory.note_write(to.first, from.first, extent.size());
    for_each_row(extent, [&](auto offset_in) {
        client.memory.note_write(pointer_to(address_of(to.first) + offset_in(to)),
                                 pointer_to(address_of(from.first) + offset_in(from)), extent.width);
    });
}

std::byte* reach_side(const Client& client, const Copy& copy, Rows rows, Direction needs_device) {
    return client.memory.reach(
        rows.first, span_of(rows, copy.extent),
        copy.direction == Direction::device_to_device || copy.direction == needs_device);
}

std::byte* target_of(const Client& client, const Copy& copy) {
    return reach_side(client, copy, copy.to, Direction::host_to_device);
}

const std::byte* source_of(const Client& client, const Copy& copy) {
    return reach_side(client, copy, copy.from, Direction::device_to_host);
}

bool is_on_device(const Client& client, const void* pointer) {
    const Allocations::Allocation* allocation = client.memory.find(pointer);
    return allocation != nullptr && allocation->type != MemoryType::host;
}

bool is_pageable(const Client& client, const void* pointer) {
    return client.memory.find(pointer) == nullptr && !client.is_registered(pointer);
}

double take_time(Client& client, Engine engine, std::size_t bytes, double earliest) {
    const DeviceFacts& device = client.connection.device();
    const double rate =
        engine == Engine::kernels ? device.dram_bytes_per_second : device.host_bytes_per_second;
    return client.timeline.occupy(engine, earliest, device.start_seconds + static_cast<double>(bytes) / rate);
}

}  // namespace

void copy_rows(Client& client, Rows to, Rows from, Extent extent, Direction direction, Queue queue) {
    require(direction <= Direction::inferred, Status::invalid_memcpy_direction);
    const StreamHandle stream = queue.value_or(StreamHandle::standard);
    if (!queue) client.wait_for(stream);
    const bool is_captured = client.captures.receiving(stream) != nullptr;
    if (extent.is_empty()) return;
    submit(client, stream, Copy{to, from, extent, direction});
    if (!queue && !(is_on_device(client, to.first) && is_on_device(client, from.first))) {
        client.wait_for(stream);
    } else if (!is_captured && is_pageable(client, to.first)) {
        // Programs count on the data being there when the call returns.
        client.backlog.wait_until(client.timeline.ready_at(stream));
    }
}

void set_rows(Client& client, Rows rows, std::string_view element, Extent extent, Queue queue) {
    if (!extent.is_empty())
        submit(client, queue.value_or(StreamHandle::standard), Fill{rows, std::string(element), extent});
}

void stage(const Client& client, Copy& copy) {
    if (!is_pageable(client, copy.from.first) || is_pageable(client, copy.to.first)) return;
    check_copy(client, copy);
    copy.staged = std::make_shared<const std::string>(static_cast<const char*>(copy.from.first),
                                                      span_of(copy.from, copy.extent));
    copy.from.first = copy.staged->data();
}

void check_copy(const Client& client, const Copy& copy) {
    require(copy.direction <= Direction::inferred, Status::invalid_memcpy_direction);
    if (copy.extent.is_empty()) return;
    target_of(client, copy);
    source_of(client, copy);
}

void check_fill(const Client& client, const Fill& fill) {
    require(!fill.extent.is_empty() && fill.rows.pitch >= fill.extent.width);
    client.memory.reach(fill.rows.first, span_of(fill.rows, fill.extent), true);
}

double run_copy(Client& client, const Copy& copy, double earliest) {
    if (copy.extent.is_empty()) return earliest;
    std::byte* const target = target_of(client, copy);
    const std::byte* const source = source_of(client, copy);
    for_each_row(copy.extent, [&](auto offset_in) {
        std::memmove(target + offset_in(copy.to), source + offset_in(copy.from), copy.extent.width);
    });
    note_writes(client, copy.to, copy.from, copy.extent);

    const std::size_t bytes = copy.extent.size();
    const bool inwards = is_on_device(client, copy.to.first);
    const bool outwards = is_on_device(client, copy.from.first);
    if (inwards && outwards) return take_time(client, Engine::kernels, 2 * bytes, earliest);
    if (!inwards && !outwards) return earliest;
    return take_time(client, inwards ? Engine::to_device : Engine::to_host, bytes, earliest);
}

double run_fill(Client& client, const Fill& fill, double earliest) {
    const auto& [rows, element, extent] = fill;
    check_fill(client, fill);
    note_writes(client, rows, {}, extent);
    const double end = take_time(client, Engine::kernels, extent.size(), earliest);
    const std::size_t span = span_of(rows, extent);
    // Benchmarks clear a large buffer before each launch to flush the cache, and never use it.
    const bool zeroes = element.find_first_not_of('\0') == std::string::npos;
    if (zeroes && client.memory.is_untouched(rows.first, span)) return end;

    std::byte* const target = client.memory.reach(rows.first, span, true);
    const std::size_t width = extent.width;
    std::memcpy(target, element.data(), element.size());
    for (std::size_t done = element.size(); done < width; done *= 2)
        std::memcpy(target + done, target, std::min(done, width - done));
    for_each_row(extent, [&](auto offset_in) {
        if (offset_in(fill.rows) != 0) std::memcpy(target + offset_in(fill.rows), target, width);
    });
    return end;
}

}  // namespace slicebank::cudart
