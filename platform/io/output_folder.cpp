#include "slicebank/io/output_folder.hpp"

#include <unistd.h>

#include <algorithm>
#include <deque>

#include <fmt/core.h>

#include "slicebank/core/error.hpp"
#include "slicebank/core/litter.hpp"
#include "slicebank/core/output_file.hpp"

namespace slicebank {

namespace fs = std::filesystem;

OutputFolder::OutputFolder(fs::path path, std::span<const std::string> file_names) : path_(std::move(path)) {
    const Uninterrupted whole;
    std::error_code error;
    for (fs::path level = path_; level.has_relative_path() && !fs::exists(level, error);
         level = level.parent_path()) {
        made_.push_back(level / "");
    }
    std::for_each(made_.rbegin(), made_.rend(), litter::note);
    try {
        fs::create_directories(path_, error);
        if (error)
            throw Error(fmt::format("cannot make the folder {}: {}.", path_.string(), error.message()));
        for (const std::string& name : file_names) OutputFile::check_writable(path_ / name);
    } catch (...) {
        remove_if_unused();
        throw;
    }
}

void OutputFolder::write(std::span<const File> files) const {
    const Uninterrupted whole;
    std::deque<OutputFile> drafts;
    for (const File& file : files) drafts.emplace_back(path_ / file.name).append(file.bytes);
    for (OutputFile& draft : drafts) draft.publish();
}

void OutputFolder::remove_if_unused() const {
    for (const fs::path& folder : made_) {
        rmdir(folder.c_str());  // which spares one that holds anything
        litter::forget(folder);
    }
}

}  // namespace slicebank
