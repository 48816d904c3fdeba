// Streams and events, whether they run their work or capture it. Each of these may let go of the client's
// mutex for a while.
#pragma once

#include "platform/cuda/client/client.hpp"

namespace slicebank::cudart {

StreamHandle create_stream(Client& client, unsigned flags, int priority);
EventHandle create_event(Client& client, unsigned flags);

void submit(Client& client, StreamHandle stream, Work work);

/// cudaStreamAddCallback. For cudaLaunchHostFunc, submit a HostCall with a function.
using StreamCallback = void (*)(StreamHandle, Status, void*);
void call_host(Client& client, StreamHandle stream, StreamCallback function, void* data, unsigned flags);

void destroy_stream(Client& client, StreamHandle stream);

/// With the flag 1, an event is external to a capture, and becomes a node of its graph.
void record_event(Client& client, EventHandle event, StreamHandle stream, unsigned flags);
void wait_for_event(Client& client, StreamHandle stream, EventHandle event, unsigned flags);

void synchronize(Client& client, EventHandle event);

/// A host that polls is taken to poll until the work is done, unless a function on the host holds it up.
bool is_done(Client& client, StreamHandle stream);
bool is_done(Client& client, EventHandle event);

float elapsed_ms(Client& client, EventHandle start, EventHandle end);

/// cudaMallocAsync and cudaFreeAsync. The device's current pool stands in for a null one.
void* allocate_in_order(Client& client, std::size_t bytes, StreamHandle stream, PoolHandle pool = {});
void release_in_order(Client& client, void* pointer, StreamHandle stream);

void launch_graph(Client& client, ExecutableHandle executable, StreamHandle stream);

}  // namespace slicebank::cudart
