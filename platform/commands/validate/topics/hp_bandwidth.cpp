#include "platform/commands/validate/topics/hp_bandwidth.hpp"

#include <algorithm>
#include <sstream>

#include <boost/algorithm/string/case_conv.hpp>

#include "platform/io/input_file.hpp"
#include "platform/io/installation.hpp"
#include "platform/io/text_file.hpp"

namespace slicebank::validate {
namespace {

void read_bandwidths(std::vector<Bandwidth>& rows, const char* name, bool is_held_out) {
    const std::filesystem::path path = data_folder() / "traces" / name;
    std::string text = boost::to_lower_copy(read_text(path, 1));
    std::ranges::replace(text, ',', ' ');
    std::istringstream lines(text);
    std::size_t line_number = 0;
    for (std::string line; std::getline(lines, line);) {
        if (++line_number == 1 || line.find_first_not_of(' ') == std::string::npos) continue;
        Bandwidth row{.is_held_out = is_held_out};
        double reads = 0;
        std::istringstream fields(line);
        fields >> row.device >> row.megahertz >> row.direction >> row.ports >> row.burst_bytes >> reads >>
            row.write_megabytes_per_second >> row.megabytes_per_second;
        if (!fields || row.megabytes_per_second <= 0)
            throw error_at(path, line_number,
                           "a row needs a board, a clock, its traffic, ports and 4 numbers.");
        if (row.direction == "read+write") row.direction = "both";
        rows.push_back(row);
    }
}

}  // namespace

std::vector<Bandwidth> measured_bandwidths() {
    std::vector<Bandwidth> rows;
    read_bandwidths(rows, "hp-bandwidth.csv", false);
    read_bandwidths(rows, "hp-bandwidth-held-out.csv", true);
    return rows;
}

}  // namespace slicebank::validate
