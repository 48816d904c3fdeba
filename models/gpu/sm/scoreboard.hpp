#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "models/gpu/memory/port.hpp"
#include "models/gpu/sm/activity.hpp"
#include "models/gpu/sm/timetable.hpp"

namespace slicebank::gpu {

/// The cycle in which a value is there, and what a warp that needs it sooner is waiting for.
class Arrival {
public:
    Arrival() = default;
    Arrival(std::uint64_t cycle, Stall reason)
        : packed_(cycle << reason_bits | static_cast<unsigned>(reason)) {}

    std::uint64_t cycle() const { return packed_ >> reason_bits; }
    Stall reason() const { return static_cast<Stall>(packed_ & low_bits(reason_bits)); }

    /// Its cycle is a promise of the multiprocessor's port.
    bool is_promise() const { return packed_ >= Port::first_promise << reason_bits; }

    /// Of two promises, either.
    Arrival or_greater(Arrival other) const {
        other.packed_ = packed_ > other.packed_ ? packed_ : other.packed_;
        return other;
    }

    Arrival or_later(Arrival other, Port& port) const {
        const Arrival greater = or_greater(other);
        return greater.is_promise() ? Arrival(port.later(cycle(), other.cycle()), Stall::memory) : greater;
    }

private:
    static constexpr unsigned reason_bits = 4;
    static_assert(stall_counters.size() <= 1U << reason_bits);

    std::uint64_t packed_ = 0;
};

/// When each register of a multiprocessor's warps has its value.
class Scoreboard {
public:
    /// One warp's entries, by ptx::Register.
    using Row = Arrival*;

    void resize(std::size_t warps, std::size_t registers) {
        registers_ = registers;
        arrivals_.resize(warps * registers);
        promised_.clear();
    }

    Row reset(std::size_t warp) {
        Row row = arrivals_.data() + warp * registers_;
        std::fill_n(row, registers_, Arrival{});
        return row;
    }

    void prefetch() const {
        constexpr std::size_t most_bytes = std::size_t{24} * 1024;
        const std::size_t entries = std::min(arrivals_.size(), most_bytes / sizeof(Arrival));
        for (std::size_t i = 0; i < entries; i += 64 / sizeof(Arrival)) __builtin_prefetch(&arrivals_[i]);
    }

    /// Of the instruction's operands. If that is a promise, it need not be the latest.
    static Arrival latest(Row row, const Timing& timing) {
        Arrival last = row[timing.reads[0]].or_greater(row[timing.reads[1]]).or_greater(row[timing.reads[2]]);
        if (timing.reads_more) [[unlikely]] {
            for (const ptx::Register each : timing.instruction->reads()) last = last.or_greater(row[each]);
        }
        return last;
    }

    /// Lanes on another path may still await an earlier write to the same register.
    void expect(Row row, const Timing& timing, Arrival arrival, Port& port) {
        const Arrival greater = row[timing.write].or_greater(arrival);
        if (greater.is_promise() || timing.writes_more) [[unlikely]]
            return expect_each(row, *timing.instruction, arrival, port);
        row[timing.write] = greater;
    }

    template <class CycleOf>
    void keep_promises(CycleOf cycle_of) {
        for (Arrival* const arrival : promised_) *arrival = {cycle_of(arrival->cycle()), arrival->reason()};
        promised_.clear();
    }

private:
    [[gnu::noinline]] void expect_each(Row row, const ptx::Instruction& instruction, Arrival arrival,
                                       Port& port) {
        for (const ptx::Register target : instruction.writes()) {
            row[target] = row[target].or_later(arrival, port);
            if (row[target].is_promise()) promised_.push_back(&row[target]);
        }
    }

    std::size_t registers_ = 0;
    std::vector<Arrival> arrivals_;
    std::vector<Arrival*> promised_;
};

}  // namespace slicebank::gpu
