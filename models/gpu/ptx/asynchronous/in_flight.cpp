#include "models/gpu/ptx/asynchronous/in_flight.hpp"

#include <algorithm>
#include <cstring>

namespace slicebank::gpu::ptx {
namespace {

void mark_words(Block& block, std::uint64_t address, std::uint32_t bytes, std::uint8_t mark) {
    if (!block.unwritten.empty()) std::fill_n(&block.unwritten[address / 4], bytes / 4, mark);
}

/// The size is a constant, so that each lane's is one move.
template <unsigned bytes>
void deliver_lanes(Block& block, const LaneCopies& copy, LaneMask lanes, bool is_awaited) {
    for_each_lane(lanes, [&](unsigned lane) {
        if (!copy.has_arrived) std::memcpy(&block.shared[copy.targets[lane]], copy.data[lane].data(), bytes);
        if (is_awaited) mark_words(block, copy.targets[lane], bytes, 0);
    });
}

void deliver(Block& block, const LaneCopies& copy, LaneMask lanes, bool is_awaited) {
    (copy.bytes == 16  ? deliver_lanes<16>
     : copy.bytes == 8 ? deliver_lanes<8>
                       : deliver_lanes<4>)(block, copy, lanes, is_awaited);
}

void deliver(Block& block, PhaseInFlight& phase) {
    const std::byte* data = phase.data.data();
    for (std::size_t i = 0; i < phase.targets.size(); data += phase.targets[i++].bytes) {
        if (i >= phase.targets_arrived)
            std::copy_n(data, phase.targets[i].bytes, &block.shared[phase.targets[i].address]);
    }
    phase.targets_arrived = phase.targets.size();
}

}  // namespace

LaneCopies& WarpInFlight::start_copy(Block& block) {
    // A card has room for far fewer, so the oldest are sure to have arrived.
    constexpr std::size_t most = 1024;
    if (copies.size() == most) {
        const std::uint64_t kept = copies[most / 2].number;
        finish_copies(block, [&](const LaneCopies& copy) { return copy.number < kept ? all_lanes : 0; });
    }
    LaneCopies& copy = copies.emplace_back();
    copy.groups = committed;
    copy.number = copies_started++;
    return copy;
}

std::uint64_t WarpInFlight::completion_of_copies() {
    for (const LaneCopies& copy : copies) copy_groups.latest = std::max(copy_groups.latest, copy.completion);
    return copy_groups.latest;
}

void WarpInFlight::finish(Block& block, LaneCopies& copy, LaneMask lanes) {
    deliver(block, copy, lanes, true);
    copy.lanes &= ~lanes;
    copy_groups.latest = std::max(copy_groups.latest, copy.completion);
}

std::span<std::byte> PhaseInFlight::start_copy(Block& block, const Target& target) {
    // Copies that overwrite each other have no order, so none need be kept for longer.
    if (data.size() > block.shared.size()) finish(block);
    targets.push_back(target);
    mark_words(block, target.address, target.bytes, Block::awaits_copy);
    data.resize(data.size() + target.bytes);
    return std::span(data).last(target.bytes);
}

void PhaseInFlight::finish(Block& block) {
    for (const Tracked& each : tracked) {
        block.in_flight->warps[each.warp].finish_copies(
            block, [&](const LaneCopies& copy) { return copy.number < each.before ? each.lanes : 0; });
    }
    deliver(block, *this);
    for (const Target& target : targets) mark_words(block, target.address, target.bytes, 0);
    tracked.clear();
    targets.clear();
    data.clear();
    targets_arrived = 0;
}

InFlight& in_flight_of(Block& block) {
    if (!block.in_flight) {
        block.in_flight = std::make_shared<InFlight>();
        block.in_flight->warps.resize(block.warps().size());
    }
    return *block.in_flight;
}

void deliver_completed_copies(Block& block) {
    const std::uint64_t cycle = in_flight_of(block).cycle;
    const auto is_past = [&](std::uint64_t completion) { return completion != 0 && completion <= cycle; };
    for (WarpInFlight& warp : in_flight_of(block).warps) {
        for (LaneCopies& copy : warp.copies) {
            if (copy.has_arrived || !is_past(copy.completion)) continue;
            deliver(block, copy, copy.lanes, false);
            copy.has_arrived = true;
        }
    }
    for (auto& [address, phases] : in_flight_of(block).phases) {
        for (PhaseInFlight& phase : phases) {
            if (is_past(phase.completion)) deliver(block, phase);
        }
    }
}

void stream(Traffic& traffic, Access access, std::uint32_t address, std::uint32_t bytes) {
    constexpr unsigned lanes = 16;
    traffic.clear();
    traffic.bulk.clear();
    traffic.atomic_form = AtomicForm::native;
    SharedRequest& request = traffic.shared;
    request.lanes = bytes == 0 ? 0 : static_cast<LaneMask>(low_bits(lanes));
    request.access = access;
    request.bytes = bytes / lanes;
    request.route = Route::stream;
    for (unsigned lane = 0; lane < warp_size; ++lane)
        request.addresses[lane] = address + lane * request.bytes;
}

}  // namespace slicebank::gpu::ptx
