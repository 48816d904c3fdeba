#include "models/gpu/request_log.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "models/core/instruction_set.hpp"

namespace slicebank::gpu {
namespace {

constexpr std::uint64_t scrambled(std::uint64_t value) {
    value = (value ^ value >> 32U) * 0xd6e8'feb8'6659'fd93;
    value = (value ^ value >> 32U) * 0xd6e8'feb8'6659'fd93;
    return value ^ value >> 32U;
}

constexpr auto hash_keys = [] {
    Lanes<std::uint32_t> keys{};
    for (unsigned lane = 0; lane < warp_size; ++lane)
        keys[lane] = static_cast<std::uint32_t>(scrambled(lane + 1));
    return keys;
}();

constexpr auto mask_bits = [] {
    Lanes<LaneMask> bits{};
    for (unsigned lane = 0; lane < warp_size; ++lane) bits[lane] = LaneMask{1} << lane;
    return bits;
}();

/// The addresses go through UMAC's NH, which vectorises. It is never 0.
std::uint64_t hash_of(const SharedRequest& request, ptx::AtomicForm form) {
    const auto keyed = [&](unsigned lane) -> std::uint32_t {
        const auto mask = -static_cast<std::uint32_t>((request.lanes & mask_bits[lane]) != 0);
        return (request.addresses[lane] & mask) + hash_keys[lane];
    };
    std::uint64_t sum = 0;
#pragma GCC unroll 1
    for (unsigned lane = 0; lane < warp_size / 2; ++lane)
        sum += std::uint64_t{keyed(lane)} * keyed(lane + warp_size / 2);
    const auto at = [](auto field, unsigned shift) { return static_cast<std::uint64_t>(field) << shift; };
    const std::uint64_t kind = at(request.lanes, 32) | at(request.bytes, 8) | at(request.route, 4) |
                               at(request.access, 2) | at(form, 0);
    return scrambled(sum + kind * 0x9e37'79b9'7f4a'7c15) | 1U;
}

}  // namespace

RequestLog::RequestLog() : add_(vectorised_function<add_one, Call>()) {}

std::size_t RequestLog::Line::place_of(std::uint64_t hash) const {
    const std::size_t mask = slots.size() - 1;
    std::size_t place = hash >> 1U & mask;
    while (slots[place].hash != hash && slots[place].hash != 0) place = (place + 1) & mask;
    return place;
}

void RequestLog::Line::rebuild(std::size_t slot_count) {
    for (const Slot& slot : std::exchange(slots, std::vector<Slot>(slot_count))) {
        if (slot.hash != 0 && admits(slot.hash)) slots[place_of(slot.hash)] = slot;
    }
    if (zeros != 0) std::erase_if(kept, [&](const Kept& request) { return !admits(request.hash); });
}

void RequestLog::add_one(Call& call) {
    std::vector<Line>& lines = call.log.lines_;
    const SharedRequest& request = call.request;
    const std::uint64_t hash = hash_of(request, call.form);
    if (call.source >= lines.size()) [[unlikely]]
        lines.resize(std::size_t{call.source} + 1);
    Line& line = lines[call.source];
    if (!line.admits(hash)) return;
    if (Slot& slot = line.slots[line.place_of(hash)]; slot.hash != 0) [[likely]] {
        slot.times += call.times;
        return;
    }
    Kept kept{{}, hash, request.lanes, request.bytes, request.access, request.route, call.form};
    for (unsigned lane = 0; lane < warp_size; ++lane)
        kept.addresses[lane] = (request.lanes & mask_bits[lane]) != 0 ? request.addresses[lane] : 0;
    call.log.insert(line, kept, call.times);
}

[[gnu::noinline]] void RequestLog::insert(Line& line, const Kept& request, std::uint64_t times) {
    line.slots[line.place_of(request.hash)] = {request.hash, times};
    // A line with so many mostly goes on to its limit, and each move would touch new pages.
    if (line.kept.size() == 512) line.kept.reserve(line_limit_ + 1);
    line.kept.push_back(request);
    if (2 * line.kept.size() > line.slots.size()) line.rebuild(4 * line.slots.size());
    if (line.zeros == 0) ++demand_;
    if (line.kept.size() > line_limit_ || demand_ > limit_) keep_within_bounds();
}

void RequestLog::keep_within_bounds() {
    for (;; line_limit_ /= 2) {
        demand_ = 0;
        for (Line& line : lines_) {
            while (line.kept.size() > line_limit_) {
                ++line.zeros;
                line.rebuild(std::min(line.slots.size(), 2 * std::bit_ceil(line.kept.size())));
            }
            demand_ += line.zeros == 0 ? line.kept.size() : line_limit_;
        }
        if (demand_ <= limit_ || line_limit_ == 1) return;
    }
}

void RequestLog::add(const RequestLog& other, std::uint64_t times) {
    if (lines_.size() < other.lines_.size()) lines_.resize(other.lines_.size());
    line_limit_ = std::min(line_limit_, other.line_limit_);
    for (std::size_t source = 0; source < other.lines_.size(); ++source) {
        const Line& theirs = other.lines_[source];
        Line& line = lines_[source];
        if (theirs.zeros > line.zeros) {
            line.zeros = theirs.zeros;
            line.rebuild(line.slots.size());
        }
        for (const Kept& request : theirs.kept) {
            if (!line.admits(request.hash)) continue;
            const std::uint64_t more = times * theirs.slots[theirs.place_of(request.hash)].times;
            if (Slot& slot = line.slots[line.place_of(request.hash)]; slot.hash != 0) {
                slot.times += more;
            } else {
                insert(line, request, more);
            }
        }
    }
    keep_within_bounds();
}

void RequestLog::take(RequestLog& other) {
    if (other.lines_.empty()) return;
    if (lines_.empty()) return std::swap(*this, other);
    add(std::exchange(other, {}), 1);
}

void RequestLog::halve() {
    limit_ = std::min(limit_, std::max(demand_ / 2, lines_.size()));
    keep_within_bounds();
    for (Line& line : lines_) line.kept.shrink_to_fit();
}

std::vector<RequestLog::Entry> RequestLog::entries(std::uint32_t source) const {
    const Line& line = lines_[source];
    std::vector<std::pair<std::uint64_t, const Kept*>> order;
    order.reserve(line.kept.size());
    for (const Kept& request : line.kept) order.emplace_back(request.hash, &request);
    std::ranges::sort(order);
    std::vector<Entry> all;
    all.reserve(order.size());
    for (const auto& [hash, request] : order) {
        all.push_back({{request->addresses, request->lanes, request->access, request->bytes, request->route},
                       request->form,
                       line.slots[line.place_of(hash)].times});
    }
    return all;
}

// By what it holds and not by its vectors' room, which depends on the order of the requests.
std::size_t RequestLog::bytes() const {
    return lines_.size() * sizeof(Line) + demand_ * (sizeof(Kept) + 4 * sizeof(Slot));
}

}  // namespace slicebank::gpu
