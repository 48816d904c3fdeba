// Launches, and what a program can ask and set about a kernel.
#include <algorithm>

#include "platform/cuda/client/launching.hpp"
#include "platform/cuda/driver/driver.hpp"

namespace slicebank::cudart {
namespace {

/// CUlaunchConfig.
struct DriverLaunchConfig {
    Dim3 grid;
    Dim3 block;
    unsigned shared_bytes;
    StreamHandle stream;
    const LaunchAttribute* attributes = nullptr;
    unsigned attribute_count = 0;
};

/// `extra` holds pairs of a mark and a value, which name a buffer that is laid out already.
std::string packed_arguments(const Kernel& kernel, void* const* extra) {
    enum Mark : std::uint8_t { end, buffer_pointer, buffer_size };
    const char* buffer = nullptr;
    const std::size_t* size = nullptr;
    for (; address_of(extra[0]) != end; extra += 2) {
        require(address_of(extra[0]) <= buffer_size);
        if (address_of(extra[0]) == buffer_pointer) buffer = static_cast<const char*>(extra[1]);
        if (address_of(extra[0]) == buffer_size) size = static_cast<const std::size_t*>(extra[1]);
    }
    if (kernel.parameters.empty()) return "";
    const std::size_t needed = kernel.parameters.back().offset + kernel.parameters.back().bytes;
    require(buffer != nullptr && size != nullptr && *size >= needed);
    return {buffer, needed};
}

Status start(FunctionHandle function, const DriverLaunchConfig& config, void** arguments, void** extra,
             bool cooperative = false) {
    return in_context([&](Client& client) {
        require(arguments == nullptr || extra == nullptr);
        const Kernel& kernel = client.kernel(function);
        launch_kernel(client, kernel,
                      {config.grid, config.block, config.shared_bytes, config.stream, config.attributes,
                       config.attribute_count},
                      extra != nullptr ? packed_arguments(kernel, extra) : laid_out(kernel, arguments),
                      cooperative);
    });
}

/// By CUfunction_attribute. The rest are those of clusters.
std::array<std::int64_t, 16> attributes_of(const Client& client, const Kernel& kernel) {
    const KernelFacts& facts = *kernel.facts;
    const DeviceFacts& device = client.connection.device();
    return {facts.max_threads,
            facts.static_shared_bytes,
            0,
            facts.local_bytes,
            facts.registers,
            facts.target,
            10 * device.major + device.minor,
            0,
            max_dynamic_shared_bytes(client, kernel),
            kernel.carveout};
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
extern "C" {

Status cuLaunchKernel(FunctionHandle function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                      StreamHandle stream, void** arguments, void** extra) {
    return start(function, {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream},
                 arguments, extra);
}

Status cuLaunchCooperativeKernel(FunctionHandle function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                 unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                 StreamHandle stream, void** arguments) {
    return start(function, {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream},
                 arguments, nullptr, true);
}

Status cuLaunchKernelEx(const DriverLaunchConfig* config, FunctionHandle function, void** arguments,
                        void** extra) {
    return config != nullptr ? start(function, *config, arguments, extra) : Status::invalid_value;
}

Status cuFuncGetAttribute(int* value, unsigned attribute, FunctionHandle function) {
    return once_started([&](Client& client) {
        const auto attributes = attributes_of(client, client.kernel(function));
        require(attribute < attributes.size());
        give(value, attributes.at(attribute));
    });
}

Status cuFuncSetAttribute(FunctionHandle function, int attribute, int value) {
    return once_started(
        [&](Client& client) { set_attribute(client, client.kernel(function), attribute, value); });
}

/// Both are preferences, which the driver is free to ignore.
Status cuFuncSetCacheConfig(FunctionHandle function, unsigned preference) {
    return once_started([&](Client& client) {
        client.kernel(function);
        require(preference <= 3);
    });
}
Status cuFuncSetSharedMemConfig(FunctionHandle function, unsigned preference) {
    return cuFuncSetCacheConfig(function, preference);
}

Status cuFuncGetName(const char** name, FunctionHandle function) {
    return once_started([&](Client& client) { give(name, client.kernel(function).name.c_str()); });
}

Status cuFuncGetParamInfo(FunctionHandle function, std::size_t index, std::size_t* offset,
                          std::size_t* bytes) {
    return once_started([&](Client& client) {
        const Parameter parameter = parameter_of(client.kernel(function), index);
        give(offset, parameter.offset);
        give_if_asked(bytes, parameter.bytes);
    });
}

Status cuFuncLoad(FunctionHandle function) {
    return once_started([&](Client& client) { client.kernel(function); });
}

Status cuFuncIsLoaded(int* is_loaded, FunctionHandle function) {
    return once_started([&](Client& /*client*/) {
        const auto found = Client::registry().kernels.find(function);
        require(found != Client::registry().kernels.end(), Status::invalid_resource_handle);
        give(is_loaded, found->second.facts.has_value());
    });
}

Status cuKernelGetFunction(FunctionHandle* function, FunctionHandle kernel) {
    return in_context([&](Client& /*client*/) {
        require(Client::registry().kernels.contains(kernel), Status::invalid_resource_handle);
        give(function, kernel);
    });
}

Status cuKernelGetAttribute(int* value, unsigned attribute, FunctionHandle kernel, int device) {
    return device == 0 ? cuFuncGetAttribute(value, attribute, kernel) : Status::invalid_device;
}
Status cuKernelSetAttribute(int attribute, int value, FunctionHandle kernel, int device) {
    return device == 0 ? cuFuncSetAttribute(kernel, attribute, value) : Status::invalid_device;
}
Status cuKernelSetCacheConfig(FunctionHandle kernel, unsigned preference, int device) {
    return device == 0 ? cuFuncSetCacheConfig(kernel, preference) : Status::invalid_device;
}
Status cuKernelGetName(const char** name, FunctionHandle kernel) {
    return cuFuncGetName(name, kernel);
}
Status cuKernelGetParamInfo(FunctionHandle kernel, std::size_t index, std::size_t* offset,
                            std::size_t* bytes) {
    return cuFuncGetParamInfo(kernel, index, offset, bytes);
}

Status cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, FunctionHandle function, int threads,
                                                   std::size_t shared_bytes) {
    return in_context([&](Client& client) {
        give(blocks, resident_blocks(client, client.kernel(function), threads, shared_bytes));
    });
}

Status cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, FunctionHandle function, int threads,
                                                            std::size_t shared_bytes) {
    return cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}

/// The largest block that keeps the most threads resident, as cuda_occupancy.h chooses it.
Status cuOccupancyMaxPotentialBlockSize(int* grid, int* block, FunctionHandle function,
                                        std::size_t (*shared_bytes_for)(int), std::size_t shared_bytes,
                                        int limit) {
    return in_context([&](Client& client) {
        constexpr int warp = 32;
        require(limit >= 0);
        const Kernel& kernel = client.kernel(function);
        const int most =
            std::min(limit != 0 ? limit : INT32_MAX, static_cast<int>(kernel.facts->max_threads));
        std::pair<int, int> best;
        for (int threads = most; threads > 0; threads = (threads - 1) / warp * warp) {
            const auto blocks = static_cast<int>(
                resident_blocks(client, kernel, threads,
                                shared_bytes_for != nullptr ? shared_bytes_for(threads) : shared_bytes));
            if (blocks * threads > best.first * best.second) best = {blocks, threads};
        }
        give(grid, best.first * client.connection.device().multiprocessors);
        give(block, best.second);
    });
}

Status cuOccupancyMaxPotentialBlockSizeWithFlags(int* grid, int* block, FunctionHandle function,
                                                 std::size_t (*shared_bytes_for)(int),
                                                 std::size_t shared_bytes, int limit) {
    return cuOccupancyMaxPotentialBlockSize(grid, block, function, shared_bytes_for, shared_bytes, limit);
}

Status cuOccupancyAvailableDynamicSMemPerBlock(std::size_t* bytes, FunctionHandle function, int blocks,
                                               int threads) {
    return in_context([&](Client& client) {
        give(bytes, available_shared_bytes(client, client.kernel(function), blocks, threads));
    });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace slicebank::cudart
