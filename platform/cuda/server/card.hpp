#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "platform/banks/fixes/recording.hpp"
#include "platform/cuda/protocol.hpp"
#include "platform/cuda/server/audit.hpp"
#include "platform/cuda/server/images/device_code.hpp"
#include "platform/cuda/server/launch_filter.hpp"
#include "platform/cuda/server/memory_file.hpp"
#include "platform/run/gpu/gpu_profile.hpp"
#include "platform/run/gpu/simulated_gpu.hpp"

namespace slicebank::cudart {

/// The simulated GPU that all of a program's processes share, and the record of what they did on it.
class Card {
public:
    /// Launches past these are summed but not listed, and findings past these only counted.
    static constexpr std::size_t max_listed_launches = 100'000;
    static constexpr std::size_t max_findings = 100;

    using BuildTime = std::filesystem::file_time_type;

    struct Options {
        /// Whether kernels run as machine code would, or as their PTX is written.
        bool imitates_ptxas;
        std::uint64_t cycle_limit;
        SimulatedGpu::Options simulation;
        LaunchFilter::Options filter;
        /// Called when the filter's last launch has ended.
        std::function<void()> on_last_chosen;
        bool sanitizes = false;
    };

    struct Outcome {
        Status status = Status::success;
        double seconds = 0;
        std::string printed;
    };

    Card(const Device& device, Options options);

    const gpu::Config& config() const { return gpu_.model().config(); }
    DeviceFacts facts() const;
    std::string memory_path() const { return memory_file_.path(); }
    gpu::ptx::GlobalMemory& memory() { return gpu_.contents(); }

    /// What the program asks for. One that it can no longer free is abandoned before it is released.
    std::uint64_t allocate(std::uint64_t bytes, Purpose purpose);
    void abandon(std::uint64_t address);
    void release(std::uint64_t address);

    /// Throws an Error if the PTX cannot be read.
    std::unique_ptr<gpu::ptx::Module> load(DeviceCode code, BuildTime built_at);

    /// None of its kernels runs after that.
    void unload(const gpu::ptx::Module& module);

    /// Takes in what the program's host code has done to the memory since its last launch.
    void note(const HostAccesses& accesses);

    /// Throws an Error only if the simulation itself fails; a fault of the kernel is a finding.
    Outcome run(gpu::ptx::Launch launch);

    /// For a launch that the runtime turns down.
    void note_bad_launch(const std::string& kernel, const std::string& message);

    /// For a program that has come to its own end, and so had the chance to free all.
    void note_leaks();

    /// Completes the waveform, and fills in all but the report's title and settings.
    void account(Report& report);

    const LaunchFilter& filter() const { return filter_; }

    /// The PTX of the modules whose kernels have no source lines.
    const std::vector<File>& ptx_files() const { return ptx_files_; }

    /// By the path of each source file, when the oldest program that holds its code was built.
    const std::map<std::string, BuildTime>& build_times() const { return build_times_; }

    /// Bytes that the program has asked for as the device's own.
    std::uint64_t bytes_taken = 0;
    /// Where the stand-ins know that they depart from a card.
    std::set<std::string> notes;
    /// How often each call of a library was computed on the host.
    std::map<std::string, std::uint64_t> unsimulated_calls;

private:
    void record(const gpu::ptx::Launch& launch, const LaunchOutcome& outcome);
    void note_untimed_launches(Report& report) const;
    void note(Report::Finding finding);

    const Device& device_;
    Options options_;
    LaunchFilter filter_;
    MemoryFile memory_file_;
    /// It outlives the GPU's blocks.
    std::optional<Audit> audit_;
    SimulatedGpu gpu_;
    GpuProfile profile_;
    banks::Recording recording_;
    std::uint64_t modules_ = 0;
    std::uint64_t allocations_ = 0;
    std::uint64_t last_address_ = 0;
    /// Of the launches that were not chosen.
    std::uint64_t excessive_left_out_ = 0;
    std::vector<File> ptx_files_;
    std::map<std::string, BuildTime> build_times_;
    std::vector<Report::Launch> launches_;
    std::vector<Report::Finding> findings_;
    /// A file and a line.
    using Line = std::pair<std::string, unsigned>;
    std::set<std::tuple<std::string, std::string, Line, Line>> places_found_;
    /// Where lanes have run apart that a card may have joined.
    std::set<Line> unsure_lines_;
    bool printing_was_cut_ = false;
};

}  // namespace slicebank::cudart
