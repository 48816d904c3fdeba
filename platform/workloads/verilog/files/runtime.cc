// Verilator's library as the check needs it, which is compiled once for all designs.
#define VL_USER_FATAL
#define VL_USER_FINISH
#define VL_USER_STOP
#include "verilated.cpp"
#include "verilated_threads.cpp"

// Hardware goes on, whatever its source asks of a simulator.
void vl_finish(const char*, int, const char*) {}

void vl_stop(const char* file, int line, const char*) {
    static std::set<std::string> told;
    if (told.insert(file).second) std::fprintf(stderr, "stopped at %s:%d\n", file, line);
}

void vl_fatal(const char* file, int line, const char*, const char* message) {
    std::fprintf(stderr, "%%Error: %s:%d: %s\n", file, line, message);
    std::_Exit(1);
}

double sc_time_stamp() {
    return 0;
}
