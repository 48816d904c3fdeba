// Checks the runtime's calls against the CUDA Runtime API's documentation, on the a4500.
#include <cooperative_groups.h>

#include <cstring>
#include <thread>
#include <vector>

#include "tests/platform/cuda/documented/checks.cuh"

__constant__ int factors[4];
__device__ int total = 5;
__managed__ int managed_total = 7;

__global__ void scale(int* data) {
    data[threadIdx.x] *= factors[threadIdx.x % 4];
    atomicAdd(&total, 1);
    atomicAdd(&managed_total, 2);
}

struct Mixed {
    char letter;
    double value;
    short list[3];
};

__global__ void __launch_bounds__(128) unpack(char first, Mixed mixed, unsigned index, int* result) {
    __shared__ int fixed[256];
    extern __shared__ int dynamic[];
    fixed[index] = first + mixed.letter;
    dynamic[20'000] = static_cast<int>(mixed.value) + mixed.list[index];
    __syncthreads();
    *result = fixed[index + threadIdx.x] + dynamic[20'000 + threadIdx.x];
}

__global__ void idle(long long cycles) {
    for (const long long start = clock64(); clock64() - start < cycles;) continue;
}

__global__ void rotate(int* data) {
    const int next = data[(blockIdx.x + 1) % gridDim.x];
    cooperative_groups::this_grid().sync();
    data[blockIdx.x] = next;
}

int attribute(cudaDeviceAttr which) {
    int value = -1;
    OK(cudaDeviceGetAttribute(&value, which, 0));
    return value;
}

void check_device() {
    int count = 0;
    OK(cudaGetDeviceCount(&count));
    CHECK(count == 1);
    OK(cudaSetDevice(0));
    FAILS(cudaSetDevice(1), cudaErrorInvalidDevice);
    int version = 0;
    OK(cudaRuntimeGetVersion(&version));
    CHECK(version / 1000 == CUDART_VERSION / 1000);

    struct {
        cudaDeviceProp p;
        int fence = 42;
    } held;
    const cudaDeviceProp& p = held.p;
    OK(cudaGetDeviceProperties(&held.p, 0));
    CHECK(held.fence == 42 && std::strstr(p.name, "A4500") != nullptr);
    CHECK(p.major == 8 && p.minor == 6 && p.multiProcessorCount == 56 && p.warpSize == 32);
    CHECK(p.sharedMemPerBlock == 49'152 && p.reservedSharedMemPerBlock == 1024 &&
          p.totalGlobalMem > 16UL << 30U);
    CHECK(attribute(cudaDevAttrClockRate) == 1'050'000 && attribute(cudaDevAttrClusterLaunch) == 0);
    const auto same = [](auto value, cudaDeviceAttr which) {
        return value > 0 && static_cast<int>(value) == attribute(which);
    };
    CHECK(same(p.major, cudaDevAttrComputeCapabilityMajor) &&
          same(p.minor, cudaDevAttrComputeCapabilityMinor));
    CHECK(same(p.regsPerBlock, cudaDevAttrMaxRegistersPerBlock) && same(p.memPitch, cudaDevAttrMaxPitch));
    CHECK(same(p.maxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock) &&
          same(p.maxThreadsDim[2], cudaDevAttrMaxBlockDimZ));
    CHECK(same(p.maxGridSize[0], cudaDevAttrMaxGridDimX) && same(p.maxGridSize[2], cudaDevAttrMaxGridDimZ));
    CHECK(same(p.totalConstMem, cudaDevAttrTotalConstantMemory) &&
          same(p.l2CacheSize, cudaDevAttrL2CacheSize));
    CHECK(same(p.canMapHostMemory, cudaDevAttrCanMapHostMemory) &&
          same(p.managedMemory, cudaDevAttrManagedMemory));
    CHECK(same(p.asyncEngineCount, cudaDevAttrAsyncEngineCount) &&
          same(p.unifiedAddressing, cudaDevAttrUnifiedAddressing));
    CHECK(same(p.memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth) &&
          same(p.cooperativeLaunch, cudaDevAttrCooperativeLaunch));
    CHECK(same(p.maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor));
    CHECK(same(p.sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor));
    CHECK(same(p.regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor));
    CHECK(same(p.sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin));
    CHECK(same(p.maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor));
#if CUDART_VERSION < 13000
    CHECK(same(p.clockRate, cudaDevAttrClockRate) && same(p.memoryClockRate, cudaDevAttrMemoryClockRate));
#endif
}

cudaMemoryType type_of(const void* pointer) {
    cudaPointerAttributes attributes{};
    OK(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type;
}

void check_memory() {
    size_t before = 0;
    size_t after = 0;
    size_t all = 0;
    int* device = nullptr;
    int* pinned = nullptr;
    int* managed = nullptr;
    std::vector<int> host{1, 2, 3, 4};
    OK(cudaMemGetInfo(&before, &all));
    OK(cudaMalloc(&device, 16));
    OK(cudaMallocHost(&pinned, 16));
    OK(cudaMallocManaged(&managed, 16));
    OK(cudaMemGetInfo(&after, &all));
    CHECK(after < before && reinterpret_cast<size_t>(device) % 256 == 0);
    CHECK(type_of(device + 1) == cudaMemoryTypeDevice && type_of(pinned) == cudaMemoryTypeHost);
    CHECK(type_of(managed) == cudaMemoryTypeManaged && type_of(host.data()) == cudaMemoryTypeUnregistered);

    OK(cudaMemcpyToSymbol(factors, host.data(), 16));
    OK(cudaMemcpy(device, host.data(), 16, cudaMemcpyHostToDevice));
    scale<<<1, 4>>>(device);
    OK(cudaMemcpy(pinned, device, 16, cudaMemcpyDefault));
    scale<<<1, 4>>>(pinned);
    OK(cudaMemcpy(managed, pinned, 16, cudaMemcpyDefault));
    managed[0] = 9;
    scale<<<1, 4>>>(managed);
    OK(cudaMemcpyFromSymbol(host.data(), total, sizeof(int)));
    CHECK(pinned[3] == 64 && managed[0] == 9 && managed[3] == 256 && host[0] == 17 && managed_total == 31);
    const int third = 7;
    int tail[3] = {};
    OK(cudaMemcpyToSymbol(factors, &third, sizeof third, 8));
    OK(cudaMemcpyFromSymbol(tail, factors, sizeof tail, 4));
    CHECK(tail[0] == 2 && tail[1] == 7 && tail[2] == 4);
    OK(cudaMemcpyToSymbol(factors, &host[2], sizeof(int), 8));
    OK(cudaGetSymbolSize(&all, factors));
    CHECK(all == 16);

    FAILS(cudaMemcpyToSymbol(factors, host.data(), 8, 12), cudaErrorInvalidValue);
    FAILS(cudaMemcpyToSymbol(failures, host.data(), 4), cudaErrorInvalidSymbol);
    FAILS(cudaMemcpy(device + 1, host.data(), 16, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
    FAILS(cudaMemcpy(host.data(), device, 16, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
    FAILS(cudaMemcpy(device, host.data(), 16, static_cast<cudaMemcpyKind>(7)),
          cudaErrorInvalidMemcpyDirection);
    FAILS(cudaMemset(host.data(), 0, 4), cudaErrorInvalidValue);
    FAILS(cudaFree(device + 1), cudaErrorInvalidValue);
    FAILS(cudaFree(pinned), cudaErrorInvalidValue);
    OK(cudaHostRegister(host.data(), 16, 0));
    FAILS(cudaHostRegister(host.data() + 1, 4, 0), cudaErrorHostMemoryAlreadyRegistered);
    OK(cudaHostUnregister(host.data()));
    OK(cudaFree(device));
    OK(cudaFreeHost(pinned));
    OK(cudaFree(managed));
    OK(cudaFree(nullptr));
    FAILS(cudaFree(device), cudaErrorInvalidValue);
    FAILS(cudaMemcpy(host.data(), device, 4, cudaMemcpyDefault), cudaErrorInvalidValue);
    FAILS(cudaMalloc(&device, 1UL << 40U), cudaErrorMemoryAllocation);
    FAILS(cudaMallocPitch(nullptr, &all, 1024, 4096), cudaErrorInvalidValue);
    OK(cudaMemGetInfo(&after, &all));
    CHECK(after == before);
}

void check_rows() {
    char* rows = nullptr;
    size_t pitch = 0;
    std::vector<char> text(7);
    OK(cudaMallocPitch(&rows, &pitch, 3, 2));
    OK(cudaMemcpy2D(rows, pitch, "abc-def", 4, 3, 2, cudaMemcpyHostToDevice));
    OK(cudaMemset2D(rows + 1, pitch, 'x', 1, 2));
    OK(cudaMemcpy2D(text.data(), 3, rows, pitch, 3, 2, cudaMemcpyDeviceToHost));
    CHECK(pitch % 256 == 0 && std::strcmp(text.data(), "axcdxf") == 0);
    FAILS(cudaMemcpy2D(text.data(), 2, rows, pitch, 3, 2, cudaMemcpyDeviceToHost),
          cudaErrorInvalidPitchValue);
    FAILS(cudaMemset2D(rows, pitch, 0, 3, 3), cudaErrorInvalidValue);
}

void check_kernels() {
    constexpr int shared_bytes = 90'000;
    int* data = nullptr;
    OK(cudaMallocManaged(&data, 400));
    cudaFuncAttributes attributes{};
    OK(cudaFuncGetAttributes(&attributes, unpack));
    CHECK(attributes.sharedSizeBytes == 1024 && attributes.maxThreadsPerBlock == 128 &&
          attributes.numRegs > 0);
    CHECK(attributes.maxDynamicSharedSizeBytes == 48'128 && attributes.binaryVersion == 86);
    const Mixed mixed{20, 300.5, {0, 0, 4000}};
    unpack<<<1, 1, shared_bytes>>>(1, mixed, 2, data);
    CHECK(cudaPeekAtLastError() == cudaErrorInvalidValue);
    std::thread([] { OK(cudaGetLastError()); }).join();
    CHECK(cudaGetLastError() == cudaErrorInvalidValue && cudaGetLastError() == cudaSuccess);
    FAILS(cudaFuncSetAttribute(unpack, cudaFuncAttributeMaxDynamicSharedMemorySize, 200'000),
          cudaErrorInvalidValue);
    OK(cudaFuncSetAttribute(unpack, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
    cudaLaunchConfig_t config{{1}, {1}, shared_bytes};
    OK(cudaLaunchKernelEx(&config, unpack, char{1}, mixed, 2U, data));
    OK(cudaDeviceSynchronize());
    CHECK(data[0] == 4321);

    int blocks = 0;
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, unpack, 128, 30'000));
    CHECK(blocks == 3);
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, scale, 256, 0));
    CHECK(blocks == 6);

    for (int i = 0; i < 100; ++i) data[i] = i;
    void* argument = &data;
    OK(cudaLaunchCooperativeKernel(rotate, 100, 1, &argument));
    OK(cudaDeviceSynchronize());
    for (int i = 0; i < 100; ++i) CHECK(data[i] == (i + 1) % 100);

    long long no_cycles = 0;
    argument = &no_cycles;
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, idle, 1, 0));
    const int resident = blocks * attribute(cudaDevAttrMultiProcessorCount);
    OK(cudaLaunchCooperativeKernel(idle, resident, 1, &argument));
    FAILS(cudaLaunchCooperativeKernel(idle, resident + 1, 1, &argument), cudaErrorCooperativeLaunchTooLarge);
}

/// Of a kernel of a tenth of a millisecond, and a copy that takes about as long.
float milliseconds_in(cudaStream_t kernels, cudaStream_t copies, bool copy_waits = false) {
    constexpr size_t bytes = 2'500'000;
    void* device = nullptr;
    void* pinned = nullptr;
    cudaEvent_t start = nullptr;
    cudaEvent_t end = nullptr;
    float milliseconds = 0;
    OK(cudaMalloc(&device, bytes));
    OK(cudaMallocHost(&pinned, bytes));
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&end));
    OK(cudaEventRecord(start));
    FAILS(cudaEventElapsedTime(&milliseconds, start, end), cudaErrorInvalidResourceHandle);
    idle<<<1, 1, 0, kernels>>>(105'000);
    OK(cudaEventRecord(end, kernels));
    if (copy_waits) OK(cudaStreamWaitEvent(copies, end));
    OK(cudaMemcpyAsync(device, pinned, bytes, cudaMemcpyHostToDevice, copies));
    OK(cudaEventRecord(end));
    OK(cudaEventSynchronize(end));
    OK(cudaEventElapsedTime(&milliseconds, start, end));
    OK(cudaEventDestroy(end));
    FAILS(cudaEventQuery(end), cudaErrorInvalidResourceHandle);
    return milliseconds;
}

void check_time() {
    cudaStream_t first = nullptr;
    cudaStream_t second = nullptr;
    OK(cudaStreamCreate(&first));
    OK(cudaStreamCreate(&second));
    const auto near = [](float value, float expected) { return value > expected && value < 1.1F * expected; };
    CHECK(near(milliseconds_in(first, first), 0.2F));
    CHECK(near(milliseconds_in(first, second), 0.1F));
    CHECK(near(milliseconds_in(first, second, true), 0.2F));
    CHECK(near(milliseconds_in(first, nullptr), 0.2F));
    bool called = false;
    OK(cudaLaunchHostFunc(
        first, [](void* flag) { *static_cast<bool*>(flag) = true; }, &called));
    OK(cudaStreamSynchronize(first));
    CHECK(called);
    OK(cudaStreamDestroy(first));
    FAILS(cudaStreamQuery(first), cudaErrorInvalidResourceHandle);
}

int main() {
    check_device();
    check_memory();
    check_rows();
    check_kernels();
    check_time();
    return verdict();
}
