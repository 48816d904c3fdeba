// The kinds of device, and all in which the commands treat them differently.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "models/core/declare/design.hpp"
#include "models/core/declare/parameter.hpp"
#include "platform/report/compare_table.hpp"

namespace slicebank {

class Device;
struct Report;

enum class DeviceKind { fpga, gpu, host, cuda, zynq, smp };

/// In the order of `slicebank list`.
inline constexpr std::array device_kinds{DeviceKind::fpga, DeviceKind::zynq, DeviceKind::gpu,
                                         DeviceKind::smp,  DeviceKind::host, DeviceKind::cuda};

struct KindTraits {
    std::string_view name;
    /// The kind whose mapping of a workload it runs, unless the workload has one for it.
    DeviceKind mapping;
    /// This machine's own hardware, and not a model.
    bool is_native = false;
    bool has_ports = false;
    bool simulates_ptx = false;

    /// What its device file holds.
    std::vector<const Parameter*> (*constants)() = [] { return std::vector<const Parameter*>(); };
    /// Builds the models that refuse some values of their constants.
    void (*check_constants)(const Device&) = [](const Device& /*device*/) {};

    /// A counter that only designs for this kind have.
    const Counter* own_counter = nullptr;
    /// Fills in the report of one idle cycle of such a design, which shows what figures a run can have.
    void (*account_idle)(Report&, const Device&, const Design&) = nullptr;

    /// What `compare` names as the limit of a run that does not name its own.
    struct Limit {
        std::string_view always = {};
        /// Or else the largest counter that begins so, with its share of `total` or of their sum.
        std::string_view prefix = {};
        const Counter* total = nullptr;
    } limit = {};

    /// How far `compare` trusts its figures. One with no label is left to the outside figures.
    struct Trust {
        CompareTable::Trust cycles = {};
        /// Where there is no outside figure.
        CompareTable::Trust time = {};
        /// Of approximate timing, on a device with fitted constants.
        CompareTable::Trust fitted_timing = {};
        CompareTable::Trust resources = {};
    } trust = {};
};

const KindTraits& traits_of(DeviceKind kind);

/// The kind of device that a design is made for.
DeviceKind kind_of(const Design& design);

inline std::string_view name_of(DeviceKind kind) {
    return traits_of(kind).name;
}

inline bool is_native(DeviceKind kind) {
    return traits_of(kind).is_native;
}

inline DeviceKind mapping_for(DeviceKind kind) {
    return traits_of(kind).mapping;
}

/// Whether what is made for devices of the kind `target` applies to one of the kind `kind`.
inline bool applies(DeviceKind target, DeviceKind kind) {
    return target == kind || target == mapping_for(kind);
}

}  // namespace slicebank
