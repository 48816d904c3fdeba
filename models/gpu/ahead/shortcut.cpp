#include "models/gpu/ahead/shortcut.hpp"

#include <array>

#include "models/core/instruction_set.hpp"
#include "models/gpu/patterns/moves.hpp"
#include "models/gpu/patterns/request.hpp"
#include "models/gpu/patterns/shared_words.hpp"
#include "models/gpu/ptx/state/pending_writes.hpp"

namespace slicebank::gpu {
namespace {

using patterns::Pattern;
using ptx::Space;

// Both return where the first lane lies on the host, or null if the access is for the behaviour.

std::byte* place_in_shared(ptx::Warp& warp, const Pattern& pattern, std::uint64_t offset) {
    ptx::Block& block = warp.block;
    if (block.in_flight || warp.paths.has_yielded() || !admit_shared(block, pattern, offset)) return nullptr;
    return block.shared.data() + offset;
}

std::byte* place_in_global(const Shortcut& shortcut, const Pattern& pattern, std::uint64_t address) {
    const ptx::GlobalMemory::Allocation* const found = shortcut.warp.block.memory.at_or_below(address);
    if (found == nullptr || !pattern.lies_within(address - found->address, found->bytes.size()))
        return nullptr;
    std::byte* const place = found->bytes.data() + (address - found->address);
    ptx::PendingWrites* const pending = shortcut.pending;
    if (pending == nullptr) return place;
    const auto bytes = static_cast<unsigned>(pattern.end - pattern.lowest);
    if (pattern.purpose.access == Access::load)
        return pending->may_reach(place + pattern.lowest, bytes) ? nullptr : place;
    const bool is_one_piece = pattern.is_dense && bytes == lane_count(pattern.lanes) * pattern.purpose.bytes;
    return is_one_piece ? pending->divert(place, bytes) : nullptr;
}

/// Returns the space that it goes to.
template <class Address>
Space find_request(Shortcut& shortcut) {
    const ptx::Instruction& instruction = shortcut.instruction;
    const ptx::Reference& reference = instruction.reference;
    const ptx::Row<Address>& bases = shortcut.warp.registers.read<Address>(instruction.operands[0]);
    const auto [space, address] =
        patterns::target_of(bases, shortcut.lanes, reference.offset, reference.space);
    const bool is_timed = instruction.unit == ptx::Unit::memory;
    if (space != Space::shared && space != Space::global && (space != Space::constant || is_timed))
        return space;
    shortcut.request = {shortcut.catalogue.find(instruction, is_timed ? space : Space::generic, bases,
                                                shortcut.lanes, address),
                        address};
    return space;
}

}  // namespace

void Shortcut::take(Shortcut& shortcut) {
    const ptx::Instruction& instruction = shortcut.instruction;
    ptx::Warp& warp = shortcut.warp;
    const Space space = instruction.operands[0].width == ptx::Width::wide
                            ? find_request<std::uint64_t>(shortcut)
                            : find_request<std::uint32_t>(shortcut);
    const auto [access, address] = shortcut.request;
    if (access == nullptr) return;
    const Pattern& pattern = access->pattern;
    std::byte* const place = space == Space::shared ? place_in_shared(warp, pattern, address)
                                                    : place_in_global(shortcut, pattern, address);
    if (place == nullptr) return;
    if (const auto& watcher = warp.block.watcher) [[unlikely]]
        watcher->access(instruction, std::array{ptx::Member{&warp, shortcut.lanes}});
    transfer(warp.registers, instruction,
             patterns::Places{place, pattern.offsets, pattern.lanes, pattern.shape});
    shortcut.has_executed = true;
}

auto vectorised_shortcut() -> void (*)(Shortcut&) {
    return vectorised_function<Shortcut::take, Shortcut>();
}

}  // namespace slicebank::gpu
