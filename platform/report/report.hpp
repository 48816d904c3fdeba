#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "models/core/declare/design.hpp"
#include "models/core/declare/energy.hpp"
#include "models/core/declare/parameter.hpp"
#include "platform/io/output_folder.hpp"
#include "platform/report/diagnosis.hpp"
#include "platform/report/fixes.hpp"

namespace slicebank {

/// All that a run found. Writers turn it into text, JSON and HTML.
struct Report {
    struct Use {
        Resource resource;
        std::uint64_t used;
        std::uint64_t available;
    };

    struct Result {
        std::string name;
        Value value;
        std::string unit = {};
    };

    struct Share {
        std::string name;
        double fraction;
    };

    struct PowerWindow {
        /// Empty where windows end with batches of cycles. Those vary with the stepping, and are only drawn.
        std::string phase;
        std::uint64_t first_cycle;
        std::uint64_t cycles;
        double watts;
    };

    struct SharedAccesses {
        std::uint64_t requests;
        std::uint64_t wavefronts;
        std::uint64_t ideal;

        std::uint64_t excessive() const { return wavefronts - ideal; }
    };

    /// One warp's access, in the terms of `slicebank banks`.
    struct Conflict {
        /// A lane at one of its banks. Passes count from 1.
        struct Visit {
            unsigned lane;
            unsigned bank;
            unsigned pass;
            bool collides;
        };

        std::string op;
        unsigned bytes;
        /// Empty for a lane that is inactive.
        std::vector<std::optional<std::uint32_t>> addresses;
        std::optional<std::int64_t> stride_bytes;
        /// Lines of text, with a drawing.
        std::string explanation;
        std::vector<Visit> visits = {};
    };

    struct SourceLine {
        std::string file;
        unsigned line;
        SharedAccesses shared;
        /// For how long its excessive wavefronts held the banks, over all multiprocessors.
        std::uint64_t conflict_cycles;
        /// Machine code makes one wide access of several of the PTX's.
        bool fused = false;
        /// Its first access, if none conflicts.
        std::optional<Conflict> worst = std::nullopt;
    };

    /// A file that a kernel was compiled from.
    struct Source {
        std::string file;
        std::string text;
        /// Why there is no text, or why it may not be what was compiled.
        std::string caveat = {};
        /// As in Diagnosis::Place.
        std::string path = {};
    };

    /// How far the cycles of `timing=sampled` may be from those of `timing=full`.
    struct Sampling {
        std::uint64_t blocks = 0;
        std::uint64_t blocks_timed = 0;
        std::uint64_t uncertain_cycles = 0;

        /// Launches of one kernel err alike, so uncertainties add up.
        Sampling& operator+=(const Sampling& other) {
            blocks += other.blocks;
            blocks_timed += other.blocks_timed;
            uncertain_cycles += other.uncertain_cycles;
            return *this;
        }
    };

    /// What simulating a kernel tells beyond its time.
    struct Profile {
        std::uint64_t cycles;
        double joules;
        double activity_joules;
        std::uint64_t warp_instructions;
        SharedAccesses shared;
        unsigned registers_per_thread;
        std::uint64_t shared_bytes_per_block;
        /// Resident warps, as a part of the most that a multiprocessor holds: at best, and on average.
        double occupancy;
        double achieved_occupancy;
        std::string occupancy_limit;
        /// Issuing and each `stall` counter, the largest first.
        std::vector<Share> warp_cycles;
        std::optional<Sampling> sampling = std::nullopt;
        Diagnosis diagnosis = {};
    };

    /// All launches of one kernel.
    struct Kernel {
        std::string name;
        std::uint64_t launches = 0;
        double seconds = 0;
        std::optional<Profile> profile = std::nullopt;
    };

    using Triple = std::array<unsigned, 3>;

    struct Launch {
        /// Into `kernels`.
        std::size_t kernel;
        Triple grid;
        Triple block;
        std::uint32_t dynamic_shared_bytes;
        bool completed;
        std::uint64_t cycles;
        double seconds;
        double joules;
        std::uint64_t warp_instructions;
        SharedAccesses shared;
        std::uint64_t uncertain_cycles = 0;
    };

    /// Something wrong with a user's kernel.
    struct Finding {
        struct Place {
            std::string file;
            unsigned line;
            Triple block;
            Triple thread;
        };

        std::string kind;
        /// It ended a launch, or kept it from running.
        bool is_fault;
        std::string kernel;
        std::string message;
        std::optional<Place> place = std::nullopt;
        /// The sanitizer found it, and the program went on. What is neither is a warning.
        bool is_error = false;
        /// The second party to a race.
        std::optional<Place> other = std::nullopt;

        const char* severity() const { return is_fault ? "fault" : is_error ? "error" : "warning"; }
    };

    /// Work that the job needs on this device, and that `seconds` leaves out.
    struct Omission {
        std::string work;
        /// Empty if it is not known.
        std::optional<double> seconds = std::nullopt;
        /// On this machine, so that it varies from run to run.
        bool is_measured = false;
    };

    /// A module of a user's design, with all that is in it.
    struct Instance {
        /// In SystemC's hierarchy.
        std::string name;
        Counts counters;
        std::map<Resource, std::uint64_t> resources;
        Energy energy;
    };

    /// A line of a user's Verilog, with the cells that synthesis made of it.
    struct DesignLine {
        std::string file;
        /// 0 for the cells whose line is not known.
        unsigned line;
        Instance cells;
        std::string text = {};
    };

    std::string workload;
    std::string device;
    std::string input;
    /// A PNG no larger than a screen, if the input is an image and files are wanted.
    std::string input_picture;
    std::vector<std::pair<std::string, Value>> settings;

    /// Simulated, or measured on a native run.
    double seconds = 0;
    std::vector<Omission> left_out;
    std::vector<Result> results;
    /// How the result differs from the reference, if it does.
    std::optional<std::string> mismatch;
    std::string reference = "the CPU reference";
    /// Why the result could not be held against the reference.
    std::optional<std::string> unchecked;
    /// In the order of their first launches.
    std::vector<Kernel> kernels;
    /// Sentences for the reader.
    std::vector<std::string> notes;

    // Only a simulated run has these.
    std::optional<std::uint64_t> cycles;
    double clock_mhz = 0;
    std::vector<Use> resources;
    std::vector<std::string> misfits;
    Counts counters;
    /// Those that the text shows, where all would not fit.
    std::vector<Counter> headline_counters;
    std::optional<Energy> energy;
    std::vector<PowerWindow> power_windows;
    double simulation_cpu_seconds = 0;

    // Only a simulated GPU has these.
    /// Then there are no cycles, seconds, energy, stalls or achieved occupancy, in any part of the report.
    bool is_untimed = false;
    std::optional<Sampling> sampling;
    std::optional<std::uint64_t> reused_launches;
    Diagnosis::Costs costs_of_kernels;
    /// Those that access shared memory, the most excessive first.
    std::vector<SourceLine> source_lines;
    std::vector<std::uint64_t> bank_accesses;
    /// The most excessive first.
    std::vector<ConflictedArray> conflicted_arrays;
    std::vector<Source> sources;

    // Only a user's program has these. Its `mismatch` says how it failed.
    std::vector<std::string> program;
    std::vector<Launch> launches;
    std::vector<Finding> findings;

    /// Of a SystemC program or of Verilog, by name.
    std::vector<Instance> instances;
    /// Those that spend the most come first.
    std::vector<DesignLine> design_lines;

    /// Those with a profile, the longest first, or else the one with the most instructions.
    std::vector<const Kernel*> ranked_kernels() const;

    /// Such as "has 62 % of the time of 3 kernels". Empty if there is but one.
    std::string standing_of_first_kernel() const;
};

/// In 80 columns. A workload's takes one screen.
std::string to_text(const Report& report);

std::string to_json(const Report& report);

/// One page that needs no other file, with the previews of `files` as its pictures.
std::string to_html(const Report& report, std::span<const File> files);

}  // namespace slicebank
