// `slicebank cuda`: runs a user's program with its kernels on a simulated GPU. See docs/cuda.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/core/trace/waveform.hpp"
#include "platform/devices/device.hpp"
#include "platform/report/report.hpp"

namespace slicebank::cudart {

constexpr const char* default_device = "h100";

struct Request {
    /// The program and its arguments.
    std::vector<std::string> command;
    std::optional<std::string> device;
    /// NAME=VALUE, or device.NAME=VALUE.
    std::vector<std::string> assignments;
    std::optional<std::filesystem::path> out;
    std::optional<WaveformRequest> waveform;
    /// The one that the waveform shows, counted from 1.
    std::uint64_t traced_launch = 1;
    /// Keeps standard output for the report: the program's goes to standard error.
    bool quiet = false;
    unsigned threads = 1;
};

struct Result {
    Report report;
    /// The program's, or 1 for any finding of a run that sanitizes.
    int status;
    /// Why the program could not be simulated to its end.
    std::optional<std::string> refusal;
};

/// Throws an Error for any other kind of device.
Device simulated_gpu(const std::string& name);

/// Writes the reports, however the program ends. Throws an Error if there is nothing to report.
Result run_program(const Request& request);

const std::vector<const slicebank::Parameter*>& settings();

/// A line for each setting that has a default. The others have options of their own.
std::string settings_help();

}  // namespace slicebank::cudart
