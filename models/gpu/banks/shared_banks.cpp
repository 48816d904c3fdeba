#include "models/gpu/banks/shared_banks.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "models/core/error.hpp"
#include "models/core/instruction_set.hpp"
#include "models/gpu/banks/evidence.hpp"

namespace slicebank::gpu {

BankCost SharedBanks::Counters::add(const SharedRequest& request, const BankLayout& layout) {
    const BankCost cost = tally(request, layout, accesses);
    add(request, cost, evidence_for(request, layout, cost).basis == RuleBasis::assumed);
    return cost;
}

void SharedBanks::Counters::add(const SharedRequest& request, const BankCost& cost, bool is_assumed) {
    ++requests;
    wavefronts += cost.wavefronts;
    ideal += cost.ideal;
    excessive += cost.excessive();
    bytes += std::uint64_t{lane_count(request.lanes)} * request.bytes;
    assumed += is_assumed ? 1 : 0;
}

void SharedBanks::Counters::add(const Counters& other, std::uint64_t times) {
    requests += times * other.requests;
    wavefronts += times * other.wavefronts;
    ideal += times * other.ideal;
    excessive += times * other.excessive;
    bytes += times * other.bytes;
    assumed += times * other.assumed;
    accesses.all += times * other.accesses.all;
    for (unsigned bank = 0; bank < max_banks; ++bank)
        accesses.by_bank[bank] += times * other.accesses.by_bank[bank];
}

void SharedBanks::Counters::declare(const Scope& scope) const {
    scope.count(shared_requests, requests);
    scope.count(shared_wavefronts, wavefronts);
    scope.count(shared_ideal, ideal);
    scope.count(shared_excessive, excessive);
    scope.count(shared_bank_accesses, accesses.all);
    scope.count(shared_bytes, bytes);
    scope.count(shared_assumed, assumed);
}

SharedBanks::Counted::Counted(const SharedRequest& asked, const BankLayout& layout) : request(asked) {
    Counters once;
    cost = once.add(request, layout);
    passes = passes_held(request, layout, cost);
    accesses = static_cast<unsigned>(once.accesses.all);
    is_assumed = once.assumed != 0;
    for (unsigned bank = 0; bank < layout.banks; ++bank)
        by_bank[bank] = static_cast<std::uint8_t>(once.accesses.by_bank[bank]);
}

void SharedBanks::Wires::declare(const Scope& scope, const BankLayout& layout) const {
    scope.probe({"pass", 16, "the request's pass, from 1; 0 when idle"}, pass);
    scope.probe({"served", warp_size, "the lanes served in this pass"},
                [this] { return Logic{wavefront.lanes()}; });
    scope.probe({"waiting", warp_size, "the lanes that need a later pass"}, wavefront.waiting);
    scope.probe({"conflict", 1, "this pass is one that a conflict added"}, wavefront.conflict);
    for (unsigned index = 0; index < layout.banks; ++index) {
        const Scope bank = scope.child(fmt::format("bank{}", index));
        const std::uint32_t& row = wavefront.rows.at(index);
        bank.probe({"busy", 1, "the bank is read or written in this pass"},
                   [&row] { return Logic{row != Wavefront::idle ? 1U : 0U}; });
        bank.probe({"row", 32, "the row that it reads or writes; 0 when not busy"},
                   [&row] { return Logic{row != Wavefront::idle ? row : 0U}; });
    }
}

SharedBanks::SharedBanks(BankLayout layout, BankTiming timing) : layout_(checked(layout)), timing_(timing) {
    if (timing.pass_cycles == 0 || timing.atomic_pass_cycles == 0) {
        throw Error("a pass through the banks cannot take 0 cycles; choose 1 or more");
    }
}

BankCost SharedBanks::start(const SharedRequest& request, std::uint64_t cycle) {
    started_.clear();
    free_at_ = cycle;
    return follow(request);
}

const SharedRequest& SharedBanks::start(const Counted& counted, std::uint32_t moved_by, std::uint64_t cycle) {
    if (started_.size() != 1) started_.resize(1);
    Counters& counters = view_.counters;
    Started& started = started_.front();
    vectorised([&counted, &started, &counters, moved_by, banks = layout_.banks](auto /*bytes*/) {
        Lanes<std::uint32_t> addresses;
#pragma GCC unroll 16  // only once it is vectorised
        for (unsigned lane = 0; lane < warp_size; ++lane)
            addresses[lane] = counted.request.addresses[lane] + moved_by;
#pragma GCC unroll 16
        for (unsigned lane = 0; lane < warp_size; ++lane) started.request.addresses[lane] = addresses[lane];
        for (std::size_t first = 0; first < banks; first += 32) {
            // A copy, which no store can change.
            std::array<std::uint8_t, 32> accesses;
            std::memcpy(accesses.data(), &counted.by_bank[first], accesses.size());
#pragma GCC unroll 16
            for (std::size_t i = 0; i < accesses.size(); ++i)
                counters.accesses.by_bank[first + i] += accesses[i];
        }
    });
    started.request.lanes = counted.request.lanes;
    started.request.access = counted.request.access;
    started.request.bytes = counted.request.bytes;
    started.request.route = counted.request.route;
    started.cycle = cycle;
    counters.add(counted.request, counted.cost, counted.is_assumed);
    counters.accesses.all += counted.accesses;
    played_out_ = nullptr;
    free_at_ = cycle + std::uint64_t{counted.passes} * timing_.cycles_a_pass(counted.request.access);
    return started.request;
}

BankCost SharedBanks::follow(const SharedRequest& request) {
    const BankCost cost = view_.counters.add(request, layout_);
    started_.push_back({request, free_at_});
    played_out_ = nullptr;
    free_at_ += std::uint64_t{passes_held(request, layout_, cost)} * timing_.cycles_a_pass(request.access);
    return cost;
}

const SharedBanks::View& SharedBanks::view(std::uint64_t cycle) {
    if (cycle >= free_at_ || cycle < started_.front().cycle) {
        if (view_.wires.pass != 0) view_.wires = {};
        return view_;
    }
    const Started& current = std::ranges::upper_bound(started_, cycle, {}, &Started::cycle)[-1];
    if (std::exchange(played_out_, &current) != &current)
        wavefronts_ = wavefronts_of(current.request, layout_);
    const std::uint64_t index = (cycle - current.cycle) / timing_.cycles_a_pass(current.request.access);
    view_.wires =
        index < wavefronts_.size() ? Wires{static_cast<unsigned>(index + 1), wavefronts_[index]} : Wires{};
    return view_;
}

}  // namespace slicebank::gpu
