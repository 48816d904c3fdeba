#include "platform/dataflow/analysis/evaluator.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include "models/core/instruction_set.hpp"
#include "platform/dataflow/hardware/logic.hpp"

namespace slicebank::dataflow {
namespace {

Wide whole_quotient(Wide a, Wide b, fpga::Shift to_dividend) {
    const std::uint64_t dividend = to_dividend.saturating(static_cast<std::uint64_t>(std::abs(a)));
    const Wide size = b == 0 ? Wide{1} << 32 : static_cast<Wide>(dividend) / std::abs(b);
    return (a < 0) != (b < 0) ? -size : size;
}

Wide whole_root(Wide a, fpga::Shift to_radicand) {
    const auto radicand =
        static_cast<Wide>(to_radicand.saturating(static_cast<std::uint64_t>(std::max<Wide>(a, 0))));
    // The double's root may be a hair off either way, so this is the whole root or the next.
    const auto root = static_cast<Wide>(std::sqrt(static_cast<double>(radicand)) + 0x1p-10);
    return root * root > radicand ? root - 1 : root;
}

/// As `with_logic`, for every cell that has operands. A sum goes on from `sum`, after `taken` samples.
template <class Use>
auto with_arithmetic(const Cell& cell, Wide taken, Wide sum, Use use) {
    const int result = cell.format.fraction;
    const int first = cell.operands.front().format.fraction;
    const int last = cell.operands.back().format.fraction;
    switch (cell.op) {
        case Op::divide:
            return use([by = fpga::Shift(result + last - first)](Wide a, Wide b, Wide /*c*/) {
                return whole_quotient(a, b, by);
            });
        case Op::root:
            return use([by = fpga::Shift(2 * result - first)](Wide a, Wide /*b*/, Wide /*c*/) {
                return whole_root(a, by);
            });
        case Op::accumulate:
            return use([&cell, cut = fpga::Shift(result - first), sum, taken](Wide a, Wide /*b*/,
                                                                              Wide /*c*/) mutable {
                return sum = (taken++ % cell.number == 0 ? 0 : cell.format.saturate(sum)) + cut(a);
            });
        default: return with_logic(cell, use);
    }
}

/// Returns whether any result overflowed.
bool compute(const Cell& cell, const std::array<const Word*, 3>& in, std::span<Word> out, std::size_t taken,
             Word before) {
    return with_arithmetic(cell, static_cast<Wide>(taken), before, [&](auto arithmetic) {
        return vectorised([=, format = cell.format](auto /*bytes*/) {
            auto next = arithmetic;
            Wide lost = 0;
            for (std::size_t i = 0; i < out.size(); ++i) {
                const Wide result = next(in[0][i], in[1][i], in[2][i]);
                out[i] = format.saturate(result);
                lost |= result ^ out[i];
            }
            return lost != 0;
        });
    });
}

/// The samples that one cell can take before the next has its turn: no more than the shortest feedback.
std::size_t samples_ahead(const Netlist& netlist, std::size_t samples) {
    for (std::size_t index = 0; netlist.has_feedback && index < netlist.cells.size(); ++index) {
        for (const Wire& wire : netlist.cells[index].operands) {
            if (wire.cell >= index) samples = std::min<std::size_t>(samples, wire.lag);
        }
    }
    return samples;
}

}  // namespace

void Evaluator::lay_out(const Netlist& netlist) {
    starts_.assign(netlist.cells.size(), 1);
    for (const Wire& wire : netlist.of_node)
        starts_[wire.cell] = std::max<std::size_t>(starts_[wire.cell], wire.lag);
    words_.resize(std::reduce(starts_.begin(), starts_.end()) + starts_.size() * samples_);
    std::size_t end = 0;
    for (std::size_t& start : starts_) {
        std::ranges::fill(std::span(words_).subspan(end, start), 0);
        start += end;
        end = start + samples_;
    }
}

std::optional<std::size_t> Evaluator::run(const Netlist& netlist, std::span<const double> inputs) {
    const std::size_t columns = netlist.inputs.size() - 1;
    samples_ = inputs.size() / columns;
    lay_out(netlist);
    const auto row = [&](std::size_t cell) { return std::span(words_).subspan(starts_[cell], samples_); };

    std::ranges::fill(row(netlist.inputs[0]), 1);
    for (std::size_t column = 0; column < columns; ++column) {
        const std::size_t cell = netlist.inputs[column + 1];
        for (std::size_t i = 0; Word & word : row(cell))
            word = to_word(inputs[i++ * columns + column], netlist.cells[cell].format);
    }
    const std::size_t stride = samples_ahead(netlist, samples_);
    std::optional<std::size_t> overflowed;
    for (std::size_t done = 0; done < samples_; done += stride) {
        for (std::size_t index = 0; index < netlist.cells.size(); ++index) {
            const Cell& cell = netlist.cells[index];
            const std::span<Word> out = row(index).subspan(done, std::min(stride, samples_ - done));
            if (cell.op == Op::constant) std::ranges::fill(out, static_cast<Word>(cell.number));
            if (cell.operands.empty()) continue;
            std::array<const Word*, 3> in{};
            for (std::size_t i = 0; i < in.size(); ++i)
                in[i] = &words(cell.operands[i % cell.operands.size()])[done];
            if (compute(cell, in, out, done, words_[starts_[index] + done - 1]) && !overflowed)
                overflowed = index;
        }
    }
    return overflowed;
}

}  // namespace slicebank::dataflow
