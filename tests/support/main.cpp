#include <cstdlib>
#include <filesystem>

#include <gtest/gtest.h>
#include <systemc>

// SystemC's library owns main. Linked with gtest_main instead, a program runs no tests and passes.
int sc_main(int argc, char** argv) {
    // Synthesis takes seconds, so tests share their designs through a cache, which is not the user's own.
    const std::filesystem::path cache =
        std::filesystem::canonical("/proc/self/exe").parent_path() / "../test-cache";
    setenv("SLICEBANK_CACHE", cache.c_str(), 0);
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
