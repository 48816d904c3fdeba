// A program for gates to judge. It checks no error, and each argument is a step.
#include <unistd.h>

#include <cstdlib>
#include <cstring>

template <class Cell, unsigned stride>
__global__ void gather(Cell* data) {
    __shared__ Cell cells[1024];
    cells[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = cells[stride * threadIdx.x % 1024];
}

namespace tiles {
__global__ void scatter(int* data, unsigned stride) {
    __shared__ volatile int cells[1024];
    cells[stride * threadIdx.x] = data[0];
}

__global__ void scatter(float* data, unsigned stride) {
    __shared__ volatile float cells[1024];
    cells[stride * threadIdx.x] = data[1];
}
}  // namespace tiles

int main(int argc, char** argv) {
    void* data = nullptr;
    cudaMalloc(&data, 4096);
    cudaMemset(data, 0, 4096);
    auto* const floats = static_cast<float*>(data);
    for (int i = 1; i < argc; ++i) {
        const auto is = [&](const char* name) { return std::strcmp(argv[i], name) == 0; };
        if (is("clean")) gather<float, 1><<<1, 32>>>(floats);
        if (is("strided")) gather<float, 32><<<1, 32>>>(floats);
        if (is("wide")) gather<float, 1><<<4000, 256>>>(floats);
        if (is("overloads")) {
            tiles::scatter<<<1, 32>>>(static_cast<int*>(data), 2);
            tiles::scatter<<<1, 32>>>(floats, 4);
        }
        if (is("fault")) gather<float, 1><<<1, 32>>>(nullptr);
        if (is("too_wide")) gather<float, 32><<<1, 4096>>>(floats);
        if (is("crash")) std::abort();
        if (is("fail")) return 1;
        if (is("mark")) {
            cudaDeviceSynchronize();
            if (symlink(".", "mark") != 0) return 1;
        }
        if (is("hang")) sleep(20);
    }
}
