// Transposes a matrix through a tile in shared memory. The read of the tile has a bank conflict, which
// docs/tutorials/conflict.md finds and fixes.
#include <cstdio>

__global__ void transpose(float* out, const float* in, int n) {
    __shared__ float tile[32][32];
    const int x = threadIdx.x;
    const int y = threadIdx.y;
    tile[y][x] = in[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + x];
    __syncthreads();
    out[(blockIdx.x * 32 + y) * n + blockIdx.y * 32 + x] = tile[x][y];
}

int main() {
    const int n = 1024;
    float* in;
    float* out;
    cudaMallocManaged(&in, n * n * sizeof(float));
    cudaMallocManaged(&out, n * n * sizeof(float));
    for (int i = 0; i < n * n; ++i) in[i] = i;

    transpose<<<dim3(n / 32, n / 32), dim3(32, 32)>>>(out, in, n);
    cudaDeviceSynchronize();

    int wrong = 0;
    for (int i = 0; i < n * n; ++i) wrong += out[i] != in[i % n * n + i / n];
    std::printf("%d wrong\n", wrong);
    cudaFree(in);
    cudaFree(out);
    return wrong != 0;
}
