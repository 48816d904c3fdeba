// Kernels with bank conflicts, whose source the test rewrites as the report advises. No two arrays have one
// name. The program prints a checksum of each kernel's results, which a fix must leave as it is.
#include <cuda_fp16.h>
#include <mma.h>

#include <cstdio>

// Functions go here.

constexpr int words = 16384;
constexpr int side = 32;
#define DEPTH (side / 2)

__global__ void transpose(float* out, const float* in) {
    __shared__ float tile[side][side];
    const int start = blockIdx.x * side * side;
    for (int y = threadIdx.y; y < side; y += 8) tile[y][threadIdx.x] = in[start + y * side + threadIdx.x];
    __syncthreads();
    for (int y = threadIdx.y; y < side; y += 8) out[start + y * side + threadIdx.x] = tile[threadIdx.x][y];
}

template <typename T, int N>
__global__ void transpose_any(float* out, const float* in) {
    __shared__ T square[N][N];
    square[threadIdx.y][threadIdx.x] = in[threadIdx.y * N + threadIdx.x];
    __syncthreads();
    out[threadIdx.y * N + threadIdx.x] = square[threadIdx.x][threadIdx.y];
}

// The antidiagonals have no conflict, and would have the worst with the usual one element more.
__global__ void antidiagonals(float* out, const float* in) {
    __shared__ int board[side][side];
    const int x = threadIdx.x, y = threadIdx.y;
    board[y][x] = in[y * side + x];
    __syncthreads();
    const int down = board[x][y];
    const int across = board[x][(side + y - x) % side];
    out[y * side + x] = down + 2 * across;
}

__global__ void wide_rows(float* out, const float* in) {
    __shared__ __align__(16) float quads[64][side];
    const int t = threadIdx.x;
    for (int k = 0; k < side; k += 4)
        reinterpret_cast<float4&>(quads[t][k]) = reinterpret_cast<const float4&>(in[t * side + k]);
    __syncthreads();
    for (int row = 0; row < 64; row += 2) out[row * side + t] = quads[row + t / side][t % side];
}

// The compiler fuses each four of a row's loads.
__global__ void row_sums(float* out, const float* in) {
    __shared__ float rows[side][side];
    for (int row = 0; row < side; ++row) rows[row][threadIdx.x] = in[row * side + threadIdx.x];
    __syncthreads();
    float sum = 0;
#pragma unroll
    for (int k = 0; k < side; ++k) sum += rows[threadIdx.x][k];
    out[threadIdx.x] = sum;
}

__global__ void flat_row_sums(float* out, const float* in) {
    __shared__ float cells[side * DEPTH];
    for (int row = 0; row < DEPTH; ++row) cells[row * side + threadIdx.x] = in[row * side + threadIdx.x];
    __syncthreads();
    float sum = 0;
#pragma unroll
    for (int k = 0; k < DEPTH; ++k) sum += cells[threadIdx.x * DEPTH + k];
    out[threadIdx.x] = sum;
}

__global__ void two_on_a_line(float* out, const float* in) {
    __shared__ float left[side][side];
    __shared__ short right[2][side][2 * side];
    const int x = threadIdx.x, y = threadIdx.y;
    left[y][x] = in[y * side + x];
    right[y % 2][y][2 * x] = in[x * side + y];
    __syncthreads();
    out[y * side + x] = left[x][y] * right[x % 2][x][2 * y];
}

// Its lanes go through the first index too, so no swizzle by the row alone will do.
__global__ void across_planes(float* out, const float* in) {
    __shared__ float stack[8][4][side];
    const int x = threadIdx.x, y = threadIdx.y;
    stack[y % 8][y / 8][x] = in[y * side + x];
    __syncthreads();
    out[y * side + x] = stack[x % 8][x / 8][y];
}

__global__ void reduce(float* out, const float* in) {
    extern __shared__ float partial[];
    partial[threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
    for (unsigned step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        const unsigned i = 2 * step * threadIdx.x;
        if (i < blockDim.x) partial[i] += partial[i + step];
    }
    if (threadIdx.x == 0) out[blockIdx.x] = partial[0];
}

// Strides of up to 1,024 words, for which one term is not enough.
__global__ void sweep_up(float* out, const float* in) {
    __shared__ float tree[4096];
    for (int i = threadIdx.x; i < 4096; i += blockDim.x) tree[i] = in[i];
    for (unsigned step = 1; step < 4096; step *= 2) {
        __syncthreads();
        for (unsigned i = 2 * step * (threadIdx.x + 1) - 1; i < 4096; i += 2 * step * blockDim.x)
            tree[i] += tree[i - step];
    }
    __syncthreads();
    for (int i = threadIdx.x; i < 4096; i += blockDim.x) out[i] = tree[i];
}

// Each thread has a row of counts, and on most devices an atomic on floats is a loop.
__global__ void count(float* out, const float* in) {
    __shared__ float counts[side][side];
    counts[threadIdx.y][threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&counts[threadIdx.x][static_cast<int>(in[threadIdx.y])], 1.0F);
    __syncthreads();
    out[threadIdx.y * side + threadIdx.x] = counts[threadIdx.y][threadIdx.x];
}

__global__ void copy_and_load_matrices(float* out, const float* in) {
    __shared__ __align__(16) half panel[64][64];
    const auto address = [](const half& element) {
        return static_cast<unsigned>(__cvta_generic_to_shared(&element));
    };
    for (int chunk = threadIdx.x; chunk < 512; chunk += blockDim.x)
        asm volatile(
            "cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address(panel[chunk / 8][chunk % 8 * 8])),
            "l"(in + 4 * chunk));
    asm volatile("cp.async.wait_all;" ::: "memory");
    __syncthreads();
    const int row = threadIdx.x / 32 * 16 + threadIdx.x % 16;
    for (int k = 0; k < 64; k += 16) {
        uint4 got;
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(got.x), "=r"(got.y), "=r"(got.z), "=r"(got.w)
                     : "r"(address(panel[row][k + threadIdx.x % 32 / 16 * 8])));
        reinterpret_cast<uint4*>(out)[k * 8 + threadIdx.x] = got;
    }
}

__global__ void multiply_fragments(float* out, const float* in) {
    using namespace nvcuda::wmma;
    __shared__ __align__(32) half factor[16][64];
    for (int i = threadIdx.x; i < 16 * 64; i += 32) factor[i / 64][i % 64] = in[i];
    __syncwarp();
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, col_major> b;
    fragment<accumulator, 16, 16, 16, float> c;
    fill_fragment(c, 0);
    load_matrix_sync(a, &factor[0][0], sizeof(*factor) / sizeof(half));
    load_matrix_sync(b, &factor[0][16], sizeof(*factor) / sizeof(half));
    mma_sync(c, a, b, c);
    store_matrix_sync(out, c, 16, mem_row_major);
}

// Two kernels have this one, and only the first has a conflict today.
__shared__ float common[side][side];

template <bool skewed>
__global__ void share(float* out, const float* in) {
    const int x = threadIdx.x, y = threadIdx.y;
    common[y][x] = in[y * side + x];
    __syncthreads();
    out[y * side + x] = common[x][skewed ? (side + y - x) % side : y];
}

// 48 KiB, which is all that a block can declare.
__global__ void fill_the_block(float* out, const float* in) {
    __shared__ float all[384][side];
    for (int row = threadIdx.y; row < 384; row += 8) all[row][threadIdx.x] = in[row * side + threadIdx.x];
    __syncthreads();
    for (int row = threadIdx.x; row < 384; row += side) out[row * 8 + threadIdx.y] = all[row][threadIdx.y];
}

__global__ void contend(float* out, const float* in) {
    __shared__ int totals[2];
    if (threadIdx.x < 2) totals[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&totals[threadIdx.x % 2], static_cast<int>(in[threadIdx.x]));
    __syncthreads();
    out[threadIdx.x] = totals[threadIdx.x % 2];
}

// More different requests than are kept.
__global__ void look_up(float* out, const float* in) {
    __shared__ float table[1024];
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) table[i] = in[i];
    __syncthreads();
    unsigned state = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int i = 0; i < 160; ++i) {
        state = (state ^ state >> 15) * 2654435761U + 1;
        sum += table[state >> 22];
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

int main() {
    float* in;
    float* out;
    cudaMallocManaged(&in, words * sizeof(float));
    cudaMallocManaged(&out, words * sizeof(float));
    for (int i = 0; i < words; ++i) in[i] = i * 7 % 29;
    const auto run = [&](auto kernel, int blocks, dim3 block, int shared_bytes = 0) {
        cudaMemset(out, 0, words * sizeof(float));
        kernel<<<blocks, block, shared_bytes>>>(out, in);
        const int status = cudaDeviceSynchronize();
        unsigned sum = 0;
        for (int i = 0; i < words; ++i) sum = sum * 31 + reinterpret_cast<unsigned*>(out)[i] % 65521;
        std::printf("%d %u\n", status, sum);
    };
    for (int i = 0; i < 6; ++i) run(transpose, 16, {side, 8});
    run(transpose_any<double, 16>, 1, {16, 16});
    run(antidiagonals, 1, {side, side});
    run(wide_rows, 1, 64);
    run(row_sums, 1, side);
    run(flat_row_sums, 1, side);
    run(two_on_a_line, 1, {side, side});
    run(across_planes, 1, {side, side});
    run(reduce, 4, 512, 2048 /* more for partial */);
    run(sweep_up, 1, 256);
    run(count, 1, {side, side});
    run(copy_and_load_matrices, 1, 128);
    run(multiply_fragments, 1, 32);
    run(share<false>, 1, {side, side});
    run(share<true>, 1, {side, side});
    run(fill_the_block, 1, {side, 8});
    run(contend, 1, 64);
    run(look_up, 8, 256);
}
