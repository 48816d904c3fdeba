#include "models/gpu/ptx/machine/liveness.hpp"

#include <algorithm>

#include "models/core/digraph.hpp"

namespace slicebank::gpu::ptx::machine {
namespace {

/// For each register.
struct Uses {
    explicit Uses(const Code& code)
        : needed_by(code.registers()), written_by(code.registers()), writes(code.registers()) {
        for (Index block = 0; block < code.blocks.size(); ++block) {
            for (const Operation& operation : code.blocks[block].operations) add(operation, block);
        }
    }

    void add(const Operation& operation, Index block) {
        operation.for_each_read([&](const Operand& read) {
            const std::vector<Index>& writers = written_by[read.index];
            if (writers.empty() || writers.back() != block) needed_by[read.index].push_back(block);
        });
        operation.for_each_write([&](const Operand& written) {
            writes[written.index] += operation.overwrites() ? 1U : 2U;
            if (operation.overwrites()) written_by[written.index].push_back(block);
        });
    }

    /// The blocks that read it before they overwrite it, and those that overwrite it.
    Graph needed_by;
    Graph written_by;
    /// A guarded one counts twice.
    std::vector<unsigned> writes;
};

}  // namespace

Liveness::Liveness(const Code& code) : after_(code.blocks.size()), single_(code.registers()) {
    auto [needed_by, written_by, writes] = Uses(code);
    const Graph predecessors = with_edges_reversed(code.successors());

    // Walks back from each read to the writes.
    constexpr Index none = ~Index{0};
    std::vector<Index> entered(code.blocks.size(), none);
    std::vector<Index> overwrites(code.blocks.size(), none);
    for (Index reg = 0; reg < code.registers(); ++reg) {
        for (const Index block : written_by[reg]) overwrites[block] = reg;
        for (std::vector<Index>& pending = needed_by[reg]; !pending.empty();) {
            const Index block = pending.back();
            pending.pop_back();
            if (entered[block] == reg) continue;
            entered[block] = reg;
            for (const Index before : predecessors[block]) {
                if (after_[before].empty() || after_[before].back() != reg) after_[before].push_back(reg);
                if (overwrites[before] != reg) pending.push_back(before);
            }
        }
        single_[reg] = writes[reg] == 1 && entered.front() != reg;
    }
}

bool Liveness::is_live_after(std::size_t block, Index reg) const {
    return std::ranges::binary_search(after_[block], reg);
}

}  // namespace slicebank::gpu::ptx::machine
