#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "models/core/error.hpp"
#include "platform/report/json.hpp"

namespace slicebank {

/// A user's JSON file, saved in any way that `read_text` takes.
class JsonFile {
public:
    /// The keys and indices that lead from the top to a value.
    using Place = std::vector<std::string>;

    /// The most in one object. Reading takes time by their square.
    static constexpr std::size_t usual_keys = 1000;

    /// Throws an Error with the file and line, also for a key given twice and past the limits in
    /// docs/formats.md.
    JsonFile(std::filesystem::path path, std::size_t most_megabytes, std::size_t most_keys = usual_keys);

    const std::filesystem::path& path() const { return path_; }
    const Json& top() const { return top_; }

    /// Blames the line of `place`, or of as much of it as the file has.
    Error error(const Place& place, std::string_view cause) const;

private:
    std::filesystem::path path_;
    std::size_t most_keys_;
    std::string text_;
    Json top_;
};

}  // namespace slicebank
