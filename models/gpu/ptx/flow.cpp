#include "models/gpu/ptx/flow.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "models/core/digraph.hpp"

namespace slicebank::gpu::ptx {
namespace {

using Index = std::uint32_t;
constexpr Index unreached = ~Index{0};

Index target_of(Index branch, const Jump& jump) {
    return branch + static_cast<Index>(jump.distance);
}

/// Gives `blocks` and their predecessors the numbers that they have in `order`, and drops the others.
std::vector<BasicBlock> reordered(std::vector<BasicBlock> blocks, const std::vector<Index>& order) {
    std::vector<Index> numbers(blocks.size(), unreached);
    for (Index i = 0; i < order.size(); ++i) numbers[order[i]] = i;
    std::vector<BasicBlock> result;
    for (const Index old : order) {
        std::vector<Index>& predecessors = result.emplace_back(std::move(blocks[old])).predecessors;
        for (Index& predecessor : predecessors) predecessor = numbers[predecessor];
        std::erase(predecessors, unreached);
    }
    return result;
}

/// In reverse postorder.
std::vector<BasicBlock> find_blocks(std::span<const Instruction> code) {
    std::vector<bool> starts(code.size() + 1);
    starts[0] = true;
    for (Index i = 0; i < code.size(); ++i) {
        for (const Jump& jump : code[i].jumps) starts[target_of(i, jump)] = true;
        if (!code[i].jumps.empty() || !code[i].falls_through) starts[i + 1] = true;
    }
    std::vector<BasicBlock> blocks;
    std::vector<Index> block_of(code.size());
    for (Index i = 0; i < code.size(); ++i) {
        if (starts[i]) blocks.push_back({i, i});
        ++blocks.back().end;
        block_of[i] = static_cast<Index>(blocks.size() - 1);
    }
    Graph successors(blocks.size());
    for (Index block = 0; block < blocks.size(); ++block) {
        const Index last = blocks[block].end - 1;
        for (const Jump& jump : code[last].jumps)
            successors[block].push_back(block_of[target_of(last, jump)]);
        if (code[last].falls_through) successors[block].push_back(block + 1);
        for (const Index successor : successors[block]) blocks[successor].predecessors.push_back(block);
    }
    return reordered(std::move(blocks), reverse_postorder(successors));
}

/// For each block that heads a loop, the blocks and inner loops directly inside, in order. A last entry
/// holds those in no loop.
Graph nest_loops(const std::vector<BasicBlock>& blocks) {
    const auto count = static_cast<Index>(blocks.size());
    Graph inside(count + 1);
    // The head of the outermost loop found so far around each block.
    std::vector<Index> outermost(count);
    std::iota(outermost.begin(), outermost.end(), 0);
    const auto root = [&](Index block) {
        while (outermost[block] != block) block = outermost[block] = outermost[outermost[block]];
        return block;
    };
    for (Index head = count; head-- > 0;) {
        // The loop is all that leads back to its head without passing it.
        for (std::vector<Index> pending = blocks[head].predecessors; !pending.empty();) {
            const Index block = root(pending.back());
            pending.pop_back();
            if (block <= head) continue;
            outermost[block] = head;
            inside[head].push_back(block);
            pending.insert(pending.end(), blocks[block].predecessors.begin(),
                           blocks[block].predecessors.end());
        }
        std::ranges::sort(inside[head]);
    }
    for (Index block = 0; block < count; ++block) {
        if (outermost[block] == block) inside[count].push_back(block);
    }
    return inside;
}

}  // namespace

std::vector<std::uint32_t> reverse_postorder(const Graph& successors) {
    std::vector<Index> order;
    std::vector<bool> seen(successors.size());
    append_postorder(successors, Index{0}, seen, order);
    std::ranges::reverse(order);
    return order;
}

std::vector<BasicBlock> rank_instructions(std::span<Instruction> code, std::uint32_t& next_rank) {
    std::vector<BasicBlock> blocks = find_blocks(code);
    const auto top = static_cast<Index>(blocks.size());
    std::vector<Index> order;
    // By a loop's first instruction: a rank between its last and whatever follows.
    std::vector<std::uint32_t> loop_ends(code.size());
    std::vector<bool> seen(blocks.size() + 1);
    walk_in_depth(
        nest_loops(blocks), top, seen,
        [&](Index block) {
            if (block == top) return;
            order.push_back(block);
            for (Index i = blocks[block].first; i < blocks[block].end; ++i) code[i].rank = next_rank++;
        },
        [&](Index block) {
            if (block != top) loop_ends[blocks[block].first] = next_rank++;
        });
    for (Index i = 0; i < code.size(); ++i) {
        for (Jump& jump : code[i].jumps) {
            const Index target = target_of(i, jump);
            jump.rank = code[target].rank > code[i].rank ? code[target].rank : loop_ends[target];
        }
    }
    return reordered(std::move(blocks), order);
}

}  // namespace slicebank::gpu::ptx
