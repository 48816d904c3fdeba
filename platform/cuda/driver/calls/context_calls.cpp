// Contexts, and which of them is current.
#include "platform/cuda/driver/driver.hpp"

namespace slicebank::cudart {
namespace {

constexpr unsigned most_flags = 0xff;

/// CUctxCreateParams.
struct ContextParameters {
    const void* affinities;
    int affinity_count;
    const void* graphics;
};

Status read_preference(unsigned* value, unsigned DriverContext::*which) {
    return in_context([&](Client& /*client*/) { give(value, driver().contexts[Driver::current()].*which); });
}

Status set_preference(unsigned DriverContext::*which, unsigned value, unsigned most) {
    return in_context([&](Client& /*client*/) {
        require(value <= most);
        driver().contexts[Driver::current()].*which = value;
    });
}

/// Null stands for the current one. Fails if it does not exist.
ContextHandle checked(ContextHandle context) {
    if (context == ContextHandle::none) context = Driver::current();
    driver().contexts[context];
    return context;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
extern "C" {

Status cuCtxCreate(ContextHandle* context, unsigned flags, int device) {
    return despite_fault(device, [&](Client& /*client*/) {
        require(context != nullptr && flags <= most_flags);
        Driver::stack().push_back(*context = driver().contexts.add({flags}));
    });
}

Status cuCtxCreate_v3(ContextHandle* context, const void* /*affinities*/, int count, unsigned flags,
                      int device) {
    if (count != 0) refuse_call("cuCtxCreate for a part of the device");
    return cuCtxCreate(context, flags, device);
}

Status cuCtxCreate_v4(ContextHandle* context, const ContextParameters* parameters, unsigned flags,
                      int device) {
    return cuCtxCreate_v3(context, nullptr, parameters != nullptr ? parameters->affinity_count : 0, flags,
                          device);
}

Status cuCtxDestroy(ContextHandle context) {
    return despite_fault(0, [&](Client& client) {
        require(context != ContextHandle::none);
        require(checked(context) != ContextHandle::primary, Status::invalid_context);
        driver().clear(client, context);
        driver().contexts.remove(context);
        if (Driver::current() == context) Driver::stack().pop_back();
    });
}

Status cuCtxPushCurrent(ContextHandle context) {
    return despite_fault(0, [&](Client& /*client*/) {
        require(context != ContextHandle::none);
        Driver::stack().push_back(checked(context));
    });
}

Status cuCtxPopCurrent(ContextHandle* context) {
    return despite_fault(0, [&](Client& /*client*/) {
        require(Driver::current() != ContextHandle::none, Status::invalid_context);
        give_if_asked(context, Driver::current());
        if (!Driver::stack().empty()) Driver::stack().pop_back();
    });
}

Status cuCtxSetCurrent(ContextHandle context) {
    return despite_fault(0, [&](Client& /*client*/) {
        if (context != ContextHandle::none) checked(context);
        if (!Driver::stack().empty()) Driver::stack().pop_back();
        if (context != ContextHandle::none) Driver::stack().push_back(context);
    });
}

Status cuCtxGetCurrent(ContextHandle* context) {
    return despite_fault(0, [&](Client& /*client*/) { give(context, Driver::current()); });
}

Status cuCtxGetDevice_v2(int* device, ContextHandle context) {
    return despite_fault(0, [&](Client& /*client*/) {
        checked(context);
        give(device, 0);
    });
}
Status cuCtxGetDevice(int* device) {
    return cuCtxGetDevice_v2(device, ContextHandle::none);
}

Status cuCtxGetId(ContextHandle context, std::uint64_t* id) {
    return despite_fault(0, [&](Client& /*client*/) { give(id, checked(context)); });
}

/// That of the calls with 64-bit sizes, which is what a card answers.
Status cuCtxGetApiVersion(ContextHandle context, unsigned* version) {
    return despite_fault(0, [&](Client& /*client*/) {
        checked(context);
        give(version, 3020);
    });
}

Status cuCtxSynchronize_v2(ContextHandle context) {
    return once_started([&](Client& client) {
        checked(context);
        client.wait_for_all();
    });
}
Status cuCtxSynchronize() {
    return in_context([](Client& client) { client.wait_for_all(); });
}

Status cuCtxSetLimit(unsigned limit, std::size_t value) {
    return in_context([&](Client& client) { client.set_limit(limit, value); });
}
Status cuCtxGetLimit(std::size_t* value, unsigned limit) {
    return in_context([&](Client& client) { give(value, client.limit(limit)); });
}

Status cuCtxGetFlags(unsigned* flags) {
    return read_preference(flags, &DriverContext::flags);
}
Status cuCtxSetFlags(unsigned flags) {
    return set_preference(&DriverContext::flags, flags, most_flags);
}
Status cuCtxGetCacheConfig(unsigned* cache) {
    return read_preference(cache, &DriverContext::cache);
}
Status cuCtxSetCacheConfig(unsigned cache) {
    return set_preference(&DriverContext::cache, cache, 3);
}
Status cuCtxGetSharedMemConfig(unsigned* size) {
    return read_preference(size, &DriverContext::bank_size);
}
Status cuCtxSetSharedMemConfig(unsigned size) {
    return set_preference(&DriverContext::bank_size, size, 2);
}

Status cuCtxGetStreamPriorityRange(int* least, int* greatest) {
    return in_context([&](Client& /*client*/) {
        give_if_asked(least, 0);
        give_if_asked(greatest, Timeline::Stream::highest_priority);
    });
}

Status cuDevicePrimaryCtxRetain(ContextHandle* context, int device) {
    return despite_fault(device, [&](Client& /*client*/) {
        give(context, ContextHandle::primary);
        ++driver().primary_users;
    });
}

Status cuDevicePrimaryCtxRelease(int device) {
    return despite_fault(device, [&](Client& client) {
        require(driver().primary_users > 0, Status::invalid_context);
        --driver().primary_users;
        if (!driver().primary_is_active()) driver().clear(client, ContextHandle::primary);
    });
}

Status cuDevicePrimaryCtxReset(int device) {
    return despite_fault(device, [&](Client& client) { driver().clear(client, ContextHandle::primary); });
}

Status cuDevicePrimaryCtxSetFlags(int device, unsigned flags) {
    return despite_fault(device, [&](Client& /*client*/) {
        require(flags <= most_flags);
        driver().contexts[ContextHandle::primary].flags = flags;
    });
}

Status cuDevicePrimaryCtxGetState(int device, unsigned* flags, int* is_active) {
    return despite_fault(device, [&](Client& /*client*/) {
        give(flags, driver().contexts[ContextHandle::primary].flags);
        give(is_active, driver().primary_is_active());
    });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace slicebank::cudart
