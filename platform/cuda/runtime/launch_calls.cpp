// Launches, and what a program can ask and set about a kernel.
#include <vector>

#include "platform/cuda/client/launching.hpp"
#include "platform/cuda/runtime/runtime.hpp"

namespace slicebank::cudart {
namespace {

/// cudaFuncAttributes.
struct FunctionAttributes {
    std::size_t shared_bytes, constant_bytes, local_bytes;
    std::int32_t max_threads, registers, ptx_version, binary_version, cache_mode, max_dynamic_shared_bytes,
        carveout;
    std::array<std::int32_t, 22> of_clusters_and_reserved;
};

/// The arguments of a launch may launch too.
std::vector<LaunchConfig>& pushed_configurations() {
    thread_local std::vector<LaunchConfig> configurations;
    return configurations;
}

Status launch(const void* function, const LaunchConfig& config, void** arguments, bool cooperative = false) {
    return serve([&](Client& client) {
        const Kernel& kernel = client.kernel(function);
        launch_kernel(client, kernel, config, laid_out(kernel, arguments), cooperative);
    });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
extern "C" {

unsigned __cudaPushCallConfiguration(Dim3 grid, Dim3 block, std::size_t shared_bytes, StreamHandle stream) {
    pushed_configurations().push_back({grid, block, shared_bytes, stream});
    return 0;
}

Status __cudaPopCallConfiguration(Dim3* grid, Dim3* block, std::size_t* shared_bytes, StreamHandle* stream) {
    if (pushed_configurations().empty()) return last_error() = Status::invalid_configuration;
    const LaunchConfig& config = pushed_configurations().back();
    *grid = config.grid;
    *block = config.block;
    *shared_bytes = config.shared_bytes;
    *stream = config.stream;
    pushed_configurations().pop_back();
    return Status::success;
}

/// A kernel's handle is its host function.
Status __cudaGetKernel(const void** kernel, const void* function) {
    *kernel = function;
    return Status::success;
}

Status cudaGetKernel(const void** kernel, const void* function) {
    return serve([&](Client& client) {
        client.kernel(function);
        give(kernel, function);
    });
}

Status cudaLaunchKernel(const void* function, Dim3 grid, Dim3 block, void** arguments,
                        std::size_t shared_bytes, StreamHandle stream) {
    return launch(function, {grid, block, shared_bytes, stream}, arguments);
}

Status __cudaLaunchKernel(const void* kernel, Dim3 grid, Dim3 block, void** arguments,
                          std::size_t shared_bytes, StreamHandle stream) {
    return launch(kernel, {grid, block, shared_bytes, stream}, arguments);
}

Status cudaLaunchCooperativeKernel(const void* function, Dim3 grid, Dim3 block, void** arguments,
                                   std::size_t shared_bytes, StreamHandle stream) {
    return launch(function, {grid, block, shared_bytes, stream}, arguments, true);
}

Status cudaLaunchKernelExC(const LaunchConfig* config, const void* function, void** arguments) {
    if (config == nullptr) return last_error() = Status::invalid_value;
    return launch(function, *config, arguments);
}

Status cudaFuncGetAttributes(FunctionAttributes* attributes, const void* function) {
    return serve([&](Client& client) {
        const Kernel& kernel = client.kernel(function);
        const KernelFacts& facts = *kernel.facts;
        const auto number = [](auto value) { return static_cast<std::int32_t>(value); };
        const DeviceFacts& device = client.connection.device();
        give(attributes,
             FunctionAttributes{facts.static_shared_bytes, 0, facts.local_bytes, number(facts.max_threads),
                                number(facts.registers), number(facts.target),
                                number(10 * device.major + device.minor), 0,
                                number(max_dynamic_shared_bytes(client, kernel)), kernel.carveout});
    });
}

Status cudaFuncSetAttribute(const void* function, int attribute, int value) {
    return serve([&](Client& client) { set_attribute(client, client.kernel(function), attribute, value); });
}

/// Both are preferences, which the runtime is free to ignore.
Status cudaFuncSetCacheConfig(const void* function, unsigned preference) {
    return serve([&](Client& client) {
        client.kernel(function);
        require(preference <= 3);
    });
}

Status cudaFuncSetSharedMemConfig(const void* function, unsigned preference) {
    return cudaFuncSetCacheConfig(function, preference);
}

Status cudaFuncGetName(const char** name, const void* function) {
    return serve([&](Client& client) { give(name, client.kernel(function).name.c_str()); });
}

Status cudaFuncGetParamInfo(const void* function, std::size_t index, std::size_t* offset,
                            std::size_t* bytes) {
    return serve([&](Client& client) {
        const Parameter parameter = parameter_of(client.kernel(function), index);
        give(offset, parameter.offset);
        give_if_asked(bytes, parameter.bytes);
    });
}

Status cudaOccupancyAvailableDynamicSMemPerBlock(std::size_t* bytes, const void* function, int blocks,
                                                 int threads) {
    return serve([&](Client& client) {
        give(bytes, available_shared_bytes(client, client.kernel(function), blocks, threads));
    });
}

Status cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                              std::size_t shared_bytes) {
    return serve([&](Client& client) {
        give(blocks, resident_blocks(client, client.kernel(function), threads, shared_bytes));
    });
}

Status cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                     std::size_t shared_bytes) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared_bytes);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace slicebank::cudart
