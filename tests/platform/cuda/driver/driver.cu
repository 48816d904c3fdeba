// Checks the driver's calls against cuda.h. Its first argument names a part, and its second an image.
#include <cuda.h>
#include <cudaTypedefs.h>
#include <nvrtc.h>

#include <cstring>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <thread>

#include "tests/platform/cuda/documented/checks.cuh"

#define DONE(call) CHECK((call) == CUDA_SUCCESS)
#define GIVES(call, error) CHECK((call) == CUDA_ERROR_##error)

const char* path = nullptr;

std::string file() {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
}

CUcontext start() {
    CUcontext context = nullptr;
    DONE(cuInit(0));
    DONE(cuCtxCreate(&context, nullptr, 0, 0));
    return context;
}

CUdeviceptr allocated(size_t bytes) {
    CUdeviceptr pointer = 0;
    DONE(cuMemAlloc(&pointer, bytes));
    return pointer;
}

int first_of(CUdeviceptr pointer) {
    int value = 0;
    DONE(cuMemcpyDtoH(&value, pointer, sizeof value));
    return value;
}

CUfunction function_of(CUmodule module, const char* name = "columns") {
    CUfunction function = nullptr;
    DONE(cuModuleGetFunction(&function, module, name));
    return function;
}

CUresult launch(CUfunction function, CUdeviceptr data, CUstream stream = nullptr, unsigned threads = 32) {
    char factor = 3;
    void* arguments[] = {&data, &factor};
    return cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, 0, stream, arguments, nullptr);
}

void run_columns(CUfunction function) {
    const CUdeviceptr data = allocated(128);
    DONE(cuMemsetD32(data, 2, 32));
    DONE(launch(function, data));
    CHECK(first_of(data) == 11);
}

void load() {
    start();
    CUmodule module = nullptr;
    const CUresult result = cuModuleLoadData(&module, file().data());
    if (result == CUDA_SUCCESS) return run_columns(function_of(module));
    const char* name = nullptr;
    DONE(cuGetErrorName(result, &name));
    std::puts(name);
}

void compile() {
    start();
    nvrtcProgram program = nullptr;
    const char* options[] = {"--gpu-architecture=sm_90"};
    CHECK(nvrtcCreateProgram(&program, file().c_str(), "kernels.cu", 0, nullptr, nullptr) == NVRTC_SUCCESS);
    CHECK(nvrtcCompileProgram(program, 1, options) == NVRTC_SUCCESS);
    size_t bytes = 0;
    nvrtcGetCUBINSize(program, &bytes);
    std::string cubin(bytes, 0);
    nvrtcGetCUBIN(program, cubin.data());
    nvrtcDestroyProgram(&program);
    CUmodule module = nullptr;
    DONE(cuModuleLoadData(&module, cubin.data()));
    run_columns(function_of(module));
}

void contexts() {
    CUcontext current = nullptr;
    CUdeviceptr pointer = 0;
    int number = 0;
    GIVES(cuDeviceGetCount(&number), NOT_INITIALIZED);
    DONE(cuInit(0));
    GIVES(cuDeviceGet(&number, 1), INVALID_DEVICE);
    GIVES(cuMemAlloc(&pointer, 4), INVALID_CONTEXT);
    GIVES(cuDevicePrimaryCtxRelease(0), INVALID_CONTEXT);
    char name[4];
    CHECK(cuDeviceGetName(name, sizeof name, 0) == CUDA_SUCCESS && std::strlen(name) == 3);

    const CUcontext outer = start();
    const CUdeviceptr kept = allocated(4);
    const CUcontext inner = start();
    const CUdeviceptr lost = allocated(4);
    std::thread([&] { CHECK(cuCtxGetCurrent(&current) == CUDA_SUCCESS && current == nullptr); }).join();
    CHECK(cuPointerGetAttribute(&current, CU_POINTER_ATTRIBUTE_CONTEXT, kept) == 0 && current == outer);
    CHECK(cuCtxPopCurrent(&current) == CUDA_SUCCESS && current == inner);
    DONE(cuCtxPushCurrent(inner));
    DONE(cuCtxDestroy(inner));
    CHECK(cuCtxGetCurrent(&current) == CUDA_SUCCESS && current == outer);
    GIVES(cuCtxSetCurrent(inner), INVALID_CONTEXT);
    GIVES(cuMemFree(lost), INVALID_VALUE);
    DONE(cuMemFree(kept));

    // A fault lasts as long as its context.
    CUmodule module = nullptr;
    DONE(cuModuleLoad(&module, path));
    DONE(launch(function_of(module), kept));
    GIVES(cuCtxSynchronize(), ILLEGAL_ADDRESS);
    GIVES(cuMemAlloc(&pointer, 4), ILLEGAL_ADDRESS);
    DONE(cuCtxDestroy(outer));
    DONE(cuDevicePrimaryCtxRetain(&current, 0));
    DONE(cuCtxSetCurrent(current));
    GIVES(cuModuleUnload(module), INVALID_HANDLE);
    DONE(cuModuleLoad(&module, path));
    run_columns(function_of(module));
    unsigned flags = 1;
    DONE(cuDevicePrimaryCtxRelease(0));
    CHECK(cuDevicePrimaryCtxGetState(0, &flags, &number) == CUDA_SUCCESS && flags == 0 && number == 0);
}

void modules() {
    start();
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    CUdeviceptr variable = 0;
    size_t bytes = 0, place = 0;
    int value = 0, grid = 0;
    GIVES(cuModuleLoad(&module, "nothing.ptx"), FILE_NOT_FOUND);
    GIVES(cuModuleLoadData(&module, "no PTX"), INVALID_PTX);
    // Each load has variables of its own, even at an address that was used before.
    for (int round = 0; round < 2; ++round) {
        if (round > 0) DONE(cuModuleUnload(module));
        DONE(cuModuleLoad(&module, path));
        DONE(cuModuleGetGlobal(&variable, &bytes, module, "offset"));
        CHECK(bytes == 4 && first_of(variable) == 5);
        run_columns(function_of(module));
        DONE(cuMemsetD8(variable, 0, 4));
        DONE(cuModuleGetGlobal(&variable, nullptr, module, "launches"));
        CHECK(*reinterpret_cast<int*>(variable) == 1);
    }
    GIVES(cuModuleGetFunction(&function, module, "rows"), NOT_FOUND);
    GIVES(cuModuleGetGlobal(&variable, &bytes, module, "rows"), NOT_FOUND);

    function = function_of(module);
    CHECK(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function) == 0 && value == 4096);
    CHECK(cuFuncGetParamInfo(function, 1, &place, &bytes) == CUDA_SUCCESS && place == 8 && bytes == 1);
    DONE(cuOccupancyMaxPotentialBlockSize(&grid, &value, function, nullptr, 0, 600));
    CHECK(value == 512 && grid == 4 * 132);
    DONE(cuOccupancyAvailableDynamicSMemPerBlock(&bytes, function, 8, 32));
    CHECK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&value, function, 32, bytes) == 0 && value == 8);
    CHECK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&value, function, 32, bytes + 1) == 0 && value == 7);

    struct {
        CUdeviceptr data = allocated(128);
        char factor = 7;
    } packed;
    bytes = sizeof packed;
    void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                     CU_LAUNCH_PARAM_END};
    const CUlaunchConfig config{1, 1, 1, 32, 1, 1};
    DONE(cuMemsetD32(packed.data, 2, 32));
    DONE(cuLaunchKernelEx(&config, function, nullptr, extra));
    CHECK(first_of(packed.data) == 14);
    bytes = sizeof packed.data;
    GIVES(cuLaunchKernelEx(&config, function, nullptr, extra), INVALID_VALUE);
    GIVES(launch(function, packed.data, nullptr, 2048), INVALID_VALUE);

    CUlibrary library = nullptr;
    CUkernel kernel = nullptr;
    unsigned count = 0;
    DONE(cuLibraryLoadFromFile(&library, path, nullptr, nullptr, 0, nullptr, nullptr, 0));
    CHECK(cuLibraryGetKernelCount(&count, library) == CUDA_SUCCESS && count == 2);
    DONE(cuLibraryGetKernel(&kernel, library, "columns"));
    run_columns(reinterpret_cast<CUfunction>(kernel));
    DONE(cuLibraryUnload(library));
    GIVES(launch(reinterpret_cast<CUfunction>(kernel), packed.data), INVALID_HANDLE);
}

void links() {
    const std::string head = ".version 8.0\n.target sm_75\n.address_size 64\n";
    std::string callee = head + ".visible .func (.param .b32 r) seven() { st.param.b32 [r], 7; ret; }";
    std::string caller = head + R"(.extern .func (.param .b32 r) seven();
        .visible .entry calls(.param .u64 out) { .reg .b64 d; .reg .b32 v; ld.param.u64 d, [out];
        { .param .b32 r; call (r), seven, (); ld.param.b32 v, [r]; } st.global.b32 [d], v; ret; })";
    start();
    char log[] = "stale";
    CUjit_option options[] = {CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES};
    void* values[] = {log, reinterpret_cast<void*>(sizeof log)};
    CUlinkState link = nullptr;
    DONE(cuLinkCreate(2, options, values, &link));
    for (std::string* part : {&caller, &callee})
        DONE(cuLinkAddData(link, CU_JIT_INPUT_PTX, part->data(), part->size() + 1, "", 0, nullptr, nullptr));
    void* image = nullptr;
    size_t bytes = 0;
    DONE(cuLinkComplete(link, &image, &bytes));
    const std::string copy(static_cast<char*>(image), bytes);
    DONE(cuLinkDestroy(link));
    CUmodule module = nullptr;
    DONE(cuModuleLoadData(&module, copy.data()));
    const CUdeviceptr result = allocated(4);
    DONE(launch(function_of(module, "calls"), result));
    CHECK(first_of(result) == 7 && log[0] == 0);
}

void memory() {
    start();
    CUdeviceptr pitched = 0, base = 0;
    size_t pitch = 0, bytes = 0;
    GIVES(cuMemAlloc(&base, 0), INVALID_VALUE);
    GIVES(cuMemAlloc(&base, size_t{1} << 50), OUT_OF_MEMORY);
    DONE(cuMemAllocPitch(&pitched, &pitch, 6, 4, 4));
    DONE(cuMemsetD2D16(pitched, pitch, 0x0201, 3, 4));
    DONE(cuMemsetD16(pitched + 3 * pitch + 2, 0x0403, 1));
    GIVES(cuMemsetD32(pitched + 2, 0, 1), INVALID_VALUE);
    GIVES(cuMemsetD32(pitched, 0, pitch + 1), INVALID_VALUE);
    char seen[7] = {};
    CUDA_MEMCPY2D plane{1, 2, CU_MEMORYTYPE_DEVICE, nullptr, pitched, nullptr, pitch,
                        0, 0, CU_MEMORYTYPE_HOST,   seen,    0,       nullptr, 3,
                        3, 2};
    CHECK(cuMemcpy2D(&plane) == CUDA_SUCCESS && std::strcmp(seen, "\2\1\2\2\3\4") == 0);
    CUDA_MEMCPY3D box{2, 1, 1, 0, CU_MEMORYTYPE_DEVICE, nullptr, pitched, nullptr, nullptr, pitch, 2,
                      0, 0, 0, 0, CU_MEMORYTYPE_HOST,   seen,    0,       nullptr, nullptr, 2,     1,
                      2, 1, 1};
    CHECK(cuMemcpy3D(&box) == CUDA_SUCCESS && seen[0] == 3 && seen[1] == 4);
    DONE(cuMemGetAddressRange(&base, &bytes, pitched + 9));
    CHECK(base == pitched && bytes == 4 * pitch);

    unsigned type = 9;
    CUpointer_attribute asked = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    void* answer = &type;
    const auto plain = reinterpret_cast<CUdeviceptr>(seen);
    GIVES(cuPointerGetAttribute(&base, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, plain), INVALID_VALUE);
    CHECK(cuPointerGetAttributes(1, &asked, &answer, plain) == CUDA_SUCCESS && type == 0);
    DONE(cuMemAllocManaged(&base, 8, CU_MEM_ATTACH_GLOBAL));
    CHECK(cuPointerGetAttribute(&type, asked, base) == CUDA_SUCCESS && type == CU_MEMORYTYPE_DEVICE);
    CHECK(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_IS_MANAGED, base) == CUDA_SUCCESS && type == 1);

    CUtensorMap map;
    const cuuint64_t sizes[] = {64, 4}, stride = pitch;
    const auto encode = [&](cuuint32_t width, CUtensorMapSwizzle swizzle, unsigned offset = 0) {
        const cuuint32_t tile[] = {width, 4}, steps[] = {1, 1};
        return cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2,
                                      reinterpret_cast<void*>(pitched + offset), sizes, &stride, tile, steps,
                                      {}, swizzle, {}, {});
    };
    DONE(encode(64, CU_TENSOR_MAP_SWIZZLE_128B));
    GIVES(encode(64, CU_TENSOR_MAP_SWIZZLE_64B), INVALID_VALUE);
    GIVES(encode(4, CU_TENSOR_MAP_SWIZZLE_NONE), INVALID_VALUE);
    GIVES(encode(264, CU_TENSOR_MAP_SWIZZLE_NONE), INVALID_VALUE);
    GIVES(encode(64, CU_TENSOR_MAP_SWIZZLE_NONE, 8), INVALID_VALUE);
}

void streams() {
    start();
    CUmodule module = nullptr;
    CUstream stream = nullptr;
    CUevent before = nullptr, after = nullptr;
    CUgraph graph = nullptr;
    CUgraphExec executable = nullptr;
    CUdeviceptr data = 0;
    int calls = 0;
    float milliseconds = 0;
    DONE(cuModuleLoad(&module, path));
    DONE(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    for (CUevent* event : {&before, &after}) DONE(cuEventCreate(event, 0));
    DONE(cuMemAllocAsync(&data, 128, stream));
    CUmemoryPool pool = nullptr;
    cuuint64_t used = 0;
    DONE(cuDeviceGetDefaultMemPool(&pool, 0));
    CHECK(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used) == CUDA_SUCCESS &&
          used == 128);
    DONE(cuMemsetD32Async(data, 2, 32, stream));
    DONE(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    DONE(launch(function_of(module), data, stream));
    DONE(cuLaunchHostFunc(
        stream, [](void* count) { ++*static_cast<int*>(count); }, &calls));
    DONE(cuStreamEndCapture(stream, &graph));
    DONE(cuGraphInstantiate(&executable, graph, 0));
    DONE(cuEventRecord(before, stream));
    for (int round = 0; round < 2; ++round) DONE(cuGraphLaunch(executable, stream));
    DONE(cuEventRecord(after, stream));
    DONE(cuEventSynchronize(after));
    CHECK(cuEventElapsedTime(&milliseconds, before, after) == CUDA_SUCCESS && milliseconds > 0);
    CHECK(calls == 2 && first_of(data) == 38);
    DONE(cuModuleUnload(module));
    DONE(cuModuleLoad(&module, path));
    GIVES(cuGraphLaunch(executable, stream), INVALID_HANDLE);
    DONE(cuStreamSynchronize(stream));
    CHECK(calls == 2 && first_of(data) == 38);
    DONE(cuStreamDestroy(stream));
    GIVES(cuStreamQuery(stream), INVALID_HANDLE);
}

void entries() {
    CUdriverProcAddressQueryResult outcome{};
    const auto address = [&](const char* name, int version) {
        void* function = &outcome;
        DONE(cuGetProcAddress(name, &function, version, 0, &outcome));
        return function;
    };
    CHECK(address("cuMemAlloc", CUDA_VERSION) == reinterpret_cast<void*>(cuMemAlloc) &&
          outcome == CU_GET_PROC_ADDRESS_SUCCESS);
    CHECK(address("cuCtxCreate", CUDA_VERSION) == reinterpret_cast<void*>(cuCtxCreate));
    CHECK(address("cuNothing", CUDA_VERSION) == nullptr && outcome == CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
    CHECK(address("cuserid", CUDA_VERSION) == nullptr);
    CUcontext context = nullptr;
    unsigned flags = 0;
    DONE(cuInit(0));
    DONE(reinterpret_cast<PFN_cuCtxCreate_v3020>(address("cuCtxCreate", 11'000))(&context, 4, 0));
    CHECK(cuCtxGetFlags(&flags) == CUDA_SUCCESS && flags == 4);
}

__global__ void fill(int* data) {
    data[threadIdx.x] = 2;
}

/// The runtime starts the driver, and each takes the other's pointers, streams and kernels.
void mixed() {
    int* data = nullptr;
    cudaStream_t stream = nullptr;
    cudaFunction_t filling = nullptr;
    CUmodule module = nullptr;
    void* function = nullptr;
    OK(cudaMalloc(&data, 128));
    OK(cudaStreamCreate(&stream));
    OK(cudaGetFuncBySymbol(&filling, reinterpret_cast<void*>(fill)));
    DONE(cuModuleLoad(&module, path));
    DONE(launch(filling, reinterpret_cast<CUdeviceptr>(data), stream));
    DONE(launch(function_of(module), reinterpret_cast<CUdeviceptr>(data), stream));
    CHECK(first_of(reinterpret_cast<CUdeviceptr>(data)) == 11);
    OK(cudaGetDriverEntryPointByVersion("cuMemFree", &function, 12'000, cudaEnableDefault));
    CHECK(function == reinterpret_cast<void*>(cuMemFree));

    cudaDeviceProp properties{};
    CUuuid uuid{};
    const char* text = nullptr;
    OK(cudaGetDeviceProperties(&properties, 0));
    DONE(cuDeviceGetUuid(&uuid, 0));
    CHECK(std::memcmp(&uuid, &properties.uuid, sizeof uuid) == 0);
    DONE(cuGetErrorString(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, &text));
    CHECK(std::strcmp(text, cudaGetErrorString(cudaErrorStreamCaptureInvalidated)) == 0);
    CHECK(std::strcmp(cudaGetErrorName(cudaErrorNotSupported), "cudaErrorNotSupported") == 0);
    GIVES(cuGetErrorName(static_cast<CUresult>(cudaErrorInvalidPitchValue), &text), INVALID_VALUE);
}

void unsupported() {
    start();
    CUipcMemHandle handle;
    cuIpcGetMemHandle(&handle, allocated(4));
}

int main(int /*count*/, char** arguments) {
    path = arguments[2];
    const std::map<std::string, void (*)()> parts{
        {"load", load},   {"compile", compile},        {"contexts", contexts}, {"modules", modules},
        {"links", links}, {"memory", memory},          {"streams", streams},   {"entries", entries},
        {"mixed", mixed}, {"unsupported", unsupported}};
    parts.at(arguments[1])();
    return verdict();
}
