#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "models/gpu/breakdown.hpp"
#include "models/gpu/config.hpp"
#include "platform/report/diagnosis.hpp"

namespace slicebank {

/// What a kernel's launches asked of the schedulers and the arithmetic units.
class ArithmeticSums {
public:
    void add(const gpu::ptx::Kernel& code, const gpu::Breakdown& breakdown);

    /// As parts of that many cycles of a multiprocessor.
    std::vector<Diagnosis::Load> loads(const gpu::Config& config, std::uint64_t cycles) const;

    /// Without its slopes. Nothing for a kernel that computes nothing.
    std::optional<Diagnosis::Roofline> roofline(const gpu::Config& config, double seconds) const;

private:
    double tensor_cycles(const gpu::Config& config) const;

    std::uint64_t machine_instructions_ = 0;
    /// A warp's passes through each unit.
    std::array<std::uint64_t, gpu::ptx::unit_count> passes_{};
    /// These are a lane's.
    std::uint64_t integer_operations_ = 0;
    std::uint64_t flop16_ = 0;
    std::uint64_t flop32_ = 0;
    std::uint64_t flop64_ = 0;
    /// By kind: all, and those of mma and wmma.
    std::array<std::uint64_t, gpu::ptx::TensorWork::kinds> products_{};
    std::array<std::uint64_t, gpu::ptx::TensorWork::kinds> mma_products_{};
};

}  // namespace slicebank
