#include "models/fpga/arithmetic/square_root.hpp"

namespace slicebank::fpga {
namespace {

/// The logic ahead of the first stage.
struct RootStart {
    Shift to_radicand;
    std::uint64_t most;

    std::uint64_t scaled(Word a) const {
        return to_radicand.saturating(static_cast<std::uint32_t>(std::max(a, 0)));
    }
    std::uint32_t overflows(Word a) const { return scaled(a) > most ? 1 : 0; }
    std::uint64_t radicand(Word a) const { return scaled(a) & most; }
};

/// The logic that decides the root's bit of weight 2^place.
struct RootStep {
    std::uint64_t place;

    /// What that bit adds to the square of the bits above it.
    std::uint64_t trial(std::uint32_t root) const { return (std::uint64_t{root} << 2U | 1U) << (2 * place); }

    std::uint64_t next_rest(std::uint64_t rest, std::uint32_t root) const {
        return rest - (rest >= trial(root) ? trial(root) : 0);
    }

    std::uint32_t next_root(std::uint64_t rest, std::uint32_t root) const {
        return root << 1U | (rest >= trial(root) ? 1U : 0U);
    }
};

Wide flagged_root(std::uint32_t root, std::uint32_t overflow) {
    return Wide{root} | Wide{overflow} << 32;
}

}  // namespace

SquareRoot::SquareRoot(Format radicand, Format result)
    : digits_(result.digits),
      to_radicand_(2 * result.fraction - radicand.fraction),
      overflow_(1, latency(result)) {
    for (unsigned found = 0; found <= digits_; ++found) {
        const unsigned rest_bits = 2 * digits_ + 1 - std::max(found, 1U);
        stages_.push_back({Register<std::uint64_t>(rest_bits), Register<std::uint32_t>(found)});
    }
}

Wide SquareRoot::settle(const Operands& operands) {
    operand_ = operands[0];
    return flagged_root(stages_.back().root.value(), overflow_.last());
}

void SquareRoot::tick() {
    for (std::size_t i = digits_; i > 0; --i) {
        const RootStep step{digits_ - i};
        const Stage& from = stages_[i - 1];
        stages_[i].rest.tick(step.next_rest(from.rest.value(), from.root.value()));
        stages_[i].root.tick(step.next_root(from.rest.value(), from.root.value()));
    }
    const RootStart start{to_radicand_, low_bits(2 * digits_)};
    stages_[0].rest.tick(start.radicand(operand_));
    overflow_.tick(start.overflows(operand_));
}

void SquareRoot::run(const OperandWaves& operands, std::span<Wide> results, Scratch& scratch) {
    const std::size_t cycles = results.size();
    const std::span<const Word> a = operands[0];
    const RootStart start{to_radicand_, low_bits(2 * digits_)};
    auto& rests = scratch.radicands;
    auto& roots = scratch.magnitudes;

    stages_[0].rest.run(rests[0], cycles, [=](std::size_t edge) { return start.radicand(a[edge]); });
    stages_[0].root.run(roots[0], cycles, [](std::size_t /*edge*/) { return 0U; });
    for (std::size_t i = 1; i <= digits_; ++i) {
        const RootStep step{digits_ - i};
        const auto rest = rests[(i - 1) % 2].before();
        const auto root = roots[(i - 1) % 2].before();
        stages_[i].rest.run(rests[i % 2], cycles,
                            [=](std::size_t edge) { return step.next_rest(rest[edge], root[edge]); });
        stages_[i].root.run(roots[i % 2], cycles,
                            [=](std::size_t edge) { return step.next_root(rest[edge], root[edge]); });
    }
    const auto overflow = overflow_.run(scratch.magnitudes[2], cycles,
                                        [=](std::size_t edge) { return start.overflows(a[edge]); });
    fill(results, [overflow, root = roots[digits_ % 2].before()](std::size_t edge) {
        return flagged_root(root[edge], overflow[edge]);
    });
}

void SquareRoot::declare(const Scope& scope) const {
    for (const Stage& stage : stages_) {
        stage.rest.declare(scope);
        stage.root.declare(scope);
    }
    overflow_.declare(scope);
}

void SquareRoot::declare_activity(const Scope& scope) const {
    for (const Stage& stage : stages_) {
        stage.rest.count_toggles(scope);
        stage.root.count_toggles(scope);
    }
    overflow_.count_toggles(scope);
}

}  // namespace slicebank::fpga
