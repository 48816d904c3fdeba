// Tables of numbers, as spreadsheets and scripts save them. See docs/formats.md.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace slicebank {

struct TableForm {
    /// The header has them in any order, among any others. One column alone needs no header.
    std::vector<std::string> columns;
    /// What the rows are, such as "targets".
    std::string rows;
    /// Ends the message about a column that has a unit in its name.
    std::string about_units;
};

/// The numbers of those columns, row after row. Throws an Error that names the line of a bad or ambiguous
/// row.
std::vector<double> read_table(const std::filesystem::path& path, const TableForm& form);

}  // namespace slicebank
