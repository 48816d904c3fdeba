#pragma once

#include <cstddef>
#include <filesystem>

#include <toml++/toml.h>

namespace slicebank {

/// A user's TOML file, saved in any way that `read_text` takes. Throws an Error with the file and line.
toml::table read_toml(const std::filesystem::path& path, std::size_t most_megabytes);

}  // namespace slicebank
