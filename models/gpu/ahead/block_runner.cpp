#include "models/gpu/ahead/block_runner.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

#include "models/gpu/ptx/asynchronous/in_flight.hpp"

namespace slicebank::gpu {
namespace {

/// A full record mostly takes 2 or 3 KiB, and at most 8.
constexpr std::size_t full_weight = 3400;

ptx::Launch with_warnings_to(ptx::Launch launch, Effects* const& effects) {
    if (!launch.warn) return launch;
    launch.warn = [&effects, warn = std::move(launch.warn)](const ptx::Diagnostic& warning) {
        effects->immediate ? warn(warning) : effects->warnings.push_back(warning);
    };
    return launch;
}

}  // namespace

/// Writes the instructions that a warp executes in one go into its record, as stretches.
class BlockRunner::Burst {
public:
    static constexpr unsigned longest = std::numeric_limits<decltype(Stretch::count)>::max();

    explicit Burst(Record& record) : record_(record) {}

    /// At most `longest`. Their accesses go into the record afterwards.
    void add(const ptx::Instruction& first, unsigned count, LaneMask lanes) {
        if (&first != end_ || lanes != lanes_ || count_ + count > longest) {
            close(Outcome::goes_on);
            place_ = record_.open();
            first_ = first.number;
            lanes_ = lanes;
        }
        count_ += count;
        end_ = &first + count;
    }

    void close(Outcome outcome) {
        if (count_ == 0) return;
        record_.close(place_, {first_, static_cast<std::uint16_t>(std::exchange(count_, 0)),
                               static_cast<std::uint8_t>(lanes_ != 0 ? lane_count(lanes_) : 0), outcome});
    }

private:
    Record& record_;
    const ptx::Instruction* end_ = nullptr;
    std::uint32_t place_ = 0;
    std::uint32_t first_ = 0;
    unsigned count_ = 0;
    LaneMask lanes_ = 0;
};

BlockRunner::BlockRunner(const ptx::Launch& launch, const Ordering& ordering, ptx::GlobalMemory& contents)
    : launch_(with_warnings_to(launch, effects_)),
      ordering_(ordering),
      block_(launch_, contents, {}),
      warps_(block_.warps()) {}

void BlockRunner::start(std::uint64_t index, ptx::Placement placement, std::span<Record> records,
                        Effects& effects, Catalogue& catalogue) {
    catalogue_ = &catalogue;
    records_ = records;
    effects_ = &effects;
    failures_.clear();
    for (Record& record : records) record.clear();
    block_.placement = placement;
    block_.start(index);
    run_all();
}

void BlockRunner::run_ahead(unsigned warp, Catalogue& catalogue) {
    catalogue_ = &catalogue;
    records_[warp].clear();
    if (can_run(warps_[warp]) && run(warps_[warp], records_[warp]) != Halt::not_due) run_all();
}

const ptx::Instruction& BlockRunner::next(unsigned warp) const {
    return failures_.empty() || !failures_[warp].fault ? warps_[warp].next() : *failures_[warp].instruction;
}

Due BlockRunner::next_due(unsigned warp) const {
    return std::max(ordering_.of(next(warp)), Due::at_issue);
}

ptx::Step BlockRunner::step(unsigned warp, std::uint64_t cycle, ptx::Traffic& traffic) {
    if (!failures_.empty() && failures_[warp].fault) std::rethrow_exception(failures_[warp].fault);
    traffic.pending = effects_->immediate ? nullptr : &effects_->writes;
    if (block_.in_flight) block_.in_flight->cycle = cycle;
    return warps_[warp].step(cycle, traffic);
}

bool BlockRunner::has_ended() {
    return failures_.empty() && std::ranges::all_of(warps_, [](const ptx::Warp& each) {
               return each.state() == ptx::Warp::State::exited;
           });
}

bool BlockRunner::can_run(const ptx::Warp& warp) const {
    return warp.state() == ptx::Warp::State::running && (failures_.empty() || !failures_[warp.index].fault);
}

void BlockRunner::run_all() {
    for (bool again = true; std::exchange(again, false);) {
        for (ptx::Warp& warp : warps_) {
            if (effects_->is_full()) return;
            Record& record = records_[warp.index];
            if (record.empty()) record.clear();
            if (!can_run(warp) || record.weight() >= full_weight) continue;
            // A warp mostly does what the one before has done.
            if (warp.index != 0) record.reserve(records_[warp.index - 1].bytes_used());
            again |= run(warp, record) == Halt::released_others;
        }
    }
}

/// Takes a warp past the arithmetic that all its running lanes do next, within their turn.
[[gnu::always_inline]] inline void BlockRunner::compute(ptx::Warp& warp, Burst& burst) {
    const ptx::Instruction* const first = &warp.next();
    const LaneMask lanes = warp.paths.running();
    const std::uint32_t turn_ends_at = warp.paths.turn_ends_at();
    const ptx::Instruction* at = first;
    unsigned count = 0;
    for (; at->lanewise && at->guard.constant && at->guard.negated && at[1].rank < turn_ends_at &&
           count < Burst::longest;
         ++at, ++count) {
        ptx::Execution execution{warp, *at, lanes, 0, traffic_};
        at->behaviour(execution);
    }
    if (count == 0) return;
    warp.paths.move_to(*at);
    burst.add(*first, count, lanes);
}

[[gnu::always_inline]] inline ptx::Step BlockRunner::transfer(ptx::Warp& warp, KnownRequest& request) {
    const ptx::Instruction& instruction = warp.next();
    const LaneMask lanes = warp.paths.running() & warp.registers.predicate(instruction.guard);
    if (lanes == 0 || block_.placement.shared_path != nullptr) return warp.step(0, traffic_);
    Shortcut shortcut{*catalogue_, warp, instruction, lanes, traffic_.pending};
    take_shortcut_(shortcut);
    request = {shortcut.request.access, shortcut.request.address};
    if (!shortcut.has_executed) return warp.step(0, traffic_);
    warp.paths.advance();
    return {lanes, warp.settle()};
}

BlockRunner::Halt BlockRunner::run(ptx::Warp& warp, Record& record) {
    traffic_.pending = effects_->immediate ? nullptr : &effects_->writes;
    Halt halt = Halt::other;
    Burst burst(record);
    const ptx::Instruction* instruction = nullptr;
    try {
        for (bool goes_on = true; goes_on; goes_on &= record.weight() < full_weight) {
            compute(warp, burst);
            instruction = &warp.next();
            const bool is_transfer = Shortcut::suits(*instruction);
            if (!is_transfer && ordering_.of(*instruction) != Due::any_time) {
                halt = Halt::not_due;
                break;
            }
            KnownRequest request;
            const ptx::Step step = is_transfer ? transfer(warp, request) : warp.step(0, traffic_);
            burst.add(*instruction, 1, step.lanes);
            if (instruction->unit == ptx::Unit::memory) {
                request.access != nullptr ? record.add(request) : record.add(traffic_, is_transfer);
                goes_on = !effects_->is_full();
            } else if (step.released || warp.state() != ptx::Warp::State::running) {
                burst.close(warp.state() == ptx::Warp::State::exited ? Outcome::exits : Outcome::waits);
                return step.released ? Halt::released_others : Halt::other;
            }
        }
    } catch (const ptx::Fault&) {
        failures_.resize(warps_.size());
        failures_[warp.index] = {instruction, std::current_exception()};
    }
    burst.close(Outcome::goes_on);
    return halt;
}

}  // namespace slicebank::gpu
