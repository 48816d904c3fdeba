// Other people's FPGA designs, whose size and power are known. See traces/reference/fpga-power.md.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace slicebank::validate {

struct DesignSize {
    double megahertz;
    double luts;
    double flip_flops;
    double slices;
    /// Of 36 Kbit.
    double ram_tiles;
};

/// By the parts of our reports' power.
using PartWatts = std::map<std::string, double>;

/// One power report of Vivado's.
struct VivadoReport {
    /// Reports of one author, or of copies of one project, have the same.
    std::string origin;
    std::string part;
    DesignSize size;
    /// Or else it has several, and `size` has their median.
    bool has_main_clock;
    PartWatts watts;
    /// With I/O pins and clock managers, for which we have no part.
    double total_watts;

    bool is_7_series() const { return part.starts_with("xc7"); }
};

struct BoardMeasurement {
    std::string name;
    DesignSize size;
    /// With its clock running.
    double idle_watts;
    /// What it draws more when it works.
    double added_watts;
};

/// These throw an Error if their file is damaged.
std::vector<VivadoReport> vivado_reports();
std::vector<BoardMeasurement> zcu102_measurements();

}  // namespace slicebank::validate
