// Streams, events, and graphs that are captured from streams.
#include "platform/cuda/client/streams.hpp"
#include "platform/cuda/driver/driver.hpp"

namespace slicebank::cudart {

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
extern "C" {

Status cuStreamCreateWithPriority(StreamHandle* stream, unsigned flags, int priority) {
    return in_context([&](Client& client) { give(stream, create_stream(client, flags, priority)); });
}
Status cuStreamCreate(StreamHandle* stream, unsigned flags) {
    return cuStreamCreateWithPriority(stream, flags, 0);
}

Status cuStreamDestroy(StreamHandle stream) {
    return once_started([&](Client& client) { destroy_stream(client, stream); });
}

Status cuStreamGetFlags(StreamHandle stream, unsigned* flags) {
    return once_started([&](Client& client) { give(flags, client.timeline.stream(stream).flags); });
}
Status cuStreamGetPriority(StreamHandle stream, int* priority) {
    return once_started([&](Client& client) { give(priority, client.timeline.stream(stream).priority); });
}
Status cuStreamGetId(StreamHandle stream, std::uint64_t* id) {
    return once_started([&](Client& client) { give(id, client.timeline.identify(stream)); });
}

Status cuStreamGetDevice(StreamHandle stream, int* device) {
    return once_started([&](Client& client) {
        client.timeline.stream(stream);
        give(device, 0);
    });
}

/// A stream is good in every context. None is green.
Status cuStreamGetCtx_v2(StreamHandle stream, ContextHandle* context, void** green) {
    return in_context([&](Client& client) {
        client.timeline.stream(stream);
        give(context, Driver::current());
        if (green != nullptr) *green = nullptr;
    });
}
Status cuStreamGetCtx(StreamHandle stream, ContextHandle* context) {
    return cuStreamGetCtx_v2(stream, context, nullptr);
}

Status cuStreamSynchronize(StreamHandle stream) {
    return once_started([&](Client& client) { client.wait_for(stream); });
}
Status cuStreamQuery(StreamHandle stream) {
    return once_started([&](Client& client) { require(is_done(client, stream), Status::not_ready); });
}

Status cuStreamWaitEvent(StreamHandle stream, EventHandle event, unsigned flags) {
    return once_started([&](Client& client) { wait_for_event(client, stream, event, flags); });
}

Status cuLaunchHostFunc(StreamHandle stream, void (*function)(void*), void* data) {
    return once_started([&](Client& client) { submit(client, stream, HostCall{function, data}); });
}

Status cuStreamAddCallback(StreamHandle stream, StreamCallback function, void* data, unsigned flags) {
    return once_started([&](Client& client) { call_host(client, stream, function, data, flags); });
}

Status cuEventCreate(EventHandle* event, unsigned flags) {
    return in_context([&](Client& client) { give(event, create_event(client, flags)); });
}

Status cuEventDestroy(EventHandle event) {
    return once_started([&](Client& client) { client.timeline.remove(event); });
}

Status cuEventRecordWithFlags(EventHandle event, StreamHandle stream, unsigned flags) {
    return once_started([&](Client& client) { record_event(client, event, stream, flags); });
}
Status cuEventRecord(EventHandle event, StreamHandle stream) {
    return cuEventRecordWithFlags(event, stream, 0);
}

Status cuEventSynchronize(EventHandle event) {
    return once_started([&](Client& client) { synchronize(client, event); });
}
Status cuEventQuery(EventHandle event) {
    return once_started([&](Client& client) { require(is_done(client, event), Status::not_ready); });
}
Status cuEventElapsedTime(float* milliseconds, EventHandle start, EventHandle end) {
    return once_started([&](Client& client) { give(milliseconds, elapsed_ms(client, start, end)); });
}

Status cuStreamBeginCapture(StreamHandle stream) {
    return in_context([&](Client& client) { client.captures.begin(stream, CaptureMode::global); });
}
Status cuStreamBeginCapture_v2(StreamHandle stream, CaptureMode mode) {
    return in_context([&](Client& client) { client.captures.begin(stream, mode); });
}

Status cuStreamEndCapture(StreamHandle stream, GraphHandle* graph) {
    return in_context([&](Client& client) {
        give(graph, GraphHandle{});
        *graph = client.captures.end(stream);
    });
}

/// CUstreamCaptureStatus: none, active or invalidated.
Status cuStreamIsCapturing(StreamHandle stream, int* status) {
    return once_started([&](Client& client) {
        const Capture* const capture = client.captures.of(stream);
        give(status, capture == nullptr ? 0 : capture->is_invalid ? 2 : 1);
    });
}

Status cuThreadExchangeStreamCaptureMode(CaptureMode* mode) {
    return once_started([&](Client& client) {
        require(mode != nullptr);
        *mode = client.captures.exchange_mode(*mode);
    });
}

Status cuGraphInstantiateWithFlags(ExecutableHandle* executable, GraphHandle graph, std::uint64_t flags) {
    return in_context([&](Client& client) { give(executable, client.graphs.instantiate(graph, flags)); });
}

Status cuGraphLaunch(ExecutableHandle executable, StreamHandle stream) {
    return in_context([&](Client& client) { launch_graph(client, executable, stream); });
}

Status cuGraphExecDestroy(ExecutableHandle executable) {
    return once_started([&](Client& client) { client.graphs.destroy(executable); });
}

Status cuGraphDestroy(GraphHandle graph) {
    return once_started([&](Client& client) { client.graphs.destroy_unowned(graph); });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace slicebank::cudart
