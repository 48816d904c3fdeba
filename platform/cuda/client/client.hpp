// A process's side of the simulated GPU. The stand-ins for NVIDIA's libraries each hold a copy of this code,
// and all work on one Client, so that a pointer or a stream from one is good in the others.
#pragma once

#include <array>
#include <map>
#include <mutex>
#include <string>

#include "platform/cuda/client/allocations.hpp"
#include "platform/cuda/client/arrays.hpp"
#include "platform/cuda/client/backlog.hpp"
#include "platform/cuda/client/captures.hpp"
#include "platform/cuda/client/registry.hpp"
#include "platform/cuda/client/timeline.hpp"

namespace slicebank::cudart {

class Client {
public:
    static constexpr unsigned stack_limit = 0;
    static constexpr unsigned heap_limit = 2;

    /// Connects on first use. None of the three is ever destroyed, for exit handlers call us too.
    static Client& instance();
    static Registry& registry();
    static std::recursive_mutex& mutex();

    std::uint64_t load(Module& module) const;
    void unload(Module& module);
    Kernel& kernel(const void* host_function) const;
    Allocations::Allocation variable(const void* host_symbol);
    Allocations::Allocation variable(const Symbol& symbol);

    /// The host waits. Only then does it see what kernels have printed, and their faults.
    /// They let go of the mutex meanwhile, so their caller must hold it exactly once.
    void wait_until(const Moment& moment);
    void wait_for(StreamHandle stream);
    void wait_for_all();
    void flush_printed();

    void reset();

    /// By cudaLimit, whose numbers are those of CUlimit. The sizes of the stack and the heap have an effect.
    std::size_t limit(unsigned which) const;
    void set_limit(unsigned which, std::size_t value);

    /// cudaFree and cudaFreeHost, which wait for all work.
    void release(void* pointer, bool pinned);
    std::uint64_t free_bytes() const { return connection.ask(Call::free_bytes).take<std::uint64_t>(); }

    void register_host(const void* pointer, std::size_t bytes);
    void unregister_host(const void* pointer);
    /// Whether any of those bytes are in `registered`.
    bool is_registered(const void* pointer, std::size_t bytes = 1) const;

    Connection connection;
    Allocations memory{connection};
    Arrays arrays{memory};
    Timeline timeline;
    Backlog backlog{*this};
    Graphs graphs;
    Captures captures{timeline, graphs};
    std::string printed;
    /// A kernel's fault. Once the host has seen it, every call returns it until the device is reset.
    Status fault = Status::success;
    bool fault_is_seen = false;
    /// The sizes of the host's own memory that it has registered, by address.
    std::map<std::uint64_t, std::uint64_t> registered;

private:
    static constexpr std::array<std::size_t, 7> first_limits{1024, 1U << 20U, 8U << 20U, 2, 2048, 64, 0};

    std::array<std::size_t, first_limits.size()> limits_ = first_limits;
};

/// Carries out one call of the program's, and returns its error.
template <class Body>
Status attempt(Body body) {
    const std::scoped_lock lock(Client::mutex());
    Client& client = Client::instance();
    try {
        require(!client.backlog.is_own_thread(), Status::not_permitted);
        require(!client.fault_is_seen, client.fault);
        body(client);
        return Status::success;
    } catch (const Failure& failure) {
        return failure.status;
    }
}

/// Sets one of a call's results.
template <class T, class Value>
void give(T* result, Value value) {
    require(result != nullptr);
    *result = static_cast<T>(value);
}

/// What a pointer among a call's arguments leads to.
template <class T>
T& given(T* pointer) {
    require(pointer != nullptr);
    return *pointer;
}

template <class T, class Value>
void give_if_asked(T* result, Value value) {
    if (result != nullptr) *result = value;
}

/// What every function that we lack does.
[[noreturn]] void refuse_call(const char* name);

}  // namespace slicebank::cudart
