#include "platform/cuda/server/context.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "platform/cuda/server/images/device_code.hpp"

namespace slicebank::cudart {
namespace {

namespace ptx = gpu::ptx;

template <class... Values>
Message success(const Values&... values) {
    return Message::of(Status::success, values...);
}

}  // namespace

Context::~Context() {
    abandon();
    while (!allocations_.empty()) release(allocations_.rbegin()->first);
    while (!modules_.empty()) unload(modules_.rbegin()->first);
}

Message Context::answer(Message& request) {
    switch (request.take<Call>()) {
        case Call::describe: return success(card_.facts(), card_.memory_path());
        case Call::allocate: return allocate(request);
        case Call::release: release(request.take<std::uint64_t>()); return success();
        case Call::abandon: abandon(); return success();
        case Call::note_accesses: card_.note(HostAccesses::take_from(request)); return success();
        case Call::free_bytes: return success(free_bytes());
        case Call::set_heap: card_.memory().heap_bytes = request.take<std::uint64_t>(); return success();
        case Call::load: return load(request);
        case Call::unload: unload(request.take<std::uint64_t>()); return success();
        case Call::list_kernels: return list_kernels(request.take<std::uint64_t>());
        case Call::find_variable: return find_variable(request);
        case Call::find_kernel: return find_kernel(request);
        case Call::resident_blocks: {
            const ptx::Kernel& kernel = take_kernel(request).kernel;
            const auto threads = request.take<std::uint32_t>();
            return success(resident_blocks(kernel, threads, request.take<std::uint32_t>()));
        }
        case Call::launch: return launch(request, true);
        case Call::check_launch: return launch(request, false);
        case Call::note: card_.notes.emplace(request.take_text()); return success();
        case Call::count_unsimulated:
            ++card_.unsimulated_calls[std::string(request.take_text())];
            return success();
        case Call::refuse: break;
    }
    throw Error(std::string(request.take_text()));
}

std::uint64_t Context::free_bytes() const {
    return (std::uint64_t{card_.config().memory.dram_mib} << 20U) - card_.bytes_taken;
}

Message Context::allocate(Message& request) {
    constexpr std::uint64_t most_host_bytes = std::uint64_t{1} << 40U;
    const auto bytes = request.take<std::uint64_t>();
    const auto purpose = request.take<Purpose>();
    // On a card, graphs' allocations share memory unless they live at once, so they are not counted as taken.
    const bool on_device =
        purpose == Purpose::device || purpose == Purpose::array || purpose == Purpose::object;
    if (bytes > (on_device ? free_bytes() : most_host_bytes)) return Message::of(Status::memory_allocation);
    const std::uint64_t address = card_.allocate(bytes, purpose);
    card_.bytes_taken += allocations_[address] = on_device ? bytes : 0;
    return success(address);
}

void Context::release(std::uint64_t address) {
    card_.bytes_taken -= allocations_.at(address);
    allocations_.erase(address);
    card_.release(address);
}

void Context::abandon() {
    for (const auto& [address, bytes] : allocations_) card_.abandon(address);
}

Message Context::load(Message& request) {
    std::vector<std::string_view> images;
    for (auto count = request.take<std::uint64_t>(); count > 0; --count)
        images.push_back(request.take_text());
    Modules modules;
    try {
        for (DeviceCode& code :
             device_code(images, request.take_text(), card_.config().target().capability())) {
            if (!code.caveat.empty()) card_.notes.insert(code.caveat);
            modules.push_back(card_.load(std::move(code), built_at_));
        }
    } catch (const Unloadable& error) {
        card_.note_bad_launch("", error.what());
        return Message::of(error.status);
    } catch (const Error& error) {
        // A program that makes its own PTX expects to hear of its mistakes.
        if (images.size() != 1 || !is_ptx(images.front())) throw;
        card_.note_bad_launch("", error.what());
        return Message::of(Status::invalid_ptx);
    }
    ptx::Module::join(modules, card_.memory());
    modules_[++modules_loaded_] = std::move(modules);
    return success(modules_loaded_);
}

Message Context::list_kernels(std::uint64_t number) const {
    std::vector<std::string_view> names;
    for (const auto& module : modules_.at(number)) {
        for (const auto& [name, function] : module->source().functions) {
            if (function.is_kernel && !function.body.empty()) names.push_back(name);
        }
    }
    Message reply = success(std::uint64_t{names.size()});
    for (const std::string_view name : names) reply.put(name);
    return reply;
}

void Context::unload(std::uint64_t number) {
    for (const auto& module : modules_.at(number)) card_.unload(*module);
    modules_.erase(number);
}

Message Context::find_variable(Message& request) {
    const Modules& modules = modules_.at(request.take<std::uint64_t>());
    const std::string_view name = request.take_text();
    for (const auto& module : modules) {
        if (const std::optional<std::uint64_t> address = module->find_variable(name)) {
            const ptx::Variable& variable = module->source().variables.at(name);
            return success(*address, variable.bytes, variable.managed);
        }
    }
    return Message::of(Status::invalid_symbol);
}

Context::Found Context::take_kernel(Message& request) {
    const Modules& modules = modules_.at(request.take<std::uint64_t>());
    const std::string_view name = request.take_text();
    for (const auto& module : modules) {
        if (const ptx::Kernel* kernel = module->find_kernel(name)) return {*kernel, module->source().target};
    }
    throw Error(fmt::format(
        "the program's PTX lacks the kernel {}; build all of it with 'slicebank build -- COMMAND'.",
        in_quotes(name)));
}

Message Context::find_kernel(Message& request) {
    const auto [kernel, target] = take_kernel(request);
    const gpu::Config& config = card_.config();
    const unsigned threads = gpu::most_threads_of(kernel, config);
    Message reply = success(
        KernelFacts{static_cast<std::uint32_t>(kernel.parameters.size()), kernel.static_shared_bytes,
                    kernel.routines.front().frame_bytes,
                    gpu::registers_of(kernel, std::max(kernel.max_threads / gpu::warp_size, 1U), config),
                    threads, target});
    for (const ptx::Slice& parameter : kernel.parameters)
        reply.put(Parameter{parameter.offset, parameter.bytes});
    return reply;
}

std::uint32_t Context::resident_blocks(const ptx::Kernel& kernel, std::uint32_t threads,
                                       std::uint32_t shared_bytes) const {
    constexpr ptx::Dim3 ample_grid{4096, 4096};
    try {
        return gpu::occupancy_of({&kernel, ample_grid, {threads}, shared_bytes}, card_.config()).blocks;
    } catch (const Error&) {
        return 0;
    }
}

Status Context::check_launch(const ptx::Launch& launch, const LaunchShape& shape) {
    const ptx::Kernel& kernel = *launch.kernel;
    const auto turn_down = [&](Status status, const std::string& message) {
        card_.note_bad_launch(kernel.name, message);
        return status;
    };
    if (shape.dynamic_shared_bytes > shape.max_dynamic_shared_bytes) {
        return turn_down(
            Status::invalid_value,
            fmt::format("kernel {} cannot be launched with {} bytes of dynamic shared memory: its limit is "
                        "{}, which cudaFuncSetAttribute sets.",
                        kernel.name, shape.dynamic_shared_bytes, shape.max_dynamic_shared_bytes));
    }
    try {
        const std::uint64_t resident =
            std::uint64_t{gpu::occupancy_of(launch, card_.config()).blocks} * card_.config().multiprocessors;
        if (shape.cooperative == 0 || launch.grid.size() <= resident) return Status::success;
        return turn_down(
            Status::cooperative_launch_too_large,
            fmt::format("kernel {} cannot be launched with {} cooperating blocks: {} fit at once.",
                        kernel.name, launch.grid.size(), resident));
    } catch (const gpu::TooManyRegisters& error) {
        return turn_down(Status::launch_out_of_resources, error.what());
    } catch (const Error& error) {
        return turn_down(Status::invalid_configuration, error.what());
    }
}

// It stays where it is, so that cooperative launches can equal each other.
std::uint64_t Context::cleared_workspace() {
    constexpr std::size_t bytes = 8;
    if (workspace_ == 0) allocations_[workspace_ = card_.memory().allocate(bytes)] = 0;
    std::ranges::fill(card_.memory().at(workspace_, bytes), std::byte{0});
    return workspace_;
}

Message Context::launch(Message& request, bool runs) {
    const ptx::Kernel& kernel = take_kernel(request).kernel;
    const auto shape = request.take<LaunchShape>();
    const std::span<const std::byte> arguments = std::as_bytes(std::span<const char>(request.take_text()));
    if (runs) card_.note(HostAccesses::take_from(request));
    ptx::Launch launch{&kernel,
                       {shape.grid.x, shape.grid.y, shape.grid.z},
                       {shape.block.x, shape.block.y, shape.block.z},
                       static_cast<std::uint32_t>(shape.dynamic_shared_bytes),
                       {arguments.begin(), arguments.end()}};
    if (const Status status = check_launch(launch, shape); status != Status::success || !runs)
        return Message::of(status);
    launch.stack_bytes = shape.stack_bytes;
    if (shape.cooperative != 0) launch.grid_workspace = cleared_workspace();
    const Card::Outcome outcome = card_.run(std::move(launch));
    return success(outcome.status, outcome.seconds, outcome.printed);
}

}  // namespace slicebank::cudart
