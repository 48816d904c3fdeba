#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "platform/run/workload.hpp"
#include "platform/workloads/verilog/synthesis/sources.hpp"

namespace slicebank::verilog {

namespace setting {

extern const Parameter top, param, define, sources, include, undefined, tool_seconds, self_check;
extern const Parameter stimulus, cycles, seed, hold, clock, reset;
extern const Parameter data, data_address, packet_bytes, quiet_cycles;

}  // namespace setting

std::vector<Workload::Setting> all_settings();

/// The job's input, or else a design that comes with the program.
std::filesystem::path design_file(const Job& job);

/// By their endings.
bool is_netlist(const std::filesystem::path& file);
bool is_image(const std::filesystem::path& file);

/// Reads the files. Throws an Error if it cannot.
Sources sources_of(const Job& job);

/// Those of a setting that lists files or folders.
std::vector<std::filesystem::path> paths_of(const Job& job, const Parameter& list);

/// What drives the pins, and what goes into DDR. A stimulus that is an image or ends in .bin is data.
std::optional<std::filesystem::path> stimulus_file(const Job& job);
std::vector<std::filesystem::path> data_files(const Job& job);

}  // namespace slicebank::verilog
