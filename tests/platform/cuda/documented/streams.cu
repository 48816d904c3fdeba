// Functions on the host, pools, 3-D copies, limits and properties. An argument picks a fault instead.
#include <atomic>
#include <cstring>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "tests/platform/cuda/documented/checks.cuh"

__global__ void append(int* number, int digit) {
    *number = 10 * *number + digit;
}

__global__ void count(unsigned* total) {
    for (int i = 0; i < 100; ++i) atomicAdd_system(total, 1);
}

__device__ __noinline__ int descend(int depth) {
    volatile int kept[16];
    kept[depth % 16] = depth;
    return depth == 0 ? 0 : descend(depth - 1) + kept[depth % 16];
}

__global__ void recurse(int* result, int depth) {
    *result = descend(depth);
}

std::atomic<bool> is_open;

void wait_until_open(void*) {
    while (!is_open) std::this_thread::yield();
}

void check_host_functions() {
    static std::mutex guard;
    cudaStream_t held = nullptr;
    cudaStream_t behind = nullptr;
    cudaStream_t apart = nullptr;
    cudaEvent_t start = nullptr;
    cudaEvent_t end = nullptr;
    for (cudaStream_t* each : {&held, &behind, &apart}) OK(cudaStreamCreate(each));
    for (cudaEvent_t* each : {&start, &end}) OK(cudaEventCreate(each));
    int* numbers = managed<int>(3);
    {
        const std::lock_guard<std::mutex> lock(guard);
        const auto twice = [](void* number) {
            const std::lock_guard<std::mutex> own_lock(guard);
            *static_cast<int*>(number) *= 2;
        };
        append<<<1, 1, 0, held>>>(numbers, 3);
        OK(cudaLaunchHostFunc(held, twice, numbers));
    }
    OK(cudaLaunchHostFunc(held, wait_until_open, nullptr));
    OK(cudaEventRecord(start, held));
    append<<<1, 1, 0, held>>>(numbers, 1);
    append<<<1, 2000, 0, held>>>(numbers, 9);
    CHECK(cudaGetLastError() == cudaErrorInvalidConfiguration);
    int pageable = 5;
    OK(cudaMemcpyAsync(numbers + 2, &pageable, sizeof(int), cudaMemcpyHostToDevice, held));
    pageable = 6;
    OK(cudaEventRecord(end, held));
    OK(cudaStreamWaitEvent(behind, end));
    append<<<1, 1, 0, behind>>>(numbers, 2);
    append<<<1, 1, 0, apart>>>(numbers + 1, 7);
    OK(cudaStreamSynchronize(apart));
    float milliseconds = 0;
    CHECK(numbers[1] == 7 && numbers[0] <= 6 && cudaStreamQuery(behind) == cudaErrorNotReady);
    CHECK(cudaEventQuery(end) == cudaErrorNotReady);
    CHECK(cudaEventElapsedTime(&milliseconds, start, end) == cudaErrorNotReady);
    OK(cudaGetLastError());

    // The work goes on though the host makes no further call.
    static std::atomic<int> told{-1};
    const auto tell = [](cudaStream_t, cudaError_t, void*) { told = cudaDeviceSynchronize(); };
    OK(cudaStreamAddCallback(behind, tell, nullptr, 0));
    is_open = true;
    while (told < 0) std::this_thread::yield();
    CHECK(told == cudaErrorNotPermitted && numbers[0] == 612 && numbers[2] == 5);
    OK(cudaEventElapsedTime(&milliseconds, start, end));
    CHECK(milliseconds > 0);
}

// A blocking stream waits for the legacy one, and a graph for its own last launch.
void check_implicit_order() {
    cudaStream_t blocking = nullptr;
    cudaStream_t apart = nullptr;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    int* numbers = managed<int>(2);
    OK(cudaStreamCreate(&blocking));
    OK(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
    OK(cudaStreamBeginCapture(apart, cudaStreamCaptureModeGlobal));
    append<<<1, 1, 0, apart>>>(numbers + 1, 4);
    OK(cudaStreamEndCapture(apart, &graph));
    OK(cudaGraphInstantiateWithFlags(&executable, graph, 0));

    is_open = false;
    OK(cudaLaunchHostFunc(cudaStreamLegacy, wait_until_open, nullptr));
    append<<<1, 1, 0, blocking>>>(numbers, 1);
    append<<<1, 1, 0, apart>>>(numbers, 2);
    OK(cudaStreamSynchronize(apart));
    OK(cudaGraphLaunch(executable, blocking));
    OK(cudaGraphLaunch(executable, apart));
    CHECK(cudaStreamQuery(apart) == cudaErrorNotReady);
    is_open = true;
    OK(cudaDeviceSynchronize());
    CHECK(numbers[0] == 21 && numbers[1] == 44);
}

void check_atomics_against_the_host() {
    unsigned* total = managed<unsigned>(1);
    unsigned own = 0;
    std::atomic<bool> is_done{false};
    std::thread host([&] {
        for (; !is_done; ++own) __atomic_fetch_add(total, 1, __ATOMIC_SEQ_CST);
    });
    count<<<32, 256>>>(total);
    OK(cudaDeviceSynchronize());
    is_done = true;
    host.join();
    CHECK(*total == own + 32 * 256 * 100);
}

size_t attribute(cudaMemPool_t pool, cudaMemPoolAttr which) {
    size_t value = 0;
    OK(cudaMemPoolGetAttribute(pool, which, &value));
    return value;
}

void check_pools() {
    cudaMemPool_t usual = nullptr;
    cudaMemPool_t small = nullptr;
    cudaMemPoolProps properties{
        cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}};
    properties.maxSize = 1000;
    size_t number = 77;
    void* first = nullptr;
    void* second = nullptr;
    OK(cudaDeviceGetDefaultMemPool(&usual, 0));
    OK(cudaMemPoolSetAttribute(usual, cudaMemPoolAttrReleaseThreshold, &number));
    CHECK(attribute(usual, cudaMemPoolAttrReleaseThreshold) == 77);
    CHECK(attribute(usual, cudaMemPoolReuseAllowOpportunistic) == 1);
    OK(cudaMemPoolCreate(&small, &properties));
    OK(cudaDeviceSetMemPool(0, small));
    OK(cudaMallocAsync(&first, 600, nullptr));
    FAILS(cudaMallocAsync(&second, 600, nullptr), cudaErrorMemoryAllocation);
    OK(cudaMallocFromPoolAsync(&second, 300, usual, nullptr));
    OK(cudaFreeAsync(first, nullptr));
    FAILS(cudaFreeAsync(first, nullptr), cudaErrorInvalidValue);
    CHECK(attribute(small, cudaMemPoolAttrUsedMemCurrent) == 0 &&
          attribute(small, cudaMemPoolAttrUsedMemHigh) == 600);
    CHECK(attribute(usual, cudaMemPoolAttrUsedMemCurrent) == 300);
    FAILS(cudaMemPoolSetAttribute(small, cudaMemPoolAttrUsedMemHigh, &number), cudaErrorInvalidValue);
    OK(cudaMemPoolSetAttribute(small, cudaMemPoolAttrUsedMemHigh, &(number = 0)));
    CHECK(attribute(small, cudaMemPoolAttrUsedMemHigh) == 0);
    FAILS(cudaMemPoolDestroy(usual), cudaErrorInvalidValue);
    OK(cudaMemPoolDestroy(small));
    OK(cudaDeviceGetMemPool(&small, 0));
    CHECK(small == usual);
    OK(cudaFree(second));

    // Together these are twice all the addresses that there are.
    for (int round = 0; round < 2048; ++round) {
        OK(cudaMalloc(&first, 16UL << 30U));
        OK(cudaFree(first));
    }
}

void check_volumes() {
    char text[] = "abcdefghijkl";
    cudaPitchedPtr volume{};
    OK(cudaMalloc3D(&volume, {4, 3, 3}));
    OK(cudaMemset3D(volume, '.', {4, 3, 3}));
    OK(cudaMemset3D(volume, 0, {1, 1, 3}));
    cudaMemcpy3DParms copy{nullptr,   {1, 0, 0}, {text, 3, 3, 2}, nullptr,
                           {2, 1, 1}, volume,    {2, 2, 2},       cudaMemcpyHostToDevice};
    OK(cudaMemcpy3D(&copy));
    copy.dstPos.z = 2;
    FAILS(cudaMemcpy3D(&copy), cudaErrorInvalidValue);
    copy.dstPos = {0, 2, 0};
    FAILS(cudaMemcpy3D(&copy), cudaErrorInvalidValue);
    char all[36];
    copy = {nullptr, {}, volume, nullptr, {}, {all, 4, 4, 3}, {4, 3, 3}, cudaMemcpyDefault};
    OK(cudaMemcpy3DAsync(&copy));
    CHECK(std::memcmp(all, "\0...........\0.....bc..ef\0.....hi..kl", sizeof all) == 0);
    copy.dstPtr.pitch = 3;
    FAILS(cudaMemcpy3D(&copy), cudaErrorInvalidPitchValue);
}

void check_properties() {
    cudaDeviceProp p{};
    OK(cudaGetDeviceProperties(&p, 0));
    const auto same = [](size_t value, cudaDeviceAttr which) {
        int other = 0;
        return cudaDeviceGetAttribute(&other, which, 0) == cudaSuccess && value > 0 && value == size_t(other);
    };
    CHECK(same(p.concurrentKernels, cudaDevAttrConcurrentKernels));
    CHECK(same(p.texturePitchAlignment, cudaDevAttrTexturePitchAlignment));
    CHECK(same(p.surfaceAlignment, cudaDevAttrSurfaceAlignment));
    CHECK(same(p.memoryPoolsSupported, cudaDevAttrMemoryPoolsSupported));
    CHECK(same(p.streamPrioritiesSupported, cudaDevAttrStreamPrioritiesSupported));
    CHECK(same(p.maxTexture1D, cudaDevAttrMaxTexture1DWidth) && same(p.pciBusID, cudaDevAttrPciBusId));
    CHECK(same(p.maxTexture2DLinear[2], cudaDevAttrMaxTexture2DLinearPitch));
    CHECK(same(p.maxTexture2DLayered[2], cudaDevAttrMaxTexture2DLayeredLayers));
    CHECK(same(p.maxSurface2D[1], cudaDevAttrMaxSurface2DHeight));
    CHECK(same(p.maxSurfaceCubemapLayered[1], cudaDevAttrMaxSurfaceCubemapLayeredLayers));

    int least = 1;
    int greatest = 1;
    int priority = 1;
    cudaStream_t stream = nullptr;
    OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    OK(cudaStreamCreateWithPriority(&stream, 0, -100));
    OK(cudaStreamGetPriority(stream, &priority));
    CHECK(least == 0 && greatest < 0 && priority == greatest);
}

int main(int argc, char** argv) {
    if (argc > 1) {
        int* result = managed<int>(1);
        OK(cudaDeviceSetLimit(cudaLimitStackSize, std::stoul(argv[1])));
        recurse<<<1, 1>>>(result, 100);
        CHECK(cudaDeviceSynchronize() == cudaSuccess && *result == 5050);
        return verdict();
    }
    check_host_functions();
    check_implicit_order();
    check_atomics_against_the_host();
    check_pools();
    check_volumes();
    check_properties();
    FAILS(cudaDeviceSetLimit(cudaLimitStackSize, 1U << 20U), cudaErrorInvalidValue);
    return verdict();
}
