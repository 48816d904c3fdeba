#include "models/gpu/ahead/record.hpp"

#include <algorithm>
#include <array>

#include "models/core/instruction_set.hpp"

namespace slicebank::gpu {
namespace {

/// It stands in place of the address of a KnownRequest that has no access.
struct TrafficHead {
    bool shared;
    bool global;
    bool constant;
    bool local;
    bool coherent;
    ptx::AtomicForm atomic_form;
    std::uint16_t unused = 0;
};

struct RequestHead {
    LaneMask lanes;
    Access access;
    std::uint8_t bytes;
    Route route;
    bool is_lattice;
};

/// Addresses to which each bit of a lane's number adds a stride of its own, as in the rows and columns of a
/// tile. Most requests are such, and take a sixth of the room so.
template <class Address>
struct Lattice {
    static constexpr unsigned bits = 5;

    static Lattice through(const Lanes<Address>& addresses) {
        Lattice lattice{addresses[0], {}};
        for (unsigned i = 0; i < bits; ++i)
            lattice.strides[i] = static_cast<std::int32_t>(addresses[1U << i] - addresses[0]);
        return lattice;
    }

    Address operator[](unsigned lane) const {
        static constexpr auto masks = [] {
            std::array<ptx::Row<Address>, bits> rows{};
            for (unsigned i = 0; i < bits * warp_size; ++i)
                rows[i / warp_size][i % warp_size] =
                    -static_cast<Address>(i % warp_size >> i / warp_size & 1U);
            return rows;
        }();
        const auto term = [&](unsigned i) { return static_cast<Address>(strides[i]) & masks[i][lane]; };
        return first + term(0) + term(1) + term(2) + term(3) + term(4);
    }

    Address first;
    std::array<std::int32_t, bits> strides;
};

template <class Address>
bool is_lattice(const WarpRequest<Address>& request) {
    // What idle lanes hold must not decide how far a warp runs ahead.
    if (request.lanes != all_lanes) return false;
    const auto lattice = Lattice<Address>::through(request.addresses);
    Address mismatches = 0;
#pragma GCC unroll 16
    for (unsigned lane = 0; lane < warp_size; ++lane) mismatches |= lattice[lane] ^ request.addresses[lane];
    return mismatches == 0;
}

/// A lattice takes less if it is known, and at most twice as much if not.
template <class Address>
std::uint32_t weight_of(const WarpRequest<Address>& request, bool lattice) {
    return static_cast<std::uint32_t>(lattice ? sizeof(Lattice<Address>)
                                              : sizeof(KnownRequest) +
                                                    lane_count(request.lanes) * sizeof(Address));
}

}  // namespace

template <class Address>
std::uint32_t Record::weight_if_known(const WarpRequest<Address>& request) {
    return weight_of(request, is_lattice(request));
}

template std::uint32_t Record::weight_if_known(const SharedRequest& request);
template std::uint32_t Record::weight_if_known(const GlobalRequest& request);

[[gnu::noinline]] void Record::reserve(std::size_t bytes) {
    constexpr std::size_t least = 128;
    if (bytes <= bytes_.size()) return;
    bytes_.reserve(std::max(bytes, least));
    bytes_.resize(bytes_.capacity());
}

template <class Address>
std::uint32_t Record::put_request(const WarpRequest<Address>& request) {
    const bool lattice = is_lattice(request);
    put(RequestHead{request.lanes, request.access, static_cast<std::uint8_t>(request.bytes), request.route,
                    lattice});
    if (lattice) {
        put(Lattice<Address>::through(request.addresses));
    } else if (request.lanes == all_lanes) {
        put(request.addresses);
    } else {
        for_each_lane(request.lanes, [&](unsigned lane) { put(request.addresses[lane]); });
    }
    return weight_of(request, lattice);
}

template <class Address>
void Record::take_request(WarpRequest<Address>& request) {
    const auto head = take<RequestHead>();
    request.lanes = head.lanes;
    request.access = head.access;
    request.bytes = head.bytes;
    request.route = head.route;
    if (head.is_lattice) {
        const auto lattice = take<Lattice<Address>>();
#pragma GCC unroll 16
        for (unsigned lane = 0; lane < warp_size; ++lane) request.addresses[lane] = lattice[lane];
    } else if (head.lanes == all_lanes) {
        request.addresses = take<Lanes<Address>>();
    } else {
        for_each_lane(head.lanes, [&](unsigned lane) { request.addresses[lane] = take<Address>(); });
    }
}

[[gnu::noinline]] void Record::add(const ptx::Traffic& traffic, bool could_be_known) {
    vectorised([&](auto /*bytes*/) {
        const TrafficHead head{
            traffic.shared.lanes != 0, traffic.global.lanes != 0, traffic.constant.lanes != 0, traffic.local,
            traffic.coherent,          traffic.atomic_form};
        const std::uint32_t start = written_;
        put(KnownRequest{nullptr, std::bit_cast<std::uint64_t>(head)});
        std::uint32_t if_known = 0;
        if (head.shared) if_known = put_request(traffic.shared);
        if (head.global) if_known = put_request(traffic.global);
        if (head.constant) put_request(traffic.constant);
        const bool is_plain = head.shared != head.global && !head.constant && !(head.global && head.local);
        weight_ += could_be_known && is_plain ? if_known : written_ - start;
    });
}

[[gnu::noinline]] void Record::take_traffic(std::uint64_t packed_head, ptx::Traffic& traffic) {
    vectorised([&](auto /*bytes*/) {
        const auto head = std::bit_cast<TrafficHead>(packed_head);
        traffic.clear();
        traffic.local = head.local;
        traffic.coherent = head.coherent;
        traffic.atomic_form = head.atomic_form;
        if (head.shared) take_request(traffic.shared);
        if (head.global) take_request(traffic.global);
        if (head.constant) take_request(traffic.constant);
    });
    // The next access is often as long.
    for (std::uint32_t lead = 128; lead < std::min(written_ - read_, 384U); lead += 64) prefetch_at(lead);
}

}  // namespace slicebank::gpu
