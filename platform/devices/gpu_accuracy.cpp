#include "platform/devices/gpu_accuracy.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace slicebank::gpu_device {
namespace {

/// The tests of `validate` fail unless each is the mean error of its predicted rows, rounded up.
struct MeasuredError {
    unsigned capability;
    unsigned percent;
    const char* evidence;
};

constexpr std::array measured_errors{
    MeasuredError{13, 38, "for one kernel"},
    MeasuredError{20, 6, "for one pipeline"},
    MeasuredError{30, 17, "for one kernel"},
    MeasuredError{80, 10, "on average for 46 whole kernels"},
    MeasuredError{86, 7, "on average for two transposes"},
    MeasuredError{89, 4, "on average for microbenchmarks, and no whole kernel is measured"},
    MeasuredError{90, 5,
                  "on average for 22 whole kernels that shaped the model, and 19 % off before they did"}};

}  // namespace

std::string accuracy_note(const gpu::Config& config) {
    const std::string family =
        fmt::format("cards of compute capability {}.{}", config.banks.generation, config.generation_minor);
    const auto* measured =
        std::ranges::find(measured_errors, config.target().capability(), &MeasuredError::capability);
    if (measured == measured_errors.end())
        return fmt::format("Our times have not been compared with {}.", family);
    return fmt::format("Against {}, our own devices' times are {} % off {}; see docs/gpu-accuracy.md.",
                       family, measured->percent, measured->evidence);
}

double time_error(const gpu::Config& config) {
    const auto* measured =
        std::ranges::find(measured_errors, config.target().capability(), &MeasuredError::capability);
    if (measured == measured_errors.end())
        measured = std::ranges::max_element(measured_errors, {}, &MeasuredError::percent);
    return measured->percent / 100.0;
}

}  // namespace slicebank::gpu_device
