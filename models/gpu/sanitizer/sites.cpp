// Programs build locks and flags from atomics and volatile words, mostly without saying so. These rules tell
// them from counters and data, which order nothing.
#include "models/gpu/sanitizer/sites.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "models/gpu/ptx/semantics/atomics.hpp"
#include "models/gpu/ptx/spinning.hpp"

namespace slicebank::gpu::sanitizer {
namespace {

using ptx::Instruction;
using ptx::Role;
using ptx::Strength;

bool is_strong_in_shared(const Instruction& instruction) {
    return instruction.reference.may_meet({.space = ptx::Space::shared}) &&
           (instruction.role == Role::update ||
            (instruction.role == Role::transfer && instruction.reference.strength != Strength::plain));
}

bool is_compare_and_swap(const Instruction& instruction) {
    return instruction.reference.swaps && instruction.operand_count == 4;
}

/// A lock is taken by swapping a constant in, and a flag may be read by adding 0.
bool tries_lock_or_flag(const Instruction& atomic, const ptx::Kernel& kernel) {
    const ptx::Operand& value = atomic.used().back();
    if (!value.constant) return false;
    const std::uint64_t bits = value.width == ptx::Width::wide ? kernel.wide_constants[value.index][0]
                                                               : kernel.word_constants[value.index][0];
    return atomic.reference.swaps || bits == 0;
}

/// A loop of compare-and-swap starts from a plain load, whose value is only a guess.
bool starts_swapping(std::span<const Instruction> from) {
    constexpr std::size_t reach = 48;
    const Instruction& load = from.front();
    for (const Instruction& next : from.first(std::min(from.size(), reach))) {
        if (next.role == Role::barrier) return false;
        if (is_compare_and_swap(next) && next.operands[0] == load.operands[0] &&
            next.reference.offset == load.reference.offset)
            return true;
    }
    return false;
}

/// Whether what its loop polls decides where a load reads next, as in a walk along a list.
bool walks_on(const Instruction& load, std::span<const Instruction> code) {
    const auto from = static_cast<std::ptrdiff_t>(&load - code.data());
    const auto leads_back = [&](const Instruction& branch) {
        return !branch.jumps.empty() && &branch + branch.jumps.front().distance <= &load;
    };
    const auto last = std::find_if(code.begin() + from, code.end(), leads_back);
    if (!load.is_load() || last == code.end()) return false;
    std::set<std::pair<ptx::Width, std::uint32_t>> derived;
    const auto is_derived = [&](const ptx::Operand& operand) {
        return !operand.constant && !operand.written && derived.contains({operand.width, operand.index});
    };
    const auto follow = [&](const Instruction& instruction) {
        const bool derives = instruction.polls || std::ranges::any_of(instruction.used(), is_derived);
        for (const ptx::Operand& operand : instruction.used()) {
            if (operand.written && derives) derived.emplace(operand.width, operand.index);
            if (operand.written && !derives) derived.erase({operand.width, operand.index});
        }
    };
    std::for_each(code.begin() + from, last, follow);
    std::for_each(last + last->jumps.front().distance, code.begin() + from, follow);
    return is_derived(load.operands[0]);
}

class SiteFinder {
public:
    explicit SiteFinder(const ptx::Kernel& kernel) : kernel_(kernel), sites_(kernel.instruction_count) {
        for (const ptx::Routine& routine : kernel.routines) {
            has_fence_ |= std::ranges::count(routine.instructions, Role::fence, &Instruction::role) != 0;
            for (const Instruction* poll : ptx::awaiting_polls(routine.instructions)) {
                if (!walks_on(*poll, routine.instructions)) waiting_lines_.insert(poll->source);
            }
        }
    }

    std::vector<Site> find() && {
        std::vector<const Instruction*> writers;
        std::vector<ptx::Reference> awaited;
        for (const ptx::Routine& routine : kernel_.routines) {
            for (std::span<const Instruction> rest = routine.instructions; !rest.empty();
                 rest = rest.subspan(1)) {
                const Instruction& instruction = rest.front();
                Site& site = sites_[instruction.number] = {use_of(rest), false, acquires(instruction)};
                if (site.acquires) site.use = instruction.is_load() ? Use::poll : site.use;
                const auto is_alike = [&](const ptx::Reference& other) {
                    return other.origin == instruction.reference.origin;
                };
                if (site.acquires && std::ranges::none_of(awaited, is_alike))
                    awaited.push_back({.space = ptx::Space::shared, .origin = instruction.reference.origin});
                if (is_strong_in_shared(instruction) && !instruction.is_load())
                    writers.push_back(&instruction);
            }
        }
        for (const Instruction* writer : writers) {
            Site& site = sites_[writer->number];
            site.releases = std::ranges::any_of(
                awaited, [&](const ptx::Reference& word) { return word.may_meet(writer->reference); });
            if (site.releases && site.use == Use::store) site.use = Use::signal;
        }
        return std::move(sites_);
    }

private:
    static Use use_of(std::span<const Instruction> from) {
        const ptx::Reference& reference = from.front().reference;
        const bool is_atomic = reference.strength >= Strength::relaxed;
        if (reference.access == Access::load)
            return is_atomic || (from.front().role == Role::transfer && starts_swapping(from)) ? Use::poll
                                                                                               : Use::load;
        return reference.access == Access::atomic || is_atomic ? Use::update : Use::store;
    }

    // A compiler often peels a loop's first round off, so a poll is known by its line.
    bool acquires(const Instruction& instruction) const {
        if (!is_strong_in_shared(instruction) || instruction.reference.access == Access::store) return false;
        const Strength strength = instruction.reference.strength;
        const bool waits = waiting_lines_.contains(instruction.source);
        if (instruction.is_load()) return waits || strength >= Strength::relaxed;
        return ptx::uses_old_value(instruction) && (has_fence_ || strength == Strength::ordered ||
                                                    (waits && tries_lock_or_flag(instruction, kernel_)));
    }

    const ptx::Kernel& kernel_;
    std::vector<Site> sites_;
    std::set<std::uint32_t> waiting_lines_;
    bool has_fence_ = false;
};

}  // namespace

std::vector<Site> sites_of(const ptx::Kernel& kernel) {
    return SiteFinder(kernel).find();
}

}  // namespace slicebank::gpu::sanitizer
