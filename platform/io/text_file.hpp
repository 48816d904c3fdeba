#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace slicebank {

/// A text file as UTF-8, with no byte-order mark and with '\n' for each end of a line. It may be saved as
/// UTF-8, UTF-16 or Windows-1252. Throws an Error as `read_file` does, and for a file that is no plain text.
std::string read_text(const std::filesystem::path& path, std::size_t most_megabytes);

}  // namespace slicebank
