// Launches that repeat, in the ways that the first argument names. It prints what they computed.
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <thread>
#include <vector>

constexpr int words = 4096;
constexpr int threads = 128;
constexpr size_t bytes = words * sizeof(int);

__constant__ int bias;
__device__ int device_variable[words];
__managed__ int managed_variable[words];

// Its conflicts depend on what it reads, so the report shows a stale input too.
__global__ void mix(int* out, const int* in) {
    __shared__ int tile[threads * 8];
    const int at = blockIdx.x * threads + threadIdx.x;
    const int slot = threadIdx.x << ((in[0] + bias) & 3);
    tile[slot] = in[at];
    __syncthreads();
    // It leaves every other word of its output alone.
    if (at % 2 == 0) out[at] = (tile[slot] + bias + 1) % 4;
}

__global__ void mix_twice(int* data) {
    __shared__ volatile int tile[threads * 2];
    tile[threadIdx.x * 2] = threadIdx.x;
    data[blockIdx.x * threads + threadIdx.x] = tile[threadIdx.x * 2];
}

__global__ void add_one(int* data, const int* rounds) {
    volatile int* const word = &data[blockIdx.x * threads + threadIdx.x];
    for (int round = 0; round < *rounds; ++round) *word = *word + 1;
}

__global__ void say(const int* data) {
    printf("kernel sees %d\n", data[0]);
}

__global__ void read_clock(long long* time) {
    *time = clock64();
}

__global__ void take_heap(void** pointer, size_t size) {
    *pointer = malloc(size);
}

__global__ void free_heap(void** pointer) {
    free(*pointer);
}

__global__ void say_shared_bytes() {
    unsigned size;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(size));
    printf("kernel has %u bytes\n", size);
}

__global__ void await_host(volatile int* flags) {
    flags[0] = 1;
    while (flags[1] == 0) continue;
    flags[0] = flags[1] = 0;
}

template <class T>
T* device_array(size_t count = words) {
    T* array = nullptr;
    cudaMalloc(&array, count * sizeof(T));
    return array;
}

template <class T>
T first_of(const T* array) {
    T value{};
    cudaMemcpy(&value, array, sizeof value, cudaMemcpyDefault);
    return value;
}

void print_sum(const int* array) {
    std::vector<int> copy(words);
    cudaMemcpy(copy.data(), array, bytes, cudaMemcpyDefault);
    unsigned sum = 0;
    for (const int word : copy) sum = 31 * sum + word;
    printf("sum %u\n", sum);
}

// Runs of equal launches between all kinds of memory, with each of the host's ways to write in between.
void shuffle(int seed) {
    std::vector<int*> arrays{
        device_array<int>(), device_array<int>(), nullptr, managed_variable, nullptr, nullptr};
    cudaGetSymbolAddress(reinterpret_cast<void**>(&arrays[2]), device_variable);
    cudaMallocManaged(&arrays[4], bytes);
    cudaHostAlloc(&arrays[5], bytes, cudaHostAllocMapped);
    constexpr size_t first_mapped = 3;
    std::minstd_rand random(seed);
    for (int run = 0; run < 40; ++run) {
        const size_t from = random() % arrays.size();
        const size_t to = (from + 1 + random() % (arrays.size() - 1)) % arrays.size();
        const size_t written = random() % 2 == 0 ? from : to;
        const unsigned way = random() % 6;
        for (int launch = 0; launch < 12; ++launch) {
            const int value = launch < 6 ? 0 : random() % 3;
            int* const word = arrays[written] + random() % 8 / 7;
            if (way == 0) cudaMemcpyToSymbol(bias, &value, sizeof value);
            if (way == 1) cudaMemset(arrays[written], value, bytes);
            if (way == 2) mix<<<words / threads, threads>>>(arrays[from], arrays[to]);
            if (way == 3 || way == 4) {
                cudaDeviceSynchronize();
                if (written >= first_mapped) *word = value;
                if (written < first_mapped) cudaMemcpy(word, &value, sizeof value, cudaMemcpyHostToDevice);
            }
            mix<<<words / threads, threads>>>(arrays[to], arrays[from]);
        }
        print_sum(arrays[to]);
    }
}

// Each round looks the same from outside: the kernel waits for the host, and puts everything back.
void hand_shake() {
    int* mapped = nullptr;
    cudaHostAlloc(&mapped, bytes, cudaHostAllocMapped);
    volatile int* const flags = mapped;
    flags[0] = flags[1] = 0;
    for (int round = 0; round < 8; ++round) {
        bool ended = false;
        bool answered = false;
        std::thread host([&] {
            while (flags[0] == 0 && !__atomic_load_n(&ended, __ATOMIC_SEQ_CST)) std::this_thread::yield();
            answered = flags[0] != 0;
            flags[1] = answered ? 1 : 0;
        });
        await_host<<<1, 1>>>(flags);
        cudaDeviceSynchronize();
        __atomic_store_n(&ended, true, __ATOMIC_SEQ_CST);
        host.join();
        puts(answered ? "answered" : "never asked");
    }
}

void have_side_effects(int* in, int* out) {
    long long* const time = device_array<long long>(1);
    void** const pointer = device_array<void*>(1);
    for (int round = 0; round < 10; ++round) {
        mix<<<words / threads, threads>>>(out, in);
        say<<<1, 1>>>(out);
        cudaMemset(time, 0, sizeof *time);
        cudaMemset(pointer, 0, sizeof *pointer);
        read_clock<<<1, 1>>>(time);
        take_heap<<<1, 1>>>(pointer, 64);
        printf("time %lld, heap %p\n", first_of(time), first_of(pointer));
    }
}

// The last round differs from the others in nothing that memory or the arguments show.
void change_unseen() {
    constexpr size_t most_of_the_heap = 5 << 20;
    void** const first = device_array<void*>(1);
    void** const second = device_array<void*>(1);
    take_heap<<<1, 1>>>(first, most_of_the_heap);
    for (int left = 9; left >= 0; --left) {
        if (left == 0) free_heap<<<1, 1>>>(first);
        take_heap<<<1, 1>>>(second, most_of_the_heap);
        say_shared_bytes<<<1, 1, left == 0 ? 64 : 32>>>();
        puts(first_of(second) == nullptr ? "no room" : "room");
    }
}

int main(int, char** arguments) {
    const std::string what = arguments[1];
    const int number = arguments[2] != nullptr ? atoi(arguments[2]) : 0;
    int* const in = device_array<int>();
    int* const out = device_array<int>();
    puts("begun");
    if (what == "shuffle") shuffle(number);
    if (what == "hand_shake") hand_shake();
    if (what == "side_effects") have_side_effects(in, out);
    if (what == "change_unseen") change_unseen();
    for (int launch = 0; what == "equal" && launch < number; ++launch)
        mix<<<words / threads, threads>>>(out, in);
    // After ten launches, each does `number` times the work.
    for (int launch = 0; what == "accumulate" && launch < 30; ++launch) {
        const int rounds = launch < 10 ? 4 : 4 * number;
        cudaMemcpy(in, &rounds, sizeof rounds, cudaMemcpyHostToDevice);
        add_one<<<words / threads, threads>>>(out, in);
    }
    // The grids tell the launches apart. With a number, the first goes out of range.
    for (int blocks = 1; what == "alternate" && blocks <= 4; ++blocks) {
        mix_twice<<<blocks, threads>>>(in + number);
        mix<<<blocks, threads>>>(out, in);
    }
    print_sum(out);
    return cudaDeviceSynchronize() == cudaSuccess ? 0 : 3;
}
