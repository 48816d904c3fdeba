// Choosing, setting up and resetting the one device.
#include <cstdio>
#include <string_view>

#include "platform/cuda/client/properties.hpp"
#include "platform/cuda/runtime/runtime.hpp"

namespace slicebank::cudart {
namespace {

/// What a program can set and read back, without effect.
struct Preferences {
    unsigned flags = 0;
    unsigned cache = 0;
    unsigned bank_size = 1;
} preferences;

template <class T, class Value>
Status answer(T* result, Value value) {
    return serve([&](Client& /*client*/) { give(result, value); });
}

Status prefer(unsigned& preference, unsigned value, unsigned most) {
    return serve([&](Client& /*client*/) {
        require(value <= most);
        preference = value;
    });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
extern "C" {

Status cudaGetDeviceCount(int* count) {
    return answer(count, 1);
}
Status cudaGetDevice(int* device) {
    return answer(device, 0);
}
Status cudaChooseDevice(int* device) {
    return answer(device, 0);
}

Status cudaSetDevice(int device) {
    return serve([&](Client& /*client*/) { require_device(device); });
}

Status cudaInitDevice(int device) {
    return cudaSetDevice(device);
}

Status cudaDeviceCanAccessPeer(int* can, int device, int peer) {
    return device == 0 && peer == 0 ? answer(can, 0) : last_error() = Status::invalid_device;
}

/// No program of that major version is too new for us.
Status cudaDriverGetVersion(int* version) {
    return answer(version, 1000 * runtime_major + 90);
}
Status cudaRuntimeGetVersion(int* version) {
    return answer(version, 1000 * runtime_major);
}

Status cudaSetDeviceFlags(unsigned flags) {
    return prefer(preferences.flags, flags, 0xff);
}
Status cudaGetDeviceFlags(unsigned* flags) {
    return answer(flags, preferences.flags);
}
Status cudaDeviceSetCacheConfig(unsigned cache) {
    return prefer(preferences.cache, cache, 3);
}
Status cudaDeviceGetCacheConfig(unsigned* cache) {
    return answer(cache, preferences.cache);
}
Status cudaDeviceSetSharedMemConfig(unsigned size) {
    return prefer(preferences.bank_size, size, 2);
}
Status cudaDeviceGetSharedMemConfig(unsigned* size) {
    return answer(size, preferences.bank_size);
}

Status cudaDeviceSetLimit(unsigned limit, std::size_t value) {
    return serve([&](Client& client) { client.set_limit(limit, value); });
}

Status cudaDeviceGetLimit(std::size_t* value, unsigned limit) {
    return serve([&](Client& client) { give(value, client.limit(limit)); });
}

Status cudaDeviceGetPCIBusId(char* text, int length, int device) {
    return serve([&](Client& /*client*/) {
        require_device(device);
        require(length > 0);
        std::snprintf(&given(text), static_cast<std::size_t>(length), "%s", pci_bus_id.data());
    });
}

Status cudaDeviceGetByPCIBusId(int* device, const char* text) {
    return serve([&](Client& /*client*/) {
        const std::string_view id = &given(text);
        require(id == pci_bus_id || id == pci_bus_id.substr(5) || id == pci_bus_id.substr(0, 10),
                Status::invalid_device);
        give(device, 0);
    });
}

/// No line of the cache persists.
Status cudaCtxResetPersistingL2Cache() {
    return cudaSetDevice(0);
}

Status cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
    return serve([&](Client& /*client*/) {
        give_if_asked(least, 0);
        give_if_asked(greatest, Timeline::Stream::highest_priority);
    });
}

Status cudaDeviceSynchronize() {
    return serve([](Client& client) { client.wait_for_all(); });
}

Status cudaDeviceReset() {
    const std::scoped_lock lock(Client::mutex());
    Client::instance().reset();
    preferences = {};
    return last_error() = Status::success;
}

Status cudaThreadSynchronize() {
    return cudaDeviceSynchronize();
}
Status cudaThreadExit() {
    return cudaDeviceReset();
}

/// Every launch is profiled.
Status cudaProfilerStart() {
    return cudaSetDevice(0);
}
Status cudaProfilerStop() {
    return cudaSetDevice(0);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace slicebank::cudart
