// The parts of the table. A new system adds a file with its rows and claims, and its entry here.
#pragma once

#include <array>
#include <string_view>

#include "platform/commands/validate/comparison.hpp"
#include "platform/commands/validate/gpu/roofline_curves.hpp"
#include "platform/commands/validate/summary.hpp"

namespace slicebank::validate {

struct Topic {
    /// Picks it on the command line.
    std::string_view name;
    std::string_view title;
    Comparisons (*rows)();
    Claims (*claims)();
};

Comparisons hough_rows();
Claims hough_claims();
Comparisons edge_rows();
Claims edge_claims();
Comparisons kinematics_rows();
Claims kinematics_claims();
Comparisons fpga_power_rows();
Claims fpga_power_claims();
Comparisons synthesis_rows();
Claims synthesis_claims();
Comparisons dct_rows();
Claims dct_claims();
Comparisons bank_rows();
Claims bank_claims();
Comparisons transpose_rows();
Claims transpose_claims();
Comparisons gpu_timing_rows();
Claims gpu_timing_claims();
Comparisons tensor_rows();
Claims tensor_claims();
Comparisons port_rows();
Claims port_claims();
Comparisons threshold_rows();
Claims threshold_claims();
Comparisons capture_rows();
Claims capture_claims();

inline constexpr std::array topics{
    Topic{"hough", "Hough lines", hough_rows, hough_claims},
    Topic{"edges", "Colour edges", edge_rows, edge_claims},
    Topic{"kinematics", "Inverse kinematics", kinematics_rows, kinematics_claims},
    Topic{"fpga-power", "FPGA power", fpga_power_rows, fpga_power_claims},
    Topic{"synthesis", "Datapaths under Yosys", synthesis_rows, synthesis_claims},
    Topic{"dct", "Parallel DCT on a Sequent", dct_rows, dct_claims},
    Topic{"banks", "Shared-memory banks", bank_rows, bank_claims},
    Topic{"transposes", "Transposes on an RTX A4500", transpose_rows, transpose_claims},
    Topic{"gpu-timing", "GPU time", gpu_timing_rows, gpu_timing_claims},
    Topic{"gpu-power", "GPU power", power_curve_rows, power_curve_claims},
    Topic{"tensor", "Tensor cores and asynchronous copies", tensor_rows, tensor_claims},
    Topic{"axi", "AXI ports and DDR", port_rows, port_claims},
    Topic{"threshold", "Thresholding", threshold_rows, threshold_claims},
    Topic{"captures", "Captures of real GPUs", capture_rows, capture_claims},
};

}  // namespace slicebank::validate
