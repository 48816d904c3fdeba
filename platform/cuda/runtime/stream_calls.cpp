// Streams and events.
#include "platform/cuda/client/streams.hpp"
#include "platform/cuda/runtime/runtime.hpp"

namespace slicebank::cudart {

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
extern "C" {

Status cudaStreamCreateWithPriority(StreamHandle* stream, unsigned flags, int priority) {
    return serve([&](Client& client) { give(stream, create_stream(client, flags, priority)); });
}

Status cudaStreamCreateWithFlags(StreamHandle* stream, unsigned flags) {
    return cudaStreamCreateWithPriority(stream, flags, 0);
}
Status cudaStreamCreate(StreamHandle* stream) {
    return cudaStreamCreateWithFlags(stream, 0);
}

Status cudaStreamDestroy(StreamHandle stream) {
    return serve([&](Client& client) { destroy_stream(client, stream); });
}

Status cudaStreamGetFlags(StreamHandle stream, unsigned* flags) {
    return serve([&](Client& client) { give(flags, client.timeline.stream(stream).flags); });
}

Status cudaStreamGetPriority(StreamHandle stream, int* priority) {
    return serve([&](Client& client) { give(priority, client.timeline.stream(stream).priority); });
}

Status cudaStreamGetId(StreamHandle stream, std::uint64_t* id) {
    return serve([&](Client& client) { give(id, client.timeline.identify(stream)); });
}

Status cudaStreamGetDevice(StreamHandle stream, int* device) {
    return serve([&](Client& client) {
        client.timeline.stream(stream);
        give(device, 0);
    });
}

/// They are all hints: on the cache, on how to wait, and on priority.
Status cudaStreamSetAttribute(StreamHandle stream, int /*attribute*/, const void* value) {
    return serve([&](Client& client) {
        client.timeline.stream(stream);
        require(value != nullptr);
    });
}

Status cudaStreamSynchronize(StreamHandle stream) {
    return serve([&](Client& client) { client.wait_for(stream); });
}

Status cudaStreamQuery(StreamHandle stream) {
    return serve([&](Client& client) { require(is_done(client, stream), Status::not_ready); });
}

Status cudaStreamWaitEvent(StreamHandle stream, EventHandle event, unsigned flags) {
    return serve([&](Client& client) { wait_for_event(client, stream, event, flags); });
}

Status cudaLaunchHostFunc(StreamHandle stream, void (*function)(void*), void* data) {
    return serve([&](Client& client) { submit(client, stream, HostCall{function, data}); });
}

Status cudaStreamAddCallback(StreamHandle stream, StreamCallback function, void* data, unsigned flags) {
    return serve([&](Client& client) { call_host(client, stream, function, data, flags); });
}

Status cudaEventCreateWithFlags(EventHandle* event, unsigned flags) {
    return serve([&](Client& client) { give(event, create_event(client, flags)); });
}

Status cudaEventCreate(EventHandle* event) {
    return cudaEventCreateWithFlags(event, 0);
}

Status cudaEventDestroy(EventHandle event) {
    return serve([&](Client& client) { client.timeline.remove(event); });
}

Status cudaEventRecordWithFlags(EventHandle event, StreamHandle stream, unsigned flags) {
    return serve([&](Client& client) { record_event(client, event, stream, flags); });
}

Status cudaEventRecord(EventHandle event, StreamHandle stream) {
    return cudaEventRecordWithFlags(event, stream, 0);
}

Status cudaEventSynchronize(EventHandle event) {
    return serve([&](Client& client) { synchronize(client, event); });
}

Status cudaEventQuery(EventHandle event) {
    return serve([&](Client& client) { require(is_done(client, event), Status::not_ready); });
}

Status cudaEventElapsedTime(float* milliseconds, EventHandle start, EventHandle end) {
    return serve([&](Client& client) { give(milliseconds, elapsed_ms(client, start, end)); });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace slicebank::cudart
