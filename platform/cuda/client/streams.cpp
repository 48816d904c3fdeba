#include "platform/cuda/client/streams.hpp"

#include <algorithm>
#include <utility>

#include "platform/cuda/client/copies.hpp"

namespace slicebank::cudart {
namespace {

bool is_external(unsigned flags) {
    require(flags <= 1);
    return flags != 0;
}

Moment moment_of(Client& client, EventHandle event) {
    client.captures.forbid(event);
    return client.timeline.event(event).moment.value_or(Moment());
}

bool has_passed(Client& client, const Moment& moment) {
    if (!client.backlog.is_past(moment)) return false;
    client.wait_until(moment);
    return true;
}

// NOLINTBEGIN(misc-no-recursion): graphs nest as deep as the program has built them
Moment schedule_graph(Client& client, GraphHandle graph, const Moment& start);

Moment schedule(Client& client, Work work, Moment start) {
    if (const auto* child = std::get_if<ChildGraph>(&work))
        return schedule_graph(client, child->graph, start);
    if (const auto* wait = std::get_if<EventWait>(&work)) start.join(moment_of(client, wait->event));
    if (const auto* record = std::get_if<EventRecord>(&work))
        return client.timeline.event(record->event).moment.emplace(client.backlog.add(Nothing{}, start));
    if (std::holds_alternative<EventWait>(work)) work = Nothing{};
    return client.backlog.add(std::move(work), std::move(start));
}

Moment schedule_graph(Client& client, GraphHandle graph, const Moment& start) {
    std::map<NodeHandle, Moment> ends;
    Moment end = start;
    for (const NodeHandle handle : client.graphs.in_order(graph)) {
        const Node& node = client.graphs.node(handle);
        Moment ready = start;
        for (const NodeHandle before : node.dependencies) ready.join(ends[before]);
        end.join(ends[handle] = schedule(client, node.is_enabled ? node.work : Nothing{}, std::move(ready)));
    }
    return client.backlog.add(Nothing{}, std::move(end));
}

void require_kernels(Client& client, GraphHandle graph) {
    for (const NodeHandle handle : client.graphs.graph(graph).nodes) {
        const Node& node = client.graphs.node(handle);
        if (const auto* child = std::get_if<ChildGraph>(&node.work)) require_kernels(client, child->graph);
        if (const auto* launch = std::get_if<KernelLaunch>(&node.work))
            require(!node.is_enabled || !launch->kernel.module->is_gone(), Status::invalid_device_function);
    }
}
// NOLINTEND(misc-no-recursion)

/// What its last launch allocated and nobody has freed.
void release_leftovers(Client& client, const Executable& executable) {
    for (const NodeHandle handle : client.graphs.graph(executable.graph).nodes) {
        const auto* allocate = std::get_if<Allocate>(&client.graphs.node(handle).work);
        if (allocate == nullptr || !client.memory.starting_at(allocate->memory.get(), false).is_committed)
            continue;
        require((executable.flags & Executable::frees_on_launch) != 0);
        client.memory.release(allocate->memory.get(), false);
    }
}

}  // namespace

StreamHandle create_stream(Client& client, unsigned flags, int priority) {
    require(flags <= Timeline::Stream::non_blocking);
    priority = std::clamp(priority, Timeline::Stream::highest_priority, 0);
    return client.timeline.add(Timeline::Stream{flags, priority});
}

EventHandle create_event(Client& client, unsigned flags) {
    require(flags < 8);
    return client.timeline.add(Timeline::Event{flags});
}

void submit(Client& client, StreamHandle stream, Work work) {
    client.backlog.settle();
    if (Capture* capture = client.captures.receiving(stream)) {
        check_work(client, work);
        return client.captures.append(*capture, stream, std::move(work));
    }
    Moment start = client.timeline.ready_at(stream);
    if (auto* copy = std::get_if<Copy>(&work); copy != nullptr && !start.time()) stage(client, *copy);
    client.timeline.end_at(stream, schedule(client, std::move(work), std::move(start)));
}

void call_host(Client& client, StreamHandle stream, StreamCallback function, void* data, unsigned flags) {
    require(function != nullptr && flags == 0);
    client.captures.forbid(stream);
    submit(client, stream, HostCall{nullptr, nullptr, [=](Status fault) { function(stream, fault, data); }});
}

void destroy_stream(Client& client, StreamHandle stream) {
    client.timeline.remove(stream);
    client.captures.abandon(stream);
}

void record_event(Client& client, EventHandle event, StreamHandle stream, unsigned flags) {
    const bool external = is_external(flags);
    Timeline::Event& recorded = client.timeline.event(event);
    Capture* const capture = client.captures.receiving(stream);
    require(capture != nullptr || !external, Status::illegal_state);
    client.captures.forget(event);
    if (capture == nullptr || external) return submit(client, stream, EventRecord{event});
    recorded.moment.reset();
    capture->events[event] = capture->frontiers[client.timeline.identify(stream)];
}

void wait_for_event(Client& client, StreamHandle stream, EventHandle event, unsigned flags) {
    const bool external = is_external(flags);
    const bool was_recorded = client.timeline.event(event).moment.has_value();
    if (!external && client.captures.follow(stream, event)) return;
    Capture* const capture = client.captures.receiving(stream);
    require(capture != nullptr || !external, Status::illegal_state);
    if (capture == nullptr || external) return submit(client, stream, EventWait{event});
    if (was_recorded) capture->fail(Status::capture_isolation);
}

void synchronize(Client& client, EventHandle event) {
    client.wait_until(moment_of(client, event));
}

bool is_done(Client& client, StreamHandle stream) {
    client.captures.forbid(stream);
    return has_passed(client, client.timeline.ready_at(stream));
}

bool is_done(Client& client, EventHandle event) {
    return has_passed(client, moment_of(client, event));
}

float elapsed_ms(Client& client, EventHandle start, EventHandle end) {
    constexpr unsigned disable_timing = 2;
    const auto time_of = [&](EventHandle handle) {
        const Moment moment = moment_of(client, handle);
        const Timeline::Event& event = client.timeline.event(handle);
        require(event.moment && (event.flags & disable_timing) == 0, Status::invalid_resource_handle);
        require(client.backlog.is_past(moment), Status::not_ready);
        return client.backlog.wait_until(moment);
    };
    const double first = time_of(start);
    return static_cast<float>(1e3 * (time_of(end) - first));
}

void* allocate_in_order(Client& client, std::size_t bytes, StreamHandle stream, PoolHandle pool) {
    client.backlog.settle();
    const std::shared_ptr<Pool> source =
        client.memory.pools[pool == PoolHandle{} ? client.memory.current_pool : pool];
    if (client.captures.receiving(stream) == nullptr || bytes == 0)
        return client.memory.allocate(bytes, source);
    const std::shared_ptr<void> memory = client.memory.reserve(bytes);
    submit(client, stream, Allocate{memory});
    return memory.get();
}

void release_in_order(Client& client, void* pointer, StreamHandle stream) {
    if (pointer == nullptr) return;
    require(client.captures.receiving(stream) == nullptr ||
            !client.memory.starting_at(pointer, false).reservation.expired());
    submit(client, stream, Release{pointer});
}

void launch_graph(Client& client, ExecutableHandle executable, StreamHandle stream) {
    client.backlog.settle();
    client.captures.forbid(stream);
    Executable& launched = client.graphs.executables[executable];
    require_kernels(client, launched.graph);
    if (launched.done.time()) release_leftovers(client, launched);
    client.connection.ask(Call::note,
                          "A kernel in a graph takes as long to start as one that is launched alone; "
                          "on a card it takes less.");
    Moment start = client.timeline.ready_at(stream);
    start.join(launched.done);
    launched.done = schedule_graph(client, launched.graph, start);
    client.timeline.end_at(stream, launched.done);
}

}  // namespace slicebank::cudart
