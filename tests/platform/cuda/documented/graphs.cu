// Graphs, by hand and by capture. It is built with a default stream for each thread.
#include <thread>

#include "tests/platform/cuda/documented/checks.cuh"

__device__ int symbol;

__global__ void append(int* number, int digit) {
    *number = 10 * *number + digit;
}

cudaStream_t stream;
cudaStream_t other;
cudaEvent_t event;
int* number;

/// The digits that one launch leaves.
int digits_of(cudaGraphExec_t executable) {
    *number = 0;
    OK(cudaGraphLaunch(executable, stream));
    OK(cudaStreamSynchronize(stream));
    return *number;
}

cudaGraphExec_t instance_of(cudaGraph_t graph, unsigned long long flags = 0) {
    cudaGraphExec_t executable = nullptr;
    OK(cudaGraphInstantiateWithFlags(&executable, graph, flags));
    return executable;
}

template <class Work>
cudaGraph_t captured(Work work, cudaError_t expected = cudaSuccess) {
    cudaGraph_t graph = nullptr;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    work();
    FAILS(cudaStreamEndCapture(stream, &graph), expected);
    CHECK((graph == nullptr) == (expected != cudaSuccess));
    return graph;
}

cudaError_t add_edge(cudaGraph_t graph, cudaGraphNode_t from, cudaGraphNode_t to) {
#if CUDART_VERSION < 13000
    return cudaGraphAddDependencies(graph, &from, &to, 1);
#else
    return cudaGraphAddDependencies(graph, &from, &to, nullptr, 1);
#endif
}

size_t edges_of(cudaGraph_t graph) {
    size_t count = 0;
#if CUDART_VERSION < 13000
    OK(cudaGraphGetEdges(graph, nullptr, nullptr, &count));
#else
    OK(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &count));
#endif
    return count;
}

void check_by_hand() {
    cudaGraph_t graph = nullptr;
    cudaGraphNode_t fill, first, second, host, out, in;
    int digit = 2;
    void* arguments[] = {&number, &digit};
    cudaKernelNodeParams kernel{reinterpret_cast<void*>(append), 1, 1, 0, arguments};
    const cudaMemsetParams seven{number, 0, 7, 4, 1, 1};
    const cudaHostNodeParams add_five{[](void* sum) { *static_cast<int*>(sum) += 5; }, number};
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddKernelNode(&second, graph, nullptr, 0, &kernel));
    OK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &seven));
    OK(cudaGraphAddHostNode(&host, graph, &fill, 1, &add_five));
    digit = 1;
    OK(cudaGraphAddKernelNode(&first, graph, &host, 1, &kernel));
    OK(add_edge(graph, first, second));
    FAILS(add_edge(graph, first, second), cudaErrorInvalidValue);
    OK(cudaGraphAddMemcpyNodeToSymbol(&out, graph, &second, 1, symbol, number, 4, 0, cudaMemcpyDefault));
    OK(cudaGraphAddMemcpyNodeFromSymbol(&in, graph, &out, 1, number + 1, symbol, 4, 0, cudaMemcpyDefault));
    const cudaGraphExec_t executable = instance_of(graph);
    CHECK(digits_of(executable) == 1212 && number[1] == 1212 && edges_of(graph) == 5);

    cudaGraphNode_t roots[2] = {first, first};
    size_t count = 2;
    cudaKernelNodeParams told{};
    OK(cudaGraphGetRootNodes(graph, roots, &count));
    CHECK(count == 1 && roots[0] == fill && roots[1] == nullptr);
    OK(cudaGraphKernelNodeGetParams(second, &told));
    CHECK(told.func == kernel.func && *static_cast<int*>(told.kernelParams[1]) == 2);
    FAILS(cudaGraphKernelNodeGetParams(fill, &told), cudaErrorInvalidValue);

    // A graph, its clone and its executable change apart.
    cudaGraph_t clone = nullptr;
    cudaGraphNode_t twin = nullptr;
    OK(cudaGraphClone(&clone, graph));
    OK(cudaGraphNodeFindInClone(&twin, first, clone));
    digit = 8;
    OK(cudaGraphKernelNodeSetParams(twin, &kernel));
    digit = 9;
    OK(cudaGraphExecKernelNodeSetParams(executable, second, &kernel));
    OK(cudaGraphNodeSetEnabled(executable, fill, 0));
    CHECK(digits_of(executable) == 519 && digits_of(instance_of(clone)) == 1282);
    CHECK(digits_of(instance_of(graph)) == 1212);

    cudaGraphNode_t child = nullptr;
    OK(cudaGraphAddChildGraphNode(&child, clone, nullptr, 0, graph));
    OK(cudaGraphDestroyNode(twin));
    OK(add_edge(graph, in, fill));
    cudaGraphExec_t circular = nullptr;
    FAILS(cudaGraphInstantiateWithFlags(&circular, graph, 0), cudaErrorInvalidValue);
    OK(cudaGraphDestroy(graph));
    CHECK(digits_of(executable) == 519 && edges_of(clone) == 3);
    FAILS(cudaGraphDestroy(graph), cudaErrorInvalidValue);
    kernel.blockDim = 5000;
    FAILS(cudaGraphAddKernelNode(&first, clone, nullptr, 0, &kernel), cudaErrorInvalidConfiguration);
    OK(cudaGraphExecDestroy(executable));
    FAILS(cudaGraphLaunch(executable, stream), cudaErrorInvalidValue);
}

void branch_off() {
    OK(cudaEventRecord(event, stream));
    OK(cudaStreamWaitEvent(other, event));
}

cudaGraph_t diamond(int digit) {
    return captured([&] {
        append<<<1, 1, 0, stream>>>(number, digit);
        branch_off();
        append<<<1, 1, 0, other>>>(number, 2);
        OK(cudaMemsetAsync(number + 1, 0, 4, stream));
        OK(cudaEventRecord(event, other));
        OK(cudaStreamWaitEvent(stream, event));
        append<<<1, 1, 0, stream>>>(number, 3);
    });
}

void check_fill_of_rows() {
    cudaGraph_t graph = nullptr;
    cudaGraphNode_t node = nullptr;
    short* const cells = managed<short>(6);
    const cudaMemsetParams two_of_three{cells, 3 * sizeof(short), 7, sizeof(short), 2, 2};
    OK(cudaMemset(cells, 0, 6 * sizeof(short)));
    OK(cudaDeviceSynchronize());
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &two_of_three));
    OK(cudaGraphLaunch(instance_of(graph), stream));
    OK(cudaStreamSynchronize(stream));
    for (int i = 0; i < 6; ++i) CHECK(cells[i] == (i % 3 < 2 ? 7 : 0));

    cudaMemsetParams told{};
    OK(cudaGraphMemsetNodeGetParams(node, &told));
    CHECK(told.pitch == 6 && told.value == 7 && told.elementSize == 2 && told.width == 2 && told.height == 2);
}

void check_capture() {
    *number = 0;
    const cudaGraph_t graph = diamond(1);
    const cudaGraphExec_t executable = instance_of(graph);
    CHECK(*number == 0 && edges_of(graph) == 4 && digits_of(executable) == 123);
    OK(cudaGraphDebugDotPrint(graph, "diamond.dot", 0));
    cudaGraphExecUpdateResultInfo result{};
    OK(cudaGraphExecUpdate(executable, diamond(4), &result));
    FAILS(cudaGraphExecUpdate(executable, captured([] {}), &result), cudaErrorGraphExecUpdateFailure);
    CHECK(result.result == cudaGraphExecUpdateErrorTopologyChanged && digits_of(executable) == 423);

    cudaGraph_t outer = nullptr;
    cudaGraphNode_t nodes[4];
    cudaEvent_t end = nullptr;
    float milliseconds = 0;
    OK(cudaEventCreate(&end));
    OK(cudaGraphCreate(&outer, 0));
    OK(cudaGraphAddEventRecordNode(nodes, outer, nullptr, 0, event));
    OK(cudaGraphAddChildGraphNode(nodes + 1, outer, nodes, 1, graph));
    OK(cudaGraphAddChildGraphNode(nodes + 2, outer, nodes + 1, 1, graph));
    OK(cudaGraphAddEventRecordNode(nodes + 3, outer, nodes + 2, 1, end));
    CHECK(digits_of(instance_of(outer)) == 123123);
    CHECK(cudaEventElapsedTime(&milliseconds, event, end) == cudaSuccess && milliseconds > 0);

    cudaStreamCaptureStatus status{};
    size_t count = 0;
    OK(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeThreadLocal));
    append<<<1, 1>>>(number, 6);
    OK(cudaStreamIsCapturing(cudaStreamPerThread, &status));
    std::thread([] { OK(cudaStreamSynchronize(nullptr)); }).join();
    OK(cudaStreamEndCapture(nullptr, &outer));
    OK(cudaGraphGetNodes(outer, nullptr, &count));
    CHECK(status == cudaStreamCaptureStatusActive && count == 1 && digits_of(instance_of(outer)) == 6);
}

void check_rules_of_capture() {
    const cudaError_t spoilt = cudaErrorStreamCaptureInvalidated;
    const cudaError_t unsupported = cudaErrorStreamCaptureUnsupported;
    void* memory = nullptr;
    cudaGraph_t graph = nullptr;
    FAILS(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal), unsupported);
    FAILS(cudaStreamEndCapture(stream, &graph), cudaErrorIllegalState);
    captured([&] { FAILS(cudaStreamSynchronize(stream), unsupported); }, spoilt);
    captured([&] { FAILS(cudaDeviceSynchronize(), unsupported); }, spoilt);
    captured([&] { FAILS(cudaMalloc(&memory, 4), unsupported); }, spoilt);
    captured([&] { FAILS(cudaMemsetAsync(number, 0, 4, cudaStreamLegacy), cudaErrorStreamCaptureImplicit); },
             spoilt);
    captured([&] { branch_off(), FAILS(cudaEventQuery(event), cudaErrorCapturedEvent); }, spoilt);
    captured(
        [&] { branch_off(), FAILS(cudaStreamEndCapture(other, &graph), cudaErrorStreamCaptureUnmatched); },
        spoilt);
    captured([&] { branch_off(), append<<<1, 1, 0, other>>>(number, 1); }, cudaErrorStreamCaptureUnjoined);
    OK(cudaEventRecord(event, other));
    captured([&] { FAILS(cudaStreamWaitEvent(stream, event), cudaErrorStreamCaptureIsolation); }, spoilt);
    captured([&] {
        cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
        OK(cudaThreadExchangeStreamCaptureMode(&mode));
        OK(cudaMalloc(&memory, 4));
        OK(cudaThreadExchangeStreamCaptureMode(&mode));
        std::thread([&] {
            FAILS(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureWrongThread);
        }).join();
    });
}

void check_memory_nodes() {
    int* own = nullptr;
    const auto use = [&] {
        OK(cudaMallocAsync(&own, 4, stream));
        OK(cudaMemsetAsync(own, 0, 4, stream));
        append<<<1, 1, 0, stream>>>(own, 4);
        OK(cudaMemcpyAsync(number, own, 4, cudaMemcpyDefault, stream));
    };
    const cudaGraphExec_t whole = instance_of(captured([&] { use(), OK(cudaFreeAsync(own, stream)); }));
    CHECK(digits_of(whole) == 4 && digits_of(whole) == 4);
    FAILS(cudaFree(own), cudaErrorInvalidValue);

    const cudaGraphExec_t keeping = instance_of(captured(use));
    CHECK(digits_of(keeping) == 4);
    FAILS(cudaGraphLaunch(keeping, stream), cudaErrorInvalidValue);
    OK(cudaFree(own));
    CHECK(digits_of(keeping) == 4);

    const cudaGraph_t graph = captured(use);
    const cudaGraphExec_t freeing = instance_of(graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
    CHECK(digits_of(freeing) == 4 && digits_of(freeing) == 4);
    OK(cudaGraphExecDestroy(freeing));
    OK(cudaGraphDestroy(graph));
    size_t used = 0;
    OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &used));
    CHECK(used == 8);
    OK(cudaFree(own));
}

int main() {
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamCreate(&other));
    OK(cudaEventCreate(&event));
    number = managed<int>(2);
    check_by_hand();
    check_fill_of_rows();
    check_capture();
    check_rules_of_capture();
    check_memory_nodes();
    OK(cudaDeviceReset());
    return verdict();
}
