// The CUDA back end and `--on cuda`, against the stand-in driver.
#include <dlfcn.h>

#include "sw/capture/sensors/nvml.hpp"
#include "sw/gpu/cuda_gpu.hpp"
#include "tests/sw/capture/bench.hpp"

namespace slicebank::test {
namespace {

void expect_refusal(const Finished& run, const std::string& cause) {
    EXPECT_EQ(run.status, 2);
    EXPECT_EQ(run.out, "");
    EXPECT_THAT(run.err, HasSubstr(cause));
    EXPECT_EQ(std::ranges::count(run.err, '\n'), 1) << run.err;
}

TEST(WithoutAGpu, ANativeRunAndTheKitSaySoAndWriteNothing) {
    const Scratch folder;
    for (const Words& command : {Words{program, "run", "hough", "--on", "cuda", "--out", "out"},
                                 Words{program, "run", "edges", "--on", "cuda", "--json"},
                                 Words{SLICEBANK_KIT, "--traces", traces, "--out", "out"}}) {
        expect_refusal(Process(Words{"env", "CUDA_VISIBLE_DEVICES="} + command, folder.path()).wait(),
                       "no GPU");
        EXPECT_THAT(folder.names(), testing::IsEmpty());
    }
}

class NativeRun : public OnStandIn {
protected:
    Finished on_cuda(const std::string& workload, const std::string& fault = "") const {
        const std::string pixels(std::size_t{48} * 20, '\xff');
        folder.write("step.pgm", std::string("P5 48 40 255\n") + pixels + std::string(pixels.size(), '\0'));
        return run({program, "run", workload, "--on", "cuda", "--input", "step.pgm", "--json"}, fault);
    }
};

TEST_F(NativeRun, ChecksItsResultsAndHasSecondsButNoCycles) {
    for (const char* workload : {"hough", "edges", "lines"}) {
        const Finished native = on_cuda(workload);
        ASSERT_EQ(native.status, 0) << native.err;
        const Document report = Document::parse(native.out);
        EXPECT_EQ(report["matches_reference"], true);
        EXPECT_FALSE(report.contains("cycles"));
        EXPECT_THAT(report["notes"].dump(), HasSubstr(stand_in::name));
        double seconds = 0;
        for (const Document& kernel : report["kernels"]) {
            EXPECT_GT(kernel["seconds"], kernel["launches"].get<int>() * stand_in::launch_us * 1e-6);
            seconds += kernel["seconds"].get<double>();
        }
        EXPECT_NEAR(report["seconds"], seconds, 1e-12);
    }
}

TEST_F(NativeRun, FailsOnAWrongResult) {
    const Finished native = on_cuda("hough", "wrong result");
    EXPECT_EQ(native.status, 1);
    EXPECT_EQ(Document::parse(native.out)["matches_reference"], false);
}

TEST_F(NativeRun, SaysWhyACardCannotBeUsed) {
    expect_refusal(on_cuda("hough", "no device"), "no GPU can be used: cuInit: no CUDA-capable device");
    expect_refusal(on_cuda("hough", "old driver"), "hough.ptx: the NVIDIA driver, for CUDA 12.4, is too old");
}

#ifdef SLICEBANK_DRIVER_STUB
// The toolkit's stub has the symbols of the real driver, and refuses every call.
TEST_F(NativeRun, NeedsNoFunctionThatNvidiasDriverLacks) {
    fs::create_symlink(SLICEBANK_DRIVER_STUB, folder / "libcuda.so.1");
    expect_refusal(
        run({"LD_LIBRARY_PATH=.", "CUDA_VISIBLE_DEVICES=", program, "run", "hough", "--on", "cuda"}),
        "no GPU can be used: cuInit");
}
#endif

/// The loader gives a library that is already there for its bare name.
class CudaBackEnd : public OnStandIn {
protected:
    CudaBackEnd() {
        dlopen(SLICEBANK_STAND_INS "/libcuda.so.1", RTLD_NOW);
        dlopen(SLICEBANK_STAND_INS "/libnvidia-ml.so.1", RTLD_NOW);
    }
};

TEST_F(CudaBackEnd, TimesTheKernelAloneOnceOrRepeated) {
    sw::CudaGpu card;
    card.load(pinned("probes.ptx"), "probes.ptx");
    const std::vector<sw::Launch> two(2, {.kernel = "empty"});
    const double once = card.launch(two[0]);
    EXPECT_NEAR(once * 1e6, stand_in::launch_us, 0.05);
    EXPECT_NEAR(card.repeat(two, 5) / once, 10, 1e-3);
}

TEST_F(CudaBackEnd, NamesWhatIsMissingOrWrong) {
    sw::CudaGpu card;
    card.load(pinned("probes.ptx"), "probes.ptx");
    EXPECT_EQ(complaint_of([&] { card.launch({.kernel = "absent"}); }), "the PTX has no kernel 'absent'");
    EXPECT_EQ(complaint_of([&] { card.variable("absent"); }), "the PTX has no variable 'absent'");
    EXPECT_EQ(complaint_of([&] { card.allocate(std::size_t{1} << 50U); }),
              "cuMemAlloc_v2: out of memory (CUDA error 2)");
    EXPECT_THAT(complaint_of([&] { card.load("nonsense", "bad.ptx"); }),
                testing::MatchesRegex("bad.ptx: the driver cannot compile it .*218.. module:1: [^\n]*"));
    const sw::DeviceAddress nothing = card.allocate(0);
    EXPECT_THAT(complaint_of([&] {
                    card.launch({.kernel = "evict", .arguments = sw::arguments(sw::DeviceAddress{0}, 1U)});
                }),
                HasSubstr("kernel evict failed: cuEventSynchronize: an illegal memory access"));
    EXPECT_NO_THROW(card.release(nothing));
}

TEST_F(CudaBackEnd, FindsTheSensorsByTheCardsBus) {
    EXPECT_EQ(sw::capture::Nvml(sw::CudaGpu().properties().pci_bus_id).clock_mhz(), stand_in::clock_mhz);
    EXPECT_EQ(complaint_of([] { sw::capture::Nvml("0000:01:00.0").joules(); }),
              "nvmlDeviceGetHandleByPciBusId_v2: Not Found");
}

}  // namespace
}  // namespace slicebank::test
