// Runs the case that its argument names. All but "sound" have something for the sanitizer to find.
#include <string>

#ifdef WITH_BLAS
#include <cublas_v2.h>
#endif

constexpr int count = 128;
constexpr int bytes = count * sizeof(int);

__device__ int table[count];

__global__ void reverse(int* values) {
    __shared__ int tile[count];
    tile[threadIdx.x] = values[threadIdx.x];              // store
    values[threadIdx.x] = tile[count - 1 - threadIdx.x];  // load
}

__global__ void find_roots(int* roots) {
    volatile __shared__ int parents[count];
    parents[threadIdx.x] = threadIdx.x / 2;
    int node = count - 1 - threadIdx.x;
    while (parents[node] != node) node = parents[node];
    roots[threadIdx.x] = node;
}

__global__ void spill(int* values, int shift) {
    __shared__ int first[count];
    __shared__ int second[count];
    first[threadIdx.x] = second[threadIdx.x] = 1;
    __syncthreads();
    values[threadIdx.x] = second[threadIdx.x / 2] + first[threadIdx.x + shift];  // overrun
}

__global__ void copy(int* to, const int* from) {
    to[threadIdx.x] = from[threadIdx.x];  // copy
}

__global__ void hoard(int** kept, bool frees) {
    *kept = static_cast<int*>(malloc(24));  // malloc
    if (frees) free(*kept);
}

int* fresh() {
    int* values = nullptr;
    cudaMalloc(&values, bytes);
    return values;
}

/// Each way of writing device memory, and then a kernel that reads all of it.
void write_in_every_way(int* target, int* zeros) {
    const auto read_and_free = [&](int* values) {
        copy<<<1, count>>>(target, values);
        cudaFree(values);
    };
    const int host[count] = {};
    int* values = fresh();
    cudaMemcpy(values, host, bytes / 4, cudaMemcpyHostToDevice);
    cudaMemcpyAsync(values + count / 4, zeros, bytes / 4, cudaMemcpyDeviceToDevice);
    cudaMemset2D(values + count / 2, 32, 0, 16, bytes / 64);
    cudaMemcpy2D(values + count / 2 + 4, 32, host, 16, 16, bytes / 64, cudaMemcpyHostToDevice);
    read_and_free(values);

    cudaMallocManaged(&values, bytes);
    for (int i = 0; i < count; ++i) values[i] = i;
    read_and_free(values);

    cudaMallocHost(&values, bytes);
    for (int i = 0; i < count; ++i) values[i] = i;
    copy<<<1, count>>>(target, values);
    cudaFreeHost(values);

    cudaGetSymbolAddress(reinterpret_cast<void**>(&values), table);
    copy<<<1, count>>>(target, values);

    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t work;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMallocAsync(&values, bytes, stream);
    cudaMemsetAsync(values, 1, bytes, stream);
    copy<<<1, count, 0, stream>>>(target, values);
    cudaFreeAsync(values, stream);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&work, graph);
    cudaGraphLaunch(work, stream);

#ifdef WITH_BLAS
    cublasHandle_t blas;
    cublasCreate(&blas);
    const float scales[] = {1, 0};
    const auto* const factor = reinterpret_cast<float*>(zeros);
    values = fresh();
    cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 16, count / 16, 2, &scales[0], factor, 16, factor, 2,
                &scales[1], reinterpret_cast<float*>(values), 16);
    read_and_free(values);
#endif

    values = fresh();
    for (int i = 0; i < 5; ++i) copy<<<1, count>>>(values, zeros);
    read_and_free(values);
}

int main(int /*argc*/, char** argv) {
    const std::string name = argv[1];
    int* const zeros = fresh();
    int* const target = fresh();
    int* const half = fresh();
    cudaMemset(zeros, 0, bytes);
    cudaMemset(half, 0, bytes / 2);
    if (name == "sound") write_in_every_way(target, zeros);
    for (int i = 0; i < 5 && name == "race"; ++i) reverse<<<3, count>>>(zeros);
    if (name == "walk") find_roots<<<1, count>>>(target);
    if (name == "overrun") spill<<<1, count>>>(target, 1);
    if (name == "unwritten") copy<<<1, count>>>(target, half);
    if (name == "copied") {
        // The last launch equals the others in all but what has been written.
        for (int i = 0; i < 5; ++i) copy<<<1, count>>>(target, zeros);
        cudaMemcpy(zeros, half, bytes, cudaMemcpyDeviceToDevice);
        copy<<<1, count>>>(target, zeros);
    }
    hoard<<<1, 1>>>(reinterpret_cast<int**>(target), name != "leak");
    cudaFree(half);
    if (name == "freed") copy<<<1, count>>>(target, half);
    if (name == "leak" || name == "reset") return name == "reset" ? cudaDeviceReset() : cudaSuccess;
    cudaFree(zeros);
    cudaFree(target);
}
