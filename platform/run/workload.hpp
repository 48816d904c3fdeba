#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "models/core/clock/stepping.hpp"
#include "models/core/declare/parameter.hpp"
#include "models/core/trace/waveform.hpp"
#include "platform/devices/device.hpp"
#include "platform/report/report.hpp"

namespace slicebank {

/// One run, as the user asked for it.
struct Job {
    Device device;
    Settings settings;
    std::optional<std::filesystem::path> input;
    bool wants_files = false;
    std::optional<WaveformRequest> waveform;
    Stepping stepping;
    /// Of the host, for a model that can use several.
    unsigned threads = 1;
};

struct Outcome {
    Report report;
    std::vector<File> files;
};

/// An algorithm and its mappings onto devices.
struct Workload {
    struct Setting {
        const Parameter* parameter;
        /// The one kind of device that it acts on, if not all.
        std::optional<DeviceKind> only_on = std::nullopt;
        /// It is about the simulation, and so means nothing to real hardware of that kind.
        bool needs_model = false;

        bool acts_on(DeviceKind kind) const {
            return (!only_on || applies(*only_on, kind)) && !(needs_model && is_native(kind));
        }
    };

    struct Results {
        std::vector<std::string> names;
        /// The one kind of device that has them, if not all.
        std::optional<DeviceKind> only_on = std::nullopt;
    };

    std::string name;
    std::string description;
    std::string default_device;
    std::vector<DeviceKind> mappings;
    std::vector<Setting> settings;
    /// What it writes into the output folder, beside the reports.
    std::vector<std::string> file_names;

    /// Sets in `job.settings` the values that it chose itself, so that the report can repeat the run.
    std::function<Outcome(Job& job)> run;

    /// Builds each kind of hardware at its usual size and shows it to `inspect`, for the listing.
    std::function<void(const std::function<void(const Design&)>& inspect)> show_design;

    // With these a study is checked before it runs.
    /// Reads an input as `run` does, and throws the same Error. Empty if it takes none.
    std::function<void(const std::filesystem::path&)> check_input = {};
    /// Throws the Error that `run` would for settings that do not go together, or with the device.
    std::function<void(Job& job)> check_settings = [](Job& /*job*/) {};
    /// The numbers that a report can have among its results.
    std::vector<Results> results = {};
    /// The files that a run reads beside its input, so that none is overwritten and a sweep notices a change.
    std::function<std::vector<std::filesystem::path>(const Job&)> other_inputs = [](const Job& /*job*/) {
        return std::vector<std::filesystem::path>();
    };

    bool runs_on(DeviceKind kind) const;

    /// Those that come with the program, and that it runs on.
    std::vector<std::string> devices() const;
};

}  // namespace slicebank
