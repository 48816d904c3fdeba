#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/core/clock/stepping.hpp"
#include "models/core/trace/waveform.hpp"
#include "platform/report/report.hpp"

namespace slicebank {

class Device;
struct Workload;

/// A run in the user's words.
struct RunRequest {
    std::string workload;
    std::optional<std::string> device;
    std::optional<std::filesystem::path> input;
    /// NAME=VALUE, or device.NAME=VALUE.
    std::vector<std::string> assignments;
    std::optional<std::filesystem::path> out;
    std::optional<WaveformRequest> waveform;
    Stepping stepping;
    unsigned threads = 1;
};

/// Runs a workload in this process and writes its files.
Report run_workload(const RunRequest& request);

/// Throws an Error that names the devices that it runs on, unless this is one.
void require_mapping(const Workload& workload, const Device& device);

Settings default_settings(const Workload& workload);

/// The setting or "device." constant of that name. Null if there is none that acts on this device.
const Parameter* parameter_on(const Device& device, const Workload& workload, const std::string& name);

/// Applies NAME=VALUE or device.NAME=VALUE.
void assign(Settings& settings, Device& device, const std::string& assignment);

/// To the report's settings.
void add_overridden_constants(Report& report, const Device& device);

}  // namespace slicebank
