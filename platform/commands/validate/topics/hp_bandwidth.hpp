#pragma once

#include <string>
#include <vector>

namespace slicebank::validate {

/// One row of traces/hp-bandwidth.csv, in the words of the `traffic` workload.
struct Bandwidth {
    std::string device;
    unsigned megahertz;
    std::string direction;
    std::string ports;
    unsigned burst_bytes;
    double write_megabytes_per_second;
    double megabytes_per_second;
    /// It is from traces/hp-bandwidth-held-out.csv, and no constant may be fitted to it.
    bool is_held_out;
};

/// Of both files. Throws an Error if one is damaged.
std::vector<Bandwidth> measured_bandwidths();

}  // namespace slicebank::validate
