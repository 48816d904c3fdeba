#include "models/gpu/breakdown.hpp"

#include <algorithm>
#include <span>

namespace slicebank::gpu {
namespace {

template <class Entry>
void add_entries(std::vector<Entry>& sums, const std::vector<Entry>& entries) {
    sums.resize(std::max(sums.size(), entries.size()));
    for (std::size_t i = 0; i < entries.size(); ++i) sums[i] += entries[i];
}

}  // namespace

LineCycles& LineCycles::operator+=(const LineCycles& other) {
    issuing += other.issuing;
    for (std::size_t i = 0; i < stalls.size(); ++i) stalls[i] += other.stalls[i];
    conflict_stalls += other.conflict_stalls;
    load_store += other.load_store;
    return *this;
}

void Breakdown::cover(const ptx::Kernel& kernel) {
    instructions.resize(kernel.instruction_count);
    global_use.resize(kernel.source_lines.size());
    cycles.resize(kernel.source_lines.size());
}

void Breakdown::drain_into(Breakdown& total) {
    add_entries(total.instructions, instructions);
    add_entries(total.global_use, global_use);
    add_entries(total.cycles, cycles);
    clear();
}

void Breakdown::clear() {
    instructions.clear();
    global_use.clear();
    cycles.clear();
}

std::size_t Breakdown::bytes() const {
    return std::span(instructions).size_bytes() + std::span(global_use).size_bytes() +
           std::span(cycles).size_bytes();
}

}  // namespace slicebank::gpu
