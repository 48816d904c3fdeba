#include "platform/cuda/build/link_words.hpp"
#include "tests/platform/cuda/cuda.hpp"

namespace slicebank::test {
namespace {

class Building : public Cuda {
protected:
    Building() {
        folder.write("app.cu", R"(#include <stdio.h>
__global__ void column() {
    __shared__ volatile int tile[1024];
    tile[threadIdx.x * 32] = 1;
#ifdef __CUDA_ARCH__
    if (threadIdx.x == 0) printf("%d\n", __CUDA_ARCH__);
#endif
}
int main() {
    column<<<1, 32>>>();
    puts(cudaGetErrorName(cudaGetLastError()));
    return cudaDeviceSynchronize();
})");
    }

    void build(const std::string& device, const Words& command) const {
        const Finished run = slicebank(Words{"build", "--on", device, "--"} + command);
        EXPECT_EQ(run.status, 0) << run.out;
        EXPECT_EQ(run.err, "");
    }

    /// With source lines, and with the device's machine code.
    void expect_run(const std::string& device, const std::string& architecture,
                    const std::string& app = "./app") const {
        const Finished run = slicebank({"cuda", "--on", device, "--out", "out", "--", app});
        ASSERT_EQ(run.out, "cudaSuccess\n" + architecture + "\n") << run.err;
        const Json report = Json::parse(read("out/report.json"));
        EXPECT_EQ(report["source_lines"][0]["file"], "app.cu");
        EXPECT_EQ(report["source_lines"][0]["line"], 4);
        EXPECT_THAT(report["notes"].dump(), testing::Not(HasSubstr("estimated")));
    }
};

TEST_F(Building, NativeMeansTheDeviceAndAnOlderOneFailsAsACardDoes) {
    build("a4500", {"nvcc", "-Werror", "all-warnings", "-arch=native", "app.cu", "-o", "app"});
    expect_run("a4500", "860");
    const Finished older = slicebank({"cuda", "--on", "a100", "--", "./app"});
    EXPECT_EQ(older.out, "cudaErrorNoKernelImageForDevice\n");
    EXPECT_THAT(older.err, HasSubstr("is for sm_86, and cannot run on this device, which is sm_80"));
}

TEST_F(Building, AMakefileMayNameItsToolsByPathAndLinkTheStaticRuntimeItself) {
    folder.write("Makefile",
                 "NVCC := $(shell command -v nvcc)\n"
                 "export LD_LIBRARY_PATH :=\n"
                 "app: app.cu\n"
                 "\t$(NVCC) -gencode arch=compute_75,code=sm_75 -c app.cu\n"
                 "\tg++ app.o -L$(dir $(NVCC))../lib64 -lcudart_static -lcuda -o app\n");
    build("h100", {"make"});
    expect_run("h100", "750");
    EXPECT_THAT(slicebank({"build", "--", "make"}).err, HasSubstr("nothing was compiled"));
}

TEST_F(Building, CMakeFindsTheDeviceAndGetsTheSharedRuntime) {
    folder.write("CMakeLists.txt",
                 "cmake_minimum_required(VERSION 3.24)\nset(CMAKE_CUDA_ARCHITECTURES native)\n"
                 "project(app CUDA)\nadd_executable(app app.cu)\n");
    build("a100", {"cmake", "-B", "made", "-G", "Ninja"});
    build("a100", {"cmake", "--build", "made"});
    expect_run("a100", "800", "made/app");
}

TEST_F(Building, CodeForANewerGpuIsCompiledForTheDeviceToo) {
    build("a100", {"nvcc", "-arch=compute_90", "app.cu", "-o", "app"});
    expect_run("a100", "800");
}

TEST_F(Building, WhatNvccWouldTurnDownIsNotAdded) {
    build("h100", {"nvcc", "-Werror", "all-warnings", "-G", "-ptx", "app.cu"});
    EXPECT_THAT(read("app.ptx"), HasSubstr(".target sm_75, debug"));
    build("gtx680", {"nvcc", "-fatbin", "app.cu"});
}

TEST_F(Building, NvccKeepsTheFlagsThatTheUserAppends) {
    build("a100", {"env", "NVCC_APPEND_FLAGS=-Dcolumn=renamed", "nvcc", "-ptx", "app.cu"});
    EXPECT_THAT(read("app.ptx"), testing::AllOf(HasSubstr(".entry _Z7renamedv"), HasSubstr(".loc\t")));
}

TEST_F(Building, TheCommandKeepsItsStatus) {
    EXPECT_EQ(slicebank({"build", "--", "sh", "-c", "exit 7"}).status, 7);
    expect_refusal({"build", "--", "no-such-tool"}, "there is no program");
    expect_refusal({"build", "--on", "virtex6", "--", "make"}, "not a simulated GPU");
}

TEST_F(Building, TheLinkersWordsAreReadFromResponseFilesToo) {
    std::filesystem::create_directory(folder / "a b");
    for (const char* name : {"a b/libcudart_static.a", "a b/libcudart.so.13"}) folder.write(name, "");
    std::filesystem::current_path(folder.path());
    folder.write("words", "'x y.o' \"a b\"/libcudart\\_static.a\n-lm");
    EXPECT_THAT(cudart::with_shared_runtime({"ld", "@words"}).value_or(Words{}),
                testing::IsSupersetOf<testing::Matcher<std::string>>(
                    {"x y.o", testing::EndsWith("/libcudart.so.13"), "-lm"}));
    EXPECT_TRUE(cudart::with_shared_runtime({"ld", "-L", "a b", "-l", "cudart_static"}));
    EXPECT_FALSE(cudart::with_shared_runtime({"ld", "-static", "@words"}));
    EXPECT_FALSE(cudart::with_shared_runtime({"ld", "-La b", "-lcudart"}));
}

}  // namespace
}  // namespace slicebank::test
