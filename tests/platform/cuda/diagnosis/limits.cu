// Kernels whose limits are known from how they are made. The program runs those that its arguments name.
#include <mma.h>

#include <cstdlib>
#include <cstring>

constexpr int threads = 256;
constexpr int words = 1 << 20;

__global__ void streaming(const float4* in, float4* out) {
    const int i = blockIdx.x * threads + threadIdx.x;
    out[i] = in[i];
}

// Each lane takes one word of its own sector.
__global__ void strided(const float* in, float* out) {
    const int i = blockIdx.x * threads + threadIdx.x;
    const float value = in[8 * i];  // strides
    out[i] = value;
}

template <int stride>
__global__ void banked(float* out) {
    __shared__ float tile[32 * 33];
    for (int i = threadIdx.x; i < 32 * 33; i += threads) tile[i] = i;
    __syncthreads();
    const volatile float* column = tile + threadIdx.x % 32 * stride;
    float sum = 0;
    for (int round = 0; round < (stride == 32 ? 2 : 16); ++round) {
#pragma unroll
        for (int i = 0; i < 32; ++i) sum += column[i];  // banks
    }
    out[blockIdx.x * threads + threadIdx.x] = sum;
}

// Memory is all zeros, so each step goes on by one line.
__global__ void chasing(const int* next, int* out) {
    int at = 0;
#pragma unroll 1
    for (int i = 0; i < 200; ++i) at += next[at] + 32;  // chases
    *out = at;
}

constexpr int rounds = 128;

template <class Real>
__global__ void multiplying(Real* out, Real factor) {
    Real sums[4] = {Real(threadIdx.x), 3, 5, 7};
#pragma unroll
    for (int i = 0; i < 4 * rounds; ++i) sums[i % 4] = sums[i % 4] * factor + factor;
    out[blockIdx.x * threads + threadIdx.x] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

__global__ void tensors(float* out) {
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, col_major> b;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(a, 1);
    fill_fragment(b, 1);
    fill_fragment(sum, 0);
    for (int i = 0; i < rounds; ++i) mma_sync(sum, a, b, sum);
    out[blockIdx.x * threads + threadIdx.x] = sum.x[0];
}

__global__ void tiny(int* out) {
    out[threadIdx.x] = threadIdx.x;
}

__device__ __forceinline__ int fetch(const volatile int* tile, int stride) {
    return tile[threadIdx.x * stride];  // inner
}

__device__ __forceinline__ int fetch_column(const volatile int* tile) {
    return fetch(tile, 32);  // middle
}

__global__ void inlining(int* out) {
    __shared__ int tile[1024];
    for (int i = threadIdx.x; i < 1024; i += 32) tile[i] = i;
    __syncthreads();
    const int row = fetch(tile, 1);         // row
    const int column = fetch_column(tile);  // column
    out[threadIdx.x] = row + column;
}

__device__ __noinline__ float grown(float value) {
    return value * value + 1;  // called
}

__global__ void calling(float* out, int times) {
    float value = 0;
    for (int i = 0; i < times; ++i) value = grown(value);
    out[threadIdx.x] = value;
}

int main(int count, char** names) {
    float* in;
    float* out;
    cudaMalloc(&in, 4 * words);
    cudaMalloc(&out, 4 * words);
    cudaMemset(in, 0, 4 * words);
    int multiprocessors;
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
    const int wave = 4 * multiprocessors;
    int launches = 1;
    for (char** name = names + 1; name < names + count; ++name) {
        const auto is = [&](const char* kernel) { return std::strcmp(*name, kernel) == 0; };
        if (std::atoi(*name) > 0) launches = std::atoi(*name);
        for (int i = 0; i < launches; ++i) {
            if (is("streaming")) streaming<<<words / 4 / threads, threads>>>((float4*)in, (float4*)out);
            if (is("strided")) strided<<<words / 8 / threads, threads>>>(in, out);
            if (is("conflicted")) banked<32><<<wave, threads>>>(out);
            if (is("padded")) banked<33><<<wave, threads>>>(out);
            if (is("chasing")) chasing<<<1, 32>>>((int*)in, (int*)out);
            if (is("single")) multiplying<<<4 * wave, threads>>>(out, 0.5F);
            if (is("double")) multiplying<<<wave, threads>>>((double*)out, 0.5);
            if (is("tensors")) tensors<<<wave, threads>>>(out);
            if (is("tiny")) tiny<<<1, 32>>>((int*)out);
            if (is("calling")) calling<<<1, 20>>>(out, 7);
            if (is("inlining")) inlining<<<1, 32>>>((int*)out);
        }
    }
    return cudaDeviceSynchronize();
}
