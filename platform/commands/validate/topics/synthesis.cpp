#include <array>
#include <filesystem>

#include <fmt/core.h>

#include "platform/commands/validate/csv.hpp"
#include "platform/commands/validate/label.hpp"
#include "platform/commands/validate/runs.hpp"
#include "platform/commands/validate/topics/topics.hpp"
#include "platform/io/input_file.hpp"
#include "platform/io/installation.hpp"

namespace slicebank::validate {
namespace {

struct Part {
    std::size_t column;
    const char* name;
    const char* resource;
};

constexpr std::array synthesised_parts{Part{1, "LUTs", "resources.luts"},
                                       Part{2, "flip-flops", "resources.flip_flops"},
                                       Part{3, "slices", "resources.dsp48e1"}};
constexpr std::size_t yosys_version_column = 5;

Run run_of_design(const std::string& design) {
    if (design == "kinematics") return {"kinematics", "zynq7020", {"points=1", "feed=direct"}};
    return {.workload = "datapath",
            .device = "zynq7020",
            .settings = {"points=1"},
            .input_file = (data_folder() / "traces" / "datapaths" / (design + ".txt")).string()};
}

}  // namespace

Comparisons synthesis_rows() {
    const std::filesystem::path file = data_folder() / "traces" / "reference" / "yosys.csv";
    std::vector<CsvLine> designs = read_csv(file);
    std::erase_if(designs, [](const CsvLine& line) { return line.number == 1; });
    std::vector<Run> runs;
    for (const CsvLine& line : designs) {
        if (line.fields.size() <= yosys_version_column)
            throw error_at(file, line.number, "a line needs a design, four counts and a version of Yosys.");
        runs.push_back(run_of_design(line.fields.front()));
    }
    const std::vector<Numbers> reports = run_all(runs);

    Comparisons rows;
    for (std::size_t i = 0; i < designs.size(); ++i) {
        const std::string& design = designs[i].fields.front();
        for (const auto& [column, name, resource] : synthesised_parts) {
            const auto counted = designs[i].number_in(column);
            if (!counted) throw error_at(file, designs[i].number, "a count is no number.");
            rows.push_back(
                {fmt::format("{} {}", design, name), "", counted,
                 fmt::format("Yosys {}, synth_xilinx -family xc7 on the run's datapath.v, as recorded in "
                             "traces/reference/yosys.csv",
                             designs[i].fields[yosys_version_column]),
                 reports[i].at(resource), label_for("synthesis/" + design)});
        }
    }
    return rows;
}

Claims synthesis_claims() {
    constexpr std::string_view caveat =
        "The Verilog is our own, and marks some registers to be kept. Vivado was not tried.";
    return {{.model = "FPGA, datapath size",
             .against = "Yosys, on unseen designs",
             .rows = "*",
             .only = Label::predicted,
             .caveat = caveat},
            {.model = "FPGA, datapath rules",
             .against = "Yosys, on designs seen",
             .rows = "*",
             .only = Label::calibrated,
             .caveat = caveat,
             .is_headline = false}};
}

}  // namespace slicebank::validate
