// What a command makes sure of before its work starts.
#pragma once

#include <filesystem>

namespace slicebank {

/// Throws an Error unless it can be read, and by one worker after another, which a pipe cannot.
void require_plain_file(const std::filesystem::path& file);

/// Throws an Error if writing `output` would destroy `input`.
void refuse_overwriting(const std::filesystem::path& input, const std::filesystem::path& output);

}  // namespace slicebank
