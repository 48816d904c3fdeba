// A design as the user gives it: files, folders, macros and parameters.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace slicebank::verilog {

constexpr std::size_t most_source_megabytes = 64;
constexpr std::size_t most_source_files = 2000;

struct Sources {
    struct File {
        std::filesystem::path path;
        std::string text;
    };

    /// Adds Verilog, or all that a file list names. Each of these throws an Error for what it cannot take.
    void add(const std::filesystem::path& path);
    void add_include_folder(const std::filesystem::path& folder);
    void define(const std::string& name, const std::string& text);

    /// That of each file, and then the include folders.
    std::vector<std::filesystem::path> folders() const;

    /// Every file whose name stands in quotes in a source or in what that includes, wherever a tool may look.
    std::vector<std::filesystem::path> quoted_files() const;

    /// An instance of the top module, up to its list of ports. Users' values stand in it as literals only.
    std::string instance_of(const std::string& module) const;

    std::vector<File> files;
    std::vector<std::filesystem::path> lists;
    std::vector<std::filesystem::path> include_folders;
    std::map<std::string, std::string> macros;
    std::map<std::string, std::string> parameters;
    std::optional<std::string> top;
};

/// A name as Verilog must spell it.
std::string identifier(std::string_view name);

/// A parameter's value as a number, or else as a string.
std::string literal(std::string_view value);

}  // namespace slicebank::verilog
