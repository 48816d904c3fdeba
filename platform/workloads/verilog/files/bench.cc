// Clocks the RTL: bench CYCLES FOLDER...
//
// Standard input is a file of rows: the inputs before the first cycle, and then those of each cycle. A row of
// outputs is appended for each cycle. Memory files are looked for in the working folder and the FOLDERs.
#include <sys/mman.h>
#include <unistd.h>

#define VL_INCLUDE_OPT include
#include "model/all_parts.h"

static char** folders;

extern "C" FILE* __real_fopen(const char* name, const char* mode);

// The check leaves no files behind.
extern "C" FILE* __wrap_fopen(const char* name, const char* mode) {
    if (mode[0] != 'r') return __real_fopen("/dev/null", mode);
    FILE* file = __real_fopen(name, mode);
    for (char** folder = folders; file == nullptr && *folder != nullptr; ++folder) {
        char path[8192];
        snprintf(path, sizeof path, "%s/%s", *folder, name);
        file = __real_fopen(path, mode);
    }
    return file;
}

int main(int, char** arguments) {
    const size_t cycles = strtoull(arguments[1], nullptr, 10);
    folders = arguments + 2;
    if (freopen("/dev/null", "w", stdout) == nullptr) return 1;
    Verilated::defaultContextp()->errorLimit(1);
    Verilated::commandArgs(1, arguments);
    Vrtl rtl;

    constexpr size_t padding = 16;
    constexpr size_t input_bytes = sizeof rtl.in - padding;
    constexpr size_t output_bytes = sizeof rtl.out - padding;
    const size_t size = (cycles + 1) * input_bytes + cycles * output_bytes;
    if (ftruncate(STDIN_FILENO, size) != 0) return 1;
    auto* inputs = static_cast<char*>(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, STDIN_FILENO, 0));
    if (inputs == MAP_FAILED) return 1;
    char* outputs = inputs + (cycles + 1) * input_bytes;

    memcpy(&rtl.in, inputs, input_bytes);
    rtl.clk = 0;
    rtl.eval();
    for (size_t cycle = 0; cycle < cycles; ++cycle) {
        memcpy(&rtl.in, inputs + (cycle + 1) * input_bytes, input_bytes);
        rtl.clk = 0;
        rtl.eval();
        memcpy(outputs + cycle * output_bytes, &rtl.out, output_bytes);
        rtl.clk = 1;
        rtl.eval();
    }
    _exit(0);
}
