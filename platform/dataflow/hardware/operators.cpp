#include "platform/dataflow/hardware/operators.hpp"

#include <bit>

#include "models/fpga/arithmetic/divider.hpp"
#include "models/fpga/arithmetic/multiplier.hpp"
#include "models/fpga/arithmetic/square_root.hpp"
#include "platform/dataflow/hardware/logic.hpp"

namespace slicebank::dataflow {
namespace {

template <class Function>
class Combinational final : public fpga::Operator {
public:
    explicit Combinational(Function function) : function_(function) {}

    Wide settle(const Operands& in) override { return function_(in[0], in[1], in[2]); }
    void tick() override {}

    void run(const OperandWaves& in, std::span<Wide> results, Scratch& /*scratch*/) override {
        fill(results,
             [in, of = function_](std::size_t edge) { return of(in[0][edge], in[1][edge], in[2][edge]); });
    }

    void declare(const Scope& /*scope*/) const override {}
    void declare_activity(const Scope& /*scope*/) const override {}

private:
    Function function_;
};

/// Adds its first operand to a sum whenever its second is set, and counts those samples.
class Accumulator final : public fpga::Operator {
public:
    explicit Accumulator(const Cell& cell)
        : format_(cell.format),
          to_sum_(cell.format.fraction - cell.operands[0].format.fraction),
          samples_(static_cast<Word>(cell.number)),
          sum_(format_.bits()),
          taken_(static_cast<unsigned>(std::bit_width(static_cast<unsigned>(samples_ - 1)))) {}

    Wide settle(const Operands& in) override {
        enabled_ = in[1] != 0;
        return result_ = (taken_.value() == 0 ? 0 : sum_.value()) + to_sum_(in[0]);
    }

    void tick() override {
        sum_.tick(enabled_, format_.saturate(result_));
        taken_.tick(enabled_, (taken_.value() + 1) % samples_);
    }

    void run(const OperandWaves& in, std::span<Wide> results, Scratch& /*scratch*/) override {
        for (std::size_t edge = 0; edge < results.size(); ++edge) {
            results[edge] = settle({in[0][edge], in[1][edge]});
            tick();
        }
    }

    void declare(const Scope& scope) const override {
        sum_.declare(scope);
        taken_.declare(scope);
    }

    void declare_activity(const Scope& scope) const override {
        sum_.count_toggles(scope);
        taken_.count_toggles(scope);
    }

private:
    Format format_;
    fpga::Shift to_sum_;
    Word samples_;
    fpga::Register<Word> sum_;
    fpga::Register<Word> taken_;
    bool enabled_ = false;
    Wide result_ = 0;
};

}  // namespace

std::unique_ptr<fpga::Operator> operator_for(const Cell& cell) {
    const auto operand = [&](std::size_t index) { return cell.operands[index].format; };
    switch (cell.op) {
        case Op::multiply: return std::make_unique<fpga::Multiplier>(operand(0), operand(1), cell.format);
        case Op::divide: return std::make_unique<fpga::Divider>(operand(0), operand(1), cell.format);
        case Op::root: return std::make_unique<fpga::SquareRoot>(operand(0), cell.format);
        case Op::accumulate: return std::make_unique<Accumulator>(cell);
        default:
            return with_logic(cell, [](auto logic) -> std::unique_ptr<fpga::Operator> {
                return std::make_unique<Combinational<decltype(logic)>>(logic);
            });
    }
}

}  // namespace slicebank::dataflow
