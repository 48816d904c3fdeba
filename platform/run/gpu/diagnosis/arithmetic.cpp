#include "platform/run/gpu/diagnosis/arithmetic.hpp"

#include <algorithm>

#include "models/gpu/sm/pipes.hpp"

namespace slicebank {
namespace {

using gpu::ptx::Unit;

struct TensorKind {
    std::string_view name;
    std::string_view title;
    std::string_view unit;
    unsigned gpu::Config::Tensor::*rate;
};

/// By TensorWork::Kind.
constexpr std::array<TensorKind, gpu::ptx::TensorWork::kinds> tensor_kinds{{
    {"tensor_half", "16-bit tensor products", "FLOP", &gpu::Config::Tensor::half},
    {"tensor_half_to_single", "16-bit tensor products with 32-bit sums", "FLOP",
     &gpu::Config::Tensor::half_to_single},
    {"tensor_tf32", "TF32 tensor products", "FLOP", &gpu::Config::Tensor::tf32},
    {"tensor_byte", "8-bit tensor products", "OP", &gpu::Config::Tensor::byte},
    {"tensor_float64", "64-bit tensor products", "FLOP", &gpu::Config::Tensor::float64},
}};

}  // namespace

void ArithmeticSums::add(const gpu::ptx::Kernel& code, const gpu::Breakdown& breakdown) {
    breakdown.for_each_executed(
        code, [&](const gpu::ptx::Instruction& instruction, const gpu::Executions& each) {
            if (instruction.unit == Unit::none) return;
            machine_instructions_ += each.warps * instruction.cost();
            passes_[static_cast<std::size_t>(instruction.unit)] +=
                each.warps * (instruction.steps + (instruction.half_rate ? 1U : 0U));
            passes_[static_cast<std::size_t>(Unit::float32)] += each.warps * instruction.helper_steps;
            if (instruction.unit == Unit::integer) integer_operations_ += each.lanes * instruction.steps;
            const unsigned bits = instruction.how.type.bits;
            (bits == 64 ? flop64_ : bits == 32 ? flop32_ : flop16_) += each.lanes * instruction.flop;

            const auto kind = static_cast<std::size_t>(instruction.tensor.kind);
            const std::uint64_t products = each.lanes / gpu::warp_size * instruction.tensor.products;
            products_[kind] += products;
            if (instruction.unit == Unit::tensor) mma_products_[kind] += products;
        });
}

double ArithmeticSums::tensor_cycles(const gpu::Config& config) const {
    double cycles = 0;
    for (std::size_t kind = 0; kind < tensor_kinds.size(); ++kind) {
        const double rate = config.tensor.*tensor_kinds[kind].rate;
        cycles += fraction_of(products_[kind] - mma_products_[kind], rate) +
                  fraction_of(mma_products_[kind], rate * config.tensor.mma_percent / 100);
    }
    return cycles;
}

std::vector<Diagnosis::Load> ArithmeticSums::loads(const gpu::Config& config, std::uint64_t cycles) const {
    std::array<double, gpu::ptx::unit_count> busy{};
    const auto at = [&](Unit unit) -> double& { return busy[static_cast<std::size_t>(unit)]; };
    for (std::size_t i = 0; i < busy.size(); ++i) {
        const auto unit = static_cast<Unit>(i);
        at(gpu::pipe_of(unit, config)) +=
            fraction_of(passes_[i] * gpu::warp_size, gpu::lanes_of(unit, config));
    }
    const double issuing =
        fraction_of(machine_instructions_ * config.issue_cycles, config.schedulers * config.issue_width);
    std::vector<Diagnosis::Load> loads{{"issue", "instruction issue", issuing},
                                       {"integer", "integer arithmetic", at(Unit::integer)},
                                       {"shift", "shifts", at(Unit::shift)},
                                       {"multiply", "integer products", at(Unit::multiply)},
                                       {"float32", "single-precision arithmetic", at(Unit::float32)},
                                       {"float64", "double-precision arithmetic", at(Unit::float64)},
                                       {"conversion", "conversions", at(Unit::conversion)},
                                       {"special", "special functions", at(Unit::special)},
                                       {"shuffle", "shuffles", at(Unit::shuffle)},
                                       {"tensor", "tensor cores", tensor_cycles(config)}};
    for (Diagnosis::Load& load : loads) load.fraction = fraction_of(load.fraction, cycles);
    return loads;
}

std::optional<Diagnosis::Roofline> ArithmeticSums::roofline(const gpu::Config& config, double seconds) const {
    std::optional<Diagnosis::Roofline> best;
    const auto consider = [&](std::string_view name, std::string_view title, std::string_view unit,
                              std::uint64_t operations, double most_a_cycle) {
        const double rate = fraction_of(operations, seconds);
        const double peak = most_a_cycle * config.multiprocessors * config.clock_mhz * 1e6;
        if (fraction_of(rate, peak) > (best ? best->per_second / best->peak_per_second : 0))
            best = {name, title, unit, operations, rate, peak, {}};
    };
    consider("float16", "half precision", "FLOP", flop16_, 4.0 * config.rates.float32);
    consider("float32", "single precision", "FLOP", flop32_, 2.0 * config.rates.float32);
    consider("float64", "double precision", "FLOP", flop64_, 2.0 * config.rates.float64);
    for (std::size_t i = 0; i < tensor_kinds.size(); ++i) {
        const TensorKind& kind = tensor_kinds[i];
        consider(kind.name, kind.title, kind.unit, 2 * products_[i], 2.0 * (config.tensor.*kind.rate));
    }
    if (!best)
        consider("integer", "integer sums, logic and comparisons", "OP", integer_operations_,
                 config.rates.integer);
    return best;
}

}  // namespace slicebank
