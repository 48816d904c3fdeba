#include "platform/cuda/client/client.hpp"

#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <utility>

namespace slicebank::cudart {

struct Process {
    std::recursive_mutex mutex;
    Registry registry;
    Client* client = nullptr;
    std::uintptr_t last_handle = 0x1000;
};

/// Every library exports this under one version, so the loader gives them all the same one.
extern "C" [[gnu::noinline]] Process* slicebank_cuda_process() {
    static auto* const process = new Process;
    return process;
}

std::uintptr_t new_handle() {
    return ++slicebank_cuda_process()->last_handle;
}

Client& Client::instance() {
    const std::scoped_lock lock(mutex());
    Client*& client = slicebank_cuda_process()->client;
    if (client == nullptr) {
        client = new Client;
        std::atexit([] {
            const std::scoped_lock last_lock(mutex());
            instance().backlog.settle();
            instance().flush_printed();
        });
    }
    return *client;
}

Registry& Client::registry() {
    return slicebank_cuda_process()->registry;
}

std::recursive_mutex& Client::mutex() {
    return slicebank_cuda_process()->mutex;
}

std::uint64_t Client::load(Module& module) const {
    if (!module.loaded) {
        Message request = Message::of(Call::load, std::uint64_t{module.images.size()});
        for (const std::string_view image : module.images) request.put(image);
        request.put(module.ptx);
        module.loaded = connection.ask(request).take<std::uint64_t>();
    }
    return *module.loaded;
}

void Client::unload(Module& module) {
    for (const std::uint64_t address : std::exchange(module.variables, {})) memory.disown(address);
    if (module.loaded) connection.ask(Call::unload, *std::exchange(module.loaded, {}));
}

Kernel& Client::kernel(const void* host_function) const {
    const auto found = registry().kernels.find(host_function);
    require(found != registry().kernels.end(), Status::invalid_device_function);
    Kernel& kernel = found->second;
    if (!kernel.facts) {
        Message reply = connection.ask(Call::find_kernel, load(*kernel.module), kernel.name);
        kernel.facts = reply.take<KernelFacts>();
        while (kernel.parameters.size() < kernel.facts->parameters)
            kernel.parameters.push_back(reply.take<Parameter>());
    }
    return kernel;
}

Allocations::Allocation Client::variable(const void* host_symbol) {
    const auto found = registry().variables.find(host_symbol);
    require(found != registry().variables.end(), Status::invalid_symbol);
    return variable(found->second);
}

Allocations::Allocation Client::variable(const Symbol& symbol) {
    Message reply = connection.ask(Call::find_variable, load(*symbol.module), symbol.name);
    Allocations::Allocation allocation{reply.take<std::uint64_t>(), reply.take<std::uint64_t>(),
                                       reply.take<bool>() ? MemoryType::managed : MemoryType::device, true};
    symbol.module->variables.insert(allocation.address);
    symbol.module->has_managed_variables |= allocation.type == MemoryType::managed;
    memory.adopt(allocation);
    return allocation;
}

void Client::wait_for(StreamHandle stream) {
    captures.forbid(stream);
    wait_until(timeline.ready_at(stream));
}

void Client::wait_for_all() {
    captures.forbid_all();
    wait_until(timeline.all_done_at());
}

void Client::wait_until(const Moment& moment) {
    timeline.wait_until(backlog.wait_until(moment));
    flush_printed();
    fault_is_seen = fault != Status::success;
    require(!fault_is_seen, fault);
}

void Client::flush_printed() {
    if (printed.empty()) return;
    std::fwrite(printed.data(), 1, printed.size(), stdout);
    std::fflush(stdout);
    printed.clear();
}

void Client::reset() {
    if (!backlog.is_own_thread()) backlog.wait_until(timeline.all_done_at());
    flush_printed();
    captures.clear();
    graphs = {};
    arrays.clear();
    memory.release_all();
    limits_ = first_limits;
    set_limit(heap_limit, limit(heap_limit));
    for (Module& module : registry().modules) {
        if (!module.has_managed_variables) unload(module);
    }
    for (auto& [function, kernel] : registry().kernels) kernel.max_dynamic_shared_bytes.reset();
    timeline = {};
    registered.clear();
    fault = Status::success;
    fault_is_seen = false;
}

std::size_t Client::limit(unsigned which) const {
    require(which < limits_.size(), Status::unsupported_limit);
    return limits_.at(which);
}

void Client::set_limit(unsigned which, std::size_t value) {
    constexpr std::size_t max_stack_bytes = 512U << 10U;
    require(which < limits_.size(), Status::unsupported_limit);
    require(which != stack_limit || value <= max_stack_bytes);
    limits_.at(which) = value;
    if (which == heap_limit) connection.ask(Call::set_heap, std::uint64_t{value});
}

void Client::release(void* pointer, bool pinned) {
    captures.forbid_unsafe_call();
    wait_until(timeline.all_done_at());
    memory.release(pointer, pinned);
}

void Client::register_host(const void* pointer, std::size_t bytes) {
    require(pointer != nullptr && bytes != 0 && memory.find(pointer) == nullptr);
    require(!is_registered(pointer, bytes), Status::already_registered);
    registered[address_of(pointer)] = bytes;
}

void Client::unregister_host(const void* pointer) {
    require(registered.erase(address_of(pointer)) != 0, Status::not_registered);
}

bool Client::is_registered(const void* pointer, std::size_t bytes) const {
    const auto after = registered.lower_bound(address_of(pointer) + bytes);
    return after != registered.begin() &&
           std::prev(after)->first + std::prev(after)->second > address_of(pointer);
}

void refuse_call(const char* name) {
    const std::string_view call = name;
    const bool is_of_driver =
        call.starts_with("cu") && !call.starts_with("cuda") && !call.starts_with("cublas");
    const std::scoped_lock lock(Client::mutex());
    Client::instance().flush_printed();
    Client::instance().connection.refuse(std::string("the program calls ")
                                             .append(name)
                                             .append(", which is not supported; ")
                                             .append(is_of_driver ? "docs/driver.md" : "docs/cuda-runtime.md")
                                             .append(" lists the calls that are."));
}

}  // namespace slicebank::cudart
