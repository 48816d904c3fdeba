#include "models/fpga/arithmetic/divider.hpp"

namespace slicebank::fpga {
namespace {

constexpr std::uint32_t negative_flag = 1;
constexpr std::uint32_t overflow_flag = 2;

std::uint32_t magnitude_of(Word word) {
    const auto bits = static_cast<std::uint32_t>(word);
    return word < 0 ? -bits : bits;
}

/// The logic ahead of the first stage.
struct DivisionStart {
    Shift to_dividend;
    std::uint64_t digits;

    std::uint64_t scaled(Word a) const { return to_dividend.saturating(magnitude_of(a)); }

    std::uint32_t flags(Word a, Word b) const {
        return ((a ^ b) < 0 ? negative_flag : 0) |
               (scaled(a) >> digits >= magnitude_of(b) ? overflow_flag : 0);
    }

    /// After an overflow the remainders would not fit their registers, so 0 is divided instead.
    std::uint64_t dividend(Word a, Word b) const {
        return scaled(a) >> digits < magnitude_of(b) ? scaled(a) : 0;
    }
};

/// The logic between two stages.
struct DivisionStep {
    std::uint32_t top;
    std::uint32_t mask;

    explicit DivisionStep(unsigned digits)
        : top(digits - 1), mask(static_cast<std::uint32_t>(low_bits(digits))) {}

    std::uint32_t trial(std::uint32_t rest, std::uint32_t digits) const { return rest << 1U | digits >> top; }

    std::uint32_t next_remainder(std::uint32_t rest, std::uint32_t digits, std::uint32_t divisor) const {
        return trial(rest, digits) - (trial(rest, digits) >= divisor ? divisor : 0);
    }

    std::uint32_t next_digits(std::uint32_t rest, std::uint32_t digits, std::uint32_t divisor) const {
        return ((digits << 1U) & mask) | (trial(rest, digits) >= divisor ? 1U : 0U);
    }
};

Wide signed_quotient(std::uint32_t digits, std::uint32_t flags) {
    const Wide size = Wide{digits} | Wide{flags & overflow_flag} << 32;
    return (flags & negative_flag) != 0 ? -size : size;
}

}  // namespace

Divider::Divider(Format dividend, Format divisor, Format result)
    : digits_(result.digits),
      to_dividend_(result.fraction + divisor.fraction - dividend.fraction),
      stages_(latency(result), {Register<std::uint32_t>(divisor.bits()), Register<std::uint32_t>(digits_)}),
      divisor_(divisor.bits(), digits_),
      flags_(2, latency(result)) {}

Wide Divider::settle(const Operands& operands) {
    operands_ = operands;
    return signed_quotient(stages_.back().digits.value(), flags_.last());
}

void Divider::tick() {
    const DivisionStep step(digits_);
    for (std::size_t i = digits_; i > 0; --i) {
        const std::uint32_t rest = stages_[i - 1].remainder.value();
        const std::uint32_t digits = stages_[i - 1].digits.value();
        stages_[i].remainder.tick(step.next_remainder(rest, digits, divisor_.stage(i - 1)));
        stages_[i].digits.tick(step.next_digits(rest, digits, divisor_.stage(i - 1)));
    }
    const DivisionStart start{to_dividend_, digits_};
    const std::uint64_t dividend = start.dividend(operands_[0], operands_[1]);
    stages_[0].remainder.tick(static_cast<std::uint32_t>(dividend >> digits_));
    stages_[0].digits.tick(static_cast<std::uint32_t>(dividend) & step.mask);
    divisor_.tick(magnitude_of(operands_[1]));
    flags_.tick(start.flags(operands_[0], operands_[1]));
}

void Divider::run(const OperandWaves& operands, std::span<Wide> results, Scratch& scratch) {
    const std::size_t cycles = results.size();
    const std::span<const Word> a = operands[0];
    const std::span<const Word> b = operands[1];
    const DivisionStart start{to_dividend_, digits_};
    const DivisionStep step(digits_);
    const auto remainders = std::span(scratch.magnitudes).first<2>();
    const auto digit_waves = std::span(scratch.magnitudes).subspan<2, 2>();
    Wave<std::uint32_t>& divisors = scratch.magnitudes[4];

    divisor_.run(divisors, cycles, [=](std::size_t edge) { return magnitude_of(b[edge]); });
    stages_[0].remainder.run(remainders[0], cycles, [=](std::size_t edge) {
        return static_cast<std::uint32_t>(start.dividend(a[edge], b[edge]) >> start.digits);
    });
    stages_[0].digits.run(digit_waves[0], cycles, [=](std::size_t edge) {
        return static_cast<std::uint32_t>(start.dividend(a[edge], b[edge])) & step.mask;
    });
    for (std::size_t i = 1; i <= digits_; ++i) {
        const auto rest = remainders[(i - 1) % 2].before();
        const auto digits = digit_waves[(i - 1) % 2].before();
        const auto divisor = divisors.before(i - 1);
        stages_[i].remainder.run(remainders[i % 2], cycles, [=](std::size_t edge) {
            return step.next_remainder(rest[edge], digits[edge], divisor[edge]);
        });
        stages_[i].digits.run(digit_waves[i % 2], cycles, [=](std::size_t edge) {
            return step.next_digits(rest[edge], digits[edge], divisor[edge]);
        });
    }
    const auto flags = flags_.run(scratch.magnitudes[5], cycles,
                                  [=](std::size_t edge) { return start.flags(a[edge], b[edge]); });
    fill(results, [flags, digits = digit_waves[digits_ % 2].before()](std::size_t edge) {
        return signed_quotient(digits[edge], flags[edge]);
    });
}

void Divider::declare(const Scope& scope) const {
    for (const Stage& stage : stages_) {
        stage.remainder.declare(scope);
        stage.digits.declare(scope);
    }
    divisor_.declare(scope);
    flags_.declare(scope);
}

void Divider::declare_activity(const Scope& scope) const {
    for (const Stage& stage : stages_) {
        stage.remainder.count_toggles(scope);
        stage.digits.count_toggles(scope);
    }
    divisor_.count_toggles(scope);
    flags_.count_toggles(scope);
}

}  // namespace slicebank::fpga
