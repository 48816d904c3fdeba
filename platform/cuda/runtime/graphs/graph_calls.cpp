// Whole graphs, their edges, and their executables.
#include <array>
#include <cstdio>
#include <string>

#include "platform/cuda/client/streams.hpp"
#include "platform/cuda/runtime/graphs/lists.hpp"

namespace slicebank::cudart {
namespace {

/// cudaGraphInstantiateParams.
struct Instantiation {
    std::uint64_t flags;
    StreamHandle upload_stream;
    NodeHandle error_node;
    std::int32_t has_failed;
};

Status change_edges(GraphHandle graph, const NodeHandle* from, const NodeHandle* to, std::size_t count,
                    void (Graphs::*change)(GraphHandle, NodeHandle, NodeHandle)) {
    return serve([&](Client& client) {
        require(count == 0 || (from != nullptr && to != nullptr));
        for (std::size_t i = 0; i < count; ++i) (client.graphs.*change)(graph, from[i], to[i]);
    });
}

Node& switchable(Client& client, ExecutableHandle executable, NodeHandle original) {
    Node& node = client.graphs.clone_of(original, client.graphs.executables[executable].graph);
    require(std::holds_alternative<KernelLaunch>(node.work) || std::holds_alternative<Copy>(node.work) ||
            std::holds_alternative<Fill>(node.work));
    return node;
}

/// For Graphviz. Names of kernels and of libraries' calls need no escapes.
std::string drawing_of(Graphs& graphs, GraphHandle graph) {
    constexpr std::array kinds{"kernel",     "memcpy",       "memset",     "host", "graph",  "empty",
                               "event wait", "event record", "allocation", "free", "library"};
    static_assert(kinds.size() == std::variant_size_v<Work>);
    const auto name_of = [](NodeHandle node) { return std::to_string(static_cast<std::uintptr_t>(node)); };
    std::string text = "digraph {\n";
    for (const NodeHandle each : graphs.graph(graph).nodes) {
        const Node& node = graphs.node(each);
        std::string label = kinds.at(node.work.index());
        if (const auto* launch = std::get_if<KernelLaunch>(&node.work)) label = launch->kernel.name;
        if (const auto* call = std::get_if<LibraryCall>(&node.work)) label = call->name;
        text += name_of(each) + " [label=\"" + label + "\"];\n";
        for (const NodeHandle before : node.dependencies)
            text += name_of(before) + " -> " + name_of(each) + ";\n";
    }
    return text + "}\n";
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
extern "C" {

Status cudaGraphCreate(GraphHandle* graph, unsigned flags) {
    return serve([&](Client& client) {
        require(flags == 0);
        give(graph, client.graphs.create());
    });
}

Status cudaGraphDestroy(GraphHandle graph) {
    return serve([&](Client& client) { client.graphs.destroy_unowned(graph); });
}

Status cudaGraphClone(GraphHandle* clone, GraphHandle original) {
    return serve([&](Client& client) { give(clone, client.graphs.clone(original, false)); });
}

Status cudaGraphDebugDotPrint(GraphHandle graph, const char* path) {
    return serve([&](Client& client) {
        const std::string text = drawing_of(client.graphs, graph);
        std::FILE* const file = std::fopen(&given(path), "w");
        require(file != nullptr);
        const bool is_written = std::fputs(text.c_str(), file) >= 0;
        require(std::fclose(file) == 0 && is_written);
    });
}

Status cudaGraphNodeFindInClone(NodeHandle* node, NodeHandle original, GraphHandle clone) {
    return serve([&](Client& client) {
        client.graphs.clone_of(original, clone);
        give(node, client.graphs.graph(clone).clones[original]);
    });
}

Status cudaGraphDestroyNode(NodeHandle node) {
    return serve([&](Client& client) { client.graphs.destroy_node(node); });
}

Status cudaGraphGetNodes(GraphHandle graph, NodeHandle* nodes, std::size_t* count) {
    return serve([&](Client& client) {
        const std::set<NodeHandle>& all = client.graphs.graph(graph).nodes;
        give_list({all.begin(), all.end()}, nodes, count);
    });
}

Status cudaGraphGetRootNodes(GraphHandle graph, NodeHandle* nodes, std::size_t* count) {
    return serve([&](Client& client) {
        Nodes roots;
        for (const NodeHandle each : client.graphs.graph(graph).nodes) {
            if (client.graphs.node(each).dependencies.empty()) roots.push_back(each);
        }
        give_list(roots, nodes, count);
    });
}

Status cudaGraphGetEdges_v2(GraphHandle graph, NodeHandle* from, NodeHandle* to, EdgeData* data,
                            std::size_t* count) {
    return serve([&](Client& client) {
        require((from == nullptr) == (to == nullptr));
        Nodes starts;
        Nodes ends;
        for (const NodeHandle each : client.graphs.graph(graph).nodes) {
            const Nodes& dependencies = client.graphs.node(each).dependencies;
            starts.insert(starts.end(), dependencies.begin(), dependencies.end());
            ends.resize(starts.size(), each);
        }
        std::size_t room = given(count);
        give_list(starts, from, &room);
        give_list(ends, to, count, data);
    });
}

Status cudaGraphGetEdges(GraphHandle graph, NodeHandle* from, NodeHandle* to, std::size_t* fourth,
                         std::size_t* fifth) {
    return runtime_major == 12 ? cudaGraphGetEdges_v2(graph, from, to, nullptr, fourth)
                               : cudaGraphGetEdges_v2(graph, from, to, fourth, fifth);
}

Status cudaGraphNodeGetDependencies_v2(NodeHandle node, NodeHandle* nodes, EdgeData* data,
                                       std::size_t* count) {
    return serve(
        [&](Client& client) { give_list(client.graphs.node(node).dependencies, nodes, count, data); });
}

Status cudaGraphNodeGetDependencies(NodeHandle node, NodeHandle* nodes, std::size_t* third,
                                    std::size_t* fourth) {
    return runtime_major == 12 ? cudaGraphNodeGetDependencies_v2(node, nodes, nullptr, third)
                               : cudaGraphNodeGetDependencies_v2(node, nodes, third, fourth);
}

Status cudaGraphNodeGetDependentNodes_v2(NodeHandle node, NodeHandle* nodes, EdgeData* data,
                                         std::size_t* count) {
    return serve([&](Client& client) { give_list(client.graphs.dependents_of(node), nodes, count, data); });
}

Status cudaGraphNodeGetDependentNodes(NodeHandle node, NodeHandle* nodes, std::size_t* third,
                                      std::size_t* fourth) {
    return runtime_major == 12 ? cudaGraphNodeGetDependentNodes_v2(node, nodes, nullptr, third)
                               : cudaGraphNodeGetDependentNodes_v2(node, nodes, third, fourth);
}

Status cudaGraphAddDependencies_v2(GraphHandle graph, const NodeHandle* from, const NodeHandle* to,
                                   const EdgeData* /*data*/, std::size_t count) {
    return change_edges(graph, from, to, count, &Graphs::add_edge);
}

Status cudaGraphAddDependencies(GraphHandle graph, const NodeHandle* from, const NodeHandle* to,
                                Argument fourth, Argument fifth) {
    return change_edges(graph, from, to, runtime_major == 12 ? fourth : fifth, &Graphs::add_edge);
}

Status cudaGraphRemoveDependencies_v2(GraphHandle graph, const NodeHandle* from, const NodeHandle* to,
                                      const EdgeData* /*data*/, std::size_t count) {
    return change_edges(graph, from, to, count, &Graphs::remove_edge);
}

Status cudaGraphRemoveDependencies(GraphHandle graph, const NodeHandle* from, const NodeHandle* to,
                                   Argument fourth, Argument fifth) {
    return change_edges(graph, from, to, runtime_major == 12 ? fourth : fifth, &Graphs::remove_edge);
}

Status cudaGraphInstantiateWithFlags(ExecutableHandle* executable, GraphHandle graph, std::uint64_t flags) {
    return serve([&](Client& client) { give(executable, client.graphs.instantiate(graph, flags)); });
}

Status cudaGraphInstantiate(ExecutableHandle* executable, GraphHandle graph, std::uint64_t flags) {
    return cudaGraphInstantiateWithFlags(executable, graph, flags);
}

Status cudaGraphInstantiateWithParams(ExecutableHandle* executable, GraphHandle graph, Instantiation* how) {
    if (how == nullptr) return last_error() = Status::invalid_value;
    const Status status = cudaGraphInstantiateWithFlags(executable, graph, how->flags);
    how->error_node = {};
    how->has_failed = status == Status::success ? 0 : 1;
    return status;
}

Status cudaGraphExecGetFlags(ExecutableHandle executable, std::uint64_t* flags) {
    constexpr std::uint64_t uploads = 2;
    return serve(
        [&](Client& client) { give(flags, client.graphs.executables[executable].flags & ~uploads); });
}

Status cudaGraphExecUpdate(ExecutableHandle executable, GraphHandle graph, UpdateResult* result) {
    return serve([&](Client& client) {
        give(result, UpdateResult{UpdateResult::Kind::error});
        *result = client.graphs.update(executable, graph);
        require(result->kind == UpdateResult::Kind::success, Status::graph_update_failure);
    });
}

Status cudaGraphNodeSetEnabled(ExecutableHandle executable, NodeHandle node, unsigned is_enabled) {
    return serve([&](Client& client) { switchable(client, executable, node).is_enabled = is_enabled != 0; });
}

Status cudaGraphNodeGetEnabled(ExecutableHandle executable, NodeHandle node, unsigned* is_enabled) {
    return serve([&](Client& client) { give(is_enabled, switchable(client, executable, node).is_enabled); });
}

Status cudaGraphUpload(ExecutableHandle executable, StreamHandle stream) {
    return serve([&](Client& client) {
        require(client.graphs.executables.contains(executable));
        client.captures.forbid(stream);
    });
}

Status cudaGraphLaunch(ExecutableHandle executable, StreamHandle stream) {
    return serve([&](Client& client) { launch_graph(client, executable, stream); });
}

Status cudaGraphExecDestroy(ExecutableHandle executable) {
    return serve([&](Client& client) { client.graphs.destroy(executable); });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace slicebank::cudart
