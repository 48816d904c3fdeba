#include "models/gpu/untimed/untimed_gpu.hpp"

#include "models/gpu/sm/activity.hpp"
#include "models/gpu/untimed/engine.hpp"

namespace slicebank::gpu {

void UntimedCounts::declare(const Scope& scope) const {
    executed.declare(scope);
    scope.count(gpu::global_requests, global_requests);
    scope.count(gpu::global_sectors, global_sectors);
    scope.count(gpu::constant_requests, constant_requests);
    scope.count(gpu::constant_passes, constant_passes);
    banks.declare(scope);
}

UntimedGpu::UntimedGpu(const Config& config, ptx::GlobalMemory& contents, unsigned threads)
    : engine_(std::make_unique<Engine>(config, contents, counts_, threads)) {}

UntimedGpu::~UntimedGpu() = default;

void UntimedGpu::run(Grid& grid) {
    run(grid, {});
}

void UntimedGpu::run(Grid& grid, const Options& options) {
    engine_->run(grid, options);
}

}  // namespace slicebank::gpu
