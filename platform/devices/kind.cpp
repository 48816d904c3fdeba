#include "platform/devices/kind.hpp"

#include "models/axi/port/monitor.hpp"
#include "models/gpu/banks/shared_banks.hpp"
#include "models/gpu/sm/activity.hpp"
#include "models/smp/processor.hpp"
#include "platform/devices/fpga.hpp"
#include "platform/devices/gpu.hpp"
#include "platform/devices/gpu_energy.hpp"
#include "platform/devices/smp.hpp"
#include "platform/devices/zynq.hpp"

namespace slicebank {
namespace {

CompareTable::Trust fitted_memory() {
    return {"calibrated", "the memory's timing is approximate, and fitted to outside figures of other work."};
}

KindTraits fpga_traits() {
    return {
        .name = "fpga",
        .mapping = DeviceKind::fpga,
        .constants = fpga_device::constants,
        .account_idle =
            [](Report& report, const Device& device, const Design& design) {
                fpga_device::account(report, device, design, design.counts(), 1);
            },
        // With its data always at hand, nothing else can limit it.
        .limit = {.always = "logic"},
        .trust = {.cycles = {"exact", "the cycles are counted on cycle-exact models of the primitives."},
                  .time = {"assumed", "the clock is a setting, as timing closure is not modelled."},
                  .resources = {"predicted",
                                "slices and RAMs are exact, and flip-flops are counted without synthesis."}}};
}

/// An FPGA with ports to memory.
KindTraits zynq_traits() {
    KindTraits traits = fpga_traits();
    traits.name = "zynq";
    traits.has_ports = true;
    traits.constants = zynq_device::constants;
    traits.check_constants = [](const Device& device) {
        const memory::Ddr ddr(zynq_device::config(device).ddr);
    };
    traits.own_counter = &axi::read_bytes;
    traits.account_idle = [](Report& report, const Device& device, const Design& design) {
        zynq_device::account(report, device, design, 1);
    };
    traits.trust.cycles = {};
    traits.trust.fitted_timing = fitted_memory();
    return traits;
}

KindTraits gpu_traits() {
    return {
        .name = "gpu",
        .mapping = DeviceKind::gpu,
        .simulates_ptx = true,
        .constants = gpu_device::constants,
        .check_constants =
            [](const Device& device) {
                const gpu::Config config = gpu_device::config(device);
                const gpu::SharedBanks banks(config.banks, config.bank_timing);
            },
        .own_counter = &gpu::active_cycles,
        .account_idle =
            [](Report& report, const Device& device, const Design& design) {
                report.cycles = 1;
                report.counters = design.counts();
                report.energy = gpu_device::energy(device, report.counters, 1);
            },
        .limit = {.prefix = "stall.", .total = &gpu::warp_cycles},
        .trust = {.resources = {
                      "predicted",
                      "shared bytes are exact, and registers are ptxas's from 8.0 on, and else estimated."}}};
}

KindTraits smp_traits() {
    return {.name = "smp",
            .mapping = DeviceKind::smp,
            .constants = smp_device::constants,
            .own_counter = &smp::cpu_computing,
            .account_idle = [](Report& report, const Device& device,
                               const Design& design) { smp_device::account(report, device, design, 1, 0); },
            .limit = {.prefix = "cpu."},
            .trust = {.fitted_timing = fitted_memory(), .resources = {"exact", ""}}};
}

KindTraits host_traits() {
    return {.name = "host", .mapping = DeviceKind::host, .is_native = true};
}

/// A real GPU runs the same kernels as a simulated one.
KindTraits cuda_traits() {
    return {.name = "cuda", .mapping = DeviceKind::gpu, .is_native = true};
}

}  // namespace

const KindTraits& traits_of(DeviceKind kind) {
    // In the order of the enumeration.
    static const std::array all{fpga_traits(), gpu_traits(),  host_traits(),
                                cuda_traits(), zynq_traits(), smp_traits()};
    return all.at(static_cast<std::size_t>(kind));
}

DeviceKind kind_of(const Design& design) {
    const Counts counts = design.counts();
    for (const DeviceKind kind : device_kinds) {
        const Counter* const own = traits_of(kind).own_counter;
        if (own != nullptr && counts.contains(*own)) return kind;
    }
    return DeviceKind::fpga;
}

}  // namespace slicebank
