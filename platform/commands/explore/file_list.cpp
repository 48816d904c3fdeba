#include "platform/commands/explore/file_list.hpp"

#include <array>
#include <fstream>
#include <functional>
#include <sstream>

#include <fmt/core.h>

namespace slicebank {
namespace {

/// Starts a comment for each file, on the lines below the page's first.
constexpr std::string_view list_mark = "<!-- written with this page:";

}  // namespace

bool WrittenFile::is_unchanged() const {
    std::error_code unknown;
    if (!is_regular_file(symlink_status(path, unknown)) || file_size(path, unknown) != size) return false;
    std::string bytes(size, '\0');
    std::ifstream stream(path, std::ios::binary);
    return stream.read(bytes.data(), std::ssize(bytes)) && std::hash<std::string>{}(bytes) == hash;
}

void add_file_list(std::string& page, const std::string& workload, std::span<const File> files) {
    std::string list;
    for (const File& file : files) {
        list += fmt::format("{} {} {} {} {} -->\n", list_mark, file.name, workload, file.bytes.size(),
                            std::hash<std::string>{}(file.bytes));
    }
    page.insert(page.find('\n') + 1, list);
}

std::vector<WrittenFile> files_listed_in(const std::filesystem::path& page) {
    if (std::error_code unknown; !is_regular_file(page, unknown)) return {};
    std::ifstream stream(page, std::ios::binary);
    std::array<char, 1024> line{};
    stream.getline(line.data(), line.size());
    std::vector<WrittenFile> files;
    while (stream.getline(line.data(), line.size()) && std::string_view(line.data()).starts_with(list_mark)) {
        std::istringstream words(&line[list_mark.size()]);
        std::string name;
        WrittenFile file;
        words >> name >> file.workload >> file.size >> file.hash;
        file.path = page.parent_path() / name;
        if (words && name.find('/') == std::string::npos) files.push_back(std::move(file));
    }
    return files;
}

}  // namespace slicebank
