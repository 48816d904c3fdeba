// Starting up, and asking about the one device.
#include <bit>
#include <cstdio>

#include "platform/cuda/client/properties.hpp"
#include "platform/cuda/driver/driver.hpp"

namespace slicebank::cudart {
namespace {

Status give_text(char* text, int length, int device, const char* (*source)(Client&)) {
    return despite_fault(device, [&](Client& client) {
        require(text != nullptr && length > 0);
        std::snprintf(text, static_cast<std::size_t>(length), "%s", source(client));
    });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
extern "C" {

Status cuInit(unsigned flags) {
    if (flags != 0) return Status::invalid_value;
    const std::scoped_lock lock(Client::mutex());
    driver().is_initialized = true;
    return Status::success;
}

Status cuDriverGetVersion(int* version) {
    if (version == nullptr) return Status::invalid_value;
    *version = driver_version;
    return Status::success;
}

Status cuDeviceGetCount(int* count) {
    return despite_fault(0, [&](Client& /*client*/) { give(count, 1); });
}

Status cuDeviceGet(int* device, int ordinal) {
    return despite_fault(ordinal, [&](Client& /*client*/) { give(device, 0); });
}

Status cuDeviceGetName(char* name, int length, int device) {
    return give_text(name, length, device,
                     [](Client& client) { return client.connection.device().name.data(); });
}

Status cuDeviceGetPCIBusId(char* id, int length, int device) {
    return give_text(id, length, device, [](Client& /*client*/) { return pci_bus_id.data(); });
}

Status cuDeviceGetUuid(std::array<char, 16>* uuid, int device) {
    return despite_fault(device, [&](Client& client) {
        const std::array<std::int64_t, 2> halves{uuid_of(client.connection.device()), 0};
        give(uuid, std::bit_cast<std::array<char, 16>>(halves));
    });
}

Status cuDeviceTotalMem(std::size_t* bytes, int device) {
    return despite_fault(device, [&](Client& client) { give(bytes, client.connection.device().dram_bytes); });
}

Status cuDeviceGetAttribute(int* value, int attribute, int device) {
    return despite_fault(
        device, [&](Client& client) { give(value, attribute_of(client.connection.device(), attribute)); });
}

Status cuDeviceComputeCapability(int* major, int* minor, int device) {
    return despite_fault(device, [&](Client& client) {
        give(major, client.connection.device().major);
        give(minor, client.connection.device().minor);
    });
}

Status cuDeviceCanAccessPeer(int* can, int device, int peer) {
    return despite_fault(device != 0 ? device : peer, [&](Client& /*client*/) { give(can, 0); });
}

Status cuProfilerStart() {
    return in_context([](Client& /*client*/) {});
}
Status cuProfilerStop() {
    return cuProfilerStart();
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace slicebank::cudart
