#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace slicebank {

/// One workload on several devices.
struct CompareTable {
    /// How far a figure can be trusted: a label of docs/reports.md, and a sentence that says why.
    struct Trust {
        std::string label;
        std::string reason;
    };

    struct Use {
        std::string name;
        std::uint64_t used;
        std::optional<std::uint64_t> available = std::nullopt;
    };

    /// Items a second.
    struct Throughput {
        double rate;
        std::string unit;
    };

    /// Work that a time leaves out.
    struct Omission {
        std::string work;
        std::optional<double> seconds;
        /// Then it takes as long beside any device.
        bool is_on_host = false;
    };

    struct Run {
        std::string device;
        std::string description;
        /// Of its own files, within the output folder.
        std::string folder;
        double seconds = 0;
        std::vector<Omission> left_out;
        /// The factors by which the time, and the power, may be too high or too low.
        double time_margin = 1;
        double power_margin = 1;
        std::optional<std::uint64_t> cycles;
        std::optional<Throughput> throughput;
        std::optional<double> watts;
        std::optional<double> joules;
        std::vector<Use> resources;
        std::string limit;
        std::vector<std::string> misfits;
        std::optional<std::string> mismatch;
        /// Why it could not be held against the reference.
        std::optional<std::string> unchecked;
        std::vector<std::string> notes;
        Trust time_trust;
        Trust power_trust;
        /// Empty for a device without cycles, or without resources.
        Trust cycles_trust;
        Trust resources_trust;

        /// Only such a run can be the best.
        bool is_sound() const { return misfits.empty() && !mismatch; }
    };

    struct Failure {
        std::string device;
        std::string cause;
    };

    std::string workload;
    std::string input;
    /// As they were given.
    std::vector<std::string> assignments;
    std::vector<Run> runs;
    std::vector<Failure> failures;

    /// Whether any result differs from the reference.
    bool differs() const;

    /// Why the labels are what they are: each reason once, after the devices that it holds for.
    std::vector<std::string> reasons() const;

    /// The runs' notes, likewise.
    std::vector<std::string> notes() const;

    /// Sentences on the runs that differ from the reference, and on the failures.
    std::vector<std::string> problems() const;

    /// Sentences on the designs that do not fit.
    std::vector<std::string> misfits() const;
};

/// In 80 columns, unless a device's name is long.
std::string to_text(const CompareTable& table);

std::string to_html(const CompareTable& table);

}  // namespace slicebank
