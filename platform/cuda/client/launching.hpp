// Launches, and what decides whether one fits.
#pragma once

#include <string>
#include <string_view>

#include "platform/cuda/client/client.hpp"

namespace slicebank::cudart {

/// cudaLaunchAttribute and CUlaunchAttribute.
struct LaunchAttribute {
    static constexpr std::int32_t cooperative = 2;
    static constexpr std::int32_t cluster_dimension = 4;

    std::int32_t id;
    alignas(8) std::array<std::uint32_t, 16> value;
};

/// cudaLaunchConfig_t.
struct LaunchConfig {
    Dim3 grid;
    Dim3 block;
    std::size_t shared_bytes;
    StreamHandle stream;
    const LaunchAttribute* attributes = nullptr;
    unsigned attribute_count = 0;
};

/// The values that `arguments` point to, each at its parameter's offset.
std::string laid_out(const Kernel& kernel, void* const* arguments);

/// Fails if it has no such parameter.
Parameter parameter_of(const Kernel& kernel, std::size_t index);

KernelLaunch launch_of(const Client& client, const Kernel& kernel, const LaunchConfig& config,
                       std::string_view arguments, bool cooperative);

void launch_kernel(Client& client, const Kernel& kernel, const LaunchConfig& config,
                   std::string_view arguments, bool cooperative);

void check_launch(const Client& client, const KernelLaunch& launch);
double run_launch(Client& client, const KernelLaunch& launch, double earliest);

std::int64_t max_dynamic_shared_bytes(const Client& client, const Kernel& kernel);

/// By cudaFuncAttribute, whose numbers are those of CUfunction_attribute.
void set_attribute(const Client& client, Kernel& kernel, int attribute, int value);

/// On one multiprocessor.
std::uint32_t resident_blocks(const Client& client, const Kernel& kernel, int threads,
                              std::size_t shared_bytes);

/// The most dynamic shared memory with which that many blocks are resident.
std::size_t available_shared_bytes(const Client& client, const Kernel& kernel, int blocks, int threads);

}  // namespace slicebank::cudart
