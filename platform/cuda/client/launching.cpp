#include "platform/cuda/client/launching.hpp"

#include <cstdio>
#include <span>

#include "platform/cuda/client/streams.hpp"

namespace slicebank::cudart {

std::string laid_out(const Kernel& kernel, void* const* arguments) {
    require(arguments != nullptr || kernel.parameters.empty());
    std::string bytes;
    for (const Parameter& parameter : kernel.parameters) {
        bytes.resize(parameter.offset);
        bytes.append(static_cast<const char*>(*arguments++), parameter.bytes);
    }
    return bytes;
}

Parameter parameter_of(const Kernel& kernel, std::size_t index) {
    require(index < kernel.parameters.size());
    return kernel.parameters[index];
}

KernelLaunch launch_of(const Client& client, const Kernel& kernel, const LaunchConfig& config,
                       std::string_view arguments, bool cooperative) {
    // The other attributes are hints, or let kernels overlap.
    for (const auto& [id, value] : std::span(config.attributes, config.attribute_count)) {
        if (id == LaunchAttribute::cooperative) cooperative = value[0] != 0;
        if (id == LaunchAttribute::cluster_dimension && value[0] * value[1] * value[2] > 1)
            refuse_call("cudaLaunchKernelEx or cuLaunchKernelEx with clusters");
    }
    const LaunchShape shape{
        config.grid,           config.block,
        config.shared_bytes,   static_cast<std::uint64_t>(max_dynamic_shared_bytes(client, kernel)),
        cooperative ? 1U : 0U, client.limit(Client::stack_limit)};
    return {kernel, shape, std::string(arguments)};
}

void launch_kernel(Client& client, const Kernel& kernel, const LaunchConfig& config,
                   std::string_view arguments, bool cooperative) {
    submit(client, config.stream, launch_of(client, kernel, config, arguments, cooperative));
}

void check_launch(const Client& client, const KernelLaunch& launch) {
    client.connection.ask(Call::check_launch, client.load(*launch.kernel.module), launch.kernel.name,
                          launch.shape, launch.arguments);
}

double run_launch(Client& client, const KernelLaunch& launch, double earliest) {
    client.flush_printed();
    if (client.fault != Status::success) return earliest;
    Message request = Message::of(Call::launch, client.load(*launch.kernel.module), launch.kernel.name,
                                  launch.shape, launch.arguments);
    client.memory.take_accesses().put_into(request);
    // What the program has written shows during a long launch, and outlasts --kill.
    std::fflush(stdout);
    Message reply = client.connection.ask(request);
    client.fault = reply.take<Status>();
    const double end = client.timeline.occupy(Engine::kernels, earliest, reply.take<double>());
    client.printed = reply.take_text();
    return end;
}

std::int64_t max_dynamic_shared_bytes(const Client& client, const Kernel& kernel) {
    const std::int64_t usual =
        client.connection.device().usual_shared_bytes - kernel.facts->static_shared_bytes;
    return kernel.max_dynamic_shared_bytes.value_or(std::max(usual, 0L));
}

void set_attribute(const Client& client, Kernel& kernel, int attribute, int value) {
    constexpr int max_dynamic_shared = 8;
    constexpr int carveout = 9;
    if (attribute > carveout && attribute <= 15)
        refuse_call("cudaFuncSetAttribute or cuFuncSetAttribute for clusters");
    if (attribute == max_dynamic_shared) {
        require(value >= 0 && std::int64_t{value} + kernel.facts->static_shared_bytes <=
                                  client.connection.device().shared_bytes_per_block);
        kernel.max_dynamic_shared_bytes = value;
    } else {
        require(attribute == carveout && value >= -1 && value <= 100);
        kernel.carveout = value;
    }
}

std::uint32_t resident_blocks(const Client& client, const Kernel& kernel, int threads,
                              std::size_t shared_bytes) {
    require(threads > 0);
    if (shared_bytes > static_cast<std::size_t>(max_dynamic_shared_bytes(client, kernel))) return 0;
    return client.connection
        .ask(Call::resident_blocks, client.load(*kernel.module), kernel.name,
             static_cast<std::uint32_t>(threads), static_cast<std::uint32_t>(shared_bytes))
        .take<std::uint32_t>();
}

std::size_t available_shared_bytes(const Client& client, const Kernel& kernel, int blocks, int threads) {
    const auto fits = [&](std::size_t shared_bytes) {
        return std::int64_t{resident_blocks(client, kernel, threads, shared_bytes)} >= blocks;
    };
    require(blocks > 0 && fits(0));
    std::size_t most = 0;
    for (std::size_t step = 1U << 20U; step != 0; step /= 2) most += fits(most + step) ? step : 0;
    return most;
}

}  // namespace slicebank::cudart
