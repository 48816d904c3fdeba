// A run's page lists the files that were written with it. By that list, a later run in the same folder tells
// what is left of the earlier one from the user's own files.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "platform/io/output_folder.hpp"

namespace slicebank {

struct WrittenFile {
    std::filesystem::path path;
    std::string workload;
    std::size_t size = 0;
    std::size_t hash = 0;

    /// Whether it is still a plain file with the bytes that were written.
    bool is_unchanged() const;
};

void add_file_list(std::string& page, const std::string& workload, std::span<const File> files);

/// Empty if the page is missing or has no list.
std::vector<WrittenFile> files_listed_in(const std::filesystem::path& page);

}  // namespace slicebank
