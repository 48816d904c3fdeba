#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/models/gpu/sm/bench.hpp"
#include "tests/support/failure.hpp"

namespace slicebank::gpu::test {
namespace {

struct Request {
    ptx::Dim3 block;
    unsigned registers = 8;
    unsigned shared_bytes = 0;
    ptx::Dim3 grid = {1000};
    unsigned launch_bounds = 0;
};

Occupancy occupancy_for(const Request& request, const Config& config = small_config()) {
    ptx::Kernel kernel;
    kernel.name = "fill";
    kernel.routines.emplace_back().instructions.resize(1);
    kernel.source_lines = {{"fill.cu", 12}};
    kernel.machine_registers = {.count = request.registers, .at_least = request.registers * 3 / 4};
    kernel.max_threads = request.launch_bounds;
    return occupancy_of({&kernel, request.grid, request.block, request.shared_bytes}, config);
}

TEST(Occupancy, IsSetByTheScarcestResource) {
    Config roomy = small_config();
    roomy.limits.registers_per_thread = 255;
    const auto held = [](const Request& request, const Config& config = small_config()) {
        const Occupancy occupancy = occupancy_for(request, config);
        return std::to_string(occupancy.blocks) + " by " + std::string(occupancy.limit);
    };
    EXPECT_EQ(held({.block = {32}}), "16 by blocks");
    EXPECT_EQ(held({.block = {33, 5}}), "10 by warps");
    EXPECT_EQ(held({.block = {256}, .registers = 32}), "8 by warps");
    EXPECT_EQ(held({.block = {256}, .registers = 33}), "6 by registers");
    // A scheduler's 16,384 registers hold six warps of 2,560, so the four hold 24 and not 25.
    EXPECT_EQ(held({.block = {160}, .registers = 76}, roomy), "4 by registers");
    EXPECT_EQ(held({.block = {256}, .shared_bytes = 16'384}), "3 by shared memory");
    EXPECT_EQ(held({.block = {256}, .shared_bytes = 16'385}), "2 by shared memory");
    Config reserving = small_config();
    reserving.limits.shared_reserved = 1024;
    EXPECT_EQ(held({.block = {256}, .shared_bytes = 15'360}, reserving), "3 by shared memory");
    EXPECT_EQ(held({.block = {256}, .shared_bytes = 15'361}, reserving), "2 by shared memory");
    EXPECT_EQ(held({.block = {256}, .grid = {1, 3}}), "3 by grid");
}

TEST(Occupancy, RefusesALaunchThatExceedsTheDevice) {
    Config few_registers = small_config();
    few_registers.limits.registers = 32'768;
    const auto refusal = [&](const Request& request) {
        return slicebank::test::failure_of([&] { occupancy_for(request, few_registers); });
    };
    using testing::HasSubstr;
    EXPECT_EQ(refusal({.block = {32, 33}}),
              "kernel fill (fill.cu:12) cannot be launched with 1056 threads a block: the limit is 1024.");
    EXPECT_THAT(refusal({.block = {0}}), HasSubstr("0 threads a block: the least is 1"));
    EXPECT_THAT(refusal({.block = {1U << 31U, 2}}), HasSubstr("threads a block"));
    EXPECT_THAT(refusal({.block = {1, 1, 65}}), HasSubstr("threads along z"));
    EXPECT_THAT(refusal({.block = {32}, .grid = {65'536}}), HasSubstr("blocks along x"));
    EXPECT_THAT(refusal({.block = {32}, .grid = {1, 0}}), HasSubstr("blocks along y"));
    EXPECT_THAT(refusal({.block = {32}, .shared_bytes = 49'153}), HasSubstr("shared memory"));
    EXPECT_THAT(refusal({.block = {256}, .launch_bounds = 128}), HasSubstr("the limit is 128"));
    EXPECT_EQ(occupancy_for({.block = {1024}, .registers = 40}, few_registers).registers_per_thread, 32);
    EXPECT_THAT(refusal({.block = {1024}, .registers = 48}),
                HasSubstr("49152 registers a block, by our estimate"));
}

}  // namespace
}  // namespace slicebank::gpu::test
