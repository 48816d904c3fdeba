#pragma once

#include <filesystem>
#include <string_view>

#include "platform/workloads/verilog/stimulus/levels.hpp"

namespace slicebank::verilog {

/// A header that names inputs, and a row for each cycle, as editors, spreadsheets, NumPy and pandas save
/// them. Throws an Error with the line of the first fault.
Stimulus read_csv_stimulus(const std::filesystem::path& file, std::string_view text, const Pins& inputs);

}  // namespace slicebank::verilog
