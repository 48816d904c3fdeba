#include "models/gpu/ptx/semantics/addresses.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include <fmt/core.h>

#include "models/core/instruction_set.hpp"
#include "models/core/rounding.hpp"
#include "models/gpu/ptx/asynchronous/in_flight.hpp"
#include "models/gpu/ptx/state/block.hpp"
#include "models/gpu/ptx/state/pending_writes.hpp"
#include "models/gpu/ptx/state/shared_path.hpp"

namespace slicebank::gpu::ptx {
namespace {

/// A range of addresses that lies in one piece in the host's memory.
struct Region {
    Space space;
    std::uint64_t start = 0;
    std::uint64_t bytes = 0;
    const std::byte* contents = nullptr;
    /// From one lane's contents to the next's; 0 where they share them.
    std::uint32_t lane_stride = 0;

    bool holds(std::uint64_t address, std::uint64_t count) const {
        return count <= bytes && address - start <= bytes - count;
    }
};

Region region_at(Warp& warp, Space space, std::uint64_t address) {
    std::uint64_t start = 0;
    if (space == Space::generic) {
        space = space_at(address);
        start = window_of(space);
    }
    Block& block = warp.block;
    if (space == Space::shared) return {space, start, block.shared.size(), block.shared.data()};
    if (space == Space::local)
        return {space, start, warp.stack.stride(), warp.stack.memory(), warp.stack.stride()};
    if (space == Space::param)
        return {space, start, block.launch.arguments.size(), block.launch.arguments.data()};
    const GlobalMemory::Allocation* found = block.memory.at_or_below(address);
    if (found == nullptr) return {space};
    return {space, found->address, found->bytes.size(), found->bytes.data()};
}

std::string describe_offset(const GlobalMemory& memory, const Region& region, std::uint64_t address) {
    constexpr std::uint64_t near = 1U << 30U;
    const std::uint64_t offset = address - region.start;
    if (region.space != Space::global && region.space != Space::constant) {
        return fmt::format("offset {} of {} memory, which has {} bytes", static_cast<std::int32_t>(offset),
                           name_of(region.space), region.bytes);
    }
    if (const auto freed = offset < region.bytes ? std::nullopt : memory.freed_at(address)) {
        return fmt::format("{:#x}, offset {} of an allocation of {} bytes that has been freed{}", address,
                           address - freed->address, freed->bytes,
                           freed->number == 0 ? ""
                                              : fmt::format(": the program's allocation number {}, at {:#x}",
                                                            freed->number, freed->address));
    }
    if (region.contents == nullptr || offset > region.bytes + near)
        return fmt::format("{:#x}, which is in no allocation", address);
    return fmt::format("{:#x}, offset {} of an allocation of {} bytes", address, offset, region.bytes);
}

[[noreturn, gnu::noinline]] void fail_access(const Execution& execution, unsigned lane, const Region& region,
                                             Access access, std::uint64_t address, std::size_t bytes) {
    constexpr std::array verbs{"reads", "writes", "updates"};
    const bool inside = region.holds(address, bytes);
    execution.fail(inside ? Diagnostic::Kind::alignment : Diagnostic::Kind::address, lane,
                   fmt::format("{} {} byte{} {} {}", verbs.at(static_cast<std::size_t>(access)), bytes,
                               bytes == 1 ? "" : "s", inside ? "misaligned, at" : "out of range, at",
                               describe_offset(execution.warp.block.memory, region, address)));
}

[[gnu::noinline]] void track_written_words(const Execution& execution) {
    const SharedRequest& request = execution.traffic.shared;
    std::uint8_t* const unwritten = execution.warp.block.unwritten.data();
    const auto for_each_word = [&](auto visit) {
        for (unsigned offset = 0; offset < request.bytes; offset += 4)
            for_lanes(request.lanes,
                      [&](unsigned lane) { visit(unwritten[(request.addresses[lane] + offset) / 4]); });
    };
    unsigned marks = 0;
    for_each_word([&](std::uint8_t mark) { marks |= mark; });
    if (marks == 0) return;
    if (marks == 1 && request.access == Access::store)
        return for_each_word([](std::uint8_t& mark) { mark = 0; });
    for_each_lane(request.lanes, [&](unsigned lane) {
        track_words(execution, lane, request.access, request.addresses[lane], request.bytes);
    });
}

std::uint64_t local_address(const Warp& warp, unsigned lane, std::uint64_t offset, unsigned bytes) {
    constexpr std::uint64_t start = 0x4000'0000'0000;
    constexpr std::uint64_t warps_a_block = 64;
    const std::uint64_t own = (warp.block.placement.slot * warps_a_block + warp.index) * Stack::max_bytes;
    return start + own * warp_size + interleaved(lane, offset, bytes);
}

template <class Address>
void join(WarpRequest<Address>& request, LaneMask lanes, const Reference& reference) {
    request.lanes |= lanes;
    request.access = reference.access;
    request.bytes = reference.bytes;
    request.route = reference.route;
}

void note_traffic(Execution& execution, const Reference& reference, const Region& region, LaneMask lanes,
                  const Row<std::uint64_t>& addresses) {
    Traffic& traffic = execution.traffic;
    if (region.space == Space::shared) {
        // Windows are aligned, so an address's lower half is its offset.
        for (unsigned lane = 0; lane < warp_size; ++lane)
            traffic.shared.addresses[lane] = static_cast<std::uint32_t>(addresses[lane]);
        return join(traffic.shared, lanes, reference);
    }
    GlobalRequest& request =
        region.space == Space::constant || region.space == Space::param ? traffic.constant : traffic.global;
    if (request.lanes == 0) request.addresses = addresses;
    join(request, lanes, reference);
    traffic.coherent = reference.coherent;
    traffic.local = region.space == Space::local;
    if (!traffic.local) return;
    for_each_lane(lanes, [&](unsigned lane) {
        request.addresses[lane] =
            local_address(execution.warp, lane, addresses[lane] - region.start, reference.bytes);
    });
}

Row<std::uint64_t> addresses_of(const Execution& execution, const Reference& reference, const Operand& base) {
    const Warp& warp = execution.warp;
    const std::uint64_t offset = reference.offset;
    Row<std::uint64_t> addresses;
    if (base.width == Width::wide) {
        const Row<std::uint64_t>& bases = warp.registers.read<std::uint64_t>(base);
        for (unsigned lane = 0; lane < warp_size; ++lane) addresses[lane] = bases[lane] + offset;
    } else {
        const Row<std::uint32_t>& bases = warp.registers.read<std::uint32_t>(base);
        for (unsigned lane = 0; lane < warp_size; ++lane)
            addresses[lane] = bases[lane] + static_cast<std::uint32_t>(offset);
    }
    if (reference.in_frame)
        for_each_lane(execution.lanes, [&](unsigned lane) { addresses[lane] += warp.stack.frame(lane); });
    return addresses;
}

void make_as_machine_code(Traffic& traffic, const Reference& reference) {
    traffic.atomic_form = reference.atomic_form;
    if (reference.fused_bytes == 0) return;
    const std::uint32_t bytes = traffic.shared.bytes = reference.fused_bytes;
    vectorised([&traffic, bytes](auto /*vector_bytes*/) {
        for (std::uint32_t& address : traffic.shared.addresses) address &= -bytes;
    });
}

void hold_back_writes(const Execution& execution, Pointers& pointers) {
    const Reference& reference = execution.instruction.reference;
    LaneMask lanes = reference.space == Space::local ? 0 : execution.traffic.global.lanes;
    if (reference.space == Space::generic) {
        const Row<std::uint64_t> addresses = addresses_of(execution, reference, execution.operand(0));
        lanes &= lanes_where([&](unsigned lane) { return space_at(addresses[lane]) != Space::local; });
    }
    if (lanes != 0) execution.traffic.pending->divert(execution, lanes, pointers);
}

/// Takes the lanes region by region. Nearly always the first lane's holds them all.
void locate_by_region(Execution& execution, const Reference& reference, const Operand& base, LaneMask lanes,
                      Pointers& pointers) {
    const Row<std::uint64_t> addresses = addresses_of(execution, reference, base);
    const std::uint64_t misalignment = reference.bytes - 1U;
    for (LaneMask left = lanes; left != 0;) {
        const unsigned first = lowest_lane(left);
        Region region = region_at(execution.warp, reference.space, addresses[first]);
        // A kernel's arguments are not to be changed.
        if (region.space == Space::param && reference.access != Access::load) region.bytes = 0;
        const std::uint64_t starts = region.bytes - std::min(region.bytes, misalignment);
        const LaneMask inside =
            left & lanes_where<std::uint64_t>([&](unsigned lane) {
                return ((addresses[lane] - region.start) | -(addresses[lane] & misalignment)) < starts;
            });
        if (!bit(inside, first))
            fail_access(execution, first, region, reference.access, addresses[first], reference.bytes);

        const std::uintptr_t distance = reinterpret_cast<std::uintptr_t>(region.contents) - region.start;
        if (inside == lanes && region.lane_stride == 0) {
            for (unsigned lane = 0; lane < warp_size; ++lane) pointers[lane] = addresses[lane] + distance;
        } else {
            for_each_lane(inside, [&](unsigned lane) {
                pointers[lane] = addresses[lane] + distance + std::uint64_t{lane} * region.lane_stride;
            });
        }
        note_traffic(execution, reference, region, inside, addresses);
        left &= ~inside;
    }
}

}  // namespace

void locate(Execution& execution, Pointers& pointers) {
    execution.traffic.clear();
    locate_also(execution, execution.instruction.reference, execution.operand(0), execution.lanes, pointers);
    if (const auto& watcher = execution.warp.block.watcher) [[unlikely]]
        watcher->access(execution.instruction, std::array{Member{&execution.warp, execution.lanes}});
    if (execution.traffic.global.lanes != 0 && execution.traffic.pending != nullptr)
        hold_back_writes(execution, pointers);
    if (execution.traffic.shared.lanes == 0) return;
    if (!execution.warp.block.unwritten.empty()) track_written_words(execution);
    if (execution.warp.paths.has_yielded()) execution.warp.doubt_divergence(execution.instruction);
    if (SharedPath* const path = execution.warp.block.placement.shared_path)
        path->divert(execution.warp.block, execution.traffic.shared, pointers);
    make_as_machine_code(execution.traffic, execution.instruction.reference);
}

void locate_also(Execution& execution, const Reference& reference, const Operand& base, LaneMask lanes,
                 Pointers& pointers) {
    const auto find = [&](auto /*bytes*/) { locate_by_region(execution, reference, base, lanes, pointers); };
    vectorised(std::cref(find));
}

std::span<std::byte> bytes_at(const Execution& execution, unsigned lane, const Reference& reference,
                              std::uint64_t address, std::size_t bytes) {
    Region region = region_at(execution.warp, reference.space, address);
    if (region.space == Space::param && reference.access != Access::load) region.bytes = 0;
    if (!region.holds(address, bytes) || address % reference.bytes != 0)
        fail_access(execution, lane, region, reference.access, address, bytes);
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): only a kernel's arguments are constant
    auto* const contents = const_cast<std::byte*>(region.contents);
    return {contents + std::size_t{lane} * region.lane_stride + (address - region.start), bytes};
}

void track_words(const Execution& execution, unsigned lane, Access access, std::uint32_t address,
                 std::uint32_t bytes) {
    Block& block = execution.warp.block;
    if (block.unwritten.empty()) return;
    std::uint8_t* const unwritten = block.unwritten.data();
    for (unsigned word = address / 4, end = word + divide_up(bytes, 4); word < end; ++word) {
        if (unwritten[word] == 0) continue;
        const bool is_early = std::exchange(unwritten[word], 0) == Block::awaits_copy;
        if (is_early && block.watcher) block.watcher->overtake_copy(execution, lane, access, 4 * word);
        if (is_early) deliver_completed_copies(block);
        if (access == Access::store) continue;
        block.launch.warn(
            execution.warp.diagnostic(Diagnostic::Kind::unwritten, execution.instruction, lane,
                                      fmt::format("reads offset {} of shared memory, {}", 4 * word,
                                                  is_early ? "before anybody has waited for the copy to it"
                                                           : "which nobody has written")));
    }
}

std::span<const std::byte> readable_at(const Execution& execution, unsigned lane, std::uint64_t address,
                                       std::size_t bytes) {
    const Region region = region_at(execution.warp, Space::generic, address);
    if (!region.holds(address, bytes)) fail_access(execution, lane, region, Access::load, address, bytes);
    return std::span(region.contents + std::size_t{lane} * region.lane_stride, region.bytes)
        .subspan(address - region.start);
}

}  // namespace slicebank::gpu::ptx
