#include "platform/commands/validate/fpga/designs.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "platform/commands/validate/csv.hpp"
#include "platform/io/input_file.hpp"
#include "platform/io/installation.hpp"

namespace slicebank::validate {
namespace {

/// A line of a file of designs, read by the names in its header.
class DesignLine {
public:
    static std::vector<DesignLine> all_of(const char* file_name) {
        const std::filesystem::path file = data_folder() / "traces" / "reference" / file_name;
        const std::vector<CsvLine> lines = read_csv(file);
        if (lines.size() < 2) throw error_at(file, 1, "it needs a header and a line for each design.");
        std::vector<DesignLine> designs;
        for (std::size_t i = 1; i < lines.size(); ++i) designs.push_back({file, lines[0].fields, lines[i]});
        return designs;
    }

    const std::string& text(std::string_view column) const { return line_.fields[index_of(column)]; }

    double number(std::string_view column, double least = 0) const {
        const double found = line_.number_in(index_of(column)).value_or(-1);
        if (found >= least && found < 1e9) return found;
        throw error_at(file_, line_.number,
                       fmt::format("{} must be a number from {} to 1e9.", column, least));
    }

    DesignSize size_at(double megahertz) const {
        return {megahertz, number("luts", 1), number("flip_flops", 1), number("dsps"), number("ram_tiles")};
    }

private:
    DesignLine(std::filesystem::path file, std::vector<std::string> header, CsvLine line)
        : file_(std::move(file)), header_(std::move(header)), line_(std::move(line)) {}

    std::size_t index_of(std::string_view column) const {
        const auto index = static_cast<std::size_t>(std::ranges::find(header_, column) - header_.begin());
        if (index < std::min(header_.size(), line_.fields.size())) return index;
        throw error_at(file_, line_.number, fmt::format("the design has no {}.", column));
    }

    std::filesystem::path file_;
    std::vector<std::string> header_;
    CsvLine line_;
};

constexpr double least_watts = 0.001;

}  // namespace

std::vector<VivadoReport> vivado_reports() {
    std::vector<VivadoReport> reports;
    for (const DesignLine& line : DesignLine::all_of("fpga-vivado.csv")) {
        const bool has_main_clock = line.number("main_mhz") > 0;
        const DesignSize size = line.size_at(line.number(has_main_clock ? "main_mhz" : "median_mhz", 1));
        // Vivado sums all wires as signals. Our parts have each wire with the LUT or flip-flop that drives
        // it.
        const double a_wire = line.number("signals_w") / (size.luts + size.flip_flops);
        reports.push_back({line.text("origin"),
                           line.text("part"),
                           size,
                           has_main_clock,
                           {{"static", line.number("static_w", least_watts)},
                            {"processor", line.number("processor_w")},
                            {"clock", line.number("clocks_w", least_watts)},
                            {"fabric", a_wire * size.flip_flops},
                            {"luts", a_wire * size.luts + line.number("logic_w")},
                            {"dsp", line.number("dsp_w")},
                            {"bram", line.number("bram_w")}},
                           line.number("total_w", least_watts)});
    }
    return reports;
}

std::vector<BoardMeasurement> zcu102_measurements() {
    std::vector<BoardMeasurement> measurements;
    for (const DesignLine& line : DesignLine::all_of("fpga-board.csv")) {
        measurements.push_back({fmt::format("{} {}", line.text("kernel"), line.text("design")),
                                line.size_at(line.number("mhz", 1)), line.number("idle_w", least_watts),
                                line.number("added_w", least_watts)});
    }
    return measurements;
}

}  // namespace slicebank::validate
