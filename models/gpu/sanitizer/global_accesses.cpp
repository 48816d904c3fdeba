// How a block's watcher follows accesses to allocations that are not wholly written yet.
#include <algorithm>

#include "models/gpu/sanitizer/block_watcher.hpp"

namespace slicebank::gpu::sanitizer {
namespace {

// Any other atomic makes something of what nobody wrote, so it leaves that unwritten.
bool overwrites(const ptx::Instruction& instruction, Access access) {
    return access == Access::store || (instruction.reference.swaps && instruction.operand_count == 3);
}

}  // namespace

[[gnu::noinline]] bool BlockWatcher::take_dense(const Request& request, std::uint64_t offset, unsigned lanes,
                                                WrittenMemory::Marks& marks) {
    const std::uint64_t bytes = std::uint64_t{lanes} * request.bytes;
    if (request.access == Access::store) {
        mark(marks, offset, bytes);
        return true;
    }
    std::uint64_t missing = 0;
    WrittenMemory::for_each_word(offset, bytes, [&](std::uint64_t index, std::uint64_t bits) {
        missing |= unmarked(marks, index, bits);
    });
    return missing == 0;
}

[[gnu::noinline]] void BlockWatcher::take_singly(const Request& request, LaneMask lanes,
                                                 const Addresses& addresses,
                                                 const WrittenMemory::Range& range) {
    const ptx::Instruction& instruction = request.instruction;
    const bool writes = overwrites(instruction, request.access);
    const bool reads =
        request.access != Access::store && std::ranges::count(unwritten_lines_, instruction.source) == 0;
    const std::uint64_t bits = low_bits(request.bytes);
    for_each_lane(reads || writes ? lanes : 0, [&](unsigned lane) {
        const std::uint64_t offset = addresses[lane] - range.start;
        if ((bits << offset % 64 & ~range.marks->word(offset / 64)) == 0) return;
        if (reads) check_elements(request, lane, offset, range);
        if (writes) mark(*range.marks, offset, request.bytes);
    });
}

// Programs copy structures with their padding, so only a value of which no byte is written counts, and only
// if its register is read.
void BlockWatcher::check_elements(const Request& request, unsigned lane, std::uint64_t offset,
                                  const WrittenMemory::Range& range) {
    const ptx::Instruction& instruction = request.instruction;
    const bool has_results =
        instruction.role == ptx::Role::transfer || overwrites(instruction, request.access);
    const unsigned each =
        instruction.role == ptx::Role::transfer ? instruction.how.type.bytes() : request.bytes;
    for (unsigned i = 0; i < request.bytes / each; ++i) {
        const std::uint64_t at = offset + std::uint64_t{i} * each;
        if ((has_results && instruction.operands[1 + i].index == 0) || has_any_marks(*range.marks, at, each))
            continue;
        return note_unwritten({&instruction, request.warp * warp_size + lane, request.access}, at, range);
    }
}

void BlockWatcher::mark(WrittenMemory::Marks& marks, std::uint64_t offset, std::uint64_t bytes) {
    Draft& own = draft();
    WrittenMemory::for_each_word(offset, bytes, [&](std::uint64_t index, std::uint64_t bits) {
        if ((bits & ~marks.word(index)) != 0)
            own.holds_back ? own.marks.set(marks, index, bits) : marks.set(index, bits);
    });
}

std::uint64_t BlockWatcher::unmarked(const WrittenMemory::Marks& marks, std::uint64_t index,
                                     std::uint64_t bits) {
    bits &= ~marks.word(index);
    return bits != 0 && draft().holds_back ? bits & ~draft().marks.word(marks, index) : bits;
}

bool BlockWatcher::has_any_marks(const WrittenMemory::Marks& marks, std::uint64_t offset, unsigned bytes) {
    const std::uint64_t bits = low_bits(bytes) << offset % 64;
    return unmarked(marks, offset / 64, bits) != bits;
}

void BlockWatcher::note_unwritten(const Hazard::Party& own, std::uint64_t offset,
                                  const WrittenMemory::Range& range) {
    if (std::ranges::count(unwritten_lines_, own.instruction->source) != 0) return;
    unwritten_lines_.push_back(own.instruction->source);
    note({Hazard::Kind::unwritten, own, {}, offset, range.start, range.bytes});
}

}  // namespace slicebank::gpu::sanitizer
