#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace slicebank::validate {

struct Request {
    /// Without it, all.
    std::optional<std::string> topic;
    std::optional<std::filesystem::path> out;
    bool json;
};

/// Prints the table, and writes its page. Returns whether all rows labelled exact agree.
bool run_command(const Request& request);

}  // namespace slicebank::validate
